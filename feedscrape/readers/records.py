"""Where each record of a page begins and ends."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, takewhile

from lxml import etree

from feedscrape.markup.parsing import BLOCK_TAGS, Element, inner_html, outer_html, visible_text
from feedscrape.readers.detection.signals import is_date_line, looks_dated

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BOX = "feedscrape-record"

Run = tuple[list[Element], bool]  # the siblings after a record's head, and whether another record follows them

_CONTAINERS = frozenset({"article", "body", "details", "div", "html", "li", "main", "section", "table", "tbody", "tr"})
_PROSE = frozenset({"blockquote", "br", "dd", "dl", "figure", "ol", "p", "pre", "table", "ul"}) | HEADINGS
_TABLE_PARTS = frozenset({"body", "dd", "dt", "li", "tbody", "td", "th", "tr"})  # invalid outside their parent
_AFTER_LIST_NAME = re.compile(r"pagina|pager|paging|page-?nav|page-?numbers|nav-links|(?<![\w-])footer|copyright", re.I)
_PAGER_TEXT = re.compile(r"(?:[\W\d]|\b(?:next|prev|previous|older|newer|first|last|pages?|of|posts|entries)\b)+", re.I)


@dataclass(slots=True)
class Record:
    start: Element
    nodes: list[Element]  # siblings in the page; the first is `start` or holds it
    loose: bool = False  # the text after each node belongs to the record too

    @property
    def box(self) -> Element:
        """The one element that holds the whole record, while it is `boxed`."""
        parent = self.nodes[0].getparent()
        return parent if parent is not None and parent.tag == BOX else self.nodes[0]


def split(starts: Sequence[Element]) -> list[Record]:
    """The records that begin at these elements, which are in document order."""
    starts = _unnest([start for start in starts if not is_header_row(start)])
    if len(starts) > 2 and _follows_list(starts[-1]) and not any(map(_follows_list, starts[-3:-1])):
        starts.pop()  # a pager in the last row
    holds = ancestor_counts(starts)
    heads = _line_starts(_heads(starts, holds))
    stops = set(heads) | holds.keys()
    runs = _without_skipped(heads, [_run(head, stops) for head in heads])
    inner = {_shape(node) for run, closed in runs if closed for node in run}
    alone = not any(closed for _, closed in runs)
    titled_last = _end_in_titles(heads, [run for run, _ in runs])
    above = _line_above(heads[0]) if heads else None
    dates_above = above is not None and is_date_line(above) and not any(map(is_date_line, runs[-1][0]))
    records = []
    for start, head, (run, closed) in zip(starts, heads, runs, strict=True):
        flat = head.tag not in _CONTAINERS
        if not closed:
            run = list(_own_part(run, inner, prose=flat and (alone or bool(inner))))
        while run and ((run[-1].tag in HEADINGS and not titled_last) or (dates_above and _is_date_or_break(run[-1]))):
            run.pop()  # it stands over what follows
        loose = bool(run) or (flat and bool((head.tail or "").strip()))
        records.append(Record(start, [head, *run], loose))
    return records


@contextmanager
def boxed(records: Sequence[Record]) -> Iterator[None]:
    """Give each record that has no wrapper a temporary one, so that selectors see it as a whole."""
    boxes = []
    for record in records:
        if record.loose:
            boxes.append(box := record.start.makeelement(BOX))
            record.nodes[0].addprevious(box)
            box.extend(record.nodes)
    try:
        yield
    finally:
        if boxes:
            etree.strip_tags(boxes[0].getroottree(), BOX)


def own_html(element: Element) -> str:
    """An element's markup, in a form that can stand alone as an item's content."""
    if element.tag == BOX or element.tag in _TABLE_PARTS:
        inside = inner_html(element).strip()
        first = element[0].tag if len(element) else None
        if element.tag == "tr":
            return f"<table><tr>{inside}</tr></table>"
        wrapper = {"tr": "table", "tbody": "table", "dt": "dl", "dd": "dl", "li": "ul", "td": "table"}.get(str(first))
        return f"<{wrapper}>{inside}</{wrapper}>" if wrapper else inside
    return outer_html(element)


def is_header_row(element: Element) -> bool:
    if element.tag != "tr":
        return False
    parent = element.getparent()
    if parent is not None and parent.tag in ("thead", "tfoot"):
        return True
    return element.find("td") is None and element.find("th") is not None


def ancestor_counts(starts: Sequence[Element]) -> Counter[Element]:
    """How many starts each element holds, counted up to two, so that each is visited at most twice."""
    holds: Counter[Element] = Counter()
    for start in starts:
        for ancestor in start.iterancestors():
            if holds[ancestor] == 2:
                break
            holds[ancestor] += 1
    return holds


def _unnest(starts: list[Element]) -> list[Element]:
    """Settle starts that lie inside other starts."""
    holds = ancestor_counts(starts)
    if not any(start in holds for start in starts):
        return starts
    matched = set(starts)
    outer = {start: next((above for above in start.iterancestors() if above in matched), None) for start in starts}
    # A match inside its twin is a record whose predecessor was left unclosed, or a reply in a thread.
    twins = {start for start, above in outer.items() if above is not None and _twins(start, above)}
    inside = Counter(above for start, above in outer.items() if above is not None and start not in twins)
    wrappers = {above for above, count in inside.items() if count > max(len(starts) / 2, 1)}
    wrappers |= {above for wrapper in wrappers for above in wrapper.iterancestors()}
    kept = [s for s in starts if s not in wrappers and (outer[s] is None or outer[s] in wrappers or s in twins)]
    top: dict[Element, Element] = {}
    for start in starts:
        above = outer[start]
        top[start] = start if above is None or above in wrappers else top[above]
    for start in reversed(kept):
        if top[start] is not start:
            top[start].addnext(start)
    return kept


def _twins(one: Element, other: Element) -> bool:
    return bool(one.get("class")) and (one.tag, one.get("class")) == (other.tag, other.get("class"))


def _heads(starts: list[Element], holds: Counter[Element]) -> list[Element]:
    """Each start, or the wrapper around it that holds the rest of its record, as a card holds its heading."""
    if len(starts) == 1:
        return [_lone_head(starts[0])]
    chains = []
    for start in starts:
        chain = [start]
        while (parent := chain[-1].getparent()) is not None and holds[parent] == 1:
            chain.append(parent)
        if start.tag in _CONTAINERS:
            while len(chain) > 1 and chain[-2].getnext() is None and chain[-1].getnext() is None:
                chain.pop()
        chains.append(chain)
    # A record that is alone in its section could climb further than the others, and take in the section.
    lengths = sorted(map(len, chains))
    usual = lengths[(len(lengths) - 1) // 2] if lengths else 0
    heads = [chain[:usual][-1] for chain in chains]
    complete = all(s.tag in _CONTAINERS and _ends(s, head) for s, head in zip(starts, heads, strict=True))
    return starts if complete else heads


def _line_starts(heads: list[Element]) -> list[Element]:
    """Where each record is a line between `br` tags, what comes before its start on that line is its own."""
    if len(heads) < 2 or any(head.tag in BLOCK_TAGS for head in heads):
        return heads
    others = set(heads)
    firsts = []
    for head in heads:
        while (previous := head.getprevious()) is not None and previous.tag not in BLOCK_TAGS:
            if previous in others:
                return heads
            head = previous
        firsts.append(head)
    firsts = [_with_text_before(first) for first in firsts]
    # A date on a line of its own needs an element, to be seen to stand over a record.
    breaks = [above for first in firsts if (above := first.getprevious()) is not None and above.tag == "br"]
    if breaks and breaks[0].getnext() is firsts[0] and is_date_line(_with_text_before(breaks[0])):
        for line_break in breaks[1:]:
            _with_text_before(line_break)
    return firsts


def _line_above(head: Element) -> Element | None:
    return next((above for above in islice(head.itersiblings(preceding=True), 3) if above.tag != "br"), None)


def _is_date_or_break(node: Element) -> bool:
    return not (node.tail or "").strip() if node.tag == "br" else is_date_line(node)


def _with_text_before(element: Element) -> Element:
    previous, parent = element.getprevious(), element.getparent()
    holder, slot = (parent, "text") if previous is None else (previous, "tail")
    if holder is None or not (getattr(holder, slot) or "").strip():
        return element
    span = element.makeelement("span")
    span.text = getattr(holder, slot)
    setattr(holder, slot, None)
    element.addprevious(span)
    return span


def _ends(start: Element, head: Element) -> bool:
    """Whether nothing follows `start` inside `head`."""
    while start is not head:
        parent = start.getparent()
        if parent is None or start.getnext() is not None or (start.tail or "").strip():
            return False
        start = parent
    return True


def _lone_head(start: Element) -> Element:
    if start.tag not in _CONTAINERS:
        for ancestor in start.iterancestors("article", "li", "tr"):
            return ancestor
    return start


def _run(head: Element, stops: set[Element]) -> Run:
    run: list[Element] = []
    for node in head.itersiblings(etree.Element):
        if node in stops:
            break
        run.append(node)
    else:
        return list(_until_section(head, run)), False
    return list(_until_section(head, run)), True


def _without_skipped(heads: list[Element], runs: list[Run]) -> list[Run]:
    """End each run at a row like its own that the selector passed over, unless every record has such a second row."""
    cut = [_until_like(head, run) for head, (run, _) in zip(heads, runs, strict=True)]
    changed = sum(len(short) < len(run) for short, (run, _) in zip(cut, runs, strict=True))
    return (
        runs if changed > 0.8 * len(runs) else [(short, closed) for short, (_, closed) in zip(cut, runs, strict=True)]
    )


def _until_like(head: Element, run: list[Element]) -> list[Element]:
    return list(takewhile(lambda node: _shape(node) != _shape(head), run)) if head.tag in _CONTAINERS else run


def _end_in_titles(heads: list[Element], runs: list[list[Element]]) -> bool:
    """Whether headings close these records, as in "date, title, date, title", rather than open groups of them."""
    endings = [run[-1].tag for run in runs if run and run[-1].tag in HEADINGS]
    if len(endings) <= 0.8 * len(runs):
        return False
    above = heads[0].getprevious()
    return above is None or above.tag != endings[0]


def _until_section(head: Element, run: list[Element]) -> Iterator[Element]:
    for node in run:
        outranks = head.tag in HEADINGS and node.tag in HEADINGS and str(node.tag) <= str(head.tag)
        if outranks or is_header_row(node):
            return
        yield node


def _own_part(run: list[Element], inner: set[tuple[str, str]], *, prose: bool) -> Iterator[Element]:
    """What belongs to a list's last record: the kinds of element that the other records have."""
    for node in run:
        plain = prose and (node.tag in _PROSE or node.tag not in BLOCK_TAGS)
        if not (plain or _shape(node) in inner) or _follows_list(node):
            return
        yield node


def _shape(node: Element) -> tuple[str, str]:
    return str(node.tag), (node.get("class") or "").strip().partition(" ")[0]


def _follows_list(node: Element) -> bool:
    if node.tag in ("nav", "footer") or _AFTER_LIST_NAME.search(f"{node.get('class', '')} {node.get('id', '')}"):
        return True
    links = list(node.iter("a"))
    text = visible_text(node)
    if len(text) < 60 and any(link.get("rel") in ("next", "prev") for link in links):
        return True
    if text.startswith(("©", "Copyright ©", "Copyright 2")):
        return True
    return bool(links) and len(text) < 200 and not looks_dated(text) and bool(_PAGER_TEXT.fullmatch(text))
