"""max, min and sum for formulas that take one figure, or an array with one for each case."""

import math
from functools import reduce
from typing import Any, TypeVar

import numpy as np

Figure = TypeVar("Figure")


def greatest(*figures: Figure) -> Figure:
    return _picked(max, np.maximum, figures)


def least(*figures: Figure) -> Figure:
    return _picked(min, np.minimum, figures)


def total(*figures: Figure) -> Figure:
    return _picked(math.fsum, np.add, figures)


def _picked(of_numbers: Any, of_arrays: Any, figures: tuple[Figure, ...]) -> Figure:
    has_arrays = np.ndarray in map(type, figures)
    picked: Figure = reduce(of_arrays, figures) if has_arrays else of_numbers(figures)
    return picked
