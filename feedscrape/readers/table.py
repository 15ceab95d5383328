"""Applies a config's field table to the records of an HTML or XML page."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING

from feedscrape.items import Problem, ReadError
from feedscrape.markup import selectors
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element, inner_html
from feedscrape.markup.selectors import Selector, Spec, compile_selector
from feedscrape.readers.detection.dating import date_text
from feedscrape.readers.detection.details import image_address
from feedscrape.readers.detection.fields import Fields
from feedscrape.readers.detection.signals import Found
from feedscrape.readers.entries import DATE_FIELDS, HTML_FIELDS, LIST_FIELDS
from feedscrape.readers.records import BOX, Record, own_html

if TYPE_CHECKING:  # `find_records` should not wait for pydantic
    from feedscrape.config.models import Source

Table = Mapping[str, Sequence[Spec]]  # alternatives by field; none for a field that is to stay empty
Reader = Callable[[str, Element], str | None]  # what an element gives to the field of that name


def field_table(source: "Source") -> dict[str, list[Spec]]:
    fields = source.records.fields if source.records else {}
    return {name: list(specs or ()) for name, specs in fields.items()}


@contextmanager
def blamed_on(source: "Source") -> Iterator[None]:
    """Report a selector that fails while it runs as a fault of the source's config."""
    try:
        yield
    except ValueError as error:
        text = f"{source.where('records')}: {error}"
        raise ReadError(Problem("selector", text, "Correct the selector.", "failed")) from error


def elements(spec: Spec, root: Element) -> list[Element]:
    """The elements that a selector matches; a map's `match` narrows them."""
    selector = compile_selector(spec, json=True)
    return [node for node in selector.select(root) if not isinstance(node, str) and selector.refine(node) is not None]


def apply_table(records: Sequence[Record], table: Table, read: Reader) -> list[Fields]:
    """The fields that the selectors give for each boxed record."""
    rows: list[Fields] = [{} for _ in records]
    for name, specs in table.items():
        for spec in specs if records else ():
            selector = compile_selector(spec, json=True)
            matches = _before(selector, records) if selector.before else (_inside(selector, r) for r in records)
            for row, nodes in zip(rows, matches, strict=True):
                if name not in row and (found := _values(name, selector, nodes, read)):
                    row[name] = found
    return rows


def html_reader(context: DateContext) -> Reader:
    def read(name: str, element: Element) -> str | None:
        if name in DATE_FIELDS:
            return date_text(element, context)
        if name == "image":
            return next(filter(None, map(image_address, element.iter())), None) or link_address(element)
        if name == "enclosure":
            media = (node.get("src") for node in element.iter("audio", "video", "source", "embed"))
            return next(filter(None, media), None) or link_address(element)
        if name == "link":
            return link_address(element)
        if element.tag == "meta":
            return escape(element.get("content", "")) if name in HTML_FIELDS else element.get("content")
        if name in HTML_FIELDS:
            return (inner_html(element).strip() if name == "summary" else "") or _content(element)
        return selectors.text_of(element) or element.get("alt") or element.get("content")

    return read


def link_address(element: Element) -> str | None:
    """Where an element leads: by its own address, a link in it or around it, or an address that it prints."""
    own = (element.get(name) for name in ("href", "data-href", "data-url", "content"))
    near = (anchor.get("href") for anchor in (*element.iterdescendants("a"), *element.iterancestors("a")))
    address = next(filter(None, own), None) or next(filter(None, near), None) or element.get("src")
    if not address and (text := selectors.text_of(element)).startswith(("http://", "https://")) and " " not in text:
        return text
    return address


def _content(element: Element) -> str:
    return own_html(element) if len(element) or element.tag == "img" or (element.text or "").strip() else ""


def _inside(selector: Selector, record: Record) -> list[selectors.Found]:
    box = record.box
    if box is record.start:
        return selector.nodes(box)
    # A relative path or a bare `attr` speaks of the start element, even where the record is wider than that.
    relative = (
        not selector.expression or selector.expression.startswith(("./", "@", "..")) or selector.expression == "."
    )
    if relative and (nodes := selector.nodes(record.start)):
        return nodes
    return [node for node in selector.nodes(box) if isinstance(node, str) or node.tag != BOX]


def _before(selector: Selector, records: Sequence[Record]) -> Iterator[list[selectors.Found]]:
    """For each record, the nearest match above its start."""
    root = records[0].start.getroottree().getroot()
    order = {element: position for position, element in enumerate(root.iter())}
    matches = [(order[owner], node) for node in selector.nodes(root) if (owner := _owner(node)) in order]
    matches = [(position, node) for position, node in matches if selector.refine(node) is not None]
    matches.sort(key=lambda match: match[0])
    for record in records:
        index = bisect_left(matches, order[record.start], key=lambda match: match[0])
        yield [matches[index - 1][1]] if index else []


def _owner(node: selectors.Found) -> Element | None:
    """The element that a match is, or that its text or attribute came from."""
    if not isinstance(node, str):
        return node
    owner: Element | None = node.getparent() if hasattr(node, "getparent") else None
    return owner


def _values(name: str, selector: Selector, nodes: Iterable[selectors.Found], read: Reader) -> list[Found]:
    found = []
    for node in nodes:
        refined = selector.refine(node)
        if isinstance(refined, str):
            is_markup = name not in HTML_FIELDS or selector.template or selector.value
            value: str | None = str(refined) if is_markup else escape(refined, quote=False)
        else:
            value = None if refined is None else read(name, refined)
        if value and value.strip():
            found.append(Found(_owner(node), value.strip()))
            if name not in LIST_FIELDS and name != "content":
                break
    if name == "content" and len(found) > 1:  # paragraphs, say; one that lies inside another is there already
        chosen = {one.element for one in found}
        found = [one for one in found if one.element is None or chosen.isdisjoint(one.element.iterancestors())]
        found[0] = Found(found[0].element, "\n".join(one.value for one in found))
    return found
