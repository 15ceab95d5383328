"""What feedscrape is timed against. Run as `python -m tools.bench.peers NAME`, beside a file `feeds.txt`."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

THREADS = 16  # in each process


def convert(number: int, address: str) -> None:
    import feedparser
    import requests
    import trafilatura
    from feedgen.feed import FeedGenerator

    tag = Path(f"{number}.etag")
    source = feedparser.parse(address, etag=tag.read_text() if tag.exists() else None)
    if source.status == 304:
        return
    result = FeedGenerator()
    result.title(source.feed.title)
    result.description(source.feed.title)
    result.link(href=address)
    with requests.Session() as session:
        for entry in reversed(source.entries):
            options = {"output_format": "html", "include_images": True, "include_comments": False}
            item = result.add_entry()
            item.title(entry.title)
            item.link(href=entry.link)
            item.description(entry.summary)
            item.content(trafilatura.extract(session.get(entry.link).content, entry.link, **options))
    result.rss_file(f"output/site-{number}.xml")
    tag.write_text(source.etag)


def convert_some(feeds: list[tuple[int, str]]) -> None:
    with ThreadPoolExecutor(THREADS) as threads:
        for feed in feeds:
            threads.submit(convert, *feed)


def script(addresses: list[str]) -> None:
    """The usual home-made job: feedparser, trafilatura and feedgen, on every core."""
    Path("output").mkdir(exist_ok=True)
    cores, feeds = len(os.sched_getaffinity(0)), list(enumerate(addresses))
    with ProcessPoolExecutor(cores) as processes:
        list(processes.map(convert_some, (feeds[core::cores] for core in range(cores))))


def floor(addresses: list[str]) -> None:
    """A spider that downloads the same pages and does nothing with them."""
    from scrapy import Request, Spider
    from scrapy.crawler import AsyncCrawlerProcess

    marker = Path("crawled")
    headers = {"If-None-Match": '"1"'} if marker.exists() else {}

    class Bare(Spider):
        name = "bare"

        async def start(self):
            for address in addresses:
                yield Request(address, self.feed, headers=headers)

        def feed(self, response):
            for piece in response.text.split("<item><link>")[1:]:
                yield Request(piece.partition("<")[0], self.discard)

        def discard(self, response):
            pass

    settings = {"CONCURRENT_REQUESTS": 128, "CONCURRENT_REQUESTS_PER_DOMAIN": 2, "DOWNLOAD_DELAY": 0}
    settings |= {"LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess(settings)
    process.crawl(Bare)
    process.start()
    marker.touch()


if __name__ == "__main__":
    {"script": script, "floor": floor}[sys.argv[1]](Path("feeds.txt").read_text().split())
