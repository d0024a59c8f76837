"""Reads a method from YAML or from a table. Nothing in either is ever run."""

from collections.abc import Iterator
from typing import Any

from hra.base.errors import HraError, naming
from hra.base.files import TableLike, read_file
from hra.base.names import choices, fold
from hra.base.numbers import doubtful_numbers
from hra.base.records import Source
from hra.base.validation import validated
from hra.methods.definition import Branch, Definition, LibraryValue, Multiplier
from hra.tables.frames import as_path, require_named
from hra.tables.grid import Grid, HeadedGrid, Row
from hra.tables.layout import Layout
from hra.tables.reading import read_table

# The columns that tell each kind of table.
_HEADINGS = (
    ("factor", "level", "multiplier"),
    ("tree", "hep"),
    ("code", "hep"),
    ("code", "median"),
)
_FACTS = (
    "name",
    "title",
    "reference",
    "table",
    "nominal",
    "three_negatives",
    "holds_time",
    "synthetic",
)
_NUMBERS = ("multiplier", "hep", "median", "error_factor")
_REMARKS = ("notes", "remarks", "comments")
_REMEDY = (
    "Head its columns factor, level and multiplier; or tree, one for each question, and HEP; "
    "or code, description, HEP or median, and error factor."
)


def read_definition(
    path: TableLike, encoding: str | None, sheet: str | None, layout: Layout | None
) -> tuple[Definition, tuple[str, ...]]:
    """With notes on what the layout left out."""
    from hra.base.yaml_text import load_yaml

    file, notes = as_path(path), tuple[str, ...]()
    if file.suffix.lower() in (".yaml", ".yml"):
        content = read_file(file)
        stated = load_yaml(content.text(encoding), file.name, null_is_empty=True)
        source = Source(file=file.name, sha256=content.sha256, format="YAML")
        if not isinstance(stated, dict):
            raise HraError(f"{file.name} is no method. Give it a name, a reference and its values.")
    else:
        grid, source = read_table(file, lambda g: _header(g) is not None, encoding, sheet, layout)
        if (index := _header(grid)) is None:
            raise HraError(f"{grid.origin} is no method. {_REMEDY}")
        table = HeadedGrid(grid, index)
        stated, notes = _facts(grid, index) | _entries(table), table.notes
    stated = {key: value for key, value in stated.items() if value != ""}
    if "name" not in stated:
        require_named(file, "method")
    return validated(
        Definition, {"name": file.stem} | stated | {"source": source}, file.name
    ), notes


def _header(grid: Grid) -> int | None:
    places = (grid.find_headings(*headings) for headings in _HEADINGS)
    return next((place for place in places if place is not None), None)


def _facts(grid: Grid, header: int) -> dict[str, Any]:
    """The rows above the headings, each a name and its value."""
    known, facts = {fold(name): name for name in _FACTS}, {}
    for row in grid.rows[:header]:
        name, *values = filter(None, row.cells)
        fact = known.get(fold(name).removesuffix("hep"))
        if values and not fact:
            raise HraError(f"{grid.place(row)}: a method has no {name}. {choices(name, _FACTS)}")
        if fact and (len(values) > 1 or fact in facts):
            raise HraError(f"{grid.place(row)} gives {name} twice. Keep one value, in one cell.")
        if fact and values:
            facts[fact] = values[0]
    return facts


def _rows(table: HeadedGrid, names: list[str]) -> Iterator[tuple[Row, dict[str, str]]]:
    grid = table.grid
    if len({*names}) < len(names):
        raise HraError(f"{grid.place(table.header_row)} has one heading twice. Keep one.")
    for row in table.rows(allow_short=not grid.delimiter):
        cells = {name: cell for name, cell in zip(names, row.cells, strict=True) if cell}
        cells = {name: cell for name, cell in cells.items() if fold(name) not in _REMARKS}
        if "" in cells:
            raise HraError(f"{grid.place(row)} has {cells['']} under no heading. Give it one.")
        if doubtful := doubtful_numbers(grid.delimiter, [cells.get(key, "") for key in _NUMBERS]):
            raise HraError(f"{grid.place(row)}: {min(doubtful)} may hold a thousands separator.")
        yield row, cells


def _entries(table: HeadedGrid) -> dict[str, Any]:
    usual = ("factor", "level", "tree", "table", "code", "description", *_NUMBERS)
    known = {fold(name): name for name in usual} | {"ef": "error_factor"}
    names = [known.get(fold(heading), heading) for heading in table.header]
    kind = "factors" if "multiplier" in names else "trees" if "tree" in names else "values"
    entries: dict[str, Any] = {}
    layout = table.grid.layout
    for row, cells in _rows(table, names):
        with naming(table.grid.place(row)):
            is_bare = kind == "trees" and cells.keys() <= {"tree", "hep", "table", "code"}
            if is_bare and row.line not in layout.kept:
                raise HraError(
                    f"it answers no question, and would always be added. If it is a total, give "
                    f"{layout.skipping([row.line])}. "
                    f"If it is meant, give {layout.keeping([row.line])}."
                )
            _ADDERS[kind](entries, cells)
    if not entries:
        raise HraError(f"{table.grid.origin} has headings, but no values. Add a row for each.")
    return {kind: entries}


def _taken(cells: dict[str, str], name: str) -> str:
    if name not in cells:
        raise HraError(f"it has no {name}. Give one in every row.")
    return cells.pop(name)


def _add_level(factors: dict[str, Any], cells: dict[str, str]) -> None:
    factor, level = _taken(cells, "factor"), _taken(cells, "level")
    if level in factors.setdefault(factor, {}):
        raise HraError(f"{factor} has the level {level} twice. Keep one.")
    factors[factor][level] = validated(Multiplier, cells)


def _add_branch(trees: dict[str, Any], cells: dict[str, str]) -> None:
    tree = _taken(cells, "tree")
    own = {key: cells.pop(key) for key in ("hep", "table", "code") if key in cells}
    trees.setdefault(tree, []).append(validated(Branch, own | {"when": cells}))


def _add_value(values: dict[str, Any], cells: dict[str, str]) -> None:
    if (code := _taken(cells, "code")) in values:
        raise HraError(f"the code {code} has a second row. Give each value its own code.")
    if "hep" not in cells and "median" in cells:
        cells |= {"hep": cells["median"], "median": "yes"}
    values[code] = validated(LibraryValue, cells)


_ADDERS = {"factors": _add_level, "trees": _add_branch, "values": _add_value}
