"""The last touches to an article's content, whether a rule or the model chose it."""

from functools import cache
from itertools import islice

from lxml import etree

from feedscrape.article.wording import same_words
from feedscrape.markup.links import resolved, rewrite_addresses
from feedscrape.markup.parsing import BLOCK_TAGS, Element, one_line, outer_html, remove

_NEVER_SHOWN = ("script", "style", "template", "noscript", "link", "meta", "title")
_MEDIA = ("img", "iframe", "video", "audio", "embed", "object", "math", "svg")
# As the outermost tag, these would be stray markup or the frame of a page.
_NO_CONTAINERS = frozenset({"html", "body", "td", "th", "li", "dd", "form", "main", "header", "footer", "aside"})
_HEADINGS_TRIED = 3  # the headline may follow a kicker, but a later heading that repeats it is the author's


def finish(content: Element, base: str, title: str | None) -> tuple[str, str]:
    """The content as HTML, and as text with a line for each block. Both are empty if there is nothing to see."""
    etree.strip_elements(content, *_NEVER_SHOWN, with_tail=False)
    if title:
        _drop_headline(content, title)
    _resolve_addresses(content, base)
    if content.tag in _NO_CONTAINERS:
        content.tag = "div"
        content.attrib.clear()
    _inherit_direction(content)
    text = _text(content)
    if not text and next(content.iter(*_MEDIA), None) is None:
        return "", ""
    return outer_html(content), text


def _drop_headline(content: Element, title: str) -> None:
    for heading in islice(content.iterdescendants("h1", "h2", "h3"), _HEADINGS_TRIED):
        pieces = list(heading.itertext())
        if any(same_words(text, title) for text in {" ".join(pieces), "".join(pieces)}):
            for image in list(heading.iter("img")):
                image.tail = None
                heading.addprevious(image)
            remove(heading)
            return


def _resolve_addresses(content: Element, base: str) -> None:
    @cache
    def targets() -> set[str]:
        return set(content.xpath(".//@id | .//a/@name", smart_strings=False))

    def resolve(tag: str, address: str) -> str | None:
        # A link to a footnote stays within the article.
        if tag == "a" and address.startswith("#") and address != "#" and address[1:] in targets():
            return address
        return resolved(address, base)

    rewrite_addresses(content, resolve)


def _inherit_direction(content: Element) -> None:
    """Right-to-left pages say so once, far above the article."""
    direction = next(filter(None, (node.get("dir") for node in (content, *content.iterancestors()))), "")
    if direction.lower() == "rtl":
        content.set("dir", "rtl")


def _text(content: Element) -> str:
    parts = []
    for event, node in etree.iterwalk(content, events=("start", "end")):
        if node.tag in BLOCK_TAGS:
            parts.append("\0")
        text = node.text if event == "start" else node is not content and node.tail
        if text:
            parts.append(text)
    lines = filter(None, map(str.strip, "".join(parts).split("\0")))
    return "\n".join(map(one_line, lines))
