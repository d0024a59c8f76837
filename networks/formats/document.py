"""What any network file holds, before it becomes a model."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from networks.errors import NetworkError
from networks.model import (
    MAX_TABLE_ENTRIES,
    Array,
    Model,
    Node,
    NodeKind,
    TableName,
    Timing,
    check_structure,
    choices,
    normalised_table,
    with_axes,
)
from networks.noisy_max import noisy_max_table, noisy_max_wide
from networks.wide import LARGEST_BUILT, WideTable

Form = Literal["table", "deterministic", "noisy_max", "utilities", "weights", "policy", "none"]
Point = tuple[float, float]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def fault(line: int, message: str) -> NetworkError:
    return NetworkError(f"line {line}: {message}" if line else message)


def unsupported(line: int, node: str, feature: str, remedy: str) -> NetworkError:
    return fault(line, f"{node} uses {feature}, which is not supported. {remedy}")


def numbers(words: Iterable[str], line: int, owner: str) -> Array:
    values = []
    for word in words:
        if not _NUMBER.fullmatch(word) or not math.isfinite(value := float(word)):
            raise fault(line, f"{owner} has {word[:40]} where a number belongs. Write it as 0.25.")
        values.append(value)
    return np.array(values)


def positions(names: Iterable[str], states: Sequence[str], line: int, owner: str) -> Array:
    """Where each name stands among the states."""
    index = {state: i for i, state in enumerate(states)}
    try:
        return np.array([index[name] for name in names], float)
    except KeyError as error:
        (name,) = error.args
        raise fault(line, f"{owner} has no state {name}. {choices(name, states)}") from None


def written(values: Array, separator: str = " ") -> str:
    """The shortest text that reads back as the same numbers."""
    return separator.join(repr(value).removesuffix(".0") for value in values.ravel().tolist())


@dataclass
class FileTable:
    """Numbers in C-order over (parents, node).

    `deterministic` and `policy` have a state's position for each row. `noisy_max` has a row for
    each state of each parent, and then the leak. `assumed` says what the reader made of numbers
    that the file does not state so. One that `is_filled_in` has none of the file's.
    """

    form: Form = "none"
    values: Array = field(default_factory=lambda: np.empty(0))
    line: int = 0
    assumed: str = ""
    is_filled_in: bool = False


@dataclass
class Entry:
    """One node. Its position is its centre, with y downward; `group` is a path of submodels."""

    name: str
    kind: NodeKind = "chance"
    states: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    table: FileTable = field(default_factory=FileTable)
    timing: Timing = "static"
    previous: tuple[str, ...] = ()
    transition: FileTable | None = None
    label: str = ""
    comment: str = ""
    position: Point | None = None
    size: Point | None = None
    group: tuple[str, ...] = ()
    line: int = 0

    def set_label(self, label: str) -> None:
        """One that only repeats the name is none."""
        self.label = "" if label == self.name else label


@dataclass
class Case:
    """Saved evidence: (node, slice, state), and a likelihood for each state of some nodes."""

    name: str
    findings: list[tuple[str, int | None, str]]
    description: str = ""
    category: str = ""
    line: int = 0
    likelihoods: dict[str, Array] = field(default_factory=dict)


@dataclass
class Document:
    """`notes` list what reading or writing changed or left out."""

    name: str = ""
    description: str = ""
    slices: int | None = None
    nodes: dict[str, Entry] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        if entry.name in self.nodes:
            raise fault(entry.line, f"the node {entry.name} is defined twice. Keep one.")
        self.nodes[entry.name] = entry

    def entry(self, name: str, line: int) -> Entry:
        if name not in self.nodes:
            raise fault(line, f"there is no node {name}. {choices(name, self.nodes)}")
        return self.nodes[name]

    def note(self, text: str, names: Iterable[str]) -> None:
        """If there are any names."""
        if listed := list(dict.fromkeys(names)):
            more = f" and {len(listed) - 6:,} more" if len(listed) > 6 else ""
            self.notes.append(f"{text}: {', '.join(listed[:6])}{more}.")

    def saved_findings(self) -> Case:
        """The case for findings that a file keeps on the nodes themselves."""
        if not self.cases:
            self.cases.append(Case("Saved findings", []))
        return self.cases[0]

    def describe(self, text: str) -> None:
        self.description = "\n\n".join(filter(None, (self.description, text.strip())))

    def model(self, whole: bool = False) -> Model:
        """Checks everything, and names the line of a fault. With `whole`, no table is wide."""
        if not self.nodes:
            raise NetworkError("it holds no nodes. Check that the file is whole.")
        try:
            check_structure(self.nodes)
        except NetworkError as error:
            raise fault(self.nodes[error.node or ""].line, str(error)) from None
        nodes = []
        for e in self.nodes.values():
            held: dict[TableName, Array | WideTable] = {"initial": self._held(e, e.table, whole)}
            if e.transition:
                held["transition"] = self._held(e, e.transition, whole)
            wide = {which: t for which, t in held.items() if isinstance(t, WideTable)}
            table, *later = (t.numbers if isinstance(t, WideTable) else t for t in held.values())
            parents, previous = with_axes(self.nodes, e)
            node = Node(
                e.name, e.states, table, parents, e.timing, previous, kind=e.kind, wide=wide
            )
            nodes.append(replace(node, transition=later[0]) if later else node)
        return Model(nodes, self.slices or 1)

    def given(self, entry: Entry, table: FileTable) -> dict[str, tuple[str, ...]]:
        parents, previous = with_axes(self.nodes, entry)
        before = previous if table is entry.transition else ()
        return {p: self.nodes[p].states for p in parents} | {
            f"{p}@-1": self.nodes[p].states for p in before
        }

    def values(self, entry: Entry, table: FileTable) -> Array:
        """The whole table."""
        held = self._held(entry, table, whole=True)
        assert not isinstance(held, WideTable)
        return held

    def _held(self, entry: Entry, table: FileTable, whole: bool) -> Array | WideTable:
        try:
            return _checked(entry, table, self.given(entry, table), whole)
        except NetworkError as error:
            raise fault(table.line or entry.line, str(error)) from None


def _checked(
    entry: Entry, table: FileTable, given: dict[str, tuple[str, ...]], whole: bool
) -> Array | WideTable:
    name, count = entry.name, len(entry.states)
    sizes = [len(states) for states in given.values()]
    rows = math.prod(sizes)
    is_wide = table.form == "noisy_max" and not whole and rows * count > LARGEST_BUILT
    if rows * max(count, 1) > MAX_TABLE_ENTRIES and not is_wide:
        raise NetworkError(
            f"{name}: a table over its {len(sizes)} parents passes the limit of "
            f"{MAX_TABLE_ENTRIES:,} entries. Gather some parents under a node of their own."
        )
    if table.form == "none":
        if entry.kind != "decision":
            raise NetworkError(
                f"{name} has no table. Fill one in, or check that the file is whole."
            )
        return np.full((*sizes, count), 1 / count)
    lengths = {"table": rows * count, "noisy_max": (sum(sizes) + 1) * count, "weights": len(sizes)}
    if table.values.size != (needed := lengths.get(table.form, rows)):
        raise NetworkError(
            f"{name} has {table.values.size:,} table entries, "
            f"and its states and parents need {needed:,}. Correct the table or the parents."
        )
    if table.form == "weights":
        return table.values.ravel()
    if table.form == "utilities":
        return table.values.reshape(sizes)
    if table.form == "table":
        return normalised_table(name, table.values.reshape(*sizes, count), given, entry.states)
    if table.form == "noisy_max":
        *links, leak = np.split(table.values.reshape(-1, count), np.cumsum(sizes, dtype=int))
        checked = [
            normalised_table(name, link, {parent: given[parent]}, entry.states)
            for parent, link in zip(given, links, strict=True)
        ]
        leak = normalised_table(f"{name} (leak)", leak[0], {}, entry.states)
        return (noisy_max_wide if is_wide else noisy_max_table)(checked, leak)
    return np.asarray(np.eye(count)[table.values.astype(int).reshape(sizes)])
