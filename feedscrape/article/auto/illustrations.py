"""Which pictures and players belong with the chosen text, and what becomes of their captions."""

import re
from dataclasses import dataclass

import numpy as np

from feedscrape.article.auto import pictures
from feedscrape.article.auto.clues import Clues
from feedscrape.article.auto.outline import Flags, Ints, Outline, flagged, some
from feedscrape.article.auto.pictures import SMALL
from feedscrape.article.auto.survey import Survey
from feedscrape.article.media import pixels

MEDIA = "img iframe video audio embed object"
SHORT_NOTE = 700  # characters; with less text than this, a picture may be the point of the page
_LONGEST_CAPTION = 700  # characters, with the credit
_BULK = 0.8  # of the chosen text: what holds this much is the article's body
_CREDIT = re.compile(
    r"©|\(c\)|\b(?:(?:ph|f)otos?|photograph|bild|image|picture|credits?|fot|quelle|copyright)"
    r"\w? ?(?::|by\b|courtesy|via\b|/)"
    r"|\b(?:getty|reuters|afp|dpa|imago|shutterstock|istock|alamy|unsplash|pixabay|adobe ?stock|ap photo)",
    re.I,
)


@dataclass(slots=True)
class Illustrated:
    blocks: Flags  # the chosen text, with the captions
    kept: Ints  # elements
    dropped: Ints


def illustrate(survey: Survey, blocks: Flags, clues: Clues) -> Illustrated:
    page = survey.page
    media = page.tagged(MEDIA)
    kept = _with_text(survey, blocks, flagged(media), clues.image) if some(blocks) and some(media) else []
    if not any(pixels(page.nodes[place], "width", SMALL) >= SMALL for place in kept):
        short = survey.size[blocks].sum() < SHORT_NOTE
        kept += main_pictures(page, clues.image, short=short) or _declared_lead(page, blocks, clues.image)
    kept += _held_players(page, blocks)
    media[kept] = False
    captions = _place_captions(survey, blocks, kept, is_news=clues.is_news)
    return Illustrated(blocks | captions, np.array(kept, np.intp), flagged(media))


def main_pictures(page: Outline, lead_address: str, *, short: bool) -> list[int]:
    """The strip of a webcomic, or on a page with little text the picture that it exists to show."""
    strips, scored = [], []
    aside = page.under("nav aside footer")
    for place in flagged(page.tagged("img") & ~aside[page.enter]).tolist():
        image = page.nodes[place]
        named = pictures.is_named_strip(image)
        if not (named or short) or pictures.is_ornament(image):
            continue
        width = pixels(image, "width", 0)
        if 0 < width < SMALL or pictures.is_furniture(image, 3):
            continue
        is_lead = pictures.same_picture(image.get("src", ""), lead_address)
        if named and not pictures.leads_away(image):
            strips.append(place)
        elif named or is_lead or not pictures.leads_away(image):
            scored.append((is_lead, named, width, bool(image.get("title")), -place))
    if strips:
        # A tall strip comes in several parts, side by side in the markup.
        return [place for place in strips if page.parent[place] == page.parent[strips[0]]]
    return [-max(scored)[-1]] if scored else []


def _declared_lead(page: Outline, blocks: Flags, lead_address: str) -> list[int]:
    """The picture that the page names as its own, where that stands above the article's element."""
    if lead_address and some(blocks):
        for place in flagged(page.tagged("img") & (page.enter < page.first[blocks.argmax()])).tolist():
            image = page.nodes[place]
            is_lead = pictures.same_picture(image.get("src", ""), lead_address) and pictures.may_lead(image)
            if is_lead and not (pictures.is_ornament(image) or pictures.leads_away(image)):
                return [place]
    return []


def _with_text(survey: Survey, blocks: Flags, media: Ints, lead_address: str) -> list[int]:
    page = survey.page
    chosen = flagged(blocks)
    start, end = int(page.first[chosen[0]]), int(page.last[chosen[-1]])
    text = page.block_totals(survey.size * blocks)
    holds_bulk = (text >= _BULK * text[0]) & ~page.tagged(
        "p pre li td ul ol table blockquote span a em i strong b other"
    )
    body = flagged(holds_bulk)[-1]
    opening = min(start, page.first[survey.headline]) if survey.headline >= 0 else start
    article = page.common_ancestor(min(opening, page.enter[body]), end)
    media = media[(page.enter[media] > page.enter[article]) & (page.enter[media] < max(end, page.leave[body]))]
    # For each: the largest element around it with none of the chosen text, and the smallest with any text.
    branch = page.nearest(text[page.parent] > 0)[media]
    frame = page.nearest(page.end > page.begin)[media]
    steps = page.enter[media]
    inline = page.in_runs_of(blocks)[steps]
    # Pictures may close an article, but not once other matter than their captions has begun.
    other_matter = flagged(~blocks & (page.first > end) & ~page.begins_under("figure"))
    closed = page.first[other_matter[0]] if len(other_matter) else len(page.size)

    # A picture beside a linked headline is a teaser's; one that is alone in its figure is nobody's but the author's.
    linked = survey.linked_within > survey.size_within / 2
    labelled = (text[frame] == 0) & (linked[frame] | ~page.tagged("figure")[frame])
    after = steps > end
    in_body = inline | (steps > min(start, max(opening, page.enter[body])))
    stray = after & (page.leave[branch] > closed)

    kept: list[int] = []
    leads = []
    for order in flagged(steps <= max(closed, end)).tolist():
        place = int(media[order])
        node = page.nodes[place]
        if not pictures.is_shown(node, inline=inline[order]):
            continue
        declared = bool(lead_address) and not kept and pictures.same_picture(node.get("src", ""), lead_address)
        if not (inline[order] or declared) and (
            ((labelled[order] or after[order]) and pictures.leads_away(node))
            or (stray[order] and not pictures.is_figure(node))
            or pictures.is_furniture(node, page.depth[place] - page.depth[branch[order]])
        ):
            continue
        if steps[order] < start and pictures.is_portrait(node, page.text(min(page.begin[place], chosen[0]))):
            continue
        if in_body[order]:
            kept.append(place)
        elif pictures.may_lead(node) and (declared or steps[order] > opening or (article and pictures.is_figure(node))):
            leads.append((not declared, place))
    return _distinct(page, [place for _, place in sorted(leads)[:1]] + kept, set(media[inline].tolist()))


def _held_players(page: Outline, blocks: Flags) -> list[int]:
    """Players between paragraphs that are, so far, only an attribute of an element with no text."""
    chosen = page.first[blocks]
    if not len(chosen):
        return []
    empty = page.tagged("div") & (page.end == page.begin) & (page.enter > chosen[0]) & (page.enter < chosen[-1])
    if page.has("iframe"):
        empty &= page.counts(page.tagged("iframe")) == 0
    return [place for place in flagged(empty).tolist() if pictures.reveal_player(page.nodes[place])]


def _distinct(page: Outline, places: list[int], inline: set[int]) -> list[int]:
    """Pages repeat a picture for other screen sizes and for their lightboxes."""
    seen: dict[object, int] = {}
    for place in places:
        seen.setdefault(place if place in inline else pictures.identity(page.nodes[place]) or place, place)
    return list(seen.values())


def _place_captions(survey: Survey, blocks: Flags, kept: list[int], *, is_news: bool) -> Flags:
    """Choose the captions that are the author's own words. A press photo's becomes the `title` of its image."""
    page = survey.page
    captions = np.zeros(len(blocks), bool)
    if not kept:
        return captions
    in_figcaption = page.begins_under("figcaption")
    frames = page.nearest(page.end > page.begin)[kept].tolist()
    for frame, place in dict(zip(reversed(frames), reversed(kept), strict=True)).items():
        span = range(page.begin[frame], page.end[frame])
        if len(span) > 6 or survey.size_within[frame] > _LONGEST_CAPTION or some(blocks[span.start : span.stop]):
            continue
        lines = [b for b in span if in_figcaption[b] or pictures.is_named_caption(page.nodes[page.owner[b]])]
        caption = " ".join(dict.fromkeys(map(page.text, lines)))
        image = page.nodes[place]
        if not (is_news or _CREDIT.search(caption)) or image.tag != "img":
            captions[lines] = True
        elif caption:
            image.set("title", caption)
    return captions
