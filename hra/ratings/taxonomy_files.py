"""Reading taxonomies: those that ship, and analysts' own, as YAML or as a table."""

import re
from functools import cache
from importlib.resources import files

from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.files import HeldFile, TableLike, read_file
from hra.base.names import fold
from hra.base.public import public
from hra.base.typed_lists import split_names
from hra.base.validation import validated
from hra.tables.frames import as_path
from hra.tables.grid import Grid, HeadedGrid
from hra.tables.layout import Layout
from hra.tables.reading import read_table

DEFAULT, SHIPPED = "eleven", ("eleven", "spar-h", "hfacs")
YAML_SUFFIXES = (".yaml", ".yml")
_LISTS = ("aliases", "cues", "codes")


@cache
def shipped(name: str = DEFAULT) -> Taxonomy:
    from hra.base.yaml_text import load_yaml

    text = (files(__package__) / "shipped" / f"{name}.yaml").read_text(encoding="utf-8")
    return validated(Taxonomy, load_yaml(text, name), name)


@public
def read_taxonomy(
    source: TableLike | Taxonomy,
    encoding: str | None = None,
    sheet: str | None = None,
    layout: Layout | None = None,
) -> Taxonomy:
    """`eleven`, `spar-h`, `hfacs`, a YAML file, or a table with the columns id and 1 to 5.

    >>> len(hra.read_taxonomy("eleven").factors)
    11
    """
    from hra.base.yaml_text import load_yaml

    if isinstance(source, Taxonomy):
        return source
    path = as_path(source)
    for name in SHIPPED:
        if fold(name) == fold(str(path)):
            return shipped(name)
    if not (isinstance(path, HeldFile) or path.exists()):
        raise HraError(f"There is no taxonomy {source}. Give {', '.join(SHIPPED)} or a file.")
    if path.suffix.lower() in YAML_SUFFIXES:
        stated = load_yaml(read_file(path).text(encoding), path.name)
    else:
        grid, _ = read_table(path, lambda grid: _header(grid) is not None, encoding, sheet, layout)
        stated = {"factors": _rows(grid)}
    taxonomy = validated(Taxonomy, stated, path.name)
    return taxonomy.model_copy(update={"name": taxonomy.name or path.stem})


def split_list(text: str) -> list[str]:
    return split_names(re.sub(r"[;\n]", ",", text))


def _header(grid: Grid) -> int | None:
    return grid.find_headings("id")


def _rows(grid: Grid) -> list[dict[str, object]]:
    table, remedy = HeadedGrid(grid, _header(grid) or 0), "Give the columns id, 1, 2, 3, 4 and 5."
    levels = []
    for grade in range(1, 6):
        column = table.column(f"level {grade}", f"grade {grade}")
        levels.append(table.require(str(grade), remedy) if column is None else column)
    table.require("id", remedy)
    others = {fold(name): i for i, name in enumerate(table.header) if name and i not in levels}
    return [
        {k: split_list(row.cells[i]) if k in _LISTS else row.cells[i] for k, i in others.items()}
        | {"levels": [row.cells[i] for i in levels]}
        for row in table.rows()
    ]
