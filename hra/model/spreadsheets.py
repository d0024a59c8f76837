"""A table of probabilities or counts, as a spreadsheet holds it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, pairwise, zip_longest

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold, listing
from hra.base.numbers import doubtful_numbers, to_number
from hra.base.validation import validated
from hra.model.amendments import given_text
from hra.model.spec import Recipe, TableSpec
from hra.tables.grid import Grid, Row
from hra.tables.layout import Layout
from hra.tables.reading import read_table

Combination = tuple[str, ...]

_SUMS, _MOST_TURNED = ("sum", "total"), 200


def spelt(text: str, names: Sequence[str]) -> str | None:
    """The name that the text is: exactly, or else but for case and spacing."""

    def plain(name: str) -> str:
        return "".join(name.casefold().replace("_", " ").split())

    alike = [name for name in names if plain(name) == plain(text)]
    return text if text in names else alike[0] if len(alike) == 1 else None


def grid_of(text: str) -> Grid:
    rows = (
        Row(n, [cell.strip() for cell in line.split("\t")])
        for n, line in enumerate(text.splitlines(), 1)
    )
    return Grid("What was pasted", [row for row in rows if any(row.cells)], "\t")


def _readings(table: TableSpec, grid: Grid) -> Iterator[dict[Combination, list[float]]]:
    """Upright, and then on its side as GeNIe shows it."""
    turned = [Row(i + 1, cells) for i, cells in enumerate(_columns(grid))]
    for reading in (grid, Grid(f"{grid.origin}, on its side", turned, "\t")):
        if (index := reading.find(lambda cells: _has_states(table, cells))) is not None:
            yield _labelled(table, reading, index)


def read_rows(table: TableSpec, grid: Grid) -> dict[Combination, list[float]]:
    """A row for each combination of the parents' states that it gives.

    Headings name the node's states and its parents, in any order. As in an outline, empty cells
    at the start of a row repeat those above.
    """
    for rows in _readings(table, grid):
        if not rows:
            raise HraError(f"{grid.origin} has headings but no numbers. Add its rows.")
        return rows
    if all(_number(cell) is not None for row in grid.rows for cell in row.cells if cell):
        combinations = list(table.combinations())
        if len(grid.rows) == len(combinations):
            return {
                key: _numbers(grid, row, [cell for cell in row.cells if cell])
                for key, row in zip(combinations, grid.rows, strict=True)
            }
    parents = f", and for each of {listing(table.given)}" if table.given else ""
    raise HraError(
        f"{grid.origin} has no row of headings that fits. "
        f"Head a column with each of {listing(table.states)}{parents}."
    )


def whole_table(table: TableSpec, grid: Grid) -> list[list[float]]:
    rows, wanted = read_rows(table, grid), list(table.combinations())
    if len(table.given) == 1 and not _is_whole(rows.values()):
        # With one parent that has the node's own states, only the sums tell the two ways apart.
        with suppress(HraError):
            rows = next((r for r in _readings(table, grid) if _is_whole(r.values())), rows)
    else:
        refuse_either_way(table, grid, _is_whole)
    if missing := [key for key in wanted if key not in rows]:
        first = given_text(dict(zip(table.given, missing[0], strict=True)))
        raise HraError(f"{grid.origin} lacks {len(missing):,} row(s), such as {first}. Add them.")
    in_percent = all(sum(row) > 50 for row in rows.values())
    return [[value / (100 if in_percent else 1) for value in rows[key]] for key in wanted]


def refuse_either_way(
    table: TableSpec, grid: Grid, fits: Callable[[Iterable[list[float]]], bool] = bool
) -> None:
    """Where the one parent has the node's own states, rows and columns have the same labels."""
    parents = list(table.given)
    if len(parents) != 1 or any(spelt(c, parents) for row in grid.rows for c in row.cells):
        return
    readings = []
    with suppress(HraError):
        readings += [rows for rows in _readings(table, grid) if fits(rows.values())]
    if len(readings) > 1 and readings[0] != readings[1]:
        raise HraError(
            f"{grid.origin} fits both ways round. "
            f"Give a row for each state of {parents[0]}, and head their column {parents[0]}."
        )


def _is_whole(rows: Iterable[list[float]]) -> bool:
    return all(any(abs(sum(row) / total - 1) <= 1e-4 for total in (1, 100)) for row in rows)


def recipe_from_file(
    table: TableSpec,
    path: TableLike,
    source: str = "",
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
) -> Recipe:
    file = read_table(path, lambda grid: bool(grid.rows), encoding, sheet, layout)
    origin = f"{file.source.file} (SHA-256 {file.source.sha256[:16]}…)"
    if file.source.layout:
        origin += f", read with {file.source.layout}"
    stated = {"table": whole_table(table, file.grid), "source": f"{source}; {origin}".lstrip("; ")}
    return validated(Recipe, stated, table.name)


def _columns(grid: Grid) -> list[list[str]]:
    """Without the title above it."""
    rows = list(dropwhile(lambda row: sum(map(bool, row.cells)) < 2, grid.rows))
    columns = zip_longest(*(row.cells for row in rows), fillvalue="")
    return list(map(list, columns)) if len(rows) < _MOST_TURNED else []


def _has_states(table: TableSpec, cells: Sequence[str]) -> bool:
    """A heading row has each of the node's states, and all its parents or else none."""
    filled = [cell for cell in cells if cell and fold(cell) not in _SUMS]
    states = [state for cell in filled if (state := spelt(cell, table.states))]
    parents = {spelt(cell, list(table.given)) for cell in filled} - {None}
    is_bare = not parents and len(filled) <= len(states) + 1
    return sorted(states) == sorted(table.states) and (len(parents) == len(table.given) or is_bare)


def _number(cell: str) -> float | None:
    value = to_number(cell.removesuffix("%").strip())
    return value if value is None or not cell.endswith("%") else value / 100


def _numbers(grid: Grid, row: Row, cells: Sequence[str]) -> list[float]:
    for cell in cells:
        if _number(cell) is None or cell in doubtful_numbers(grid.delimiter, cells):
            raise HraError(f"{grid.place(row)}: {cell!r} is no plain number. Type one.")
    return [_number(cell) or 0.0 for cell in cells]


def _labelled(table: TableSpec, grid: Grid, index: int) -> dict[Combination, list[float]]:
    header, parents, body = grid.rows[index].cells, list(table.given), grid.rows[index + 1 :]
    states = {state: i for i, cell in enumerate(header) if (state := spelt(cell, table.states))}
    named = {name: i for i, cell in enumerate(header) if (name := spelt(cell, parents))}
    others = sorted(
        {i for row in body for i, cell in enumerate(row.cells) if cell}
        - {*states.values(), *(i for i, cell in enumerate(header) if fold(cell) in _SUMS)}
    )
    labels = [named[parent] for parent in parents] if named or not parents else others
    combinations = list(table.combinations())
    if not labels and len(body) not in (0, len(combinations)):
        raise HraError(
            f"{grid.origin} has {len(body):,} rows without the parents' states, "
            f"and needs {len(combinations):,}. "
            f"Add a column for each of {listing(parents) or 'none'}."
        )
    spare = [i for i in others if i not in labels and not any(header[i : i + 1])]
    rows: dict[Combination, list[float]] = {}
    key: Combination = ("",) * len(parents)
    repeating = _outline(body, labels)
    for position, row in enumerate(body):
        cells = [*row.cells, *[""] * (len(header) + max(others, default=0))]
        if any(_number(cells[i]) is not None for i in spare):
            raise HraError(f"{grid.place(row)} has a number under no heading. Take it out.")
        texts = [cells[i] for i in labels]
        for i in (i for i in labels if not cells[i]):
            if i not in repeating or any(cells[left] for left in labels if left < i):
                raise HraError(
                    f"{grid.place(row)} lacks the state of a parent. "
                    f"Fill it in, or leave out the row with {grid.layout.skipping([row.line])}."
                )
        if len(texts) == 1 < len(parents):
            texts = [part.strip() for part in re.split("[,;|/]", texts[0])]
        key = _combination(table, texts, key, grid.place(row)) if labels else combinations[position]
        if key in rows:
            which = listing(key) or "it"
            raise HraError(f"{grid.place(row)} gives the row for {which} again. Keep one.")
        rows[key] = _numbers(grid, row, [cells[states[state]] for state in table.states])
    return rows


def _outline(body: Sequence[Row], labels: Sequence[int]) -> set[int]:
    """The parents' columns that name each state once, above its other rows. In one that repeats
    its states, an empty cell is a gap. The last always changes."""
    columns = {i: ["".join(row.cells[i : i + 1]) for row in body] for i in sorted(labels)[:-1]}
    return {i for i, cells in columns.items() if not any(a and a == b for a, b in pairwise(cells))}


def _combination(table: TableSpec, texts: list[str], above: Combination, place: str) -> Combination:
    if len(texts) != len(table.given):
        raise HraError(f"{place}: give a state for each of {listing(table.given)}, under its name.")
    combination = []
    for (parent, states), text, before in zip(table.given.items(), texts, above, strict=True):
        if (state := spelt(text.removeprefix(f"{parent}=") or before, states)) is None:
            raise HraError(
                f"{place}: {parent} has no state {text!r}. It has: {listing(states)}. "
                "Leave out a row of totals with --skip-rows."
            )
        combination.append(state)
    return tuple(combination)
