"""Cutting a page's own markup down to the chosen blocks and media."""

import numpy as np

from feedscrape.article.auto.outline import Flags, Ints, Outline
from feedscrape.markup.parsing import Element, remove

# Anything else, such as a list item or a heading, needs what is around it to make sense.
_CONTAINERS = frozenset({"div", "article", "section", "main"})


def prune(page: Outline, blocks: Flags, media: Ints, unwanted: Ints) -> Element:
    """Remove all but these blocks and media elements; return the smallest element that holds them."""
    in_wanted_run = page.in_runs_of(blocks)
    stays = in_wanted_run & (page.size > 0)
    stray = ~in_wanted_run & (page.size > 0)
    stays[page.enter[media]] = True
    staying = np.flatnonzero(stays)
    top = page.common_ancestor(staying[0], staying[-1])
    while top and page.nodes[top].tag not in _CONTAINERS:
        if page.tagged("td li dd")[top] and page.block_totals(blocks)[top] > 1:
            page.nodes[top].tag = "div"  # a cell of a layout table
            break
        top = page.parent[top]

    holds = page.totals(stays) > 0
    amid = (page.enter > staying[0]) & (page.enter < staying[-1])
    is_media = np.zeros(len(page.nodes), bool)
    is_media[media] = True
    # Line breaks, rules, empty cells and a video's sources have no text, and still belong to the article.
    belongs = in_wanted_run[page.enter] | is_media[page.parent] | page.tagged("td th") | page.tagged("hr br") & amid
    goes = ~holds & ((page.totals(stray) > 0) | ~belongs)
    within = (page.enter >= page.enter[top]) & (page.leave <= page.leave[top])
    goes &= within & holds[page.parent]
    goes[top] = False

    _erase(page, stray & (holds & within)[page.holder])
    for place in np.flatnonzero(goes & page.tagged("td th")).tolist():
        page.nodes[place].clear(keep_tail=True)  # so that the columns stay in line
        goes[place] = False
    goes[unwanted[within[unwanted]]] = True
    for place in np.flatnonzero(goes).tolist():
        remove(page.nodes[place])
    return page.nodes[top]


def _erase(page: Outline, steps: Flags) -> None:
    for place in np.flatnonzero(steps[page.enter]).tolist():
        page.nodes[place].text = None
    for place in np.flatnonzero(steps[page.leave]).tolist():
        page.nodes[place].tail = None
