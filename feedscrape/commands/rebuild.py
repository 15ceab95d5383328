import argparse
from typing import TYPE_CHECKING

from feedscrape.cli import base

if TYPE_CHECKING:
    from feedscrape.running.context import Track


class Command(base.OnStore):
    """Rewrite the output from the store, offline."""

    usage = "[NAME]"
    arguments = (0, 1)
    requires_crawler_process = False

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.running.job import Job
        from feedscrape.running.session import open_run

        catalog, only, shard = self.catalog, self.known_names(args), self.shard(opts)
        with open_run(self.project, shard) as run:
            outcome = self.offline(run, Job(run, catalog, only, shard, fetch=_rewrite).perform)
        outcome.show()
        return int(outcome.failed)


async def _rewrite(track: "Track") -> None:
    track.state.dirty = True
