"""A transition in which a state lasts for a while, and is then drawn afresh."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hra.base.errors import HraError, NeedsInputError
from hra.base.parameters import Ask
from hra.model.recipe_types.protocol import Judged, RecipeType, TableEntry, Working
from hra.model.recipe_types.weighing import Made
from hra.model.spec import PREVIOUS, SEE_OPEN, Persistent, TableSpec
from hra.model.table_change import TableChange
from networks.model import Array
from networks.wide import WideTable


def _minutes(table: TableSpec) -> float | None:
    return (table.recipe.persistent or Persistent(minutes=None)).minutes


def staying(table: TableSpec) -> float:
    """The probability that the state is not drawn afresh within one slice."""
    if (minutes := _minutes(table)) is None:
        raise NeedsInputError(f"{table.name} waits for how long a state lasts. {SEE_OPEN}")
    if table.slice_minutes is None:
        raise NeedsInputError(f"{table.name} needs the length of a slice. Give the network one.")
    return math.exp(-table.slice_minutes / minutes)


def persisting(table: TableSpec, first: Array) -> Array:
    """The transition that goes with this table of slice 0, which may have a batch axis."""
    stays = staying(table)
    return stays * np.eye(len(table.states)) + (1 - stays) * first[..., None, :]


def persisting_wide(table: TableSpec, first: WideTable) -> WideTable:
    """The node's earlier state is its last parent, and acts only at the end of the chains."""
    return replace(
        first,
        end=persisting(table, first.end),
        alone=(*first.alone, np.eye(len(table.states))),
        direct=(len(table.given) - 1,),
    )


class PersistentRecipe(RecipeType):
    key = name = "persistent"
    title = "Persistent: a state lasts for some minutes, and is then drawn afresh"
    explanation = (
        "In a persistent transition a node keeps its state with probability "
        "exp(−slice length / minutes), and is otherwise drawn afresh from its table of slice 0."
    )
    fields = {"minutes": Ask("Minutes", "How long a state lasts on average.")}
    can_be_wide = True

    def __init__(
        self,
        build_table: Callable[[TableSpec, Judged], Array],
        wide_table: Callable[[TableSpec, Judged], WideTable | None],
    ) -> None:
        self._build_table, self._wide_table = build_table, wide_table

    def fits(self, table: TableSpec) -> bool:
        earlier = [parent for parent in table.given if parent.endswith(PREVIOUS)]
        return table.kind == self.kind and earlier == [table.node + PREVIOUS]

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        return persisting(table, self._first(table, judgments, self._build_table))

    def wide(self, table: TableSpec, judgments: Judged) -> WideTable | None:
        first = self._first(table, judgments, self._wide_table)
        return first and persisting_wide(table, first)

    def _first(
        self, table: TableSpec, judgments: Judged, make: Callable[[TableSpec, Judged], Made]
    ) -> Made:
        if table.first is None or not self.fits(table):
            raise HraError(
                f"{table.name}: only a transition is persistent, and its one arc across slices "
                f"must be from {table.node}{PREVIOUS}. Choose another recipe."
            )
        staying(table)
        try:
            return make(table.first, judgments)
        except NeedsInputError:
            raise NeedsInputError(f"{table.name} waits for the table of {table.node}.") from None

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        return typed

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        minutes = _minutes(table)
        return {"minutes": f"{minutes:.12g}" if minutes else ""}

    def refit(self, change: TableChange) -> dict[str, Any]:
        return change.keeping(change.old.recipe.persistent if self.fits(change.new) else None)

    def summary(self, table: TableSpec) -> str:
        minutes = _minutes(table)
        return f"{self.name}, {minutes:g} minutes" if minutes else f"{self.name}, minutes open"

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        table = entry.table
        return Working(
            [
                f"The state stays with probability exp(−{table.slice_minutes:g} / "
                f"{_minutes(table):g}) = {staying(table):.6g}, and is otherwise drawn from the "
                f"table {table.node}. That gives {entry.value:.6g}."
            ]
        )
