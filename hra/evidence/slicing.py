"""Which slice each case belongs to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.public import public
from hra.evidence.cases import JUST_BEFORE, TooShortError
from hra.evidence.clock import moment_in
from hra.evidence.data import Data, Indices
from hra.evidence.protocol import Cases
from hra.evidence.windows import TOLERANCE
from networks.model import Array

MOST_SLICES = 100_000
_SECONDS = Ask(
    "Slice seconds", "Its length; in a study, the network's by default.", flag="--slice-seconds"
)
_COUNT = Ask("Equal slices", "Cut a finished recording into so many parts.", flag="--slices")
_ROWS = Ask("Slice rows", "How many rows or windows make a slice.", flag="--slice-rows")
_START = Ask("Start", "Of slice 0: a marker, seconds, or a time.", empty="the first sample")


@public
@dataclass(frozen=True)
class Slicing:
    """In one way at most. With none, a column headed slice decides, or else all is one finding.

    >>> hra.Slicing(seconds=300).is_set
    True
    """

    seconds: Annotated[float | None, _SECONDS] = None
    count: Annotated[int | None, _COUNT] = None
    rows: Annotated[int | None, _ROWS] = None
    markers: Annotated[bool, Ask("By markers", "A slice runs from one marker to the next.")] = False
    start: Annotated[str | None, _START] = None

    def __post_init__(self) -> None:
        ways = (self.seconds, self.count, self.rows, self.markers or None)
        given = [size for size in ways if size is not None]
        if len(given) > 1:
            raise HraError("Cut the slices in one way only: by seconds, number, rows or markers.")
        if given and not 0 < given[0] < math.inf:
            raise HraError("The length or number of the slices must be above 0.")

    @property
    def is_set(self) -> bool:
        return bool(self.seconds or self.count or self.rows or self.markers)


@dataclass(frozen=True)
class Sliced:
    """A case outside every slice has a number below 0, or of `count` or more."""

    numbers: Indices
    count: int
    seconds: float | None
    how: str
    is_static: bool = False


def slice_cases(
    cases: Cases, runs: Sequence[Data], slicing: Slicing, growing: bool = False
) -> Sliced:
    """In a `growing` recording a slice is over only once a later sample has come."""
    place = np.concatenate([np.arange(len(run)) for run in cases.by_run()])
    sizes = np.bincount(cases.runs, minlength=len(runs))
    by_column = not slicing.is_set and cases.rows.find("slice")
    if slicing.start and (slicing.rows or by_column):
        raise HraError("A start needs slices by time. Give their length, their number or markers.")
    if slicing.rows:
        count = sizes.max() // slicing.rows
        how = f"{slicing.rows} case(s) each"
        if count and (rest := sizes.max() % slicing.rows):
            how += f"; the last {rest:,} fill no slice"
        _check_count(count, how)
        return Sliced(place // slicing.rows, count, None, how)
    if by_column:
        numbers = cases.rows.numbers("slice")
        if len(wrong := np.flatnonzero(~(numbers >= 0) | (numbers % 1 != 0) | (numbers > 1e9))):
            raise HraError(
                f"{cases.rows.place(wrong[0])}: the slice is no whole number. Count from 0."
            )
        count = int(numbers.max()) + (not growing)
        _check_count(count, how := "as its column says")
        return Sliced(numbers.astype(int), count, None, how)
    if cases.time is None and not (slicing.seconds or slicing.markers or slicing.start):
        _check_count(count := slicing.count or 1)
        how = "equal numbers of rows" if slicing.count else "all rows as one"
        return Sliced(place * count // sizes[cases.runs], count, None, how, not slicing.count)
    firsts = np.array([run.seconds()[0] for run in runs])
    assert cases.time is not None
    starts = np.array([moment_in(run, slicing.start) for run in runs]) if slicing.start else firsts
    ends = np.array([run.seconds()[-1] if growing else run.end for run in runs])
    time, lengths = cases.time + (firsts - starts)[cases.runs] + TOLERANCE, ends - starts
    origin = f"from {slicing.start or 'the first sample'}"
    if slicing.markers:
        return _by_markers(time, runs, float(starts[0]), float(lengths[0]))
    if lengths.max() < 0:
        raise TooShortError(f"The recording ends before {slicing.start}.")
    if seconds := slicing.seconds:
        count = int(min((lengths.max() + TOLERANCE) / seconds, MOST_SLICES + 1))
        if count and (rest := lengths.max() - count * seconds) > JUST_BEFORE:
            origin += f"; the last {rest:.3g} s fill no slice"
        _check_count(count, how := f"{seconds:g} s each, {origin}")
        return Sliced((time // seconds).astype(int), count, seconds, how)
    _check_count(count := slicing.count or 1)
    parts = np.maximum(lengths, JUST_BEFORE) / count
    numbers = np.minimum(time // parts[cases.runs], count - 1).astype(int)
    length = float(parts[0]) if np.ptp(parts) < JUST_BEFORE else None
    how = f"equal parts{f' of {length:.4g} s' if length else ''}" if slicing.count else "all as one"
    return Sliced(numbers, count, length, f"{how}, {origin}", not slicing.count)


def _by_markers(time: Array, runs: Sequence[Data], start: float, length: float) -> Sliced:
    if len(runs) > 1:
        raise HraError("Markers cut one run, and here are several. Choose one with `where`.")
    edges = sorted({t - start for _, t in runs[0].markers if -TOLERANCE <= t - start <= length})
    if len(edges) < 2:
        raise TooShortError(
            f"{runs[0].origin} has {len(edges)} marker(s), and a slice runs from one to the next. "
            "They come from an E4's tags file, or a column headed event or marker."
        )
    numbers = np.searchsorted(edges, time, side="right") - 1
    return Sliced(numbers, len(edges) - 1, None, "from each marker to the next")


def _check_count(count: int, how: str = "") -> None:
    if count < 1:
        raise TooShortError(f"The data fills no whole slice ({how}). Make them shorter.")
    if count > MOST_SLICES:
        raise HraError(f"That makes over {MOST_SLICES:,} slices. Make them longer.")
