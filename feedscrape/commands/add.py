import argparse
from pathlib import Path

from feedscrape.cli import base
from feedscrape.project import Fatal


class Command(base.Base):
    """Write a config for a site, a page or a feed, or one for each feed of an OPML file. Overwrites nothing."""

    usage = "URL|FILE.opml"
    arguments = (1, 1)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--name", help="the source's name (default: the site's)")
        parser.add_argument("--no-feed", action="store_true", help="read the page itself, even if it has a feed")
        parser.add_argument("--browser", choices=("chromium", "firecrawl"), help="render a page that scripts draw")
        parser.add_argument("--draft", action="store_true", help="write a draft if the address gives no items")

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring import adding, choosing, opml
        from feedscrape.authoring.finding import Finder
        from feedscrape.authoring.shelf import Shelf
        from feedscrape.config.loader import source_name
        from feedscrape.running.context import Run

        [target], run, shelf = args, Run(self.project), Shelf(self.project.records)
        finder = Finder(run, choosing.defaults(shelf.folder), not opts.no_feed, opts.browser)
        if choosing.is_file(target) or (target.lower().endswith(".opml") and "://" not in target):
            if opts.name is not None:
                raise Fatal("--name is for one address; the feeds of an OPML file are named by their titles.")
            if not (subscriptions := opml.read_opml(opml.read_text(Path(target)))):
                raise Fatal(f"{target} lists no feeds. `add` takes an address, or the OPML that a feed reader exports.")
            return self.online(run, lambda _: adding.add_all(finder, shelf, subscriptions))

        if not (address := choosing.web_address(target)):
            raise Fatal(f"{choosing.without_login(target)} is neither an http(s) address nor an OPML file.")
        if (name := opts.name and source_name(opts.name)) is not None:
            shelf.check_name(name)
        guessed = not target.strip().lower().startswith("http")
        return self.online(
            run,
            lambda _: adding.add_address(finder, shelf, address, name=name, draft=opts.draft, guessed_scheme=guessed),
        )
