"""Host names to IP addresses."""

import asyncio
import socket
from contextlib import suppress
from threading import Thread

from feedscrape.fetching.targets import is_literal
from feedscrape.fetching.wants import unresolved

FAILURE_SECONDS = 30  # how long a failed look-up is remembered
MOST_ADDRESSES = 4  # tried for one name, of each family

Addresses = tuple[str, ...]


class Resolver:
    """Looks each name up once a run. Requests connect to that answer, so a later one cannot get past the guard."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._known: dict[str, Addresses] = {}
        self._pending: dict[str, asyncio.Future[Addresses]] = {}

    async def addresses(self, host: str) -> Addresses:
        if is_literal(host):
            return (host,)
        if host == "localhost" or host.endswith(".localhost"):  # RFC 6761; proxies and browsers never look these up
            return ("127.0.0.1", "::1")
        found = self._known.get(host)
        if found is None:
            found = await asyncio.shield(self._pending.get(host) or self._start(host))
        if not found:
            raise unresolved(host)
        return found

    def _start(self, host: str) -> asyncio.Future[Addresses]:
        loop = asyncio.get_running_loop()
        future = self._pending[host] = loop.create_future()

        def settle(found: Addresses) -> None:
            if future.done():
                return
            timer.cancel()
            self._known[host] = found
            self._pending.pop(host).set_result(found)
            if not found:
                loop.call_later(FAILURE_SECONDS, self._known.pop, host)

        def work() -> None:
            found = _look_up(host)
            with suppress(RuntimeError):  # the run ended first
                loop.call_soon_threadsafe(settle, found)

        timer = loop.call_later(self._timeout, settle, ())
        # A look-up cannot be interrupted. In a pool, dead name servers would hold up other hosts and the exit.
        Thread(target=work, daemon=True).start()
        return future


def _look_up(host: str) -> Addresses:
    try:
        records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return ()
    found = dict.fromkeys(str(record[4][0]) for record in records)
    ipv4 = [address for address in found if ":" not in address]
    ipv6 = [address for address in found if ":" in address]
    return (*ipv4[:MOST_ADDRESSES], *ipv6[:MOST_ADDRESSES])  # IPv4 first: IPv6 is more often set up but broken
