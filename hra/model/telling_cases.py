"""The rows that tell most of a table: its best case, its nominal one and its worst."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hra.model.spec import TableSpec
from networks.model import Array
from networks.wide import WideTable

Values = Array | WideTable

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


def rows_at(values: Values, rows: Sequence[Sequence[int]]) -> Array:
    """Each is given as the position of every parent's state."""
    places = np.array(rows, np.intp)
    if isinstance(values, WideTable):
        return values.rows(places)
    return np.asarray(values[tuple(places.T)]).reshape(len(rows), -1)


def _neighbours(table: TableSpec, row: Sequence[int]) -> list[tuple[int, ...]]:
    return [
        (*row[:axis], state, *row[axis + 1 :])
        for axis, size in enumerate(table.sizes)
        for state in range(size)
    ]


def defining_rows(table: TableSpec, values: WideTable) -> list[tuple[int, ...]]:
    """Those about its best, middle and worst case. Any change of its recipe moves some."""
    rows = telling_rows(table, values)
    starts = (rows.get(name, rows["best"]) for name in ("best", "nominal", "worst"))
    return [row for start in starts for row in _neighbours(table, start)]


def each_alone(table: TableSpec, values: Values, row: Sequence[int]) -> list[Array]:
    """For each parent, the rows in which it takes each state and the others stay as in this one."""
    return np.split(rows_at(values, _neighbours(table, row)), np.cumsum(table.sizes)[:-1])


def _ends(table: TableSpec, rows: Array) -> list[int]:
    """The places of the best row and of the worst."""
    flat = badness_of(table, rows).reshape(-1, rows.shape[-1] - 1)
    order = np.lexsort((-np.arange(len(flat)), flat.sum(axis=-1), flat[:, 0]))
    return [int(order[0]), int(order[-1])]


def telling_rows(table: TableSpec, values: Values) -> dict[str, tuple[int, ...]]:
    """Those in which the worst state is least and most likely, and that at mid-scale."""
    if table.kind != "chance" or not table.given or len(table.states) < 2:
        return {}
    if isinstance(values, WideTable):
        best, worst = zip(*(_ends(table, alone) for alone in values.alone), strict=True)
    else:
        places = (np.unravel_index(place, table.sizes) for place in _ends(table, values))
        best, worst = (tuple(map(int, place)) for place in places)
    middle = tuple(map(_middle, table.given.values(), best))
    return {"best": best} | ({} if middle == best else {"nominal": middle}) | {"worst": worst}


def telling_cases(table: TableSpec, values: Values) -> dict[str, TableCase]:
    return {
        name: TableCase(
            given_at(table, row), float(badness_of(table, rows_at(values, [row]))[0, 0])
        )
        for name, row in telling_rows(table, values).items()
    }


def _middle(states: tuple[str, ...], best: int) -> int:
    if "nominal" in states:
        return states.index("nominal")
    return len(states) // 2 if len(states) % 2 else best


def multipliers(table: TableSpec, values: Values) -> dict[str, float]:
    """The most that each parent alone multiplies the worst state by, from the nominal case."""
    rows, column = telling_rows(table, values), table.states.index(worst_first(table.states)[0])
    start = rows.get("nominal", rows["best"])
    if not (usual := float(rows_at(values, [start])[0, column])):
        return {}
    alone = zip(table.given, each_alone(table, values, start), strict=True)
    return {parent: float(own[:, column].max()) / usual for parent, own in alone}
