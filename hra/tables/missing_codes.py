"""Refuses numbers such as -99 and 999 that stand for a missing value, and would be read as data."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from hra.tables.layout import TableLayout, in_column

Array = NDArray[np.float64]

_NINES = [10**digits - 1 for digits in range(1, 10)]
_USUAL = [*_NINES, 77, 88, 97, 98, 777, 888, 997, 998, 8888, 9998, 99.9, 99.99, 999.9, 999.99]
_CODES = np.array([*_USUAL, *(-code for code in _USUAL), -1, -7, -8, -999.25, -32768, 65535])
# With fewer values, the range of a column says little about what is far from it.
_ENOUGH = 10


def stray_codes(values: Array) -> list[float]:
    """The usual codes that stand apart from the rest of a column."""
    values = values[~np.isnan(values)]
    is_code = np.isin(values, _CODES)
    answers = values[~is_code & (values != 8)]
    if len(answers) >= _ENOUGH and answers.max() <= 5:
        # Surveys have 8 for "don't know" beside 9 for "no answer".
        is_code |= values == 8
    rest = values[~is_code]
    if not is_code.any() or len(rest) < 2:
        return []
    low, high = float(rest.min()), float(rest.max())
    width = high - low or max(abs(low), 1)
    is_enough = len(rest) >= _ENOUGH
    is_scale = len(rest) >= 5 and low >= 0 and high <= 7 and not (rest % 1).any()
    rarely_repeats = is_enough and len(np.unique(rest)) > len(rest) / 2

    def is_stray(code: float, times: int) -> bool:
        gap = max(low - code, code - high)
        # -1, 0 and 1 are a scale of their own.
        if gap <= 0 or (gap <= 1 and times > len(values) / 10):
            return False
        # Counts thin out towards 9, where the answers on a scale stop short.
        stops_short = times > 3 or (low >= 1 and (times > 1 or (code > 8 and high <= 5)))
        if code == 8:
            return is_scale and stops_short
        widths_away = 1 if is_enough or abs(code) >= 999 or code <= -99 else 3
        return (
            gap >= width * widths_away
            or (is_scale and stops_short and gap >= 2)
            or (is_enough and code < 0 <= low and high >= 4)
            or (rarely_repeats and times > 2 and gap > width / 4)
        )

    codes, counts = np.unique(values[is_code], return_counts=True)
    times = dict(zip(codes.tolist(), counts.tolist(), strict=True))
    return [code for code in times if is_stray(code, times[code])]


def _across_columns(columns: Mapping[str, Array]) -> dict[str, list[float]]:
    """Items share their scale. So a code of one column is one wherever it stands apart, and a
    value just beyond one column is real if most others run up to it."""
    strays = {name: stray_codes(values) for name, values in columns.items()}
    answers = {n: v[~np.isin(v, strays[n]) & ~np.isnan(v)] for n, v in columns.items()}
    for code in {code for codes in strays.values() for code in codes}:
        gaps = {
            name: float(abs(others - code).min())
            for name, values in answers.items()
            if len(others := values[values != code]) and np.ptp(others) <= 10
        }
        apart = [name for name, gap in gaps.items() if gap >= 2 and code in columns[name]]
        is_on_scale = sum(gap <= 1 for gap in gaps.values()) > len(apart)
        for name, gap in gaps.items():
            if is_on_scale and gap <= 3:
                strays[name] = [other for other in strays[name] if other != code]
            elif name in apart and code not in strays[name]:
                strays[name].append(code)
    return strays


def refuse_codes(
    columns: Mapping[str, Array], place: Callable[[int], str], layout: TableLayout
) -> None:
    """`place` names a row by its position."""
    strays = {
        name: [code for code in codes if code not in layout.real_in(name)]
        for name, codes in _across_columns(columns).items()
    }
    entries = []
    for name, codes in strays.items():
        for code in codes:
            ordinary = (values for other, values in columns.items() if code not in strays[other])
            # Where the same number is an ordinary value of another column, it stays one there.
            is_shared = any(code in values for values in ordinary)
            entries.append(in_column(name, f"{code:.10g}") if is_shared else f"{code:.10g}")
    if entries:
        name, code = next((name, codes[0]) for name, codes in strays.items() if codes)
        row = int(np.flatnonzero(columns[name] == code)[0])
        raise HraError(
            f"{place(row)}, column {name}: "
            f"{code:.10g} looks like a code for a missing value, far from the others. "
            f"If it is one, give {layout.declaring_missing(entries)}. "
            f"If it is real, give {layout.declaring_real(entries)}."
        )
