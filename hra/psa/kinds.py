"""The documents that a study keeps of the plant's PSA, and how they follow an event's name."""

import re
from collections.abc import Container, Mapping
from typing import TypeVar

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record, Source, optional
from hra.failures.copies import Rules
from hra.failures.psa_lines import CORE_DAMAGE, RANDOM, BasicEvent, Conditions, Substitution
from hra.store.kinds import THE_ONE, Kind
from hra.store.merging import Versions
from hra.store.reads import Part
from hra.store.store import Change, Store

_LIKE_AN_ACTION = re.compile(r"(^|[-_])(XHE|HFE|HEP|HRA|OPA|OA)([-_]|\d|$)", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"\b(operators?|crew|human)\b", re.IGNORECASE)
Value = TypeVar("Value")


class BasicEvents(Record):
    """`events` are the lines that go with the study's cut sets. `by_model_type` has all lines of
    the events that have several; it is None where those were not kept. `renamed` has the PSA's own
    name of each event that was renamed here, and `model_names` that in an Open-PSA model of each
    that goes by its label. The `initiating` ones have a frequency."""

    source: Source
    events: dict[str, BasicEvent]
    renamed: dict[str, str] = optional({})
    by_model_type: dict[str, tuple[BasicEvent, ...]] | None = optional()
    initiating: tuple[str, ...] = optional(())
    model_names: dict[str, str] = optional({})

    def respelt(self, names: Mapping[str, str]) -> "BasicEvents":
        def keyed(by_name: Mapping[str, Value]) -> dict[str, Value]:
            return {names.get(name, name): value for name, value in by_name.items()}

        originals = keyed({name: name for name in names if name in self.events} | self.renamed)
        update = {
            "events": keyed(self.events),
            "by_model_type": self.by_model_type and keyed(self.by_model_type),
            "renamed": {name: was for name, was in originals.items() if name != was},
            "initiating": tuple(names.get(name, name) for name in self.initiating),
            "model_names": keyed(self.model_names),
        }
        return self.model_copy(update=update)

    def under(self, conditions: Conditions) -> "BasicEvents":
        """With the lines for cut sets of those conditions."""
        if self.by_model_type is None and conditions != Conditions():
            raise HraError(
                f"The cut sets are for {conditions}, and the study has only the usual lines of "
                f"{self.source.file}. Import that file again, with the cut sets."
            )
        events = dict(self.events)
        for name, lines in (self.by_model_type or {}).items():
            nearest = conditions.nearest({line.conditions: line for line in lines})
            if len({line.probability for line in nearest.values()}) > 1:
                raise HraError(
                    f"{self.source.file}: {name} differs between {listing(map(str, nearest))}, and "
                    f"has no line for {conditions}. Import it with cut sets for one of those."
                )
            events[name] = next(iter(nearest.values()))
        return self.model_copy(update={"events": events})


class Descriptions(Record):
    texts: dict[str, str]


class Branch(Record):
    """The next `count` cut sets: those of an end state, or of a sequence of an event tree.

    `reported` is the PSA's own result for it.
    """

    end_state: str
    tree: str = optional("")
    sequence: str = optional("")
    count: int = 0
    reported: float | None = optional()


class CutSets(Record):
    """Each is the numbers of its events in `names`, from 1. A negative one is a success.

    `model_type` and `phase` pick the lines of the basic events. The first is None where it was not
    kept. Where the cut sets lack their initiating event, `trees` has that of each event tree, or
    an empty text while it is not known. `cut_off` is the one that the PSA states.
    """

    source: Source
    end_state: str
    names: tuple[str, ...]
    sets: tuple[tuple[int, ...], ...]
    model_type: str | None = optional()
    phase: str = optional(CORE_DAMAGE)
    branches: tuple[Branch, ...] = optional(())
    trees: dict[str, str] = optional({})
    initiating: tuple[str, ...] = optional(())
    cut_off: float | None = optional()

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.model_type or RANDOM, self.phase)


class Substitutions(Record):
    """`unread` names each other rule of the file. `swapped` are the words, in capitals, of those
    among them that change a cut set's events."""

    source: Source
    rules: tuple[Substitution, ...]
    unread: tuple[str, ...] = optional(())
    swapped: tuple[str, ...] = optional(())


class Dismissal(Record):
    """Why a basic event that looks like a human action is none."""

    reason: str


def looks_human(name: str, description: str) -> bool:
    return bool(_LIKE_AN_ACTION.search(name) or _LIKE_A_PERSON.search(description))


BASIC_EVENTS = Kind("basic events", BasicEvents, is_kept=True)
DESCRIPTIONS = Kind("descriptions", Descriptions, is_kept=True)
CUT_SETS = Kind("cut sets", CutSets)
SUBSTITUTIONS = Kind("substitutions", Substitutions, is_kept=True)
DISMISSAL = Kind("dismissal", Dismissal, merge=Versions.keep_ours_if_both_made)


def stored_lines(store: Store) -> dict[str, BasicEvent]:
    basic = store.get(BASIC_EVENTS, THE_ONE)
    return basic.events if basic else {}


def stored_descriptions(store: Store) -> dict[str, str]:
    described = store.get(DESCRIPTIONS, THE_ONE)
    return described.texts if described else {}


def stored_substitutions(store: Store) -> tuple[Substitution, ...]:
    substitutions = store.get(SUBSTITUTIONS, THE_ONE)
    return substitutions.rules if substitutions else ()


def _line_text(line: BasicEvent | None) -> str | None:
    return line.model_dump_json(exclude_defaults=True) if line else None


PSA_LINE = Part(
    "the PSA's line for {}", lambda store, id_: stored_lines(store).get(id_), _line_text
)


def _rules(store: Store, _: str) -> Rules:
    rules = stored_substitutions(store)
    lines = stored_lines(store) if rules else {}
    return Rules(rules, {name: line.probability for name, line in lines.items()})


PSA_RULES = Part("the PSA's rules", _rules, lambda rules: rules.fingerprint)
PSA_COPIES = Part(
    "the PSA's rule for {}",
    lambda store, id_: store.read(PSA_RULES).copies.get(id_, ()),
    lambda copies: repr(copies) if copies else None,
)


def psa_names(store: Store) -> set[str]:
    """Of all events in its basic events, cut sets and rules."""
    cut_sets = store.get(CUT_SETS, THE_ONE)
    names = {*stored_lines(store), *(cut_sets.names if cut_sets else ())}
    return names.union(*((*rule.events, rule.added) for rule in stored_substitutions(store)))


def rename_in_psa(store: Store, change: Change, names: Mapping[str, str]) -> None:
    """Gives each of the old `names` its new one, so that the cut sets go on meaning that event."""

    def spelt(name: str) -> str:
        return names.get(name, name)

    if not names:
        return
    if basic := store.get(BASIC_EVENTS, THE_ONE):
        change.put(BASIC_EVENTS, THE_ONE, basic.respelt(names))
    if described := store.get(DESCRIPTIONS, THE_ONE):
        # An import may have brought the old name's text again, beside the new one's.
        texts = described.texts | {
            spelt(name): described.texts[name] for name in names.keys() & described.texts
        }
        texts = {name: text for name, text in texts.items() if name not in names}
        change.put(DESCRIPTIONS, THE_ONE, described.model_copy(update={"texts": texts}))
    if cut_sets := store.get(CUT_SETS, THE_ONE):
        listed = {key: tuple(map(spelt, getattr(cut_sets, key))) for key in ("names", "initiating")}
        trees = {tree: spelt(initiator) for tree, initiator in cut_sets.trees.items()}
        change.put(CUT_SETS, THE_ONE, cut_sets.model_copy(update={**listed, "trees": trees}))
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


def respell(store: Store, change: Change, ids: list[str]) -> None:
    """SAPHIRE takes a name in either case, so its files take the register's spelling."""
    rename_in_psa(store, change, other_spellings(psa_names(store), ids, stored_lines(store)))
    if ruled := store.get(SUBSTITUTIONS, THE_ONE):
        known = {name.upper(): name for name in (*ids, *stored_lines(store))}
        rules = (rule.respelt(lambda name: known.get(name.upper(), name)) for rule in ruled.rules)
        change.put(SUBSTITUTIONS, THE_ONE, ruled.model_copy(update={"rules": tuple(rules)}))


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
