"""Finds the fields that no selector names."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element
from feedscrape.readers.detection import details
from feedscrape.readers.detection.dating import find_dates, find_updated
from feedscrape.readers.detection.signals import Found
from feedscrape.readers.detection.titles import find_links, find_titles
from feedscrape.readers.entries import ITEM_FIELDS
from feedscrape.readers.records import Record, own_html

Fields = dict[str, list[Found]]  # of one record; no list is empty

FINDABLE = ITEM_FIELDS - {"id", "contributors"}


def find_fields(
    records: Sequence[Record], rows: Sequence[Fields], names: Collection[str], base: str, context: DateContext
) -> None:
    """Add the named fields to the rows of boxed records. The fields already there guide the search."""
    boxes = [record.box for record in records]

    def column(name: str) -> list[Found | None]:
        return [row[name][0] if name in row else None for row in rows]

    def summary(box: Element, row: Fields) -> Found | None:
        others = [one for name in row.keys() - {"image", "content", "link"} for one in row[name]]
        return details.find_summary(box, others)

    finders: dict[str, Callable[[], Iterable[Found | None]]] = {
        "title": lambda: find_titles(boxes),
        "link": lambda: find_links(boxes, column("title"), base),
        "published": lambda: find_dates(boxes, column("title"), column("link"), context),
        "updated": lambda: (find_updated(box, context) for box in boxes),
        "enclosure": lambda: _unless_stock(map(details.find_enclosure, boxes)),
        "author": lambda: map(details.find_author, boxes),
        "image": lambda: _unless_stock(map(details.find_image, boxes)),
        "summary": lambda: _unless_stock(map(summary, boxes, rows)),
        "content": lambda: (Found(None, own_html(box)) for box in boxes),
    }
    for box, row in zip(boxes, rows, strict=True) if "categories" in names else ():
        if categories := details.find_categories(box):
            row["categories"] = categories
    for name, finder in finders.items():
        for row, one in zip(rows, finder(), strict=True) if name in names else ():
            if one:
                row[name] = [one]


def _unless_stock(column: Iterable[Found | None]) -> list[Found | None]:
    """Drop a value that most records share, such as a bullet's picture: it is the template's."""
    found = list(column)
    uses = Counter(one.value for one in found if one)
    return [one if one and uses[one.value] <= max(2, len(found) / 2) else None for one in found]
