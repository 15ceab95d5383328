"""Finding a page's article with no rules."""

import re
from collections.abc import Callable
from itertools import islice

import numpy as np
from lxml import etree

from feedscrape.article.auto import model
from feedscrape.article.auto.choosing import choose_blocks
from feedscrape.article.auto.clues import Clues
from feedscrape.article.auto.columns import around
from feedscrape.article.auto.illustrations import illustrate, main_pictures
from feedscrape.article.auto.narrowing import narrow
from feedscrape.article.auto.outline import Flags, Outline, flagged, outline, some
from feedscrape.article.auto.pruning import prune
from feedscrape.article.auto.survey import Survey, survey
from feedscrape.article.auto.unshown import declared_body, scripted_body
from feedscrape.article.walls import LONGEST_STUB, PAYWALL, SHORTEST_BLOCK, block_hash, has_challenge_markup, is_frame
from feedscrape.items import Hints, Page
from feedscrape.markup.parsing import Element, part_of

_NEVER_READ = ("script", "style", "template", "noscript", "svg", "select", "textarea", "title", "meta", "link")
_CONTENT_TAGS = ("article", "main", "blockquote", "figure")
_MOST_ELEMENTS = 200_000  # no article has as many, and each costs up to 4 kB of memory
_CONVINCING = 0.5  # probability
_NOTICE_WITHIN = 4  # blocks after the text
_BINARY_SAMPLE = 2000  # characters
_BINARY_SHARE = 0.07  # of the sample
_UNDECODED = re.compile("[\x7f-\x9f\ufffd]")


def find_content(
    root: Element, source: Page, clues: Clues, hints: Hints, repair: Callable[[Element], None]
) -> Element | None:
    """Cut the page down to its article and return the element that holds it; None if there is none.

    `repair` makes the media of what is left of the page show without scripts.
    """
    if has_challenge_markup(root):
        return None  # and the markup stays, to say why
    narrow(clues)
    repair(root)
    page = outline_page(root)
    if page is None:
        return declared_body(clues)
    if not len(page.first):
        return _without_text(page, source, clues)
    measured = survey(page, clues)
    template = _template_blocks(measured, hints)
    chances = model.shipped().chances(measured, template)
    if some(template) and chances.max() < _CONVINCING:
        # The page has nothing of its own. Its text is needed to tell that it is a wall.
        template[:] = False
        chances = model.shipped().chances(measured, template)
    blocks = choose_blocks(measured, chances, template, is_discussion=clues.is_discussion)
    if (body := declared_body(clues, measured.size[blocks].sum())) is not None:
        return body
    _add_paywall_notice(measured, blocks)
    media = illustrate(measured, blocks, clues)
    if not len(media.kept) and is_frame(map(page.text, flagged(media.blocks))):
        body = scripted_body(source, clues)
        if body is not None or not some(media.blocks):
            return body
    return prune(measured.page, media.blocks, media.kept, media.dropped)


def outline_page(root: Element) -> Outline | None:
    """Strip what is never part of an article, and outline the rest. None if this is no web page."""
    body = part_of(root, "body")
    if body is None:
        return None
    for part in filter(len, list(body.iter("nav", "footer", "svg"))):
        # One that is never closed holds the rest of the page; a quotation's footer names its source.
        holds_article = next(part.iter("h1", "article", "main"), None) is not None
        if part.tag == "svg":
            if holds_article:  # the others are stripped below
                part.tag = "div"
        elif not holds_article and (part.tag == "nav" or _is_sites_footer(part)):
            del part[:]
    etree.strip_elements(body, *_NEVER_READ, with_tail=False)
    nodes = list(islice(body.iter(), _MOST_ELEMENTS))
    if len(nodes) == _MOST_ELEMENTS:
        return None
    page = outline(nodes)
    return None if _is_binary(page.data) else page


def _is_sites_footer(footer: Element) -> bool:
    return next(footer.iterancestors(*_CONTENT_TAGS), None) is None and "footnotes" not in footer.get("class", "")


def _without_text(page: Outline, source: Page, clues: Clues) -> Element | None:
    if (declared := declared_body(clues)) is not None:
        return declared
    pictures = np.array(main_pictures(page, clues.image, short=True), np.intp)
    return prune(page, np.zeros(0, bool), pictures, pictures[:0]) if len(pictures) else scripted_body(source, clues)


def _is_binary(data: bytes) -> bool:
    sample = data[:_BINARY_SAMPLE].decode(errors="ignore")
    return len(_UNDECODED.findall(sample)) > _BINARY_SHARE * len(sample)


def _template_blocks(measured: Survey, hints: Hints) -> Flags:
    template = np.zeros(len(measured.size), bool)
    if hints.repeated:
        page = measured.page
        # Headings, code and data recur in real articles.
        plain = ~page.begins_under("h2 h3 h4 h5 h6 pre table")
        for block in flagged(plain & (measured.size > SHORTEST_BLOCK / 2)).tolist():
            template[block] = block_hash(page.text(block)) in hints.repeated
    return template


def _add_paywall_notice(measured: Survey, blocks: Flags) -> None:
    """Without the notice that cuts it off, a stub would pass for a short article."""
    if some(blocks) and measured.size[blocks].sum() < LONGEST_STUB:
        follows = around(blocks.astype(float), _NOTICE_WITHIN)[0] > 0
        for block in flagged(follows & ~blocks).tolist():
            blocks[block] = PAYWALL.search(measured.page.text(block)) is not None
