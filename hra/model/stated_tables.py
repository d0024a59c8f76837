"""Tables whose numbers are stated, not derived from weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod

import numpy as np

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.model.amendments import rows_where
from hra.model.spec import NoisyMax, NoisyOr, Rows, TableSpec
from networks.model import Array, normalised_table
from networks.noisy_max import noisy_max_table

_LARGEST_UTILITY = 1e50


def _require_count(table: TableSpec, count: int, what: str, sizes: list[int]) -> None:
    if count != prod(sizes):
        need = (
            f"{prod(sizes)}: one for each combination of {listing(table.given)}, the last "
            "changing fastest"
            if sizes
            else "one, as it has no parents"
        )
        raise HraError(f"{table.name}: the table has {count} {what}, and needs {need}.")


def _rows(table: TableSpec, rows: Sequence[Sequence[float]], place: str) -> Array:
    for number, row in enumerate(rows, 1):
        if len(row) != len(table.states):
            raise HraError(
                f"{place}: row {number} has {len(row)} numbers. Give one for each of "
                f"{listing(table.states)}."
            )
    return np.array(rows)


def refuse_strangers(table: TableSpec, named: Iterable[str]) -> None:
    if strays := [name for name in named if name not in table.given]:
        raise HraError(
            f"{table.name}: the recipe names {strays[0]}, which is not a parent. "
            f"Name exactly these: {listing(table.given, 20)}."
        )


def _require_parents(table: TableSpec, named: Iterable[str], what: str) -> None:
    refuse_strangers(table, named)
    if missing := [parent for parent in table.given if parent not in named]:
        raise NeedsInputError(
            f"{table.name} has no {what} for {listing(missing)}. Give every parent one."
        )


def _typed(table: TableSpec, sizes: list[int]) -> Array:
    rows = table.recipe.table or ()
    _require_count(table, len(rows), "row(s)", sizes)
    values = _rows(table, rows, table.name).reshape(*sizes, len(table.states))
    return normalised_table(table.name, values, table.given, table.states)


def ranged_state(prior: Sequence[float], ends: tuple[float, float]) -> int | None:
    """The state that a range on a prior is for, where it names none. None if that is not plain.

    It is the only state that lies inside the range, or else the first if none of them is rarer.
    """
    inside = [i for i, value in enumerate(prior) if ends[0] < value < ends[1]]
    if len(inside) == 1:
        return inside[0]
    candidates = inside or range(len(prior))
    return 0 if min(candidates, key=prior.__getitem__) == 0 else None


def _chosen(table: TableSpec, sizes: list[int]) -> Array:
    states = table.recipe.deterministic or table.recipe.policy or ()
    _require_count(table, len(states), "state(s)", sizes)
    index = {state: i for i, state in enumerate(table.states)}
    if unknown := [state for state in states if state not in index]:
        raise HraError(f"{table.name} has no state {unknown[0]}. {choices(unknown[0], index)}")
    return np.eye(len(index))[[index[state] for state in states]].reshape(*sizes, -1)


def rows_by_parent(table: TableSpec, stated: Mapping[str, Rows], what: str) -> list[Array]:
    """For each parent, the node's probabilities at each of its states."""
    _require_parents(table, stated, what)
    parts = []
    for parent, states in table.given.items():
        place = f"{table.name}, {what} from {parent}"
        if len(stated[parent]) != len(states):
            raise HraError(f"{place}: give a row for each of {listing(states)}.")
        rows = _rows(table, stated[parent], place)
        parts.append(normalised_table(place, rows, {parent: states}, table.states))
    return parts


def cause_strengths(table: TableSpec) -> dict[str, dict[str, float]]:
    """Of a noisy-OR: for each parent, the states that are causes."""
    causes = table.recipe.noisy_or.causes if table.recipe.noisy_or else {}
    return {
        parent: own
        if isinstance(own, dict)
        else dict.fromkeys(table.given.get(parent, ())[:1], own)
        for parent, own in causes.items()
    }


def _as_noisy_max(table: TableSpec, recipe: NoisyOr) -> NoisyMax:
    if len(table.states) != 2:
        raise HraError(f"{table.name}: noisy-OR needs two states, the effect first. Use noisy_max.")
    causes = cause_strengths(table)
    _require_parents(table, causes, "cause")
    for parent, own in causes.items():
        for state in own:
            rows_where(table, {parent: state})
    if not all(
        0 <= p <= 1 for p in (recipe.leak, *(p for own in causes.values() for p in own.values()))
    ):
        raise HraError(f"{table.name}: the causes and the leak are probabilities, from 0 to 1.")
    links = {
        parent: tuple((p := causes[parent].get(state, 0.0), 1 - p) for state in states)
        for parent, states in table.given.items()
    }
    return NoisyMax(links=links, leak=(recipe.leak, 1 - recipe.leak))


def noisy_max_rows(table: TableSpec) -> list[Array]:
    """Each parent's link, and then the leak as one row."""
    recipe = table.recipe.noisy_max or NoisyMax(links={})
    if table.recipe.noisy_or:
        recipe = _as_noisy_max(table, table.recipe.noisy_or)
    parts = rows_by_parent(table, recipe.links, "link")
    place = f"{table.name}, leak"
    leak = _rows(table, [recipe.leak], place) if recipe.leak else np.eye(len(table.states))[-1:]
    return [*parts, normalised_table(place, leak, {}, table.states)]


def _noisy_max(table: TableSpec, _: list[int]) -> Array:
    *links, leak = noisy_max_rows(table)
    return noisy_max_table(links, leak[0])


def _utilities(table: TableSpec, sizes: list[int]) -> Array:
    rows = table.recipe.utilities or ()
    _require_count(table, sum(map(len, rows)), "utilities", sizes)
    # Rows of another length would mean that the parents were taken in another order.
    lengths = {prod(sizes[start:]) for start in range(len(sizes) + 1)}
    if len({*map(len, rows)}) > 1 or len(rows[0]) not in lengths:
        raise HraError(
            f"{table.name}: give the utilities as one list, or as rows of {prod(sizes[-1:])}: one "
            "for each state of the last parent."
        )
    return _summable(table, np.array(rows).reshape(sizes))


def _summable(table: TableSpec, values: Array) -> Array:
    if (np.abs(values) > _LARGEST_UTILITY).any():
        raise HraError(
            f"{table.name} has a number beyond ±{_LARGEST_UTILITY:g}. Use a larger unit."
        )
    return values


def _weights(table: TableSpec, _: list[int]) -> Array:
    weights = table.recipe.weights or {}
    _require_parents(table, weights, "weight")
    return _summable(table, np.array([weights[parent] for parent in table.given]))


BUILDERS: dict[str, Callable[[TableSpec, list[int]], Array]] = {
    "table": _typed,
    "deterministic": _chosen,
    "policy": _chosen,
    "noisy_or": _noisy_max,
    "noisy_max": _noisy_max,
    "utilities": _utilities,
    "weights": _weights,
}
