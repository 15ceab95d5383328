"""The text found for each record's fields, turned into entries. HTML, XML and JSON share this step."""

from collections import Counter
from collections.abc import Sequence

from feedscrape import limits
from feedscrape.items import Enclosure, Entry, Listing, Problem, ReadError
from feedscrape.markup.addresses import destination
from feedscrape.markup.dates import DateContext, ambiguity_problem, read_dates
from feedscrape.markup.parsing import one_line, printable

Values = dict[str, list[str]]  # field name: what was found for it, never an empty list

ADDRESS_FIELDS = frozenset({"link", "image", "enclosure"})
DATE_FIELDS = frozenset({"published", "updated"})
HTML_FIELDS = frozenset({"summary", "content"})
LIST_FIELDS = frozenset({"categories", "contributors", "enclosure"})
ITEM_FIELDS = frozenset({"id", "title", "author"}) | ADDRESS_FIELDS | DATE_FIELDS | HTML_FIELDS | LIST_FIELDS


def check_count(count: int) -> None:
    if count > limits.ENTRIES:
        text = f"The page holds {count:,} records, and the limit is {limits.ENTRIES:,}"
        raise ReadError(Problem("too-many-records", text, "Make `records.start` narrower.", "failed"))


def fill(listing: Listing, rows: Sequence[Values], base: str, context: DateContext) -> list[Entry | None]:
    """Add the rows' entries, hit counts and date problems to a listing. An empty row gives None and is left out."""
    entries = [_entry(row, base) for row in rows]
    for name in ("published", "updated"):
        texts = [row[name][0] if name in row else None for row in rows]
        unsettled = None
        for entry, text, reading in zip(entries, texts, read_dates(texts, context), strict=True):
            if reading is None:
                continue
            setattr(entry, name, reading.value)
            if name == "published":
                entry.relative_date = reading.relative
            if reading.ambiguous and reading.value is None and text:
                unsettled = unsettled or text[slice(*reading.span)]
        if unsettled and (problem := ambiguity_problem(unsettled)).kind not in {p.kind for p in listing.problems}:
            listing.problems.append(problem)
    kept = [entry if _says_something(entry) else None for entry in entries]
    listing.entries += filter(None, kept)
    listing.hits.update(Counter(name for entry in listing.entries for name in _filled(entry)))
    return kept


def _entry(row: Values, base: str) -> Entry:
    entry = Entry()
    for name, texts in row.items():
        if name in HTML_FIELDS:
            setattr(entry, name, printable(texts[0]))
        elif name in DATE_FIELDS or not (values := _tidied(name, texts, base)):
            continue
        elif name == "enclosure":
            entry.enclosures = [Enclosure(url) for url in values]
        elif name in ITEM_FIELDS:
            setattr(entry, name, values if name in LIST_FIELDS else values[0])
        else:
            entry.fields[name] = values[0]
    return entry


def _tidied(name: str, texts: list[str], base: str) -> list[str]:
    """A field's addresses or lines of text, once each."""
    values = [destination(text, base) if name in ADDRESS_FIELDS else one_line(text) for text in map(printable, texts)]
    return list(filter(None, dict.fromkeys(values)))


def _says_something(entry: Entry) -> bool:
    return bool(entry.title or entry.link or entry.summary or entry.content or entry.enclosures or entry.fields)


def _filled(entry: Entry) -> list[str]:
    names = [name for name in sorted(ITEM_FIELDS) if getattr(entry, "enclosures" if name == "enclosure" else name)]
    return [*names, *entry.fields]
