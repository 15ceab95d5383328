"""Starting Chromium through scrapy-playwright, and giving each page a context of its own."""

import asyncio
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from feedscrape.fetching.chromium.gateway import Gateway
from feedscrape.fetching.chromium.visit import Visit, browser_failure
from feedscrape.fetching.wants import FetchError

CLOSE_SECONDS = 5
VIEWPORT = {"width": 1280, "height": 1600}  # tall, so that less waits to be scrolled to

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_INSTALL = (
    "Install one with `playwright install --with-deps chromium` or `apt install chromium`, "
    "or name yours in FEEDSCRAPE_CHROMIUM."
)
_LAUNCH = {
    # Each page has a gateway for its proxy. All else, such as updates and prefetching, meets a dead end.
    "proxy": {"server": "http://nowhere.invalid:1", "bypass": "<-loopback>"},
    "args": [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-domain-reliability",
        "--no-pings",
        # UDP would go around the proxy.
        "--disable-quic",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--js-flags=--max-old-space-size=512",  # megabytes
    ],
    # The run decides when to stop, and closes the browser then.
    "handle_sigint": False,
    "handle_sigterm": False,
}


class _Provider(PlaywrightBrowserProvider):  # type: ignore[misc]
    async def launch_browser(self) -> Any:
        options = self.config.launch_options
        # Playwright leaves Chromium's sandbox off. It cannot start as root, nor in most containers.
        if not hasattr(os, "geteuid") or os.geteuid():
            with suppress(PlaywrightError):
                return await self.browser_type.launch(**{"chromium_sandbox": True} | options)
        return await self.browser_type.launch(**options)


class Browser(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Reads FEEDSCRAPE_CHROMIUM and FEEDSCRAPE_BROWSER_PAGES."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.browser_provider_cls = _Provider
        self._named: str | None = crawler.settings.get("FEEDSCRAPE_CHROMIUM")
        self._places = asyncio.Semaphore(max(crawler.settings.getint("FEEDSCRAPE_BROWSER_PAGES"), 1))
        self._names = count()
        self._started: asyncio.Task[FetchError | None] | None = None

    async def render(self, request: Request) -> Response:
        if self._started is None:
            self._started = asyncio.create_task(self._start())
        if error := await asyncio.shield(self._started):
            raise FetchError(error.kind, error.text, error.advice)
        visit = Visit(request)
        async with self._places, Gateway(visit.client, visit.want, visit.end) as gateway:
            name = request.meta["playwright_context"] = f"page-{next(self._names)}"
            request.meta["playwright_context_kwargs"] = {
                "proxy": {"server": gateway.url, "bypass": "<-loopback>"},
                "user_agent": visit.headers["User-Agent"],
                "viewport": VIEWPORT,
                "accept_downloads": False,
                "service_workers": "block",
            }
            try:
                return await visit.run(await self._create_page(request, self._crawler.spider), gateway)
            except PlaywrightError as failure:
                raise browser_failure(failure.message) from None
            finally:
                await self._discard(name)

    async def close(self) -> None:
        if self._started:
            await self._started
        with suppress(Exception):  # Ctrl-C reaches Playwright's process too, which then fails with a bare Exception
            await asyncio.wait_for(super().close(), CLOSE_SECONDS)

    async def _start(self) -> FetchError | None:
        program = next(filter(None, map(shutil.which, [self._named] if self._named else _PROGRAMS)), None)
        if self._named and not program:
            return FetchError("browser", f"FEEDSCRAPE_CHROMIUM names no program: {self._named}", _INSTALL)
        self.config.launch_options = _LAUNCH | {"executable_path": program} | self.config.launch_options
        try:
            await self._launch()
            await self._maybe_launch_browser()
        except PlaywrightError as error:
            if "Executable doesn't exist" in error.message:
                return FetchError("browser", "Chromium is not installed", _INSTALL)
            name = Path(program).name if program else "Chromium"
            return FetchError("browser", f"{name} did not start: {error.message.splitlines()[0]}", _INSTALL)
        return None

    async def _discard(self, name: str) -> None:
        if wrapper := self.context_wrappers.get(name):
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(wrapper.context.close(), CLOSE_SECONDS)
