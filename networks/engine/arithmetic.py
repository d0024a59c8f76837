"""Two ways to run steps without underflow.

Each value carries bounds on its positive entries, so a step knows before it runs that no product
leaves the range of a float. Only when the bounds drift is a value measured and scaled. If its
entries are too far apart for any one scale (a long run of findings does this to a static cause),
the rest of the work is done on logarithms.
"""

from collections.abc import Iterable

import numpy as np

from networks.engine.kernels import Choice
from networks.engine.plan import Operation
from networks.model import Array

# An array, its log scale, and bounds on its positive entries. It stands for array × exp(scale),
# or on logarithms for exp(array + scale), and then the bounds give way to a count of factors.
Value = tuple[Array, Array | float, float, float]
Values = dict[int, Value]

# The product of two values within these bounds is still a normal float.
_SMALLEST, _LARGEST = 1e-140, 1e140
_ROOMY = 1e-60
# Logarithms near zero keep more digits, so they are shifted back after this many factors.
_OLDEST = 12
_COPIED = 1 << 16


class OutOfRangeError(ArithmeticError):
    """`slot` is the result that no one scale can hold, if it is no input."""

    def __init__(self, slot: int = -1) -> None:
        self.slot = slot


def _bounds(array: Array) -> tuple[float, float]:
    if array.size < 32:
        entries = array.ravel().tolist()
        return min(filter(None, entries), default=1.0), max(entries)
    if not (low := float(array.min())):
        # A copy is the quicker way, but a large one would pass the budget.
        flat = array.ravel(order="K")
        parts = (flat[start : start + _COPIED] for start in range(0, flat.size, _COPIED))
        low = min(float(np.where(part > 0, part, 1.0).min()) for part in parts)
    return low, float(array.max())


class Scaled:
    @staticmethod
    def load(array: Array) -> Value:
        low, high = _bounds(array)
        if low < _SMALLEST or high > _LARGEST:
            raise OutOfRangeError
        return array, 0.0, low, high

    @staticmethod
    def load_logs(logs: Array) -> Value:
        low = float(logs.min(where=np.isfinite(logs), initial=0.0))
        if low < np.log(_SMALLEST):
            raise OutOfRangeError
        return Scaled.load(np.exp(logs))

    @staticmethod
    def run(steps: Iterable[Operation], values: Values) -> None:
        for kernel, left, right, result, release in steps:
            a, a_scale, a_low, a_high = values[left]
            b, b_scale, b_low, b_high = values[right]
            if isinstance(kernel, Choice):
                values[result] = kernel.choose(a, b, logs=False), 0.0, 1.0, 1.0
            else:
                low, high = a_low * b_low, a_high * b_high * kernel.terms
                value = kernel.multiply(a, b), a_scale + b_scale, low, high
                in_range = low >= _SMALLEST and high <= _LARGEST
                values[result] = value if in_range else _scaled(value, result)
            for slot in release:
                del values[slot]

    @staticmethod
    def logarithms(value: Value) -> Array:
        return np.log(value[0]) + value[1]

    @staticmethod
    def proportional(value: Value) -> Array:
        return value[0]


def _scaled(value: Value, slot: int) -> Value:
    array, scale = value[:2]
    low, high = _bounds(array)
    if low > _ROOMY and high < 1 / _ROOMY:
        return array, scale, low, high
    peak = array.reshape(-1, array.shape[-1]).max(axis=0)
    peak[peak == 0] = 1.0
    array = array / peak
    low, _ = _bounds(array)
    if low < _SMALLEST:
        raise OutOfRangeError(slot)
    return array, scale + np.log(peak), low, 1.0


class Logarithms:
    def __init__(self, maximise: bool) -> None:
        self._add = np.maximum if maximise else np.logaddexp

    @staticmethod
    def load(array: Array) -> Value:
        return np.log(array), 0.0, 1.0, 1.0

    @staticmethod
    def of(scaled: Value) -> Value:
        return np.log(scaled[0]), scaled[1], 1.0, 1.0

    @staticmethod
    def load_logs(logs: Array) -> Value:
        return logs, 0.0, 1.0, 1.0

    def run(self, steps: Iterable[Operation], values: Values) -> None:
        for kernel, left, right, result, release in steps:
            (a, a_scale, a_age, _), (b, b_scale, b_age, _) = values[left], values[right]
            if isinstance(kernel, Choice):
                values[result] = kernel.choose(a, b, logs=True), 0.0, 1.0, 1.0
            else:
                array = kernel.on_logs(self._add)(a, b)
                scale, age = a_scale + b_scale, a_age + b_age
                if age > _OLDEST:
                    peak = array.max(axis=tuple(range(array.ndim - 1)))
                    peak[np.isinf(peak)] = 0.0
                    array, scale, age = array - peak, scale + peak, 1.0
                values[result] = array, scale, age, 1.0
            for slot in release:
                del values[slot]

    @staticmethod
    def logarithms(value: Value) -> Array:
        return value[0] + value[1]

    @staticmethod
    def proportional(value: Value) -> Array:
        peak: Array = value[0].max(axis=tuple(range(value[0].ndim - 1)))
        return np.exp(value[0] - peak)
