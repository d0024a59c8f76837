"""Several nodes' marginals, as a paper or a spreadsheet lists them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hra.base.errors import HraError, naming
from hra.base.names import choices, fold
from hra.base.numbers import doubtful_numbers, to_number
from hra.model.marginals import typed_marginal
from hra.model.spec import Marginal, NetworkSpec
from hra.model.spreadsheets import spelt
from hra.tables.grid import Grid, HeadedGrid, Row

# The name of the node that a heading stands for, if the network does not have the heading itself.
Alias = Callable[[str], str | None]
_LAYOUTS = (
    "Head its columns node and probability, and if wanted state, slice and source; "
    "or head each with a node, above one row of probabilities."
)


class _Entry(NamedTuple):
    row: Row
    node: str
    probability: str
    state: str = ""
    slice: str = ""
    source: str = ""


def read_marginals(
    spec: NetworkSpec, grid: Grid, origin: str, source: str, slice_: int | None, alias: Alias
) -> dict[str, Marginal]:
    """Where no state is named it is the node's first. `origin` names the file."""

    def node_for(text: str) -> str | None:
        labelled = [n for n, node in spec.nodes.items() if fold(node.label) == fold(text) != ""]
        name = spelt(text, list(spec.nodes)) or (labelled[0] if len(labelled) == 1 else alias(text))
        return name if name in spec.nodes else None

    is_list = (index := grid.find_headings("node", "probability")) is not None
    index = index if is_list else grid.find(lambda cells: any(map(node_for, cells)))
    if index is None:
        raise HraError(f"{grid.origin} has no row of headings that fits. {_LAYOUTS}")
    table, marginals = HeadedGrid(grid, index), dict[str, Marginal]()
    for entry in _listed(table) if is_list else _across(table, node_for):
        with naming(grid.place(entry.row)):
            if (name := node_for(entry.node)) is None:
                raise HraError(f"There is no node {entry.node}. {choices(entry.node, spec.nodes)}")
            if entry.probability in doubtful_numbers(grid.delimiter, [entry.probability]):
                raise HraError(f"{entry.probability!r} is no plain number. Type one.")
            node, cited = spec.nodes[name], entry.source or source
            state = spelt(entry.state, node.states) or entry.state or "".join(node.states[:1])
            at = _slice(entry.slice, slice_) if node.dynamic else None
            new = typed_marginal(spec, name, {state: entry.probability}, cited, at)
            new = new.model_copy(update={"source": f"{new.source}; {origin}"})
            marginals[name] = _joined(name, marginals.get(name), new)
    if not marginals:
        raise HraError(f"{grid.origin} has headings but no numbers. Add its rows.")
    return marginals


def _listed(table: HeadedGrid) -> Iterator[_Entry]:
    columns = [table.column(name) for name in _Entry._fields[1:]]
    for column, heading in enumerate(table.header):
        if column not in columns:
            raise HraError(f"{table.grid.origin} has the column {heading!r}. {_LAYOUTS}")
    return (_Entry(row, *map(row.cell, columns)) for row in table.rows(allow_short=True))


def _across(table: HeadedGrid, node_for: Callable[[str], str | None]) -> Iterator[_Entry]:
    rows, grid = list(table.rows(allow_short=True)), table.grid
    if others := [row.line for row in rows[1:]]:
        raise HraError(
            f"{grid.origin} has {len(rows)} rows under its headings. Keep the one that holds the "
            f"probabilities with no findings, as with {grid.layout.skipping(others)}."
        )
    when = table.column("slice", "time slice")
    for row in rows:
        for column, (heading, cell) in enumerate(zip(table.header, row.cells, strict=True)):
            # A column of words only labels the row.
            is_number = to_number(cell.removesuffix("%").strip()) is not None
            if cell and column != when and (is_number or node_for(heading)):
                yield _Entry(row, heading, cell, slice=row.cell(when))


def _slice(text: str, usual: int | None) -> int | None:
    """Papers write it as t2, or as slice 2."""
    if not text:
        return usual
    if not (match := re.fullmatch(r"[^\d-]*(\d+)\D*", text)):
        raise HraError(f"{text} is no slice. Give a whole number from 0.")
    if usual not in (None, int(match[1])):
        raise HraError(f"It is for slice {match[1]}, and `slice` says {usual}. Leave that out.")
    return int(match[1])


def _joined(node: str, old: Marginal | None, new: Marginal) -> Marginal:
    if old is None:
        return new
    if old.shares.keys() & new.shares.keys() or (old.slice, old.source) != (new.slice, new.source):
        raise HraError(f"{node} comes again. Give each state once, for one slice and one source.")
    return old.model_copy(update={"shares": old.shares | new.shares})
