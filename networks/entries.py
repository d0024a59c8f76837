"""The entries of a network's tables, by how far they move a target."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from networks.engine.budget import Budget
from networks.model import Array, Model, Node, TableKey, TableName

# What one listed entry takes by the time it is written out, and each of its parents.
_ENTRY_BYTES, _PARENT_BYTES = 1300, 300
# The tables, their derivatives and what they are sorted by.
_ARRAYS_HELD = 10


@dataclass(frozen=True)
class Parameter:
    """The derivative of the target while the rest of the row co-varies in proportion.

    Of a wide noisy-MAX table it is for the effect of one cause `given` alone, or else of the leak.
    """

    node: str
    table: TableName
    state: str
    given: dict[str, str]
    value: float
    derivative: float


def covaried(model: Model, slopes: Mapping[TableKey, Array]) -> dict[TableKey, Array]:
    """The derivative for each entry of the tables that are built.

    The rest of its row co-varies in proportion.
    """
    built = {key: s for key, s in slopes.items() if key[1] not in model.nodes[key[0]].wide}
    return _covaried_tables(model, built)


def _covaried_tables(model: Model, slopes: Mapping[TableKey, Array]) -> dict[TableKey, Array]:
    return {
        key: _covaried(of_table, model.nodes[key[0]].values(key[1]))
        for key, of_table in slopes.items()
        if of_table.shape[-1] > 1
    }


def _covaried(slopes: Array, table: Array) -> Array:
    others = 1 - np.eye(table.shape[-1])
    rest = table @ others
    # An entry of 1 leaves no proportions to follow, so the others share its change equally.
    equal = slopes @ others / (table.shape[-1] - 1)
    return np.asarray(
        slopes - np.divide((slopes * table) @ others, rest, out=equal, where=rest > 0)
    )


class Ranking:
    """Wide tables `by_cause` have their recipe's own numbers listed, and those `left_out` none."""

    def __init__(self, model: Model, slopes: Mapping[TableKey, Array], budget: Budget) -> None:
        self._model, self._budget = model, budget
        wide = {key: table for key in slopes if (table := model.nodes[key[0]].wide.get(key[1]))}
        self.by_cause = [key for key, table in wide.items() if table.are_stated]
        self.left_out = [key for key, table in wide.items() if not table.are_stated]
        listed = {key: s for key, s in slopes.items() if key not in self.left_out}
        self._tables = _covaried_tables(model, listed)
        self._causes = {key: self._causes_of(model.nodes[key[0]], key[1]) for key in self.by_cause}
        self.count = sum(table.size for table in self._tables.values())

    def leading(self, most: int | None = None) -> tuple[Parameter, ...]:
        """The largest derivatives first: all of them, or as many as the memory budget holds."""
        if not self.count:
            return ()
        keys, tables = list(self._tables), self._tables.values()
        derivatives = np.concatenate([table.ravel() for table in tables])
        sizes = np.abs(derivatives)
        room = max(self._budget.bytes - _ARRAYS_HELD * sizes.nbytes, self._budget.bytes // 4)
        most = min(most or self.count, self.count, max(room // _ENTRY_BYTES, 1))
        places = np.flatnonzero(sizes >= np.partition(sizes, -most)[-most])
        places = places[np.argsort(-sizes[places], kind="stable")[:most]]
        starts = np.cumsum([0, *(table.size for table in tables)])
        owners = np.searchsorted(starts, places, side="right") - 1
        needs = np.array([_ENTRY_BYTES + _PARENT_BYTES * (table.ndim - 1) for table in tables])
        fitting = np.searchsorted(needs[owners].cumsum(), room, side="right")
        owners, places = owners[:fitting].tolist(), places[:fitting]
        rows = zip(owners, (places - starts[owners]).tolist(), derivatives[places], strict=True)
        return tuple(self._entry(keys[owner], place, float(slope)) for owner, place, slope in rows)

    def _entry(self, key: TableKey, place: int, derivative: float) -> Parameter:
        node, which = self._model.nodes[key[0]], key[1]
        row, column = divmod(place, len(node.states))
        given = (
            dict(self._causes[key][row]) if key in self._causes else self._given(node, which, row)
        )
        value = node.values(which).item(place)
        return Parameter(node.name, which, node.states[column], given, value, derivative)

    def _given(self, node: Node, which: TableName, row: int) -> dict[str, str]:
        given = []
        for label, parent in reversed(node.given(which)):
            states = self._model.nodes[parent].states
            row, state = divmod(row, len(states))
            given.append((label, states[state]))
        return dict(reversed(given))

    def _causes_of(self, node: Node, which: TableName) -> list[dict[str, str]]:
        """For each row of a wide table's numbers. The last is the leak."""
        parents, nodes = (
            node.given(which)[: len(node.wide[which].chains[0].effects)],
            self._model.nodes,
        )
        return [
            *({label: state} for label, parent in parents for state in nodes[parent].states),
            {},
        ]
