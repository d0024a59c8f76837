"""How one table's rows and columns carry over a change of structure."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, TypeVar

import numpy as np

from hra.model.renaming import Renaming
from hra.model.spec import Rows, TableSpec

Item = TypeVar("Item")


class TableChange:
    """`kept` has the new names of the parents that stay. For each new state of those, `places` has
    the position of the old one that it is, and `columns` has that for the node's own."""

    def __init__(
        self, old: TableSpec, new: TableSpec, renaming: Renaming, notes: list[str]
    ) -> None:
        self.old, self.new, self.renaming, self.notes = old, new, renaming, notes
        self.kept = {p: renaming.name(p) for p in old.given if renaming.name(p) in new.given}
        self.places = {p: self._places(p, old.given[p], new.given[q]) for p, q in self.kept.items()}
        self.columns = self._places(old.node, old.states, new.states)
        self.has_new_parent = len(self.kept) < len(new.given)
        self.has_same_states = len(old.states) == len(new.states) and None not in self.columns
        self.keeps_its_scale = self.columns == list(range(len(old.states)))
        self.keeps_all_scales = self.keeps_its_scale and all(
            places == list(range(len(old.given[p]))) for p, places in self.places.items()
        )

    def _places(self, node: str, old: Sequence[str], new: Sequence[str]) -> list[int | None]:
        known = {self.renaming.state(node, state): i for i, state in enumerate(old)}
        return [known.get(state) for state in new]

    def note(self, loss: str) -> None:
        self.notes.append(f"{self.new.name}: {loss}")

    def keeping(self, stated: object) -> dict[str, Any]:
        """A recipe that rests on parents is dropped if it is None, or has lost them all."""
        if stated is None or (self.old.given and not self.new.given):
            self.note(f"its recipe {self.old.recipe.method} no longer fits, and is dropped.")
            return {}
        return {self.old.recipe.method: stated}

    def sources(self, rows: Sequence[Item]) -> Iterator[list[Item]]:
        """For each new row, the old rows with the same states."""
        numbers = np.arange(len(rows)).reshape(self.old.sizes)
        for combination in product(*map(range, self.new.sizes)):
            now = dict(zip(self.new.given, combination, strict=True))
            index = tuple(
                self.places[p][now[self.kept[p]]] if p in self.kept else slice(None)
                for p in self.old.given
            )
            yield [] if None in index else [rows[i] for i in np.ravel(numbers[index]).tolist()]

    def reordered(self, row: Sequence[Item]) -> tuple[Item, ...]:
        return tuple(row[i] for i in self.columns if i is not None)

    def of_kept(self, stated: Mapping[str, Item]) -> dict[str, Item]:
        return {self.kept[p]: value for p, value in stated.items() if p in self.kept}

    def by_parent(self, stated: Mapping[str, Rows]) -> dict[str, Rows]:
        return {
            self.kept[p]: tuple(self.reordered(rows[i]) for i in self.places[p] if i is not None)
            for p, rows in stated.items()
            if p in self.kept and None not in self.places[p] and self.has_same_states
        }

    def states(self, named: Mapping[str, str]) -> dict[str, str]:
        """Those of the parents' states that are left."""
        moved = self.of_kept({p: self.renaming.state(p, state) for p, state in named.items()})
        return {p: state for p, state in moved.items() if state in self.new.given[p]}
