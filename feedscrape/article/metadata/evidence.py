"""The places on a page where metadata may stand, gathered once for all fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import islice

from lxml import etree

from feedscrape.article import linked_data
from feedscrape.article.declared import meta_pairs
from feedscrape.article.linked_data import Thing
from feedscrape.article.metadata.ranking import band
from feedscrape.markup.parsing import Element, html_to_text, printable, visible_text

LONGEST_LINE = 300  # characters; longer text is not a title, a byline or a dateline
_MOST_ELEMENTS = 6000  # of a page, looked at
_LARGEST_LINE = 30  # elements
_NEAR_BEFORE, _NEAR_AFTER = 15, 70  # elements around the headline
_ANCESTORS_NAMED = 3
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")
_UNREAD = frozenset({"script", "style", "noscript", "option", "title", "template"})
_ELSEWHERE = re.compile(r"comment|related|sidebar|footer|widget|teaser|card|recommend|caption|credit|menu|reply")
_BEYONDWORDS = etree.XPath(
    "descendant-or-self::*/@data-beyondwords-title | descendant-or-self::*/@data-beyondwords-author"
    " | descendant-or-self::*/@data-beyondwords-publish-date"
)


@dataclass(slots=True)
class Evidence:
    root: Element
    url: str
    pairs: list[tuple[str, str]]
    meta: dict[str, str]
    things: list[Thing]
    nodes: list[Element]
    classes: dict[str | None, list[int]]  # the places in `nodes` that have each class attribute
    attributes: dict[str, str]  # the first value of each BeyondWords attribute
    headline: int | None = None  # a place in `nodes`, once the title is chosen

    def marked(self, *words: str) -> list[int]:
        """The places of the elements whose class has one of these in it."""
        names = list(filter(None, self.classes))
        return sorted({place for word in words for name in names if word in name for place in self.classes[name]})

    def places(self, nodes: list[Element]) -> list[int]:
        wanted = set(nodes)
        return [place for place, node in enumerate(self.nodes) if node in wanted] if wanted else []

    def lines_near_headline(self) -> Iterator[tuple[int, str]]:
        """Short runs of text, each with the place of the element that it is in or follows."""
        if self.headline is not None:
            yield from self.lines(max(0, self.headline - _NEAR_BEFORE), self.headline + _NEAR_AFTER)

    def lines(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        for place, node in enumerate(self.nodes[start:stop], start):
            for text in (node.text, node.tail):
                if text and (text := text.strip()) and len(text) < LONGEST_LINE and node.tag not in _UNREAD:
                    yield place, text

    def setting(self, place: int) -> set[str]:
        """Traits of where an element stands and what it and its ancestors are called."""
        node = self.nodes[place]
        traits = {f"tag:{node.tag!s}", *(f"own:{part}" for part in _name_parts(node))}
        above = ""
        for height, ancestor in enumerate(islice(node.iterancestors(), 8)):
            if (tag := ancestor.tag) in ("body", "html"):
                break
            above += f" {tag!s} {ancestor.get('class', '')}" if height < 6 else f" {tag!s}"
            if height == _ANCESTORS_NAMED - 2:
                traits.update(f"above:{part.lower()}" for part in _NAME_PART.findall(above[:200]))
        traits.update(f"within:{name}" for name in _ELSEWHERE.findall(above.lower()))
        if self.headline is None:
            return traits | {"no headline"}
        return traits | {band("distance", place - self.headline, (-60, -15, 0, 12, 30, 70, 200, 500))}


def gather(root: Element, url: str, *, json_ld: bool) -> Evidence:
    pairs = meta_pairs(root)
    body = root.find("body")
    nodes = [] if body is None else list(islice(body.iter(), _MOST_ELEMENTS))
    classes: dict[str | None, list[int]] = {}
    for place, node in enumerate(nodes):
        if name := node.get("class"):
            classes.setdefault(name.lower(), []).append(place)
    things = linked_data.things(root) if json_ld else []
    return Evidence(root, url, pairs, dict(reversed(pairs)), things, nodes, classes, _beyondwords(root))


def _beyondwords(root: Element) -> dict[str, str]:
    return {value.attrname: str(value) for value in reversed(_BEYONDWORDS(root))}


def line_of(node: Element) -> str:
    """An element's text, if it is as short as a line."""
    if len(node) == 0:
        text = " ".join((node.text or "").split())
    elif next(islice(node.iter(), _LARGEST_LINE, None), None) is None:
        text = visible_text(node)
    else:
        return ""
    return text if len(text) <= LONGEST_LINE else ""


def plain(value: str) -> str:
    """A declared value as text. Publishing systems often escape it once too often, or leave markup in it."""
    text = printable(value)
    return html_to_text(text) if "</" in text or "<br" in text else " ".join(unescape(text).split())


def _name_parts(node: Element) -> list[str]:
    names = " ".join(node.get(name, "") for name in ("class", "id", "itemprop", "rel"))
    return [part.lower() for part in _NAME_PART.findall(names[:200])]
