"""Gives a sheet the shape that its layout states, before any reader looks at it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, Row, columns_named
from hra.tables.layout import TableLayout
from hra.tables.ranges import Range, letters
from hra.tables.surveys import with_questions

_MOST_CELLS = 50_000_000


def laid_out(grid: Grid, layout: TableLayout) -> Grid:
    """The range is cut out and turned first. Lines and columns are then those of what is left."""
    grid = replace(grid, layout=layout)
    if layout.area:
        grid = _cut(grid, layout.area)
    if layout.transposed:
        grid = _turned(grid)
    grid = _without_rows(grid, layout)
    if layout.headings:
        grid = _under(grid, layout.headings)
    grid = with_questions(grid)
    return _renamed(grid, layout) if layout.names or layout.dropped else grid


def _cut(grid: Grid, area: Range) -> Grid:
    start, end = max(area.left - grid.margin, 0), max(area.right - grid.margin + 1, 0)
    inside = (row for row in grid.rows if area.top <= grid.row_number(row) <= area.bottom)
    cut = Grid.of(grid.origin, ((row.line, row.cells[start:end]) for row in inside))
    if not cut.rows:
        raise HraError(f"{grid.origin} has nothing in {area}. Its cells lie in {grid.extent}.")
    if area.ends_at_a_gap:
        steps = pairwise(map(grid.row_number, cut.rows))
        count = next((n for n, (a, b) in enumerate(steps, 1) if b - a > 1), len(cut.rows))
        cut = replace(cut, rows=cut.rows[:count])
    shift, lines = start + cut.margin, {row.line for row in cut.rows}
    merged = {
        (line, column - shift): (first[0], first[1] - shift)
        for (line, column), first in grid.merged.items()
        if line in lines and shift <= first[1] and column < end
    }
    return replace(grid, rows=cut.rows, margin=grid.margin + shift, merged=merged)


def _turned(grid: Grid) -> Grid:
    """Each column becomes a row, which has that column's number."""
    width = max(len(row.cells) for row in grid.rows)
    if width * len(grid.rows) > _MOST_CELLS:
        raise HraError(f"{grid.origin} has over {_MOST_CELLS:,} cells to turn. Give a range.")
    cells = [[*row.cells, *[""] * (width - len(row.cells))] for row in grid.rows]
    positions, merged = {row.line: i for i, row in enumerate(grid.rows)}, {}
    for (line, column), (top, left) in grid.merged.items():
        if line in positions and top in positions and column < width:
            cells[positions[line]][column] = cells[positions[top]][left]
            merged[column + grid.margin + 1, positions[line]] = (
                left + grid.margin + 1,
                positions[top],
            )
    turned = Grid.of(grid.origin, enumerate(zip(*cells, strict=True), grid.margin + 1))
    return replace(grid, rows=turned.rows, margin=0, merged=merged, row_numbers={}, index_labels={})


def _without_rows(grid: Grid, layout: TableLayout) -> Grid:
    if not layout.skipped and not layout.kept:
        return grid
    if (last := max(layout.skipped | layout.kept)) > grid.rows[-1].line:
        raise HraError(
            f"{grid.origin} ends at {grid.unit} {grid.rows[-1].line}, "
            f"so it has no {grid.unit} {last} to skip or keep."
        )
    if not (rows := [row for row in grid.rows if row.line not in layout.skipped]):
        raise HraError(f"--skip-rows leaves nothing of {grid.origin}.")
    return replace(grid, rows=rows, skipped=[r for r in grid.rows if r.line in layout.skipped])


def _under(grid: Grid, headings: Sequence[str]) -> Grid:
    width = max(i for row in grid.rows for i, cell in enumerate(row.cells, 1) if cell)
    if width != len(headings):
        raise HraError(
            f"{grid.origin} has {width:,} columns, and `headings` names {len(headings):,}. "
            "Name each, in their order."
        )
    return replace(grid, rows=[Row(0, headings), *grid.rows])


def _renamed(grid: Grid, layout: TableLayout) -> Grid:
    """Under the column map. A column that is dropped stays in its place, and is empty."""
    index = _heading_row(grid, [*layout.names.values(), *layout.dropped])
    old = grid.rows[index].cells
    header, names = list(old), {}
    for name, text in layout.names.items():
        columns = columns_named(grid, old, text, "column_map")
        if len(columns) > 1 or columns[0] in names:
            raise HraError(f"`column_map` gives each name one column of its own. Correct {name}.")
        names[columns[0]] = name
    for column, heading in enumerate(old):
        # It would be taken for the column that has been given its name.
        if column not in names and fold(heading) and fold(heading) in map(fold, layout.names):
            header[column] = f"column {letters(column + grid.margin)}"
    header += [""] * (max(names, default=0) + 1 - len(header))
    header = [names.get(column, heading) for column, heading in enumerate(header)]
    dropped = {c for text in layout.dropped for c in columns_named(grid, old, text, "drop_columns")}
    rows = [*grid.rows[:index], Row(grid.rows[index].line, header), *grid.rows[index + 1 :]]
    if dropped:
        emptied = (
            Row(r.line, ["" if i in dropped else c for i, c in enumerate(r.cells)]) for r in rows
        )
        if not (rows := [row for row in emptied if any(row.cells)]):
            raise HraError(f"`drop_columns` leaves nothing of {grid.origin}: {listing(old)}.")
    former = {name: old[column] if column < len(old) else "" for column, name in names.items()}
    return replace(grid, rows=rows, former=former)


def _heading_row(grid: Grid, texts: Sequence[str]) -> int:
    """The row that has most of these headings. Letters say nothing of it."""
    wanted = {fold(text) for text in texts if len(text) > 3 or not text.isupper()} - {""}
    counts = [len(wanted & {*map(fold, row.cells)}) for row in grid.rows[:HEADER_SEARCH_ROWS]]
    usual = grid.find_widest() or 0
    return counts.index(max(counts)) if max(counts) > counts[usual] else usual
