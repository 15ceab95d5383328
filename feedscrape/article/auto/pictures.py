"""What an image's or a player's own markup says about its purpose."""

import re
from itertools import islice

from feedscrape.article.media import file_name, is_placeholder, pixels
from feedscrape.markup.embeds import is_player, is_speck
from feedscrape.markup.parsing import Element

ICON = 50  # pixels of width; nothing this small illustrates
SMALL = 200  # pixels of width; a lead picture is wider

_NAME_PART = re.compile("[a-z0-9]+")
_FURNITURE = frozenset(
    {"ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "promo", "outbrain", "taboola"}
    | {"related", "relatedposts", "recommended", "recommendations", "teaser", "sharing", "sharedaddy"}
    | {"author", "authors", "byline", "avatar", "gravatar", "newsletter", "subscribe", "subscription", "comment"}
    | {"comments", "sidebar", "logo", "breadcrumb", "breadcrumbs", "rating", "donate", "donation"}
)
_FURNITURE_ADDRESSES = (
    *("gravatar.com", "doubleclick.net", "googlesyndication", "googletagmanager", "amazon-adsystem", "vgwort.de"),
    *("facebook.com/tr", "facebook.com/plugins/like", "/avatar/", "/avatars/", "/ads/"),
)
_ORNAMENTS = frozenset(
    {
        "icon",
        "icons",
        "logo",
        "logos",
        "avatar",
        "badge",
        "button",
        "btn",
        "sprite",
        "spinner",
        "banner",
        "header",
        "svg",
    }
)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.I)
_PICTURE_PAGE = re.compile(r"attachment|/wiki/[^/:]+:|^#|^javascript|^$")
_RENDITION = re.compile(r"(?:-\d+x\d+|-scaled)?\.\w+$")
_SHORTEST_STEM = 8  # characters of a file name that mean something when found inside another
_HELD_PLAYER = re.compile(r"www\.youtube(?:-nocookie)?\.com/embed/[\w-]{11}|player\.vimeo\.com/video/\d+")
_CAPTION = re.compile("caption|legend|bildunterschrift")


def is_shown(node: Element, *, inline: bool) -> bool:
    """Whether there is something to see. Within a sentence, even a tiny image may be a word."""
    source = node.get("src") or node.get("data") or ""
    if (tag := node.tag) in ("video", "audio"):
        return bool(source or any(part.get("src") for part in node.iter("source")))
    if is_placeholder(source) or source.startswith("javascript:") or is_speck(node):
        return False
    if any(map(source[:120].__contains__, _FURNITURE_ADDRESSES)):
        return False
    if inline or (tag == "iframe" and is_player(source)):
        return True
    return min(pixels(node, "width", SMALL), 2 * pixels(node, "height", SMALL)) > ICON


def is_furniture(node: Element, levels: int) -> bool:
    """Whether it, or one of so many ancestors, is named as part of the site rather than of an article."""
    names = " ".join(map(_names, (node, *islice(node.iterancestors(), levels))))
    return not _FURNITURE.isdisjoint(_NAME_PART.findall(names))


def is_ornament(image: Element) -> bool:
    names = _NAME_PART.findall(f"{file_name(image.get('src', ''))} {image.get('id', '')}")
    return not _ORNAMENTS.isdisjoint(names) or not is_shown(image, inline=False)


def is_portrait(image: Element, label: str) -> bool:
    """Whether it shows the author, whose name is both its description and the text beside it."""
    name = image.get("alt", "").strip()
    return 0 < name.count(" ") < 3 and name.istitle() and name in label and not is_figure(image)


def reveal_player(node: Element) -> bool:
    """Turn an element that keeps a player's address until the reader consents into that player."""
    found = _HELD_PLAYER.search(" ".join(node.values())[:2000].replace("\\/", "/"))
    if found:
        node.clear(keep_tail=True)
        node.tag = "iframe"
        node.set("src", f"https://{found[0]}")
    return found is not None


def is_figure(node: Element) -> bool:
    return any(
        above.tag == "figure" or is_named_caption(above) or "gallery" in above.get("class", "")
        for above in islice(node.iterancestors(), 4)
    )


def is_named_caption(node: Element) -> bool:
    return bool(_CAPTION.search(node.get("class", "").lower()))


def is_named_strip(image: Element) -> bool:
    parent = image.getparent()
    folder = image.get("src", "")[:300].rpartition("/")[0].rpartition("/")[2]
    names = f"{_names(image)} {'' if parent is None else _names(parent)} {folder}"
    return "comic" in names or image.get("id") == "strip" or folder == "strips"


def may_lead(node: Element) -> bool:
    if node.tag != "img":
        return node.tag == "video" or is_player(node.get("src", ""))
    name = file_name(node.get("src", ""))
    return pixels(node, "width", SMALL) >= SMALL and not any(part in name for part in (".svg", "icon", "logo"))


def leads_away(image: Element) -> bool:
    """Whether it is a link to another page, as a teaser's picture is, rather than to a larger copy."""
    link = next(image.iterancestors("a"), None)
    if link is None:
        return False
    address = link.get("href", "")
    return not (_PICTURE_FILE.search(address) or _PICTURE_PAGE.search(address))


def identity(node: Element) -> str:
    """The same for a picture's renditions."""
    source = node.get("src", "")
    path = source.partition("?")[0]
    return _RENDITION.sub("", path[-200:]) if _PICTURE_FILE.search(path[-6:]) else source


def same_picture(one: str, other: str) -> bool:
    """Looser than `identity`: a page's declared picture often comes from another host or folder."""
    shorter, longer = sorted((_RENDITION.sub("", file_name(address)) for address in (one, other)), key=len)
    return shorter == longer != "" or (len(shorter) >= _SHORTEST_STEM and shorter in longer)


def _names(node: Element) -> str:
    return f"{node.get('class', '')} {node.get('id', '')}"[:200].lower()
