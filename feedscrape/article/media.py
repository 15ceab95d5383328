"""Making the pictures and embeds that need a script show without one."""

import re
from collections.abc import Sequence

from lxml import etree

from feedscrape.markup.links import srcset_candidates
from feedscrape.markup.parsing import Element, remove

WIDEST_USEFUL = 1600  # pixels; a larger rendition only costs the reader's bandwidth

_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-original-src", "data-echo"),
    *("data-cfsrc", "data-orig-src", "data-img-src", "data-image-src", "data-litespeed-src", "data-ezsrc"),
    *("nitro-lazy-src", "data-actualsrc", "lazy-src"),
)
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set", "nitro-lazy-srcset")
_PLACEHOLDER = re.compile(
    r"about:|#|(?:.*/)?(?:[^/]*[-_.])?"
    r"(?:blank|spacer|placeholder|transparent|pixel|loading|loader|lazy\w*|empty|1x1|1px|gr[ae]y|trans)"
    r"(?:[-_.][^/]*)?\.(?:gif|png|svg|jpe?g)(?:\?.*)?$",
    re.I,
)
_SMALLEST_INLINE_PICTURE = 4000  # characters of a data: address; shorter ones are blurred or blank stand-ins
_PICTURE_ADDRESS = re.compile(r"[^\s{}\"]+\.(?:jpe?g|png|webp|gif|avif)(?:\?\S*)?", re.I)
_DESCRIPTOR = re.compile(r"(\d{1,6}(?:\.\d+)?)([wx])")
_NOMINAL_WIDTH = 700  # pixels that "1x" is taken for
_PLAYERS = {
    "lite-youtube": ("videoid", "https://www.youtube.com/embed/{}"),
    "amp-youtube": ("data-videoid", "https://www.youtube.com/embed/{}"),
    "lite-vimeo": ("videoid", "https://player.vimeo.com/video/{}"),
    "amp-vimeo": ("data-videoid", "https://player.vimeo.com/video/{}"),
}
_AMP_TAGS = ("amp-img", "amp-anim", "amp-iframe", "amp-video", "amp-audio")


def repair_media(root: Element, lazy_attributes: Sequence[str] = ()) -> None:
    """Give each image and frame its real address in `src`, in place. `lazy_attributes` are tried first."""
    for node in list(root.iter(*_AMP_TAGS, *_PLAYERS)):
        _standardize(node)
    for image in root.iter("img"):
        _repair_image(image, lazy_attributes)
    for frame in root.iter("iframe", "video", "audio", "source"):
        if _is_placeholder(frame.get("src")) and (source := _first(frame, (*lazy_attributes, *_LAZY_SOURCES))):
            frame.set("src", source)
    for fallback in list(root.iter("noscript")):
        _use_fallback(fallback)
    # Each picture's `img` now has an address of its own, and feed readers ignore the alternatives.
    for picture in list(root.iter("picture")):
        etree.strip_tags(picture, "source")


def pixels(node: Element, dimension: str, unknown: int) -> int:
    """The width or height that an element states."""
    stated = node.get(dimension, "").removesuffix("px")[:6]
    return int(stated) if stated.isdecimal() else unknown


def file_name(address: str) -> str:
    return address.partition("?")[0].rpartition("/")[2]


def _standardize(node: Element) -> None:
    tag = str(node.tag)
    if tag in _PLAYERS:
        attribute, template = _PLAYERS[tag]
        video = node.get(attribute)
        if video:
            node.clear(keep_tail=True)
            node.tag = "iframe"
            node.set("src", template.format(video))
    elif tag in ("amp-img", "amp-anim"):
        node.tag = "img"
        del node[:]
    else:
        node.tag = tag.removeprefix("amp-")


def _repair_image(image: Element, lazy_attributes: Sequence[str]) -> None:
    names = image.keys()
    if lazy_set := next((image.get(name) for name in _LAZY_SETS if name in names), None):
        image.set("srcset", lazy_set)
    source = _first(image, [name for name in (*lazy_attributes, *_LAZY_SOURCES) if name in names])
    if not source and (lazy_set or _is_placeholder(image.get("src"))):
        source = _best_of(image.get("srcset")) or _from_picture(image) or _any_address(image)
    if source:
        image.set("src", source)
        if image.get("srcset", "").startswith("data:"):
            del image.attrib["srcset"]


def _is_placeholder(source: str | None) -> bool:
    if not source or source.isspace():
        return True
    if source.startswith("data:"):
        return len(source) < _SMALLEST_INLINE_PICTURE
    return bool(_PLACEHOLDER.match(file_name(source)[-100:]))


def _first(node: Element, names: Sequence[str]) -> str | None:
    """The first of these attributes that holds an address, rather than a flag or a template."""
    for name in names:
        value = node.get(name, "").strip()
        if ("." in value or "/" in value) and "{" not in value and not value.startswith("data:"):
            return value
    return None


def _best_of(srcset: str | None) -> str | None:
    """The widest rendition that is of use, or else the least wide."""
    widths = {}
    for address, descriptor in srcset_candidates(srcset or ""):
        if not address.startswith("data:"):
            size = _DESCRIPTOR.match(descriptor)
            widths[address] = float(size[1]) * (_NOMINAL_WIDTH if size[2] == "x" else 1) if size else _NOMINAL_WIDTH
    return max(widths, key=lambda a: widths[a] if widths[a] <= WIDEST_USEFUL else -widths[a], default=None)


def _from_picture(image: Element) -> str | None:
    picture = next(image.iterancestors("picture"), None)
    source = None if picture is None else picture.find(".//source")
    return None if source is None else _best_of(_first(source, (*_LAZY_SETS, "srcset")))


def _any_address(image: Element) -> str | None:
    """Every lazy loader has its own attribute, so any that names a picture will do."""
    values = (value for name, value in image.items() if name not in ("src", "alt", "title", "class"))
    return next((value for value in values if _PICTURE_ADDRESS.fullmatch(value[:1000])), None)


def _use_fallback(fallback: Element) -> None:
    """Put the image or frame of a `noscript` in the place of its scripted twin."""
    real = next(fallback.iter("img", "iframe"), None)
    if real is None or not (source := real.get("src")) or fallback.getparent() is None:
        return
    if real.get("width") in ("0", "1") or "display:none" in real.get("style", "").replace(" ", ""):
        return  # a tracker
    for neighbour in (fallback.getprevious(), fallback.getnext()):
        twin = None if neighbour is None else next(neighbour.iter(str(real.tag)), None)
        if twin is None:
            continue
        if _is_placeholder(twin.get("src")):
            remove(twin)
            break
        if file_name(twin.get("src", "")) == file_name(source) or (
            len(alt := twin.get("alt", "")) > 0 and alt == real.get("alt")
        ):
            remove(twin)
            break
    real.tail = None
    fallback.addprevious(real)
    remove(fallback)
