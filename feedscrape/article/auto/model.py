"""The learned part: how likely each block is to be article text."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from feedscrape.article.auto.context import second_table
from feedscrape.article.auto.features import Odds, first_view
from feedscrape.article.auto.forest import Forest
from feedscrape.article.auto.outline import Flags, Floats
from feedscrape.article.auto.survey import Survey

WEIGHTS = Path(__file__).with_name("weights.npz")
_DOUBTFUL = (0.08, 0.95)  # probabilities; what is plainly navigation or plainly text is judged only once
_CLEAR = 0.92  # `certainty`; on such a page the second pass mends as much as it spoils


@dataclass(frozen=True)
class Model:
    odds: Odds
    first: Forest  # sees each block and its markup
    second: Forest  # also sees the first one's verdicts on the rest of the page

    def chances(self, survey: Survey, template: Flags) -> Floats:
        """`template` marks blocks that the site's other pages have too, so that they attract no neighbours."""
        view = first_view(survey, self.odds)
        chances = self.first.chances(view.table)
        chances[template] = 0
        if certainty(chances, survey.size) < _CLEAR:
            rows = between(chances, _DOUBTFUL)
            chances[rows] = self.second.chances(second_table(view, chances, rows))
        return chances

    def arrays(self) -> dict[str, Any]:
        odds = {"names": self.odds.names, "words": self.odds.words}
        return odds | self.first.arrays("first") | self.second.arrays("second")


def certainty(chances: Floats, size: Floats) -> float:
    """The F1 score that the best choice of a page's blocks can be expected to have."""
    order = (-chances).argsort(kind="stable")
    expected = (chances * size)[order].cumsum()
    return float((2 * expected / (size[order].cumsum() + expected[-1])).max())


def between(chances: Floats, bounds: tuple[float, float]) -> Flags:
    return (chances > bounds[0]) & (chances < bounds[1])


@cache
def shipped() -> Model:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        odds = Odds(arrays["names"], arrays["words"])
        return Model(odds, Forest.stored(arrays, "first"), Forest.stored(arrays, "second"))
