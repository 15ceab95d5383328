"""One page in the browser: its headers, its navigations and its limits.

This uses Chromium's own Fetch protocol, which stops at every hop of a redirect. Playwright's routes do
not, and carry a request's headers along to wherever it leads.
"""

import asyncio
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.http import Response

from feedscrape import limits
from feedscrape.config.secrets import is_harmless
from feedscrape.fetching.chromium.gateway import Gateway
from feedscrape.fetching.chromium.waiting import Waiter
from feedscrape.fetching.client import Client
from feedscrape.fetching.guard import reach_of
from feedscrape.fetching.handler import Transfer
from feedscrape.fetching.options import chosen_headers, options_for
from feedscrape.fetching.redirects import REDIRECTS
from feedscrape.fetching.targets import Target, parse_target
from feedscrape.fetching.wants import FetchError, Want, timed_out, too_large

WAITING_SHARE = 0.85  # of the time limit; the rest is for reading the page out
_SKIPPED_TYPES = ("Media", "Font", "Ping")
_PATTERNS = [{"requestStage": "Request"}, {"requestStage": "Response", "resourceType": "Document"}]
_BROWSER_HEADERS = ("Cookie", "Referer", "Accept-Encoding", "Host")  # Chromium will not take these per request

Event = dict[str, Any]


def browser_failure(message: str) -> FetchError:
    code = re.search(r"net::(ERR_\w+)", message)
    if not code:
        cause = re.split(r"https?://|\n", message)[0]  # the rest repeats the address
        return FetchError("render", f"The browser failed: {cause}")
    if "_CERT_" in code[1] or "_SSL_" in code[1]:
        return FetchError("certificate", f"The browser did not accept the site's certificate ({code[1]})")
    return FetchError("reset", f"The browser could not load the page ({code[1]})", host_down=True)


class Visit:
    """Renders a request's page. A redirect, or a file that is not HTML, goes back to the fetcher instead."""

    def __init__(self, request: Request) -> None:
        self.want: Want = request.meta["want"]
        self.client: Client = request.meta["client"]
        self.headers = {name.decode(): values[-1].decode() for name, values in request.headers.items()}
        self._transfer: Transfer = request.meta["transfer"]
        self._outcome: asyncio.Future[Response | FetchError] = asyncio.get_running_loop().create_future()
        self._top = self._transfer.target  # the document in the main frame
        self._top_headers = self.headers
        self._top_request = ""
        self._status = 0
        self._reply_headers: list[tuple[str, str]] = []
        self._hosts_with_cookies: set[str] = set()
        self._received = self._top_received = 0

    async def run(self, page: Page, gateway: Gateway) -> Response:
        self._page, self._gateway = page, gateway
        page.on("crash", lambda _: self.end(FetchError("render", "The page crashed the browser's tab")))
        page.on("popup", self._close_popup)
        work = asyncio.create_task(self._render())
        racers: list[asyncio.Future[Any]] = [work, self._outcome]
        try:
            await asyncio.wait(racers, timeout=self._transfer.seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.cancel()
        if work.done():
            work.result()  # a programming error must not pass for a time-out
        self.end(timed_out(self._top.key, self._transfer.seconds))
        outcome = self._outcome.result()
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    def end(self, outcome: Response | FetchError) -> None:
        if not self._outcome.done():
            self._outcome.set_result(outcome)

    async def _render(self) -> None:
        page, limit = self._page, self._transfer.limit
        waiter = Waiter(page, self._transfer.seconds * WAITING_SHARE, limit)
        try:
            await self._intercept()
            await page.goto(self._top.url, wait_until="commit", timeout=0, referer=self.headers.get("Referer"))
            await waiter.settle()
            if self.want.wait_for and self._status < 400:
                await waiter.find(self.want.wait_for)
            if self.want.scroll and self._status < 400:
                await waiter.scroll()
            body = (await waiter.html()).encode(errors="replace")
        except PlaywrightError as error:
            self.end(self._gateway.failures.get(self._top.key) or browser_failure(error.message))
        except FetchError as error:
            self.end(error)
        else:
            # Validators describe the page before its scripts ran, so they say nothing of what those will load.
            dropped = ("content-type", "content-length", "content-encoding", "etag", "last-modified")
            headers = [pair for pair in self._reply_headers if pair[0].lower() not in dropped]
            headers.append(("Content-Type", "text/html; charset=utf-8"))
            url = page.url if page.url.startswith("http") else self._top.url
            self.end(too_large(limit) if len(body) > limit else Response(url, self._status, headers, body))

    async def _intercept(self) -> None:
        self._session: CDPSession = await self._page.context.new_cdp_session(self._page)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._paused)
        self._session.on("Network.dataReceived", self._count)
        await self._session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        await self._session.send("Fetch.enable", {"patterns": _PATTERNS})

    async def _paused(self, event: Event) -> None:
        main = event["resourceType"] == "Document" and event["frameId"] == self._frame
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        changes: Event | None = {}
        with suppress(PlaywrightError):  # the page has closed
            try:
                if not answered:
                    changes = await self._prepare(event, main)
                elif main:
                    await self._arrive(event)
            except FetchError as error:
                changes = None
                if main:
                    self.end(error)
            if changes is None or self._outcome.done():
                await self._session.send(
                    "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
                )
            else:
                await self._session.send("Fetch.continueRequest", {"requestId": event["requestId"]} | changes)

    async def _prepare(self, event: Event, main: bool) -> Event | None:
        """The changes to a request that is about to be sent; None to drop it."""
        if event["resourceType"] in _SKIPPED_TYPES:
            return None
        target = parse_target(event["request"]["url"])
        self.client.manners.check_hold(target.key)
        options = options_for(target, self.want)
        headers = chosen_headers(target, self.want, options)
        if not main:
            # A stranger's page or frame must not make requests with the user's login for another site.
            by_top = event["frameId"] == self._frame or event["resourceType"] == "Document"
            headers = {
                name: value
                for name, value in headers.items()
                if name != "Accept" and self._top_headers.get(name) == value and (by_top or is_harmless(name))
            }
        elif not self._top_request:
            headers = self.headers
        else:
            # The gateway would refuse it too, but could not say why.
            indirect = bool(self.client.proxy(target, options.proxy))
            await self.client.approve(target, reach_of(target, self.want.source), indirect=indirect)
        if main:
            self._top, self._top_headers = target, headers
            self._top_request, self._top_received = event.get("networkId", "?"), 0
        await self._set_cookies(target, headers.get("Cookie"))
        merged = {name.title(): value for name, value in event["request"]["headers"].items()}
        merged |= {name: value for name, value in headers.items() if name not in _BROWSER_HEADERS}
        return {"headers": [{"name": name, "value": value} for name, value in merged.items()]}

    async def _set_cookies(self, target: Target, header: str | None) -> None:
        if not header or target.host in self._hosts_with_cookies:
            return
        self._hosts_with_cookies.add(target.host)
        for name, _, value in (pair.strip().partition("=") for pair in header.split(";")):
            with suppress(PlaywrightError):  # one that no browser could have stored
                await self._page.context.add_cookies([{"name": name, "value": value, "url": f"{target.origin}/"}])

    async def _arrive(self, event: Event) -> None:
        """Look at the headers of a document for the main frame."""
        if reason := event.get("responseErrorReason"):
            # A first failure also reaches `goto`, with a more exact code.
            if self._status and reason != "Aborted":
                failure = FetchError("reset", f"The browser could not load {self._top.key}", host_down=True)
                raise self._gateway.failures.get(self._top.key, failure)
            return
        first, status, url = not self._status, event["responseStatusCode"], self._top.url
        self._status = status
        self._reply_headers = [(header["name"], header["value"]) for header in event.get("responseHeaders", [])]
        headers = {name.lower(): value for name, value in self._reply_headers}
        html = "html" in headers.get("content-type", "html").lower()
        if status in REDIRECTS or (status >= 400 and not html) or status == 204:
            # Redirects after a script's navigation stay here, with the cookies that the script earned.
            if first or status not in REDIRECTS:
                self.end(Response(url, status, self._reply_headers))
        elif status < 300 and (not html or headers.get("content-disposition", "").startswith("attachment")):
            cookies = [f"{c['name']}={c['value']}" for c in await self._page.context.cookies(url)]
            self.end(Response(url, status, {"Set-Cookie": cookies}, flags=["media"]))

    def _count(self, event: Event) -> None:
        """The gateway sees compressed bytes; these are the decompressed ones."""
        self._received += event["dataLength"]
        if event["requestId"] == self._top_request:
            self._top_received += event["dataLength"]
        if self._top_received > self._transfer.limit:
            self.end(too_large(self._transfer.limit))
        elif self._received > limits.RENDER_BYTES:
            self.end(too_large(limits.RENDER_BYTES))

    @staticmethod
    async def _close_popup(popup: Page) -> None:
        with suppress(PlaywrightError):
            await popup.close()
