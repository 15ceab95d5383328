"""Parsing, extracting and rendering happen in other processes: on every core, and within a time limit."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

from feedscrape.running.worker import LENGTH, JobError

P = ParamSpec("P")
T = TypeVar("T")

_MOST_WORKERS = 8  # one Scrapy process cannot feed more
_USUAL_MODULES = (
    *("running.jobs", "readers.listing", "readers.feeds.xmlfeed", "article.extraction", "article.auto.content"),
    *("exporters.render", "exporters.rss", "exporters.jsonfeed"),
)
# Jobs sent ahead to a worker, so that it never waits for this process: more while outcomes come in large batches.
_DEPTH, _DEEPEST = 3, 12
_WORTH_A_WORKER = 4  # waiting jobs that repay starting another
_PATIENCE = 1.0  # seconds that any job waits before another is started all the same
_LONGEST_HOLD = 0.5  # seconds that an outcome waits for others
_SLOW_START = 4  # outcomes so far for each that may be held: the first must bring more work soon
_SEND_BUFFER = 2**22  # bytes, if the system allows; the pages that fit wait there, and not here
_ALLOCATOR = (
    "tcache_count=3",  # a larger cache keeps freed blocks from merging, which scatters the next tree over the heap
    *("hugetlb=1", f"top_pad={2**23}", f"mmap_threshold={2**22}"),  # a heap that grows in huge pages
)
_ENVIRONMENT = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _ALLOCATOR)}


@dataclass(slots=True)
class _Job:
    request: list[bytes]
    seconds: float
    result: asyncio.Future[Any]
    crashes: int = 0


class _Worker:
    def __init__(self, preloaded: Sequence[str] = ()) -> None:
        self.jobs: deque[_Job] = deque()  # sent, and not yet answered
        self.writer: asyncio.StreamWriter | None = None
        self.socket, theirs = socket.socketpair()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
        start = f"import sys; sys.path[:] = {sys.path!r}; from feedscrape.running.worker import serve"
        with theirs:
            # `multiprocessing` would import the main module again, and with it all of Scrapy.
            self.process = subprocess.Popen(
                [sys.executable, "-c", f"{start}; serve({theirs.fileno()}, {preloaded!r})"],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=_ENVIRONMENT | dict(os.environ) | {"OPENBLAS_NUM_THREADS": "1"},
            )

    def end(self) -> int:
        if self.writer:
            self.writer.transport.abort()
        else:
            self.socket.close()
        self.process.kill()
        return self.process.wait()


class Workers:
    """Processes start when there is work for them, unless it is expected."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._most = min(cores, _MOST_WORKERS)
        self._workers: dict[_Worker, asyncio.Task[None]] = {}
        self._spare: _Worker | None = None
        self._waiting: dict[object, deque[_Job]] = {}  # by function; they take turns, so no stage falls behind
        self._held: list[tuple[_Job, bytes]] = []
        self._answered = 0
        self._impatience: asyncio.TimerHandle | None = None
        self._holding: asyncio.TimerHandle | None = None

    def start_early(self) -> None:
        """Let a worker load its code on a core that is idle while this process loads its own."""
        if self._most > 1:
            self._spare = _Worker([f"feedscrape.{name}" for name in _USUAL_MODULES])

    async def call(self, seconds: float, function: Callable[P, T], *arguments: P.args, **_: P.kwargs) -> T:
        """Raises the function's ReadError, or JobError for any other failure."""
        job = _Job([], seconds, asyncio.get_running_loop().create_future())
        # Unlike `dumps`, this hands over a page's bytes without copying them.
        pickle.dump((function, arguments, seconds), SimpleNamespace(write=job.request.append), pickle.HIGHEST_PROTOCOL)
        self._waiting.setdefault(function, deque()).append(job)
        self._dispatch()
        outcome: T = await job.result
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        for timer in filter(None, (self._impatience, self._holding)):
            timer.cancel()
        for worker, listener in self._workers.items():
            listener.cancel()
            worker.end()
        self._workers.clear()
        if self._spare:
            self._spare.end()
            self._spare = None

    @property
    def _backlog(self) -> int:
        return sum(map(len, self._waiting.values()))

    def _dispatch(self, *, overdue: bool = False) -> None:
        depth = max(_DEPTH, min(self._backlog // _DEPTH, _DEEPEST))
        while self._waiting and self._workers:
            worker = min(self._workers, key=lambda worker: len(worker.jobs) if worker.writer else depth)
            if not worker.writer or len(worker.jobs) >= depth:
                break
            if not (job := self._next()).result.done():
                worker.jobs.append(job)
                for part in job.request:
                    worker.writer.write(part)
        if self._waiting and len(self._workers) < self._most:
            if overdue or self._spare or self._backlog >= _WORTH_A_WORKER * len(self._workers):
                worker, self._spare = self._spare or _Worker(), None
                self._workers[worker] = asyncio.create_task(self._listen(worker))
            elif not self._impatience:
                self._impatience = asyncio.get_running_loop().call_later(_PATIENCE, self._lose_patience)

    def _next(self) -> _Job:
        queue = self._waiting.pop(function := next(iter(self._waiting)))
        job = queue.popleft()
        if queue:
            self._waiting[function] = queue
        return job

    def _lose_patience(self) -> None:
        self._impatience = None
        self._dispatch(overdue=True)

    async def _listen(self, worker: _Worker) -> None:
        reader, worker.writer = await asyncio.open_connection(sock=worker.socket, limit=2**20)
        try:
            while True:
                self._dispatch()
                reply = await reader.readexactly(*LENGTH.unpack(await reader.readexactly(LENGTH.size)))
                self._hold(worker.jobs.popleft(), reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            del self._workers[worker]
            self._recover(worker.jobs, worker.end())
            self._dispatch()

    def _hold(self, job: _Job, reply: bytes) -> None:
        """While the workers have enough to do, outcomes are handed over many at once.

        Their callers then store, and fetch again, in step. Each piece of that code runs many times in a row, from the
        processor's cache, which takes a quarter off this process's time.
        """
        job.request.clear()
        self._held.append((job, reply))
        self._answered += 1
        if len(self._held) >= min(self._backlog, self._answered // _SLOW_START):
            self._release()
        elif not self._holding:
            self._holding = asyncio.get_running_loop().call_later(_LONGEST_HOLD, self._release)

    def _release(self) -> None:
        if self._holding:
            self._holding.cancel()
        held, self._held, self._holding = self._held, [], None
        for job, reply in held:
            _settle(job, pickle.loads(reply))

    def _recover(self, jobs: deque[_Job], status: int) -> None:
        """The first unanswered job was running when the worker died; those behind it never started."""
        if jobs and status == -signal.SIGALRM:
            _settle(job := jobs.popleft(), JobError(f"it took more than the limit of {job.seconds:g} s"))
        elif jobs and jobs[0].crashes:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            _settle(jobs.popleft(), JobError(f"its worker process died twice ({cause}), perhaps for lack of memory"))
        elif jobs:
            jobs[0].crashes += 1
        if jobs:
            self._waiting.setdefault(None, deque()).extend(jobs)


def _settle(job: _Job, outcome: object) -> None:
    if not job.result.done():
        job.result.set_result(outcome)
