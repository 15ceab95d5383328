"""What to do when a config's selectors stop matching: find the records again, or fail with the cause."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

from feedscrape.config.models import Source
from feedscrape.items import Listing, Problem
from feedscrape.markup.addresses import canonical
from feedscrape.markup.selectors import Spec, describe
from feedscrape.readers.attempt import Attempt
from feedscrape.readers.detection.signals import width
from feedscrape.readers.table import Table, field_table

MENU_WIDTH = 20  # letters in the average title, below which bare links are a menu
_VITAL = frozenset({"title", "link"})


class Reader(Protocol):
    def __call__(self, start: Spec | None, table: Table) -> Attempt: ...


def read_and_heal(read: Reader, source: Source, known: frozenset[str]) -> Listing:
    """Read a page as its config says, or else as detection does if that finds known links. May give no entries."""
    start = source.records.start if source.records else None
    table = field_table(source)
    listing = read(start, table).listing
    stale = _stale(listing, table)
    if stale and listing.entries:
        attempt = read(start, _without(table, stale))
        if (holds_known(attempt.listing, known) or not known) and (mended := _mended(attempt, stale, source)):
            return mended
    lost = not listing.entries or (
        not holds_known(listing, known) and (not _VITAL.isdisjoint(stale) or _is_menu(listing))
    )
    if lost and known and start is not None and (healed := _detected_again(read, table, source, known)):
        return healed
    must_list = start is not None and not (source.records and source.records.allow_empty)
    if not listing.entries and must_list and (section := _detected(read)):
        listing.problems.append(Problem("detected", f"Detection finds a list with `{as_yaml(section)}`."))
    if not _VITAL.isdisjoint(stale):
        listing.entries = []  # without titles or links, they would replace the good ones or be published beside them
    listing.problems += [_stale_field(name, table, source) for name in stale]
    return listing


def _detected(read: Reader) -> dict[str, Any] | None:
    attempt = read(None, {})
    return attempt.selectors() if attempt.listing.entries else None


def holds_known(listing: Listing, known: frozenset[str]) -> bool:
    return bool(known) and any(entry.link and canonical(entry.link) in known for entry in listing.entries)


def as_yaml(section: dict[str, Any]) -> str:
    """A `records` section on one line, ready to paste."""

    def flow(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key}: {flow(inner)}" for key, inner in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    return f"records: {flow(section)}"


def _stale(listing: Listing, table: Table) -> list[str]:
    """The fields whose selectors filled no record. A date that was found but is ambiguous has its own problem."""
    ambiguous = {"published", "updated"} if listing.problems else set()
    return [
        name
        for name, specs in table.items()
        if specs and listing.entries and not listing.hits.get(name) and name not in ambiguous
    ]


def _without(table: Table, names: Sequence[str]) -> Table:
    """The table with these fields left to be found. An id stays out: a guessed one would differ from the old."""
    return {name: specs for name, specs in table.items() if name not in names or name == "id"}


def _is_menu(listing: Listing) -> bool:
    entries = listing.entries
    bare = not any(entry.published or entry.summary for entry in entries)
    return bare and sum(width(entry.title or "") for entry in entries) < MENU_WIDTH * len(entries)


def _mended(attempt: Attempt, stale: list[str], source: Source) -> Listing | None:
    """The configured records with their stale fields found again, if any was."""
    listing = attempt.listing
    found = [name for name in stale if listing.hits.get(name, 0) >= len(listing.entries) / 2 and name != "id"]
    if not found or not _VITAL.intersection(stale).issubset(found):
        return None
    suggested = (attempt.selectors() or {}).get("fields", {})
    table = field_table(source)
    for name in stale:
        if name not in found:
            listing.problems.append(_stale_field(name, table, source))
            continue
        text = f"{_no_match(name, table, source)}; the field was found automatically"
        advice = "Remove that line to keep it so."
        if name in suggested:
            advice = f"Commit this in its place: `{as_yaml({'fields': {name: suggested[name]}})}`"
        listing.problems.append(Problem(f"stale-field:{name}", text, advice))
    return listing


def _detected_again(read: Reader, table: Table, source: Source, known: frozenset[str]) -> Listing | None:
    attempt = read(None, table)
    listing = attempt.listing
    weak = [name for name, specs in table.items() if specs and listing.hits.get(name, 0) <= len(listing.entries) / 2]
    if not holds_known(listing, known):
        weak += _VITAL
    if weak:
        attempt = read(None, _without(table, weak))
    if not holds_known(attempt.listing, known):
        return None
    section = attempt.selectors()
    if section:  # the user's own choices stand where they still work
        fields = {name: spec for name, spec in section.get("fields", {}).items() if name in table and name in weak}
        section = {"start": section["start"], **({"fields": fields} if fields else {})}
    gone = [name for name in table if name in weak and name not in (section or {}).get("fields", {})]
    advice = "Remove `start` to keep it so."
    if section:
        advice = f"Commit these selectors, keeping your other keys: `{as_yaml(section)}`"
    if gone:
        advice = f"No longer matching: {', '.join(gone)}. {advice}"
    text = f"{source.where('records', 'start')}: `start` no longer finds the records; they were found automatically"
    attempt.listing.problems.append(Problem("stale-start", text, advice))
    return attempt.listing


def _no_match(name: str, table: Table, source: Source) -> str:
    written = ", ".join(f"`{describe(spec)}`" for spec in table[name])
    return f"{source.where('records', 'fields', name)}: {written} gives no record its {name}"


def _stale_field(name: str, table: Table, source: Source) -> Problem:
    advice = f"`feedscrape preview {source.name} --html FILE` shows what each selector matches."
    # Any other field may simply be absent from today's records.
    needed = name in _VITAL or name in ("published", "id", "content")
    return Problem(f"stale-field:{name}", _no_match(name, table, source), advice, "degraded" if needed else "notice")
