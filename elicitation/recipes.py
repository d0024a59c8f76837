"""Conditional tables from parents' weights. States run from worst to best.

Each function returns the axes (batch…, parents…, child). It works on (batch…, child, rows), since
NumPy is slow along an axis as short as the child's.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from elicitation.ahp import Array
from elicitation.errors import ElicitationError

Form = Literal["relative", "absolute"]
Function = Literal["mean", "minimum", "maximum"]

# A ranked node is flat long before this.
LARGEST_VARIANCE = 1e6


def goodness(parent_sizes: Sequence[int], reverse: Collection[int]) -> list[Array]:
    """Each parent's states from 0 (worst) to 1 (best)."""
    if min(parent_sizes, default=0) < 2:
        raise ElicitationError("Weights need parents, each with at least two states.")
    return [_scale(n)[:: -1 if i in reverse else 1] for i, n in enumerate(parent_sizes)]


@lru_cache(maxsize=64)
def _scale(states: int) -> Array:
    scale = np.linspace(0, 1, states)
    scale.flags.writeable = False
    return scale


def _spread(values: ArrayLike, axes: int = 1) -> Array:
    """A value for each batch entry, ready to broadcast over so many axes and the child's."""
    return np.asarray(values, dtype=float)[(..., *[None] * (axes + 1))]


def _as_table(by_state: Array, parent_sizes: Sequence[int]) -> Array:
    return by_state.swapaxes(-1, -2).reshape(*by_state.shape[:-2], *parent_sizes, -1)


def shares_of(weights: ArrayLike, parents: int) -> Array:
    raw = np.asarray(weights, dtype=float)
    if raw.shape[-1] != parents:
        raise ElicitationError(f"There are {raw.shape[-1]} weights for {parents} parents.")
    if not (np.isfinite(raw).all() and (raw >= 0).all() and (raw.max(axis=-1) > 0).all()):
        raise ElicitationError("Weights must be zero or more, and at least one above zero.")
    raw = raw / raw.max(axis=-1, keepdims=True)
    return np.asarray(raw / raw.sum(axis=-1, keepdims=True))


def _weighed(weights: Array, terms: Sequence[Array], combine: np.ufunc = np.add) -> Array:
    """For each row. A term has a value for each state of its parent, after any child's axis."""
    *others, so_far = (_spread(weights[..., i]) * term for i, term in enumerate(terms))
    for part in reversed(others):
        so_far = combine(part[..., None], so_far[..., None, :]).reshape(*so_far.shape[:-1], -1)
    return so_far


def _weighted_mean(weights: ArrayLike, terms: Sequence[Array]) -> Array:
    return _weighed(shares_of(weights, len(terms)), terms)


def r_index(
    weights: ArrayLike,
    parent_sizes: Sequence[int],
    child_size: int,
    r: ArrayLike,
    form: Form = "relative",
    reverse: Collection[int] = (),
) -> Array:
    """P(j) ∝ exp(−R·Z), with Z the weighted distance of state j from the parents' states."""
    sharpness = _spread(r)
    if not (np.isfinite(sharpness) & (sharpness >= 0)).all():
        raise ElicitationError(
            "R must be zero or more. R = 2 makes a state 7.4 times its neighbour."
        )
    states = np.arange(child_size)[:, None]
    gaps = [states - level * (child_size - 1) for level in goodness(parent_sizes, reverse)]
    distance = _weighted_mean(weights, gaps if form == "relative" else [*map(np.abs, gaps)])
    np.abs(distance, out=distance)
    distance -= distance.min(axis=-2, keepdims=True)
    odds = -sharpness * distance
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=-2, keepdims=True)
    return _as_table(odds, parent_sizes)


def anchored(
    weights: ArrayLike,
    parent_sizes: Sequence[int],
    best: ArrayLike,
    worst: ArrayLike,
    nominal: ArrayLike | None = None,
    reverse: Collection[int] = (),
    enough: Collection[tuple[int, int]] = (),
) -> Array:
    """A two-state table: log P(first state) is linear in weighted badness between the anchors.

    `enough` lists (parent, state) pairs that make the first state certain.
    """
    anchors = checked_anchors(best, worst, nominal, 1)
    badness = _weighted_mean(weights, [1 - level for level in goodness(parent_sizes, reverse)])
    failing = between_anchors(badness, *anchors)
    table = _as_table(np.concatenate([failing, 1 - failing], axis=-2), parent_sizes)
    for parent, state in enough:
        np.moveaxis(table, parent - len(parent_sizes) - 1, 0)[state] = 1.0, 0.0
    return table


def checked_anchors(
    best: ArrayLike, worst: ArrayLike, nominal: ArrayLike | None, axes: int
) -> tuple[Array, Array, Array]:
    """Best, nominal and worst, ready to broadcast over so many axes and the child's."""
    low, high = _spread(best, axes), _spread(worst, axes)
    if not ((low > 0) & (low <= high) & (high <= 1)).all():
        raise ElicitationError(
            "The anchors are probabilities of failing, and need 0 < best ≤ worst ≤ 1."
        )
    middle = np.sqrt(low) * np.sqrt(high) if nominal is None else _spread(nominal, axes)
    if nominal is not None and not ((low <= middle) & (middle <= high)).all():
        raise ElicitationError("The nominal anchor must lie between best and worst.")
    return low, middle, high


def between_anchors(badness: Array, low: Array, middle: Array, high: Array) -> Array:
    """The probability of failing at a weighted badness from 0 to 1."""
    end = np.where(badness < 0.5, low, high)
    return np.asarray(np.minimum(middle * (end / middle) ** np.abs(2 * badness - 1), 1.0))


def ranked(
    weights: ArrayLike,
    parent_sizes: Sequence[int],
    child_size: int,
    variance: ArrayLike,
    function: Function = "mean",
    reverse: Collection[int] = (),
) -> Array:
    """States are equal parts of 0 to 1, and the child is a normal cut to that range.

    A parent stands at the middle of its part. In a minimum or a maximum the heaviest parent
    counts in full, and the others in proportion.
    """
    from scipy.special import ndtr

    spread = _spread(variance)
    if not ((spread > 0) & (spread <= LARGEST_VARIANCE)).all():
        raise ElicitationError(
            "The variance must be above 0, and 1e6 at most. 0.01 is narrow, and 0.1 is wide."
        )
    levels = zip(goodness(parent_sizes, reverse), parent_sizes, strict=True)
    middles = [(level * (size - 1) + 0.5) / size for level, size in levels]
    shares = shares_of(weights, len(middles))
    if function == "mean":
        centre = _weighed(shares, middles)
    else:
        ends = middles if function == "maximum" else [1 - middle for middle in middles]
        reach = _weighed(shares / shares.max(axis=-1, keepdims=True), ends, np.maximum)
        centre = reach if function == "maximum" else 1 - reach
    edges = (np.linspace(0, 1, child_size + 1)[:, None] - centre) / np.sqrt(spread)
    # Each part is taken from its own tail, where a small probability keeps its digits.
    is_above, tails = edges > 0, ndtr(-np.abs(edges))
    np.negative(tails, out=tails, where=is_above)
    mass = np.diff(tails, axis=-2)
    mass += np.diff(is_above, axis=-2)
    mass /= mass.sum(axis=-2, keepdims=True)
    return _as_table(mass, parent_sizes)


def weighted_sum(weights: ArrayLike, compatible: Sequence[Array]) -> Array:
    """Each parent has a row for each of its states: the child's probabilities when the other
    parents are as they then most likely are. A row of the table is the weighted mean of those."""
    by_state = _weighted_mean(weights, [rows.T for rows in compatible])
    return _as_table(by_state, [*map(len, compatible)])


def updated(prior: Array, counts: Array, sample_size: float) -> Array:
    """The Dirichlet posterior mean, where each row of the prior is worth that many cases."""
    totals = sample_size + counts.sum(axis=-1, keepdims=True)
    posterior = (sample_size * prior + counts) / np.where(totals > 0, totals, 1)
    return np.where(totals > sample_size, posterior, prior)
