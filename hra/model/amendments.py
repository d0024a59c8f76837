"""What stands between a recipe and its table: data, the reports, and then overrides."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from elicitation.recipes import updated
from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.model.reported import Unlearnt
from hra.model.spec import Override, TableSpec
from networks.model import Array, normalised_table


def given_text(given: Mapping[str, str]) -> str:
    return ", ".join(f"{parent}={state}" for parent, state in given.items()) or "anything"


def rows_where(table: TableSpec, given: Mapping[str, str]) -> tuple[int | slice, ...]:
    """An index into the parents' axes."""
    for parent, state in given.items():
        if parent not in table.given:
            raise HraError(
                f"{table.name} has no parent {parent}. It has: {listing(table.given) or 'none'}."
            )
        if state not in table.given[parent]:
            hint = choices(state, table.given[parent])
            raise HraError(f"{table.name}: {parent} has no state {state}. {hint}")
    return tuple(s.index(given[p]) if p in given else slice(None) for p, s in table.given.items())


def check_override(table: TableSpec, override: Override) -> Array:
    """Its row, normalised."""
    place = f"{table.name}, override for {given_text(override.given)}"
    rows_where(table, override.given)
    if table.kind != "chance":
        raise HraError(f"{table.name} is no chance node, and takes no override.")
    if len(override.row) != len(table.states):
        raise HraError(f"{place}: give a probability for each of {listing(table.states)}.")
    return normalised_table(place, np.array(override.row), {}, table.states)


def overriding(table: TableSpec) -> NDArray[np.int64]:
    """For each row, the position of the override that holds, or −1."""
    holder = np.full(table.sizes, -1)
    # A narrower override beats a wider one, and of two alike the later does.
    overrides = enumerate(table.recipe.overrides)
    for i, override in sorted(overrides, key=lambda pair: len(pair[1].given)):
        holder[rows_where(table, override.given)] = i
    return holder


def counts_of(table: TableSpec) -> Array:
    total = np.zeros(table.shape)
    for counts in table.recipe.learned.counts if table.recipe.learned else ():
        fits = table.kind == "chance" and {*map(len, counts.rows)} == {len(table.states)}
        if not fits or np.size(counts.rows) != total.size or np.min(counts.rows) < 0:
            raise HraError(
                f"{table.name}: the counts from {counts.source} "
                "need the shape of its table, and none below 0."
            )
        total += np.reshape(counts.rows, total.shape)
    return total


def amended(table: TableSpec, values: Array) -> Array:
    """`values` may have a batch axis."""
    if learned := table.recipe.learned:
        values = updated(values, counts_of(table), learned.sample_size)
    if isinstance(reported := table.recipe.reported, Unlearnt):
        raise NeedsInputError(reported.why)
    return overridden(table, reported.fitted(values) if reported else values)


def overridden(table: TableSpec, values: Array) -> Array:
    if overrides := table.recipe.overrides:
        rows = np.array([check_override(table, override) for override in overrides])
        holder = overriding(table)
        values = np.where(holder[..., None] >= 0, rows[holder], values)
    return values
