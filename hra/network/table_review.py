"""What a table says, in its telling cases, and what in it is likely to be a slip."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from elicitation.recipes import r_index
from hra.base.errors import HraError
from hra.model.amendments import given_text, rows_where
from hra.model.recipes import is_best_first
from hra.model.spec import PREVIOUS, TableSpec
from hra.network.network import Network
from networks.model import Array

_NO_EFFECT, _ROUNDING = 1.01, 1e-9
_LOGICAL = ("deterministic", "noisy_or", "noisy_max")


@dataclass(frozen=True)
class TableCase:
    """`probability` is that of `state`, the node's worst."""

    name: Literal["best", "nominal", "worst"]
    given: dict[str, str]
    state: str
    probability: float


@dataclass(frozen=True)
class Flag:
    table: str
    kind: Literal["worse when better", "no effect", "zero"]
    text: str


@dataclass(frozen=True)
class RChoice:
    """The probability of the node's worst state with all parents at their best, and their worst."""

    times: int
    r: float
    best: float
    worst: float


def r_choices(table: TableSpec) -> list[RChoice]:
    """Those two cases depend on neither the weights nor the form."""
    if table.kind != "chance":
        raise HraError(f"{table.node} is no chance node, and has no R.")
    found = []
    for times in (2, 3, 5, 10, 20, 50, 100):
        worst, best = r_index([1], [2], len(table.states), math.log(times))[:, 0].tolist()
        found.append(RChoice(times, math.log(times), best, worst))
    return found


def _given(table: TableSpec, index: tuple[int, ...]) -> dict[str, str]:
    return {p: states[i] for (p, states), i in zip(table.given.items(), index, strict=True)}


def _badness(table: TableSpec, values: Array) -> Array:
    """The probability of each state or a worse one, but for the best."""
    return np.asarray(
        (values[..., ::-1] if is_best_first(table.states) else values).cumsum(axis=-1)[..., :-1]
    )


def telling_cases(table: TableSpec, values: Array) -> list[TableCase]:
    """The rows in which the worst state is least and most likely, and that at mid-scale."""
    if table.kind != "chance" or not table.given or len(table.states) < 2:
        return []
    badness, state = _badness(table, values), table.states[-is_best_first(table.states)]
    order = np.lexsort(
        (-np.arange(badness[..., 0].size), badness.sum(axis=-1).ravel(), badness[..., 0].ravel())
    )
    best, worst = (tuple(map(int, np.unravel_index(i, badness.shape[:-1]))) for i in order[[0, -1]])
    middle = tuple(
        own.index("nominal") if "nominal" in own else len(own) // 2 if len(own) % 2 else i
        for own, i in zip(table.given.values(), best, strict=True)
    )
    rows: dict[Literal["best", "nominal", "worst"], tuple[int, ...]] = {
        "best": best,
        "nominal": middle,
        "worst": worst,
    }
    return [
        TableCase(name, _given(table, index), state, float(badness[index][0]))
        for name, index in rows.items()
        if name != "nominal" or index != best
    ]


def multipliers(table: TableSpec, values: Array) -> dict[str, float]:
    """The most that each parent alone multiplies the worst state by, from the nominal case."""
    cases = {each.name: each for each in telling_cases(table, values)}
    start, column = cases.get("nominal", cases["best"]), -is_best_first(table.states)

    def highest(parent: str) -> float:
        others = {p: state for p, state in start.given.items() if p != parent}
        return float(values[rows_where(table, others)][..., column].max())

    return {p: highest(p) / start.probability for p in table.given if start.probability}


def review_tables(network: Network, *nodes: str) -> list[Flag]:
    """Of the finished tables of these nodes, or of all."""
    tables = (t for t in network.spec.tables(*nodes) if t.name not in network.needs_input)
    return [
        flag
        for table in tables
        if table.kind == "chance" and len(table.states) > 1
        for check in (_parents, _zeros)
        for flag in check(network, table, network.table(table.node, table.which == "transition"))
    ]


def _parents(network: Network, table: TableSpec, values: Array) -> Iterator[Flag]:
    badness, weighted = _badness(table, values), table.recipe.weighted
    for axis, (parent, states) in enumerate(table.given.items()):
        if (values.max(axis=axis) <= _NO_EFFECT * values.min(axis=axis)).all():
            text = f"{parent} has no effect: it moves no probability by as much as 1% of itself."
            yield Flag(table.name, "no effect", text)
            continue
        if network.nodes[parent.removesuffix(PREVIOUS)].kind != "chance":
            continue
        backwards = is_best_first(states) != (weighted is not None and parent in weighted.reverse)
        before, after = (
            np.delete(badness, end, axis) for end in ((0, -1) if backwards else (-1, 0))
        )
        rise = after - before * (1 + _ROUNDING)
        if rise.max() > 1e-15:
            *index, level = map(int, np.unravel_index(rise.argmax(), rise.shape))
            worse, better = states[index[axis] : index[axis] + 2][:: -1 if backwards else 1]
            others = {p: s for p, s in _given(table, tuple(index)).items() if p != parent}
            outcome = table.states[:: -1 if is_best_first(table.states) else 1][
                level
            ] + " or worse" * bool(level)
            yield Flag(
                table.name,
                "worse when better",
                f"As {parent} goes from {worse} to {better}, P({outcome}) rises from "
                f"{before[(*index, level)]:.3g} to {after[(*index, level)]:.3g}"
                f"{f', given {given_text(others)}' * bool(others)}. Check that, or the order of "
                f"the states.",
            )


def _zeros(network: Network, table: TableSpec, values: Array) -> Iterator[Flag]:
    zero, node = values == 0, network.nodes[table.node]
    never = zero.reshape(-1, len(table.states)).all(axis=0)
    when = " at slice 0" * bool(node.transition) if table.which == "initial" else " after slice 0"
    for state in np.array(table.states)[never]:
        yield Flag(table.name, "zero", f"{state} is ruled out{when}, whatever the evidence.")
    zero &= ~never
    if (own := table.node + PREVIOUS) in table.given:
        steps = np.moveaxis(zero, list(table.given).index(own), 0)
        for i, state in enumerate(table.states):
            if (np.delete(steps[i] | never, i, axis=-1)).all():
                yield Flag(table.name, "zero", f"Once it is {state}, it stays so for ever.")
                steps[i] = False
    if zero.any() and table.recipe.method not in _LOGICAL:
        *index, first = map(int, np.argwhere(zero)[0])
        yield Flag(
            table.name,
            "zero",
            f"{table.states[first]} is ruled out given {given_text(_given(table, tuple(index)))}"
            f"{f', as are {zero.sum() - 1:,} more entries' * bool(zero.sum() > 1)}. No evidence "
            f"can bring it back.",
        )
