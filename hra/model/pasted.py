"""A table of probabilities or counts, as a spreadsheet holds it."""

from collections.abc import Sequence
from itertools import product

from event_reports.grid import Grid, Row, fold, listing
from event_reports.numbers import doubtful_numbers, to_number
from hra.errors import HraError
from hra.files import PathLike
from hra.model.amendments import given_text
from hra.model.spec import Recipe, TableSpec
from hra.tables import read_table
from hra.validation import validated

Combination = tuple[str, ...]


def spelt(text: str, names: Sequence[str]) -> str | None:
    """The name that the text is: exactly, or else but for case and spacing."""

    def plain(name: str) -> str:
        return "".join(name.casefold().replace("_", " ").split())

    found = [name for name in names if plain(name) == plain(text)]
    return text if text in names else found[0] if len(found) == 1 else None


def grid_of(text: str) -> Grid:
    rows = (
        Row(n, [cell.strip() for cell in line.split("\t")])
        for n, line in enumerate(text.splitlines(), 1)
    )
    return Grid("What was pasted", [row for row in rows if any(row.cells)], "\t")


def read_rows(table: TableSpec, grid: Grid) -> dict[Combination, list[float]]:
    """A row for each combination of the parents' states that it gives.

    Headings name the node's states, in any order. The columns before them hold the parents'
    states; an empty one repeats the cell above. The same on its side does too, as GeNIe shows it.
    """
    turned = [Row(i + 1, cells) for i, cells in enumerate(_columns(grid))]
    for each in (grid, Grid(f"{grid.origin}, on its side", turned, "\t")):
        if (index := each.find(lambda cells: _has_states(table, cells))) is not None:
            return _labelled(table, each, index)
    if all(_number(cell) is not None for row in grid.rows for cell in row.cells if cell):
        combinations = list(product(*table.given.values()))
        if len(grid.rows) == len(combinations):
            rows = ([c for c in row.cells if c] for row in grid.rows)
            return {
                key: _numbers(grid, row, cells)
                for key, row, cells in zip(combinations, grid.rows, rows, strict=True)
            }
    raise HraError(
        f"{grid.origin} has no headings {listing(table.states)}. Head a column with each state of "
        f"{table.node}, after a column for each of: {listing(table.given) or 'no parents'}."
    )


def whole_table(table: TableSpec, grid: Grid) -> list[list[float]]:
    rows, wanted = read_rows(table, grid), list(product(*table.given.values()))
    if missing := [key for key in wanted if key not in rows]:
        first = given_text(dict(zip(table.given, missing[0], strict=True)))
        raise HraError(f"{grid.origin} lacks {len(missing):,} row(s), such as {first}. Add them.")
    in_percent = all(abs(sum(row) - 100) < 0.01 for row in rows.values())
    return [[value / (100 if in_percent else 1) for value in rows[key]] for key in wanted]


def recipe_from_file(
    table: TableSpec,
    path: PathLike,
    source: str = "",
    encoding: str | None = None,
    sheet: str | None = None,
) -> Recipe:
    found = read_table(path, lambda grid: bool(grid.rows), encoding, sheet)
    origin = f"{found.source.file} (SHA-256 {found.source.sha256[:16]}…)"
    stated = {"table": whole_table(table, found.grid), "source": f"{source}; {origin}".lstrip("; ")}
    return validated(Recipe, stated, table.name)


def _columns(grid: Grid) -> list[list[str]]:
    width = max((len(row.cells) for row in grid.rows), default=0)
    return (
        [["".join(row.cells[i : i + 1]) for row in grid.rows] for i in range(width)]
        if len(grid.rows) < 200
        else []
    )


def _has_states(table: TableSpec, cells: Sequence[str]) -> bool:
    """A heading row ends in the node's states, and its other cells are no states of a parent."""
    filled = [cell for cell in cells if cell and fold(cell) not in ("sum", "total")]
    last, before = filled[-len(table.states) :], filled[: -len(table.states)]
    is_labelled = len(before) == len(table.given) and all(
        spelt(c, list(table.given)) for c in before
    )
    return {spelt(cell, table.states) for cell in last} == set(table.states) and (
        is_labelled or not before
    )


def _number(cell: str) -> float | None:
    value = to_number(cell.removesuffix("%").strip())
    return value if value is None or not cell.endswith("%") else value / 100


def _numbers(grid: Grid, row: Row, cells: Sequence[str]) -> list[float]:
    for cell in cells:
        if _number(cell) is None or cell in doubtful_numbers(grid, cells):
            raise HraError(f"{grid.place(row)}: {cell!r} is no plain number. Type one.")
    return [_number(cell) or 0.0 for cell in cells]


def _labelled(table: TableSpec, grid: Grid, index: int) -> dict[Combination, list[float]]:
    header, parents = grid.rows[index].cells, list(table.given)
    filled = [i for i, cell in enumerate(header) if cell and fold(cell) not in ("sum", "total")]
    states = {spelt(header[i], table.states): i for i in filled[-len(table.states) :]}
    named = {spelt(header[i], parents): i for i in filled[: -len(table.states)]}
    start, body = min(states.values()), grid.rows[index + 1 :]
    if not named and start >= len(parents):
        named = dict(zip(parents, range(start - len(parents), start), strict=True))
    combinations = list(product(*table.given.values()))
    if len(named) < len(parents) and len(body) != len(combinations):
        raise HraError(
            f"{grid.origin} has {len(body):,} rows without the parents' states, and needs "
            f"{len(combinations):,}. Add a column for each of {listing(parents)}."
        )
    rows: dict[Combination, list[float]] = {}
    above: dict[str, str] = {}
    for position, row in enumerate(body):
        cells = [*row.cells, *[""] * len(header)]
        for parent in parents if named else ():
            text = cells[named[parent]] or above.get(parent, "")
            if (state := spelt(text, table.given[parent])) is None:
                raise HraError(
                    f"{grid.place(row)}: {parent} has no state {text!r}. It has: "
                    f"{listing(table.given[parent])}."
                )
            above[parent] = state
        key = tuple(above.values()) if named or not parents else combinations[position]
        if key in rows:
            raise HraError(
                f"{grid.place(row)} gives the row for {listing(key) or 'it'} again. Keep one."
            )
        rows[key] = _numbers(grid, row, [cells[states[state]] for state in table.states])
    return rows
