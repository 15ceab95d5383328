"""A trial, as tables and as JSON."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from feedscrape.authoring.trial import Row, Trial, row_values
from feedscrape.config.models import Source
from feedscrape.config.secrets import cleaned
from feedscrape.exporters.jsonfeed import VERSION
from feedscrape.markup.parsing import html_to_text
from feedscrape.markup.selectors import describe
from feedscrape.readers.entries import HTML_FIELDS
from feedscrape.reporting.terminal import counted, shorten, table
from feedscrape.running.exporting import channel_of

_ROWS = 100


def print_json(value: Any) -> None:
    """In ASCII, so that neither a site's control characters nor the locale can spoil it."""
    print(json.dumps(value, indent=2))


def as_text(name: str, value: object) -> str:
    """A field's value on one line."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix("+00:00")
    if isinstance(value, list):
        return ", ".join(value)
    return html_to_text(str(value)) if name in HTML_FIELDS else str(value or "")


def selector_of(source: Source, name: str) -> str:
    specs = source.records.fields.get(name) if source.records else None
    return " or ".join(map(describe, specs)) if specs else ""


def field_table(trial: Trial) -> str:
    track, examples = trial.track, dict[str, Any]()
    for row in trial.rows:
        examples = row_values(row) | examples
    rows = [
        (
            name,
            f"{hits}/{len(trial.rows)}",
            selector_of(track.source, name) or "(automatic)",
            shorten(track.portable(as_text(name, examples.get(name, ""))), 70),
        )
        for name, hits in trial.hits().items()
    ]
    if track.source.records:
        return table(("field", "hits", "selector", "first value"), rows)
    return table(("field", "hits", "first value"), [(name, hits, value) for name, hits, _, value in rows])


def item_table(trial: Trial, rows: Sequence[Row]) -> str:
    """Only the columns that some row fills."""
    cells = [_cells(trial, row) for row in rows[:_ROWS]]
    names = dict.fromkeys(name for row in cells for name in row)
    columns = sorted((name for name in names if any(row.get(name) for row in cells)), key=lambda name: name == "note")
    lines = table(columns, [[row.get(name, "") for name in columns] for row in cells])
    return lines + (f"\n… and {len(rows) - _ROWS:,} more; --json lists them all." if len(rows) > _ROWS else "")


def _cells(trial: Trial, row: Row) -> dict[str, str]:
    item, clean = row.item, trial.track.portable
    dated = row.stored.entry.published or item.published != row.stored.first_seen
    others = {"author": item.author, "categories": item.categories}
    extras = {f"{name} " if name in ("note", "full text") else name: value for name, value in item.fields.items()}
    return {
        "published": as_text("published", item.published) if dated else "no date",
        "title": shorten(clean(item.title or html_to_text(item.summary or item.content or "")), 60),
        "link": clean(item.link or ""),
        **{name: shorten(clean(as_text(name, value)), 24) for name, value in (others | extras).items()},
        "full text": f"{item.method}, {len(html_to_text(item.content or '')):,} characters" if item.method else "",
        "note": clean(note_on(row)),
    }


def note_on(row: Row) -> str:
    notes = [row.dropped and f"dropped: {row.dropped}", row.error and f"no full text: {row.error.text}"]
    return "; ".join(note for note in notes if note)


def headline(trial: Trial) -> str:
    title, published = channel_of(trial.track).title, len(trial.published)
    dropped = f", {len(trial.rows) - published:,} dropped" if published < len(trial.rows) else ""
    return trial.track.portable(f"{title}: {counted(published, 'item')}{dropped}")


def problem_lines(trial: Trial) -> list[str]:
    notices = trial.track.run.notices
    return [f"{problem.level}: {problem}" for problem in (*trial.problems, *notices)]


def json_feed(trial: Trial) -> dict[str, Any]:
    """The JSON Feed that a run would write, with what it would leave out and report under `_feedscrape`."""
    dropped = [trial.as_json(row) | {"reason": row.dropped} for row in trial.rows if row.dropped]
    own = {"state": trial.state, "problems": list(map(str, trial.problems)), "hits": trial.hits(), "dropped": dropped}
    items = [trial.as_json(row) for row in trial.published]
    feed = {"version": VERSION, "title": channel_of(trial.track).title, "items": items, "_feedscrape": own}
    redacted: dict[str, Any] = cleaned(feed, trial.track.redact)
    return redacted
