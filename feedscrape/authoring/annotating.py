"""A page's source, line by line, with the record and the fields that each line belongs to. Runs in a worker."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from lxml import etree

from feedscrape.config.models import Source
from feedscrape.config.secrets import replace_secrets
from feedscrape.items import Page
from feedscrape.markup.parsing import Element
from feedscrape.readers.inspection import locate_records
from feedscrape.reporting.terminal import shorten

RecordKey = tuple[str | None, str | None]  # link and title

_LONGEST_VALUE = 200  # characters of an attribute, a script or a style sheet
_DEEPEST = 30  # levels of indentation
_VOID = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"})


@dataclass(slots=True)
class Line:
    text: str
    depth: int = 0
    record: int = 0  # counted from 1
    field: str = ""  # the innermost that holds it
    begins: tuple[str, ...] = ()  # the fields whose element opens here


def annotate(page: Page, source: Source, now: datetime) -> tuple[list[Line], list[RecordKey]]:
    root, located = locate_records(page, source, now)
    records = {element: number for number, record in enumerate(located, 1) for element in record.elements}
    fields: dict[Element, dict[str, None]] = defaultdict(dict)
    for record in located:
        for name, elements in record.fields.items():
            for element in elements:
                fields[element][name] = None
    return list(_lines(root, records, fields, source)), [(record.entry.link, record.entry.title) for record in located]


def _lines(
    root: Element, records: dict[Element, int], fields: dict[Element, dict[str, None]], source: Source
) -> Iterator[Line]:
    def clean(text: str | None, longest: int = 100_000) -> str:
        return shorten(replace_secrets(text or "", source.secrets), longest)

    inside = [(0, "")]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, depth = str(element.tag), min(len(inside) - 1, _DEEPEST)
        if event == "start":
            names = tuple(fields.get(element, ()))
            record, field = records.get(element, inside[-1][0]), next(iter(names), inside[-1][1])
            inside.append((record, field))
            attributes = "".join(f' {name}="{clean(value, _LONGEST_VALUE)}"' for name, value in element.items())
            text = clean(element.text, _LONGEST_VALUE) if tag in ("script", "style") else clean(element.text)
            end = "" if len(element) or tag in _VOID else f"</{tag}>"
            yield Line(f"<{tag}{attributes}>{text}{end}", depth, record, field, names)
        else:
            record, field = inside.pop()
            depth = min(len(inside) - 1, _DEEPEST)
            if len(element):
                yield Line(f"</{tag}>", depth, record, field)
            if tail := clean(element.tail):
                yield Line(tail, depth, record, inside[-1][1])
