"""Where an axis of an SVG chart puts each value, and its ticks."""

import math
from collections.abc import Iterable

from hra.figures.marks import Axis

_MARGIN, _SLACK = 0.05, 1e-9
_STEPS = (1, 2, 2.5, 5, 10)


class Scale:
    """`values` are those of the marks. `most` is how many steps between ticks there is room for."""

    def __init__(self, axis: Axis, values: Iterable[float], most: int) -> None:
        self.axis = axis
        first, last = map(self._straight, axis.limits or (math.nan, math.nan))
        if not math.isfinite(last - first) or first == last:
            first, last = _around([*filter(math.isfinite, map(self._straight, values))] or [0.0])
        self._first, self._length = first, last - first
        self.small_ticks: list[float] = []
        if axis.names is not None:
            self.ticks = [(float(place), name) for place, name in enumerate(axis.names)]
            return
        find = self._decades if axis.is_log else self._round_numbers
        ticks = find(min(first, last), max(first, last), most)
        self.ticks = [(tick, self._label(tick)) for tick in ticks]

    def _straight(self, value: float) -> float:
        if not self.axis.is_log or math.isnan(value):
            return value
        return math.log10(value) if value > 0 else -math.inf

    def share(self, value: float) -> float:
        """From 0 at its start to 1 at its end."""
        return (self._straight(value) - self._first) / self._length

    def holds(self, value: float) -> bool:
        return -_SLACK <= self.share(value) <= 1 + _SLACK

    def _label(self, value: float) -> str:
        if self.axis.format:
            return format(value, self.axis.format)
        return f"{value:.12g}".replace("-", "−", value < 0)

    def _round_numbers(self, low: float, high: float, most: int) -> list[float]:
        rough = max((high - low) / most, 1 if self.axis.is_whole else 1e-300)
        unit = 10.0 ** math.floor(math.log10(rough))
        steps = (unit * step for step in _STEPS if unit * step >= rough * (1 - _SLACK))
        step = next(step for step in steps if not (self.axis.is_whole and step % 1))
        first, last = math.ceil(low / step - _SLACK), math.floor(high / step + _SLACK)
        return [count * step for count in range(first, last + 1)]

    def _decades(self, low: float, high: float, most: int) -> list[float]:
        powers = range(math.ceil(low - _SLACK), math.floor(high + _SLACK) + 1)
        stride = len(powers) // (most + 1) + 1
        if stride == 1:
            near = range(powers.start - 1, powers.stop)
            between = (digit * 10.0**power for power in near for digit in range(2, 10))
            self.small_ticks = [*filter(self.holds, between)]
        return [10.0**power for power in powers if power % stride == 0]


def _around(values: list[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = _MARGIN * (high - low)
    if margin <= 1e-14 * abs(high):
        margin = _MARGIN * (abs(high) or 1)
    return low - margin, high + margin
