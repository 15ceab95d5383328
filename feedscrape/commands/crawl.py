import argparse
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any

import scrapy.commands

from feedscrape.cli import base
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say, warn

if TYPE_CHECKING:
    from feedscrape.items import Item
    from feedscrape.running.context import Track
    from feedscrape.running.job import Job, Outcome
    from feedscrape.running.workers import Workers
    from feedscrape.spiders.feeds import FeedsSpider

_ARGUMENTS = ("only", "deadline", "shard")
_FROM_SCRAPYD = ("_job", "_version")
_MANY_SOURCES = 30  # with more, some have nearly always changed, so the run will need its workers


class Command(base.Base, scrapy.commands.BaseRunSpiderCommand):
    """Read every source and write the feeds."""

    usage = "feeds [-a only=NAME,NAME] [-a deadline=10m] [-a shard=1/4]"
    arguments = (1, 1)

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.running.workers import Workers

        with closing(Workers()) as workers:
            if "only" not in opts.spargs and any(islice(self.project.records.glob("*.y*ml"), _MANY_SOURCES, None)):
                workers.start_early()
            return self._crawl(args, opts.spargs, workers)

    def _crawl(self, args: list[str], given: dict[str, str], workers: "Workers") -> int:
        from feedscrape.running.job import Job
        from feedscrape.running.session import Overlap, open_run
        from feedscrape.running.shards import Shard

        if args != ["feeds"]:
            raise Fatal(f"The only spider is `feeds`. To run one source: crawl feeds -a only={args[0]}")
        if unknown := sorted(given.keys() - {*_ARGUMENTS, *_FROM_SCRAPYD}):
            raise Fatal(f"Unknown argument -a {unknown[0]}; the arguments are {', '.join(_ARGUMENTS)}.")
        catalog, only = self.catalog, self.known_names(given.get("only", "").split(","))
        shard, deadline = Shard.parse(given.get("shard", "1/1")), _seconds(given.get("deadline"))
        try:
            with open_run(self.project, shard) as run:
                run.workers = workers
                job = Job(run, catalog, only, shard, deadline)
                outcome = self.online(run, lambda spider: self._perform(job, spider), job.interrupt)
        except Overlap as overlap:
            say(str(overlap))
            return 0
        items_to_stdout = self.settings is not None and "stdout:" in self.settings.getdict("FEEDS")
        outcome.show(warn if items_to_stdout else say)
        return int(outcome.failed)

    async def _perform(self, job: "Job", spider: "FeedsSpider") -> "Outcome":
        async def hand_on(track: "Track", items: Sequence["Item"]) -> None:
            for item in items:
                await spider.process(_exported(track, item))

        settings = spider.settings
        wanted = settings.getdict("FEEDS") or len(settings.getdict("ITEM_PIPELINES")) > 2
        return await job.perform(spider.process_due, hand_on if wanted else None)


def _seconds(deadline: str | None) -> float | None:
    from feedscrape.config.values import duration

    try:
        return None if deadline is None else duration(deadline).total_seconds()
    except ValueError as error:
        raise Fatal(f"-a deadline: {error}") from None


def _exported(track: "Track", item: "Item") -> dict[str, Any]:
    from feedscrape.exporters.preparing import prepare

    output = track.source.output
    values = asdict(prepare(item, output.clean, output.images, bool(track.root)))
    del values["restore"], values["extensions"]
    return values | {"published": item.published.isoformat(), "updated": item.updated and item.updated.isoformat()}
