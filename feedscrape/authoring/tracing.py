"""One article, and how it was extracted."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any

from feedscrape.authoring.choosing import invited
from feedscrape.authoring.showing import as_text
from feedscrape.config.models import Source
from feedscrape.fetching.files import read_file
from feedscrape.fetching.google_news import is_google_news
from feedscrape.fetching.targets import web_targets
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Hints, Page, Step, Trace, community_name
from feedscrape.markup.sanitize import sanitize
from feedscrape.reporting.terminal import counted, shorten, table
from feedscrape.running.articles import Fetched, fetch_article
from feedscrape.running.context import Run, Transport
from feedscrape.running.worker import JobError

_METHODS = {
    "auto": "automatic extraction",
    "rule": "a site rule",
    "fields": "the `fields` selectors",
    "manual": "the element filters",
    None: "nothing gave any content",
}


@dataclass
class _Named:
    """The user asked for one address, so it may be private and robots.txt is not consulted for it."""

    transport: Transport
    url: str

    async def fetch(self, want: Want) -> Page:
        source = invited(want.source) if want.url == self.url else want.source
        own = [f"{each.key}:{each.port}" if each.default_port else each.key for each in web_targets([self.url])]
        http = source.http.model_copy(update={"allow_private": [*source.http.allow_private, *own]})
        return await self.transport.fetch(replace(want, source=source.model_copy(update={"http": http})))

    async def resolve(self, url: str, source: Source) -> str:
        return await self.transport.resolve(url, source)


@dataclass
class SavedPage:
    """A transport with no network: a file stands for the page at `url`."""

    file: str
    url: str
    local: Source  # says which files may be read

    async def fetch(self, want: Want) -> Page:
        if want.url == self.url:
            return replace(read_file(Want(self.file, self.local, "article")), url=self.url)
        if self.url == self.file and want.url.startswith("file:"):
            return read_file(replace(want, source=self.local))
        raise FetchError("offline", f"{want.url} is not fetched for a file")

    async def resolve(self, url: str, source: Source) -> str:
        return url


async def extract_one(run: Run, source: Source, url: str) -> Fetched | str:
    """The article, or why its page could not be had."""
    if not isinstance(run.transport, SavedPage):
        run.transport = _Named(run.transport, url)
    try:
        address = await run.transport.resolve(url, source) if is_google_news(url) else url
        hints = Hints(timezone=source.timezone, language=source.language)
        return await fetch_article(run.track(source), address, hints)
    except FetchError as error:
        return f"{error.text}. {error.advice}".strip()
    except JobError as error:
        return f"Extraction stopped: {error}."


def safe_html(fetched: Fetched, source: Source) -> str:
    output, url = source.output, fetched.final_url
    return sanitize(
        fetched.extraction.article.html, url, clean=output.clean, images=output.images, local=url.startswith("file:")
    )


def as_json(fetched: Fetched, source: Source) -> dict[str, Any]:
    extraction = fetched.extraction
    article, trace = extraction.article, extraction.trace
    return asdict(article) | {
        "html": safe_html(fetched, source),
        "published": article.published and article.published.isoformat(),
        "url": fetched.final_url,
        "method": trace.method,
        "rule": trace.rule,
        "fell_back": trace.fell_back,
        "steps": [asdict(step) for step in trace.steps],
        "problems": [str(problem) for problem in trace.problems],
        "failure": extraction.failure,
        "cut_short": fetched.cut_short,
        "enclosure": fetched.media and asdict(fetched.media),
    }


def article_text(fetched: Fetched) -> str:
    article = fetched.extraction.article
    facts = {name: as_text(name, getattr(article, name)) for name in ("title", "author", "published", "image")}
    head = "\n".join(f"{name + ':':11}{value}" for name, value in facts.items() if value)
    return "\n\n".join(filter(None, (head, article.text.expandtabs(4))))


def trace_lines(fetched: Fetched) -> Iterator[str]:
    extraction = fetched.extraction
    article, trace = extraction.article, extraction.trace
    if fetched.media:
        yield f"The address is a file ({fetched.media.type}), which becomes the item's enclosure."
        return
    how = _METHODS[trace.method] + (", since the content rule missed" if trace.fell_back else "")
    yield f"method:    {trace.method or 'none'} ({how})"
    yield f"content:   {counted(len(article.text), 'character')}, {counted(article.html.count('<img'), 'image')}"
    yield f"rules:     {', '.join(dict.fromkeys(map(_file, trace.steps))) or 'none for this host'}"
    if trace.steps:
        yield f"\n{table(('line', 'rule', 'hits', 'note'), _step_rows(trace))}"
    for problem in trace.problems:
        yield f"\n{problem.level}: {problem}"
    if fetched.cut_short:
        yield f"\nCut short: {fetched.cut_short}"
    if extraction.failure:
        yield f"\nNo article: {extraction.failure}."


def _file(step: Step) -> str:
    return step.origin.rpartition(":")[0]


def _step_rows(trace: Trace) -> Iterator[tuple[str, str, str, str]]:
    for file, steps in groupby(trace.steps, _file):
        # Files for every site, or for a whole platform, are long and mostly miss.
        generic = community_name(file) and file != trace.rule
        idle = 0
        for step in steps:
            if generic and not step.hits:
                idle += 1
            else:
                yield (
                    step.origin,
                    shorten(step.rule, 70),
                    str(step.hits),
                    step.note or ("" if step.hits else "no match"),
                )
        if idle:
            yield file, f"({counted(idle, 'other line')})", "0", "--json lists them"
