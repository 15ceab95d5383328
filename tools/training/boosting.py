"""Fitting boosted trees with CatBoost, and handing them over as plain arrays."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost  # type: ignore[import-untyped]
import numpy as np

from feedscrape.article.auto.forest import Forest, Table
from feedscrape.article.auto.outline import Floats

SEED = 1


@dataclass(frozen=True)
class Recipe:
    trees: int
    depth: int
    rate: float
    feature_share: float  # of the columns, offered at each split
    smoothing: float = 20


def fit(recipe: Recipe, table: Table, labels: Floats, weights: Floats) -> Forest:
    settings = {
        "loss_function": "CrossEntropy",
        "iterations": recipe.trees,
        "depth": recipe.depth,
        "learning_rate": recipe.rate,
        "rsm": recipe.feature_share,
        "l2_leaf_reg": recipe.smoothing,
        "border_count": 63,
        "boosting_type": "Plain",
        "boost_from_average": False,
        "leaf_estimation_iterations": 1,
        "random_seed": SEED,
        "thread_count": 1,
        "verbose": False,
        "allow_writing_files": False,
    }
    booster = catboost.CatBoost(settings).fit(table, labels, sample_weight=weights / weights.mean())
    with TemporaryDirectory() as folder:
        booster.save_model(str(file := Path(folder, "model.json")), format="json")
        return _flatten(json.loads(file.read_bytes())["oblivious_trees"], recipe.depth)


def _flatten(trees: list[dict[str, Any]], depth: int) -> Forest:
    """A tree that stopped short is filled up with questions that no row passes."""
    feature = np.zeros((depth, len(trees)), np.intp)
    threshold = np.full(feature.shape, np.inf, np.float32)
    value = np.zeros((len(trees), 2**depth), np.float32)
    for number, tree in enumerate(trees):
        value[number, : len(tree["leaf_values"])] = tree["leaf_values"]
        for level, split in enumerate(tree["splits"] or ()):
            feature[level, number], threshold[level, number] = split["float_feature_index"], split["border"]
    return Forest(feature, threshold, value)
