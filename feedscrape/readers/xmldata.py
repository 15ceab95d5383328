"""XML that is not a feed."""

import re
from collections import defaultdict

from lxml import etree

from feedscrape.items import Channel, Listing
from feedscrape.markup.addresses import destination
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element, inner_html, one_line, printable, visible_text
from feedscrape.markup.selectors import Spec, compile_selector
from feedscrape.readers import keys
from feedscrape.readers.entries import ADDRESS_FIELDS, HTML_FIELDS, check_count, fill
from feedscrape.readers.keys import Flat
from feedscrape.readers.records import Record
from feedscrape.readers.table import Table, apply_table, elements


def parse_xml(text: str) -> Element | None:
    """The tree, less its main namespace so that XPath needs no prefix. Entities are not expanded or fetched."""
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root: Element | None = etree.fromstring(printable(text).lstrip().encode(), parser)
    except etree.XMLSyntaxError:
        return None
    if root is not None:
        etree.strip_elements(root, etree.Entity, with_tail=False)
        main = root.prefix
        for element in root.iter(etree.Element):
            if element.prefix in (None, main) and re.fullmatch(r"[^\W\d][\w.-]*", name := _local(str(element.tag))):
                element.tag = name
    return root


def read_xml(root: Element, start: Spec | None, table: Table, base: str, context: DateContext) -> Listing:
    starts = guess_starts(root) if start is None else elements(start, root)
    check_count(len(starts))
    found = apply_table([Record(element, [element]) for element in starts], table, _read)
    rows = [{name: [one.value for one in values] for name, values in row.items()} for row in found]
    if root.tag != "urlset":
        keys.add_guessed(rows, [_flatten(element) for element in starts], skip=table.keys())
    channel = Channel(title=one_line(root.findtext("title", "")) or None, link=base)
    listing = Listing("xml", channel, hits=dict.fromkeys(table, 0))
    fill(listing, rows, base, context)
    return listing


def next_page(root: Element, spec: Spec | None, base: str) -> str | None:
    found = compile_selector(spec, json=True).values(root) if spec else []
    return next(filter(None, (destination(f if isinstance(f, str) else _read("link", f), base) for f in found)), None)


def guess_starts(root: Element) -> list[Element]:
    """The repeating element."""
    paths = {root: 0}
    numbers: dict[tuple[int, object], int] = {}
    groups: defaultdict[int, list[Element]] = defaultdict(list, {0: [root]})
    for parent in root.iter():
        for element in parent:
            paths[element] = numbers.setdefault((paths[parent], element.tag), len(numbers) + 1)
            if len(element) or element.attrib:
                groups[paths[element]].append(element)
    del groups[0]

    def merit(group: list[Element]) -> float:
        return keys.list_merit([_flatten(element) for element in group[: keys.SAMPLE]], len(group))

    best = max(groups.values(), key=merit, default=[])
    return best if best and merit(best) else []


def _local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


def _read(name: str, element: Element) -> str | None:
    if name in HTML_FIELDS:
        return inner_html(element) if len(element) else keys.as_html((element.text or "").strip())
    address = element.get("href") or element.get("url") or element.get("src") if name in ADDRESS_FIELDS else None
    return address or (visible_text(element) if len(element) else element.text)


def _flatten(record: Element) -> Flat:
    flat: Flat = {}
    level: list[tuple[tuple[str, ...], Element]] = [((), record)]
    for _ in range(keys.DEEPEST_KEY):
        for path, element in level:
            texts = [((*path, _local(str(name))), str(value)) for name, value in element.items()]
            if not len(element):
                texts.append((path or ("title",), element.text or ""))
            elif path and (element.find("p") is not None or (element.text or "").strip()):  # markup, not more keys
                texts.append(((*path, "html"), inner_html(element)))
            for key, text in texts:
                if text := text.strip():
                    flat.setdefault(key, []).append(text)
        level = [((*path, _local(str(child.tag))), child) for path, element in level for child in element]
    return flat
