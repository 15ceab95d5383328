import argparse
from pathlib import Path

from feedscrape.cli import base
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say

_ARTICLES = 3


class Command(base.Base):
    """Extract a few articles of every source, or of a list of feeds, and report stale rules. Stores nothing."""

    usage = "[LIST.txt]"
    arguments = (0, 1)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        base.add_articles_option(parser, f"how many to try for each source (default: {_ARTICLES}; 0: all)", _ARTICLES)

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring import auditing, choosing, opml
        from feedscrape.config.loader import Broken
        from feedscrape.running.context import Run

        if args:
            subscriptions = opml.read_list(opml.read_text(Path(args[0])))
            if not (configs := auditing.listed_sources(subscriptions, choosing.defaults(self.project.records))):
                raise Fatal(f"{args[0]} lists no feeds; write one address on each line.")
        else:
            configs = [
                config
                for config in self.catalog.load_all().values()
                if not config.draft and (isinstance(config, Broken) or (config.url and config.fulltext.enabled))
            ]
            if not configs:
                say("No source fetches full text, so there is nothing to audit.")
                return 0
        run = Run(self.project)
        return self.online(run, lambda _: auditing.audit(run, configs, opts.articles or None))
