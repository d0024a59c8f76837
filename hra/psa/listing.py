"""The cut sets of some events, and the result of each sequence."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hra.base.results import Shown
from hra.failures.order import Span
from hra.psa.matrix import Numbers
from hra.psa.quantifier import Quantifier


@dataclass(frozen=True)
class CutSet:
    """With the register's HEPs and dependence. A success has a / before its name."""

    initiator: str | None
    sequence: str | None
    events: tuple[str, ...]
    value: float
    end_state: str


@dataclass(frozen=True)
class Occurrences(Shown):
    """Of the `count` cut sets that hold some events: the `largest`, and their sums by initiator
    and by sequence. `total` is that of all the study's cut sets."""

    events: tuple[str, ...]
    count: int
    value: float
    total: float
    largest: tuple[CutSet, ...]
    initiators: dict[str, float]
    sequences: dict[str, float]
    descriptions: dict[str, str]
    spans: dict[str, Span]


@dataclass(frozen=True)
class SequenceResult(Shown):
    """`reported` is the PSA's own result. `before` and `bound_before` are our sum and min-cut upper
    bound with the PSA's figures, and `total` and `upper_bound` those with the register's."""

    tree: str
    sequence: str
    end_state: str
    initiator: str | None
    cut_sets: int
    reported: float | None
    before: float
    bound_before: float
    total: float
    upper_bound: float


def rows_holding(quantifier: Quantifier, names: Sequence[str]) -> Numbers:
    """An error counts also where its dependent copy stands for it."""
    gathered = quantifier.gathered
    holds = np.ones(len(gathered.matrix), bool)
    for name in names:
        groups = np.zeros(len(gathered.actions), bool)
        groups[quantifier.failing_in.get(name, [])] = True
        if name in quantifier.dependences.rules.copies:
            groups |= [any(unit.copy == name for unit in f.units) for f in quantifier.formulas]
        holds &= groups[gathered.group] | gathered.matrix.holding(name)
    return np.flatnonzero(holds)


def occurrences(
    quantifier: Quantifier, names: Sequence[str], most: int | None, descriptions: dict[str, str]
) -> Occurrences:
    matrix, rows = quantifier.gathered.matrix, rows_holding(quantifier, names)
    values, places = quantifier.values()[rows], quantifier.gathered.initiators[rows]
    sequences = [
        f"{b.tree}: {b.sequence}" if b.tree and b.sequence else b.sequence for b in matrix.branches
    ]
    of_trees = [matrix.branches[branch].tree for branch in matrix.branch[rows].tolist()]
    initiators = [
        matrix.names[p] if p >= 0 else tree for p, tree in zip(places, of_trees, strict=True)
    ]
    largest = tuple(
        CutSet(
            initiators[at] or None,
            sequences[matrix.branch[rows[at]]] or None,
            tuple(matrix.events(rows[at])),
            float(values[at]),
            matrix.branches[matrix.branch[rows[at]]].end_state,
        )
        for at in np.argsort(-values, kind="stable")[:most].tolist()
    )
    by_initiator = _summed(initiators, values.tolist())
    by_sequence = _summed([sequences[b] for b in matrix.branch[rows].tolist()], values.tolist())
    spans = quantifier.dependences.times.spans
    shown = {*names, *by_initiator, *(e.removeprefix("/") for c in largest for e in c.events)}
    return Occurrences(
        tuple(names),
        len(rows),
        float(values.sum()),
        quantifier.total(),
        largest,
        by_initiator,
        by_sequence,
        {name: text for name, text in descriptions.items() if name in shown},
        {name: spans[name] for name in names if name in spans},
    )


def _summed(labels: Collection[str], values: Collection[float]) -> dict[str, float]:
    sums = defaultdict[str, float](float)
    for label, value in zip(labels, values, strict=True):
        sums[label] += value
    return {label: sums[label] for label in sorted(sums, key=lambda n: -sums[n]) if label}


def sequence_results(quantifier: Quantifier) -> list[SequenceResult]:
    """By their part of the total. Without sequences, each end state is one."""
    gathered = quantifier.gathered
    matrix, columns = gathered.matrix, []
    for values, figures in (
        (quantifier.psa_values(), {**quantifier.heps, **gathered.figures}),
        (quantifier.values(), {**gathered.figures, **quantifier.heps}),
    ):
        columns.append(np.bincount(matrix.branch, values, len(matrix.branches)).tolist())
        columns.append(quantifier.upper_bounds(values, figures).tolist())
    results = (
        SequenceResult(
            b.tree,
            b.sequence,
            b.end_state,
            matrix.header.trees.get(b.tree),
            b.count,
            b.reported,
            *f,
        )
        for b, *f in zip(matrix.branches, *columns, strict=True)
    )
    return sorted(results, key=lambda result: -result.total)
