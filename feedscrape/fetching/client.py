"""Single requests through Scrapy's downloader, each checked by the guard and sent in its host's turn."""

import asyncio
from collections.abc import MutableMapping
from datetime import datetime
from time import monotonic
from typing import Any
from urllib.request import getproxies_environment

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError

from feedscrape.fetching.guard import Reach, permitted
from feedscrape.fetching.handler import Transfer
from feedscrape.fetching.manners import Manners
from feedscrape.fetching.names import Resolver
from feedscrape.fetching.options import proxy_for
from feedscrape.fetching.targets import Target
from feedscrape.fetching.wants import Answer, FetchError


class Client:
    """Reads FEEDSCRAPE_TIMEOUT, USER_AGENT and CONCURRENT_REQUESTS_PER_DOMAIN."""

    def __init__(self, crawler: Crawler, holds: MutableMapping[str, datetime]) -> None:
        settings = crawler.settings
        self.timeout = settings.getfloat("FEEDSCRAPE_TIMEOUT")
        self.user_agent: str = settings["USER_AGENT"]
        self.manners = Manners(settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), holds)
        self._crawler = crawler
        self._resolver = Resolver(self.timeout)
        self._proxies = getproxies_environment()

    def proxy(self, target: Target, configured: str | None) -> Target | None:
        return proxy_for(target, configured, self._proxies)

    async def approve(self, target: Target, reach: Reach, *, indirect: bool) -> tuple[str, ...]:
        """The IP addresses that a request may connect to. Raises FetchError if the guard refuses it.

        An indirect request is made by a proxy or Firecrawl, which may know names that this machine does not.
        """
        if indirect and reach is Reach.ANY:
            return ()
        try:
            addresses = await self._resolver.addresses(target.host)
        except FetchError:
            if indirect:
                return ()
            raise
        approved = permitted(target, addresses, reach)
        if indirect:  # we do not choose among the addresses, so each must pass
            for address in addresses:
                permitted(target, (address,), reach)
        return approved

    async def send(
        self, transfer: Transfer, headers: dict[str, str], delay: float = 0, body: bytes = b"", **meta: Any
    ) -> Answer:
        """GET the transfer's target, or POST a body to it."""
        host = transfer.target.key
        request = Request(
            transfer.target.url,
            method="POST" if body else "GET",
            headers={"User-Agent": self.user_agent} | headers,
            body=body,
            meta={"transfer": transfer, "download_slot": host, "verbatim_url": True, **meta},
        )
        async with self.manners.turn(host, delay):
            answer = await self._download(request)
            self.manners.note(host, answer)
        return answer

    async def close(self) -> None:
        # Cancelling the task that awaits a download does not stop the download.
        await self._crawler.engine.downloader.stop()

    async def _download(self, request: Request) -> Answer:
        started = monotonic()
        try:
            response = await self._crawler.engine.download_async(request)
        except DownloadCancelledError:  # Scrapy is shutting down, which is no fault of the page
            raise asyncio.CancelledError from None
        headers = {
            name.decode("latin-1").lower(): values[-1].decode("latin-1")
            for name, values in response.headers.items()
            if values
        }
        cookies = [value.decode("latin-1") for value in response.headers.getlist("Set-Cookie")]
        seconds, media = monotonic() - started, "media" in response.flags
        return Answer(response.url, response.status, headers, response.body, cookies, seconds, media)
