"""The places on a page where metadata may stand, gathered once for all fields and only when asked for."""

import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from itertools import compress, count, islice, repeat

from feedscrape.article import linked_data
from feedscrape.article.declared import Declared, read_declared
from feedscrape.article.linked_data import Thing
from feedscrape.article.metadata.ranking import band
from feedscrape.article.wording import words
from feedscrape.items import Page
from feedscrape.markup.addresses import host_of
from feedscrape.markup.parsing import CLASS, Element, html_to_text, part_of, printable

LONGEST_LINE = 300  # characters; longer text is not a title, a byline or a dateline
_MOST_ELEMENTS = 5000  # of a page, looked at
_LARGEST_LINE = 30  # elements
_NEAR_BEFORE, _NEAR_AFTER = 20, 100  # elements around the headline
_JUST_ABOVE = 40  # elements before the headline, where a byline may still stand
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")
_UNREAD = frozenset({"script", "style", "noscript", "option", "title", "template"})
_REGIONS = ("comment", "related", "sidebar", "footer", "widget", "teaser", "card", "caption", "credit", "nav", "aside")
_DISTANCES = (-60, -15, 0, 12, 30, 70, 200, 500)


class Evidence:
    """A *place* is an element's position in `nodes`. `root` is `source` parsed; `page` is both before trimming."""

    def __init__(
        self,
        root: Element,
        source: str,
        url: str,
        declared: Declared | None = None,
        *,
        json_ld: bool = True,
        page: Page | None = None,
    ) -> None:
        self.root, self.source, self.url, self.page = root, source, url, page
        declared = declared or read_declared(root, url)
        self.pairs, self.meta = declared.pairs, declared.meta
        self.things = declared.things if json_ld else []
        self.article: Thing = next((thing for thing in self.things[:1] if linked_data.rank(thing) < 2), {})
        self.heading: Element | None = None  # set once the title is chosen

    @cached_property
    def nodes(self) -> list[Element]:
        body = part_of(self.root, "body")
        return [] if body is None else list(islice(body.iter(), _MOST_ELEMENTS))

    @cached_property
    def headline(self) -> int | None:
        return self.nodes.index(self.heading) if self.heading is not None and self.heading in self.nodes else None

    @cached_property
    def site_names(self) -> set[str]:
        """Each in lower case, with nothing between its words."""
        host = host_of(self.url).removeprefix("www.")
        names = [host, *host.split(".")[-2:-1], host.partition(".")[0]]
        names += (self.meta.get(name, "") for name in ("og:site_name", "application-name"))
        for thing in self.things[:10]:
            if thing.get("@type") in ("WebSite", "Organization", "NewsMediaOrganization"):
                names.append(linked_data.text_of(thing, "name"))
        return {squeezed for name in set(names) if len(squeezed := squeeze(name[:LONGEST_LINE])) > 2}

    @cached_property
    def lines_near_headline(self) -> list[tuple[int, str]]:
        if self.headline is None:
            return list(self.lines(0, 2 * _NEAR_AFTER))
        return list(self.lines(max(0, self.headline - _NEAR_BEFORE), self.headline + _NEAR_AFTER))

    @cached_property
    def _classes(self) -> tuple[list[str], str]:
        """Each element's class, and the distinct ones as lines of one text that is quick to search."""
        classes: list[str] = list(map(Element.get, self.nodes, repeat(CLASS), repeat("")))
        return classes, "\0".join(["", *set(classes), ""])

    def is_site(self, text: str) -> bool:
        """Whether a text holds one of the site's names, or is part of one."""
        squeezed = squeeze(text)
        return any(site in squeezed or (len(squeezed) > 3 and squeezed in site) for site in self.site_names)

    def marked(self, *parts: str) -> list[int]:
        """The places of the elements whose class has one of these in it."""
        classes, lines = self._classes
        lowered, found = lines.lower() if lines.isascii() else lines, set()
        for part in parts:
            end = 0
            while (hit := lowered.find(part, end)) >= 0:
                end = lowered.index("\0", hit)
                found.add(lines[lowered.rindex("\0", 0, hit) + 1 : end])
        return list(compress(count(), map(found.__contains__, classes))) if found else []

    def places(self, nodes: list[Element]) -> list[int]:
        return list(compress(count(), map(set(nodes).__contains__, self.nodes))) if nodes else []

    def remoteness(self, place: int) -> tuple[bool, int]:
        """Sorts the places near the headline first, and those well above it last."""
        start = self.headline or 0
        return place < start - _JUST_ABOVE, abs(place - start)

    def lines(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        """Short runs of text, each with the place of the element that it is in or follows."""
        for place, node in enumerate(self.nodes[start:stop], start):
            for text in (node.text, node.tail):
                if text and (text := text.strip()) and len(text) < LONGEST_LINE and node.tag not in _UNREAD:
                    yield place, text

    def setting(self, place: int) -> set[str]:
        """Traits of where an element stands and what it and its ancestors are called."""
        node = self.nodes[place]
        own = f"{node.get('class', '')} {node.get('id', '')} {node.get('itemprop', '')} {node.get('rel', '')}"
        above = [
            f"{tag!s} {ancestor.get('class', '')[:100]}"
            for ancestor in islice(node.iterancestors(), 6)
            if (tag := ancestor.tag) not in ("body", "html")
        ]
        everything = " ".join(above).lower()
        return {
            f"tag:{node.tag!s}",
            *(f"own:{part.lower()}" for part in _NAME_PART.findall(own[:150])),
            *(f"above:{part.lower()}" for part in _NAME_PART.findall(" ".join(above[:2]))),
            *(f"within:{name}" for name in _REGIONS if name in everything),
            "no headline" if self.headline is None else band("distance", place - self.headline, _DISTANCES),
        }


def line_of(node: Element) -> str:
    """An element's text with a space wherever a tag stands, if it is as short as a line."""
    if len(node) == 0:
        text = node.text or ""
    elif len(parts := list(islice(node.iter(), _LARGEST_LINE))) == _LARGEST_LINE:
        return ""
    else:
        unread = {part.text for part in parts if part.tag in _UNREAD}
        text = " ".join(piece for piece in node.itertext() if piece not in unread)
    text = " ".join(text[: 10 * LONGEST_LINE].split())
    return text if len(text) <= LONGEST_LINE else ""


def plain(value: str) -> str:
    """A declared value as text. Publishing systems often escape it once too often, or leave markup in it."""
    text = value if value.isprintable() else printable(value)
    return html_to_text(text) if "</" in text else " ".join(printable(unescape(text)).split())


def squeeze(text: str) -> str:
    return "".join(words(text))
