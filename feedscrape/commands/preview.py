import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from feedscrape.cli import base
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say, warn

if TYPE_CHECKING:
    from feedscrape.config.loader import Broken
    from feedscrape.config.models import Source

_ARTICLES = 20


class Command(base.Base):
    """Show the items that a run would make, and why any is dropped. Stores nothing."""

    usage = "NAME|FILE.yaml|URL"
    arguments = (1, 1)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--url", help="try the config on this address or saved page instead")
        parser.add_argument("--json", action="store_true", help="print the JSON Feed that a run would write")
        parser.add_argument("--html", type=Path, metavar="FILE", help="write a page with the source beside the items")
        parser.add_argument("--source", action="store_true", help="print the page as it was fetched")
        parser.add_argument("--find", metavar="TEXT", help="print the lines of the page that hold TEXT, in any case")
        base.add_articles_option(
            parser, f"fetch only the newest N articles (default: {_ARTICLES}, or all with --json; 0: all)"
        )

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring import hints, previewing, showing
        from feedscrape.config.loader import Broken
        from feedscrape.running.context import Run

        wants_source = opts.source or opts.find is not None
        if wants_source and (opts.json or opts.html):
            raise Fatal("--source and --find print the page itself, so they do not go with --json or --html.")
        (source, *others), saved = self._configs(args[0], opts.url)
        for config in (source, *others):
            if isinstance(config, Broken):
                warn(config.error)
        if isinstance(source, Broken):
            return 1
        run = Run(self.project)
        if wants_source:
            return self.online(run, lambda _: previewing.show_source(run, source, opts.find, saved))

        sources = [config for config in (source, *others) if not isinstance(config, Broken)]
        articles = (_ARTICLES if opts.articles is None and not opts.json else opts.articles) or None
        trial = self.online(run, lambda _: previewing.preview(run, sources, articles, opts.html, saved))
        if opts.json:
            showing.print_json(showing.json_feed(trial))
        else:
            previewing.show(trial)
        if opts.html:
            (warn if opts.json else say)(f"Wrote {opts.html}")
        for line in (*showing.problem_lines(trial), *hints.field_hints(source)):
            warn(line)
        return int(trial.state == "failed")

    def _configs(self, target: str, url: str | None) -> "tuple[list[Source | Broken], str | None]":
        """The source to preview, then the members that it merges; and the file, if any, that stands for its address."""
        from feedscrape.authoring import choosing
        from feedscrape.config.loader import Broken, Catalog, source_name

        catalog, name = Catalog(self.project.records), source_name(Path(target).name)
        in_records = name in catalog.all_names and source_name(target.removeprefix("records/")) == name
        fallback = choosing.NO_ADDRESS if url else ""
        if source_name(target) != target and choosing.is_file(target):
            path = Path(target).resolve()
            config = catalog.load(name, None if path.parent == catalog.folder.resolve() else path, url=fallback)
        elif in_records:
            config = catalog.load(name, url=fallback)
        elif not url and source_name(target) == target and (choosing.is_file(target) or choosing.web_address(target)):
            url = target
            # Advice that names the source is then a command that works.
            name = shlex.quote(choosing.without_login(target))
            config = choosing.defaults(catalog.folder).model_copy(update={"name": name})
        else:
            config = self.source(target)
        if isinstance(config, Broken):
            return [config], None
        if url:
            address, home = choosing.web_or_file(url), next(iter(config.url), choosing.NO_ADDRESS)
            if address.startswith("file:") and home != choosing.NO_ADDRESS and not home.startswith("file:"):
                return [choosing.pointed_at(config, home)], address
            return [choosing.pointed_at(config, address)], None
        if config.merge and config.name in catalog.names:
            return list(catalog.load_all([config.name]).values()), None
        return [config, *catalog.load_all(self.known_names(config.merge) if config.merge else []).values()], None
