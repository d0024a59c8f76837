"""An event's name in the study's copy of the PSA."""

from collections.abc import Container, Mapping
from typing import TypeVar

from hra.psa.kinds import (
    BASIC_EVENTS,
    CUT_SETS,
    DESCRIPTIONS,
    DISMISSAL,
    SUBSTITUTIONS,
    stored_lines,
    stored_substitutions,
)
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store

Value = TypeVar("Value")


def psa_names(store: Store) -> set[str]:
    """Of all events in its basic events, cut sets and rules."""
    cut_sets = store.get(CUT_SETS, THE_ONE)
    names = {*stored_lines(store), *(cut_sets.names if cut_sets else ())}
    return names.union(*((*rule.events, rule.added) for rule in stored_substitutions(store)))


def rename_in_psa(store: Store, change: Change, names: Mapping[str, str]) -> None:
    """Gives each of the old `names` its new one, so that the cut sets go on meaning that event."""

    def spelt(name: str) -> str:
        return names.get(name, name)

    def keyed(by_name: Mapping[str, Value]) -> dict[str, Value]:
        return {spelt(name): value for name, value in by_name.items()}

    if not names:
        return
    if basic := store.get(BASIC_EVENTS, THE_ONE):
        several = basic.by_model_type and keyed(basic.by_model_type)
        originals = keyed({name: name for name in names if name in basic.events} | basic.renamed)
        renamed = {name: was for name, was in originals.items() if name != was}
        lines = {"events": keyed(basic.events), "by_model_type": several, "renamed": renamed}
        change.put(BASIC_EVENTS, THE_ONE, basic.model_copy(update=lines))
    if described := store.get(DESCRIPTIONS, THE_ONE):
        texts = keyed(described.texts)
        change.put(DESCRIPTIONS, THE_ONE, described.model_copy(update={"texts": texts}))
    if cut_sets := store.get(CUT_SETS, THE_ONE):
        listed = tuple(map(spelt, cut_sets.names))
        change.put(CUT_SETS, THE_ONE, cut_sets.model_copy(update={"names": listed}))
    if ruled := store.get(SUBSTITUTIONS, THE_ONE):
        rules = tuple(rule.respelt(spelt) for rule in ruled.rules)
        change.put(SUBSTITUTIONS, THE_ONE, ruled.model_copy(update={"rules": rules}))
    for name in names:
        change.delete(DISMISSAL, name)


def restore_name(store: Store, change: Change, id_: str, taken: Container[str]) -> None:
    """Of an event that leaves the register, so that it is a candidate again under its own name."""
    basic = store.get(BASIC_EVENTS, THE_ONE)
    if basic and (was := basic.renamed.get(id_)) and was not in taken and was not in basic.events:
        rename_in_psa(store, change, {id_: was})


def other_spellings(names: set[str], ids: list[str], priced: Container[str]) -> dict[str, str]:
    """The PSA's `names` that differ from one of the `ids` in letter case alone, with that id.

    Two spellings that are both `priced` are two events.
    """
    by_case = {id_.upper(): id_ for id_ in ids}
    return {
        name: id_
        for name in sorted(names)
        if (id_ := by_case.get(name.upper(), name)) != name
        and not (name in priced and id_ in priced)
    }


def follow_new_id(store: Store, change: Change, old: str, new: str) -> list[str]:
    """The cut sets follow the event, unless its new id is that of another of their events."""
    if old not in (names := psa_names(store)):
        return []
    if new.upper() in {name.upper() for name in names - {old}}:
        return [f"It now stands for the PSA's {new}. The cut sets take the PSA's figure for {old}."]
    rename_in_psa(store, change, {old: new})
    return [
        f"The study's cut sets now say {new} too. The PSA itself still says {old}: "
        "rename it there before you load an export."
    ]
