"""An HTML page, read as records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from feedscrape import limits
from feedscrape.items import Channel, Entry, Listing
from feedscrape.markup.addresses import absolute, base_of, destination
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element, one_line, parse_html, visible_text
from feedscrape.markup.selectors import Spec, compile_selector
from feedscrape.readers import jsondata
from feedscrape.readers.detection.fields import FINDABLE, Fields, find_fields
from feedscrape.readers.detection.lists import find_starts
from feedscrape.readers.detection.signals import Found
from feedscrape.readers.entries import check_count, fill
from feedscrape.readers.records import Record, boxed, split
from feedscrape.readers.table import Table, apply_table, elements, html_reader, link_address
from feedscrape.readers.unclosed import close_records

DRAWN_LETTERS = 3000  # a page with more text than this shows its own content
_LOOKS = frozenset({"content", "image", "author", "categories"})  # fields that may differ between two showings


@dataclass(slots=True)
class Document:
    root: Element
    url: str
    base: str  # what relative addresses resolve against
    channel: Channel
    context: DateContext


@dataclass(slots=True)
class Reading:
    """A page's entries, with the record and the fields behind each."""

    listing: Listing
    records: list[Record]
    rows: list[Fields]
    starts: Sequence[Element]  # of repeated and empty records too


def open_document(html: str, url: str, context: DateContext) -> Document:
    root = parse_html(html)
    close_records(root)
    base = base_of(root, url)
    channel = _channel(root, url, base)
    language = context.language or channel.language
    return Document(root, url, base, channel, replace(context, language=language))


def detected_entries(html: str, url: str) -> list[Entry]:
    document = open_document(html, url, DateContext(datetime.now(UTC)))
    starts = find_starts(document.root)[: limits.ENTRIES]
    return read_starts(document, starts, {}).listing.entries or read_scripts(document).entries


def read_scripts(document: Document) -> Listing:
    """The entries in the data of a page that scripts draw: a schema.org list, or dated links with titles."""
    best = Listing("html")
    scripts = [script.text for script in document.root.iter("script") if script.text and '"' in script.text]
    if not scripts or len(visible_text(document.root)) > DRAWN_LETTERS:
        return best
    for script in scripts:
        path, records = jsondata.guess_list(jsondata.load_within(script))
        listing = jsondata.read_records(records[: limits.ENTRIES], {"id": []}, document.base, document.context)
        declared = "itemListElement" in path and "BreadcrumbList" not in script
        needed = ("title", "link") if declared else ("title", "link", "published")
        if min(listing.hits.get(name, 0) for name in needed) > max(len(best.entries), len(records) / 2, 1):
            best = listing
    return best


def read_document(document: Document, start: Spec | None, table: Table) -> Reading:
    """The records that begin at `start`, or the detected ones."""
    starts = find_starts(document.root) if start is None else elements(start, document.root)
    check_count(len(starts))
    return read_starts(document, starts, table)


def read_starts(document: Document, starts: Sequence[Element], table: Table) -> Reading:
    records = split(starts)
    whole_page = len(records) == 1 and records[0].start.tag in ("body", "html")
    with boxed(records):
        rows = apply_table(records, table, html_reader(document.context))
        wanted = FINDABLE - table.keys()
        if whole_page:  # its links, dates and names are those of whatever it mentions
            if "title" in wanted and document.channel.title:
                rows[0]["title"] = [Found(None, document.channel.title)]
            wanted &= {"content"}
        find_fields(records, rows, wanted, document.base, document.context)
    pairs = _once_each(list(zip(records, rows, strict=True)))
    # A record's own markup is no reason to keep it: a spacer row has some too.
    pairs = [(r, row) for r, row in pairs if row.keys() - {"content"} or "content" in table or visible_text(r.start)]
    listing = Listing("html", document.channel, hits=dict.fromkeys(table, 0))
    values = [{name: [one.value for one in found] for name, found in row.items()} for _, row in pairs]
    entries = fill(listing, values, document.base, document.context)
    pairs = [pair for pair, entry in zip(pairs, entries, strict=True) if entry]
    return Reading(listing, [record for record, _ in pairs], [row for _, row in pairs], starts)


def next_page(document: Document, spec: Spec | None) -> str | None:
    for found in compile_selector(spec, json=True).values(document.root) if spec else ():
        link = destination(found if isinstance(found, str) else link_address(found), document.base)
        if link and link.partition("#")[0] != document.url.partition("#")[0]:
            return link
    return None


def _once_each(pairs: list[tuple[Record, Fields]]) -> list[tuple[Record, Fields]]:
    """A front shows one story in several places; keep the fullest of them, where the first stood."""
    kept: list[tuple[Record, Fields]] = []
    places: dict[tuple[str, str], int] = {}
    for record, row in pairs:
        place = len(kept)
        if "link" in row and "title" in row:
            place = places.setdefault((row["link"][0].value, row["title"][0].value), place)
        other = kept[place][1] if place < len(kept) else None
        if other is None or any(row[n][0].value != other[n][0].value for n in (row.keys() & other) - _LOOKS):
            kept.append((record, row))
        elif len(row) > len(other):
            kept[place] = record, row
    return kept


def _channel(root: Element, url: str, base: str) -> Channel:
    meta: dict[str, str] = {}
    for tag in root.iter("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("http-equiv") or ""
        if content := one_line(tag.get("content", "")):
            meta.setdefault(name.lower(), content)
    titles = (title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None)
    title = next(map(visible_text, titles), None)
    language = root.get("lang") or root.get("xml:lang") or meta.get("content-language") or meta.get("og:locale") or ""
    return Channel(
        title=title or meta.get("og:title") or meta.get("og:site_name"),
        description=meta.get("description") or meta.get("og:description"),
        link=url,
        language=language.partition(",")[0].strip().replace("_", "-") or None,
        image=absolute(meta.get("og:image"), base),
    )
