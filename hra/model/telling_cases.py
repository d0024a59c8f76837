"""The rows that tell most of a table: its best case, its nominal one and its worst."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hra.model.amendments import rows_where
from hra.model.spec import TableSpec
from networks.model import Array

_GOOD = ("good", "excellent", "adequate", "kept", "success", "succeeds", "correct", "ok")
_BAD = ("poor", "bad", "inadequate", "lost", "failure", "fail", "fails", "failed", "error")


class TableCase(NamedTuple):
    """`probability` is that of the node's worst state."""

    given: dict[str, str]
    probability: float


def is_best_first(states: tuple[str, ...]) -> bool:
    return states[0].casefold() in _GOOD and states[-1].casefold() in _BAD


def worst_first(states: tuple[str, ...]) -> tuple[str, ...]:
    return states[::-1] if is_best_first(states) else states


def given_at(table: TableSpec, index: Sequence[int]) -> dict[str, str]:
    return {p: states[i] for (p, states), i in zip(table.given.items(), index, strict=True)}


def badness_of(table: TableSpec, values: Array) -> Array:
    """The probability of each state or a worse one, but for the best."""
    ordered = values[..., ::-1] if is_best_first(table.states) else values
    return np.asarray(ordered.cumsum(axis=-1)[..., :-1])


def telling_cases(table: TableSpec, values: Array) -> dict[str, TableCase]:
    """The rows in which the worst state is least and most likely, and that at mid-scale."""
    if table.kind != "chance" or not table.given or len(table.states) < 2:
        return {}
    badness = badness_of(table, values)
    flat = badness.reshape(-1, badness.shape[-1])
    order = np.lexsort((-np.arange(len(flat)), flat.sum(axis=-1), flat[:, 0]))
    best, worst = (tuple(map(int, np.unravel_index(i, table.sizes))) for i in order[[0, -1]])
    middle = tuple(map(_middle, table.given.values(), best))
    return {
        name: TableCase(given_at(table, index), float(badness[index][0]))
        for name, index in (("best", best), ("nominal", middle), ("worst", worst))
        if name != "nominal" or index != best
    }


def _middle(states: tuple[str, ...], best: int) -> int:
    if "nominal" in states:
        return states.index("nominal")
    return len(states) // 2 if len(states) % 2 else best


def multipliers(table: TableSpec, values: Array) -> dict[str, float]:
    """The most that each parent alone multiplies the worst state by, from the nominal case."""
    cases, column = telling_cases(table, values), table.states.index(worst_first(table.states)[0])
    start = cases.get("nominal", cases["best"])

    def highest(parent: str) -> float:
        others = {p: state for p, state in start.given.items() if p != parent}
        return float(values[rows_where(table, others)][..., column].max())

    return {p: highest(p) / start.probability for p in table.given if start.probability}
