"""An upper bound on a convex function of beliefs, from upper bounds at some of them.

A belief that is a mixture of known ones is worth at most that mixture of their worths. The best
mixture is a small linear programme, and the simplex method here works on many of them at once.
Any mixture gives a true bound, so neither rounding nor an early stop can make it a wrong one.
"""

from dataclasses import dataclass

import numpy as np

from networks.decisions.rows import Indices, distinct
from networks.model import Array

_PIVOT, _ROUNDING = 1e-9, 1e-14
_PIVOTS_PER_STATE = 5
_CHUNK_ENTRIES = 1_000_000
# What a call of NumPy costs, in entries of an array.
_CALL = 40_000


@dataclass(frozen=True)
class Mixtures:
    """For each belief, the `weights` of some known `points`. `effort` counts the arithmetic."""

    points: Indices
    weights: Array
    effort: int

    def of(self, values: Array) -> Array:
        return np.asarray((self.weights * values[self.points]).sum(axis=1))

    def bounds(self, beliefs: Array, points: Array, worths: Array, least: Array) -> Array:
        """What a mixture lacks is taken at its best, and its excess at the `least` it can give."""
        rest, certain = beliefs.copy(), worths[: points.shape[1]]
        for chosen, weights in zip(self.points.T, self.weights.T, strict=True):
            rest -= weights[:, None] * points[chosen]
        return np.asarray(self.of(worths) + rest.clip(0) @ certain + rest.clip(None, 0) @ least)


def best_mixtures(beliefs: Array, points: Array, worths: Array) -> Mixtures:
    """Beliefs need not sum to 1. The first points are each certain of one state, in order."""
    states = points.shape[1]
    savings = worths - points @ worths[:states]
    is_possible = beliefs > 0
    width = max(1, int(is_possible.sum(axis=1).max(initial=0)))
    chosen, weights = np.zeros((len(beliefs), width), np.intp), np.zeros((len(beliefs), width))
    # Beliefs that rule the same states out make smaller programmes together.
    firsts, kinds = distinct(np.packbits(is_possible, axis=1))
    effort, tolerance = beliefs.size * width, _ROUNDING * float(np.abs(worths).max())
    useful = np.flatnonzero(savings < -tolerance)
    fits = ~is_possible[firsts] @ points[useful].T == 0
    for kind, possible in enumerate(is_possible[firsts]):
        rows, own = np.flatnonzero(kinds == kind), np.flatnonzero(possible)
        usable = np.concatenate([own, useful[fits[kind]]])
        columns = np.column_stack([points[usable[:, None], own], savings[usable]])
        step = max(1, _CHUNK_ENTRIES // (len(usable) + len(own) ** 2 + 1))
        for start in range(0, len(rows) if len(own) else 0, step):
            some = rows[start : start + step]
            basis, shares, spent = _simplex(beliefs[some[:, None], own], columns, tolerance)
            chosen[some, : len(own)], weights[some, : len(own)] = usable[basis], shares
            effort += spent
    return Mixtures(chosen, weights, effort)


def _simplex(beliefs: Array, columns: Array, tolerance: float) -> tuple[Indices, Array, int]:
    """Each column is a point and its cost. The first make the identity, and cost nothing."""
    count, size = beliefs.shape
    basis, shares = np.tile(np.arange(size), (count, 1)), beliefs.copy()
    # The basis's inverse beside the shares, over the negated prices. Programmes are the last axis.
    tableau = np.zeros((size + 1, size + 1, count))
    tableau[:size, :size], tableau[:size, size] = np.eye(size)[..., None], beliefs.T
    open_, effort, rows = np.arange(count), _CALL, columns.T.copy()
    for _ in range(_PIVOTS_PER_STATE * size if len(columns) > size else 0):
        # The last entry of the prices would hold the total, and takes each column's own cost.
        tableau[size, size] = 1
        costs = tableau[size].T @ rows
        entering = costs.argmin(axis=1)
        effort += _CALL + costs.size * (1 + size // 16) + 4 * tableau.size
        column = np.einsum("ijn,jn->in", tableau[:, :size], rows[:size, entering])
        column[size] += rows[size, entering]
        is_open = (column[size] < -tolerance) & (column[:size].max(axis=0) > _PIVOT)
        if not is_open.all():
            shares[open_] = tableau[:size, size].T
            kept = np.flatnonzero(is_open)
            open_, entering = open_[kept], entering[kept]
            tableau, column = tableau.take(kept, axis=2), column.take(kept, axis=1)
        if not len(open_):
            break
        each, moved = np.arange(len(open_)), column[:size]
        ratios = np.where(moved > _PIVOT, tableau[:size, size] / np.maximum(moved, _PIVOT), np.inf)
        leaving = ratios.argmin(axis=0)
        row = np.ascontiguousarray(tableau[leaving, :, each].T) / column[leaving, each]
        column[leaving, each] -= 1
        tableau -= column[:, None] * row
        basis[open_, leaving] = entering
    shares[open_] = tableau[:size, size].T
    return basis, shares.clip(0), effort
