"""The spider: lends Scrapy's downloader and pipelines to a run."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scrapy import Spider
from scrapy.exceptions import DropItem

if TYPE_CHECKING:
    from feedscrape.running.attempts import Due
    from feedscrape.running.context import Run


class FeedsSpider(Spider):
    """Started by the commands, which give it `run`, and the `work` to do while the engine is open.

    It yields no requests: the store is the work queue, and the run awaits each download.
    """

    name = "feeds"
    run: "Run"
    work: Callable[["FeedsSpider"], Awaitable[Any]]
    interrupt: Callable[[], None] | None = None  # ends the work gently; without it, the work is cancelled
    task: asyncio.Task[Any] | None = None

    async def start(self) -> AsyncIterator[Any]:
        self.task = asyncio.create_task(self._work())
        self._keep_pipelines_open(self.task)
        try:
            await asyncio.wait([self.task])
        except asyncio.CancelledError:  # Ctrl-C or SIGTERM
            (self.interrupt or self.task.cancel)()
            raise
        return
        yield

    def _keep_pipelines_open(self, work: asyncio.Task[Any]) -> None:
        """Count the work as an item in progress, or a signal would close `-O` and the pipelines before it publishes."""
        scraper: Any = self.crawler.engine.scraper

        def release(_: object) -> None:
            scraper.slot.itemproc_size -= 1
            scraper._check_if_closing()

        scraper.slot.itemproc_size += 1
        work.add_done_callback(release)

    async def _work(self) -> Any:
        from feedscrape.fetching.fetcher import Fetcher

        fetcher = self.run.transport = Fetcher(self.crawler, self.run.store.holds)
        try:
            return await self.work(self)
        finally:
            self.run.workers.close()
            await fetcher.close()

    async def process(self, item: object) -> None:
        """Send an item through the pipelines and wait for it, as yielding it would not."""
        await self.crawler.engine.scraper.start_itemproc_async(item, response=None)

    async def process_due(self, due: "Due") -> None:
        # Straight to the pipelines: the engine would log each of these, and signal that it was dropped.
        with suppress(DropItem):
            await self.crawler.engine.scraper.itemproc.process_item_async(due)
        if due.crash:
            raise due.crash
