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
    def line(name: str) -> str | None:
        return next(iter(lines(name)), None)

    def lines(name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (one_line(printable(text)) for text in row.get(name, ())))))

    def addresses(name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (destination(printable(text), base) for text in row.get(name, ())))))

    return Entry(
        id=line("id"),
        title=line("title"),
        link=next(iter(addresses("link")), None),
        summary=printable(row["summary"][0]) if "summary" in row else None,
        content=printable(row["content"][0]) if "content" in row else None,
        author=line("author"),
        contributors=lines("contributors"),
        image=next(iter(addresses("image")), None),
        categories=lines("categories"),
        enclosures=[Enclosure(url) for url in addresses("enclosure")],
        fields={name: text for name in row if name not in ITEM_FIELDS and (text := line(name))},
    )


def _says_something(entry: Entry) -> bool:
    return bool(entry.title or entry.link or entry.summary or entry.content or entry.enclosures or entry.fields)


def _filled(entry: Entry) -> list[str]:
    names = [name for name in sorted(ITEM_FIELDS) if getattr(entry, "enclosures" if name == "enclosure" else name)]
    return [*names, *entry.fields]
