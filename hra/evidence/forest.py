"""A random forest, kept as arrays."""

from typing import Any

import numpy as np

from hra.evidence.data import Indices
from hra.evidence.protocol import Learnt
from hra.evidence.soundness import require_shape
from networks.model import Array

_NODE_PARTS = ("left", "right", "feature", "threshold")


def grow_forest(values: Array, labels: Indices, trees: int, depth: int | None, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(trees, max_depth=depth, random_state=seed).fit(values, labels)


def forest_arrays(forest: Any) -> list[Learnt]:
    return [
        {
            "left": tree.children_left,
            "right": tree.children_right,
            "feature": tree.feature,
            "threshold": tree.threshold,
            "shares": tree.value[:, 0],
        }
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]


def forest_votes(trees: list[Learnt], values: Array) -> Array:
    # The thresholds were found among numbers of single precision.
    rounded, rows, votes = values.astype(np.float32), np.arange(len(values)), []
    for tree in trees:
        left, right, feature, threshold = (np.array(tree[part]) for part in _NODE_PARTS)
        require_shape([left, right, feature, threshold], 4, len(tree["shares"]))
        node = np.zeros(len(values), dtype=int)
        for _ in left:
            if not (inner := left[node] > 0).any():
                break
            below = rounded[rows, np.maximum(feature[node], 0)] <= threshold[node]
            node = np.where(inner, np.where(below, left[node], right[node]), node)
        votes.append(np.array(tree["shares"])[node])
    return np.asarray(np.mean(votes, axis=0))
