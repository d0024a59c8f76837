"""A recipe after a change of structure. It keeps all that still means the same, and invents no
number: stated rows that need a second look become a draft."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, TypeVar

import numpy as np

from hra.base.names import listing
from hra.model.amendments import given_text
from hra.model.renaming import Renaming
from hra.model.spec import (
    Anchored,
    Draft,
    Learned,
    NetworkSpec,
    NoisyMax,
    NoisyOr,
    Override,
    Recipe,
    Rows,
    SavedCase,
    Spread,
    TableSpec,
    WeightedSum,
)
from hra.model.stated_tables import cause_strengths, ranged_state

Row = TypeVar("Row")
UNKNOWN = "?"
_STATED = ("table", "deterministic", "policy", "utilities")
_LARGEST_DRAFT = 100_000


def _places(
    old: Sequence[str], new: Sequence[str], rename: Callable[[str], str]
) -> list[int | None]:
    """For each new state, the position of the old one that it is."""
    known = {rename(state): i for i, state in enumerate(old)}
    return [known.get(state) for state in new]


class _Change:
    def __init__(
        self, old: TableSpec, new: TableSpec, renaming: Renaming, notes: list[str]
    ) -> None:
        self.old, self.new, self.renaming, self.notes = old, new, renaming, notes
        self.kept = {p: renaming.name(p) for p in old.given if renaming.name(p) in new.given}
        self.places = {
            p: _places(old.given[p], new.given[q], lambda s, p=p: renaming.state(p, s))  # type: ignore[misc]
            for p, q in self.kept.items()
        }
        self.columns = _places(old.states, new.states, lambda s: renaming.state(old.node, s))
        self.has_new_parent = len(self.kept) < len(new.given)
        self.has_same_states = len(old.states) == len(new.states) and None not in self.columns

    def sources(self, rows: Sequence[Row]) -> Iterator[list[Row]]:
        """For each new row, the old rows with the same states."""
        numbers = np.arange(len(rows)).reshape([len(each) for each in self.old.given.values()])
        for combination in product(*(range(len(each)) for each in self.new.given.values())):
            now = dict(zip(self.new.given, combination, strict=True))
            index = [
                self.places[p][now[self.kept[p]]] if p in self.kept else slice(None)
                for p in self.old.given
            ]
            yield (
                [] if None in index else [rows[i] for i in np.ravel(numbers[tuple(index)]).tolist()]
            )

    def reordered(self, row: Sequence[Row]) -> tuple[Row, ...]:
        return tuple(row[i] for i in self.columns if i is not None)

    def by_parent(self, stated: Mapping[str, Rows]) -> dict[str, Rows]:
        return {
            self.kept[p]: tuple(self.reordered(rows[i]) for i in self.places[p] if i is not None)
            for p, rows in stated.items()
            if p in self.kept and None not in self.places[p] and self.has_same_states
        }

    def states(self, named: Mapping[str, str]) -> dict[str, str]:
        """Those of the parents' states that are left."""
        moved = {
            self.kept[p]: self.renaming.state(p, s) for p, s in named.items() if p in self.kept
        }
        return {p: state for p, state in moved.items() if state in self.new.given[p]}


def refit(old: TableSpec, new: TableSpec, renaming: Renaming, notes: list[str]) -> Recipe:
    """Adds to `notes` what it drops."""
    change, recipe = _Change(old, new, renaming, notes), old.recipe
    method = recipe.intended
    fields: dict[str, Any] = {}
    if method in _STATED:
        fields = _stated(change, method)
    elif method and (new.given or not old.given) and (found := _derived(change)) is not None:
        fields = {method: found}
    elif method:
        notes.append(f"{new.name}: its recipe {method} no longer fits, and is dropped.")
    if fields:
        fields |= {"source": recipe.source, "illustrative": recipe.illustrative}
    elif recipe.draft and (
        own := [change.kept[p] for p in recipe.draft.reverse if p in change.kept]
    ):
        fields = {"draft": Draft(reverse=tuple(own))}
    fitted = Recipe(**fields, overrides=tuple(_overrides(change)), learned=_learned(change))
    fitted = fitted.with_spreads(_spreads(change))
    if lost := recipe.uncertainty.keys() - fitted.uncertainty.keys():
        notes.append(f"{new.name}: the uncertainty of its {listing(sorted(lost))} is dropped.")
    return fitted


def _spreads(change: _Change) -> dict[str, Spread]:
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


def _stated(change: _Change, method: str) -> dict[str, Any]:
    recipe, new = change.old.recipe, change.new
    if prod(map(len, new.given.values())) > _LARGEST_DRAFT and change.has_new_parent:
        change.notes.append(f"{new.name} is too large now for its stated rows, which are dropped.")
        return {}
    stated = getattr(recipe, method)
    if recipe.draft and stated is None:
        rows = list(recipe.draft.rows)
    elif method == "table":
        rows = [" ".join(map(repr, row)) for row in stated]
    else:
        rows = [repr(value) for row in stated for value in row] if method == "utilities" else stated
    texts = [own[0] if len(set(own)) == 1 else "" for own in change.sources(rows)]
    if method == "table":
        cells = [text.split() for text in texts]
        texts = [
            " ".join(UNKNOWN if i is None else row[i] for i in change.columns) if row else ""
            for row in cells
        ]
    elif method != "utilities":
        moved = (change.renaming.state(change.old.node, text) for text in texts)
        texts = [text if text in new.states else "" for text in moved]
    is_whole = all(texts) and stated is not None and not change.has_new_parent
    if is_whole and (method != "table" or change.has_same_states):
        numbers = [
            tuple(map(float, text.split())) for text in texts if method in ("table", "utilities")
        ]
        return {
            method: [tuple(row[0] for row in numbers)]
            if method == "utilities"
            else numbers or texts
        }
    if method == "policy":
        change.notes.append(f"{new.name}: its saved policy no longer fits, and it is open again.")
        return {}
    return {"draft": Draft(method=method, rows=tuple(texts))}


def _derived(change: _Change) -> object:
    recipe, kept = change.old.recipe, change.kept
    keeps_its_effect = change.columns == list(range(len(change.old.states)))
    if recipe.noisy_max:
        leak = recipe.noisy_max.leak
        links = change.by_parent(recipe.noisy_max.links)
        return NoisyMax(links=links, leak=leak) if keeps_its_effect else None
    if recipe.noisy_or:
        causes: dict[str, Any] = {
            kept[p]: {t: value for s, value in own.items() for t in change.states({p: s}).values()}
            for p, own in cause_strengths(change.old).items()
            if p in kept and None not in change.places[p]
        }
        return NoisyOr(causes=causes, leak=recipe.noisy_or.leak) if keeps_its_effect else None
    if (weighted := recipe.weighted) is None:
        return {kept[p]: weight for p, weight in (recipe.weights or {}).items() if p in kept}
    weights = {kept[p]: weight for p, weight in weighted.weights.items() if p in kept}
    changes: dict[str, object] = {
        "weights": weights if any(weights.values()) else {},
        "reverse": tuple(kept[p] for p in weighted.reverse if p in kept),
    }
    if weighted.panel and len(change.old.given) == len(kept) == len(change.new.given):
        changes["panel"] = weighted.panel.renamed(kept)
    elif weighted.panel:
        changes["panel"] = None
        change.notes.append(
            f"{change.new.name}: its panel compared other parents, and is dropped with its spread."
        )
    if isinstance(weighted, WeightedSum):
        changes["compatible"] = change.by_parent(weighted.compatible)
    if isinstance(weighted, Anchored):
        if not keeps_its_effect:
            return None
        changes["enough"] = enough = change.states(weighted.enough)
        if lost := {p: s for p, s in weighted.enough.items() if kept.get(p) not in enough}:
            change.notes.append(
                f"{change.new.name}: {given_text(lost)} was enough to fail, and is gone."
            )
    keeps_its_scales = keeps_its_effect and all(
        places == list(range(len(change.old.given[p]))) for p, places in change.places.items()
    )
    if not (keeps_its_scales or isinstance(weighted, WeightedSum)):
        change.notes.append(
            f"{change.new.name}: its recipe reads the new states as worst to best, and so gives "
            "other numbers."
        )
    if weighted.judgment and len(kept) < len(change.old.given):
        change.notes.append(
            f"{change.new.name}: its weights are worked out again, from the answers that are left."
        )
    return weighted.model_copy(update=changes)


def _overrides(change: _Change) -> Iterator[Override]:
    for each in change.old.recipe.overrides:
        given, where = (
            change.states(each.given),
            f"{change.new.name}: the override for {given_text(each.given)}",
        )
        if len(given) < len(each.given) or not change.has_same_states:
            change.notes.append(f"{where} no longer fits, and is dropped.")
            continue
        if change.has_new_parent:
            change.notes.append(f"{where} now holds whatever the new parent's state.")
        yield each.model_copy(update={"given": given, "row": change.reordered(each.row)})


def _learned(change: _Change) -> Learned | None:
    learned = change.old.recipe.learned
    if learned is None:
        return None
    is_same = all(
        sorted(each, key=str) == sorted(range(len(change.old.given[p])), key=str)
        for p, each in change.places.items()
    )
    if change.has_new_parent or not (is_same and change.has_same_states):
        change.notes.append(
            f"{change.new.name}: its counts no longer fit. Learn from the data again."
        )
        return None
    counts = (
        each.model_copy(
            update={
                "rows": tuple(
                    change.reordered(np.sum(own, axis=0).tolist())
                    for own in change.sources(each.rows)
                )
            }
        )
        for each in learned.counts
    )
    return learned.model_copy(update={"counts": tuple(counts)})


def cases(spec: NetworkSpec, renaming: Renaming) -> tuple[dict[str, SavedCase], tuple[str, ...]]:
    """The saved cases that still fit, and notes on the others."""
    kept, notes = {}, []
    for name, case in spec.cases.items():
        evidence = {renaming.name(k): renaming.value(k, v) for k, v in case.evidence.items()}
        if None in evidence.values():
            notes.append(
                f"The case {name} has a finding on {renaming.old} that no longer fits, and is "
                f"dropped."
            )
        else:
            kept[name] = case.model_copy(update={"evidence": evidence})
    return kept, tuple(notes)
