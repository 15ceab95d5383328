"""Which pictures and players belong with the chosen text."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from feedscrape.article.auto.outline import Flags, Ints, Outline
from feedscrape.article.auto.survey import Survey
from feedscrape.article.media import file_name, pixels
from feedscrape.markup.embeds import is_player, is_speck
from feedscrape.markup.parsing import Element

MEDIA = "img iframe video audio embed object"
ICON = 50  # pixels; nothing this small illustrates
SMALL = 200  # pixels of width; a lead picture is wider
SHORT_NOTE = 700  # characters; with less text than this, a picture may be the point of the page
_LONGEST_CAPTION = 600  # characters
_BULK = 0.8  # of the chosen text: what holds this much is the article's body

_FURNITURE = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|sponsor\w*|promo\w*|banner-?ad|related\w*|recommend\w*|teaser|share|sharing|sharedaddy"
    r"|social(?!-embed)|author\w*|byline|g?ravatar|avatar|newsletter|subscri\w+|comments?|sidebar|outbrain|taboola|logo"
    r"|breadcrumbs?|rating|print|donat\w+)(?![a-z])"
)
_FURNITURE_ADDRESS = re.compile(
    r"gravatar\.com|doubleclick\.net|googlesyndication|googletagmanager|amazon-adsystem|facebook\.com/(?:tr|plugins/like)"
    r"|vgwort\.de|/avatars?/|/ads?/"
)
_ORNAMENT = re.compile(
    r"(?<![a-z])(?:icons?|logos?|avatar|badge|button|btn|sprite|spinner|loading|loader|spacer|blank|placeholder|banner|header)(?![a-z])"
)
_PICTURE_LINK = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg)\b|attachment|/(?:File|Datei|Fichier|Archivo):|^#|^javascript|^$", re.I
)
_COMIC = re.compile(r"comic|(?<![a-z])strips?(?![a-z])")
_CAPTION = re.compile(r"caption|legend|bildunterschrift", re.I)


@dataclass(slots=True)
class Illustrated:
    blocks: Flags  # the chosen text, with the captions
    kept: Ints  # elements
    dropped: Ints


def illustrate(survey: Survey, blocks: Flags, lead_address: str) -> Illustrated:
    page = survey.page
    media = np.flatnonzero(page.tagged(MEDIA))
    kept = _with_text(survey, blocks, media, lead_address) if blocks.any() and len(media) else []
    if not any(pixels(page.nodes[place], "width", SMALL) >= SMALL for place in kept):
        short = survey.size[blocks].sum() < SHORT_NOTE
        kept += main_pictures(page, lead_address, short=short)
    chosen = np.array(kept, np.intp)
    return Illustrated(blocks | _captions(survey, blocks, kept), chosen, np.setdiff1d(media, chosen))


def main_pictures(page: Outline, lead_address: str, *, short: bool) -> list[int]:
    """The strip of a webcomic, or on a page with little text the picture that it exists to show."""
    strips, scored = [], []
    aside = page.inside(page.tagged("nav aside footer"))
    for place in np.flatnonzero(page.tagged("img") & ~aside[page.enter]).tolist():
        image = page.nodes[place]
        source = image.get("src", "")
        above = image.getparent()
        named = _COMIC.search(f"{_names(image)} {_names(above)} {source.rpartition('/')[0][-12:]}")
        if not (named or short) or not source or _is_ornament(image):
            continue
        width = pixels(image, "width", 0)
        if 0 < width < SMALL or _is_furniture(image, 3):
            continue
        is_lead = _same_picture(source, lead_address)
        if named and not _leads_away(image):
            strips.append(place)
        elif named or is_lead or not _leads_away(image):
            scored.append((is_lead, bool(named), width, bool(image.get("title")), -place))
    if strips:
        # A tall strip comes in several parts, side by side in the markup.
        return [place for place in strips if page.parent[place] == page.parent[strips[0]]]
    return [-max(scored)[-1]] if scored else []


def _with_text(survey: Survey, blocks: Flags, media: Ints, lead_address: str) -> list[int]:
    page = survey.page
    chosen = np.flatnonzero(blocks)
    start, end = page.first[chosen[0]], page.last[chosen[-1]]
    text = page.block_totals(survey.size * blocks)
    several = page.end - page.begin > 1
    body = np.flatnonzero((text >= _BULK * text[0]) & (several | (page.depth == 0)))[-1]
    opening = min(start, page.first[survey.headline]) if survey.headline >= 0 else start
    article = page.common_ancestor(min(opening, page.enter[body]), end)
    # For each element: the largest one around it with none of the chosen text, and the smallest with any text.
    branch = page.nearest(text[page.parent] > 0)
    host = page.nearest(page.end > page.begin)
    sizes = page.block_totals(survey.size)
    in_sentence = np.isin(page.run[page.enter[media]], page.run[page.first[chosen]])
    steps = page.enter[media]
    nearby = (steps > page.enter[article]) & (steps < max(end, page.leave[body]))

    kept, leads = [], []
    unchosen = np.append(page.first[~blocks], len(page.size))
    for place, step, inline in zip(*(column[nearby].tolist() for column in (media, steps, in_sentence)), strict=True):
        node = page.nodes[place]
        if not _is_shown(node, inline=inline):
            continue
        if inline:
            kept.append(place)
            continue
        if _is_furniture(node, page.depth[place] - page.depth[branch[place]]):
            continue
        has_own_text = text[host[place]] == 0
        if node.tag == "img" and _leads_away(node) and (has_own_text or step > end) and not _is_figure(node):
            continue
        if step > end:
            # Pictures may close an article, but not once other matter has begun.
            between = unchosen[unchosen.searchsorted(end) : unchosen.searchsorted(page.enter[branch[place]])]
            if len(between) == 0 or (
                kept and page.parent[branch[place]] == page.parent[branch[kept[-1]]] and _is_figure(node)
            ):
                if sizes[branch[place]] == 0 or _is_figure(node):
                    kept.append(place)
        elif step > start or step > max(opening, page.enter[body]):
            kept.append(place)
        elif _may_lead(node) and (
            step > opening
            or _same_picture(node.get("src", ""), lead_address)
            or (page.depth[article] > 0 and _is_figure(node))
        ):
            leads.append(place)
    declared = [place for place in leads if _same_picture(page.nodes[place].get("src", ""), lead_address)]
    return _distinct(page, (declared or leads)[:1] + kept, set(media[in_sentence].tolist()))


def _distinct(page: Outline, places: list[int], inline: set[int]) -> list[int]:
    """Pages repeat a picture for other screen sizes and for their lightboxes."""
    seen: dict[object, int] = {}
    for place in places:
        source = page.nodes[place].get("src", "")
        plain = source.partition("?")[0]
        key = plain if _PICTURE_LINK.search(plain) else source
        seen.setdefault(place if place in inline or not source else key, place)
    return list(seen.values())


def _captions(survey: Survey, blocks: Flags, kept: list[int]) -> Flags:
    page = survey.page
    captions = np.zeros(len(blocks), bool)
    if not kept:
        return captions
    in_figcaption = page.inside(page.tagged("figcaption"))[page.first]
    for frame in set(page.nearest(page.end > page.begin)[kept].tolist()):
        span = slice(page.begin[frame], page.end[frame])
        if survey.size[span].sum() > _LONGEST_CAPTION or blocks[span].any():
            continue
        for block in range(span.start, span.stop):
            if in_figcaption[block] or _CAPTION.search(page.nodes[page.owner[block]].get("class", "")):
                captions[block] = True
                break
    return captions


def _names(node: Element | None) -> str:
    return "" if node is None else f"{node.get('class', '')} {node.get('id', '')}"[:200].lower()


def _is_shown(node: Element, *, inline: bool) -> bool:
    source = node.get("src") or node.get("data") or ""
    if node.tag in ("video", "audio"):
        return bool(source or any(part.get("src") for part in node.iter("source")))
    if (
        not source
        or source.startswith(("about:", "javascript:"))
        or is_speck(node)
        or _FURNITURE_ADDRESS.search(source[:200])
    ):
        return False
    if source.startswith("data:") and len(source) < 4000:
        return False
    if node.tag == "iframe" and is_player(source):
        return True
    return inline or min(pixels(node, "width", SMALL), 2 * pixels(node, "height", SMALL)) > ICON


def _is_furniture(node: Element, levels: int) -> bool:
    """Whether it, or one of so many ancestors, is named as part of the site rather than of an article."""
    around = (node, *islice(node.iterancestors(), levels))
    return any(part.tag in ("nav", "footer") or _FURNITURE.search(_names(part)) for part in around)


def _is_ornament(image: Element) -> bool:
    name = file_name(image.get("src", ""))[-100:].lower()
    return (
        name.endswith(".svg")
        or bool(_ORNAMENT.search(f"{name} {image.get('id', '')}"))
        or not _is_shown(image, inline=False)
    )


def _is_figure(node: Element) -> bool:
    return any(
        above.tag == "figure" or _CAPTION.search(name := above.get("class", "")) or "gallery" in name
        for above in islice(node.iterancestors(), 4)
    )


def _may_lead(node: Element) -> bool:
    if node.tag != "img":
        return node.tag == "video" or is_player(node.get("src", ""))
    name = file_name(node.get("src", ""))[-100:].lower()
    return (
        pixels(node, "width", SMALL) >= SMALL
        and not name.endswith(".svg")
        and "icon" not in name
        and "logo" not in name
    )


def _leads_away(image: Element) -> bool:
    """Whether it is a link to another page, as a teaser's picture is, rather than to a larger copy."""
    link = next(image.iterancestors("a"), None)
    return link is not None and not _PICTURE_LINK.search(link.get("href", ""))


def _same_picture(one: str, other: str) -> bool:
    """Renditions of one picture mostly differ only in the end of their file names."""
    stems = sorted(
        (re.sub(r"(?:-\d+x\d+|-scaled)?\.\w+$", "", file_name(address)[-200:]) for address in (one, other)), key=len
    )
    return stems[0] != "" and (stems[0] == stems[1] or (len(stems[0]) > 7 and stems[0] in stems[1]))
