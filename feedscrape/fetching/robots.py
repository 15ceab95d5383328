"""robots.txt, fetched once a run for each site and read as RFC 9309 says."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING

from feedscrape.fetching.identity import AGENT_NAME
from feedscrape.fetching.targets import Target
from feedscrape.fetching.wants import FetchError

if TYPE_CHECKING:
    from protego import Protego

ROBOTS_BYTES = 500 * 1024  # read from one file, as the RFC asks
LONGEST_CRAWL_DELAY = 10  # seconds; some sites ask for hours, and a run has to end
_RESTRICTION = re.compile(rb"(?:disallow|crawl-delay)[ \t]*:[ \t]*[^\s#]", re.IGNORECASE)
_UNREACHABLE = ("dns", "refused", "proxy", "held")  # the page itself would meet these too


class Robots:
    def __init__(self) -> None:
        # The text is kept, not the parsed rules, which take many times the memory.
        self._files: dict[str, bytes | FetchError | asyncio.Task[bytes | FetchError]] = {}

    async def admit(self, target: Target, proxy: Target | None, download: Callable[[], Awaitable[bytes]]) -> float:
        """The Crawl-delay for an address, in seconds. Raises FetchError if it must not be fetched."""
        # One source's broken proxy must not fail the sources that reach the site another way.
        key = f"{target.origin} {proxy.origin} {proxy.credentials}" if proxy else target.origin
        file = self._files.get(key)
        if file is None:
            file = self._files[key] = asyncio.create_task(_load(target, download))
        if isinstance(file, asyncio.Task):
            file = self._files[key] = await asyncio.shield(file)
        if isinstance(file, FetchError):
            if file.kind == "held":  # the hold may end during this run
                self._files.pop(key, None)
            raise copy(file)
        if not file:
            return 0
        rules = _parse(file)
        if not rules.can_fetch(target.origin + target.path, AGENT_NAME):
            raise FetchError("robots", f"The robots.txt of {target.key} disallows this page", _advice(target))
        delay = rules.crawl_delay(AGENT_NAME) or 0
        return min(delay, LONGEST_CRAWL_DELAY) if delay > 0 else 0

    def close(self) -> None:
        for file in self._files.values():
            if isinstance(file, asyncio.Task):
                file.cancel()


def _advice(target: Target) -> str:
    return f"To go ahead without it, set `robots: false` under `http`, or under `http.hosts` for {target.host}."


async def _load(target: Target, download: Callable[[], Awaitable[bytes]]) -> bytes | FetchError:
    try:
        body = (await download())[:ROBOTS_BYTES]
    except FetchError as error:
        if error.kind in _UNREACHABLE:
            return copy(error)  # without the traceback and all that it keeps alive
        if error.kind in ("status", "timeout") and error.host_down:  # the site's wishes are unknown
            text = f"{error.text}, when asked for its robots.txt"
            return FetchError(error.kind, text, _advice(target), True, error.status)
        return b""
    return body if _RESTRICTION.search(body) else b""


@lru_cache(maxsize=256)
def _parse(file: bytes) -> "Protego":
    from protego import Protego

    return Protego.parse(file.decode("utf-8-sig", "replace"))
