"""Changes of structure. Each keeps what it can of the recipes, and invents no number."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.validation import validated
from hra.model.amendments import given_text
from hra.model.recipes import RECIPE_TYPES
from hra.model.renaming import Renaming
from hra.model.spec import (
    PREVIOUS,
    Draft,
    Learned,
    Marginal,
    NetworkSpec,
    NodeSpec,
    Override,
    Recipe,
    Spread,
    TableSpec,
    Transition,
    ranged_state,
)
from hra.model.table_change import TableChange
from networks.model import NodeKind, Timing

USUAL_STATES = ("poor", "nominal", "good")
_USUAL_SLICES = 10

Notes = tuple[str, ...]
# A network's new document, and notes on what could not be kept.
Reshaped = tuple[NetworkSpec, Notes]


def require_node(spec: NetworkSpec, name: str) -> NodeSpec:
    if name not in spec.nodes:
        raise HraError(f"There is no node {name}. {choices(name, spec.nodes)}")
    return spec.nodes[name]


def _require_free(spec: NetworkSpec, name: str) -> None:
    if name in spec.nodes:
        raise HraError(f"There is already a node {name}. Choose another name.")
    if not name or {*name} & {*"=@,;"}:
        raise HraError("A node needs a name without = @ , or ; as findings and lists use those.")


def add_node(
    spec: NetworkSpec, name: str, states: Sequence[str], timing: Timing, label: str, kind: NodeKind
) -> NetworkSpec:
    _require_free(spec, name)
    if len(states) < 2 and kind in ("chance", "decision"):
        raise HraError(f"{name} needs two states or more. List them, worst first.")
    stated = validated(NodeSpec, {"states": states, "label": label, "kind": kind}, name)
    return set_timing(spec.with_node(name, stated), name, timing)


def remove_node(spec: NetworkSpec, name: str) -> Reshaped:
    require_node(spec, name)
    notes: Notes = ()
    for child, node in spec.nodes.items():
        arcs = [arc for arc in arcs_into(node) if arc.removesuffix(PREVIOUS) != name]
        if child != name and arcs != arcs_into(node):
            spec, lost = _with_arcs(spec, child, arcs)
            notes += lost
    nodes = {key: node for key, node in spec.nodes.items() if key != name}
    return _refit_cases(spec.model_copy(update={"nodes": nodes}), Renaming(name, name), notes)


def rename_node(spec: NetworkSpec, renaming: Renaming) -> Reshaped:
    _require_free(spec, renaming.new)
    nodes = {}
    for name, node in spec.nodes.items():
        later = node.transition and node.transition.model_copy(
            update={"previous": tuple(map(renaming.name, node.previous))}
        )
        parents = tuple(map(renaming.name, node.parents))
        arcs = {"parents": parents, "transition": later}
        nodes[renaming.name(name)] = node.model_copy(update=arcs)
    return _refitted(spec, spec.model_copy(update={"nodes": nodes}), renaming)


def state_renaming(
    spec: NetworkSpec, name: str, states: Sequence[str], renamed: Mapping[str, str] | None
) -> Renaming:
    old = require_node(spec, name).states
    if not old:
        raise HraError(f"{name} is a utility, and has no states.")
    if len(states) < 2 or len(set(states)) < len(states):
        raise HraError(f"{name} needs two different states or more. List them, worst first.")
    if renamed is None:
        pairs = [(a, b) for a, b in zip(old, states, strict=False) if a != b]
        is_in_place = len(old) == len(states) and not any(a in states or b in old for a, b in pairs)
        renamed = dict(pairs) if is_in_place else {}
    if strays := [f"{a} to {b}" for a, b in renamed.items() if a not in old or b not in states]:
        raise HraError(f"{strays[0]} is no renaming of one of {listing(old)} to a new state.")
    kept = [new for state in old if (new := renamed.get(state, state)) in states]
    if len(set(kept)) < len(kept):
        raise HraError(f"Two states of {name} would become one. Remove one of them instead.")
    return Renaming(name, name, dict(renamed), old, tuple(states))


def set_states(spec: NetworkSpec, renaming: Renaming) -> Reshaped:
    node = spec.nodes[renaming.old].model_copy(update={"states": renaming.now})
    return _refitted(spec, spec.with_node(renaming.old, node), renaming)


def _refitted(before: NetworkSpec, after: NetworkSpec, renaming: Renaming) -> Reshaped:
    notes: list[str] = []
    for old, new in zip(before.tables(), list(after.tables()), strict=True):
        if renaming.old in (old.node, *(parent.removesuffix(PREVIOUS) for parent in old.given)):
            recipe = _refit_recipe(old, new, renaming, notes)
            after = after.with_recipe(new.node, new.which, recipe)
    return _refit_cases(after, renaming, tuple(notes))


def _refit_cases(spec: NetworkSpec, renaming: Renaming, notes: Notes) -> Reshaped:
    kept = {}
    for name, case in spec.cases.items():
        evidence = {renaming.name(k): renaming.value(k, v) for k, v in case.evidence.items()}
        if None in evidence.values():
            misfit = f"a finding on {renaming.old} that no longer fits"
            notes += (f"The case {name} has {misfit}, and is dropped.",)
        else:
            reasons = {renaming.name(node): reason for node, reason in case.reasons.items()}
            kept[name] = case.model_copy(update={"evidence": evidence, "reasons": reasons})
    return spec.model_copy(update={"cases": kept}), notes


def set_timing(spec: NetworkSpec, name: str, timing: Timing) -> NetworkSpec:
    node = require_node(spec, name)
    if timing not in get_args(Timing):
        raise HraError(f"There is no timing {timing}. {choices(timing, get_args(Timing))}")
    if timing != "dynamic" and node.transition:
        raise HraError(f"{name} has a transition. Remove its arcs from the slice before first.")
    flags = {"dynamic": timing == "dynamic", "terminal": timing == "terminal"}
    slices = spec.slices or (_USUAL_SLICES if flags["dynamic"] else None)
    return spec.with_node(name, node.model_copy(update=flags)).model_copy(update={"slices": slices})


def arcs_into(node: NodeSpec) -> list[str]:
    return [*node.parents, *(parent + PREVIOUS for parent in node.previous)]


def possible_parents(spec: NetworkSpec, child: str) -> list[str]:
    """The nodes not yet linked to the child. One that would close a cycle is refused when added."""
    node = spec.nodes[child]
    before = [
        name + PREVIOUS for name, other in spec.nodes.items() if other.dynamic and node.dynamic
    ]
    return [
        name
        for name in (*spec.nodes, *before)
        if name not in (child, *arcs_into(node))
        and (node.kind == "sum") != bool(spec.nodes[name.removesuffix(PREVIOUS)].states)
    ]


def add_arc(spec: NetworkSpec, parent: str, child: str) -> Reshaped:
    node = require_node(spec, child)
    require_node(spec, parent.removesuffix(PREVIOUS))
    if parent in arcs_into(node):
        raise HraError(f"The arc {parent} → {child} is already there.")
    return _with_arcs(spec, child, [*arcs_into(node), parent])


def remove_arc(spec: NetworkSpec, parent: str, child: str) -> Reshaped:
    arcs = arcs_into(require_node(spec, child))
    if parent not in arcs:
        present = listing(arcs) or "none"
        raise HraError(f"There is no arc {parent} → {child}. Its parents: {present}.")
    return _with_arcs(spec, child, [arc for arc in arcs if arc != parent])


def _with_arcs(spec: NetworkSpec, child: str, arcs: list[str]) -> Reshaped:
    node = spec.nodes[child]
    parents = tuple(arc for arc in arcs if not arc.endswith(PREVIOUS))
    previous = tuple(arc.removesuffix(PREVIOUS) for arc in arcs if arc.endswith(PREVIOUS))
    if previous and not node.dynamic:
        raise HraError(f"{child} is not dynamic, so it has no slice before. Choose a dynamic node.")
    has_transition = bool(previous or (node.transition and not node.previous))
    later = Transition(previous=previous) if has_transition else None
    after = spec.with_node(child, node.model_copy(update={"parents": parents, "transition": later}))
    olds, notes = list(spec.tables(child)), list[str]()
    # The first arc across slices starts from the recipe that repeated until now.
    for old, new in zip((olds[0], olds[-1]), list(after.tables(child)), strict=False):
        recipe = _refit_recipe(old, new, Renaming("", ""), notes)
        after = after.with_recipe(child, new.which, recipe)
    if node.transition and not later:
        amended = ", with its overrides and data" if node.transition.is_amended else ""
        notes.append(f"The transition of {child} is dropped{amended}, and its first table repeats.")
    return after, tuple(notes)


def _refit_recipe(old: TableSpec, new: TableSpec, renaming: Renaming, notes: list[str]) -> Recipe:
    """Stated rows that need a second look become a draft. It adds to `notes` what it drops."""
    change, recipe = TableChange(old, new, renaming, notes), old.recipe
    fields: dict[str, Any] = RECIPE_TYPES[recipe.intended].refit(change) if recipe.intended else {}
    if fields:
        fields |= {"source": recipe.source, "illustrative": recipe.illustrative}
        if change.keeps_all_scales and list(change.kept.values()) == list(new.given):
            is_alike = (old.sizes, len(old.states)) == (new.sizes, len(new.states))
            fields["reported"] = recipe.reported if is_alike else None
    elif recipe.draft and (reverse := change.of_kept(dict.fromkeys(recipe.draft.reverse))):
        fields = {"draft": Draft(reverse=tuple(reverse))}
    fields |= {"learned": _learned(change), "marginal": _marginal(change)}
    fitted = Recipe(**fields, overrides=tuple(_overrides(change)))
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


def _marginal(change: TableChange) -> Marginal | None:
    if (marginal := change.old.recipe.marginal) is None or change.new.is_transition:
        return None
    node, shares = change.old.node, marginal.shares.items()
    renamed = {change.renaming.state(node, state): share for state, share in shares}
    if renamed and not change.has_same_states:
        change.note("its marginal was for other states, and is dropped.")
        return None
    return marginal.model_copy(update={"shares": renamed})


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
