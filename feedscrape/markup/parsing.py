"""Bytes to text, text to a tree, and back."""

import re
from collections.abc import Iterable
from itertools import takewhile

from lxml import etree
from w3lib.encoding import html_to_unicode, resolve_encoding

from feedscrape.items import Page

Element = etree._Element

# XML cannot hold these, and lxml raises when text that has them is edited.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORBIDDEN_BYTES = bytes(set(range(32)) - {9, 10, 11, 12, 13})
_CONTROL_BYTES = _FORBIDDEN_BYTES + b"\x0b\x0c"
_FEEDS_TO_SPACES = bytes.maketrans(b"\x0b\x0c", b"  ")
_FORBIDDEN_REFERENCE = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|[xX]0*(?:[1-8bcefBCEF]|1[\da-fA-F]|[fF]{3}[efEF])(?![\da-fA-F]));?"
)
_DOCUMENT_END = re.compile(rb"</(?:html|body)(?:[\s/][^<>]*)?>", re.I)
_PARSER = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)

BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl", "dt", "figcaption"}
    | {"figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p", "pre"}
    | {"section", "summary", "table", "td", "th", "tr", "ul"}
)
CLASS = b"class"  # for reading it from every element: lxml would encode a `str` each time
_INVISIBLE_TAGS = frozenset({"script", "style", "template", "noscript"})
_HEAD_TAGS = _INVISIBLE_TAGS | {"base", "link", "meta", "title"}


def decode(page: Page) -> str:
    if page.encoding:
        # To browsers, and so to sites, a name such as Shift_JIS means a larger set than it does to Python.
        larger = resolve_encoding(page.encoding) or ""
        codec = larger if larger.startswith(("cp", "gb", "big5")) else page.encoding
        return page.body.decode(codec, "replace").removeprefix("\ufeff")
    return html_to_unicode(page.content_type, page.body)[1]


def printable(text: str) -> str:
    """Drop the characters that XML forbids."""
    return _FORBIDDEN.sub("", text)


def one_line(text: str) -> str:
    """With single spaces between its words. Most text has them already, and seeing that is quicker than splitting."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def parse_html(html: str) -> Element:
    """Parse a page or a fragment, however broken, into an `html` element whose text is safe to edit."""
    if "\ufffe" in html or "\uffff" in html:  # looking is several times quicker than replacing nothing
        html = html.replace("\ufffe", "").replace("\uffff", "")
    data = html.encode("utf-8", "ignore")
    if any(map(data.__contains__, _CONTROL_BYTES)):  # likewise
        data = data.translate(_FEEDS_TO_SPACES, _FORBIDDEN_BYTES)
    root = _tree(data)
    if _ended_early(root):
        root = _tree(_DOCUMENT_END.sub(b"", data))
    _empty_head(root)
    return root


def _tree(data: bytes) -> Element:
    data, removed = _FORBIDDEN_REFERENCE.subn(b"", data)
    if removed:  # what stood around one may now spell another
        data = _FORBIDDEN_REFERENCE.sub(b" ", data)
    root: Element | None = etree.fromstring(data or b" ", _PARSER)
    return _PARSER.makeelement("html") if root is None else root


def _ended_early(root: Element) -> bool:
    """Whether anything follows `</body>` or `</html>`. Browsers ignore those tags, and libxml2 does not."""
    body = part_of(root, "body")
    if body is not None and (body.getnext() is not None or (body.tail or "").strip()):
        return True
    return any(len(rest) or (rest.text or "").strip() for rest in root.itersiblings())


def part_of(root: Element, tag: str) -> Element | None:
    """A page's head or body. `find` takes several times as long."""
    return next((child for child in root if child.tag == tag), None)


def _empty_head(root: Element) -> None:
    """Where `<body>` is left out, libxml2 keeps tags that are newer than it, such as `article`, in the head."""
    head = part_of(root, "head")
    if head is None or not (strays := [child for child in head if child.tag not in _HEAD_TAGS]):
        return
    body = part_of(root, "body")
    if body is None:
        body = etree.SubElement(root, "body")
    strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
    body[:0] = strays


def parse_fragment(html: str) -> Element:
    """Parse a piece of content; the result is a `body` element that holds it."""
    return parse_html(f"<body>{html}")[0]


def outer_html(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", method="html", with_tail=False)


def inner_html(element: Element) -> str:
    markup = outer_html(element)
    # The serializer escapes ">" in attributes, so the first one ends the start tag.
    return markup[markup.index(">") + 1 :].removesuffix(f"</{element.tag!s}>")


def visible_text(element: Element) -> str:
    """The text that a reader sees, on one line, with a space between blocks."""
    parts: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if node.tag in BLOCK_TAGS:
            parts.append(" ")
        if event == "end":
            if node.tail and node is not element:
                parts.append(node.tail)
        elif node.tag in _INVISIBLE_TAGS and node is not element:
            walk.skip_subtree()
        elif node.text:
            parts.append(node.text)
    return " ".join("".join(parts).split())


def own_text(element: Element) -> str:
    """The text directly in an element, without that of its children, on one line."""
    return one_line(" ".join([element.text or "", *(child.tail or "" for child in element)]))


def html_to_text(html: str) -> str:
    return visible_text(parse_fragment(html)) if "<" in html or "&" in html else one_line(html)


def remove(element: Element) -> None:
    """Remove an element and its contents, keeping the text that follows it. For many, use `remove_all`."""
    remove_all([element])


def remove_all(elements: Iterable[Element]) -> None:
    """Remove elements and their contents. The text that follows a run of siblings is joined once, not for each."""
    doomed = dict.fromkeys(elements)
    for first in doomed:
        parent, previous = first.getparent(), first.getprevious()
        if parent is None or previous in doomed:
            continue
        run = [first, *takewhile(doomed.__contains__, first.itersiblings())]
        if tail := "".join([element.tail or "" for element in run]):
            if previous is None:
                parent.text = (parent.text or "") + tail
            else:
                previous.tail = (previous.tail or "") + tail
        for element in run:
            parent.remove(element)
