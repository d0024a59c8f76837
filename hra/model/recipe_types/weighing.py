"""What the recipes with weights on their parents have in common."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from elicitation.errors import ElicitationError
from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.typed_lists import split_names, split_pairs
from hra.model.recipe_types.protocol import Judged, RecipeType, TableEntry, Term
from hra.model.recipe_types.rows import refuse_strangers
from hra.model.spec import SEE_OPEN, PanelExpert, Recipe, StatedPanel, TableSpec, Weighted
from hra.model.table_change import TableChange
from hra.model.telling_cases import is_best_first
from networks.model import Array
from networks.wide import WideTable

Made = TypeVar("Made")

WEIGHT_FIELDS = {
    "weights": Ask(
        "Weights",
        "As training=0.4, stress=0.6; they are normalised. "
        "Leave them empty to have experts compare the parents.",
    ),
    "judgment": Ask("or judgment", "The judgment that gives the weights."),
}
SCALE_FIELDS = WEIGHT_FIELDS | {
    "reverse": Ask("In reverse", "Parents whose good state makes this node worse.")
}


def weights_of(table: TableSpec, judgments: Judged) -> dict[str, float]:
    """The normalised weights of a weighted recipe, in the order of the parents."""
    recipe = table.recipe.weighted or Weighted()
    if recipe.judgment:
        if recipe.judgment not in judgments:
            raise NeedsInputError(
                f"{table.name} takes its weights from the judgment {recipe.judgment}, "
                "which has not been made. Compare its parents in a study, or give weights."
            )
        try:
            return judgments[recipe.judgment].usable_weights(list(table.given))
        except HraError as error:
            raise NeedsInputError(f"{table.name}: {error}") from None
    if len(table.given) == 1 and not recipe.weights:
        return dict.fromkeys(table.given, 1.0)
    if missing := [parent for parent in table.given if parent not in recipe.weights]:
        raise NeedsInputError(
            f"{table.name} has no weight for {listing(missing)}. "
            "Give every parent a weight, or compare the parents."
        )
    total = sum(recipe.weights.values())
    if not 0 < total < np.inf:
        raise HraError(f"{table.name}: the weights sum to {total:g}. Make one of them above 0.")
    return {parent: recipe.weights[parent] / total for parent in table.given}


def panel_of(table: TableSpec, judgments: Judged) -> StatedPanel:
    """The answers behind a recipe's weights: its own, or those of its judgment."""
    recipe = table.recipe.weighted or Weighted()
    if recipe.panel:
        return recipe.panel
    judgment = replace(judgments[recipe.judgment or ""], items=tuple(table.given))
    items, setup = {*table.given, *judgment.groups}, judgment.setup
    experts = (
        PanelExpert(
            weight=judgment.trust.get(answers.expert, 1.0),
            comparisons=tuple((a, b, value) for a, b, value in answers.triples if {a, b} <= items),
        )
        for answers in judgment.panel
    )
    return StatedPanel(experts=tuple(experts), groups=judgment.groups, aggregate=setup.aggregate)


class WeightedType(RecipeType):
    """`numbers` is what to call its own numbers, beside the weights."""

    numbers: str
    # It reads the states of the node and its parents as scales from worst to best.
    is_ordinal = True

    def stated(self, table: TableSpec) -> Any:
        return getattr(table.recipe, self.key)

    @abstractmethod
    def compute(self, table: TableSpec, weights: ArrayLike, stated: Any) -> Array:
        """The weights and the numbers that are stated may have a batch axis."""

    def weighted_table(self, table: TableSpec, weights: ArrayLike, **numbers: ArrayLike) -> Array:
        return self.compute(table, weights, self.stated(table).model_copy(update=numbers))

    def weighted_wide(
        self, table: TableSpec, weights: ArrayLike, **numbers: ArrayLike
    ) -> WideTable | None:
        return None

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        return np.ascontiguousarray(self._made(table, judgments, self.weighted_table))

    def _made(
        self, table: TableSpec, judgments: Judged, make: Callable[[TableSpec, ArrayLike], Made]
    ) -> Made:
        self.check(table, self.stated(table))
        if self.stated(table).open_numbers:
            raise NeedsInputError(f"{table.name} waits for its {self.numbers}. {SEE_OPEN}")
        try:
            try:
                return make(table, list(weights_of(table, judgments).values()))
            except NeedsInputError:
                # Wrong anchors are refused now, not when the weights arrive.
                make(table, [1.0] * len(table.given))
                raise
        except ElicitationError as error:
            raise HraError(f"{table.name}: {error}") from None

    def check(self, table: TableSpec, stated: Any) -> None:
        if not table.given:
            raise HraError(
                f"{table.name} has no parents to weigh. Add parents, or give it a table."
            )
        refuse_strangers(table, (*stated.weights, *stated.reverse))
        if stated.panel and stated.panel.items != table.given.keys():
            raise HraError(
                f"{table.name}: its panel compares {listing(sorted(stated.panel.items))}, "
                f"and its parents are {listing(table.given)}. "
                "Make them agree, or leave the panel out."
            )

    def read(self, table: TableSpec, typed: dict[str, str]) -> dict[str, object]:
        weights = split_pairs(typed.get("weights", ""), "training=0.4, stress=0.6")
        reverse = split_names(typed.get("reverse"))
        return {**typed, "weights": weights if any(weights.values()) else {}, "reverse": reverse}

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        known = table.recipe.weighted or table.recipe.draft
        present = dict(known) if known else {}
        if not present.get("judgment") and len(table.given) > 1:
            present["weights"] = dict.fromkeys(table.given) | present.get("weights", {})
        return {key: _text(present.get(key)) for key in self.fields}

    def takes_over(self, recipe: Recipe) -> bool:
        return recipe.weighted is not None

    def refit(self, change: TableChange) -> dict[str, Any]:
        if change.old.given and not change.new.given:
            return change.keeping(None)
        stated, kept = self.stated(change.old), change.kept
        weights = change.of_kept(stated.weights)
        changes: dict[str, object] = {
            "weights": weights if any(weights.values()) else {},
            "reverse": tuple(kept[p] for p in stated.reverse if p in kept),
        }
        if stated.panel and len(change.old.given) == len(kept) == len(change.new.given):
            changes["panel"] = stated.panel.renamed(kept)
        elif stated.panel:
            changes["panel"] = None
            change.note("its panel compared other parents, and is dropped with its spread.")
        if (further := self.refitted(change, stated)) is None:
            return change.keeping(None)
        if self.is_ordinal and not change.keeps_all_scales:
            change.note(
                "its recipe reads the new states as worst to best, and so gives other numbers."
            )
        if stated.judgment and len(kept) < len(change.old.given):
            change.note("its weights are worked out again, from the answers that are left.")
        return change.keeping(stated.model_copy(update=changes | further))

    def refitted(self, change: TableChange, stated: Any) -> dict[str, Any] | None:
        """What changes besides the weights, or None if the recipe is lost."""
        return {}

    def caution(self, table: TableSpec) -> str | None:
        """It reads states as worst first, which familiar names can contradict."""
        is_backwards = is_best_first(table.states)
        for parent, states in table.given.items() if self.is_ordinal else ():
            if is_best_first(states) != is_backwards and parent not in self.stated(table).reverse:
                name, listed = (table.node, table.states) if is_backwards else (parent, states)
                return (
                    f"{table.name}: its recipe takes {name}={listed[0]} as the worst state. "
                    "List the states from worst to best."
                )
        return None

    def goodness(self, entry: TableEntry) -> dict[str, float]:
        """Each parent's state, from 0 for its worst to 1."""
        reverse, given = self.stated(entry.table).reverse, entry.table.given
        levels = {parent: i / (len(given[parent]) - 1) for parent, i in entry.places.items()}
        return {p: 1 - level if p in reverse else level for p, level in levels.items()}


def terms_of(entry: TableEntry, judgments: Judged, values: Mapping[str, float]) -> tuple[Term, ...]:
    weights = weights_of(entry.table, judgments)
    return tuple(Term(p, state, weights[p], values[p]) for p, state in entry.given.items())


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={_text(item)}" for name, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else str(value).removesuffix(".0")
