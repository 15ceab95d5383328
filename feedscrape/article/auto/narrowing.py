"""Cutting away what stands far above an article's headline, or after its text, before any of it is measured.

That is a third of a typical article's elements. A page is left whole unless its paragraphs leave no doubt.
"""

from bisect import bisect_left
from itertools import accumulate, pairwise

from lxml import etree

from feedscrape.article.auto.clues import Clues
from feedscrape.markup.parsing import Element

_PARAGRAPHS = ("p", "pre")
# Of the text in the page's paragraphs.
_LEAST = 1500  # characters; more than a paywall's stub, whose notice must stay
_MOST_ABOVE = 0.2  # of all of it
_BULK = 0.75  # of what follows the headline
_SHORTEST_SEQUEL = 100  # characters of a paragraph that may carry the article on
_MARGIN = etree.XPath("preceding::*[25]")  # a kicker, a standfirst and a lead picture may stand above the article
_HAS_FOOTNOTES = etree.XPath("boolean(.//p//a/@href[starts-with(., '#') and . != '#'])")


def narrow(clues: Clues) -> None:
    if (headline := clues.headline) is None or clues.is_discussion:
        return
    body = next(headline.iterancestors("body"), None)
    if body is None or (paragraph := _late_paragraph(body, headline)) is None:
        return
    article, above = next(headline.iterancestors("article"), headline), set(paragraph.iterancestors())
    region = next(filter(above.__contains__, (article, *article.iterancestors())))
    if not _HAS_FOOTNOTES(region):
        for node, parent in _way_up(region, body):
            node.tail = None
            del parent[parent.index(node) + 1 :]
    for node, parent in _way_up(next(iter(_MARGIN(article)), body), body):
        parent.text = None
        del parent[: parent.index(node)]


def _late_paragraph(body: Element, headline: Element) -> Element | None:
    """The one that completes the bulk of the text, or the last that is marked up like it, or is code."""
    nodes = [node for node in body.iter(*_PARAGRAPHS, str(headline.tag)) if node is headline or node.tag in _PARAGRAPHS]
    sizes = [len(etree.tostring(node, encoding=str, method="text", with_tail=False).strip()) for node in nodes]
    running = list(accumulate(sizes))
    above = running[nodes.index(headline)]
    needed = above + max(_LEAST, _BULK * (running[-1] - above))
    if needed > running[-1] or above > _MOST_ABOVE * running[-1]:
        return None
    place = bisect_left(running, needed)
    style = _style(nodes[place])
    sequels = (nodes[later] for later in range(len(nodes) - 1, place, -1) if sizes[later] >= _SHORTEST_SEQUEL)
    return next((node for node in sequels if node.tag == "pre" or _style(node) == style), nodes[place])


def _style(paragraph: Element) -> tuple[object, ...]:
    parent = next(paragraph.iterancestors())
    return paragraph.get("class"), parent.tag, parent.get("class")


def _way_up(node: Element, body: Element) -> list[tuple[Element, Element]]:
    """An element and its ancestors within the body, each with its parent."""
    line = [node, *node.iterancestors()]
    return list(pairwise(line[: line.index(body) + 1])) if body in line else []
