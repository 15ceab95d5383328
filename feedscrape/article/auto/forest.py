"""Boosted decision trees, evaluated for all rows and trees at once.

The trees are *oblivious*: all the nodes at one depth ask the same question. So every answer can be worked out side by
side, and a row's answers, read as a binary number, name its leaf.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.outline import Floats, Ints

Table = NDArray[np.float32]  # a row for each candidate, a column for each feature

_ANSWERS_AT_ONCE = 120_000  # keeps the working arrays in the processor's cache, however long the page
_BITS = 1 << np.arange(8, dtype=np.uint8)[:, None, None]


@dataclass(frozen=True)
class Forest:
    # A row for each depth, of at most eight, and a column for each tree.
    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]
    value: NDArray[np.float32]  # a row for each tree, a column for each leaf

    @classmethod
    def stored(cls, arrays: Mapping[str, Any], name: str) -> Self:
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))

    def arrays(self, name: str) -> dict[str, Any]:
        return {f"{name}.{field.name}": getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _questions(self) -> tuple[Ints, NDArray[np.float32], Ints]:
        """Many trees ask the same: the distinct features and thresholds, and which of them each node has."""
        numbers: dict[tuple[int, float], int] = {}
        pairs = zip(self.feature.ravel().tolist(), self.threshold.ravel().tolist(), strict=True)
        asked = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs]).reshape(self.feature.shape)
        features, thresholds = zip(*numbers, strict=True)
        return np.array(features), np.array(thresholds, np.float32)[:, None], asked

    def chances(self, table: Table) -> Floats:
        """For each row, the probability that it is wanted."""
        features, thresholds, asked = self._questions
        scores = np.empty(len(table))
        first_leaves = np.arange(0, self.value.size, self.value.shape[1])[:, None]
        batch = _ANSWERS_AT_ONCE // len(features) + 1
        for start in range(0, len(table), batch):
            distinct = table[start : start + batch].T.take(features, axis=0) > thresholds
            answers = distinct.view(np.uint8).take(asked, axis=0)
            answers *= _BITS[: len(asked)]
            leaves = first_leaves + np.add.reduce(answers, dtype=np.uint8)
            scores[start : start + batch] = np.add.reduce(self.value.take(leaves))
        odds_against: Floats = np.exp(-scores)
        return 1 / (1 + odds_against)
