"""The download handler for `browser: chromium`. It imports Playwright only when a page needs it."""

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from feedscrape.fetching.wants import FetchError

if TYPE_CHECKING:
    from feedscrape.fetching.chromium.browser import Browser


class ChromiumHandler(BaseDownloadHandler):
    lazy = True
    _browser: "Browser | None" = None

    async def download_request(self, request: Request) -> Response:
        if self._browser is None:
            try:
                from feedscrape.fetching.chromium.browser import Browser
            except ImportError:
                advice = "Install it with `pip install 'feedscrape[browser]' && playwright install chromium`."
                raise FetchError("browser", "`browser: chromium` needs the browser extra", advice) from None
            self._browser = Browser(self.crawler)
        return await self._browser.render(request)

    async def close(self) -> None:
        if self._browser is not None:
            await self._browser.close()
