"""Refuses the rows of sums and means that people put under a table or under a group of its rows.

The numbers decide. A row is refused if they are a statistic of rows above it, as far as they are
printed, and a case would hardly fit so well by chance. A label only lowers that bar.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from event_reports.errors import ReportsError
from event_reports.grid import Row, Table, listing
from event_reports.numbers import MISSING, to_number

Array = NDArray[np.float64]

# The share of honest tables that may be refused for one kind of coincidence.
_CHANCE = 0.01
_LAST_ROWS, _MOST_COLUMNS, _MOST_GROUPS = 6, 12, 200
_WORDS = re.compile(
    r"\b((sub|grand)?tota(l|ls|le|al)|sum(s|me|a|ma)?|somm[ae]|gesamt|means?|average|avg|overall"
    r"|mittel(wert)?|durchschnitt|moyenne|m[eé]di(a|ane?)|promedio|sd|std|stdev|min(imum)?"
    r"|max(imum)?|итого|всего|среднее)\b|合计|合計|总计|平均|합계|평균",
    re.IGNORECASE,
)


def refuse_totals(table: Table) -> None:
    """Names every such line, with the options that skip and keep them."""
    layout = table.grid.layout
    lines = find_totals(list(table.rows(allow_short=True)), layout.kept)
    if layout.skipped or layout.missing:
        # A spreadsheet's totals take in what the user has left out.
        lines |= find_totals(table.rows_as_written(), layout.kept) - layout.skipped
    if lines:
        numbers = listing(map(str, sorted(lines)))
        raise ReportsError(
            f"{table.grid.origin}, {table.grid.unit}{'s' if len(lines) > 1 else ''} {numbers}: the "
            "numbers are the sums, the means or other statistics of rows above. Leave out totals "
            f"with {layout.skipping(lines)}, or count cases with {layout.keeping(lines)}."
        )


def find_totals(rows: Sequence[Row], kept: Collection[int] = ()) -> set[int]:
    """The lines of such rows, among rows of one width."""
    columns = list(zip(*(row.cells for row in rows), strict=True))
    numeric = [cells for cells in columns if _is_numeric(cells)][:_MOST_COLUMNS]
    if len(rows) < 3 or not numeric:
        return set()
    values, steps = np.array([[_printed(cell) for cell in cells] for cells in numeric]).T
    labels = [c for i, c in enumerate(columns) if i < 3 or not _is_numeric(c)][:_MOST_COLUMNS]
    groups = [np.unique(cells, return_inverse=True)[1] for cells in map(_hashed, labels)]
    marked = _marked(labels)
    suspects = _suspects(values, steps, groups) | dict.fromkeys(marked, 1)
    is_case, start, end = np.ones(len(rows), dtype=bool), 0, 0
    for index, row in enumerate(rows):
        is_stacked = index > 0 and not is_case[index - 1]
        if not is_stacked:
            start, end = (index - 1 if index > 1 and not is_case[index - 2] else start), index
        if row.line in kept or not (is_stacked or index in suspects):
            continue
        bar = 1 if index in marked else _CHANCE / suspects.get(index, 1)
        is_foot = is_stacked or index in marked or index >= len(rows) - _LAST_ROWS
        is_case[index] = not any(
            _chance(values[index], steps[index], values[block], steps[block], is_foot) <= bar
            for block in _blocks(index, start, end, is_case, groups)
            if len(block) > 1
        )
    return {rows[index].line for index in np.flatnonzero(~is_case)}


def _is_numeric(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells[:200] if cell.casefold() not in MISSING]
    return 2 * sum(not math.isnan(_printed(cell)[0]) for cell in filled) > len(filled)


def _hashed(cells: Sequence[str]) -> list[int]:
    codes: dict[str, int] = {}
    return [codes.setdefault(cell, len(codes)) for cell in cells]


@lru_cache(maxsize=65536)
def _printed(cell: str) -> tuple[float, float]:
    """A cell's number, and the unit of its last digit."""
    text = cell.removesuffix("%").rstrip()
    if (number := to_number(text)) is None:
        return math.nan, math.nan
    digits, _, power = text.casefold().replace(",", ".").partition("e")
    decimals = len(digits.rpartition(".")[2]) if "." in digits else 0
    return number, max(10.0 ** min(int(power or 0) - decimals, 300), abs(number) * 1e-9)


def _marked(labels: Sequence[Sequence[str]]) -> set[int]:
    """Rows whose label stands out from the others: by its word, by lacking the digits that they
    have, or by being blank or repeated where they are names."""
    marked = set()
    for position, cells in enumerate(labels):
        counts = Counter(cells)
        has_digits = {cell: any(map(str.isdigit, cell)) for cell in counts}
        are_numbered = 2 * sum(n for cell, n in counts.items() if has_digits[cell]) > len(cells)
        are_names = 2 * sum(n == 1 for n in counts.values()) > len(cells)
        odd = set()
        for cell, count in counts.items():
            if cell.casefold() in MISSING:
                is_odd = position == 0 and are_names
            elif has_digits[cell] or len(cell) > 40:
                is_odd = False
            else:
                is_odd = are_numbered or (position == 0 and are_names and count > 1)
            if is_odd or (len(cell) <= 40 and count <= min(2, len(counts)) and _WORDS.search(cell)):
                odd.add(cell)
        marked |= {index for index, cell in enumerate(cells) if cell in odd}
    return marked


def _suspects(values: Array, steps: Array, groups: Sequence[NDArray[np.intp]]) -> dict[int, int]:
    """The rows worth a look, each with how many rows stand in a place like it."""
    count = len(values)
    sums = np.nancumsum(values, axis=0)[:-1]
    means = sums / np.maximum(np.cumsum(~np.isnan(values), axis=0)[:-1], 1)
    fits = np.minimum(abs(values[1:] - sums), abs(values[1:] - means)) <= steps[1:]
    running = np.flatnonzero(2 * fits.sum(1) >= np.maximum((~np.isnan(values[1:])).sum(1), 1)) + 1
    suspects = dict.fromkeys(running[:_MOST_GROUPS].tolist(), 2 * count)
    for codes in groups:
        ends = np.flatnonzero(np.diff(codes))
        if len(ends) <= min(count / 3, _MOST_GROUPS):
            suspects |= dict.fromkeys([*ends.tolist(), *(ends + 1).tolist()], 2 * len(ends) + 2)
    suspects |= dict.fromkeys(range(max(count - _LAST_ROWS, 0), count), 2 * _LAST_ROWS)
    return suspects | {count - 1: 1}


def _blocks(
    index: int, start: int, end: int, is_case: NDArray[np.bool_], groups: Sequence[NDArray[np.intp]]
) -> Iterator[NDArray[np.intp]]:
    """What the row may sum up: the rows since the last totals, the group that ends above it, and
    near the foot all rows, or those of any one group."""
    block = np.arange(start, end)
    yield block
    for codes in groups if len(block) else ():
        if len(others := np.flatnonzero(codes[block] != codes[end - 1])):
            yield block[others[-1] + 1 :]
    if end >= len(is_case) - 5 * _LAST_ROWS:
        cases = np.flatnonzero(is_case[:index])
        yield cases
        for codes in groups:
            sizes = np.bincount(codes[cases])
            if 1 < np.count_nonzero(sizes) <= 2 * _LAST_ROWS:
                yield from (cases[codes[cases] == code] for code in np.flatnonzero(sizes > 1))


def _median(values: Array) -> Array:
    """Of each column. It is several times quicker than `nanmedian` on a small block."""
    ordered, count = np.sort(values, axis=0), (~np.isnan(values)).sum(0)
    middle = np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0)
    return np.asarray(middle.mean(0))


def _chance(row: Array, steps: Array, above: Array, their_steps: Array, is_foot: bool) -> float:
    """That a case fits a statistic of the rows above as well as this row does."""
    used = ~np.isnan(row) & ((~np.isnan(above)).sum(0) > 1)
    if not used.any():
        return math.inf
    row, steps, above, their_steps = row[used], steps[used], above[:, used], their_steps[:, used]
    count, total = (~np.isnan(above)).sum(0), np.nansum(above, 0)
    mean, median = total / count, _median(above)
    deviation = np.sqrt(np.nansum((above - mean) ** 2, 0) / (count - 1))
    usual_step = np.fmin.reduce(their_steps)

    def fit(statistic: Array, slack: Array | float = 0) -> NDArray[np.bool_]:
        return np.asarray(abs(row - statistic) <= steps * 0.501 + slack)

    # A sum of unrounded numbers is not quite the sum of those printed.
    slack = np.where(usual_step < 1, usual_step * np.sqrt(count) / 2, 0)
    is_mean = fit(mean, slack / count)
    fits = [fit(total, slack) | is_mean]
    if is_foot:
        others = (
            *(deviation, deviation * np.sqrt(1 - 1 / count), deviation / np.sqrt(count)),
            *(deviation**2, count, np.fmin.reduce(above), np.fmax.reduce(above)),
            median,
        )
        fits += map(fit, others)
    # Cases spread about their mean with heavy tails. A value that one of them has tells nothing.
    scale = np.maximum(np.minimum(deviation, 1.5 * _median(abs(above - median))), usual_step)
    density = 1 / (2.8 * scale * (1 + ((row - median) / scale) ** 2 / 2) ** 1.5)
    is_finer = steps < usual_step
    chances = np.minimum((steps + np.where(fit(total, slack), 2 * slack, 0)) * density, 1)
    chances = np.where((above == row).any(0), 1, chances / np.where(is_finer, count + 1, 1))
    return min(
        float(chances[each].prod()) * (10.0 * len(row)) ** int((~each).sum()) * (1 + 8 * (i > 0))
        if 2 * each.sum() >= len(row)
        else math.inf
        for i, each in enumerate(fits)
    )
