"""How well a row fits the statistics of other rows, and how likely a case is to do so by chance."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from event_reports.numbers import MISSING, to_number

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_SAMPLE = 200
# A value that this share of its column has is ordinary, and tells nothing.
_ORDINARY = 0.1
# Scales go in fives or in halves, and an index that is the mean of three items goes in thirds.
_UNITS = (10, 5, *(1 / parts for parts in (*range(1, 11), 12, 15)))


def is_numeric(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells[:_SAMPLE] if cell.casefold() not in MISSING]
    return 2 * sum(not math.isnan(_printed(cell)[0]) for cell in filled) > len(filled)


def _printed(cell: str) -> tuple[float, float]:
    """A cell's number, and the unit of its last digit."""
    text = cell.removesuffix("%").rstrip()
    if (number := to_number(text)) is None or abs(number) > 1e100:
        return math.nan, math.nan
    digits, _, power = text.casefold().replace(",", ".").partition("e")
    decimals = len(digits.rpartition(".")[2]) if "." in digits else 0
    exponent = float(power or 0) - decimals
    return number, max(10.0 ** min(max(exponent, -50), 100), abs(number) * 1e-9)


def _median(values: Array) -> Array:
    """Of each column, without its gaps. `nanmedian` is several times slower on a small block."""
    ordered, count = np.sort(values, axis=0), (~np.isnan(values)).sum(0)
    middle = np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0)
    return np.asarray(middle.mean(0))


def _is_multiple(values: Array, unit: Array | float) -> Flags:
    return np.asarray(abs(values / unit - np.round(values / unit)) < 1e-4)


def _unit(column: Array) -> float:
    """The largest step on which most of its values lie."""
    known = column[~np.isnan(column)][:_SAMPLE]
    return next((u for u in _UNITS if _is_multiple(known, u).sum() >= 0.8 * len(known)), math.nan)


class PrintedNumbers:
    """Columns of numbers, each cell with the precision that it is printed to."""

    def __init__(self, columns: Sequence[Sequence[str]]) -> None:
        read = cache(_printed)
        self._values, self._steps = np.array([list(map(read, cells)) for cells in columns]).T
        self._units = np.array(list(map(_unit, self._values.T)))
        self._slack = np.nan_to_num(np.fmax.reduce(np.where(self._steps < 1, self._steps, 0))) / 2
        self._changes = np.diff(self._values, axis=0, prepend=np.nan, append=np.nan)
        # From row to row, so that the differences between groups do not count.
        self._scatter = np.nan_to_num(_median(abs(self._changes)))

    def __len__(self) -> int:
        return len(self._values)

    def running_fits(self) -> list[int]:
        """The rows that are about the sum or the mean of all above them."""
        is_known = ~np.isnan(self._values)
        sums = np.nancumsum(self._values, axis=0)[:-1]
        means = sums / np.maximum(is_known.cumsum(0)[:-1], 1)
        misfit = np.minimum(abs(self._values[1:] - sums), abs(self._values[1:] - means))
        fitting = (misfit <= self._steps[1:] * 0.501).sum(1)
        return [int(row) + 1 for row in np.flatnonzero(2 * fitting > is_known[1:].sum(1))]

    def towers(self, row: int, is_case: Flags) -> bool:
        """Whether it is twice as large as any other case, as a total that is out of date is."""
        others = self._values[is_case & (np.arange(len(self)) != row)]
        above = self._values[row] > 2 * np.fmax.reduce(abs(others))
        return len(others) > 2 and 2 * int(above.sum()) > int((~np.isnan(self._values[row])).sum())

    def repeats(self, row: int, block: Indices) -> bool:
        """Whether all rows of the block have its numbers, as a single row has its total's."""
        is_known = ~np.isnan(self._values[row])
        return bool(
            is_known.any() and (self._values[block] == self._values[row])[:, is_known].all()
        )

    def _may_fit(self, row: int, block: Indices) -> bool:
        """A quick look, which rules out most rows: are nearly all its numbers sums or means?"""
        values, above = self._values[row], self._values[block]
        is_known = ~np.isnan(above)
        count, total = is_known.sum(0), above.sum(0, where=is_known)
        slack = self._steps[row] * 0.55 + self._slack * len(block) ** 0.5
        fits = (abs(values - total) <= slack) | (abs(values * count - total) <= slack * count)
        misses = np.count_nonzero(~fits & ~np.isnan(values) & (count > 1))
        return bool(misses <= max(2, len(values) / 4) and fits.any())

    def chance(self, row: int, block: Indices, spreads: float, extremes: float) -> float:
        """That a case fits the block's sums or means as well as this row does.

        A fit to its spreads, medians or counts is taken as `spreads` times likelier, and one to
        its least or greatest values as `extremes` times.
        """
        if math.isinf(spreads) and math.isinf(extremes) and not self._may_fit(row, block):
            return math.inf
        used = ~np.isnan(self._values[row]) & ((~np.isnan(self._values[block])).sum(0) > 1)
        values, steps = self._values[row, used], self._steps[row, used]
        above, their_steps = self._values[block][:, used], self._steps[block][:, used]
        count, total = (~np.isnan(above)).sum(0), np.nansum(above, 0)
        mean, median, finest = total / count, _median(above), np.fmin.reduce(their_steps)
        deviation = np.sqrt(np.nansum((above - mean) ** 2, 0) / (count - 1))

        def fit(statistic: Array, slack: Array | float = 0) -> Flags:
            return np.asarray(abs(values - statistic) <= steps * 0.55 + slack)

        # A sum of unrounded numbers is not quite the sum of those printed.
        slack = np.where(np.fmax.reduce(their_steps) < 1, finest * np.sqrt(count) / 2, 0)
        # Rounded to whole points, the mean of a few close answers is just another answer.
        is_telling = (
            (count > 4) | (finest < np.maximum(deviation, 1)) | (values == mean) | (steps < 1)
        )
        is_sum = fit(total, slack)
        others = (deviation, deviation * np.sqrt(1 - 1 / count), deviation / np.sqrt(count))
        fits = [
            (is_sum | (fit(mean, slack / count) & is_telling), 1.0),
            *((fit(each), spreads) for each in (*others, deviation**2, median, count)),
            *((fit(each), extremes) for each in (np.fmin.reduce(above), np.fmax.reduce(above))),
        ]
        # An id, a clock or a group's code goes on as it did, whatever the row is.
        before, change, after = self._changes[row - 1 : row + 2, used]
        is_steady = (deviation == 0) | (abs(change) == self._scatter[used])
        goes_on = is_steady & ((change == before) | (change == after))
        fits = [
            (fitting, penalty * (10.0 * len(values)) ** int((~fitting & ~goes_on).sum()))
            for fitting, penalty in fits
            if 2 * fitting.sum() >= (fitting | ~goes_on).sum() and (fitting & (deviation > 0)).any()
        ]
        if not any(math.isfinite(penalty) for _, penalty in fits):
            return math.inf
        # Cases lie near the median or the next row, with heavy tails.
        scale = np.max([1.5 * _median(abs(above - median)), self._scatter[used], finest], axis=0)
        distance = np.fmin(abs(values - median), abs(after))
        density = 1 / (2.8 * scale * (1 + (distance / scale) ** 2 / 2) ** 1.5)
        is_on_scale = _is_multiple(values, self._units[used])
        width = np.maximum(steps + 2 * slack * is_sum, np.where(is_on_scale, self._units[used], 0))
        chances = width * density / np.where((steps < finest) & ~is_on_scale, count + 1, 1)
        share = ((self._values[:, used] == values).sum(0) - 1) / len(self)
        chances = np.where((share >= _ORDINARY) | goes_on, 1, np.clip(chances, share / 2, 1))
        return min(
            float(chances[fitting].prod()) * penalty
            for fitting, penalty in fits
            if math.isfinite(penalty)
        )
