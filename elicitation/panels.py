"""Weights from several experts and a hierarchy of criteria, and the next question to ask.

One matrix spans all items and groups. A level is a set of siblings, and only its own block counts.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from elicitation import ahp
from elicitation.ahp import Array

Aggregate = Literal["judgments", "weights"]


class Level(NamedTuple):
    """`group` is the position of what the members make up, or None at the top."""

    group: int | None
    members: tuple[int, ...]


def block(matrices: Array, members: Sequence[int]) -> Array:
    return matrices[..., members, :][..., members]


def local_weights(matrices: Array, trust: Array, how: Aggregate, method: ahp.WeightRule) -> Array:
    """Of one level, with the experts on axis −3. All of a batch lack the same pairs.

    Aggregating weights takes only the experts whose own answers connect the items.
    """
    if how == "judgments":
        return ahp.priorities(ahp.complete(ahp.combine(matrices, trust)), method).weights
    logs = np.zeros((*matrices.shape[:-3], matrices.shape[-1]))
    connected = [e for e in range(len(trust)) if is_connected(matrices[..., e, :, :])]
    for e in connected:
        weights = ahp.priorities(ahp.complete(matrices[..., e, :, :]), method).weights
        logs += trust[e] / trust[connected].sum() * np.log(weights)
    return np.asarray(np.exp(logs) / np.exp(logs).sum(axis=-1, keepdims=True))


def is_connected(matrix: Array) -> bool:
    return bool(ahp.linked_to_first(matrix.reshape(-1, *matrix.shape[-2:])[0]).all())


def global_weights(matrices: Array, levels: Sequence[Level], trust: Array, how: Aggregate) -> Array:
    """Each item's and group's share of the whole. A level comes after that of its group."""
    shares = np.ones((*matrices.shape[:-3], matrices.shape[-1]))
    for group, members in levels:
        local = local_weights(block(matrices, members), trust, how, "eigenvector")
        shares[..., members] = local * (1 if group is None else shares[..., [group]])
    return shares


def next_pair(matrix: Array) -> tuple[int, int, float] | None:
    """The open pair whose answer would most narrow the weights, and by how much.

    That is the fall in the sum of their variances, if each answer's logarithm has variance 1.
    A pair that links unconnected items comes first.
    """
    linked, judged = ahp.linked_to_first(matrix), np.isfinite(matrix)
    if not linked.all():
        apart = int(linked.argmin())
        return int(np.flatnonzero(linked[:apart])[-1]), apart, np.inf
    rows, columns = np.nonzero(np.triu(~judged))
    if not len(rows):
        return None
    weights = ahp.priorities(ahp.complete(matrix)).weights
    covariance = np.linalg.pinv(np.diag(judged.sum(axis=1)) - judged)
    moves = covariance[rows] - covariance[columns]
    doubts = moves[range(len(rows)), rows] - moves[range(len(rows)), columns]
    falls = ((moves @ (np.diag(weights) - np.outer(weights, weights))) ** 2).sum(axis=1)
    gains = falls / (1 + doubts)
    best = int(gains.round(12).argmax())
    return int(rows[best]), int(columns[best]), float(gains[best])


def overlap(first: Array, second: Array) -> float:
    """The share of the weight that two sets put in the same place."""
    return float(np.minimum(first, second).sum())


def kendall_w(weights: Array) -> float | None:
    """How alike the experts (rows) rank the items, from 0 to 1. None if all are tied."""
    values = weights.round(9)
    ranks = (np.sign(values[:, :, None] - values[:, None, :])).sum(axis=2)
    spread = len(ranks) * (ranks**2).sum()
    return float((ranks.sum(axis=0) ** 2).sum() / spread) if spread else None
