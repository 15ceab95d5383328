"""Boosted decision trees, evaluated for all rows and trees at once.

The trees are *oblivious*: all the nodes at one depth ask the same question. So every answer can be worked out side by
side, and a row's answers, read as a binary number, name its leaf.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.outline import Floats

Table = NDArray[np.float32]  # a row for each candidate, a column for each feature

_ANSWERS_AT_ONCE = 120_000  # keeps the working arrays in the processor's cache, however long the page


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

    def chances(self, table: Table) -> Floats:
        """For each row, the probability that it is wanted."""
        scores = np.empty(len(table))
        bits = 1 << np.arange(len(self.feature), dtype=np.uint8)[:, None, None]
        first_leaves = np.arange(0, self.value.size, self.value.shape[1])[:, None]
        batch = _ANSWERS_AT_ONCE // self.feature.size + 1
        for start in range(0, len(table), batch):
            asked = table[start : start + batch].T.take(self.feature, axis=0)
            answers = (asked > self.threshold[..., None]).view(np.uint8)
            answers *= bits
            leaves = first_leaves + answers.sum(axis=0, dtype=np.uint8)
            scores[start : start + batch] = self.value.take(leaves).sum(axis=0)
        odds_against: Floats = np.exp(-scores)
        return 1 / (1 + odds_against)
