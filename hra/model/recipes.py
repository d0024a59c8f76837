"""The types of recipe, and the way from a recipe to its table."""

import numpy as np
from numpy.typing import ArrayLike

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.model.amendments import amended
from hra.model.recipe_types import noisy, persistent, stated, weighted
from hra.model.recipe_types.protocol import Judged, RecipeType
from hra.model.recipe_types.weighing import WeightedType
from hra.model.spec import ANCHORS, RECIPE_KEYS, UNKNOWN, NodeSpec, TableSpec
from networks.model import MAX_TABLE_ENTRIES, Array
from networks.wide import LARGEST_BUILT, WideTable


def build_table(table: TableSpec, judgments: Judged) -> Array:
    """With the axes (parents, node). A utility has no axis of its own, and a sum only that."""
    return amended(table, elicited_table(table, judgments))


def wide_table(table: TableSpec, judgments: Judged) -> WideTable | None:
    """Of a large table whose parents each have an effect of their own."""
    if table.entries <= LARGEST_BUILT:
        return None
    if not ((type_ := _checked_type(table)) and type_.can_be_wide):
        return None
    if not _is_changed_by_row(table):
        return type_.wide(table, judgments)
    if table.entries > MAX_TABLE_ENTRIES:
        raise HraError(
            f"{table.name}: overrides, data and marginals act on single rows, and a table over "
            f"{len(table.given)} parents would pass the limit of {MAX_TABLE_ENTRIES:,} entries. "
            "Leave them out, or gather some parents under a node of their own."
        )
    return None


def _is_changed_by_row(table: TableSpec) -> bool:
    """A persistent transition is made of the first table's rows, and so needs them too."""
    later = table.recipe.transition if isinstance(table.recipe, NodeSpec) else None
    is_needed = later is not None and later.persistent is not None and later.is_amended
    return is_needed or table.recipe.is_amended or table.marginal is not None


# In the order in which they are offered.
_TYPES = (
    weighted.RIndexRecipe(),
    weighted.AnchoredRecipe(),
    stated.Probabilities(),
    weighted.RankedRecipe(),
    weighted.WeightedSumRecipe(),
    noisy.NoisyOrRecipe(),
    noisy.NoisyMaxRecipe(),
    persistent.PersistentRecipe(build_table, wide_table),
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
    types = (t for t in _TYPES if t.can_be_wide or table.entries <= MAX_TABLE_ENTRIES)
    return sorted((t for t in types if t.fits(table)), key=lambda type_: type_.key != usual)


def elicited_table(table: TableSpec, judgments: Judged) -> Array:
    """Before any data or override."""
    if table.entries > MAX_TABLE_ENTRIES and table.kind == "chance" and not table.recipe.intended:
        raise NeedsInputError(
            f"{table.name} has no recipe, and a table over {len(table.given)} parents would pass "
            f"the limit of {MAX_TABLE_ENTRIES:,} entries. Give it one that needs no table: "
            "noisy_or, noisy_max or anchored."
        )
    table.require_within_limit()
    if type_ := _checked_type(table):
        return type_.build(table, judgments)
    if table.kind == "decision":
        return np.full(table.shape, 1 / len(table.states))
    raise NeedsInputError(_what_is_missing(table))


def elicited_values(table: TableSpec, judgments: Judged) -> Array | WideTable:
    """The same, but a wide table is not built."""
    return wide_table(table, judgments) or elicited_table(table, judgments)


def _checked_type(table: TableSpec) -> RecipeType | None:
    type_ = RECIPE_TYPES.get(table.recipe.method)
    if type_ and type_.kind != table.kind:
        allowed = listing(key for key in RECIPE_KEYS if RECIPE_TYPES[key].kind == table.kind)
        raise HraError(
            f"{table.name} is of the kind {table.kind}, which takes {allowed}, not {type_.key}. "
            "Change its kind or its recipe."
        )
    _check_spreads(table)
    return type_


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


def weighted_numbers(table: TableSpec, weights: ArrayLike, **numbers: ArrayLike) -> Array:
    """Likewise, for a wide table."""
    wide = WEIGHTED_TYPES[table.recipe.method].weighted_wide(table, weights, **numbers)
    assert wide
    return wide.numbers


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
