import argparse
from typing import TYPE_CHECKING

from feedscrape.cli import base
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say, warn

if TYPE_CHECKING:
    from feedscrape.running.context import Track
    from feedscrape.running.job import Outcome
    from feedscrape.spiders.feeds import FeedsSpider
    from feedscrape.store.state import StoredItem

_FIELDS = ("title", "published", "author", "summary", "content", "image")


class Command(base.OnStore):
    """Extract stored items again, notifying no one."""

    usage = "NAME [ID_OR_LINK ...]"
    arguments = (1, 100_000)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--failed", action="store_true", help="only the items whose last attempt failed")
        parser.add_argument(
            "--overwrite",
            default="content",
            metavar="FIELDS",
            help=f"what the article replaces, of {','.join(_FIELDS)} (default: content); empty ones are filled",
        )

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.running.extracting import Extractor
        from feedscrape.running.job import Job
        from feedscrape.running.session import open_run

        source, shard = self.source(args[0]), self.shard(opts)
        overwrite = [name.strip() for name in opts.overwrite.split(",")]
        if unknown := set(overwrite).difference(_FIELDS):
            raise Fatal(f"--overwrite does not know `{unknown.pop()}`; the fields are {', '.join(_FIELDS)}.")
        if source.merge or not source.fulltext.enabled:
            raise Fatal(f"{source.name} fetches no full text; set `fulltext: true` in a source that has a `url`.")
        with open_run(self.project, shard) as run:
            track = run.track(source)
            if not track.state.channel:
                raise Fatal(f"Nothing of {source.name} is stored here. Run `crawl feeds` first, or name its --shard.")
            chosen = _choose(track, args[1:], failed=opts.failed)
            job = Job(run, self.catalog, [source.name], shard)

            async def work(spider: "FeedsSpider") -> "Outcome":
                job.fetch = lambda each: Extractor(spider.process_due).refetch(
                    each, chosen if each.name == source.name else [], overwrite
                )
                return await job.perform()

            outcome = self.online(run, work, job.interrupt)
            after = filter(None, (run.store.items.get(source.name, stored.id) for stored in chosen))
            errors = [f"{stored.entry.link}: {stored.progress.error}" for stored in after if stored.progress.error]
            for line in errors:
                warn(track.presentable(line))
        say(f"Extracted {len(chosen) - len(errors)} of {len(chosen)} items again.")
        outcome.show()
        return int(bool(errors))


def _choose(track: "Track", names: list[str], *, failed: bool) -> "list[StoredItem]":
    """The named items; by default, those in the feed and those that the source lists, filtered out or not."""
    from feedscrape.markup.addresses import canonical
    from feedscrape.publishing.view import has_page

    items = track.run.store.items
    if names:
        chosen = [items.get(track.name, name) or items.with_link(track.name, canonical(name)) for name in names]
        if None in chosen:
            raise Fatal(f"{track.name} has no item {names[chosen.index(None)]}; see `feedscrape items {track.name}`.")
    else:
        chosen = [*track.window(), *(stored for stored in items.listed(track.name) if stored.progress.attempts)]
    distinct = {stored.id: stored for stored in chosen if stored and has_page(stored, track.source)}
    return [stored for stored in distinct.values() if stored.progress.error or not failed]
