import argparse
import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import scrapy.commands
from w3lib.url import file_uri_to_path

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
        exports = self.settings.getdict("FEEDS") if self.settings else {}
        for address in exports:
            _check_writable(str(address))
        try:
            with open_run(self.project, shard) as run:
                run.workers = workers
                job = Job(run, catalog, only, shard, deadline)
                outcome = self.online(run, lambda spider: self._perform(job, spider), job.interrupt)
        except Overlap as overlap:
            say(str(overlap))
            return 0
        outcome.show(warn if "stdout:" in exports else say)
        return int(outcome.failed)

    async def _perform(self, job: "Job", spider: "FeedsSpider") -> "Outcome":
        async def hand_on(track: "Track", items: Sequence["Item"]) -> None:
            for item in items:
                await spider.process(_exported(track, item))

        settings = spider.settings
        wanted = settings.getdict("FEEDS") or settings.getdict("ITEM_PIPELINES")
        return await job.perform(spider.process_due, hand_on if wanted else None)


def _seconds(deadline: str | None) -> float | None:
    from feedscrape.config.values import duration

    try:
        return None if deadline is None else duration(deadline).total_seconds()
    except ValueError as error:
        raise Fatal(f"-a deadline: {error}") from None


def _check_writable(address: str) -> None:
    """Scrapy opens an `-O` file only at the first item, which is then no longer new."""
    is_uri = address.startswith("file:")
    if not is_uri and re.match(r"[a-z0-9]+:", address):
        return  # standard output, or a remote store
    path = Path(file_uri_to_path(address) if is_uri else address).absolute()
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))  # noqa: PTH110 (never raises)
    in_the_way = nearest.is_dir() if nearest == path else not nearest.is_dir()
    if in_the_way or not os.access(nearest, os.W_OK):
        raise Fatal(f"Cannot write {address}: {nearest} is in the way, or is read-only.")


def _exported(track: "Track", item: "Item") -> dict[str, Any]:
    from feedscrape.exporters.preparing import prepare

    output = track.source.output
    values = asdict(prepare(item, output.clean, output.images, bool(track.root)))
    del values["restore"], values["extensions"]
    return values | {"published": item.published.isoformat(), "updated": item.updated and item.updated.isoformat()}
