"""Fitting boosted trees with LightGBM, and handing them over as plain arrays."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from feedscrape.article.auto.forest import Forest, Table
from feedscrape.article.auto.outline import Floats

SEED = 1


@dataclass(frozen=True)
class Recipe:
    trees: int
    depth: int
    rate: float
    smallest_leaf: int  # rows
    feature_share: float = 0.3  # of the columns, offered to each tree
    smoothing: float = 20


def fit(recipe: Recipe, table: Table, labels: Floats, weights: Floats) -> Forest:
    settings = {
        "objective": "cross_entropy",
        "learning_rate": recipe.rate,
        "max_depth": recipe.depth,
        "num_leaves": 2**recipe.depth,
        "min_data_in_leaf": recipe.smallest_leaf,
        "feature_fraction": recipe.feature_share,
        "lambda_l2": recipe.smoothing,
        "max_bin": 63,
        "bin_construct_sample_cnt": 30_000,
        "use_missing": False,
        "seed": SEED,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    data = lightgbm.Dataset(table, labels, weight=weights / weights.mean())
    booster = lightgbm.train(settings, data, recipe.trees)
    return _flatten([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]], recipe.depth)


def _flatten(roots: list[dict[str, Any]], depth: int) -> Forest:
    nodes, rows = list(roots), []
    for place, node in enumerate(nodes):
        if "leaf_value" in node:
            rows.append((place, 0, np.inf, node["leaf_value"]))
        else:
            rows.append((len(nodes), node["split_feature"], node["threshold"], 0))
            nodes += (node["left_child"], node["right_child"])
    left, feature, threshold, value = np.array(rows).T
    return Forest(
        *(np.arange(len(roots)), left.astype(np.intp), feature.astype(np.intp)),
        *(threshold.astype(np.float32), value.astype(np.float32), np.array(depth)),
    )
