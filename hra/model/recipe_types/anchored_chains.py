"""An anchored table as each parent's own effect. Weights and anchors may have a batch axis."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import ArrayLike

from elicitation.recipes import between_anchors, checked_anchors
from networks.model import Array
from networks.wide import LARGEST_SUM, Positions, WideTable, strongest, summing

Enough = Collection[tuple[int, int]]

_FAILS, _SUCCEEDS = [1.0, 0.0], [0.0, 1.0]
# Weights this close to whole multiples of one unit differ from those by rounding alone.
_ROUNDING = 4e-15


def straight(
    shares: Array, levels: Sequence[Array], best: ArrayLike, worst: ArrayLike, enough: Enough
) -> WideTable:
    """With two anchors, P(failure) = worst · Π (best / worst)^(w · goodness).

    So each parent alone averts the failure with some probability, unless one is enough to fail.
    The effects are: failure is certain, it is averted, and it is not averted.
    """
    low, _, high = checked_anchors(best, worst, None, 0)
    span = np.log(low) - np.log(high)
    logs = [span * shares[..., [axis]] * level for axis, level in enumerate(levels)]
    effects = [np.stack([np.zeros_like(x), np.abs(np.expm1(x)), np.exp(x)], axis=-1) for x in logs]
    for axis, state in enough:
        effects[axis][..., state, :] = [1, 0, 0]
    leak, first = np.concatenate([np.zeros_like(high), 1 - high, high], axis=-1), int(not enough)
    chain = strongest(leak[..., first:], [effect[..., first:] for effect in effects])
    end = np.array([_FAILS, _SUCCEEDS, _FAILS])[first:]
    return WideTable((chain,), end, _alone(levels, enough), by_effects=True)


def bent(
    shares: Array,
    levels: Sequence[Array],
    best: ArrayLike,
    worst: ArrayLike,
    nominal: ArrayLike,
    enough: Enough,
) -> WideTable | None:
    """With a nominal anchor it is no product, so the chains add up the weighted badness itself.

    None if the weights allow no such sum.
    """
    if (terms := _whole_terms(shares, levels)) is None:
        return None
    chains, sums = summing(terms)
    total = sum(int(term.max()) for term in terms)
    anchors = checked_anchors(best, worst, nominal, sums.ndim)
    failing = between_anchors(sums[..., None] / total, *anchors)
    if enough:
        effects = [np.tile(_SUCCEEDS, (len(level), 1)) for level in levels]
        for axis, state in enough:
            effects[axis][state] = _FAILS
        chains += (strongest(np.array(_SUCCEEDS), effects),)
        failing = np.stack([np.ones_like(failing), failing], axis=-2)
    end = np.concatenate([failing, 1 - failing], axis=-1)
    return WideTable(chains, end, _alone(levels, enough))


def _whole_terms(shares: Array, levels: Sequence[Array]) -> list[Positions] | None:
    """Each parent's weighted badness in each state, as a multiple of a unit that all share.

    Without such a unit nearly every row has a sum of its own. To tell how likely the sum is to
    pass the middle is then to count the solutions of a knapsack problem, which has no quick way.
    """
    gaps = np.array([len(level) - 1 for level in levels])
    ratios = shares / gaps / (shares / gaps).max()
    unit = lcm(*(Fraction(r).limit_denominator(LARGEST_SUM).denominator for r in ratios.tolist()))
    steps = np.rint(ratios * min(unit, LARGEST_SUM))
    if steps @ gaps > LARGEST_SUM or not np.allclose(steps / steps.max(), ratios, _ROUNDING, 0):
        return None
    return [
        np.rint(step * gap * (1 - level)).astype(np.intp)
        for step, gap, level in zip(steps, gaps, levels, strict=True)
    ]


def _alone(levels: Sequence[Array], enough: Enough) -> tuple[Array, ...]:
    badness = [(1 - level) / 2 for level in levels]
    for axis, state in enough:
        badness[axis][state] = 1
    return tuple(np.column_stack([bad, 1 - bad]) for bad in badness)
