"""Readers' comments after an article, and sidebars outside it. They can pass for more of it, if it is short."""

import numpy as np

from feedscrape.article.auto.outline import Flags, flagged, some
from feedscrape.article.auto.survey import Survey

_COMMENTS = frozenset({"comments", "comments-area", "commentlist", "comment-list", "comments-section", "respond"})


def beside_article(survey: Survey, chosen: Flags, plausible: Flags) -> Flags:
    """The blocks of those that hold any chosen text. A `plausible` paragraph under the headline may be the post."""
    page, headline = survey.page, survey.headline
    post = plausible & survey.boxed("p") & (np.arange(len(chosen)) > headline) & (headline >= 0)
    text = post | (chosen & (survey.prose > 0))
    opening = text.argmax() if some(text) else len(chosen)
    outside = np.zeros(len(page.tag), bool)
    around_headline = page.tagged("article") & (page.begin <= headline) & (page.end > headline)
    if len(articles := flagged(around_headline & (page.block_totals(chosen | post) > 0))):
        begin, end = page.begin[articles[-1]], page.end[articles[-1]]
        opening = min(opening, end - 1)
        outside = (page.begin >= end) | (page.end <= begin)
    later = page.begin > opening
    sections = page.tagged("div section ol ul aside") & (page.block_totals(chosen) > 0) & (later | outside)
    for place in flagged(sections).tolist():
        node = page.nodes[place]
        names = {node.get("id"), *node.get("class", "").split()}
        is_sidebar = outside[place] and (node.tag == "aside" or "sidebar" in names)
        sections[place] = is_sidebar or (later[place] and not _COMMENTS.isdisjoint(names))
    return page.inside(sections)[page.first]
