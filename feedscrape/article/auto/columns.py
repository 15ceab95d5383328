"""Building a table of features, one column at a time, with a row for each block."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.forest import Table
from feedscrape.article.auto.outline import Floats, Ints, running_total

Column = NDArray[Any]

WINDOWS = (2, 8)  # blocks to either side


def table(columns: list[Column]) -> Table:
    """The first is one column; any other may be several, one after another."""
    return np.concatenate(columns, axis=None, dtype=np.float32, casting="unsafe").reshape(-1, len(columns[0])).T


def neighbours(values: Column, distance: int = 1) -> list[Column]:
    """The values of the block before and the block after; -1 past either end."""
    padded = np.empty(len(values) + 2 * distance)
    padded.fill(-1)
    padded[distance:-distance] = values
    return [padded[: len(values)], padded[2 * distance :]]


def around(values: Floats, reach: int) -> list[Column]:
    """The sums over the blocks just before and just after each."""
    running, places = running_total(values), np.arange(len(values))
    return [
        running[:-1] - running.take(places - reach, mode="clip"),
        running.take(places + reach + 1, mode="clip") - running[1:],
    ]


def group_totals(groups: Ints, values: Column | None = None) -> Column:
    """For each block, the sum over the blocks of its group; with no values, their number."""
    return np.bincount(groups, values)[groups]
