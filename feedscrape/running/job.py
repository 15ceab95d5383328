"""A whole run that writes: which sources take part, their crawl, and its closing."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field

from feedscrape.config.loader import Broken, Catalog
from feedscrape.config.models import Source
from feedscrape.items import Item
from feedscrape.reporting.logs import hide_secrets
from feedscrape.reporting.progress import progress_bar
from feedscrape.reporting.summary import Row, summary
from feedscrape.reporting.terminal import say, warn
from feedscrape.running.closing import Closing
from feedscrape.running.context import Run, Track
from feedscrape.running.crawl import Crawl, Fetch
from feedscrape.running.extracting import Pipelines, plain_pipelines
from feedscrape.running.restoring import forgotten
from feedscrape.running.shards import Shard

_SENDING_SECONDS = 5  # even past the deadline, or runs that always reach it would never empty the outbox


@dataclass(slots=True)
class Outcome:
    rows: list[Row]
    problems: list[str]  # those that have just started, or are due their daily reminder
    seconds: float
    stopped: bool

    @property
    def failed(self) -> bool:
        return any(row.state == "failed" for row in self.rows)

    def show(self, write: Callable[[str], None] = say) -> None:
        for line in self.problems:
            warn(line)
        write(summary(self.rows, self.seconds))
        if self.stopped:
            write("Stopped early: what was finished is published, and the next run does the rest.")


@dataclass
class Job:
    run: Run
    catalog: Catalog
    only: Collection[str] = ()  # default: all but drafts
    shard: Shard = field(default_factory=Shard)
    deadline: float | None = None  # seconds
    fetch: Fetch | None = None  # see `Crawl`; such a job sends nothing
    interrupted: bool = False
    crawl: Crawl | None = None

    def interrupt(self) -> None:
        """Publish what is finished, and leave notifications for the next run."""
        self.interrupted = True
        if self.crawl:
            self.crawl.stop()

    async def perform(
        self,
        pipelines: Pipelines = plain_pipelines,
        on_new: Callable[[Track, Sequence[Item]], Awaitable[None]] | None = None,
    ) -> Outcome:
        began = time.monotonic()
        everyone = self.catalog.load_all()
        hide_secrets(config.secrets for config in everyone.values())
        configs = self.shard.select(everyone, self.run.store)
        chosen = self._chosen(configs)
        unfetched = self._to_restore(configs, chosen)
        chosen += [configs[name] for name in sorted(unfetched)]
        sources = [config for config in chosen if isinstance(config, Source)]
        members = {name for source in sources for name in source.merge} - {source.name for source in sources}
        resting = [configs[name] for name in members]
        crawl = self.crawl = Crawl(
            self.run,
            sources,
            resting=resting,
            unfetched=unfetched,
            urgent=self.only,
            pipelines=pipelines,
            fetch=self.fetch,
            on_new=on_new,
        )
        if self.interrupted:
            crawl.stop()
        if self.deadline is not None:
            asyncio.get_running_loop().call_later(self.deadline - (time.monotonic() - began), crawl.stop)
        articles = crawl.extractor
        async with progress_bar(
            lambda: {"Sources": (crawl.finished, len(sources)), "Articles": (articles.finished, articles.queued)}
        ):
            await crawl.run()

        closing = Closing(self.run, configs, crawl.tracks, [config for config in chosen if isinstance(config, Broken)])
        closing.write_index(f"index{self.shard.suffix}")
        if not (self.interrupted or self.fetch):
            await closing.notify(everyone, self._sending_limit(began))
            closing.note_leftovers(self.catalog.names)
            closing.report_notices()
        elif not self.interrupted:
            closing.lines += [f"notice: {problem}" for problem in self.run.notices]
        return Outcome(closing.rows, closing.lines, time.monotonic() - began, crawl.stopped)

    def _sending_limit(self, began: float) -> Callable[[], bool]:
        """Tells when to send no more."""
        if self.deadline is None:
            return lambda: self.interrupted
        end = max(began + self.deadline, time.monotonic() + min(self.deadline, _SENDING_SECONDS))
        return lambda: self.interrupted or time.monotonic() >= end

    def _chosen(self, configs: dict[str, Source | Broken]) -> list[Source | Broken]:
        if not self.only:
            return [config for config in configs.values() if not config.draft]
        named = [configs[name] for name in self.only if name in configs]
        members = {member for config in named if isinstance(config, Source) for member in config.merge}
        # A merge follows its members, so that it never shows what they have stopped showing.
        return [
            config
            for name, config in configs.items()
            if name in self.only or (not config.draft and (name in members or self._merges_named(config)))
        ]

    def _to_restore(self, configs: dict[str, Source | Broken], chosen: list[Source | Broken]) -> set[str]:
        """Sources that were not chosen, and that the index and the merges would take for unread without their state."""
        others = {name for name, config in configs.items() if isinstance(config, Source) and not config.draft}
        others -= {config.name for config in chosen}
        return forgotten(self.run, others) if others else set()

    def _merges_named(self, config: Source | Broken) -> bool:
        return isinstance(config, Source) and any(member in self.only for member in config.merge)
