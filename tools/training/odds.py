"""Counting how often each word and each class name goes with article text, one vote for each site."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.features import Odds
from feedscrape.article.auto.outline import Floats, Ints
from feedscrape.article.auto.survey import Survey
from feedscrape.article.auto.tokens import SLOTS

FEWEST_SITES = 3  # a rarer token could name one site, and is not learned
_DOUBT = 4  # sites' worth of average votes that every token starts with
_SCALE = 127

Vote = tuple[Ints, Floats]  # distinct slots, and a value from 0 to 1 for each


def votes(survey: Survey, labels: Floats) -> list[Vote]:
    """One page's votes: a list for each column of `Odds.names`, then of `Odds.words`."""
    page, known = survey.page, ~np.isnan(labels)
    wanted = np.nan_to_num(labels) * survey.size
    content, judged = page.block_totals(wanted), page.block_totals(survey.size * known)
    purity, share = content / judged.clip(1), content / max(content[0], 1)
    rated = (judged > 0.5 * page.block_totals(survey.size)) | (content > 0)
    # Beside the article: in a branch of an element that is mostly article, or that holds most of it.
    fork = page.nearest(share >= 0.5)
    beside = (share < 0.5) & ((purity[fork] > 0.4) | (purity[page.parent] > 0.4))
    large = page.block_totals(survey.prose) > 0.15 * survey.prose.sum()
    fit = 2 * content / (judged + content[0] + 1)

    def by_name(values: Floats, counted: NDArray[np.bool_]) -> Vote:
        used, means = _means(survey.label[counted], values[counted])
        by_label = np.full(survey.name_labels[-1] + 1, np.nan)
        by_label[used] = means
        return _means(survey.name_slots, by_label[survey.name_labels])

    amid = np.convolve(wanted > 0, np.ones(9))[4:-4] > 0
    tokens = np.concatenate((survey.word_slots, *survey.phrase_slots))
    blocks = np.concatenate((survey.word_blocks, *[np.arange(len(labels))] * len(survey.phrase_slots)))
    return [
        *(by_name(purity, rated), by_name(purity, rated & beside), by_name(fit, large & (known.mean() > 0.8))),
        *(_means(tokens, labels[blocks]), _means(tokens, np.where(amid, labels, np.nan)[blocks])),
    ]


def count_odds(ballots: Sequence[tuple[str, list[Vote]]]) -> Odds:
    """From each page's site and votes."""
    by_site = defaultdict(list)
    for site, page_votes in ballots:
        by_site[site].append(page_votes)
    columns = []
    for column in range(5):
        site_votes = [_merged([page[column] for page in pages]) for pages in by_site.values()]
        slots, values = map(np.concatenate, zip(*site_votes, strict=True))
        sites = np.bincount(slots, minlength=SLOTS)
        lean = np.bincount(slots, values - values.mean(), SLOTS) / (sites + _DOUBT)
        columns.append(np.where(sites >= FEWEST_SITES, np.round(lean * _SCALE), 0).astype(np.int8))
    return Odds(np.column_stack(columns[:3]), np.column_stack(columns[3:]))


def _merged(page_votes: list[Vote]) -> Vote:
    return page_votes[0] if len(page_votes) == 1 else _means(*map(np.concatenate, zip(*page_votes, strict=True)))


def _means(keys: Ints, values: Floats) -> Vote:
    known = ~np.isnan(values)
    distinct, which = np.unique(keys[known], return_inverse=True)
    return distinct, np.bincount(which, values[known]) / np.bincount(which)
