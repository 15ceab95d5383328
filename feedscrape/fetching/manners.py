"""When a host may be asked: a few requests at a time, spaced out, and not while it asked us to wait."""

import asyncio
from collections.abc import AsyncIterator, MutableMapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import inf
from time import monotonic

from feedscrape.fetching.statuses import retry_after
from feedscrape.fetching.wants import Answer, FetchError


@dataclass(slots=True)
class _Queue:
    places: asyncio.Semaphore
    spacing: asyncio.Lock = field(default_factory=asyncio.Lock)
    members: int = 0


class Manners:
    def __init__(self, per_host: int, holds: MutableMapping[str, datetime]) -> None:
        self._per_host = per_host
        self._holds = holds
        self._queues: dict[str, _Queue] = {}  # only for hosts with requests under way
        self._last_start: dict[str, float] = {}

    @asynccontextmanager
    async def turn(self, host: str, delay: float) -> AsyncIterator[None]:
        """Wait until a request to the host may start, and keep its place until it ends."""
        queue = self._queues.get(host)
        if queue is None:
            queue = self._queues[host] = _Queue(asyncio.Semaphore(self._per_host))
        queue.members += 1
        try:
            async with queue.places:
                async with queue.spacing:
                    self.check_hold(host)
                    if (wait := self._last_start.get(host, -inf) + delay - monotonic()) > 0:
                        await asyncio.sleep(wait)
                        self.check_hold(host)
                    self._last_start[host] = monotonic()
                yield
        finally:
            queue.members -= 1
            if not queue.members:
                del self._queues[host]

    def check_hold(self, host: str) -> None:
        until = self._holds.get(host)
        if until is None:
            return
        if until > datetime.now(UTC):
            text = f"{host} asked for no requests until {until.astimezone(UTC):%Y-%m-%d %H:%M} UTC (Retry-After)"
            raise FetchError("held", text, "It will be asked again after that.", host_down=True, held_until=until)
        del self._holds[host]

    def note(self, host: str, answer: Answer) -> None:
        """Remember a Retry-After."""
        if until := retry_after(answer, datetime.now(UTC)):
            self._holds[host] = max(until, self._holds.get(host, until))
