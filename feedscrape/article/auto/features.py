"""What the trees see of each block. Changing anything here means retraining."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.forest import Table
from feedscrape.article.auto.outline import TAGS, Flags, Floats, Ints, Outline, running_total
from feedscrape.article.auto.survey import Survey

_GENERATIONS = 4  # of ancestors, counting only those that add text
_REGIONS = ("article", "main", "aside nav", "header", "footer", "form dialog", "li", "table", "figure", "blockquote")
_REGION_BITS = 6
_REGION_UNITS = np.array(
    [sum(1 << _REGION_BITS * n for n, tags in enumerate(_REGIONS) if tag in tags.split()) for tag in TAGS], np.intp
)
_EMPHASES = ("strong b", "em i", "button label", "small time cite")
_WINDOWS = (2, 8)  # blocks to either side
_SURE = 0.7  # probability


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
    count = len(survey.size)
    blocks = page.end - page.begin
    # Wrappers that add no text would hide the ancestors that tell something.
    wider = page.nearest(blocks[page.parent] > blocks)
    ancestors = [page.parent[wider[survey.box]]]
    for _ in range(_GENERATIONS - 1):
        ancestors.append(page.parent[wider[ancestors[-1]]])
    word_features = _word_features(survey, odds)
    columns = [
        *survey.text_features,
        *word_features,
        *_markup_features(survey),
        *_place_features(survey),
        *_container_features(survey, odds, ancestors, wider, word_features[0]),
    ]
    for values in (survey.size, survey.linked / survey.size, page.tag[survey.box], word_features[0], word_features[1]):
        columns += _neighbours(values)
    for reach in _WINDOWS:
        columns += _around(survey.prose, reach)
    alike = np.bincount(survey.style, survey.size)[survey.style]
    columns += [
        np.bincount(survey.style)[survey.style],
        np.bincount(survey.style, survey.prose)[survey.style] / (survey.prose.sum() + 1),
        np.bincount(survey.style, survey.linked)[survey.style] / alike,
        alike / np.bincount(survey.style)[survey.style],
        np.full(count, survey.prose.sum()),
    ]
    return View(survey, _table(columns), ancestors)


def second_table(view: View, chances: Floats, rows: Flags) -> Table:
    """The chosen rows of the first table, with how the first pass judged each block's surroundings."""
    survey, page = view.survey, view.survey.page
    size, count = survey.size, len(chances)
    mass = size * chances
    total = mass.sum() + 1
    masses, sizes = page.block_totals(mass), page.block_totals(size)
    places = np.arange(count)
    best = int((masses / (sizes + total) + page.depth * 1e-9).argmax())
    before = mass.cumsum() - mass
    columns = [chances, *_neighbours(chances), *_neighbours(chances, 2), before / total, before, total - before - mass]
    for ancestor in view.ancestors:
        columns += [(masses[ancestor] - mass) / (sizes[ancestor] - size + 1), masses[ancestor] / total]
    for reach in _WINDOWS:
        columns += [m / (s + 1) for m, s in zip(_around(mass, reach), _around(size, reach), strict=True)]

    alike = np.bincount(survey.style, mass)[survey.style]
    # The nearest ancestor with much of the article, and the child of that which leads to the block.
    major = masses > total / 3
    fork = page.nearest(major)[page.owner]
    branch = page.nearest(major[page.parent])[page.owner]
    columns += [
        *(alike / total, alike / np.bincount(survey.style, size)[survey.style]),
        *(places - page.begin[best], page.end[best] - 1 - places, page.depth[survey.box] - page.depth[best]),
        *(masses[fork] / sizes[fork], masses[fork] / total, page.depth[survey.box] - page.depth[fork]),
        *(masses[branch] / (sizes[branch] + 1), sizes[branch], (page.end - page.begin)[branch], page.tag[branch]),
        *(np.full(count, masses[best] / (sizes[best] + total)), np.full(count, total)),
    ]

    # Most articles are one run of paragraphs that are marked up alike.
    usual = np.flatnonzero(alike == alike.max())
    columns += [
        places - usual[0],
        usual[-1] - places,
        page.parent[survey.box] == page.parent[survey.box[usual[len(usual) // 2]]],
    ]

    sure = chances > _SURE
    running_rest = running_total(size - mass)
    earlier, later = _last_before(sure), _first_after(sure)
    columns += [places - earlier, later - places]
    columns += [running_rest[places] - running_rest[earlier + 1], running_rest[later] - running_rest[places + 1]]

    # A heading and what stands under it are mostly kept or dropped together.
    headings = page.tagged("h1 h2 h3 h4 h5 h6")[survey.box]
    section = headings.cumsum()
    section_size = np.bincount(section, size)[section]
    columns += [np.bincount(section, mass)[section] / section_size, section_size]
    columns.append(np.append(-1, chances[headings])[section])
    return np.hstack((view.table[rows], _table(columns)[rows]))


def _table(columns: list[Floats]) -> Table:
    return np.concatenate(columns, dtype=np.float32, casting="unsafe").reshape(len(columns), -1).T


def _word_features(survey: Survey, odds: Odds) -> list[Floats]:
    count = len(survey.size)
    words = np.bincount(survey.word_blocks, minlength=count) + 1
    by_word = odds.words.take(survey.word_slots, axis=0).T
    return [
        *(np.bincount(survey.word_blocks, column, count) / words for column in by_word),
        np.bincount(survey.word_blocks, np.minimum(by_word[1] + 10.0, 0), count) / np.sqrt(words),
        *odds.words[survey.phrase_slots, 1],
        *odds.words[survey.phrase_slots[1::2], 0],
    ]


def _markup_features(survey: Survey) -> list[Floats]:
    page, box = survey.page, survey.box
    characters = page.by_block(page.size)
    images = np.zeros(len(page.size))
    images[page.enter[page.tagged("img iframe video")]] = 1
    images_before = images.cumsum()[page.first]
    return [
        *(page.tag[box], page.tag[page.parent[box]], page.tag[page.owner], page.depth[page.owner] - page.depth[box]),
        *(_region_bits(page) >> np.arange(len(_REGIONS))[:, None] * _REGION_BITS & (1 << _REGION_BITS) - 1),
        *(page.by_block(page.size * page.inside(page.tagged(tags))) / characters for tags in _EMPHASES),
        images_before - _neighbours(images_before)[0],
        _neighbours(images_before)[1] - images_before,
        page.first - _neighbours(page.last)[0],
        _neighbours(page.first)[1] - page.last,
    ]


def _region_bits(page: Outline) -> Ints:
    """For each block, how many regions of each kind it is in, packed so that one pass counts them all."""
    change = np.zeros(len(page.size), np.intp)
    change[page.enter] = _REGION_UNITS[page.tag]
    change[page.leave] = -change[page.enter]
    return change.cumsum()[page.first]


def _place_features(survey: Survey) -> list[Floats]:
    page, headline = survey.page, survey.headline
    count = len(survey.size)
    places = np.arange(count)
    prose, linked = running_total(survey.prose), running_total(survey.linked)
    columns = [places / count, prose[:-1] / (prose[-1] + 1), prose[-1] - prose[1:]]
    if headline < 0:
        return columns + [np.full(count, -1e6)] * 7
    shared = page.nearest((page.begin <= headline) & (page.end > headline))[page.owner]
    rank = np.where(page.tagged("h1 h2")[survey.box], 1, 0).cumsum()
    return [
        *columns,
        *(places - headline, prose[:-1] - prose[headline], linked[:-1] - linked[headline], rank - rank[headline]),
        page.depth[survey.box] - page.depth[shared],
        page.depth[survey.box[headline]] - page.depth[shared],
        (prose[page.begin[shared]] - prose[page.end[shared]]) / (prose[-1] + 1),
    ]


def _container_features(
    survey: Survey, odds: Odds, ancestors: list[Ints], wider: Ints, wording: Floats
) -> list[Floats]:
    page = survey.page
    sizes = page.block_totals(survey.size) + 1
    prose = page.block_totals(survey.prose)
    prose_share = prose / (prose[0] + 1)
    blocks = page.end - page.begin
    by_name = odds.names.take(survey.name_slots, axis=0)
    starts = survey.name_labels.searchsorted(np.arange(survey.name_labels[-1] + 1))
    lowest, highest = np.minimum.reduceat(by_name, starts), np.maximum.reduceat(by_name, starts)
    sums = np.add.reduceat(by_name, starts, dtype=np.float32)
    means = sums / np.bincount(survey.name_labels)[:, None]
    # Columns: the worst and best signs anywhere and beside the article, the best as its container, and the means.
    named = np.hstack((lowest[:, :2], highest, means[:, :2]))[survey.label]

    # A wrapper named for its sidebar says nothing against the article that it also holds.
    minor = prose_share < 0.5
    signs = named * np.array([1, 1, -1, -1, -1, 1, 1], np.float32)
    inherited = _path_minimum(page, np.hstack((signs, signs[:, [0, 1, 5, 6]] * minor[:, None]), dtype=np.float32))
    columns = [*named[page.owner].T, *named[survey.box].T[[0, 1, 3, 6]], *inherited[page.owner].T]
    measures = np.array(
        [
            *(blocks, prose_share, prose / sizes, page.block_totals(survey.linked) / sizes, sizes / (blocks + 1)),
            *(page.block_totals(wording * survey.size) / sizes, named[:, 1], named[:, 4], named[wider, 5]),
        ],
        np.float32,
    )
    for ancestor in ancestors:
        columns.extend(measures.take(ancestor, axis=1))
    columns.append((np.arange(len(survey.size)) - page.begin[ancestors[0]]) / blocks[ancestors[0]].clip(1))
    columns.append(page.end[ancestors[0]] - np.arange(len(survey.size)))
    columns.append(np.bincount(survey.style, ancestors[0] != _neighbours(ancestors[0])[0])[survey.style])
    return columns


def _path_minimum(page: Outline, values: Floats) -> Floats:
    """For each element, the least of each column among itself and its ancestors."""
    above = page.parent
    for _ in range(page.doublings):
        values = np.minimum(values, values.take(above, axis=0))
        above = above[above]
    return values


def _neighbours(values: Floats, distance: int = 1) -> list[Floats]:
    """The values of the block before and the block after; -1 past either end."""
    padded = np.full(len(values) + 2 * distance, -1.0)
    padded[distance:-distance] = values
    return [padded[: len(values)], padded[2 * distance :]]


def _around(values: Floats, reach: int) -> list[Floats]:
    """The sums over the blocks just before and just after each."""
    running, places = running_total(values), np.arange(len(values))
    return [
        running[:-1] - running.take(places - reach, mode="clip"),
        running.take(places + reach + 1, mode="clip") - running[1:],
    ]


def _last_before(flags: Flags) -> Ints:
    return np.maximum.accumulate(np.append(-1, np.where(flags, np.arange(len(flags)), -1)[:-1]))


def _first_after(flags: Flags) -> Ints:
    return len(flags) - 1 - _last_before(flags[::-1])[::-1]
