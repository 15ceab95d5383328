"""Training the model that chooses an article's blocks.

The odds and the first pass's verdicts that the trees learn from always come from other sites' pages, as they will
in use. Otherwise the trees would trust them too much.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from feedscrape.article.auto.clues import read_clues
from feedscrape.article.auto.content import outline_page
from feedscrape.article.auto.context import second_table
from feedscrape.article.auto.features import View, first_view
from feedscrape.article.auto.forest import Forest, Table
from feedscrape.article.auto.model import Model, between
from feedscrape.article.auto.outline import Flags, Floats
from feedscrape.article.auto.survey import Survey, survey
from feedscrape.article.declared import read_declared
from feedscrape.article.media import repair_media
from feedscrape.article.metadata import Evidence, read_metadata
from feedscrape.items import Hints
from feedscrape.markup.parsing import parse_html
from tools.training.boosting import SEED, Recipe, fit
from tools.training.labels import label_blocks
from tools.training.odds import Vote, count_odds, votes
from tools.training.packs import Sample, fold_of

FIRST = Recipe(trees=170, depth=6, rate=0.17, feature_share=0.2)
SECOND = Recipe(trees=600, depth=6, rate=0.045, feature_share=0.1)
PACK_WEIGHTS = {"news": 3.0, "mixed": 1.0, "segments": 3.0, "media": 0.5, "css-parsers": 1.0}
INNER_FOLDS = 4
_TAUGHT = (0.04, 0.98)  # first-pass probabilities of the rows that teach the second: more than it will be asked about
_ROWS_PER_WEIGHT = 120  # rows drawn for each unit of weight; lighter rows are sampled, which saves most of the time
_BLOCK_BONUS = 25  # characters; a stray "Share" bothers a reader more than its length says
_PASSAGE_WEIGHT = 0.08  # of a page, for a block in a pack that labels only a few


@dataclass
class Lesson:
    """A page, measured and labelled."""

    site: str
    survey: Survey
    labels: Floats
    weights: Floats
    votes: list[Vote]


def lessons_from(samples: list[Sample]) -> list[Lesson]:
    pages_of = Counter(sample.site for sample in samples)
    lessons = (lesson_from(sample, pages_of[sample.site]) for sample in samples)
    return [lesson for lesson in lessons if lesson]


def lesson_from(sample: Sample, site_pages: int) -> Lesson | None:
    root = parse_html(sample.html)
    evidence = Evidence(root, sample.html, sample.url)
    title = read_metadata(evidence, Hints()).title
    clues = read_clues(read_declared(root, sample.url), sample.url, Hints(), title, evidence.heading)
    repair_media(root)  # the page is not narrowed: the model is more accurate for having seen all that is no article
    page = outline_page(root)
    if page is None or not len(page.first):
        return None
    measured = survey(page, clues)
    labels = label_blocks(measured, sample.truth)
    page.nodes.clear()  # frees the tree
    page.pieces.clear()
    # Each page counts alike, as in the score: a block weighs what it would add to or take from its page's F1.
    size = measured.size + _BLOCK_BONUS
    weights = np.minimum(size / (np.nansum(size * labels) + 500), 0.25)
    if "keep" in sample.truth:
        weights = np.where(labels == 0, _PASSAGE_WEIGHT, np.minimum(weights, _PASSAGE_WEIGHT))
    weights *= PACK_WEIGHTS[sample.pack] / site_pages**0.3 * ~np.isnan(labels)
    return Lesson(sample.site, measured, labels, weights, votes(measured, labels))


def train_content(lessons: list[Lesson]) -> Model:
    folds = [fold_of(lesson.site, INNER_FOLDS, "inner") for lesson in lessons]
    views = unseen_views(lessons)
    tables = [view.table for view in views]
    everything = [np.ones(len(table), bool) for table in tables]
    firsts = [
        fit_rows(FIRST, lessons, tables, [rows & (fold != held) for rows, fold in zip(everything, folds, strict=True)])
        for held in range(INNER_FOLDS)
    ]
    chances = [firsts[fold].chances(table) for fold, table in zip(folds, tables, strict=True)]
    seconds = [second_table(*page) for page in zip(views, chances, everything, strict=True)]
    return Model(
        count_odds([(lesson.site, lesson.votes) for lesson in lessons]),
        fit_rows(FIRST, lessons, tables, everything),
        fit_rows(SECOND, lessons, seconds, [between(page, _TAUGHT) for page in chances]),
    )


def unseen_views(lessons: list[Lesson], folds: int = 10) -> list[View]:
    """Each page's features, with odds that were counted without its site."""
    parts = [fold_of(lesson.site, folds, "odds") for lesson in lessons]
    odds = [
        count_odds([(lesson.site, lesson.votes) for lesson, part in zip(lessons, parts, strict=True) if part != held])
        for held in range(folds)
    ]
    return [first_view(lesson.survey, odds[part]) for lesson, part in zip(lessons, parts, strict=True)]


def fit_rows(recipe: Recipe, lessons: list[Lesson], tables: list[Table], rows: list[Flags]) -> Forest:
    random = np.random.default_rng(SEED)
    parts = []
    for lesson, table, allowed in zip(lessons, tables, rows, strict=True):
        chance = np.minimum(lesson.weights * _ROWS_PER_WEIGHT, 1)
        drawn = allowed & (random.random(len(chance)) < chance)
        parts.append((table[drawn], lesson.labels[drawn], lesson.weights[drawn] / chance[drawn]))
    return fit(recipe, *map(np.concatenate, zip(*parts, strict=True)))
