"""Cutting a page's own markup down to the chosen blocks and media."""

import numpy as np
from lxml import etree

from feedscrape.article.auto.outline import BREAKING, Flags, Ints, Outline, flagged, some
from feedscrape.markup.parsing import Element

# Anything else, such as a list item or a heading, needs what is around it to make sense.
_CONTAINERS = frozenset({"div", "article", "section", "main"})
_SHORTEST_PARAGRAPH = 80  # characters
_GONE = "pruned-element"


def prune(page: Outline, blocks: Flags, media: Ints, unwanted: Ints) -> Element:
    """Remove all but these blocks and media elements; return the smallest element that holds them."""
    in_wanted_run, written = page.in_runs_of(blocks), page.size.astype(bool)
    stays, stray = in_wanted_run & written, ~in_wanted_run & written
    stays[page.enter[media]] = True
    first, last = flagged(stays)[[0, -1]]
    top = _container(page, page.common_ancestor(first, last), blocks)
    within = (page.enter > page.enter[top]) & (page.leave < page.leave[top])
    holds = page.totals(stays) > 0

    # Line breaks, rules, empty cells and a video's sources have no text, and still belong to the article.
    is_media = np.zeros(len(page.nodes), bool)
    is_media[media] = True
    cells, rules = page.tagged("td th"), page.tagged("hr") & (page.enter > first) & (page.enter < last)
    belongs = in_wanted_run[page.enter] | is_media[page.parent] | cells | rules
    goes = ~holds & holds[page.parent] & ((page.totals(stray) > 0) | ~belongs)
    goes[unwanted] = ~holds[unwanted]  # the parser puts the text after an `embed` inside it
    goes &= within
    # A cell keeps its columns in line; a block between two runs of bare text keeps them apart.
    parts_text = goes & page.tagged(BREAKING) & ~cells & in_wanted_run[page.leave] & (page.enter > first)

    erased = stray & holds[page.holder]
    for node in page.elements(erased[page.enter]):
        node.text = None
    for node in page.elements(erased[page.leave]):
        node.tail = None
    for node in page.elements(goes & cells | parts_text):
        node.clear(keep_tail=True)
    _rename(page, parts_text, "br")
    _rename(page, goes & ~cells & ~parts_text, _GONE)
    # In one pass: removing them one by one would join their tails over and over.
    etree.strip_elements(page.nodes[top], _GONE, with_tail=False)
    _restyle(page, blocks, holds & within)
    return page.nodes[top]


def _container(page: Outline, place: int, blocks: Flags) -> int:
    while place and page.nodes[place].tag not in _CONTAINERS:
        if page.nodes[place].tag in ("td", "li", "dd") and blocks[page.begin[place] : page.end[place]].sum() > 1:
            page.nodes[place].tag = "div"  # a cell of the page's layout
            break
        place = page.parent[place]
    return place


def _restyle(page: Outline, blocks: Flags, kept: Flags) -> None:
    """Rename the elements that look right only under the site's style sheet."""
    slides = kept & page.tagged("ul ol li") & (page.block_totals(blocks) == 0)
    _rename(page, slides, "div")
    paragraphs = kept & page.tagged("div") & (page.blocks == 1) & ~page.tagged("li td")[page.parent]
    if some(paragraphs):
        paragraphs &= (page.counts(page.tagged(BREAKING)) == 1) & (page.totals(page.size) >= _SHORTEST_PARAGRAPH)
        _rename(page, paragraphs & ~page.under("pre figcaption")[page.enter], "p")


def _rename(page: Outline, chosen: Flags, tag: str) -> None:
    for node in page.elements(chosen):
        node.tag = tag
