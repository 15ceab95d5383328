"""What `preview` does once it has its sources."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from feedscrape.authoring import showing
from feedscrape.authoring.choosing import pointed_at, without_login
from feedscrape.authoring.recording import Recorder
from feedscrape.authoring.trial import Trial, try_sources
from feedscrape.config.models import Source
from feedscrape.config.secrets import replace_secrets
from feedscrape.fetching.files import read_file
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Page
from feedscrape.markup.parsing import decode
from feedscrape.project import Fatal
from feedscrape.reporting.logs import hide_secrets
from feedscrape.reporting.terminal import say, warn
from feedscrape.running.context import Run, Transport
from feedscrape.running.paging import listing_want

_AROUND_MATCH = 100  # characters of a long line, on each side


@dataclass
class _SavedListing:
    """A transport on which a file stands for a source's own address. The pages that it links to are fetched."""

    transport: Transport
    file: str

    async def fetch(self, want: Want) -> Page:
        if want.purpose != "source":
            return await self.transport.fetch(want)
        page = read_file(Want(self.file, pointed_at(want.source, self.file), "source"))
        return replace(page, url=without_login(want.url))

    async def resolve(self, url: str, source: Source) -> str:
        return await self.transport.resolve(url, source)


async def preview(
    run: Run, sources: Sequence[Source], articles: int | None, html: Path | None, saved: str | None
) -> Trial:
    """The trial of the first source; the others are the members that it merges."""
    hide_secrets(source.secrets for source in sources)
    if saved:
        run.transport = _SavedListing(run.transport, saved)
    recorder = Recorder(run.transport)
    if html:
        run.transport = recorder
    trial = (await try_sources(run, sources, articles))[sources[0].name]
    if html:
        from feedscrape.authoring.picturing import picture

        pages = (page for want, page in recorder.answers if want.source is sources[0] and isinstance(page, Page))
        document = await picture(trial, next(pages, None))
        try:
            html.write_text(document, encoding="utf-8")
        except OSError as error:
            raise Fatal(f"Cannot write {html}: {error.strerror}.") from None
    return trial


def show(trial: Trial) -> None:
    if trial.rows:
        say(f"{showing.field_table(trial)}\n\n{showing.item_table(trial, trial.rows)}\n")
    if trial.state != "failed":
        say(showing.headline(trial))
    if trial.skipped:
        say(f"Only the newest articles were fetched, and {trial.skipped:,} were not; `--articles 0` fetches all.")


async def show_source(run: Run, source: Source, wanted: str | None, saved: str | None) -> int:
    """Print the pages as they were fetched, or the lines of them that hold `wanted`. Returns the exit status."""
    if source.merge:
        raise Fatal(f"{source.name} merges other sources, and has no page of its own.")
    hide_secrets([source.secrets])
    if saved:
        run.transport = _SavedListing(run.transport, saved)
    track, status = run.track(source), 0
    for url in source.url:
        if len(source.url) > 1:
            say(f"==> {track.portable(url)} <==")
        try:
            page = await run.transport.fetch(listing_want(track, url, first=True))
        except FetchError as error:
            warn(track.portable(f"failed: {url}: {error.text}. {error.advice}"))
            status = 1
            continue
        text = replace_secrets(decode(page), source.secrets).replace("\r\n", "\n").expandtabs(4)
        if wanted:
            say("\n".join(matches(text, wanted)) or "No line of the page holds that text.")
        else:
            say(text.removesuffix("\n"))
    return status


def matches(text: str, wanted: str) -> Iterator[str]:
    """The numbered lines that hold `wanted` in any letter case; of a long line, the part around each match."""
    pattern = re.compile(re.escape(wanted), re.IGNORECASE)
    for number, line in enumerate(text.split("\n"), 1):
        shown = 0
        for match in pattern.finditer(line):
            if match.end() > shown or not shown:
                start, shown = max(0, match.start() - _AROUND_MATCH), match.end() + _AROUND_MATCH
                yield f"{number}: {'…' * (start > 0)}{line[start:shown].strip()}{'…' * (shown < len(line))}"
