"""What the first pass sees of each block. Changes mean retraining."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.columns import WINDOWS, Column, around, group_totals, neighbours, table
from feedscrape.article.auto.forest import Table
from feedscrape.article.auto.outline import Ints, running_total, tag_bits, with_ancestors
from feedscrape.article.auto.survey import Survey

_GENERATIONS = 4  # of ancestors, counting only those that add text
_REGIONS = ("article", "main", "aside nav", "header", "footer", "form dialog", "li", "table", "figure", "blockquote")
_REGION_BITS = np.array(list(map(tag_bits, _REGIONS)))
_EMPHASIS_BITS = np.array(list(map(tag_bits, ("strong b", "em i", "button label", "small time cite"))))
_BAD_WORD = -10.0  # odds, below which a word counts against its block
_NO_HEADLINE = -1e6  # for every measure that is taken from the headline

# The columns of `_name_signs`.
_WORST, _WORST_BESIDE, _BEST, _BEST_BESIDE, _BEST_CONTAINER, _MEAN, _MEAN_BESIDE = range(7)
_AGAINST = np.array([_WORST, _WORST_BESIDE, _MEAN, _MEAN_BESIDE])
_OF_BOX = np.array([_WORST, _WORST_BESIDE, _BEST_BESIDE, _MEAN_BESIDE])


@dataclass(frozen=True)
class Odds:
    """For each token's slot, how much more or less often than usual it marked article text; 0 if never seen."""

    names: NDArray[np.int8]  # columns: anywhere, beside the article's text, as the article's container
    words: NDArray[np.int8]  # columns: anywhere, amid the article's text


@dataclass(slots=True)
class View:
    """A page's blocks as the first pass sees them, with what the second pass needs again."""

    survey: Survey
    table: Table
    ancestors: list[Ints]


def first_view(survey: Survey, odds: Odds) -> View:
    page = survey.page
    # Wrappers that add no text would hide the ancestors that tell something.
    wrapper = page.nearest(page.blocks[page.parent] > page.blocks)
    above = page.parent[wrapper]
    ancestors = [above[survey.box]]
    for _ in range(_GENERATIONS - 1):
        ancestors.append(above[ancestors[-1]])
    wording, signs = _word_features(survey, odds), _name_signs(survey, odds)
    columns = [
        *survey.text_features,
        *wording,
        *_markup_features(survey),
        *_place_features(survey),
        *_name_features(survey, signs),
        *_ancestor_features(survey, ancestors, wording[0], signs, wrapper),
        *_style_features(survey, ancestors[0]),
    ]
    for values in (survey.size, survey.linked / survey.size, survey.box_tag, wording[0], wording[1]):
        columns += neighbours(values)
    for reach in WINDOWS:
        columns += around(survey.prose, reach)
    return View(survey, table(columns), ancestors)


def _word_features(survey: Survey, odds: Odds) -> list[Column]:
    """The mean odds of the block's words, how bad the worst are, and the odds of its phrases."""
    count = len(survey.size)
    words = np.bincount(survey.word_blocks, minlength=count) + 1.0
    phrases = odds.words.take(survey.phrase_slots, axis=0)
    anywhere, amid = odds.words.take(survey.word_slots, axis=0).T
    return [
        np.bincount(survey.word_blocks, anywhere, count) / words,
        np.bincount(survey.word_blocks, amid, count) / words,
        np.bincount(survey.word_blocks, np.minimum(amid - _BAD_WORD, 0), count) / np.sqrt(words),
        phrases[:, :, 1],
        phrases[1::2, :, 0],
    ]


def _markup_features(survey: Survey) -> list[Column]:
    """The tags around and within the block, and the pictures and tags between it and its neighbours."""
    page, box = survey.page, survey.box
    emphasized = page.size * np.sign(page.lineage & _EMPHASIS_BITS)
    pictures = page.enter[page.tagged("img iframe video")].searchsorted(page.first, "right")
    pictures_before, pictures_after = neighbours(pictures)
    return [
        survey.box_tag,
        page.tag[survey.container],
        page.tag[page.owner],
        page.depth[page.owner] - page.depth[box],
        (page.opening & _REGION_BITS).astype(bool),
        page.by_block(emphasized) / page.by_block(page.size),
        pictures - pictures_before,
        pictures_after - pictures,
        page.first - neighbours(page.last)[0],
        neighbours(page.first)[1] - page.last,
    ]


def _place_features(survey: Survey) -> list[Column]:
    """Where the block stands in the page, and against the headline."""
    page, headline = survey.page, survey.headline
    places = np.arange(len(survey.size))
    prose, linked = running_total(survey.prose), running_total(survey.linked)
    shared = page.nearest((page.begin <= headline) & (page.end > headline))[page.owner]
    headings = survey.boxed("h1 h2").cumsum()
    from_headline = [
        places - headline,
        prose[:-1] - prose[headline],
        linked[:-1] - linked[headline],
        headings - headings[headline],
        page.depth[survey.box] - page.depth[shared],
        page.depth[survey.box[headline]] - page.depth[shared],
        (prose[page.end[shared]] - prose[page.begin[shared]]) / (prose[-1] + 1),
    ]
    if headline < 0:
        from_headline = [np.full(len(places), _NO_HEADLINE)] * len(from_headline)
    whole = np.full(len(places), prose[-1])
    return [places / len(places), prose[:-1] / (whole + 1), whole - prose[1:], whole, *from_headline]


def _name_signs(survey: Survey, odds: Odds) -> Column:
    """For each element, what the words of its tag and attributes portend."""
    by_name = odds.names.take(survey.name_slots, axis=0)
    starts = survey.name_labels.searchsorted(np.arange(survey.name_labels[-1] + 1))
    worst, best = np.minimum.reduceat(by_name, starts), np.maximum.reduceat(by_name, starts)
    means = np.add.reduceat(by_name, starts, dtype=np.float32) / np.bincount(survey.name_labels)[:, None]
    return np.concatenate((worst[:, :2], best, means[:, :2]), axis=1, dtype=np.float32).take(survey.label, axis=0)


def _name_features(survey: Survey, signs: Column) -> list[Column]:
    """The signs of the block's own elements, and the strongest among all its ancestors."""
    page, prose = survey.page, survey.prose_within
    # A wrapper named for its sidebar says nothing against the article that it also holds.
    of_minor = signs.take(_AGAINST, axis=1) * (2 * prose <= prose[0])[:, None]
    inherited = np.concatenate((signs, of_minor), axis=1)
    inherited[:, _BEST : _BEST_CONTAINER + 1] *= -1  # so that the least is the strongest in every column
    return [
        signs.take(page.owner, axis=0).T,
        signs.take(survey.box, axis=0).T.take(_OF_BOX, axis=0),
        with_ancestors(np.minimum, inherited, page.parent, page.doublings).take(page.owner, axis=0).T,
    ]


def _ancestor_features(
    survey: Survey, ancestors: list[Ints], wording: Column, signs: Column, wrapper: Ints
) -> list[Column]:
    page = survey.page
    sizes, prose, blocks = survey.size_within + 1, survey.prose_within, page.blocks
    measures = [
        blocks,
        prose / (prose[0] + 1),
        prose / sizes,
        survey.linked_within / sizes,
        sizes / (blocks + 1),
        page.block_totals(wording * survey.size) / sizes,
        signs[:, _WORST_BESIDE],
        signs[:, _BEST_CONTAINER],
        signs[wrapper, _MEAN],
    ]
    by_element = np.array(measures, np.float32)
    columns = [by_element.take(ancestor, axis=1) for ancestor in ancestors]
    places, nearest = np.arange(len(survey.size)), ancestors[0]
    return [*columns, (places - page.begin[nearest]) / np.maximum(blocks[nearest], 1), page.end[nearest] - places]


def _style_features(survey: Survey, container: Ints) -> list[Column]:
    """The blocks that are marked up alike. An article's share a container; teasers and comments have one each."""
    count, size = group_totals(survey.style), group_totals(survey.style, survey.size)
    return [
        count,
        size / count,
        group_totals(survey.style, survey.prose) / (survey.prose.sum() + 1),
        group_totals(survey.style, survey.linked) / size,
        group_totals(survey.style, container != neighbours(container)[0]),
    ]
