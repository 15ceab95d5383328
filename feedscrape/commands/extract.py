import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from feedscrape.cli import base
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say, warn

if TYPE_CHECKING:
    from feedscrape.config.models import Source
    from feedscrape.running.articles import Fetched
    from feedscrape.running.context import Run


class Command(base.Base):
    """Extract one article, showing the rules that matched and missed."""

    usage = "URL|FILE"
    arguments = (1, 1)

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--url", help="the address that FILE was saved from, which decides the rules")
        parser.add_argument("--rule", type=Path, metavar="FILE", help="a draft rule file, in place of the host's")
        parser.add_argument("--site", metavar="NAME", help="use this source's `fulltext` and `http` sections")
        parser.add_argument("--browser", choices=("chromium", "firecrawl"), help="render the page")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--html", action="store_true", help="print the article as HTML, and the trace to stderr")
        form.add_argument("--json", action="store_true", help="print the article and the trace as JSON")

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.authoring import choosing, tracing
        from feedscrape.reporting.logs import hide_secrets

        address = choosing.web_or_file(args[0])
        is_file = address.startswith("file:")
        if opts.url and not is_file:
            raise Fatal("--url names the address of a saved FILE; an address needs none.")
        if opts.browser and is_file:
            raise Fatal("--browser renders an address, and not a file.")
        if not (url := choosing.web_address(opts.url) if opts.url else address):
            raise Fatal("--url must be an http(s) address.")
        source = (
            self.source(opts.site) if opts.site else choosing.pointed_at(choosing.defaults(self.project.records), url)
        )
        source = choosing.with_fulltext(source, browser=opts.browser or source.fulltext.browser)
        hide_secrets([source.secrets])
        run = self._run(opts.rule, is_file)
        if is_file:
            run.transport = tracing.SavedPage(address, url, choosing.pointed_at(source, address))
            fetched = self.offline(run, lambda: tracing.extract_one(run, source, url))
        else:
            fetched = self.online(run, lambda _: tracing.extract_one(run, source, url))
        if isinstance(fetched, str):
            warn(run.track(source).redact(fetched))
            return 1
        _show(fetched, source, run, opts)
        return int(bool(fetched.extraction.failure))

    def _run(self, draft: Path | None, is_file: bool) -> "Run":
        from feedscrape.running.context import Run

        project = self.project
        # A file needs no network, and a folder that is no project gets no checkout of the rules.
        if is_file or not (project.records.is_dir() or project.community_rules.is_dir()):
            project = replace(project, rules_refresh_hours=0)
        run = Run(project)
        if draft:
            if not draft.is_file():
                raise Fatal(f"--rule: there is no file {draft}.")
            run.library = replace(run.library, draft=draft.resolve())
        return run


def _show(fetched: "Fetched", source: "Source", run: "Run", opts: argparse.Namespace) -> None:
    from feedscrape.authoring import showing, tracing
    from feedscrape.config.secrets import cleaned

    redact = run.track(source).redact
    trace = redact("\n".join(tracing.trace_lines(fetched)))
    if opts.json:
        showing.print_json(cleaned(tracing.as_json(fetched, source), redact))
    elif opts.html:
        say(redact(tracing.safe_html(fetched, source)).replace("\t", "&#9;"))
        warn(trace)
    else:
        say("\n\n---\n".join(filter(None, (redact(tracing.article_text(fetched)), trace))))
    for problem in run.notices:
        warn(f"notice: {problem}")
