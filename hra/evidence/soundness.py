"""Whether a fitted model is still the one that was trained.

numpy stretches an array of one number over any other, so a truncated model can run and be wrong.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hra.base.records import Record
from hra.evidence.protocol import Cases
from networks.model import Array

_CASES = 24


def require_shape(array: ArrayLike, *shape: int) -> None:
    if np.shape(array) != shape:
        raise ValueError(f"an array has the shape {np.shape(array)}, and needs {shape}")


class Witness(Record):
    """Made-up cases, and what the model gave for them when it was trained."""

    values: tuple[tuple[float, ...], ...]
    outputs: tuple[tuple[float, ...], ...]

    def agrees_with(self, outputs: Array) -> bool:
        # Another processor or a later library moves the last digits.
        is_alike = outputs.shape == np.shape(self.outputs)
        return is_alike and np.allclose(outputs, self.outputs, rtol=1e-3, atol=1e-9)


def made_up_values(cases: Cases, seed: int) -> Array:
    """Each input is that of another case, so that no row is a person's."""
    count, width = cases.values.shape
    rows = np.random.default_rng(seed).integers(count, size=(_CASES, width))
    return np.take_along_axis(cases.values, rows, axis=0)


def as_one_run(values: ArrayLike, like: Cases, row: int = 0) -> Cases:
    """Cases with these values, all on one row of `like`."""
    numbers = np.array(values, dtype=float)
    copies = like.take(np.full(len(numbers), row))
    return replace(copies, values=numbers, runs=np.zeros(len(numbers), int))
