import argparse

from feedscrape.cli import base


class Command(base.Base):
    """Check every config and rule file, and replay the snapshots. Needs no network and no secrets."""

    usage = "[NAME ...]"
    arguments = (0, 100_000)
    requires_crawler_process = False

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring.validating import validate
        from feedscrape.running.context import Run

        only = self.known_names(args) if self.catalog else []
        run = Run(self.project)
        return self.offline(run, lambda: validate(run, only))
