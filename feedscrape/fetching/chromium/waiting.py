"""Deciding when a rendered page is ready to be read."""

import asyncio
from time import monotonic

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Request

from feedscrape.fetching.wants import FetchError, too_large
from feedscrape.markup.parsing import parse_html
from feedscrape.markup.selectors import compile_selector

POLL_SECONDS = 0.1
SEARCH_SECONDS = 0.25  # between looks for `wait_for`, each of which parses the page
QUIET_SECONDS = 0.5  # with no request under way and no change to the document, after which it has settled
EMPTY_QUIET_SECONDS = 2  # the same for a page with next to no text, whose script is likely still to run
EMPTY_CHARACTERS = 200
SETTLE_SECONDS = 6  # for pages that never rest: tickers, adverts, long polls
SCROLL_ROUNDS = 30
_CONTENT_TYPES = ("document", "script", "xhr", "fetch")

_MEASURE = """() => [
    document.documentElement.outerHTML.length,
    document.body ? document.body.innerText.length : 0,
    document.readyState !== "loading",
]"""
# A screen at a time, so that each lazy element is seen. Gives whether the end was reached.
_SCROLL = """async () => {
    for (let screens = 0; screens < 20; screens++) {
        const before = scrollY;
        scrollBy({top: innerHeight * 0.9, behavior: "instant"});
        await new Promise(done => setTimeout(done, 50));
        if (scrollY === before) {
            dispatchEvent(new Event("scroll"));
            return true;
        }
    }
    return false;
}"""


class Waiter:
    """Waits on one page, for `seconds` in all."""

    def __init__(self, page: Page, seconds: float, limit: int) -> None:
        self._page, self._limit = page, limit
        self._deadline = monotonic() + seconds
        self._pending: set[Request] = set()
        self._size = 0
        page.on("request", self._began)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))

    def _began(self, request: Request) -> None:
        if request.resource_type in _CONTENT_TYPES:
            self._pending.add(request)

    async def settle(self) -> None:
        """Wait until the document is whole and has stopped changing. One that is never whole times out."""
        changed = monotonic()
        enough = min(changed + SETTLE_SECONDS, self._deadline)
        while True:
            size, characters, parsed = await self._measure()
            now = monotonic()
            if size != self._size or self._pending or not parsed:
                self._size, changed = size, now
            quiet = QUIET_SECONDS if characters >= EMPTY_CHARACTERS else EMPTY_QUIET_SECONDS
            if parsed and (now - changed >= quiet or now >= enough):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def find(self, selector: str | dict[str, str]) -> None:
        """Wait for an element. The selector is ours, not the browser's, so it runs on a copy of the document."""
        compiled, waited = compile_selector(selector), False
        while not compiled.select(parse_html(await self.html())):
            if monotonic() >= self._deadline:
                text = f"Nothing matched `wait_for: {selector}` in time"
                raise FetchError("wait_for", text, "Check the selector, or raise FEEDSCRAPE_TIMEOUT.")
            await asyncio.sleep(SEARCH_SECONDS)
            waited = True
        if waited:
            await self.settle()

    async def scroll(self) -> None:
        """Scroll until the end of the page brings nothing more, or the time is up."""
        for _ in range(SCROLL_ROUNDS):
            before = self._size
            try:
                async with asyncio.timeout(self._deadline - monotonic()):
                    at_end = await self._page.evaluate(_SCROLL)
                    await self.settle()
            except (TimeoutError, PlaywrightError):
                return
            if at_end and self._size <= before:
                return

    async def html(self) -> str:
        while True:
            await self._measure()
            try:
                return await self._page.content()
            except PlaywrightError:
                await self._outwait_navigation()

    async def _measure(self) -> tuple[int, int, bool]:
        while True:
            try:
                measures = await self._page.evaluate(_MEASURE)
            except PlaywrightError:
                measures = None
            match measures:  # the page's scripts can redefine whatever is read here
                case [int(size), _, _] if size > self._limit:
                    raise too_large(self._limit)
                case [int(size), int(characters), bool(parsed)]:
                    return size, characters, parsed
            await self._outwait_navigation()

    async def _outwait_navigation(self) -> None:
        if self._page.is_closed():
            raise FetchError("render", "The browser closed while the page was loading")
        await asyncio.sleep(POLL_SECONDS)
