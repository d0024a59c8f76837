"""From a recipe to its table."""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from elicitation import recipes
from elicitation.errors import ElicitationError
from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.model import stated_tables
from hra.model.amendments import amended, rows_where
from hra.model.spec import ANCHORS, METHODS, Anchored, Ranked, TableSpec, Weighted, WeightedSum
from hra.weights.judgment import Judgment
from networks.model import MAX_TABLE_ENTRIES, Array

_GOOD = ("good", "excellent", "adequate", "kept", "success", "succeeds", "correct", "ok")
_BAD = ("poor", "bad", "inadequate", "lost", "failure", "fail", "fails", "failed", "error")


def weights_of(table: TableSpec, judgments: Mapping[str, Judgment]) -> dict[str, float]:
    """The normalised weights of a weighted recipe, in the order of the parents."""
    recipe = table.recipe.weighted or Weighted()
    if recipe.judgment:
        if recipe.judgment not in judgments:
            raise NeedsInputError(
                f"{table.name} takes its weights from the judgment {recipe.judgment}, which has "
                "not been made. Compare its parents in a study, or give weights."
            )
        try:
            return judgments[recipe.judgment].usable_weights(list(table.given))
        except HraError as error:
            raise NeedsInputError(f"{table.name}: {error}") from None
    if len(table.given) == 1 and not recipe.weights:
        return dict.fromkeys(table.given, 1.0)
    if missing := [parent for parent in table.given if parent not in recipe.weights]:
        raise NeedsInputError(
            f"{table.name} has no weight for {listing(missing)}. Give every parent a weight, "
            "or compare the parents."
        )
    total = sum(recipe.weights.values())
    if not 0 < total < np.inf:
        raise HraError(f"{table.name}: the weights sum to {total:g}. Make one of them above 0.")
    return {parent: recipe.weights[parent] / total for parent in table.given}


def build_table(table: TableSpec, judgments: Mapping[str, Judgment]) -> Array:
    """With the axes (parents, node). A utility has no axis of its own, and a sum only that."""
    return amended(table, elicited_table(table, judgments))


def elicited_table(table: TableSpec, judgments: Mapping[str, Judgment]) -> Array:
    """Before any data or override."""
    sizes = [len(states) for states in table.given.values()]
    if prod(sizes) * max(len(table.states), 1) > MAX_TABLE_ENTRIES:
        raise HraError(
            f"{table.name}: a table over {len(sizes)} parents would pass the limit of "
            f"{MAX_TABLE_ENTRIES:,} entries. Gather some parents under a node of their own."
        )
    recipe, method, allowed = table.recipe.weighted, table.recipe.method, METHODS[table.kind]
    if method and method not in allowed:
        raise HraError(
            f"{table.name} is of the kind {table.kind}, which takes {listing(allowed)}, not "
            f"{method}. Change its kind or its recipe."
        )
    _check_spreads(table)
    if not method and table.kind == "decision":
        return np.full((*sizes, len(table.states)), 1 / len(table.states))
    if not method and (draft := table.recipe.draft) and draft.method:
        blank = sum(not row or "?" in row.split() for row in draft.rows)
        work = (
            f"complete {blank:,} of its {len(draft.rows):,} rows" if blank else "confirm its rows"
        )
        raise NeedsInputError(f"{table.name} has changed its shape. Open its recipe, and {work}.")
    if not method:
        usual = allowed[0] if not sizes or len(allowed) == 1 else "r_index"
        usual = "anchored" if usual == "r_index" and len(table.states) == 2 else usual
        if draft and draft.reverse:
            usual += f", with {listing(draft.reverse)} in reverse"
        raise NeedsInputError(f"{table.name} has no recipe. Give it one, such as {usual}.")
    if recipe is None:
        return stated_tables.BUILDERS[method](table, sizes)
    _check_names(table, recipe)
    try:
        try:
            return weighted_table(table, list(weights_of(table, judgments).values()))
        except NeedsInputError:
            # Wrong anchors are refused now, not when the weights arrive.
            weighted_table(table, [1.0] * len(sizes))
            raise
    except ElicitationError as error:
        raise HraError(f"{table.name}: {error}") from None


def weighted_table(table: TableSpec, weights: ArrayLike, **numbers: ArrayLike) -> Array:
    """`numbers` stand in for the recipe's own R or anchors. All may have a batch axis."""
    recipe, parents = table.recipe.weighted or Weighted(), list(table.given)
    sizes = [len(states) for states in table.given.values()]
    reverse = [parents.index(name) for name in recipe.reverse]
    own: dict[str, Any] = vars(recipe) | numbers
    if isinstance(recipe, Ranked):
        count = len(table.states)
        return recipes.ranked(weights, sizes, count, own["variance"], recipe.function, reverse)
    if isinstance(recipe, WeightedSum):
        rows = stated_tables.rows_by_parent(table, recipe.compatible, "rows")
        return recipes.weighted_sum(weights, rows)
    if not isinstance(recipe, Anchored):
        return recipes.r_index(weights, sizes, len(table.states), own["r"], own["form"], reverse)
    enough = [(parents.index(p), table.given[p].index(s)) for p, s in recipe.enough.items()]
    return recipes.anchored(
        weights, sizes, own["best"], own["worst"], own["nominal"], reverse, enough
    )


def _check_spreads(table: TableSpec) -> None:
    allowed = table.recipe.spreads_allowed
    for key, spread in table.recipe.uncertainty.items():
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


def _check_names(table: TableSpec, recipe: Weighted) -> None:
    if not table.given:
        raise HraError(f"{table.name} has no parents to weigh. Add parents, or give it a table.")
    enough = recipe.enough if isinstance(recipe, Anchored) else {}
    stated_tables.refuse_strangers(table, (*recipe.weights, *recipe.reverse, *enough))
    rows_where(table, enough)
    if recipe.panel and recipe.panel.items != table.given.keys():
        raise HraError(
            f"{table.name}: its panel compares {listing(sorted(recipe.panel.items))}, and its "
            f"parents are {listing(table.given)}. Make them agree, or leave the panel out."
        )
    if isinstance(recipe, WeightedSum) and recipe.reverse:
        raise HraError(f"{table.name}: a weighted sum has rows, and no reverse. Leave that out.")
    if isinstance(recipe, Anchored) and len(table.states) != 2:
        raise HraError(
            f"{table.name} has {len(table.states)} states, and an anchored table needs two, "
            "failure first. Use r_index or a table."
        )


def order_caution(table: TableSpec) -> str | None:
    """A weighted recipe reads states as worst first, which familiar names can contradict."""
    recipe = table.recipe.weighted
    if recipe is None or isinstance(recipe, WeightedSum):
        return None
    own = is_best_first(table.states)
    if own and isinstance(recipe, Anchored):
        return (
            f"{table.name}: the anchors are probabilities of {table.states[0]}, its first state. "
            "List the failure first."
        )
    for parent, states in table.given.items():
        if is_best_first(states) != own and parent not in recipe.reverse:
            name, listed = (table.node, table.states) if own else (parent, states)
            return (
                f"{table.name}: its recipe takes {name}={listed[0]} as the worst state. List the "
                "states from worst to best."
            )
    return None


def is_best_first(states: tuple[str, ...]) -> bool:
    return states[0].casefold() in _GOOD and states[-1].casefold() in _BAD
