"""The page that `preview --html` writes: the source beside its items."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from feedscrape import limits
from feedscrape.authoring.annotating import Line, RecordKey, annotate
from feedscrape.authoring.showing import as_text, headline, note_on, problem_lines, selector_of
from feedscrape.authoring.trial import Row, Trial, row_values
from feedscrape.config.secrets import replace_secrets
from feedscrape.items import Page, ReadError
from feedscrape.markup.parsing import decode, printable
from feedscrape.reporting.terminal import shorten
from feedscrape.running.worker import JobError

_EXCERPT = 400  # characters
_HUES = (48, 205, 130, 290, 15, 170, 330, 245, 85)  # degrees, far enough apart to tell fields by


async def picture(trial: Trial, page: Page | None) -> str:
    """All of the site's text is escaped, so nothing in it runs or loads."""
    track = trial.track
    lines, keys = await _source_lines(trial, page) if page else ([], [])
    numbers = {key: number for number, key in reversed(list(enumerate(keys, 1)))}
    hits = trial.hits()
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    html = templates.get_template("preview.html").render(
        headline=headline(trial),
        problems=problem_lines(trial),
        total=len(trial.rows),
        fields=[(name, count, selector_of(track.source, name)) for name, count in hits.items()],
        hues={name: _HUES[index % len(_HUES)] for index, name in enumerate(hits)},
        lines=lines,
        items=[
            {
                "record": numbers.get((row.stored.entry.link, row.stored.entry.title)),
                "dropped": bool(row.dropped),
                "note": track.portable(note_on(row)),
                "fields": _values(trial, row),
            }
            for row in trial.rows
        ],
    )
    return printable(html)


def _values(trial: Trial, row: Row) -> list[tuple[str, str]]:
    item = row.item
    filled = {name: getattr(item, name) for name in ("title", "link", "author", "summary", "content", "image")}
    values = row_values(row) | {name: value for name, value in filled.items() if value}
    return [(name, shorten(trial.track.portable(as_text(name, value)), _EXCERPT)) for name, value in values.items()]


async def _source_lines(trial: Trial, page: Page) -> tuple[list[Line], list[RecordKey]]:
    run, source = trial.track.run, trial.track.source
    if all(address.kind == "html" for address in trial.track.state.addresses.values()):
        try:
            return await run.workers.call(limits.SOURCE_SECONDS, annotate, page, source, run.started)
        except (ReadError, JobError):
            pass  # the trial met the same fault, and lists it
    return [Line(text) for text in replace_secrets(decode(page), source.secrets).splitlines()], []
