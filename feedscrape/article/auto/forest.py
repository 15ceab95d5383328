"""Boosted decision trees, evaluated for all rows and trees at once."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.outline import Floats

Table = NDArray[np.float32]  # a row for each candidate, a column for each feature

_NODES_AT_ONCE = 10_000  # rows times trees; keeps the working arrays in the processor's cache, however long the page


@dataclass(frozen=True)
class Forest:
    """The nodes of all the trees. A row moves to `left`, or to the node after that if it exceeds the threshold."""

    roots: NDArray[np.intp]
    left: NDArray[np.intp]  # a leaf leads to itself
    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]  # infinite for a leaf
    value: NDArray[np.float32]
    depth: NDArray[np.intp]  # one number: that of the deepest leaf

    @classmethod
    def stored(cls, arrays: Mapping[str, Any], name: str) -> Self:
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))

    def arrays(self, name: str) -> dict[str, Any]:
        return {f"{name}.{field.name}": getattr(self, field.name) for field in fields(self)}

    def chances(self, table: Table) -> Floats:
        """For each row, the probability that it is wanted."""
        scores = np.empty(len(table))
        batch = _NODES_AT_ONCE // len(self.roots) + 1
        for start in range(0, len(table), batch):
            rows = np.ascontiguousarray(table[start : start + batch])
            cells = rows.ravel()
            offsets = np.arange(0, rows.size, rows.shape[1])[:, None]
            nodes = self.left[self.roots] + (rows.take(self.feature[self.roots], axis=1) > self.threshold[self.roots])
            for _ in range(int(self.depth) - 1):
                asked = self.feature.take(nodes)
                asked += offsets
                exceeds = cells.take(asked) > self.threshold.take(nodes)
                nodes = self.left.take(nodes)
                nodes += exceeds
            scores[start : start + batch] = self.value.take(nodes).sum(axis=1, dtype=np.float64)
        odds_against: Floats = np.exp(-scores)
        return 1 / (1 + odds_against)
