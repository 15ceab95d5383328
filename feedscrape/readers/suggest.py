"""Writes detected records down as selectors."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from feedscrape.items import Listing
from feedscrape.markup.parsing import Element
from feedscrape.markup.selectors import Spec
from feedscrape.readers.entries import fill
from feedscrape.readers.records import BOX, HEADINGS, ancestor_counts, boxed, is_header_row
from feedscrape.readers.table import apply_table, elements, html_reader
from feedscrape.readers.webpage import Document, Reading, read_document

FIELDS = ("title", "link", "published", "author", "summary", "image")
MOST_ALTERNATIVES = 6  # joined by commas in one `start`
MOST_ANCESTORS = 6  # tried as the scope of a selector

_PLAIN = re.compile(r"[A-Za-z][A-Za-z_-]*(?:[\w-]*[A-Za-z])?\d?", re.ASCII)
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|astro|emotion|styled|ng|tw)-|\d[A-Za-z]|\d\d|[a-z][A-Z]{2}|[A-Z]\w*[a-z][A-Z]\w?$"
    r"|__[\w-]*[A-Z\d]|[A-Z]\w*__[\w-]{5}$|^[^aeiouyAEIOUY_-]{5,}$|^[a-z]{1,2}[A-Z][a-z]{0,2}[A-Z]|^[a-z]{2}[A-Z][a-z]{2,3}$"
)
# Classes that say how an element looks, or what state it is in, outlive no restyling.
_STYLING = re.compile(
    r"(?:[mp][trblxyse]?|[wh]|d|col|text|bg|font|flex|grid|gap|items|justify|border|rounded|shadow|is|has|tag|category"
    r"|status|format|space|leading|max|min)(?:-.*|\d+)|flex|grid|block|hidden|relative|clearfix|odd|even|first|last"
    r"|active|border|rounded|group|left|right|[a-z]{1,2}\d|(?:overflow|align|line|no)-.*|.*-bg"
)


def describe_reading(document: Document, reading: Reading, reopen: Callable[[], Document]) -> dict[str, Any] | None:
    """A `records` section that gives the same entries as a reading; None if no selector fits them.

    Reading may move elements, so the section is tried on the page as `reopen` gives it.
    """
    if not reading.records:
        return None
    wanted = _essence(reading)
    # A wrapper or an inner part of each record is often easier to name than the start itself.
    for owners in (_owners(reading.starts), {start: start for start in reading.starts}):
        if (start := _start_selector(document.root, reading.starts, owners)) is None:
            continue
        same = _matches(start, document.root) == reading.starts
        again = reading if same else read_document(document, start, {})
        if (detected := _essence(again))["link"] != wanted["link"]:
            continue
        with boxed(again.records):
            fields = {name: spec for name in FIELDS if (spec := _field_selector(document, again, name))}
        table = {name: [spec] for name, spec in fields.items()}
        if fields and _essence(read_document(reopen(), start, table)) == wanted:
            return {"start": start, "fields": fields}
        if detected == wanted == _essence(read_document(reopen(), start, {})):
            return {"start": start}
    return None


def _essence(reading: Reading) -> dict[str, list[object]]:
    return {name: [getattr(entry, name) for entry in reading.listing.entries] for name in FIELDS}


def _matches(selector: str, root: Element) -> list[Element]:
    return [element for element in elements(selector, root) if not is_header_row(element)]


def _owners(starts: Sequence[Element]) -> dict[Element, Element]:
    """The start that each element stands for: itself, what it alone wraps, or what holds it."""
    owners = {part: start for start in starts for part in start.iter()}
    holds = ancestor_counts(starts)
    for start in starts:
        owners.update(dict.fromkeys(takewhile(lambda above: holds[above] == 1, start.iterancestors()), start))
    return owners


def _start_selector(root: Element, starts: Sequence[Element], owners: dict[Element, Element]) -> str | None:
    left = list(starts)
    parts: list[str] = []
    while left and len(parts) < MOST_ALTERNATIVES:
        best: tuple[str, set[Element | None]] = ("", set())
        remaining: set[Element | None] = set(left)
        for selector in _start_candidates(left[0], owners):
            matched = [owners.get(element) for element in _matches(selector, root)]
            covered = set(matched)
            if len(best[1]) < len(covered) == len(matched) and covered <= remaining:
                best = selector, covered
                if covered == remaining:
                    break
        if not best[1]:
            return None
        parts.append(best[0])
        left = [start for start in left if start not in best[1]]
    return None if left else ", ".join(parts)


def _start_candidates(start: Element, owners: dict[Element, Element]) -> Iterator[str]:
    """Selectors that match an element, the most readable first."""
    own = _names(start)
    named = [name for name in own if name != start.tag or name == "article"]
    if len(start) == 1 and start[0] in owners and start[0].tag in ("article", "div", "section"):
        inner = [name for name in _names(start[0]) if name not in ("div", "section")]
        named = [*inner, *named] if start[0].tag == "article" else [*named, *inner]
    above = list(islice(start.iterancestors(), MOST_ANCESTORS))
    scoped = [f"{scope} {name}" for ancestor in above for scope in _scopes(ancestor) for name in own]
    path = ""
    for ancestor in above:
        scoped += [f"{scope} >{path} {name}" for scope in _scopes(ancestor) for name in own]
        path = f" {ancestor.tag!s} >{path}"
    scoped += [f"{above[0].tag!s} > {name}" for name in own if above]
    scoped += [f"{path.strip()} {name}" for name in own]
    plain = [*named, *sorted(scoped, key=lambda selector: (selector.count(" "), selector.endswith(own[-1])))]
    yield from plain
    # Where the list has odd ones out, such as a closing link or an advertisement, say what an entry holds.
    inside = [name for part in islice(start.iterdescendants(), 25) for name in _names(part)]
    marks = sorted(dict.fromkeys(inside), key=lambda name: (name not in HEADINGS and name != "time", "." not in name))
    direct = [selector for selector in plain if selector.count(">") == 1]
    for selector in (*named[:2], *direct[:3], own[-1]):
        yield from (f"{selector}:has({mark})" for mark in (*marks[:8], "a[href]"))
        yield from (f"{selector}:not(:{end}-of-type)" for end in ("first", "last"))


def _scopes(element: Element) -> list[str]:
    name = element.get("id", "")
    scopes = [f"{element.tag!s}#{name}"] if _is_readable(name) else []
    scopes += [f".{name}" for name in _classes(element)[:2]]
    return [*scopes, str(element.tag)] if element.tag in ("main", "body", "table", "dl", "article") else scopes


def _names(element: Element) -> list[str]:
    """Ways to name one element; the bare tag comes last."""
    tag = str(element.tag) if re.fullmatch(r"[\w-]+", str(element.tag)) else "*"
    names = [f"{tag}.{name}" for name in _classes(element)[:3]]
    for attribute in ("itemprop", "data-testid", "role"):
        if _is_readable(value := element.get(attribute, "")):
            names.append(f"{tag}[{attribute}={value}]")
    # A CSS module's class keeps its name from build to build, and changes only its hash.
    for name in element.get("class", "").split():
        if not _is_readable(name) and (stem := re.fullmatch(r"([A-Za-z]{3}[A-Za-z_-]*[a-z])__[\w-]{4,8}", name)):
            names.append(f"{tag}[class*={stem[1]}]")
    return [*names, tag]


def _classes(element: Element) -> list[str]:
    return [name for name in element.get("class", "").split() if _is_readable(name) and not _STYLING.fullmatch(name)]


def _is_readable(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and not _GENERATED.search(name)


def _field_selector(document: Document, reading: Reading, name: str) -> Spec | None:
    wanted = [getattr(entry, name) for entry in reading.listing.entries]
    if not any(wanted):
        return None
    for spec in _field_candidates(reading, name):
        rows = apply_table(reading.records, {name: [spec]}, html_reader(document.context))
        values = [{"content": ["."], **{key: [found[0].value] for key, found in row.items()}} for row in rows]
        entries = fill(Listing("html"), values, document.base, document.context)
        if [getattr(entry, name) for entry in entries] == wanted:
            return spec
    return None


def _field_candidates(reading: Reading, name: str) -> list[Spec]:
    votes: Counter[str] = Counter()
    above: Counter[str] = Counter()
    for record, row in islice(zip(reading.records, reading.rows, strict=True), 20):
        if name in row and (element := row[name][0].element) is not None:
            if element is record.box or record.box in element.iterancestors():
                votes.update(dict.fromkeys(_inner_candidates(element, record.box, name), 1))
            else:
                above.update(_names(element))
    return [*(spec for spec, _ in votes.most_common(12)), *({"before": spec} for spec, _ in above.most_common(3))]


def _inner_candidates(element: Element, box: Element, field: str) -> Iterator[str]:
    if element.tag == BOX:
        return
    *named, tag = _names(element)
    chain = [] if element is box else list(islice(element.iterancestors(), 3))
    chain = chain[: chain.index(box)] if box in chain else chain
    if tag in HEADINGS or tag in ("time", "img"):
        yield tag
    if tag == "a" and chain and chain[0].tag in HEADINGS and field in ("title", "link"):
        yield f"{chain[0].tag!s} a"
    yield from named
    for ancestor in chain:
        *outer, outer_tag = _names(ancestor)
        for scope in [outer_tag, *outer] if outer_tag in HEADINGS else outer:
            if field == "title":
                yield scope
            yield f"{scope} {tag}"
    if tag != "div":  # it would fit by luck
        yield tag
    for cell in (element, *chain):
        if cell.tag in ("td", "th", "p") and (parent := cell.getparent()) is not None:
            place = f"{cell.tag!s}:nth-of-type({parent.findall(cell.tag).index(cell) + 1})"
            yield place if cell is element else f"{place} {tag}"
