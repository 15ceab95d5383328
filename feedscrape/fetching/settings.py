"""The Scrapy settings that concern downloading."""

import os

from feedscrape.fetching.identity import USER_AGENT

__all__ = [
    "CONCURRENT_CONNECTIONS_PER_HANDLER",
    "CONCURRENT_REQUESTS",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "DOWNLOADER_MIDDLEWARES_BASE",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_HANDLERS_BASE",
    "DOWNLOAD_HANDLERS_BY_NAME",
    "DOWNLOAD_VERIFY_CERTIFICATES",
    "FEEDSCRAPE_BROWSER_PAGES",
    "RESPONSE_MAX_ACTIVE_SIZE",
    "USER_AGENT",
]

CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 2
CONCURRENT_CONNECTIONS_PER_HANDLER = 256  # idle ones are closed past this, so memory does not grow with hosts
DOWNLOAD_DELAY = 0
DOWNLOAD_VERIFY_CERTIFICATES = True

# The fetcher copies each response out at once, and its callers bound the work in flight.
RESPONSE_MAX_ACTIVE_SIZE = 0

# Redirects, cookies, robots.txt and proxies depend on the source and the hop, so the fetcher sees to them.
# Middlewares of your own in DOWNLOADER_MIDDLEWARES still see every request.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}

# No file:, data:, ftp: or s3:.
DOWNLOAD_HANDLERS_BASE = {
    "http": "feedscrape.fetching.handler.GuardedHandler",
    "https": "feedscrape.fetching.handler.GuardedHandler",
}
DOWNLOAD_HANDLERS_BY_NAME = {"chromium": "feedscrape.fetching.chromium.handler.ChromiumHandler"}

FEEDSCRAPE_BROWSER_PAGES = os.environ.get("FEEDSCRAPE_BROWSER_PAGES") or 4  # open at once
