"""The types of recipe, and the way from a recipe to its table."""

from math import prod

import numpy as np
from numpy.typing import ArrayLike

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.model.amendments import amended
from hra.model.recipe_types import noisy, persistent, stated, weighted
from hra.model.recipe_types.protocol import Judged, RecipeType
from hra.model.recipe_types.weighing import WeightedType
from hra.model.spec import ANCHORS, RECIPE_KEYS, UNKNOWN, TableSpec
from networks.model import MAX_TABLE_ENTRIES, Array


def build_table(table: TableSpec, judgments: Judged) -> Array:
    """With the axes (parents, node). A utility has no axis of its own, and a sum only that."""
    return amended(table, elicited_table(table, judgments))


# In the order in which they are offered.
_TYPES = (
    weighted.RIndexRecipe(),
    weighted.AnchoredRecipe(),
    stated.Probabilities(),
    weighted.RankedRecipe(),
    weighted.WeightedSumRecipe(),
    noisy.NoisyOrRecipe(),
    noisy.NoisyMaxRecipe(),
    persistent.PersistentRecipe(build_table),
    stated.Deterministic(),
    stated.Utilities(),
    stated.UtilitySum(),
    stated.Policy(),
)
RECIPE_TYPES: dict[str, RecipeType] = {type_.key: type_ for type_ in _TYPES}
WEIGHTED_TYPES = {type_.key: type_ for type_ in _TYPES if isinstance(type_, WeightedType)}


def fitting_types(table: TableSpec) -> list[RecipeType]:
    """The table's own comes first, or else the usual one."""
    usual = table.recipe.intended or ("anchored" if len(table.states) == 2 else "r_index")
    return sorted((t for t in _TYPES if t.fits(table)), key=lambda type_: type_.key != usual)


def elicited_table(table: TableSpec, judgments: Judged) -> Array:
    """Before any data or override."""
    if prod(table.sizes) * max(len(table.states), 1) > MAX_TABLE_ENTRIES:
        raise HraError(
            f"{table.name}: a table over {len(table.given)} parents would pass the limit of "
            f"{MAX_TABLE_ENTRIES:,} entries. Gather some parents under a node of their own."
        )
    type_ = RECIPE_TYPES.get(table.recipe.method)
    if type_ and type_.kind != table.kind:
        allowed = listing(key for key in RECIPE_KEYS if RECIPE_TYPES[key].kind == table.kind)
        raise HraError(
            f"{table.name} is of the kind {table.kind}, which takes {allowed}, not {type_.key}. "
            "Change its kind or its recipe."
        )
    _check_spreads(table)
    if type_:
        return type_.build(table, judgments)
    if table.kind == "decision":
        return np.full(table.shape, 1 / len(table.states))
    raise NeedsInputError(_what_is_missing(table))


def _what_is_missing(table: TableSpec) -> str:
    if (draft := table.recipe.draft) and draft.method:
        work = "confirm its rows"
        if blank := sum(not row or UNKNOWN in row.split() for row in draft.rows):
            work = f"complete {blank:,} of its {len(draft.rows):,} rows"
        return f"{table.name} has changed its shape. Open its recipe, and {work}."
    usual = fitting_types(table)[0].key
    if draft and draft.reverse:
        usual += f", with {listing(draft.reverse)} in reverse"
    return f"{table.name} has no recipe. Give it one, such as {usual}."


def weighted_table(table: TableSpec, weights: ArrayLike, **numbers: ArrayLike) -> Array:
    """`numbers` stand in for the recipe's own R or anchors. All may have a batch axis."""
    return WEIGHTED_TYPES[table.recipe.method].weighted_table(table, weights, **numbers)


def order_caution(table: TableSpec) -> str | None:
    """Where the names of states contradict the order that the recipe reads them in."""
    return WEIGHTED_TYPES[table.recipe.method].caution(table) if table.recipe.weighted else None


def _check_spreads(table: TableSpec) -> None:
    for key, spread in table.recipe.uncertainty.items():
        allowed = table.recipe.spreads_allowed
        if key not in allowed:
            raise HraError(
                f"{table.name}: its recipe has no {key} to be uncertain. It has: "
                f"{listing(allowed) or 'nothing that can be'}."
            )
        if spread.kind not in allowed[key]:
            raise HraError(f"{table.name}: {key} takes {listing(allowed[key])}, not {spread.kind}.")
        if spread.range and key in (*ANCHORS, "table") and spread.range[1] > 1:
            raise HraError(f"{table.name}: {key} is a probability. Keep its range within 0 to 1.")
        if spread.state and key != "table":
            raise HraError(f"{table.name}: only a typed table's spread is on a state, not {key}.")
        if spread.state and spread.state not in table.states:
            hint = choices(spread.state, table.states)
            raise HraError(f"{table.name} has no state {spread.state} to be uncertain. {hint}")
