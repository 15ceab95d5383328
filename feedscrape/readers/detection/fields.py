"""Finds the fields that no selector names."""

from collections.abc import Collection, Sequence

from feedscrape.markup.dates import DateContext
from feedscrape.readers.detection import details
from feedscrape.readers.detection.dating import find_dates
from feedscrape.readers.detection.signals import Found
from feedscrape.readers.detection.titles import find_links, find_titles
from feedscrape.readers.records import Record, own_html

Fields = dict[str, list[Found]]  # of one record; no list is empty

FINDABLE = frozenset({"title", "link", "published", "author", "summary", "image", "categories", "content"})


def find_fields(
    records: Sequence[Record], rows: Sequence[Fields], names: Collection[str], base: str, context: DateContext
) -> None:
    """Add the named fields to the rows of boxed records. The fields already there guide the search."""
    boxes = [record.box for record in records]

    def column(name: str) -> list[Found | None]:
        return [row[name][0] if name in row else None for row in rows]

    def add(name: str, found: Sequence[Found | None]) -> None:
        for row, one in zip(rows, found, strict=True):
            if one:
                row[name] = [one]

    if "title" in names:
        add("title", find_titles(boxes))
    if "link" in names:
        add("link", find_links(boxes, column("title"), base))
    if "published" in names:
        add("published", find_dates(boxes, column("title"), column("link"), context))
    if "author" in names:
        add("author", [details.find_author(box) for box in boxes])
    if "image" in names:
        add("image", [details.find_image(box) for box in boxes])
    for box, row in zip(boxes, rows, strict=True):
        if "categories" in names and (categories := details.find_categories(box)):
            row["categories"] = categories
        if "summary" in names:
            others = (
                found for name, all_found in row.items() if name not in ("image", "content") for found in all_found
            )
            taken = [found.element for found in others if found.element is not None and found.value]
            if summary := details.find_summary(box, taken):
                row["summary"] = [summary]
        if "content" in names:
            row["content"] = [Found(None, own_html(box))]
