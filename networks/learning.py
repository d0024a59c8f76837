"""Counts for a network's tables from cases, with EM where values are missing."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from networks.engine.budget import Budget
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine
from networks.model import Array, Instance, Model, TableKey

MISSING = -1
MOST_ROUNDS, TOLERANCE = 1000, 1e-6
# The longest leap grows by the first. One after which EM moves so much faster is taken back.
_GROWTH, _MOST_UPSET = 4, 10
_ENTRIES_AT_ONCE = 4_000_000

Tables = dict[TableKey, Array]


@dataclass(frozen=True)
class Cases:
    """Cases of one length: each instance's state, how often each case occurs, and its name."""

    slices: int
    states: Mapping[Instance, NDArray[np.int64]]
    often: Array
    names: Sequence[str]

    def take(self, rows: NDArray[np.int64]) -> "Cases":
        states = {instance: column[rows] for instance, column in self.states.items()}
        return Cases(self.slices, states, self.often[rows], [self.names[i] for i in rows])

    def distinct(self) -> "Cases":
        matrix = np.column_stack(list(self.states.values()))
        _, first, inverse = np.unique(matrix, axis=0, return_index=True, return_inverse=True)
        often = np.bincount(inverse.ravel(), self.often).astype(float)
        return replace(self.take(first), often=often)


@dataclass(frozen=True)
class Counted:
    """`expected` are the tables whose counts EM has shared out, in that many `rounds`."""

    counts: Tables
    expected: frozenset[TableKey]
    rounds: int
    converged: bool


def count(
    model: Model,
    data: Sequence[Cases],
    keys: Collection[TableKey],
    update: Callable[[TableKey, Array], Array],
    budget: Budget,
    progress: Progress | None = None,
    may_leap: bool = False,
) -> Counted:
    """`update` gives a table from its counts. Values are taken to be missing at random.

    EM `may_leap` if every row has a prior. Without one many tables can fit equally well, and a leap
    would change which of them it ends at.
    """
    whole = {key: np.zeros(model.nodes[key[0]].values(key[1]).shape) for key in keys}
    open_ = [rest for cases in data if (rest := _tally(model, cases.distinct(), whole))]
    if not open_:
        return Counted(whole, frozenset(), 0, True)
    # A start without new zeros, which EM could never leave.
    tables = {
        key: (update(key, tally) + model.nodes[key[0]].values(key[1])) / 2
        for key, tally in whole.items()
    }
    counts, moved, rounds = whole, np.inf, 0
    leaper = _Leaper()
    while moved > TOLERANCE and rounds < MOST_ROUNDS:
        if progress:
            progress(int(100 * np.log(min(moved, 1)) / np.log(TOLERANCE)), 100)
        engine = Engine(_with_tables(model, tables), budget)
        counts = {key: tally.copy() for key, tally in whole.items()}
        for cases, shares in open_:
            for key, expected in _expected(engine, cases, shares):
                counts[key] += expected
        before, tables = tables, {key: update(key, tally) for key, tally in counts.items()}
        moved, rounds = max(np.abs(tables[key] - before[key]).max() for key in keys), rounds + 1
        if may_leap:
            tables = leaper.after(before, tables)
    shared = frozenset(_key(model, instance) for _, shares in open_ for instance in shares)
    return Counted(counts, shared, rounds, bool(moved <= TOLERANCE))


class _Leaper:
    """After two rounds of EM it leaps along their path, and a third round then steadies that.

    This is SQUAREM. A length of 1 is where the two rounds ended.
    """

    def __init__(self) -> None:
        self._first: Array | None = None
        self._longest = 1.0
        self._left: tuple[Tables, float] | None = None

    def after(self, before: Tables, tables: Tables) -> Tables:
        """Where to go on from, after a round from `before` to `tables`."""
        start, end = (np.concatenate([t.ravel() for t in own.values()]) for own in (before, tables))
        if self._left:
            (earlier, pace), self._left = self._left, None
            if np.linalg.norm(end - start) > _MOST_UPSET * pace:
                self._longest = max(1.0, self._longest / _GROWTH**2)
                return earlier
            return tables
        if self._first is None:
            self._first = start
            return tables
        first, self._first = self._first, None
        step, bend = start - first, end - 2 * start + first
        pace, turn = float(np.linalg.norm(step)), float(np.linalg.norm(bend))
        if pace >= self._longest * turn:
            length, self._longest = self._longest, self._longest * _GROWTH
        else:
            length = pace / turn
        while length > 1:
            leap = np.where(end > 0, first + 2 * length * step + length**2 * bend, 0)
            # EM is slow to leave an entry that is nearly 0.
            if (leap >= end / _GROWTH).all():
                self._left = tables, pace
                parts = np.split(leap, np.cumsum([table.size for table in tables.values()]))
                return {
                    k: part.reshape(tables[k].shape) for k, part in zip(tables, parts, strict=False)
                }
            length /= 2
        return tables


def _key(model: Model, instance: Instance) -> TableKey:
    return instance.node, model.nodes[instance.node].table_name(instance.slice)


def _tally(model: Model, cases: Cases, whole: Tables) -> tuple[Cases, dict[Instance, Array]] | None:
    """Adds the families that are seen whole. Returns the cases with others, and for each
    instance how much each of those cases counts."""
    absent = np.full(len(cases.often), MISSING)
    order = model.in_time_order(cases.slices, model.order)
    # A missing value with nothing seen below it tells nothing, and would only pose as data.
    telling = {node: cases.states.get(node, absent) != MISSING for node in order}
    shares = {}
    for node in reversed(order):
        parents = model.parents_of(node, cases.slices)
        for parent in parents:
            telling[parent] = telling[parent] | telling[node]
        if (key := _key(model, node)) in whole:
            family = np.array([cases.states.get(one, absent) for one in (*parents, node)])
            seen = (family != MISSING).all(axis=0)
            np.add.at(whole[key], tuple(family[:, seen]), cases.often[seen])
            if (share := cases.often * (telling[node] & ~seen)).any():
                shares[node] = share
    if not shares:
        return None
    rows = np.flatnonzero(sum(shares.values()))
    return cases.take(rows), {node: share[rows] for node, share in shares.items()}


def _with_tables(model: Model, tables: Tables) -> Model:
    nodes = [
        replace(
            node,
            table=tables.get((name, "initial"), node.table),
            transition=tables.get((name, "transition"), node.transition),
        )
        for name, node in model.nodes.items()
    ]
    return Model(nodes, model.slices)


def _expected(
    engine: Engine, cases: Cases, shares: Mapping[Instance, Array]
) -> Iterator[tuple[TableKey, Array]]:
    """An entry times the derivative of a case's probability is its family's joint probability."""
    model = engine.model
    step = max(1, _ENTRIES_AT_ONCE // sum(model.table_of(node).size for node in shares))
    for start in range(0, len(cases.often), step):
        rows = slice(start, start + step)
        findings = {
            node: np.vstack([np.eye(model.size(node)), np.ones(model.size(node))])[column[rows]]
            for node, column in cases.states.items()
        }
        answer = engine.log_derivatives(findings, list(shares), cases.slices)
        if (impossible := np.isneginf(answer.log_evidence)).any():
            raise NetworkError(
                f"{cases.names[start + int(impossible.argmax())]} is impossible under the tables' "
                "zeros. Correct it, or the zeros."
            )
        for node, logs in answer.values.items():
            flat = logs.reshape(len(logs), -1) - answer.log_evidence[:, None]
            with np.errstate(divide="ignore"):
                joint = np.exp(flat + np.log(model.table_of(node).ravel()))
            yield _key(model, node), (shares[node][rows] @ joint).reshape(logs.shape[1:])
