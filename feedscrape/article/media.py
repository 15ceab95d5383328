"""Making the pictures, players and formulas that need a script show without one."""

import re
from collections.abc import Sequence
from itertools import islice

from lxml import etree

from feedscrape.markup.links import srcset_candidates
from feedscrape.markup.parsing import Element, remove

WIDEST_USEFUL = 1600  # pixels; a larger rendition only costs the reader's bandwidth

_LAZY_SOURCES = (
    *("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-original-src", "data-echo"),
    *("data-cfsrc", "data-orig-src", "data-img-src", "data-image-src", "data-litespeed-src", "data-ezsrc"),
    *("nitro-lazy-src", "data-actualsrc", "lazy-src", "data-src-cmplz", "data-cookieblock-src", "data-delayed-url"),
)
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set", "nitro-lazy-srcset")
_LAZY = frozenset(_LAZY_SOURCES + _LAZY_SETS)
_PLACEHOLDER = re.compile(
    r"(?:^|[-_.])(?:blank|spacer|placeholder|transparent|pixel|loading|loader|lazy[a-z]*|empty|1x1|1px|gr[ae]y|trans)"
    r"(?:[-_.]?\d[\dx]*)?\.(?:gif|png|svg|jpe?g)$"
)
_SMALLEST_INLINE_PICTURE = 4000  # characters of a data: address; shorter ones are blurred or blank stand-ins
_PICTURE_ADDRESS = re.compile(r"[^\s{}\"]+\.(?:jpe?g|png|webp|gif|avif)(?:\?\S*)?", re.I)
_DESCRIPTOR = re.compile(r"(\d{1,6}(?:\.\d+)?)([wx])")
_NOMINAL_WIDTH = 700  # pixels that "1x" is taken for
_LONGEST_NOTICE = 400  # characters; a `noscript` with more is the page's content, not a plea to enable scripts
_LOOKED_INTO = 12  # elements of a figure or a neighbour
_PLAYERS = {
    "lite-youtube": ("videoid", "https://www.youtube.com/embed/{}"),
    "amp-youtube": ("data-videoid", "https://www.youtube.com/embed/{}"),
    "lite-vimeo": ("videoid", "https://player.vimeo.com/video/{}"),
    "amp-vimeo": ("data-videoid", "https://player.vimeo.com/video/{}"),
}
_CUSTOM_TAGS = frozenset({"amp-img", "amp-anim", "amp-iframe", "amp-video", "amp-audio", *_PLAYERS})
_FRAMES = ("iframe", "video", "audio", "source")
_CONTAINERS = ("noscript", "picture", "figure", "math", "script")


def repair_media(root: Element, lazy_attributes: Sequence[str] = ()) -> None:
    """Give each image and frame its real address in `src`, in place. `lazy_attributes` are tried first."""
    containers: dict[object, list[Element]] = {tag: [] for tag in _CONTAINERS}
    for node in list(root.iter("img", *_FRAMES, *_CONTAINERS, *_CUSTOM_TAGS)):
        if node.tag in _CUSTOM_TAGS:
            _standardize(node)
        if (tag := node.tag) == "img":
            _repair_image(node, lazy_attributes)
        elif tag in containers:
            containers[tag].append(node)
        elif tag in _FRAMES and _may_be_lazy(node, lazy_attributes):
            _repair_frame(node, lazy_attributes)
    for fallback in containers["noscript"]:
        _use_fallback(fallback)
    for picture in containers["picture"]:
        _simplify_picture(picture)
    for figure in containers["figure"]:
        _fill_figure(figure)
    _repair_formulas(containers["math"], containers["script"])


def pixels(node: Element, dimension: str, unknown: int) -> int:
    """The width or height that an element states. Pages write 0 where they do not know it."""
    stated = node.get(dimension, "").removesuffix("px")[:6]
    return (stated.isdecimal() and int(stated)) or unknown


def file_name(address: str) -> str:
    """In lower case, and only its end if it is long."""
    return address.partition("?")[0].rpartition("/")[2][-100:].lower()


def is_placeholder(source: str | None) -> bool:
    if not source or source.isspace() or source.startswith(("about:", "#")):
        return True
    if source.startswith("data:"):
        return len(source) < _SMALLEST_INLINE_PICTURE
    return bool(_PLACEHOLDER.search(file_name(source)[-24:]))


def _standardize(node: Element) -> None:
    tag = str(node.tag)
    if tag in _PLAYERS:
        attribute, template = _PLAYERS[tag]
        if video := node.get(attribute):
            node.clear(keep_tail=True)
            node.tag = "iframe"
            node.set("src", template.format(video))
    elif tag in ("amp-img", "amp-anim"):
        node.tag = "img"
        del node[:]
    else:
        node.tag = tag.removeprefix("amp-")


def _repair_image(image: Element, lazy_attributes: Sequence[str]) -> None:
    source = lazy_set = None
    if _may_be_lazy(image, lazy_attributes):
        source = _lazy_source(image, lazy_attributes)
        if lazy_set := _first(image, _LAZY_SETS):
            image.set("srcset", lazy_set)
    if not source and (lazy_set or is_placeholder(image.get("src"))):
        source = _best_of(image.get("srcset")) or _from_picture(image) or _any_address(image)
    if source:
        image.set("src", source)
        if image.get("srcset", "").startswith("data:"):
            del image.attrib["srcset"]


def _repair_frame(frame: Element, lazy_attributes: Sequence[str]) -> None:
    if (source := _lazy_source(frame, lazy_attributes)) and is_placeholder(frame.get("src")):
        frame.set("src", source)


def _may_be_lazy(node: Element, lazy_attributes: Sequence[str]) -> bool:
    return bool(lazy_attributes) or not _LAZY.isdisjoint(node.keys())


def _lazy_source(node: Element, lazy_attributes: Sequence[str]) -> str | None:
    names = node.keys()
    return _first(node, [name for name in (*lazy_attributes, *_LAZY_SOURCES) if name in names])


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
    return None if picture is None else _from_sources(picture)


def _from_sources(picture: Element) -> str | None:
    source = next(picture.iter("source"), None)
    return None if source is None else _best_of(_first(source, (*_LAZY_SETS, "srcset")))


def _any_address(node: Element) -> str | None:
    """Every lazy loader has its own attribute, so any that names a picture will do."""
    values = (value for name, value in node.items() if name not in ("src", "alt", "title", "class"))
    return next((value for value in values if _PICTURE_ADDRESS.fullmatch(value[:1000])), None)


def _use_fallback(fallback: Element) -> None:
    """Put what a `noscript` holds in the place of its scripted twin."""
    if len(fallback) and len("".join(fallback.itertext()).strip()) > _LONGEST_NOTICE and fallback.find("style") is None:
        fallback.tag = "div"
        return
    real = next(fallback.iter("img", "iframe"), None)
    if real is None or not real.get("src") or fallback.getparent() is None:
        return
    if real.get("width") in ("0", "1") or "display:none" in real.get("style", "").replace(" ", ""):
        return  # a tracker
    for neighbour in (fallback.getprevious(), fallback.getnext()):
        parts = () if neighbour is None or neighbour.tag == "noscript" else islice(neighbour.iter(), _LOOKED_INTO)
        twin = next((part for part in parts if part.tag == real.tag), None)
        if twin is not None and _stands_in(twin, real):
            remove(twin)
            break
    real.tail = None
    fallback.addprevious(real)
    remove(fallback)


def _stands_in(twin: Element, real: Element) -> bool:
    source = twin.get("src", "")
    if is_placeholder(source) or file_name(source) == file_name(real.get("src", "")):
        return True
    return "lazy" in twin.get("class", "") or twin.get("alt") == real.get("alt", "") != ""


def _simplify_picture(picture: Element) -> None:
    """Feed readers ignore a picture's alternatives, so its `img` alone must do."""
    if next(picture.iter("img"), None) is None and (source := _from_sources(picture)):
        etree.SubElement(picture, "img", src=source)
    etree.strip_tags(picture, "source")


def _fill_figure(figure: Element) -> None:
    """Some figures name their picture in an attribute, and leave it to a script to add the image."""
    if next(figure.iter("img", "picture", "table", "pre", "blockquote", *_FRAMES), None) is None:
        source = next(filter(None, map(_any_address, islice(figure.iter(), _LOOKED_INTO))), None)
        if source:
            figure.insert(0, figure.makeelement("img", src=source))


def _repair_formulas(formulas: list[Element], scripts: list[Element]) -> None:
    for formula in formulas:
        # Typesetters follow the MathML with a copy that is legible only under their style sheet.
        holder = formula.getparent()
        copy = None if holder is None else holder.getnext()
        if holder is not None and copy is not None and copy.get("aria-hidden") == "true" and copy.tag == "span":
            remove(copy)
    for script in scripts:
        if script.get("type", "").startswith("math/tex"):
            script.tag = "code"
            script.attrib.clear()
