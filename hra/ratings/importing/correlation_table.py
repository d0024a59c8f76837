"""A correlation matrix, whole or as one triangle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from event_reports.correlation import Array
from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import MISSING, to_number
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, Row, columns_named

_UNFILLED = MISSING | {"-", "–", "—", "--"}
_NO_VARIABLES = ("mean", "sd", "std", "standard", "sig", "alpha")
_LEAST, _MOST_LABELS, _ROUNDING = 3, 3, 0.0051


class Correlations(NamedTuple):
    """`rows` hold its figures, from the column `left` on. SPSS's tables state their `cases`."""

    header: Row
    rows: list[Row]
    left: int
    names: tuple[str, ...]
    cases: int | None


def _figure(cell: str) -> float | None:
    """Without the stars of significance."""
    return to_number(cell.rstrip("*† "))


def find_correlations(grid: Grid) -> Correlations | None:
    """A square of figures from −1 to 1 under a row of names, with ones on its diagonal."""
    for index, header in enumerate(grid.rows[:HEADER_SEARCH_ROWS]):
        width = max(i for i, cell in enumerate(header.cells, 1) if cell)
        below = grid.rows[index + 1 : index + 1 + 3 * width + 3]
        labels = [fold(" ".join(row.cells[:_MOST_LABELS])) for row in below]
        counts = [row for row in below if any(fold(c) == "n" for c in row.cells[:_MOST_LABELS])]
        if is_spss := any("pearsoncorrelation" in label for label in labels):
            below = [
                r for r, label in zip(below, labels, strict=True) if "pearsoncorrelation" in label
            ]
        # R writes no cell for the corner.
        shifts = (0, 1) if below and len(below[0].cells) > len(header.cells) else (0,)
        for shift, left in ((s, n) for s in shifts for n in range(_MOST_LABELS + 1)):
            size = width + shift - left
            rows = list(below[:size])
            if len(rows) == size >= _LEAST and left >= shift and _is_square(rows, left):
                above = header.cells[left - shift : width]
                # Else a fault in the first row would make that the headings of a smaller square.
                if 2 * sum(0 < abs(_figure(cell) or 0) < 1 for cell in above) > size:
                    continue
                beside = [next((c for c in row.cells[:left] if c), "") for row in rows]
                is_numbered = any(to_number(cell.rstrip(".")) is not None for cell in above)
                names = beside if (is_numbered or not all(above)) and all(beside) else above
                stated = [n for row in counts for c in row.cells[left:] if (n := to_number(c))]
                cases = int(min(stated)) if is_spss and stated else None
                return Correlations(header, rows, left, tuple(names), cases)
    return None


def _is_square(rows: Sequence[Row], left: int) -> bool:
    size, between = len(rows), False
    for i, row in enumerate(rows):
        for j, cell in enumerate(row.cells[left : left + size]):
            figure = _figure(cell)
            if cell.casefold() in _UNFILLED:
                continue
            if figure is None or abs(figure) > 1 + 1e-9 or (i == j and figure < 1 - 1e-9):
                return False
            between = between or 0 < abs(figure) < 1
    return between


def read_correlations(
    grid: Grid, columns: Sequence[str] | None
) -> tuple[tuple[str, ...], Array, Correlations]:
    if (found := find_correlations(grid)) is None:
        raise HraError(
            f"{grid.origin} is no correlation matrix. It needs a row of names, and under it "
            "a square of figures from −1 to 1 with ones on its diagonal. Give its `range`."
        )
    names, size = found.names, len(found.names)
    if len({*names} - {""}) < size:
        raise HraError(
            f"{grid.origin} needs a name of its own for each variable: {listing(names)}."
        )
    _refuse_further_row(grid, found)
    beside = [fold(next((c for c in row.cells[: found.left] if c), "")) for row in found.rows]
    if sorted(beside) == sorted(map(fold, names)) and beside != list(map(fold, names)):
        raise HraError(
            f"{grid.origin} has its rows and its columns in different orders. Sort them."
        )
    matrix = np.full((size, size), np.nan)
    for i, row in enumerate(found.rows):
        figures = list(map(_figure, row.cells[found.left : found.left + size]))
        matrix[i, : len(figures)] = np.array(figures, dtype=float)
    np.fill_diagonal(matrix, 1)
    for triangle in (np.triu_indices(size, 1), np.tril_indices(size, -1)):
        # Some programs fill the triangle that they leave out with zeros.
        if not np.nan_to_num(matrix[triangle]).any():
            matrix[triangle] = np.nan
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    for i, j in np.argwhere(~(abs(matrix - matrix.T) <= _ROUNDING)):
        stated = "no figure" if np.isnan(matrix[i, j]) else f"{matrix[i, j]:g} and {matrix[j, i]:g}"
        raise HraError(f"{grid.origin} has {stated} for {names[i]} with {names[j]}. Give it one.")
    header = [*[""] * found.left, *names]
    named = (c for text in columns or () for c in columns_named(grid, header, text, "columns"))
    kept = [column - found.left for column in dict.fromkeys(named)] or list(range(size))
    if min(kept) < 0:
        raise HraError("`columns` names the column of names. Leave that out.")
    return tuple(names[i] for i in kept), ((matrix + matrix.T) / 2)[np.ix_(kept, kept)], found


def _refuse_further_row(grid: Grid, found: Correlations) -> None:
    """Its variable would be left out, for want of its column."""
    last, size = found.rows[-1], len(found.names)
    below = next((row for row in grid.rows if row.line == last.line + 1), None)
    if below is None or fold(" ".join(below.cells[: found.left])).startswith(_NO_VARIABLES):
        return
    figures = [_figure(cell) for cell in below.cells[found.left : found.left + size]]
    if len(figures) == size and all(f is not None and abs(f) <= 1 for f in figures):
        area = grid.range_of(found.header, last, 0, found.left + size - 1)
        raise HraError(
            f"{grid.place(below)} holds correlations too, and has no column of its own. Add that, "
            f"or to leave it out, give --range {area}."
        )
