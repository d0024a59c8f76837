"""Comparison tables: square, or as columns a, b and value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from elicitation.ahp import WeightRule
from elicitation.panels import Aggregate
from hra.base.errors import HraError
from hra.base.files import InputFile, PathLike, TableLike, read_file
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.remedies import option_text
from hra.base.validation import validated
from hra.judgments.choosing import Found, all_found, chosen
from hra.judgments.matrices import Matrix, is_unanswered, matrices_in, name_key
from hra.tables.frames import as_paths
from hra.tables.grid import HEADER_SEARCH_ROWS, Grid, HeadedGrid
from hra.tables.layout import Layout, TableLayout, as_option
from hra.tables.reading import layouts_of, read_grids, read_table, with_file_options
from hra.tables.shaping import laid_out
from hra.weights.comparisons import Comparison, Comparisons, Expert
from hra.weights.hierarchy import Setup
from hra.weights.panel import Weights, weigh
from hra.weights.scale import ratio_text, read_ratio

AGGREGATE = Ask("Combine their", "What to take the experts' geometric mean of.", typed=Aggregate)
_TABLES = Ask(help="One for each expert: square, or a, b, value.", metavar="TABLE...")
_TRUST = Ask(help="One for each table.", metavar="2,1,1", commas=True, empty="equal")

_ONE_TRIANGLE = "To read one half alone, give --triangle upper or --triangle lower."
Triangle = Literal["upper", "lower"]
IsPanel = Annotated[
    bool, Ask("A panel", "Each matrix with the items of the one in the range is one expert's.")
]
OneTriangle = Annotated[
    Triangle | None, Ask("Triangle", "Read only this half of a matrix.", empty="both")
]
# Two decimals cannot state a reciprocal such as 1/7.5 more closely than this.
_RECIPROCAL_TOLERANCE = 0.01


class _Cell(NamedTuple):
    a: str
    b: str
    text: str
    place: str

    def __str__(self) -> str:
        return f"{self.a} over {self.b} is {self.text}"


def read_panel(
    paths: Sequence[PathLike],
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
    is_panel: bool = False,
    triangle: Triangle | None = None,
) -> list[Comparisons]:
    """One table for each expert, who is named by the file. All are spelt as the first is.

    With `is_panel`, each matrix of a file is one expert's.
    """
    if not paths:
        raise HraError("No table was given. Give one for each expert.")
    common, panel = with_file_options(layout, sheet, encoding), list[Comparisons]()
    # The ranges of one workbook go by its sheets.
    of_files = layouts_of(paths, common if paths[1:] else common.with_(range=()))
    for path, own in zip(paths, of_files, strict=True):
        own = replace(own, common=common.with_(range=()) if paths[1:] else common)
        # Any other names are for its items, which stand beside the rows too.
        names = {} if own.names.keys() <= {"a", "b", "value"} else own.names
        own = replace(own, common=own.common.with_(column_map=())) if names else own
        panel += (_with_names(answers, names) for answers in _read(path, own, is_panel, triangle))
    experts = [answers.expert for answers in panel]
    if twice := listing({name for name in experts if experts.count(name) > 1}):
        raise HraError(
            f"Two tables are named {twice}, and a table's name is its expert's. Rename one."
        )
    whose = f"{Path(paths[0]).name} compares"
    return [respelt(answers, panel[0].items, whose) for answers in panel]


def _with_names(answers: Comparisons, names: Mapping[str, str]) -> Comparisons:
    if not names:
        return answers
    known = {name_key(item): item for item in answers.items}
    if unknown := listing(own for own in names.values() if name_key(own) not in known):
        raise HraError(
            f"{answers.origin} has no item {unknown}; it has {listing(answers.items, 20)}. "
            "Correct `column_map`."
        )
    new = {item: item for item in answers.items} | {
        known[name_key(own)]: name for name, own in names.items()
    }
    if len({*map(name_key, new.values())}) < len(new):
        raise HraError("`column_map` gives two items one name. Give each its own.")
    options = (option_text("--column-map", f"{name}={own}") for name, own in names.items())
    source = answers.source and answers.source.with_options(options)
    return answers.renamed(new).model_copy(update={"items": (*new.values(),), "source": source})


def respelt(comparisons: Comparisons, items: Sequence[str], whose: str) -> Comparisons:
    """The comparisons under these names, which must be the same items."""
    known = {name_key(item): item for item in items}
    names = {
        item: item if item in items else known.get(name_key(item), item)
        for item in comparisons.items
    }
    if sorted(names.values()) != sorted(items):
        compared = f"{comparisons.origin} compares {listing(comparisons.items, 20)}"
        raise HraError(
            f"{compared}, but {whose} {listing(items, 20)}. Use exactly those names, "
            "or say which is which with `column_map`, as NAME=ITEM."
        )
    return comparisons.renamed(names).model_copy(update={"items": tuple(items)})


def _read(
    path: PathLike, layout: TableLayout, is_panel: bool, triangle: Triangle | None
) -> list[Comparisons]:
    file, stem = read_file(path), Path(path).stem
    grids = read_grids(file, layout.common)
    if not is_panel and (whole := _whole_table(grids, layout)):
        title, grid = whole
        found = Source(file=file.path.name, sha256=file.sha256, layout=str(grid.layout))
        header = _long_header(grid)
        cells = _square_cells(grid) if header is None else _long_cells(HeadedGrid(grid, header))
        squares = [Found(title, matrix) for matrix in matrices_in(grid)] if header is None else []
        _refuse_uncalculated(file, [title], squares, triangle)
        return [_comparisons(stem, cells, grid.origin, found, triangle)]
    if not (matrices := chosen(file.path.name, grids, layout, is_panel)):
        longest = read_table(
            path,
            bool,
            None,
            max(grids, key=lambda t: len(grids[t].rows)) if not layout.common.sheet else None,
            layout,
        )
        # It says what a square table lacks.
        list(_square_cells(longest.grid))
        raise HraError(f"{longest.grid.origin} holds no comparison. Fill in at least one triangle.")
    _refuse_uncalculated(
        file, list(dict.fromkeys(each.sheet for each in matrices)), matrices, triangle
    )
    panel, sheets = [], [each.sheet for each in matrices]
    for each in matrices:
        matrix = each.matrix
        if matrix.doubt:
            raise HraError(
                f"{matrix.grid.origin} has a matrix in {matrix.area}, but {matrix.doubt}. "
                f"If it is whole as it is, give {option_text('--range', each.range)}."
            )
        name = each.sheet if each.sheet and sheets.count(each.sheet) == 1 else each.range
        stated = replace(layout, area=matrix.area, common=layout.common.with_(sheet=each.sheet))
        source = Source(file=file.path.name, sha256=file.sha256, layout=str(stated))
        expert = name if is_panel else stem
        panel.append(
            _comparisons(expert, _matrix_cells(matrix), matrix.grid.origin, source, triangle)
        )
    return panel


def _refuse_uncalculated(
    file: InputFile, sheets: list[str], matrices: Sequence[Found], triangle: Triangle | None
) -> None:
    """Of `matrices`, only the cells that are read count."""
    from hra.tables.workbook_checks import refuse_uncalculated

    def is_read(sheet: str, row: int, column: int) -> bool:
        for area in (each.matrix.area for each in matrices if each.sheet == sheet):
            is_upper = area.right - column < area.bottom - row
            if area.holds(row, column) and (not triangle or is_upper == (triangle == "upper")):
                return True
        return False

    if "" not in sheets:
        remedy = f" {_ONE_TRIANGLE}" if matrices and not triangle else ""
        refuse_uncalculated(file, sheets, is_read if matrices else None, remedy)


def _whole_table(grids: Mapping[str, Grid], layout: TableLayout) -> tuple[str, Grid] | None:
    """The only sheet with comparisons, if it has a, b and value or nothing but one square."""
    common, whole = layout.common, []
    named = [title for title in grids if fold(title) == fold(common.sheet or "")]
    for title in named or grids:
        areas = [layout.area] if layout.area else common.ranges_of(title, grids)
        if len(areas) > 1 or (common.range and not areas):
            continue
        try:
            grid = laid_out(grids[title], replace(layout, area=next(iter(areas), None)))
            if _long_header(grid) is None:
                _square_table(grid)
            whole.append((title, grid))
        except HraError:
            continue
    if len(whole) > 1 and any(_long_header(grid) is not None for _, grid in whole):
        offers = " or ".join(option_text("--sheet", title) for title, _ in whole[:6])
        raise HraError(f"{len(whole)} sheets hold comparisons. Name one with {offers}.")
    if len(whole) != 1 or (common.sheet and not (named or "" in grids)):
        return None
    others = (each for each in all_found(grids, layout) if each.sheet != whole[0][0])
    return whole[0] if len(grids) == 1 or not any(others) else None


def _matrix_cells(matrix: Matrix) -> Iterator[_Cell]:
    yield from (_Cell(name, name, "", "") for name in matrix.items)
    for (i, a), (j, b) in product(enumerate(matrix.items), repeat=2):
        yield _Cell(a, b, matrix.cells[i][j], matrix.place(i, j))


def _comparisons(
    expert: str, cells: Iterable[_Cell], origin: str, source: Source, triangle: Triangle | None
) -> Comparisons:
    spelling: dict[str, str] = {}
    values: dict[tuple[str, str], tuple[float, _Cell]] = {}
    for cell in (cells := list(cells)):
        a, b = (spelling.setdefault(name_key(name), name) for name in (cell.a, cell.b))
        order = list(spelling.values()) if triangle else []
        is_upper = bool(order) and order.index(a) < order.index(b)
        if is_unanswered(cell.text) or (triangle and (a == b or is_upper != (triangle == "upper"))):
            continue
        try:
            value = read_ratio(cell.text)
        except HraError as error:
            raise HraError(f"{cell.place}: {error}{_way_round(cell, cells, triangle)}") from None
        if a == b and value != 1:
            raise HraError(f"{cell.place}: {a} against itself is {cell.text}. Make it 1.")
        # Of a pair given both ways, the value above 1 is the one that was not rounded.
        key, ratio = ((a, b), value) if (b, a) not in values else ((b, a), 1 / value)
        first, other = values.setdefault(key, (ratio, cell))
        smaller = other.text if min(value, read_ratio(other.text)) != value else cell.text
        # 0.3 is a third to one decimal, and 0.1 a ninth or an eighth.
        slack = 0.05 if re.fullmatch(r"0?[.,]\d", smaller) else _RECIPROCAL_TOLERANCE
        if abs(min(first, 1 / first) - (ratio if first < 1 else 1 / ratio)) > slack:
            fitting = ratio_text(first if key == (a, b) else 1 / first)
            raise HraError(
                f"{cell.place}: {cell}, but {other}. Make it {fitting}, or leave it empty. "
                + _ONE_TRIANGLE
            )
        if value > 1 > min(first, read_ratio(other.text)):
            values[key] = (ratio, cell)
    pairs = tuple(Comparison(a=a, b=b, value=v) for (a, b), (v, _) in values.items() if a != b)
    if not pairs:
        raise HraError(f"{origin} holds no comparison. Fill in at least one triangle.")
    items = tuple(spelling.values())
    if triangle:
        stated = f"{source.layout} --triangle {triangle}".strip()
        source = source.model_copy(update={"layout": stated})
    return Comparisons(expert=expert, items=items, pairs=pairs, source=source)


def _way_round(wrong: _Cell, cells: Sequence[_Cell], triangle: Triangle | None) -> str:
    """For a cell that is no comparison."""
    unread = [cell for cell in cells if not (is_unanswered(cell.text) or _is_ratio(cell.text))]
    mirrors = [cell for cell in cells if (cell.b, cell.a) == (wrong.a, wrong.b) and cell.text]
    if not triangle and mirrors and mirrors[0] not in unread:
        return f" {_ONE_TRIANGLE}"
    if any(to_number(cell.text) is None or "," in cell.text for cell in unread):
        return ""
    codes = as_option("--missing", (cell.text for cell in unread))
    return f" To leave every such pair unanswered, give {codes}."


def _is_ratio(text: str) -> bool:
    try:
        return bool(read_ratio(text))
    except HraError:
        return False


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


def _square_table(grid: Grid) -> HeadedGrid:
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
    list(table.rows(allow_short=True))
    return table


def _square_cells(grid: Grid) -> Iterator[_Cell]:
    table = _square_table(grid)
    yield from (_Cell(name, name, "", "") for name in table.header[1:])
    for row in table.rows(allow_short=True):
        for name, text in zip(table.header[1:], row.cells[1:], strict=True):
            yield _Cell(row.cells[0], name, text, grid.place(row, name))


@public
def ahp(
    *tables: Annotated[TableLike, _TABLES],
    method: Annotated[WeightRule, Ask(help="geometric takes row means.")] = "eigenvector",
    encoding: str | None = None,
    sheet: str | None = None,
    aggregate: Annotated[str, AGGREGATE] = "judgments",
    expert_weights: Annotated[Sequence[float | str] | None, _TRUST] = None,
    layout: Layout | None = None,
    panel: IsPanel = False,
    triangle: OneTriangle = None,
) -> Weights:
    """Weights from comparison tables, one for each expert.

    >>> items = ["time", "training"]
    >>> hra.ahp(pd.DataFrame([[1, 3], [1 / 3, 1]], items, items)).frame()
           item  weight
    0      time    0.75
    1  training    0.25
    """
    experts = read_panel(as_paths(tables), encoding, sheet, layout, panel, triangle)
    if expert_weights and len(expert_weights) != len(experts):
        raise HraError(f"There are {len(experts)} tables. Give each one weight, in their order.")
    trust = {
        answers.expert: validated(Expert, {"weight": weight, "reason": ""}, answers.expert).weight
        for answers, weight in zip(experts, expert_weights or (), strict=False)
    }
    return weigh(experts, None, method, validated(Setup, {"aggregate": aggregate}), trust)
