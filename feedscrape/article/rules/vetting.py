"""Checks what other people's rules select against automatic extraction.

Community rules age. Most still find the article, but with the share bars and teasers that its site has added since.
"""

from itertools import pairwise

from feedscrape.markup.parsing import BLOCK_TAGS, Element, remove_all, visible_text

FAR_LESS = 2  # a rule is stale if automatic extraction finds this many times its text
_REAL_ARTICLE = 600  # characters; shorter automatic results are too unsure to judge a rule by
_CAPTION = 100  # characters; a rule that gives pictures with no more text than this is meant for a comic
_CLUTTERED = 1.05  # times the automatic text, still there once plain clutter is dropped
_MISSED = 800  # characters, or several paragraphs, that a rule may leave out of an article
_SAME_ARTICLE = 0.7  # of the automatic text, found inside the rule's
_BLOCKS = tuple(BLOCK_TAGS - {"br", "hr", "td", "th", "tr"})
_KEPT_WHOLE = ("img", "iframe", "video", "audio", "pre", "table")


def is_article(automatic: str) -> bool:
    return len(automatic) >= _REAL_ARTICLE


def is_cluttered(text: str, automatic: str) -> bool:
    return len(text) > _CLUTTERED * len(automatic)


def falls_short(html: str, text: str, automatic: str) -> bool:
    if len(text) <= _CAPTION and "<img" in html:
        return False
    return is_article(automatic) and len(automatic) > FAR_LESS * len(text)


def agrees(text: str, automatic: str) -> bool:
    """Whether a rule's text holds the article that automatic extraction found, however it is cut into lines."""
    held, pairs = set(pairwise(text.split())), list(pairwise(automatic.split()))
    by_words = sum(map(held.__contains__, pairs)) / (len(pairs) or 1)
    lines = set(text.split("\n"))  # for scripts that are written without spaces
    by_lines = sum(len(line) + 1 for line in automatic.split("\n") if line in lines) / (len(automatic) or 1)
    return is_article(automatic) and max(by_words, by_lines) >= _SAME_ARTICLE


def is_part(text: str, automatic: str) -> bool:
    """Whether a rule's text is the automatic article with much left out."""
    return len(automatic) - len(text) > _MISSED and agrees(automatic, text)


def drop_clutter(content: Element, automatic: str) -> int:
    """Remove the blocks of plain text that automatic extraction left out, and count them."""
    wanted = set(automatic.split("\n"))
    flat = automatic.replace("\n", " ")
    dropped = []
    for block in list(content.iterdescendants(*_BLOCKS)):
        if next(block.iterdescendants(*_BLOCKS, *_KEPT_WHOLE), None) is None and block.tag not in _KEPT_WHOLE:
            text = visible_text(block)
            if text and text not in wanted and not (block.find(".//br") is not None and text in flat):
                dropped.append(block)
    remove_all(dropped)
    return len(dropped)
