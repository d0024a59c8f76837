"""Comparison tables: square, or as columns a, b and value."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from elicitation.ahp import WeightRule
from elicitation.panels import Aggregate
from hra.base.errors import HraError, naming
from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.ratings.taxonomy_files import shipped
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, HeadedGrid
from hra.tables.layout import Layout, TableLayout
from hra.tables.reading import layouts_of, read_table
from hra.weights.comparisons import Comparison, Comparisons, Expert
from hra.weights.hierarchy import Setup
from hra.weights.panel import Weights, weigh
from hra.weights.scale import ratio_text, read_ratio

AGGREGATE = Ask("Combine their", "What to take the experts' geometric mean of.", typed=Aggregate)
_TABLES = Ask(help="One for each expert: square, or a, b, value.", metavar="TABLE...")
_TRUST = Ask(help="One for each table.", metavar="2,1,1", commas=True, empty="equal")

_UNANSWERED = ("", "-", "–", "—", "?")
# Two decimals cannot state a reciprocal such as 1/7.5 more closely than this.
_RECIPROCAL_TOLERANCE = 0.01


class _Cell(NamedTuple):
    a: str
    b: str
    text: str
    place: str

    def __str__(self) -> str:
        return f"{self.a} over {self.b} is {self.text}"


def name_key(name: str) -> str:
    """Equal for two spellings of one item."""
    stem, marker, _ = name.partition("@-1")
    factor = shipped().find(stem)
    # Folded alone, T<5 and T>5 would be one item.
    signs = "".join(sign for sign in stem if sign in "<>≤≥+")
    return (fold(factor.id if factor else stem) + signs + marker) or name


def read_panel(
    paths: Sequence[PathLike],
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
) -> list[Comparisons]:
    """One table for each expert, who is named by the file. All are spelt as the first is."""
    if not paths:
        raise HraError("No table was given. Give one for each expert.")
    layouts = zip(paths, layouts_of(paths, layout), strict=True)
    panel = [_read(path, encoding, sheet, table_layout) for path, table_layout in layouts]
    experts = [answers.expert for answers in panel]
    if twice := listing({name for name in experts if experts.count(name) > 1}):
        raise HraError(
            f"Two tables are named {twice}, and a table's name is its expert's. Rename one."
        )
    whose = f"{Path(paths[0]).name} compares"
    return [respelt(answers, panel[0].items, whose) for answers in panel]


def respelt(comparisons: Comparisons, items: Sequence[str], whose: str) -> Comparisons:
    """The comparisons under these names, which must be the same items."""
    known = {name_key(item): item for item in items}
    names = {
        item: item if item in items else known.get(name_key(item), item)
        for item in comparisons.items
    }
    if sorted(names.values()) != sorted(items):
        compared = f"{comparisons.origin} compares {listing(comparisons.items, 20)}"
        raise HraError(f"{compared}, but {whose} {listing(items, 20)}. Use exactly those names.")
    return comparisons.renamed(names).model_copy(update={"items": tuple(items)})


def _read(
    path: PathLike, encoding: str | None, sheet: str | None, layout: TableLayout
) -> Comparisons:
    file = read_table(path, _holds_comparisons, encoding, sheet, layout)
    grid, header = file.grid, _long_header(file.grid)
    spelling: dict[str, str] = {}
    values: dict[tuple[str, str], tuple[float, _Cell]] = {}
    for cell in _square_cells(grid) if header is None else _long_cells(HeadedGrid(grid, header)):
        a, b = (spelling.setdefault(name_key(name), name) for name in (cell.a, cell.b))
        if cell.text in _UNANSWERED:
            continue
        with naming(cell.place):
            value = read_ratio(cell.text)
        if a == b and value != 1:
            raise HraError(f"{cell.place}: {a} against itself is {cell.text}. Make it 1.")
        # Of a pair given both ways, the value above 1 is the one that was not rounded.
        key, ratio = ((a, b), value) if (b, a) not in values else ((b, a), 1 / value)
        first, other = values.setdefault(key, (ratio, cell))
        if abs(min(first, 1 / first) - (ratio if first < 1 else 1 / ratio)) > _RECIPROCAL_TOLERANCE:
            fitting = ratio_text(first if key == (a, b) else 1 / first)
            raise HraError(
                f"{cell.place}: {cell}, but {other}. Make it {fitting}, or leave it empty."
            )
        if value > 1 > first:
            values[key] = (ratio, cell)
    pairs = tuple(Comparison(a=a, b=b, value=v) for (a, b), (v, _) in values.items() if a != b)
    if not pairs:
        raise HraError(f"{grid.origin} holds no comparison. Fill in at least one triangle.")
    items = tuple(spelling.values())
    return Comparisons(expert=Path(path).stem, items=items, pairs=pairs, source=file.source)


def _holds_comparisons(grid: Grid) -> bool:
    return _long_header(grid) is not None or _square_header(grid) is not None


def _long_header(grid: Grid) -> int | None:
    index = grid.find(lambda cells: {"a", "b", "value"} <= set(map(fold, cells)))
    if index is None or index != _square_header(grid):
        return index
    # Items may be called a and b in either layout, but only a square has a row for each column.
    starts = {name_key(row.cells[0]) for row in grid.rows[index + 1 :]}
    return None if {*map(name_key, filter(None, grid.rows[index].cells[1:]))} <= starts else index


def _long_cells(table: HeadedGrid) -> Iterator[_Cell]:
    a, b, value = (table.require(name, "Add it.") for name in ("a", "b", "value"))
    for row in table.rows(allow_short=True):
        if not (row.cells[a] and row.cells[b]):
            raise HraError(f"{table.grid.place(row)} lacks a name. Fill in both a and b.")
        yield _Cell(row.cells[a], row.cells[b], row.cells[value], table.grid.place(row))


def _square_header(grid: Grid) -> int | None:
    """The first row with two names that also begin rows below it."""
    for index, row in enumerate(grid.rows[:HEADER_SEARCH_ROWS]):
        below = {name_key(lower.cells[0]) for lower in grid.rows[index + 1 : index + 40]} - {""}
        if len({name_key(cell) for cell in row.cells} & below) >= 2:
            return index
    return None


def _square_cells(grid: Grid) -> Iterator[_Cell]:
    index = _square_header(grid)
    if index is None:
        raise HraError(
            f"{grid.origin} is not a table of comparisons. "
            "Give a square table with the same names in its first row and first column, "
            "or the columns a, b and value."
        )
    header = grid.rows[index].cells
    starts = [name_key(row.cells[0]) for row in grid.rows[index + 1 :]]
    # R writes no cell for the corner.
    lacks_corner = sorted(map(name_key, filter(None, header))) == sorted(starts) and header[0]
    table = HeadedGrid(grid, index, ["", *header] if lacks_corner else None)
    keys = [name_key(name) for name in table.header[1:]]
    if sorted(keys) != sorted(starts) or len(set(keys)) < len(keys):
        rows = listing((row.cells[0] or "(empty)" for row in grid.rows[index + 1 :]), 20)
        raise HraError(
            f"{grid.origin} has the columns {listing(table.header[1:], 20)} but the rows {rows}. "
            "Name each item once in both, and leave out other rows with --skip-rows."
        )
    yield from (_Cell(name, name, "", "") for name in table.header[1:])
    for row in table.rows(allow_short=True):
        for name, text in zip(table.header[1:], row.cells[1:], strict=True):
            yield _Cell(row.cells[0], name, text, grid.place(row, name))


def ahp(
    *tables: Annotated[PathLike, _TABLES],
    method: Annotated[WeightRule, Ask(help="geometric takes row means.")] = "eigenvector",
    encoding: str | None = None,
    sheet: str | None = None,
    aggregate: Annotated[str, AGGREGATE] = "judgments",
    expert_weights: Annotated[Sequence[float | str] | None, _TRUST] = None,
    layout: Layout | None = None,
) -> Weights:
    """Weights from comparison tables, one for each expert."""
    panel = read_panel(tables, encoding, sheet, layout)
    if expert_weights and len(expert_weights) != len(panel):
        raise HraError(f"There are {len(panel)} tables. Give each one weight, in their order.")
    trust = {
        answers.expert: validated(Expert, {"weight": weight, "reason": ""}, answers.expert).weight
        for answers, weight in zip(panel, expert_weights or (), strict=False)
    }
    return weigh(panel, None, method, validated(Setup, {"aggregate": aggregate}), trust)
