"""Which blocks of a page its pack's truth covers: 1, 0, or NaN where the truth does not say."""

from collections import defaultdict
from typing import Any

import numpy as np
from cssselect import SelectorError
from lxml.cssselect import CSSSelector

from feedscrape.article.auto.outline import Flags, Floats
from feedscrape.article.auto.survey import Survey
from feedscrape.article.wording import words

_SEED_WORDS = 3  # a match starts from this many words in a row
_MOST_PLACES = 20  # in the truth, that one seed is tried at
_NEAR = 3  # blocks
_LONG_TRUTH = 25  # paragraphs
_GOES_ON = 10  # paragraphs


def label_blocks(survey: Survey, truth: dict[str, Any]) -> Floats:
    texts = [survey.page.text(block) for block in range(len(survey.size))]
    if "keep" in truth:
        labels = _from_passages(survey, texts, truth["keep"], truth["drop"])
    elif "selectors" in truth:
        labels = _from_selectors(survey, truth["selectors"])
    else:
        labels = _from_text([words(text) for text in texts], words(truth["text"] or ""))
        labels[_beyond_truth(survey, labels)] = np.nan
    if survey.headline >= 0:
        labels[survey.headline] = 0  # the packs disagree; for us it is the title
    return labels


def _beyond_truth(survey: Survey, labels: Floats) -> Flags:
    """The truth of a long page often breaks off in mid-article. What goes on just alike is not known to be clutter."""
    beyond = np.zeros(len(labels), bool)
    paragraphs = np.flatnonzero((labels > 0.5) & (survey.prose > 0))
    if len(paragraphs) >= _LONG_TRUTH:
        usual = np.flatnonzero((survey.style == np.bincount(survey.style[paragraphs]).argmax()) & (survey.prose > 0))
        if (usual > paragraphs[-1]).sum() >= _GOES_ON:
            beyond[paragraphs[-1] + 1 : usual[-1] + 1] = True
    return beyond


def _from_text(blocks: list[list[str]], wanted: list[str]) -> Floats:
    """Align the truth with the page, longest runs first, so that a teaser cannot claim the article's words."""
    found = [word for block in blocks for word in block]
    matched, used = np.zeros(len(found), bool), np.zeros(len(wanted), bool)
    for length, start, place in sorted(_runs(found, wanted), key=lambda run: -run[0]):
        free = ~matched[start : start + length] & ~used[place : place + length]
        if free.sum() >= _SEED_WORDS:
            matched[start : start + length] |= free
            used[place : place + length] |= free
    ends = np.cumsum([len(block) for block in blocks])
    labels = np.array(
        [matched[end - len(block) : end].mean() if block else np.nan for block, end in zip(blocks, ends, strict=True)]
    )
    left_over = " ".join(word if not taken else "|" for word, taken in zip(wanted, used, strict=True))
    left_over = f" {left_over} "
    for place, block in enumerate(blocks):
        too_short = 0 < len(block) < _SEED_WORDS and labels[place] == 0
        near_text = too_short and (labels[max(0, place - _NEAR) : place + _NEAR + 1] > 0.5).any()
        if near_text and (phrase := f" {' '.join(block)} ") in left_over:
            labels[place] = 1
            left_over = left_over.replace(phrase, " | ", 1)
    if used.sum() < len(wanted) / 2:
        labels[:] = np.nan  # the text is not on the page as saved
    sharpened: Floats = np.clip(2 * labels - 0.5, 0, 1)
    return sharpened


def _runs(found: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    """Each longest stretch of words in both, as its length and its start in each."""
    places = defaultdict(list)
    for place, seed in enumerate(zip(*(wanted[skip:] for skip in range(_SEED_WORDS)), strict=False)):
        places[seed].append(place)
    runs = []
    reached: dict[int, int] = {}  # by the offset between the two, where its last run ended
    for start, seed in enumerate(zip(*(found[skip:] for skip in range(_SEED_WORDS)), strict=False)):
        for place in places.get(seed, ())[:_MOST_PLACES]:
            if reached.get(start - place, 0) > start:
                continue
            length, most = _SEED_WORDS, min(len(found) - start, len(wanted) - place)
            while length < most and found[start + length] == wanted[place + length]:
                length += 1
            reached[start - place] = start + length
            runs.append((length, start, place))
    return runs


def _from_passages(survey: Survey, texts: list[str], keep: list[str], drop: list[str]) -> Floats:
    labels = np.full(len(texts), np.nan)
    for passage in keep:
        holding = _holding(texts, passage)
        if len(holding) == 1:
            labels[holding] = 1
    kept = np.flatnonzero(labels == 1)
    if len(kept):
        # Paragraphs between two kept passages, and marked up like them, are taken to be kept too.
        between = np.arange(kept[0], kept[-1])
        labels[between[np.isin(survey.style[between], survey.style[kept]) & (survey.prose[between] > 0)]] = 1
    for passage in drop:
        labels[_holding(texts, passage)] = 0
    return labels


def _holding(texts: list[str], passage: str) -> list[int]:
    passage = " ".join(passage.split())
    return [place for place, text in enumerate(texts) if passage in text]


def _from_selectors(survey: Survey, selectors: dict[str, Any]) -> Floats:
    """Paragraphs inside the content selector are article text, and nothing outside it is. The rest is unknown."""
    page = survey.page
    labels = np.full(len(survey.size), np.nan)
    for alternative in selectors.get("content") or ():
        inside = _selected(survey, alternative if isinstance(alternative, list) else [alternative])
        if survey.prose[inside].any():
            first = np.flatnonzero(inside)[0]
            standfirst = np.arange(len(labels))
            labels[~inside & ~((standfirst > survey.headline) & (standfirst < first) & (survey.prose > 0))] = 0
            paragraphs = inside & page.tagged("p")[survey.box] & (survey.prose > 0)
            if paragraphs.any():
                usual = np.bincount(survey.style[paragraphs], survey.prose[paragraphs]).argmax()
                labels[paragraphs & (survey.style == usual)] = 1
            labels[_selected(survey, selectors.get("clean") or [])] = np.nan
            break
    return labels


def _selected(survey: Survey, selectors: list[str]) -> Any:
    page, found = survey.page, set()
    for selector in selectors:
        try:
            found.update(CSSSelector(selector)(page.nodes[0]))
        except SelectorError:
            continue  # jQuery's extensions
    return page.inside(np.array([node in found for node in page.nodes]))[page.first]
