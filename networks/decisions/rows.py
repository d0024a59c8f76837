"""Numbering, telling apart and adding up the rows of an array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from networks.model import Array

Indices = NDArray[np.intp]


def states_at(numbers: Indices, sizes: Sequence[int]) -> tuple[Indices, ...]:
    """Each node's state in these combinations, where the last node changes fastest."""
    return np.unravel_index(numbers, (1, *sizes))[1:]


def distinct(rows: NDArray[Any]) -> tuple[Indices, Indices]:
    """The first row of each kind, and the kind of each row. As bytes they sort far faster."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


def summed(rows: Array, places: Indices, count: int) -> Array:
    """Each row is added to its place."""
    width = rows.shape[1]
    cells = (places[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, rows.ravel(), count * width).astype(float).reshape(count, width)
