"""The last touches to an article's content, whether a rule or the model chose it."""

from lxml import etree

from feedscrape.article.media import srcset_candidates
from feedscrape.article.wording import same_words
from feedscrape.markup.addresses import absolute
from feedscrape.markup.parsing import BLOCK_TAGS, Element, outer_html, remove

_NEVER_SHOWN = ("script", "style", "template", "noscript", "link", "meta", "title")
_MEDIA = ("img", "iframe", "video", "audio", "embed", "object", "math", "svg")
_ADDRESSES = {"a": ("href",), "img": ("src",), "video": ("src", "poster"), "object": ("data",)} | dict.fromkeys(
    ("iframe", "audio", "source", "track", "embed"), ("src",)
)
_WHOLE_ADDRESS = ("https://", "http://", "data:", "mailto:")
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
    for _, heading in zip(range(_HEADINGS_TRIED), content.iterdescendants("h1", "h2", "h3"), strict=False):
        if same_words(" ".join(heading.itertext()), title) or same_words("".join(heading.itertext()), title):
            for image in list(heading.iter("img")):
                image.tail = None
                heading.addprevious(image)
            remove(heading)
            return


def _resolve_addresses(content: Element, base: str) -> None:
    targets = None
    for node in content.iter(*_ADDRESSES):
        for name in _ADDRESSES[str(node.tag)]:
            address = node.get(name)
            if not address or address.startswith(_WHOLE_ADDRESS):
                continue
            if address.startswith("#"):
                if targets is None:
                    targets = set(content.xpath(".//@id | .//a/@name", smart_strings=False))
                if address[1:] in targets:
                    continue  # a footnote, which is here with the text
            if resolved := absolute(address, base):
                node.set(name, resolved)
            else:
                del node.attrib[name]
        if node.tag != "a" and (srcset := node.get("srcset")):
            node.set("srcset", _resolve_set(srcset, base))


def _resolve_set(srcset: str, base: str) -> str:
    candidates = (
        (address if address.startswith(_WHOLE_ADDRESS) else absolute(address, base), descriptor)
        for address, descriptor in srcset_candidates(srcset)
    )
    return ", ".join(f"{address} {descriptor}".rstrip() for address, descriptor in candidates if address)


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
    lines = (" ".join(block.split()) for block in "".join(parts).split("\0"))
    return "\n".join(filter(None, lines))
