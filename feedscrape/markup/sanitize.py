"""Making a stranger's HTML safe to publish.

The tree is first edited for sense: addresses, embeds, images. Then nh3, which parses as browsers do, applies an
allow-list. Safety rests on that second step alone.
"""

import re
from functools import cache, lru_cache
from html import escape
from urllib.parse import unquote

import nh3
from lxml import etree

from feedscrape.markup.embeds import is_player, is_speck, settle_embeds
from feedscrape.markup.links import LINK_SCHEMES, resolved, rewrite_addresses, safe_address, srcset_candidates
from feedscrape.markup.parsing import (
    BLOCK_TAGS,
    Element,
    html_to_text,
    inner_html,
    parse_fragment,
    printable,
    remove_all,
)


def _names(text: str) -> set[str]:
    return set(text.split())


_MATH_TAGS = _names(
    "math annotation menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms "
    "mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics"
)
_PLAIN_TAGS = _MATH_TAGS | _names(
    "a b blockquote br caption code dd del dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins li ol p pre q "
    "rp rt ruby s strong sub sup table tbody td tfoot th thead tr ul"
)
_RICH_TAGS = _PLAIN_TAGS | _names(
    "abbr address article aside audio bdi bdo cite col colgroup details dfn div footer header iframe kbd mark "
    "picture samp section small source span strike summary time track tt u var video wbr"
)
_DROPPED_WITH_CONTENT = _names(
    "script style template noscript noembed noframes svg select textarea title annotation-xml"
)
_MATH_ATTRIBUTES = _names(
    "accent accentunder alttext columnalign columnspan depth display displaystyle encoding fence form height "
    "linethickness lspace mathvariant notation rowspan rspace scriptlevel separator stretchy width"
)
_PLAIN_ATTRIBUTES = dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES) | {
    "*": _names("dir id lang"),
    "a": _names("href name"),
    "img": _names("alt src title"),  # a webcomic's second joke is in `title`
    "ol": _names("reversed start type"),
    "li": _names("value"),
    "td": _names("colspan rowspan"),
    "th": _names("colspan rowspan scope"),
}
_RICH_ATTRIBUTES = _PLAIN_ATTRIBUTES | {
    "*": _names("dir id lang title"),
    "img": _names("alt height sizes src srcset width"),
    "source": _names("media sizes src srcset type"),
    "audio": _names("controls loop src"),
    "video": _names("controls height loop muted poster src width"),
    "track": _names("kind label src srclang"),
    "iframe": _names("allowfullscreen height src width"),
    "blockquote": _names("cite"),
    "q": _names("cite"),
    "time": _names("datetime"),
    "details": _names("open"),
    "col": _names("span"),
    "colgroup": _names("span"),
    "code": _names("class"),
    "pre": _names("class"),
}
_SANDBOX = "allow-scripts allow-same-origin allow-popups allow-presentation"
_ADDRESS_ATTRIBUTES = frozenset({"href", "src", "poster", "cite"})
_INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif);base64,")
_CODE_LANGUAGE = re.compile(r"(?<!\S)lang(?:uage)?-[\w+#-]+")
_BLANK_START = re.compile(r"(<pre(?: [^<>]*)?>)\n+")  # each parse would take away one more
# Blocks that are not published, and whose text would otherwise run into their neighbours'.
_WRAPPERS = ("center", "fieldset", "form", "hgroup", "legend", "main", "nav")
_RICH_WRAPPERS = ("address", "article", "aside", "details", "div", "footer", "header", "section", "summary")
# libxml2 implies no `tbody` and gives `source` an end tag, neither of which moves any other element.
_TAG_NAME = re.compile(r"<(?!tbody><tr|/tbody></table|/source)/?[a-z0-9-]+")
_BLANK = " \t\n\ufeff"  # nh3 drops a leading byte order mark
_PASSES = 6  # badly nested tags settle in two or three


@lru_cache(maxsize=4)  # an item often has one text as its summary, its content and its iTunes summary
def sanitize(html: str, base: str | None, *, clean: bool = False, images: bool = True, local: bool = False) -> str:
    """Safe HTML with absolute addresses, which sanitizing again leaves as it is.

    `clean` leaves only plain article markup; `local` keeps `file:` addresses.
    """
    if "<" not in html and "&" not in html:
        return _escaped(html)
    for _ in range(_PASSES):
        root = parse_fragment(html)
        _edit(root, base, clean=clean, images=images, local=local)
        safe = _cleaner(clean, images, local).clean(edited := inner_html(root))
        # The parsed text is printable, so only a reference that libxml2 left alone could make it otherwise.
        safe = printable(safe) if "&#" in edited else safe
        safe = (safe if next(root.iter("pre"), None) is None else _BLANK_START.sub(r"\1", safe)).strip(_BLANK)
        # Where both parsers built the same tree and nh3 took no element away, another pass would change nothing.
        if safe == html or (not clean and _TAG_NAME.findall(safe) == _TAG_NAME.findall(edited)):
            return safe
        html = safe
    # Markup that changes at every parse may mean something else again to a reader's parser.
    return _escaped(html_to_text(html))


def _escaped(text: str) -> str:
    """Text, spelled as nh3 spells it."""
    text = printable(re.sub("[\x0b\x0c]", " ", text)).replace("\r\n", "\n").replace("\r", "\n")
    return escape(text, quote=False).replace("\xa0", "&nbsp;").strip(_BLANK)


@cache
def _cleaner(clean: bool, images: bool, local: bool) -> nh3.Cleaner:
    def allow(tag: str, name: str, value: str) -> str | None:
        if name in _ADDRESS_ATTRIBUTES:
            if (name == "href" and value.startswith("#")) or (tag == "img" and _INLINE_IMAGE.match(value)):
                return value
            if tag == "iframe" and not is_player(value):
                return None
            return safe_address(value, local=local, link=name == "href")
        if name == "class":
            return " ".join(_CODE_LANGUAGE.findall(value)) or None
        return value

    return nh3.Cleaner(
        tags=(_PLAIN_TAGS if clean else _RICH_TAGS) - (set() if images else {"img", "picture"}),
        clean_content_tags=_DROPPED_WITH_CONTENT,
        attributes=_PLAIN_ATTRIBUTES if clean else _RICH_ATTRIBUTES,
        attribute_filter=allow,
        link_rel=None,
        set_tag_attribute_values={"iframe": {"sandbox": _SANDBOX}},
        url_schemes={"http", "https", "data", "file", *LINK_SCHEMES},
    )


def _edit(root: Element, base: str | None, *, clean: bool, images: bool, local: bool) -> None:
    anchors = _keep_anchors(root)

    def rewrite(tag: str, address: str) -> str | None:
        if (tag == "a" and address in anchors) or (tag == "img" and _INLINE_IMAGE.match(address)):
            return address
        return safe_address(resolved(address, base or ""), local=local, link=tag == "a")

    rewrite_addresses(root, rewrite)
    settle_embeds(root, keep_players=not clean)
    nodes = list(root.iter("img", "source", "video", "audio", "script", "span"))
    remove_all([unwanted for node in nodes if (unwanted := _edit_element(node, images=images)) is not None])
    for cell in list(root.iter("td", "th")):
        if next(cell.iterancestors("table"), None) is None:  # nh3 would drop its tags, and run its text into the next
            cell.tag = "div"
    for node in list(root.iter(*_WRAPPERS, *(_RICH_WRAPPERS if clean else ()))):
        if not clean:
            node.tag = "div"
        elif next(node.iterdescendants(*BLOCK_TAGS - {"br"}), None) is None and (len(node) or _own_text(node)):
            node.tag = "p"
        else:
            node.tail = f"\n{node.tail or ''}"


def _own_text(node: Element) -> str:
    return (node.text or "").strip()


def _keep_anchors(root: Element) -> set[str]:
    """The links that lead within the content, as footnotes do. Other ids could clash with a reader's own."""
    wanted = {href for link in root.iter("a") if (href := link.get("href", "")).startswith("#")}
    if not wanted:
        etree.strip_attributes(root, "id", "name")
        return wanted
    wanted_names = {unquote(href[1:]) for href in wanted}
    present = set()
    for node in root.iter():
        for attribute in ("id", "name") if node.tag == "a" else ("id",):
            if (name := node.get(attribute)) in wanted_names:
                present.add(name)
            elif name is not None:
                del node.attrib[attribute]
    return {href for href in wanted if unquote(href[1:]) in present}


def _edit_element(node: Element, *, images: bool) -> Element | None:
    """Returns what is to be removed, if anything."""
    classes = node.get("class", "").split()
    if node.tag == "img":
        return _edit_image(node, images=images, emoji="emoji" in classes or "wp-smiley" in classes)
    if node.tag in {"video", "audio"}:
        node.set("controls", "")  # the page's own controls were scripts
        if not images:
            node.attrib.pop("poster", "")
    elif node.tag == "source" and not images and node.get("src") is None:
        node.tag = "picture"  # which is not published, though the parser may have put text inside it
    elif node.tag == "script" and node.get("type", "").startswith("math/tex"):
        node.tag = "code"
    elif "katex-html" in classes:  # a copy of the MathML beside it, which is gibberish without its style sheet
        return node
    return None


def _edit_image(image: Element, *, images: bool, emoji: bool) -> Element | None:
    if emoji and (alt := image.get("alt")):  # without the page's styles it would be drawn huge
        image.tail = alt + (image.tail or "")
    elif images and not is_speck(image) and (source := image.get("src") or _first_alternative(image)):
        image.set("src", source)
        return None
    # A link or a figure that held only the image goes with it.
    node = image
    while (parent := node.getparent()) is not None and parent.tag in {"a", "figure", "p", "picture"}:
        if node.getnext() is not None or node.getprevious() is not None or (node.tail or "").strip():
            break
        if _own_text(parent):
            break
        node = parent
    return node


def _first_alternative(image: Element) -> str | None:
    """The first address in an image's `srcset`, or else in one of its picture's."""
    sources = (source for picture in image.iterancestors("picture") for source in picture.iter("source"))
    srcset = next(filter(None, (node.get("srcset") for node in (image, *sources))), "")
    return next((address for address, _ in srcset_candidates(srcset)), None)
