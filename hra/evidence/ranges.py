"""Readings beyond the range that a model was trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hra.evidence.inputs import Input
from networks.model import Array


def _ends(inputs: Sequence[Input], widths: float) -> tuple[Array, Array]:
    low, high = np.array([(input_.low, input_.high) for input_ in inputs]).T
    return low - widths * (high - low), high + widths * (high - low)


def is_far_outside(values: Array, inputs: Sequence[Input]) -> NDArray[np.bool_]:
    """Beyond the training range by more than its width."""
    low, high = _ends(inputs, 1)
    return np.asarray((values < low) | (values > high))


def is_like_a_fault(values: Array, inputs: Sequence[Input]) -> NDArray[np.bool_]:
    """Below 0 where training never was, or a 0 far below all of it, as a dead sensor gives."""
    never_negative = _ends(inputs, 0)[0] >= 0
    is_dead = (values == 0) & is_far_outside(values, inputs)
    return np.asarray(never_negative & ((values < 0) | is_dead))


def held_in_range(values: Array, inputs: Sequence[Input], is_monotone: bool) -> Array:
    """A model that can turn back outside what it has seen gets the range's edge.

    A monotone one goes on for one more width of the range.
    """
    return np.asarray(values.clip(*_ends(inputs, 1 if is_monotone else 0)))
