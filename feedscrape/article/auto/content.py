"""Finding a page's article with no rules."""

import numpy as np
from lxml import etree

from feedscrape.article.auto.outline import outline
from feedscrape.article.auto.pruning import prune
from feedscrape.items import Hints
from feedscrape.markup.parsing import Element

_NEVER_READ = ("script", "style", "template", "noscript", "svg", "select", "textarea", "title", "meta", "link")


def find_content(root: Element, url: str, hints: Hints, title: str | None) -> Element | None:
    """Cut the page down to its article and return the element that holds it; None if there is none."""
    body = root.find("body")
    if body is None:
        return None
    etree.strip_elements(body, *_NEVER_READ, with_tail=False)
    page = outline(body)
    if not len(page.first):
        return None
    size = page.by_block(page.size)
    plain = page.by_block(page.size * ~page.inside(page.tagged("a nav aside footer button")))
    top = int((page.block_totals(np.where(plain > 50, plain, -size)) + page.depth / 1000).argmax())
    chosen = np.arange(len(page.nodes)) == top
    inside = page.inside(chosen)
    blocks = inside[page.first] & (plain > size / 3)
    if not blocks.any():
        return None
    media = np.flatnonzero(page.tagged("img iframe video audio") & inside[page.enter])
    return prune(page, blocks, media, media[:0])
