"""A worker process: runs pickled calls from a socket, in order, until the socket closes."""

import gc
import os
import pickle
import signal
import socket
import struct
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from feedscrape.items import ReadError

LENGTH = struct.Struct("!Q")  # of a reply


class JobError(Exception):
    """A job did not finish. The message says why."""


def serve(descriptor: int, preloaded: Sequence[str]) -> None:
    """`preloaded` names the modules to import before there is a job."""
    # Ctrl-C and a service manager signal every process, but the run still needs its workers to publish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    gc.set_threshold(50_000)
    for module in preloaded:
        import_module(module)
    connection = socket.socket(fileno=descriptor)
    requests = os.fdopen(descriptor, "rb", closefd=False)
    try:
        while True:
            function, arguments, seconds = pickle.load(requests)
            # With no handler, the alarm ends this process, even inside libxml2 or a regular expression.
            signal.setitimer(signal.ITIMER_REAL, seconds)
            reply = pickle.dumps(_outcome(function, arguments), pickle.HIGHEST_PROTOCOL)
            signal.setitimer(signal.ITIMER_REAL, 0)
            connection.sendall(LENGTH.pack(len(reply)) + reply)
    except (ConnectionError, EOFError, pickle.UnpicklingError):
        return  # the run has ended


def _outcome(function: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except ReadError as error:
        return error
    except MemoryError:
        return JobError("it needs more memory than there is")
    except Exception as error:
        failure = JobError(f"unexpected {type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        return failure
