"""Recipes of causes that act independently."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.typed_lists import split_pairs
from hra.blocks.document import Block
from hra.model.amendments import rows_where
from hra.model.recipe_types import rows
from hra.model.recipe_types.protocol import Judged, RecipeType, TableEntry, Working
from hra.model.spec import NoisyMax, NoisyOr, Recipe, TableSpec
from hra.model.table_change import TableChange
from hra.model.telling_cases import Values
from networks.formats.document import FileTable
from networks.model import Array, normalised_table
from networks.noisy_max import noisy_max_table, noisy_max_wide
from networks.wide import WideTable


class NoisyMaxRecipe(RecipeType):
    key, name = "noisy_max", "noisy-MAX"
    title = "Noisy-MAX: causes that act independently, and a leak"
    explanation = (
        "In a noisy-OR or noisy-MAX node each parent and the leak act independently, "
        "and the node takes the strongest of their effects. Its last state means absent."
    )
    fields = {
        "rows": Ask(
            "Effects",
            "The probabilities of {states} if that cause acted alone. The last state means absent.",
        )
    }
    is_logical = can_be_wide = True

    def _stated(self, table: TableSpec) -> NoisyMax:
        return table.recipe.noisy_max or NoisyMax(links={})

    def _effects(self, table: TableSpec) -> list[Array]:
        """Each parent's link, and then the leak as one row."""
        stated, place = self._stated(table), f"{table.name}, leak"
        links = rows.checked_by_parent(table, stated.links, "link")
        leak = rows.checked_rows(table, [stated.leak or _no_effect(table)], place)
        return [*links, normalised_table(place, leak, {}, table.states)]

    def build(self, table: TableSpec, judgments: Judged) -> Array:
        *links, leak = self._effects(table)
        return noisy_max_table(links, leak[0])

    def wide(self, table: TableSpec, judgments: Judged) -> WideTable:
        *links, leak = self._effects(table)
        return noisy_max_wide(links, leak[0])

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        lines = rows.read_lines(table, _causes(table), typed.get("rows", ""))
        effects = list(map(rows.split_row, lines))
        return {"links": rows.by_parent(table, _causes(table), effects), "leak": effects[-1]}

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        stated, idle = self._stated(table), _no_effect(table)
        links = (stated.links.get(p, [idle] * len(states)) for p, states in table.given.items())
        effects = [*(row for link in links for row in link), stated.leak or idle]
        return {"rows": rows.write_lines(_causes(table), (rows.row_text(e, 10) for e in effects))}

    def refit(self, change: TableChange) -> dict[str, Any]:
        stated = self._stated(change.old)
        refitted = NoisyMax(links=change.by_parent(stated.links), leak=stated.leak)
        return change.keeping(refitted if change.keeps_its_scale else None)

    def working(self, entry: TableEntry, judgments: Judged) -> Working:
        *links, leak = self._effects(entry.table)
        effects = [*(link[i] for link, i in zip(links, entry.places.values(), strict=True)), *leak]
        causes = listing([*(f"{p}={state}" for p, state in entry.given.items()), "the leak"], 30)
        this, weaker = (
            " × ".join(f"{row[start:].sum():.6g}" for row in effects)
            for start in (entry.column, entry.column + 1)
        )
        rule = f"Each of {causes} alone gives this state or a weaker one, less a weaker one"
        return Working([f"{rule}: {this} − {weaker} = {entry.value:.6g}."])

    def blocks(self, table: TableSpec, values: Values) -> Iterable[Block]:
        caption, effects = f"{table.node} if one cause acted alone", self._effects(table)
        yield rows.rows_block(table, caption, ["Cause", *_causes(table)], np.concatenate(effects))

    def exported(self, table: TableSpec, values: Callable[[], Array]) -> FileTable:
        return FileTable("noisy_max", np.concatenate(self._effects(table)))


class NoisyOrRecipe(NoisyMaxRecipe):
    key, name = "noisy_or", "noisy-OR"
    title = "Noisy-OR: each cause alone may bring the first state about"
    fields = {
        "causes": Ask(
            "Causes",
            "The probability that each alone brings the first state about, as noise:loud=0.1.",
        ),
        "leak": Ask("Leak", "The probability of the first state when no cause is present."),
    }
    needs_two_states = True

    def _stated(self, table: TableSpec) -> NoisyMax:
        if len(table.states) != 2:
            raise HraError(
                f"{table.name}: noisy-OR needs two states, the effect first. Use noisy_max."
            )
        causes, leak = _strengths(table)
        rows.require_parents(table, causes, "cause")
        for parent, strengths in causes.items():
            for state in strengths:
                rows_where(table, {parent: state})
        if not all(0 <= p <= 1 for p in (leak, *(p for c in causes.values() for p in c.values()))):
            raise HraError(f"{table.name}: the causes and the leak are probabilities, from 0 to 1.")
        links = {
            parent: tuple((p := causes[parent].get(state, 0.0), 1 - p) for state in states)
            for parent, states in table.given.items()
        }
        return NoisyMax(links=links, leak=(leak, 1 - leak))

    def read(self, table: TableSpec, typed: dict[str, str]) -> object:
        """A cause is `fatigue:high=0.3`, or `fatigue=0.3` for its first state."""
        causes: dict[str, dict[str, str] | str] = {}
        pairs = split_pairs(typed.get("causes", ""), "fatigue:high=0.3, noise:loud=0.1")
        for name, value in pairs.items():
            parent, _, state = map(str.strip, name.partition(":"))
            strengths = causes.setdefault(parent, {} if state else value)
            if isinstance(strengths, dict) != bool(state):
                raise HraError(f"{parent} is named with a state and without. Name its states.")
            if isinstance(strengths, dict):
                strengths[state] = value
        return {**typed, "causes": causes}

    def write(self, table: TableSpec, values: Array | None) -> dict[str, str]:
        stated, leak = _strengths(table)
        causes = {p: {states[0]: ""} for p, states in table.given.items()} | stated
        pairs = (f"{p}:{state}={value}" for p in causes for state, value in causes[p].items())
        return {"causes": ", ".join(pairs), "leak": str(leak)}

    def takes_over(self, recipe: Recipe) -> bool:
        return recipe.noisy_or is not None

    def refit(self, change: TableChange) -> dict[str, Any]:
        stated, leak = _strengths(change.old)
        causes: dict[str, Any] = {
            change.kept[p]: {
                new: value
                for old, value in strengths.items()
                for new in change.states({p: old}).values()
            }
            for p, strengths in stated.items()
            if p in change.kept and None not in change.places[p]
        }
        return change.keeping(NoisyOr(causes=causes, leak=leak) if change.keeps_its_scale else None)


def _causes(table: TableSpec) -> list[str]:
    return [*rows.parent_states(table), "leak"]


def _no_effect(table: TableSpec) -> list[float]:
    return [0.0] * (len(table.states) - 1) + [1.0]


def _strengths(table: TableSpec) -> tuple[dict[str, dict[str, float]], float]:
    """Of a noisy-OR: for each parent the states that are causes, and the leak."""
    stated = table.recipe.noisy_or or NoisyOr(causes={})
    causes = {
        p: cause if isinstance(cause, dict) else dict.fromkeys(table.given.get(p, ())[:1], cause)
        for p, cause in stated.causes.items()
    }
    return causes, stated.leak
