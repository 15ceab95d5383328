"""iTunes, Podcasting 2.0 and Media RSS elements, as they are kept and republished.

Each is kept as XML with the usual prefixes and no declarations: `<itunes:duration>90</itunes:duration>`.
"""

import re
from collections.abc import Callable, Iterable
from html import escape

from lxml import etree

from feedscrape.markup.parsing import Element, one_line, printable

NAMESPACES = {
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "media": "http://search.yahoo.com/mrss/",
    "podcast": "https://podcastindex.org/namespace/1.0",
}
_PREFIXES = {f"{{{address}": prefix for prefix, address in NAMESPACES.items()}
_DECLARATIONS = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
_PARSER = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)

# Left out: whatever names or leads to another feed (new-feed-url, guid, podping, remoteItem, liveItem), proofs of
# ownership (txt, applepodcastsverify), and plug-in players (embed).
_LOCAL_NAMES = {
    "itunes": "author block category complete duration email episode episodeType explicit image isClosedCaptioned "
    "keywords name order owner season subtitle summary title type",
    "media": "category community content copyright credit description group hash keywords license player rating "
    "restriction starRating statistics subTitle text thumbnail title",
    "podcast": "alternateEnclosure block chapters contentLink episode funding image images integrity license location "
    "locked medium person season socialInteract soundbite source trailer transcript updateFrequency value "
    "valueRecipient",
}
_NAMES = {
    f"{prefix}:{name.lower()}": f"{prefix}:{name}" for prefix, names in _LOCAL_NAMES.items() for name in names.split()
}
ADDRESS_ATTRIBUTES = frozenset({"url", "href", "uri", "img", "accountUrl"})
_ATTRIBUTE = re.compile(r"(?!on|style|xmlns)[A-Za-z]+")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])", re.I)
_DEEPEST = 4  # group, content, community, starRating


def parse_extensions(pieces: Iterable[str]) -> list[Element]:
    return list(etree.fromstring(f"<all {_DECLARATIONS}>{printable(''.join(pieces))}</all>", _PARSER))


def name_of(element: Element) -> str | None:
    """The element's usual name, such as "itunes:duration"; None for one that is not republished."""
    namespace, _, local = str(element.tag).partition("}")
    return _NAMES.get(f"{_PREFIXES.get(namespace)}:{local.lower()}")


def is_image(element: Element) -> bool:
    name = name_of(element)
    if name == "media:content":
        kind = element.get("medium") or element.get("type")
        return kind.startswith("image") if kind else bool(_IMAGE_FILE.search(element.get("url", "")))
    return name in {"itunes:image", "media:thumbnail", "podcast:image", "podcast:images"}


def write_extensions(elements: Iterable[Element], edit: Callable[[str, Element], bool], depth: int = 1) -> list[str]:
    """The elements that may be republished. `edit(name, element)` may change each, and says whether it stays."""
    pieces = []
    for element in elements:
        name = name_of(element)
        if name is None or depth > _DEEPEST or not edit(name, element):
            continue
        attributes = "".join(
            f' {key}="{escape(one_line(value))}"' for key, value in element.items() if _ATTRIBUTE.fullmatch(key)
        )
        inside = "".join(write_extensions(element, edit, depth + 1)) if len(element) else ""
        inside = inside or escape(text_of(element), quote=False)
        pieces.append(f"<{name}{attributes}>{inside}</{name}>" if inside else f"<{name}{attributes}/>")
    return pieces


def text_of(element: Element) -> str:
    """An element's text, with that of any HTML that its author forgot to escape."""
    text = element.text or ""
    for child in element:
        text += ("" if ":" in str(child.tag) else "".join(child.itertext())) + (child.tail or "")
    return text.replace("\r", "").strip()
