"""A discrete network, static or dynamic, as checked numbers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import ClassVar, Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from networks.errors import NetworkError
from networks.wide import WideTable

Array = NDArray[np.float64]
Timing = Literal["static", "dynamic", "terminal"]
NodeKind = Literal["chance", "decision", "utility", "sum"]
TableName = Literal["initial", "transition"]
TableKey = tuple[str, TableName]
Vertex = TypeVar("Vertex")

ROW_TOLERANCE = 1e-4
MAX_SLICES = 1_000_000
MAX_TABLE_ENTRIES = 10_000_000
MAX_UNROLLED = 200_000
# No table within the limit has more parents of two states.
_MOST_AXES = 24


class Instance(NamedTuple):
    """A node at one slice. Static and terminal nodes have no slice."""

    node: str
    slice: int | None = None

    def __str__(self) -> str:
        return self.node if self.slice is None else f"{self.node}@{self.slice}"


class Outline(Protocol):
    """A node without its numbers."""

    @property
    def states(self) -> tuple[str, ...]: ...
    @property
    def parents(self) -> tuple[str, ...]: ...
    @property
    def previous(self) -> tuple[str, ...]: ...
    @property
    def timing(self) -> Timing: ...
    @property
    def kind(self) -> NodeKind: ...


@dataclass(frozen=True, eq=False)
class Node:
    """`table` has axes (parents, node); `transition`, used from slice 1 on, has
    (parents, previous, node). Without a transition the table repeats.

    A decision's table is its saved policy, or else uniform. A utility has no states, and so no
    axis of its own. A sum has one weight for each parent. In place of a table that is `wide` stand
    its numbers.
    """

    # Whether it only holds what a long policy remembers. No result shows such a node.
    is_memory: ClassVar[bool] = False

    name: str
    states: tuple[str, ...]
    table: Array
    parents: tuple[str, ...] = ()
    timing: Timing = "static"
    previous: tuple[str, ...] = ()
    transition: Array | None = None
    kind: NodeKind = "chance"
    wide: Mapping[TableName, WideTable] = field(default_factory=dict)

    def table_name(self, slice_: int | None) -> TableName:
        return "transition" if slice_ and self.transition is not None else "initial"

    def values(self, table: TableName) -> Array:
        return self.table if table == "initial" or self.transition is None else self.transition

    def given(self, table: TableName) -> tuple[tuple[str, str], ...]:
        """(label, node) for each parent axis of a table."""
        before = self.previous if table == "transition" else ()
        return (*((p, p) for p in self.parents), *((f"{p}@-1", p) for p in before))


class Rule(NamedTuple):
    """A table in place of one instance's own: a policy, or an intervention."""

    parents: tuple[Instance, ...]
    table: Array


class Model:
    """Nodes whose structure and tables have been checked.

    `nodes` are those with states, and `utilities` the rest.
    """

    def __init__(self, nodes: Sequence[Node], slices: int = 1, as_they_are: bool = False) -> None:
        """Tables that come from another model can be taken `as_they_are`, without a copy."""
        check_distinct([node.name for node in nodes], "The network", "node")
        self.every = {node.name: node for node in nodes}
        order = check_structure(self.every)
        if not as_they_are:
            self.every = {node.name: self._checked(node) for node in nodes}
        self.nodes = {name: node for name, node in self.every.items() if node.states}
        self.order = tuple(name for name in order if name in self.nodes)
        self.utilities = tuple(name for name in order if name not in self.nodes)
        self.decisions = tuple(name for name, n in self.nodes.items() if n.kind == "decision")
        self.is_dynamic = any(node.timing == "dynamic" for node in nodes)
        self.slices = check_slices(slices)
        self.rules: Mapping[Instance, Rule] = {}
        # If it is known, an order in which the nodes are worth summing out.
        self.sweep: tuple[str, ...] = ()

    def _checked(self, node: Node) -> Node:
        def table(name: TableName) -> Array:
            if name in node.wide:
                return node.values(name)
            given = {label: self.every[parent].states for label, parent in node.given(name)}
            place = node.name if name == "initial" else f"{node.name} (transition)"
            return normalised_table(place, node.values(name), given, node.states)

        if node.previous and node.transition is None:
            raise NetworkError(f"{node.name} has parents in the slice before but no transition.")
        if not node.states:
            return node
        transition = None if node.transition is None else table("transition")
        return replace(node, table=table("initial"), transition=transition)

    def with_rules(self, rules: Mapping[Instance, Rule]) -> "Model":
        model = copy(self)
        model.rules = {**self.rules, **rules}
        return model

    def forcing(self, states: Mapping[Instance, int]) -> "Model":
        """With each instance cut from its parents, and put into a state."""
        return self.with_rules(
            {node: Rule((), np.eye(self.size(node))[state]) for node, state in states.items()}
        )

    def size(self, instance: Instance) -> int:
        return len(self.nodes[instance.node].states)

    def table_key(self, instance: Instance) -> TableKey | tuple[Instance]:
        """Instances with the same key share one table."""
        if instance in self.rules:
            return (instance,)
        return instance.node, self.every[instance.node].table_name(instance.slice)

    def table_of(self, instance: Instance) -> Array:
        if instance in self.rules:
            return self.rules[instance].table
        node = self.every[instance.node]
        if (name := node.table_name(instance.slice)) in node.wide:
            raise NetworkError(
                f"{node.name}: this needs its whole table, and one over {len(node.given(name))} "
                "parents is not built. Gather some parents under a node of their own."
            )
        return node.values(name)

    def instances(self, slices: int, names: Iterable[str] | None = None) -> list[Instance]:
        """The nodes in the model's order, a dynamic one at every slice."""
        return [
            Instance(name, slice_)
            for name in (self.nodes if names is None else names)
            if not self.every[name].is_memory
            for slice_ in (range(slices) if self.every[name].timing == "dynamic" else (None,))
        ]

    def in_time_order(self, slices: int, names: Sequence[str]) -> list[Instance]:
        """Static nodes, then slice after slice, then terminal ones: each in the order given."""
        stages: dict[Timing, list[str]] = {"static": [], "dynamic": [], "terminal": []}
        for name in names:
            stages[self.every[name].timing].append(name)
        if len(stages["dynamic"]) * slices > MAX_UNROLLED:
            raise NetworkError(
                "This needs the network unrolled, "
                f"and {slices:,} slices pass the limit of {MAX_UNROLLED:,} nodes. "
                "Ask for fewer slices."
            )
        return [
            *map(Instance, stages["static"]),
            *(Instance(name, t) for t in range(slices) for name in stages["dynamic"]),
            *map(Instance, stages["terminal"]),
        ]

    def parents_of(self, instance: Instance, slices: int) -> list[Instance]:
        """The parents in the unrolled network, in the order of the table's axes."""
        if instance in self.rules:
            return list(self.rules[instance].parents)
        return self.drawn_parents(instance, slices)

    def drawn_parents(self, instance: Instance, slices: int) -> list[Instance]:
        """As the model's arcs give them, whatever rule stands."""
        node = self.every[instance.node]
        now = slices - 1 if instance.slice is None else instance.slice
        parents = [
            Instance(parent, now if self.every[parent].timing == "dynamic" else None)
            for parent in node.parents
        ]
        return parents + [Instance(parent, now - 1) for parent in node.previous if now]

    def utility_weights(self, slices: int) -> dict[Instance, float]:
        """How often each utility counts in the total. Whatever feeds no sum counts once."""
        weights: dict[Instance, float] = {}
        for instance in reversed(self.in_time_order(slices, self.utilities)):
            weight = weights.setdefault(instance, 1.0)
            if self.every[instance.node].kind == "sum":
                del weights[instance]
                parts = self.parents_of(instance, slices)
                for part, share in zip(parts, self.table_of(instance).tolist(), strict=True):
                    weights[part] = weights.get(part, 0.0) + weight * share
        return weights

    def ancestors(self, instances: Iterable[Instance], slices: int) -> set[Instance]:
        """The instances themselves and all that they descend from."""
        return reachable(instances, lambda node: self.parents_of(node, slices))

    def causes(self) -> dict[str, set[str]]:
        """Each node's parents at any slice, by its arcs and by its rules."""
        causes = {name: {*node.parents, *node.previous} for name, node in self.nodes.items()}
        for instance, rule in self.rules.items():
            causes[instance.node].update(parent.node for parent in rule.parents)
        return causes

    def above(self, names: Iterable[str]) -> set[str]:
        """These nodes, and all their causes."""
        return reachable(names, self.causes().__getitem__)

    def below(self, names: Iterable[str]) -> set[str]:
        """These nodes, and all that follows from them."""
        effects: dict[str, list[str]] = {name: [] for name in self.nodes}
        for name, causes in self.causes().items():
            for cause in causes:
                effects[cause].append(name)
        return reachable(names, effects.__getitem__)


def too_wide(table: str, parents: int) -> str:
    """Why something that needs every entry of a table cannot be done."""
    return (
        f"{table}: this needs its whole table, and one over {parents} parents passes the limit of "
        f"{MAX_TABLE_ENTRIES:,} entries. Gather some parents under a node of their own."
    )


def with_axes(
    nodes: Mapping[str, Outline], node: Outline
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parents, and those in the slice before, that have an axis in the node's tables.

    An array has few axes, so among very many parents one with a single state gets none. It cannot
    change a probability, and the rows stay as they are.
    """
    if len(node.parents) + len(node.previous) <= _MOST_AXES:
        return node.parents, node.previous
    parents, previous = (
        tuple(name for name in names if len(nodes[name].states) != 1)
        for names in (node.parents, node.previous)
    )
    return parents, previous


def reachable(starts: Iterable[Vertex], step: Callable[[Vertex], Iterable[Vertex]]) -> set[Vertex]:
    """The starts, and all that any number of steps lead to."""
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        for vertex in step(waiting.pop()):
            if vertex not in reached:
                reached.add(vertex)
                waiting.append(vertex)
    return reached


def choices(name: str, known: Iterable[str]) -> str:
    """The next step after an unknown name."""
    names = list(known)
    folded = {option.casefold(): option for option in names}
    listed = f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else '.'}"
    if not (close := get_close_matches(name.casefold(), folded, n=1)):
        return listed
    guess = f"Did you mean {folded[close[0]]}?"
    return f"{guess} {listed}" if 1 < len(names) <= 12 else guess


def check_slices(slices: int) -> int:
    if not (isinstance(slices, int | np.integer) and 1 <= slices <= MAX_SLICES):
        raise NetworkError(
            f"{slices} slices were asked for. Give a whole number from 1 to {MAX_SLICES:,}."
        )
    return int(slices)


def check_distinct(names: Sequence[str], place: str, what: str) -> None:
    seen: set[str] = set()
    for name in names:
        if not name.strip():
            raise NetworkError(f"{place} has a {what} without a name. Name it or remove it.")
        if name in seen:
            raise NetworkError(f"{place} lists the {what} {name} twice. List it once.")
        seen.add(name)


def check_structure(nodes: Mapping[str, Outline]) -> tuple[str, ...]:
    """Refuse what no table could repair; return the names, parents first."""

    def check_each(check: Callable[[str, Mapping[str, Outline]], None]) -> None:
        for name in nodes:
            try:
                check(name, nodes)
            except NetworkError as error:
                raise NetworkError(str(error), name) from None

    check_each(_check_names)
    try:
        TopologicalSorter({name: node.parents for name, node in nodes.items()}).prepare()
    except CycleError as error:
        cycle = " → ".join(error.args[1])
        raise NetworkError(
            f"The arcs form a cycle: {cycle}. Remove one, or let it come from the slice before.",
            error.args[1][0],
        ) from None
    check_each(_check_timing)
    check_each(_check_kinds)
    return tuple(parents_first(nodes, lambda name: nodes[name].parents))


def parents_first(
    names: Iterable[Vertex], parents: Callable[[Vertex], Iterable[Vertex]]
) -> list[Vertex]:
    """The names and their ancestors, moved only as far as the arcs demand. There is no cycle."""
    placed: dict[Vertex, None] = {}
    for start in names:
        path = [(start, iter(parents(start)))]
        while path:
            waiting = next((parent for parent in path[-1][1] if parent not in placed), None)
            if waiting is None:
                placed.setdefault(path.pop()[0])
            else:
                path.append((waiting, iter(parents(waiting))))
    return list(placed)


def _check_names(name: str, nodes: Mapping[str, Outline]) -> None:
    node = nodes[name]
    if node.kind in ("utility", "sum"):
        if node.states:
            raise NetworkError(f"{name} is a utility, and so has no states. Remove them.")
    elif not node.states:
        raise NetworkError(f"{name} has no states. List them, worst first.")
    check_distinct(node.states, name, "state")
    check_distinct(node.parents, name, "parent")
    check_distinct(node.previous, name, "previous-slice parent")
    for parent in (*node.parents, *node.previous):
        if parent not in nodes:
            raise NetworkError(
                f"{name} has the parent {parent}, which is not a node. {choices(parent, nodes)}"
            )
    stem, _, suffix = name.rpartition("@")
    if stem in nodes and nodes[stem].timing == "dynamic" and suffix.lstrip("-").isdigit():
        raise NetworkError(f"The name {name} already means a slice of {stem}. Rename it.")


def _check_kinds(name: str, nodes: Mapping[str, Outline]) -> None:
    node = nodes[name]
    for parent in (*node.parents, *node.previous):
        if node.kind == "sum" and nodes[parent].states:
            raise NetworkError(
                f"{name} sums utilities, and its parent {parent} is not one. Leave that arc out."
            )
        if node.kind != "sum" and not nodes[parent].states:
            raise NetworkError(
                f"{name} has the utility {parent} as a parent, and only a sum of utilities can. "
                "Leave that arc out."
            )


def _check_timing(name: str, nodes: Mapping[str, Outline]) -> None:
    node = nodes[name]
    stage = ("static", "dynamic", "terminal").index
    for parent in node.parents:
        if stage(nodes[parent].timing) > stage(node.timing):
            raise NetworkError(
                f"{name} is {node.timing}, "
                f"so it cannot have the {nodes[parent].timing} parent {parent}. "
                f"Make {name} {nodes[parent].timing}, or leave the arc out."
            )
    for parent in node.previous:
        for end in (name, parent):
            if nodes[end].timing != "dynamic":
                raise NetworkError(
                    f"The arc {parent}@-1 → {name} crosses slices, but {end} is not dynamic. "
                    "Make it dynamic, or leave the arc out."
                )


def normalised_table(
    place: str, table: Array, given: Mapping[str, Sequence[str]], states: Sequence[str]
) -> Array:
    """The table with rows summing to one, if they nearly do. A leading batch axis may stand."""
    shape = (*(len(axis) for axis in given.values()), len(states))
    if table.shape[-len(shape) :] != shape:
        raise NetworkError(f"{place}: the table has the shape {table.shape}, and needs {shape}.")

    def row(flags: NDArray[np.bool_]) -> tuple[str, Array]:
        index = tuple(np.argwhere(flags)[0])
        positions = index[len(index) - len(given) :]
        parents = (f"{p}={given[p][i]}" for p, i in zip(given, positions, strict=True))
        return (f"the row for {', '.join(parents)}" if given else "the table"), table[index]

    if not 0 <= table.min(initial=0) <= table.max(initial=0) <= 1 + ROW_TOLERANCE:
        proper = (table >= 0) & (table <= 1 + ROW_TOLERANCE)
        which, values = row(np.asarray(~proper.all(axis=-1)))
        raise NetworkError(f"{place}: {which} is {values.tolist()}. Give numbers from 0 to 1.")
    totals = np.einsum("...i->...", table)
    off = np.abs(totals - 1) > ROW_TOLERANCE * (1 + 1e-9)
    if off.any():
        which, values = row(off)
        raise NetworkError(f"{place}: {which} sums to {values.sum():.6g}. Make it sum to 1.")
    result: Array = table / totals[..., None]
    result.flags.writeable = False
    return result
