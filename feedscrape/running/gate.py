"""Bounds the work in flight, so that memory stays flat and one slow host holds up no other."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

PER_HOST = 3  # two on the wire, which the fetcher enforces, and one being extracted
_IN_ALL = 96


class Gate:
    def __init__(self) -> None:
        self._all = asyncio.Semaphore(_IN_ALL)
        self._hosts: dict[str, asyncio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    @asynccontextmanager
    async def __call__(self, host: str) -> AsyncIterator[None]:
        if host not in self._hosts:
            self._hosts[host] = asyncio.Semaphore(PER_HOST)
        self._users[host] += 1
        try:
            # The host's turn comes first: work that waits for it takes no place from other hosts.
            async with self._hosts[host], self._all:
                yield
        finally:
            self._users[host] -= 1
            if not self._users[host]:
                del self._users[host], self._hosts[host]
