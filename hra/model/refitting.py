"""A recipe after a change of structure. It keeps all that still means the same, and invents no
number: stated rows that need a second look become a draft."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hra.base.names import listing
from hra.model.amendments import given_text
from hra.model.recipes import RECIPE_TYPES
from hra.model.renaming import Renaming
from hra.model.spec import (
    Draft,
    Learned,
    NetworkSpec,
    Override,
    Recipe,
    SavedCase,
    Spread,
    TableSpec,
    ranged_state,
)
from hra.model.table_change import TableChange


def refit(old: TableSpec, new: TableSpec, renaming: Renaming, notes: list[str]) -> Recipe:
    """Adds to `notes` what it drops."""
    change, recipe = TableChange(old, new, renaming, notes), old.recipe
    fields: dict[str, Any] = RECIPE_TYPES[recipe.intended].refit(change) if recipe.intended else {}
    if fields:
        fields |= {"source": recipe.source, "illustrative": recipe.illustrative}
    elif recipe.draft and (reverse := change.of_kept(dict.fromkeys(recipe.draft.reverse))):
        fields = {"draft": Draft(reverse=tuple(reverse))}
    fitted = Recipe(**fields, overrides=tuple(_overrides(change)), learned=_learned(change))
    fitted = fitted.with_spreads(_spreads(change))
    if lost := recipe.uncertainty.keys() - fitted.uncertainty.keys():
        change.note(f"the uncertainty of its {listing(sorted(lost))} is dropped.")
    return fitted


def _spreads(change: TableChange) -> dict[str, Spread]:
    """A spread that is on one state follows that state."""
    old, spreads = change.old, dict(change.old.recipe.uncertainty)
    if (spread := spreads.get("table")) is None:
        return spreads
    state = spread.state
    if spread.range and not state and old.recipe.table and change.new.states != old.states:
        position = ranged_state(old.recipe.table[0], spread.range)
        state = "" if position is None else old.states[position]
    if state:
        renamed = change.renaming.state(old.node, state)
        spreads["table"] = spread.model_copy(update={"state": renamed})
        if renamed not in change.new.states:
            del spreads["table"]
    return spreads


def _overrides(change: TableChange) -> Iterator[Override]:
    for override in change.old.recipe.overrides:
        given, which = change.states(override.given), given_text(override.given)
        if len(given) < len(override.given) or not change.has_same_states:
            change.note(f"the override for {which} no longer fits, and is dropped.")
            continue
        if change.has_new_parent:
            change.note(f"the override for {which} now holds whatever the new parent's state.")
        yield override.model_copy(update={"given": given, "row": change.reordered(override.row)})


def _learned(change: TableChange) -> Learned | None:
    if (learned := change.old.recipe.learned) is None:
        return None
    has_same_rows = not change.has_new_parent and all(
        set(places) == set(range(len(change.old.given[p]))) for p, places in change.places.items()
    )
    if not (has_same_rows and change.has_same_states):
        change.note("its counts no longer fit. Learn from the data again.")
        return None
    refitted = []
    for counts in learned.counts:
        sums = (np.sum(rows, axis=0).tolist() for rows in change.sources(counts.rows))
        refitted.append(counts.model_copy(update={"rows": tuple(map(change.reordered, sums))}))
    return learned.model_copy(update={"counts": tuple(refitted)})


def cases(spec: NetworkSpec, renaming: Renaming) -> tuple[dict[str, SavedCase], tuple[str, ...]]:
    """The saved cases that still fit, and notes on the others."""
    kept, notes = {}, []
    for name, case in spec.cases.items():
        evidence = {renaming.name(k): renaming.value(k, v) for k, v in case.evidence.items()}
        if None in evidence.values():
            misfit = f"a finding on {renaming.old} that no longer fits"
            notes.append(f"The case {name} has {misfit}, and is dropped.")
        else:
            kept[name] = case.model_copy(update={"evidence": evidence})
    return kept, tuple(notes)
