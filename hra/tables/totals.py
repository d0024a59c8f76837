"""Refuses a row whose numbers are the sums or the means of rows above it.

A case can fit by chance. So the fit must be one that a case would hardly have, or the row's label
must stand out. Nothing is ever left out here.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import MISSING, printed_number
from hra.tables.grid import HeadedGrid, Row

Array = NDArray[np.float64]

# The share of honest tables that may be refused, and the luck of a number that no case could have.
_CHANCE, _NO_LUCK = 0.005, 1e-5
_FOOT, _MOST_COLUMNS, _MOST_GROUPS = 8, 8, 100
_SUM = re.compile(r"(grand |sub)?(totals?|gesamt|summe):?", re.IGNORECASE)
_WORD = re.compile(rf"{_SUM.pattern}|(sum|mean|average|mittelwert|moyenne):?", re.IGNORECASE)


def refuse_totals(
    table: HeadedGrid, cases: Collection[int] = (), odd: Collection[int] = ()
) -> None:
    """Names every such line, with the options that skip and keep them.

    `cases` are the lines that are known to be none, and `odd` those that the reader doubts.
    """
    layout = table.grid.layout
    kept = {*cases, *layout.kept}
    lines = find_totals(list(table.rows(allow_short=True)), kept, odd)
    if layout.skipped or layout.missing:
        # A spreadsheet's totals take in what the user has left out.
        lines |= find_totals(table.rows_as_written(), kept, odd) - layout.skipped
    if lines:
        numbers = listing(map(str, sorted(lines)))
        raise HraError(
            f"{table.grid.origin}, {table.grid.unit}{'s' if len(lines) > 1 else ''} {numbers}: the "
            "numbers look like the sums, means or other statistics of other rows. Leave out totals "
            f"with {layout.skipping(lines)}, or count cases with {layout.keeping(lines)}."
        )


def find_totals(
    rows: Sequence[Row], kept: Collection[int] = (), odd: Collection[int] = ()
) -> set[int]:
    """The lines of such rows, among rows of one width."""
    read, columns = cache(printed_number), list(zip(*(row.cells for row in rows), strict=True))
    is_numeric = [_is_numeric(cells) for cells in columns]
    numeric = [cells for cells, holds in zip(columns, is_numeric, strict=True) if holds]
    labels = [cells for i, cells in enumerate(columns) if i < 2 or not is_numeric[i]]
    del labels[_MOST_COLUMNS:]
    if len(rows) < 2 or not numeric:
        return set()
    values, steps = np.array([list(map(read, cells)) for cells in numeric[:_MOST_COLUMNS]]).T
    lines = [row.line for row in rows]
    below = _search(lines, values, steps, labels, kept, odd, on_top=False)
    labels = [cells[::-1] for cells in labels]
    return below or _search(lines[::-1], values[::-1], steps[::-1], labels, kept, odd, on_top=True)


def _search(
    lines: Sequence[int],
    values: Array,
    steps: Array,
    labels: Sequence[Sequence[str]],
    kept: Collection[int],
    odd: Collection[int],
    on_top: bool,
) -> set[int]:
    """Totals `on_top`, as in a pivot table, are rarer, and so take a closer fit."""
    chance = _CHANCE / 50 if on_top else _CHANCE
    groups = [np.unique(cells, return_inverse=True)[1] for cells in labels]
    groups = [codes for codes in groups if 2 * codes.max() < len(lines)]
    last_rows = {len(lines) - 1}
    for changes in (np.flatnonzero(np.diff(codes)).tolist() for codes in groups):
        last_rows.update(changes if len(changes) < _MOST_GROUPS else ())
    ends = {last + step for last in last_rows for step in (-1, 0, 1)}
    ends.update(range(len(lines))[-_FOOT:])
    marks = {i: f"line {line}" for i, line in enumerate(lines) if line in odd}
    marks |= {i: label for cells in labels for i, label in _odd_labels(cells)}
    counts = Counter(marks.values())
    for index in sorted(marks, reverse=True):
        # An odd name among ordinary cases is only a name.
        closes = index in last_rows or index + 1 in marks or index - 1 in last_rows
        if not ((closes and not on_top) or counts[marks[index]] > 1 or _has_word(marks[index])):
            del marks[index]

    is_case, fitting, misfits = np.ones(len(lines), dtype=bool), set[int](), set[str]()
    for index in (i for i in range(1, len(lines)) if lines[i] not in kept):
        is_odd, is_stacked = index in marks and marks[index] not in misfits, not is_case[index - 1]
        if is_odd or is_stacked or index in ends:
            blocks = _blocks(is_case[:index], groups, len(lines) - index < _FOOT * (1 + is_odd))
            luck = min(_luck(values, steps, index, each, is_odd + is_stacked) for each in blocks)
            tries = 1 if is_stacked or index == len(lines) - 1 else len(ends)
            if luck * tries <= chance:
                fitting.add(index)
            elif is_odd and luck > 1:
                misfits.add(marks[index])
            is_case[index] = index not in fitting and not (is_odd and luck <= 1)
    for index, label in marks.items():
        # A label with a row that does not fit is a level, such as average experience. A Total
        # may be out of date.
        is_named = _WORD.fullmatch(label) and (counts[label] == 1 or _SUM.fullmatch(label))
        if is_named or not (is_case[index] or label in misfits):
            fitting.add(index)
    return {lines[index] for index in fitting} - {*kept}


def _is_numeric(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells[:200] if cell.casefold() not in MISSING]
    return 2 * sum(not np.isnan(printed_number(cell)[0]) for cell in filled) > len(filled)


def _has_word(label: str) -> bool:
    return len(label) < 25 and any(map(_WORD.fullmatch, label.split()))


def _odd_labels(cells: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Labels without digits that differ from most in that, in being blank or in being repeated,
    and those with a word such as Total."""
    counts = Counter(cells)
    forms = {cell: (not cell, bool(re.search(r"\d", cell)), n > 1) for cell, n in counts.items()}
    ((usual, _),) = Counter(forms[cell] for cell in cells).most_common(1)
    unusual = {form for form in forms.values() if form != usual and not form[1]}
    # Among people who each have several rows, one with a single row is only a drop-out.
    unusual -= {(False, False, False)} if len(counts) > 5 and not usual[1] else set()
    are_names = not usual[2] or not _is_numeric(cells)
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


def _blocks(
    is_case: NDArray[np.bool_], groups: Sequence[NDArray[np.intp]], is_at_foot: bool
) -> list[NDArray[np.intp]]:
    """What the next row may sum up: the cases since the last totals, or those of them in the last
    group. At the foot also all cases, or any group."""
    cases = np.flatnonzero(is_case)
    latest = cases[np.flatnonzero(np.diff(cases, prepend=-2) > 1)[-1] :]
    blocks = [latest, cases] if is_at_foot else [latest]
    for codes in groups:
        blocks.append(latest[codes[latest] == codes[latest[-1]]])
        if is_at_foot and codes.max() < _FOOT:
            blocks += [cases[codes[cases] == code] for code in np.unique(codes[cases])]
    return list({block.tobytes(): block for block in blocks}.values())


def _luck(values: Array, steps: Array, row: int, block: NDArray[np.intp], doubt: int) -> float:
    """The chance that a case fits the block as well as this row does; infinite if it does not.

    With more `doubt` of the row, more statistics count, as SD and Max stand under Mean.
    """
    # A column says nothing if it is constant, or goes on counting as an id or a clock does.
    is_constant = ((values[block] == values[row]) | np.isnan(values[block])).all(0)
    goes_on = (row > 2) & (abs(np.diff(values[max(0, row - 3) : row + 1], 2, 0)) < 1e-9).all(0)
    is_filled = ~np.isnan(values[row]) & ((~np.isnan(values[block])).sum(0) > 1)
    used = is_filled & ~is_constant & ~goes_on
    if not used.any():
        return 1 if len(block) > 2 and (values[block] == values[row]).any() else np.inf
    above, value, step = values[block][:, used], values[row, used], steps[row, used]
    count, total = (~np.isnan(above)).sum(0), np.nansum(above, 0)
    deviation = np.sqrt(np.nansum((above - total / count) ** 2, 0) / (count - 1))
    least, most = np.fmin.reduce(above), np.fmax.reduce(above)
    others = [deviation, deviation * np.sqrt(1 - 1 / count)] if doubt else []
    others += [np.nanmedian(above, 0), least, most, count] if doubt > 1 else []
    fits = [abs(value - each) <= 0.51 * step for each in (total / count, *others)]
    # A sum of unrounded numbers is not quite the sum of those printed.
    finest = np.fmin.reduce(steps[block][:, used])
    slack = np.where(finest < 1, finest * np.sqrt(count) / 2, 0)
    is_sum = abs(value - total) <= 0.51 * step + slack
    fit = max([is_sum | fits[0], *fits[1:]], key=np.sum)
    # An id or a ratio need not fit.
    if (misses := len(fit) - fit.sum()) > min(2, fit.sum() - (doubt == 0)):
        return np.inf
    share = ((values[:, used] == value).sum(0) - 1) / len(values)
    # Where values repeat they lie on a scale, however many digits are printed.
    is_on_scale = (np.diff(np.sort(values[:, used], 0), axis=0) == 0).any(0)
    luck = np.maximum(step, finest) / np.maximum(2.5 * deviation, step)
    luck = np.clip(luck, np.minimum(1, 10 * share + 0.02 * is_on_scale), 1)
    is_above = is_sum & (count > 2) & (value > most)
    luck, is_beyond = np.where(is_above, luck / 5, luck), is_above & (value > most + 2 * deviation)
    is_finer = (step < finest) & ((steps[:, used] <= step).mean(0) < 1 / 3)
    luck = np.where((share == 0) & (is_beyond | is_finer), _NO_LUCK, luck)
    return float(luck[fit].prod() * 100.0**misses)
