"""The fetcher in a crawl of its own, since Twisted's reactor cannot be restarted inside the test process.

Batches of wants go in on stdin and their pages or errors come out on stdout, both pickled.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from feedscrape.config.models import Source
from feedscrape.fetching.wants import Want

PUBLIC = "127.0.0.9"
STUB = {"PYTHONPATH": str(Path(__file__).with_name("stub"))}


def want(url, purpose="article", *, home=None, http=None, **options):
    """A want for a source whose own address is `home`, by default `url` itself."""
    return Want(url, Source(url=home or url, http=http or {}), purpose, **options)


class Driver:
    def __init__(self, process):
        self._process = process

    def all(self, *wants, together=True, **settings):
        """Fetch with one new Fetcher, under the given FEEDSCRAPE_ settings. Errors are returned, not raised."""
        pickle.dump((wants, together, settings), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def __call__(self, one, **settings):
        return self.all(one, **settings)[0]


@contextmanager
def driver(**environment):
    clean = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=clean | STUB | environment
    ) as process:
        try:
            yield Driver(process)
        except BaseException:
            process.kill()
            raise
    assert process.returncode == 0


async def serve(crawler):
    from feedscrape.fetching.fetcher import Fetcher

    while await asyncio.to_thread(sys.stdin.buffer.peek, 1):
        wants, together, settings = pickle.load(sys.stdin.buffer)
        usual, crawler.settings = crawler.settings, crawler.settings.copy()
        crawler.settings.frozen = False
        crawler.settings.update({f"FEEDSCRAPE_{name.upper()}": value for name, value in settings.items()})
        fetcher, results = Fetcher(crawler, {}), []
        for batch in [wants] if together else [[one] for one in wants]:
            results += await asyncio.gather(*map(fetcher.fetch, batch), return_exceptions=True)
        crawler.settings = usual
        pickle.dump(results, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def main():
    from scrapy import Spider
    from scrapy.crawler import AsyncCrawlerProcess

    from feedscrape.fetching import settings

    class Serving(Spider):
        name = "serving"

        async def start(self):
            await serve(self.crawler)
            await self.crawler.engine.close_spider_async(reason="finished")
            return
            yield

    quiet = {"LOG_LEVEL": "WARNING", "EXTENSIONS_BASE": {}, "FEEDSCRAPE_TIMEOUT": 20}
    process = AsyncCrawlerProcess({name: getattr(settings, name) for name in settings.__all__} | quiet)
    process.crawl(Serving)
    process.start()


if __name__ == "__main__":
    main()
