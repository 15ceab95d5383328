"""What the second pass sees of each block: how the first judged the rest of the page. Changes mean retraining.

A block's *mass* is its size times its probability: how much article text it is expected to hold.
"""

import numpy as np

from feedscrape.article.auto.columns import WINDOWS, Column, around, group_totals, neighbours, table
from feedscrape.article.auto.features import View
from feedscrape.article.auto.forest import Table
from feedscrape.article.auto.outline import Flags, Floats, Ints, flagged, running_total
from feedscrape.article.auto.survey import Survey

_SURE = 0.7  # probability
_MAJOR = 1 / 3  # of the page's mass


def second_table(view: View, chances: Floats, rows: Flags) -> Table:
    """The chosen rows of the first table, with more columns."""
    mass = view.survey.size * chances
    total = mass.sum() + 1
    columns = [
        *_sequence_features(view.survey, chances, mass, total),
        *_container_features(view, mass, total),
        *_style_features(view.survey, mass, total),
        *_section_features(view.survey, chances, mass),
    ]
    return np.concatenate((view.table.T, table(columns).T)).compress(rows, axis=1).T


def _sequence_features(survey: Survey, chances: Floats, mass: Floats, total: float) -> list[Column]:
    """What comes before and after, and how much other matter lies between the block and the nearest sure text."""
    places, before = np.arange(len(mass)), mass.cumsum() - mass
    other = running_total(survey.size - mass)
    sure = chances > _SURE
    earlier, later = _last_before(sure), len(sure) - 1 - _last_before(sure[::-1])[::-1]
    columns = [chances, *neighbours(chances), *neighbours(chances, 2), before / total, before, total - before - mass]
    columns += [places - earlier, later - places, other[places] - other[earlier + 1], other[later] - other[places + 1]]
    for reach in WINDOWS:
        columns += [m / (s + 1) for m, s in zip(around(mass, reach), around(survey.size, reach), strict=True)]
    return columns


def _container_features(view: View, mass: Floats, total: float) -> list[Column]:
    survey, page = view.survey, view.survey.page
    masses, sizes = page.block_totals(mass), survey.size_within
    places, depth = np.arange(len(mass)), page.depth[survey.box]
    columns: list[Column] = []
    for ancestor in view.ancestors:
        columns += [(masses[ancestor] - mass) / (sizes[ancestor] - survey.size + 1), masses[ancestor] / total]

    # The element that would serve best if the article had to be one element; of equals, the deepest.
    fit = masses / (sizes + total)
    best = int((fit + page.depth * 1e-9).argmax())
    columns += [places - page.begin[best], page.end[best] - 1 - places, depth - page.depth[best]]
    columns += [np.full(len(mass), fit[best]), np.full(len(mass), total)]

    # The nearest ancestor with much of the article, and the child of that which leads to the block.
    major = masses > _MAJOR * total
    fork, branch = page.nearest(major)[page.owner], page.nearest(major[page.parent])[page.owner]
    columns += [masses[fork] / sizes[fork], masses[fork] / total, depth - page.depth[fork]]
    columns += [masses[branch] / (sizes[branch] + 1), sizes[branch], page.blocks[branch], page.tag[branch]]
    return columns


def _style_features(survey: Survey, mass: Floats, total: float) -> list[Column]:
    """Most articles are one run of paragraphs that are marked up alike."""
    places, parents = np.arange(len(mass)), survey.container
    alike = group_totals(survey.style, mass)
    usual = flagged(alike == alike.max())
    return [
        alike / total,
        alike / group_totals(survey.style, survey.size),
        places - usual[0],
        usual[-1] - places,
        parents == parents[usual[len(usual) // 2]],
    ]


def _section_features(survey: Survey, chances: Floats, mass: Floats) -> list[Column]:
    """A heading and what stands under it are mostly kept or dropped together."""
    headings = survey.boxed("h1 h2 h3 h4 h5 h6")
    section = headings.cumsum()
    size = group_totals(section, survey.size)
    return [group_totals(section, mass) / size, size, np.append(-1, chances[headings])[section]]


def _last_before(flags: Flags) -> Ints:
    """For each place, the nearest earlier one that is flagged, or -1."""
    return np.maximum.accumulate(np.append(-1, np.where(flags, np.arange(len(flags)), -1)[:-1]))
