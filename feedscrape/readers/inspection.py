"""Which elements of a page make up each record and each field."""

from dataclasses import dataclass
from datetime import datetime

from feedscrape.config.models import Source
from feedscrape.items import Entry, Page
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element, decode
from feedscrape.readers.records import BOX
from feedscrape.readers.table import blamed_on, field_table
from feedscrape.readers.webpage import open_document, read_document


@dataclass(slots=True)
class Located:
    entry: Entry
    elements: list[Element]  # siblings
    fields: dict[str, list[Element]]  # leaves out constants, dates from addresses and the default content


def locate_records(page: Page, source: Source, now: datetime) -> tuple[Element, list[Located]]:
    """An HTML page's tree and its records, as the config finds them with no healing. Raises ReadError."""
    context = DateContext(now, source.timezone, source.language, source.date_format)
    document = open_document(decode(page), page.url, context)
    if source.records and source.records.embedded:
        return document.root, []
    with blamed_on(source):
        reading = read_document(document, source.records.start if source.records else None, field_table(source))
    located = []
    for entry, record, row in zip(reading.listing.entries, reading.records, reading.rows, strict=True):
        fields = {
            name: [one.element for one in found if one.element is not None and one.element.tag != BOX]
            for name, found in row.items()
        }
        located.append(Located(entry, record.nodes, {name: found for name, found in fields.items() if found}))
    return document.root, located
