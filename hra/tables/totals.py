"""Refuses a row whose numbers are the sums or the means of rows above it.

A case can fit by chance. So the fit must be one that a case would hardly have, or the row's label
must stand out. Nothing is ever left out here.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import MISSING, printed_number
from hra.tables.grid import HeadedGrid, Row, at_index
from hra.tables.surveys import responses_in

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

# The share of honest tables that may be refused.
_CHANCE = 0.005
# The luck of a number that no case could have, and the cost of a column that does not fit.
_NO_LUCK, _MISS = 1e-5, 100.0
# A printed number is within half a unit of its last digit, and a little for floating point.
_ROUNDING = 0.51
_FOOT_ROWS, _MOST_COLUMNS, _MOST_GROUPS = 8, 8, 100
_ID = re.compile(r"(?=.*[^\W\d])\S*\d\S*")
_SUM = re.compile(r"(grand |sub)?(totals?|gesamt|summe):?", re.IGNORECASE)
_WORD = re.compile(rf"{_SUM.pattern}|(sum|mean|average|mittelwert|moyenne):?", re.IGNORECASE)


def refuse_totals(
    table: HeadedGrid, cases: Collection[int] = (), odd: Collection[int] = ()
) -> None:
    """Names every such line, with the options that skip and keep them.

    `cases` are the lines that are known to be none, and `odd` those that the reader doubts.
    """
    layout = table.grid.layout
    kept = {*cases, *layout.kept, *responses_in(table), *table.worded_lines}
    lines = find_totals(list(table.rows(allow_short=True)), kept, odd)
    if layout.skipped or layout.missing:
        # A spreadsheet's totals take in what the user has left out.
        lines |= find_totals(table.rows_as_written(), kept, odd) - layout.skipped
    if lines:
        unit = table.grid.unit if len(lines) == 1 else f"{table.grid.unit}s"
        labels = at_index(table.grid.index_labels, *sorted(lines))
        raise HraError(
            f"{table.grid.origin}, {unit} {listing(map(str, sorted(lines)))}{labels}: "
            "the numbers look like the sums, means or other statistics of other rows. "
            f"Leave out totals with {layout.skipping(lines)}, "
            f"or count cases with {layout.keeping(lines)}."
        )


def find_totals(
    rows: Sequence[Row], kept: Collection[int] = (), odd: Collection[int] = ()
) -> set[int]:
    """The lines of such rows, among rows of one width."""
    columns = list(zip(*(row.cells for row in rows), strict=True))
    is_numeric = list(map(_is_numeric, columns))
    numeric = list(compress(columns, is_numeric))[:_MOST_COLUMNS]
    if len(rows) < 2 or not numeric:
        return set()
    labels = [cells for i, cells in enumerate(columns) if i < 2 or not is_numeric[i]]
    read = cache(printed_number)
    values, steps = np.array([list(map(read, cells)) for cells in numeric]).T
    cells = _Cells([row.line for row in rows], values, steps, labels[:_MOST_COLUMNS])
    below = _search(cells, kept, odd, on_top=False)
    return below or _search(cells.upside_down(), kept, odd, on_top=True)


class _Cells(NamedTuple):
    """`values` are rows × numeric columns, and `steps` the units of their last printed digits.

    `labels` are the columns that may name or group the rows.
    """

    lines: Sequence[int]
    values: Array
    steps: Array
    labels: Sequence[Sequence[str]]

    def upside_down(self) -> "_Cells":
        labels = [column[::-1] for column in self.labels]
        return _Cells(self.lines[::-1], self.values[::-1], self.steps[::-1], labels)


def _search(cells: _Cells, kept: Collection[int], odd: Collection[int], on_top: bool) -> set[int]:
    """Tries each row that ends a group, has an odd label, or follows a total."""
    # Totals on top, as in a pivot table, are rarer, and so take a closer fit.
    chance = _CHANCE / 50 if on_top else _CHANCE
    lines, size = cells.lines, len(cells.lines)
    groupings = [np.unique(column, return_inverse=True)[1] for column in cells.labels]
    groupings = [groups for groups in groupings if 2 * groups.max() < size]
    last_rows = {size - 1}
    for changes in (np.flatnonzero(np.diff(groups)).tolist() for groups in groupings):
        if len(changes) < _MOST_GROUPS:
            last_rows.update(changes)
    ends = {last + step for last in last_rows for step in (-1, 0, 1)}
    ends.update(range(size)[-_FOOT_ROWS:])

    odd_labels = {row: f"line {line}" for row, line in enumerate(lines) if line in odd}
    odd_labels |= {row: label for column in cells.labels for row, label in _odd_labels(column)}
    uses = Counter(odd_labels.values())
    for row, label in sorted(odd_labels.items(), reverse=True):
        # An odd name among ordinary cases is only a name.
        closes = row in last_rows or row + 1 in odd_labels or row - 1 in last_rows
        if not ((closes and not on_top) or uses[label] > 1 or _has_word(label)):
            del odd_labels[row]

    with_ids = _rows_with_ids(cells.labels[0]) - {r for r, o in odd_labels.items() if _has_word(o)}
    # A label with a row that does not fit is a level, such as average experience.
    is_case, totals, levels = np.ones(size, dtype=bool), set[int](), set[str]()
    for row in range(1, size):
        is_odd = row in odd_labels and odd_labels[row] not in levels
        is_stacked = not is_case[row - 1]
        if lines[row] in kept or not (is_odd or is_stacked or row in ends):
            continue
        is_at_foot = size - row < (2 * _FOOT_ROWS if is_odd else _FOOT_ROWS)
        blocks = _blocks(is_case[:row], groupings, is_at_foot)
        luck = min(_luck(cells, row, block, doubt=is_odd + is_stacked) for block in blocks)
        tries = 1 if is_stacked or row == size - 1 else len(ends)
        # A fit that any case might have is no ground to doubt a row with an id of its own.
        fits = luck < 1 if row in with_ids else luck <= 1
        if luck * tries <= chance:
            totals.add(row)
        elif is_odd and not fits:
            levels.add(odd_labels[row])
        is_case[row] = row not in totals and not (is_odd and fits)

    for row, label in odd_labels.items():
        # A row that is called Total is one, even if its numbers are out of date.
        is_named = _WORD.fullmatch(label) and (uses[label] == 1 or _SUM.fullmatch(label))
        if is_named or not (is_case[row] or label in levels):
            totals.add(row)
    return {lines[row] for row in totals} - {*kept}


def _rows_with_ids(cells: Sequence[str]) -> set[int]:
    """Those named as P-12 is, in a column in which no name comes twice."""
    if len({*cells}) < len(cells):
        return set()
    return {row for row, cell in enumerate(cells) if _ID.fullmatch(cell)}


def _is_numeric(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells[:200] if cell.casefold() not in MISSING]
    return 2 * sum(not np.isnan(printed_number(cell)[0]) for cell in filled) > len(filled)


def _has_word(label: str) -> bool:
    return len(label) < 25 and any(map(_WORD.fullmatch, label.split()))


class _Form(NamedTuple):
    is_blank: bool
    has_digit: bool
    repeats: bool


def _odd_labels(cells: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Labels without digits whose form differs from most, and those with a word such as Total."""
    counts = Counter(cells)
    forms = {c: _Form(not c, bool(re.search(r"\d", c)), count > 1) for c, count in counts.items()}
    ((usual, _),) = Counter(forms[cell] for cell in cells).most_common(1)
    unusual = {form for form in forms.values() if form != usual and not form.has_digit}
    if len(counts) > 5 and not usual.has_digit:
        # Among people who each have several rows, one with a single row is only a drop-out.
        unusual.discard(_Form(is_blank=False, has_digit=False, repeats=False))
    are_names = not usual.repeats or not _is_numeric(cells)
    grouped = {cell for cell, following in pairwise(cells) if cell and cell == following}
    odd = [
        cell
        for cell in counts
        if cell not in grouped
        and (cell.casefold() not in MISSING or are_names)
        and np.isnan(printed_number(cell)[0])
        and (forms[cell] in unusual or _has_word(cell))
    ]
    latest = {*odd[-_MOST_GROUPS:]}
    return ((index, cell) for index, cell in enumerate(cells) if cell in latest)


def _blocks(is_case: Flags, groupings: Sequence[Indices], is_at_foot: bool) -> list[Indices]:
    """What the next row may sum up: the cases since the last totals, or those of them in the last
    group. At the foot also all cases, or any group."""
    cases = np.flatnonzero(is_case)
    latest = cases[np.flatnonzero(np.diff(cases, prepend=-2) > 1)[-1] :]
    blocks = [latest, cases] if is_at_foot else [latest]
    for groups in groupings:
        blocks.append(latest[groups[latest] == groups[latest[-1]]])
        if is_at_foot and groups.max() < _FOOT_ROWS:
            blocks += [cases[groups[cases] == group] for group in np.unique(groups[cases])]
    return list({block.tobytes(): block for block in blocks}.values())


def _luck(cells: _Cells, row: int, block: Indices, doubt: int) -> float:
    """The chance that a case fits the block as well as this row does; infinite if it does not."""
    values, steps = cells.values, cells.steps
    telling = _telling_columns(values, row, block)
    if not telling.any():
        repeats_a_case = len(block) > 2 and (values[block] == values[row]).any()
        return 1 if repeats_a_case else np.inf
    summary = _Summary(values[block][:, telling], steps[block][:, telling])
    fits = summary.best_fit(values[row, telling], steps[row, telling], doubt)
    # An id or a ratio need not fit. Unless the row is in doubt, most columns must.
    hits, misses = fits.sum(), (~fits).sum()
    if misses > min(2, hits if doubt else hits - 1):
        return np.inf
    chances = summary.chances_of_fit(values[:, telling], steps[:, telling], row)
    return float(chances[fits].prod() * _MISS**misses)


def _telling_columns(values: Array, row: int, block: Indices) -> Flags:
    """A column says nothing if it is constant, or goes on counting as an id or a clock does."""
    is_blank = np.isnan(values[block])
    is_filled = ~np.isnan(values[row]) & ((~is_blank).sum(0) > 1)
    is_constant = ((values[block] == values[row]) | is_blank).all(0)
    bends = np.diff(values[max(0, row - 3) : row + 1], n=2, axis=0)
    goes_on = (row > 2) & (abs(bends) < 1e-9).all(0)
    return np.asarray(is_filled & ~is_constant & ~goes_on)


class _Summary:
    """The statistics of a block of cases, column by column."""

    def __init__(self, values: Array, steps: Array) -> None:
        self._values = values
        self._count = (~np.isnan(values)).sum(0)
        self._total = np.nansum(values, 0)
        self._mean = self._total / self._count
        self._deviation = np.sqrt(np.nansum((values - self._mean) ** 2, 0) / (self._count - 1))
        self._most = np.fmax.reduce(values)
        self._finest_step = np.fmin.reduce(steps)

    def _is_sum(self, value: Array, step: Array) -> Flags:
        # A sum of unrounded numbers is not quite the sum of those printed.
        slack = np.where(self._finest_step < 1, self._finest_step * np.sqrt(self._count) / 2, 0)
        return np.asarray(abs(value - self._total) <= _ROUNDING * step + slack)

    def best_fit(self, value: Array, step: Array, doubt: int) -> Flags:
        """The columns in which a row holds the statistic that it holds most often.

        With more `doubt` of the row, more statistics count, as SD and Max stand under Mean.
        """
        statistics = [self._mean]
        if doubt > 0:
            statistics += [self._deviation, self._deviation * np.sqrt(1 - 1 / self._count)]
        if doubt > 1:
            median, least = np.nanmedian(self._values, 0), np.fmin.reduce(self._values)
            statistics += [median, least, self._most, self._count]
        is_mean, *others = (abs(value - statistic) <= _ROUNDING * step for statistic in statistics)
        return np.asarray(max([self._is_sum(value, step) | is_mean, *others], key=np.sum))

    def chances_of_fit(self, values: Array, steps: Array, row: int) -> Array:
        """For each column of the whole table, that a case would have this row's number."""
        value, step = values[row], steps[row]
        # The width of its last digit, against the width of the cases' spread.
        chances = np.maximum(step, self._finest_step) / np.maximum(2.5 * self._deviation, step)
        # A number that others have too is likely. Where any repeat they lie on a scale, however
        # many digits are printed.
        share_alike = ((values == value).sum(0) - 1) / len(values)
        is_on_scale = (np.diff(np.sort(values, 0), axis=0) == 0).any(0)
        least = np.minimum(1, 10 * share_alike + np.where(is_on_scale, 0.02, 0))
        chances = np.clip(chances, least, 1)
        # A sum is seldom a case if it is above them all, and never if far above.
        is_above = self._is_sum(value, step) & (self._count > 2) & (value > self._most)
        is_far_above = is_above & (value > self._most + 2 * self._deviation)
        # Nor is a number with more digits than the cases have.
        is_finer = (step < self._finest_step) & ((steps <= step).mean(0) < 1 / 3)
        is_no_case = (share_alike == 0) & (is_far_above | is_finer)
        return np.where(is_no_case, _NO_LUCK, np.where(is_above, chances / 5, chances))
