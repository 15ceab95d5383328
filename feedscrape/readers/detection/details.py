"""A record's summary, author, image, enclosure and categories."""

import re
from html import escape
from itertools import islice

from feedscrape.markup.parsing import BLOCK_TAGS, Element, inner_html, own_text
from feedscrape.readers.detection import signals
from feedscrape.readers.detection.signals import Found, name_of, text_of
from feedscrape.readers.records import BOX, HEADINGS

MOST_ELEMENTS = 200  # searched in one record
SUMMARY_WIDTH = 40  # letters that text needs to pass for a summary when nothing names it so
NAME_LETTERS = 80
ICON_PIXELS = 48

_SUMMARY_NAME = re.compile(r"summary|excerpt|desc|\bde[c]?k\b|intro|snippet|abstract|standfirst|teaser-text|\blead\b")
_META_NAME = re.compile(r"meta|footer")
_BY = re.compile(
    r"^(?:(?:posted|written|published)\s+)?(?:by|von|par|por|door|authors?:|作者[:：])(?:\s+|:\s*|$)", re.I
)
_BYLINE = re.compile(
    r"(?:^|[|·•,–—-] |\d |[Pp]osted |[Ww]ritten )[Bb]y ((?:[A-ZÀ-Þ][\w'’.-]* ?){2,4})(?:$|on |[|·•,–—-])"
)
_AUTHOR_ADDRESS = re.compile(r"/(?:authors?|autor|auteur|people|profile)/|[?&]author=")
_AFTER_NAME = re.compile(r"\s+(?:[|·•–—/-]|on)\s.*|\s*[|·•].*")
_CATEGORY_ADDRESS = re.compile(r"/(?:tags?|categor(?:y|ies))/(?!v?\d+\.)[^/]+(?:/[^/]+)?/?$")
_DECORATION = re.compile(r"avatar|\bicons?\b|emoji|smil(?:ey|ies)|spacer|pixel\.|blank\.|placeholder|loading\.", re.I)
_LAZY_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "data-srcset", "srcset", "poster")
_AUDIO_ADDRESS = re.compile(r"\.(?:mp3|m4a|oga|ogg|opus)(?:\?|$)", re.I)
_BACKGROUND = re.compile(r"background[^;]*url\(\s*['\"]?([^'\")]+)")


def find_summary(box: Element, others: list[Found]) -> Found | None:
    """The element named as a summary, else the first passage of some length. `others` are the other fields."""
    # A paragraph that opens with its date, or closes with its author, is still a paragraph.
    taken = [one.element for one in others if one.element is not None and not _has_more(one.element, one.value)]
    holders = {above for element in taken for above in element.iterancestors()}
    inside = {part for element in taken for part in (element.iter() if element is not box else [box])}
    passage = None
    for element in islice(box.iter(), MOST_ELEMENTS):
        if element.tag in signals.UNSEEN_TAGS or element.tag in HEADINGS or element in inside:
            continue
        name = name_of(element)
        if element in holders:
            if passage is None and signals.width(loose := own_text(element)) >= SUMMARY_WIDTH:
                passage = Found(None if element.tag == BOX else element, escape(loose, quote=False))
        elif element is not box and _SUMMARY_NAME.search(name) and text_of(element):
            return Found(element, inner_html(element).strip())
        elif passage is None and _is_passage(element, name):
            passage = Found(element, inner_html(element).strip())
    return passage


def _has_more(element: Element, value: str) -> bool:
    return len(own_text(element)) > len(value) + 2 * SUMMARY_WIDTH


def _is_passage(element: Element, name: str) -> bool:
    if element.tag == "a" or _META_NAME.search(name) or signals.AUTHOR_NAME.search(name):
        return False
    if any(child.tag in BLOCK_TAGS and child.tag != "br" for child in element):
        return False
    return signals.width(own_text(element)) >= (SUMMARY_WIDTH // 3 if element.tag in ("p", "dd") else SUMMARY_WIDTH)


def find_author(box: Element) -> Found | None:
    unnamed = None
    for element in islice(box.iter(), MOST_ELEMENTS):
        if element.tag in signals.UNSEEN_TAGS:
            continue
        linked = element.tag == "a" and (
            "author" in element.get("rel", "") or _AUTHOR_ADDRESS.search(element.get("href", ""))
        )
        if element is not box and (linked or signals.AUTHOR_NAME.search(name_of(element))):
            if found := _author_in(element):
                return found
        elif unnamed is None and (text := (element.text or "").strip()) and len(text) < 2 * NAME_LETTERS:
            if _BY.fullmatch(text) and len(element) and element[0].tag != "time":
                unnamed = _author_in(element[0])
            elif element.tag not in HEADINGS and element.tag != "a" and (byline := _BYLINE.search(text)):
                unnamed = Found(element, byline[1].strip())
    return unnamed


def _author_in(element: Element) -> Found | None:
    names = [e for e in islice(element.iterdescendants(), 40) if re.search(r"name|\bfn\b", name_of(e))][:1]
    names = names or [a for a in islice(element.iterdescendants("a"), 20) if not signals.looks_dated(text_of(a))]
    names = [e for e in names if not _CATEGORY_ADDRESS.search(e.get("href", "")) and "#" not in e.get("href", "")]
    texts = [text for e in names or [element] if (text := e.get("content") or text_of(e))]
    cleaned = [_AFTER_NAME.sub("", _BY.sub("", text[: 2 * NAME_LETTERS])).strip(" ,") for text in texts]
    people = [name for name in cleaned if 1 < len(name) < NAME_LETTERS and not signals.looks_dated(name)]
    return Found(names[0] if len(names) == 1 else element, ", ".join(dict.fromkeys(people))) if people else None


def find_image(box: Element) -> Found | None:
    for element in islice(box.iter(), MOST_ELEMENTS):
        if element.tag in ("img", "video") or "url(" in element.get("style", "") or element.get("itemprop") == "image":
            address = image_address(element)
            size = element.get("width", "")
            small = size.isdecimal() and len(size) < 3 and int(size) <= ICON_PIXELS
            if address and not small and not _DECORATION.search(f"{address} {element.get('class', '')}"):
                return Found(element, address)
    return None


def image_address(element: Element) -> str | None:
    """The picture that an element shows, looking past the placeholders of lazy loading."""
    for name in (*_LAZY_ATTRIBUTES, "content"):
        value = element.get(name, "").strip()
        if value and not value.startswith("data:"):
            return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    background = _BACKGROUND.search(element.get("style", ""))
    return background[1] if background else None


def find_enclosure(box: Element) -> Found | None:
    for element in islice(box.iter("a", "audio", "source"), MOST_ELEMENTS):
        address = element.get("src") or element.get("href") or ""
        if address and (element.tag == "audio" or _AUDIO_ADDRESS.search(address)):
            return Found(element, address)
    return None


def find_categories(box: Element) -> list[Found]:
    found = []
    for element in islice(box.iterdescendants(), MOST_ELEMENTS):
        linked = element.tag == "a" and (
            "tag" in element.get("rel", "").split() or _CATEGORY_ADDRESS.search(element.get("href", ""))
        )
        if (linked or "p-category" in element.get("class", "")) and 0 < len(text := text_of(element)) < NAME_LETTERS:
            found.append(Found(element, text))
    return found
