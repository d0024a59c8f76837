"""Rewrites each wide table as chains of small nodes, which only the engine sees.

A link of a chain has the outcome so far and one parent, so the work grows with the number of
parents, and not with the number of their combinations.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest

import numpy as np

from networks.model import Array, Model, Node, TableKey, TableName, parents_first
from networks.wide import Chain, WideTable


class Chained:
    """`model` gives every node of the original the same probabilities, and has no wide table."""

    def __init__(self, model: Model) -> None:
        wide = [node for node in model.nodes.values() if node.wide]
        ranks = _ranks(model) if wide else {}
        self._links = {node.name: _Links(node, model, ranks) for node in wide}
        self.model = model
        if wide:
            nodes: list[Node] = []
            for name, node in model.every.items():
                nodes += self._links[name].nodes() if node.wide else [node]
            self.model = Model(nodes, model.slices, as_they_are=True).with_rules(model.rules)
            self.model.sweep = self._sweep(model, ranks)

    def _sweep(self, model: Model, ranks: Mapping[str, int]) -> tuple[str, ...]:
        """Along all chains at once, with each common cause after its last effect.

        A greedy search loses its way among chains that run side by side.
        """
        taking = defaultdict[str | None, list[str]](list)
        for links in self._links.values():
            for name, parent in links.causes.items():
                taking[parent].append(name)
        causes = sorted(filter(None, taking), key=ranks.__getitem__, reverse=True)
        steps = (name for cause in causes for name in (*taking[cause], cause))
        arcs = {name: node.parents for name, node in model.nodes.items() if not node.wide}
        starts = [*self._links, *steps, *taking[None], *model.order]
        return tuple(reversed(parents_first(starts, lambda name: arcs.get(name, ()))))

    def tables(self, tables: Mapping[TableKey, Array] | None) -> dict[TableKey, Array]:
        """Those of `model`, for these tables of the original. A wide one comes as its numbers."""
        result: dict[TableKey, Array] = {}
        for (name, which), numbers in (tables or {}).items():
            links = self._links.get(name)
            result |= links.tables(which, numbers) if links else {(name, which): numbers}
        return result

    def slopes(self, slopes: Mapping[TableKey, Array]) -> dict[TableKey, Array]:
        """The way back: from derivatives for the tables of `model`, to those of the original."""
        hidden = {name for links in self._links.values() for name in links.causes}
        return {
            key: self._links[key[0]].slopes(key[1], slopes) if key[0] in self._links else own
            for key, own in slopes.items()
            if key[0] not in hidden
        }


class _Links:
    """One node's chains. Its two tables share them, as far as the larger of each pair needs."""

    def __init__(self, node: Node, model: Model, ranks: Mapping[str, int]) -> None:
        self._node, self._given = node, node.given("transition")
        self._counts = [len(model.nodes[parent].states) for _, parent in self._given]
        names: list[TableName] = (
            ["initial"] if node.transition is None else ["initial", "transition"]
        )
        self._tables = {
            which: node.wide.get(which)
            or WideTable((), node.values(which), direct=tuple(range(len(node.given(which)))))
            for which in names
        }
        tables = self._tables.values()
        sizes = ([len(chain.combined) for chain in table.chains] for table in tables)
        self._sizes = [max(pair) for pair in zip_longest(*sizes, fillvalue=1)]
        self._direct = sorted({axis for table in tables for axis in table.direct})
        count = max(len(chain.effects) for table in tables for chain in table.chains)
        self._axes = sorted(range(count), key=lambda axis: ranks[self._given[axis][1]])
        self._stem = node.name
        while any(name in model.every for name in self.causes):
            self._stem += "'"

    def _name(self, chain: int, axis: int | None) -> str:
        cause = "leak" if axis is None else f"up to {self._given[axis][0]}"
        return f"{self._stem} ({cause}{f', part {chain + 1}' if chain else ''})"

    @property
    def causes(self) -> dict[str, str | None]:
        """The links by name, with the parent that each takes in."""
        return {
            self._name(chain, axis): None if axis is None else self._given[axis][1]
            for axis in (None, *self._axes)
            for chain in range(len(self._sizes))
        }

    def nodes(self) -> Iterator[Node]:
        node, now = self._node, len(self._node.parents)
        tables: dict[TableKey, Array] = {}
        for which, table in self._tables.items():
            tables |= self._of_chains(which, table) | self._of_end(which, table)

        def made(name: str, states: tuple[str, ...], links: list[str], axes: list[int]) -> Node:
            parents = (*links, *(self._given[axis][1] for axis in axes if axis < now))
            previous = tuple(self._given[axis][1] for axis in axes if axis >= now)
            first, later = tables[name, "initial"], tables.get((name, "transition"))
            return Node(name, states, first, parents, node.timing, previous, later)

        last: dict[int, list[str]] = defaultdict(list)
        for axis in (None, *self._axes):
            for chain, size in enumerate(self._sizes):
                name, states = self._name(chain, axis), tuple(map(str, range(size)))
                yield made(name, states, last[chain], [] if axis is None else [axis])
                last[chain] = [name]
        yield made(node.name, node.states, [name for (name,) in last.values()], self._direct)

    def tables(self, which: TableName, numbers: Array) -> dict[TableKey, Array]:
        table = self._tables[which].with_numbers(numbers)
        if not table.by_effects:
            return self._of_end(which, table)
        # The other chains, and the links that this table passes by, are the same in every case.
        (chain,) = table.chains
        varied = {self._name(0, axis) for axis in (None, *range(len(chain.effects)))}
        return {key: t for key, t in self._of_chains(which, table).items() if key[0] in varied}

    def _of_chains(self, which: TableName, table: WideTable) -> dict[TableKey, Array]:
        tables: dict[TableKey, Array] = {}
        idle = Chain(np.ones(1), (), np.zeros((1, 1), np.intp))
        for index, size in enumerate(self._sizes):
            chain = table.chains[index] if index < len(table.chains) else idle
            tables[self._name(index, None), which] = _padded(chain.leak, -1, size, zeros=True)
            for axis in self._axes:
                if axis < len(chain.effects):
                    step = _padded(_padded(chain.step(axis), -1, size, zeros=True), -3, size)
                elif axis < len(self._node.given(which)):
                    step = np.repeat(np.eye(size)[:, None], self._counts[axis], axis=1)
                else:
                    step = np.eye(size)
                tables[self._name(index, axis), which] = step
        return tables

    def _end_axes(self, which: TableName) -> tuple[list[int], list[int]]:
        """The lengths of the node's new table, and of those axes in the end that it is made of."""
        table = self._tables[which]
        direct = [axis for axis in self._direct if axis < len(self._node.given(which))]
        own = [len(chain.combined) for chain in table.chains]
        own += [1] * (len(self._sizes) - len(own))
        own += [self._counts[axis] if axis in table.direct else 1 for axis in direct]
        return [*self._sizes, *(self._counts[axis] for axis in direct)], own

    def _of_end(self, which: TableName, table: WideTable) -> dict[TableKey, Array]:
        lengths, own = self._end_axes(which)
        cases = table.end.shape[: table.end.ndim - self._tables[which].end.ndim]
        end = table.end.reshape(*cases, *own, -1)
        for axis, length in enumerate(lengths, len(cases)):
            end = _padded(end, axis, length)
        return {(self._node.name, which): end}

    def slopes(self, which: TableName, slopes: Mapping[TableKey, Array]) -> Array:
        table = self._tables[which]
        if table.by_effects:
            (chain,) = table.chains
            size = len(chain.combined)
            steps = (slopes[self._name(0, axis), which] for axis in range(len(chain.effects)))
            effects = [chain.effect_slopes(step[:size, :, :size]) for step in steps]
            return np.vstack([*effects, slopes[self._name(0, None), which][:size]])
        end = slopes[self._node.name, which]
        for axis, length in enumerate(self._end_axes(which)[1]):
            # The padding repeats the last place.
            end = np.add.reduceat(end, np.arange(length), axis)
        return end.reshape(table.end.shape)


def _padded(array: Array, axis: int, length: int, zeros: bool = False) -> Array:
    """Longer along one axis, by zeros or else by repeating its last place."""
    if array.shape[axis] == length:
        return array
    widths = [(0, 0)] * array.ndim
    widths[axis] = (0, length - array.shape[axis])
    return np.pad(array, widths, "constant" if zeros else "edge")


def _ranks(model: Model) -> dict[str, int]:
    """An order in which nodes that other arcs connect lie together.

    A chain that took them in turn with others would have to carry all their common causes at once.
    All chains take this one order, so those over the same parents run side by side.
    """
    near: dict[str, list[str]] = {name: [] for name in model.every}
    for name, node in model.every.items():
        for parent in () if node.wide else (*node.parents, *node.previous):
            near[name].append(parent)
            near[parent].append(name)

    def hubs_first(names: list[str]) -> list[str]:
        return sorted(names, key=lambda name: len(near[name]))[::-1]

    ranks: dict[str, int] = {}
    waiting = hubs_first(list(near))
    while waiting:
        if (name := waiting.pop()) not in ranks:
            ranks[name] = len(ranks)
            waiting += hubs_first(near[name])
    return ranks
