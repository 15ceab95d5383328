import argparse
import os

from feedscrape.cli import base
from feedscrape.reporting.terminal import warn

_ARTICLES = 10


class Command(base.Base):
    """Save a source's pages and items in records/snapshots/NAME/, for `validate` to replay."""

    usage = "NAME"
    arguments = (1, 1)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        base.add_articles_option(parser, f"save only the newest N articles (default: {_ARTICLES}; 0: all)", _ARTICLES)

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring.saving import take_snapshot
        from feedscrape.authoring.snapshots import load_sources
        from feedscrape.config.loader import Broken
        from feedscrape.running.context import Run

        [name] = self.known_names([args[0].strip() or "?"])
        sources = load_sources(self.project.records, name, os.environ)
        if isinstance(sources, Broken):
            warn(sources.error)
            return 1
        run = Run(self.project)
        return self.online(run, lambda _: take_snapshot(run, sources, opts.articles or None))
