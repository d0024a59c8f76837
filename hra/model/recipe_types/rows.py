"""The rows that a recipe states: as lines of text, and checked against its table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.blocks.document import Table
from hra.blocks.wording import probability
from hra.model.spec import Rows, TableSpec
from networks.model import Array, normalised_table


def split_row(line: str) -> list[str]:
    line = line.replace(";", " ")
    cells = line.split() if len(line.split()) > 1 else line.split(",")
    return [cell.strip(",") for cell in cells if cell.strip(",")]


def row_text(row: Iterable[float], digits: int) -> str:
    return " ".join(f"{value:.{digits}g}" for value in row)


def parent_states(table: TableSpec) -> list[str]:
    return [f"{parent}={state}" for parent, states in table.given.items() for state in states]


def write_lines(labels: Sequence[str], rows: Iterable[str]) -> str:
    labelled = zip(labels, chain(rows, repeat("")), strict=False)
    return "\n".join(f"{label}: {row}" if label else row for label, row in labelled)


def read_lines(table: TableSpec, labels: Sequence[str], text: str) -> list[str]:
    """Rows after their labels, or without labels on lines or between semicolons."""
    text = text.strip()
    if not any(labels) or ":" not in text or text in table.states:
        # Where one row is wanted, semicolons stand between its numbers.
        between = r"[;\n]" if len(labels) != 1 else r"\n"
        return [line.strip() for line in re.split(between, text) if line.strip()]
    rows: list[str] = []
    for line, label in zip(
        filter(str.strip, text.split("\n")), chain(labels, repeat("")), strict=False
    ):
        if not line.strip().startswith(prefix := f"{label.strip()}:"):
            raise HraError(
                f"{table.name}: row {len(rows) + 1} is labelled {line.rpartition(':')[0]}. "
                "Keep the rows in their order."
            )
        rows.append(line.strip().removeprefix(prefix).strip())
    return rows


def by_parent(table: TableSpec, labels: list[str], rows: list[list[str]]) -> dict[str, object]:
    """Typed rows, one for each state of each parent in turn."""
    if len(rows) != len(labels):
        raise HraError(f"{table.name}: give {len(labels)} rows, for {listing(labels)}.")
    remaining = iter(rows)
    return {parent: [next(remaining) for _ in states] for parent, states in table.given.items()}


def refuse_strangers(table: TableSpec, named: Iterable[str]) -> None:
    if strays := [name for name in named if name not in table.given]:
        raise HraError(
            f"{table.name}: the recipe names {strays[0]}, which is not a parent. "
            f"Name exactly these: {listing(table.given, 20)}."
        )


def require_parents(table: TableSpec, named: Iterable[str], what: str) -> None:
    refuse_strangers(table, named)
    if missing := listing(parent for parent in table.given if parent not in named):
        raise NeedsInputError(f"{table.name} has no {what} for {missing}. Give every parent one.")


def checked_rows(table: TableSpec, rows: Sequence[Sequence[float]], place: str) -> Array:
    for number, row in enumerate(rows, 1):
        if len(row) != len(table.states):
            raise HraError(
                f"{place}: row {number} has {len(row)} numbers. "
                f"Give one for each of {listing(table.states)}."
            )
    return np.array(rows)


def checked_by_parent(table: TableSpec, stated: Mapping[str, Rows], what: str) -> list[Array]:
    """For each parent, the node's probabilities at each of its states."""
    require_parents(table, stated, what)
    parts = []
    for parent, states in table.given.items():
        place = f"{table.name}, {what} from {parent}"
        if len(stated[parent]) != len(states):
            raise HraError(f"{place}: give a row for each of {listing(states)}.")
        rows = checked_rows(table, stated[parent], place)
        parts.append(normalised_table(place, rows, {parent: states}, table.states))
    return parts


def rows_block(
    table: TableSpec, caption: str, labels: Sequence[str], rows: Iterable[Iterable[float]]
) -> Table:
    """The first of the `labels` heads the others."""
    cells = [(label, *map(probability, row)) for label, row in zip(labels[1:], rows, strict=True)]
    return Table(caption + table.when, (labels[0], *table.states), cells, shaded=True)
