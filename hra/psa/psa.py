"""The register against the plant's cut sets: which events are human, and what they weigh."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from hra.base.errors import HraError, NeedsInputError, naming
from hra.base.names import choices, listing
from hra.base.validation import validated
from hra.failures.dependence import Combination, Joint, OwnDependences
from hra.failures.fields import from_fields
from hra.failures.imported import origin_of, remembering
from hra.failures.kinds import VARIATION
from hra.failures.psa_documents import (
    RANDOM,
    BasicEvents,
    Conditions,
    CutSets,
    Dismissal,
    Substitution,
    is_same_figure,
    looks_human,
)
from hra.failures.register import Failures, Pair, substitutions
from hra.failures.variations import Variation, Varied, vary
from hra.methods.dependence_levels import Level, level_between
from hra.psa.cut_sets import Gathered, Quantifier, Risk, combinations, gather, importances
from hra.psa.figures import cited_from_psa, is_from_other_psa
from hra.psa.kinds import BASIC_EVENTS, CUT_SETS, DESCRIPTIONS, DISMISSAL, SUBSTITUTIONS
from hra.psa.names import other_spellings
from hra.store.kinds import THE_ONE
from hra.store.store import Kind, Store

RECORDED = "as recorded"
_NO_CUT_SETS = "The study has no cut sets. Import the PSA's .ESC and .BEI files."


@dataclass(frozen=True)
class Candidate:
    """A basic event that may be a human action, and is not in the register."""

    name: str
    description: str
    probability: float


@dataclass(frozen=True)
class Swap:
    """`level` is the dependence that the two HEPs imply, if any does."""

    rule: Substitution
    heps: tuple[float | None, ...]
    level: Level | None


@dataclass(frozen=True)
class Overview:
    """All that the study knows of errors that occur together. `risk` needs cut sets."""

    risk: Risk | None
    joints: list[tuple[Combination, Joint]]
    joint_floor: float
    pairs: list[Pair]
    swaps: list[Swap]


def _refuse_other_model_type(cut_sets: CutSets) -> None:
    """Where it was not kept, it may still show in the end state's name, as in CD FIRE/CD."""
    named = re.fullmatch(r".+ (\S+)/\S+", cut_sets.end_state)
    if cut_sets.model_type is None and named and named[1].upper() != RANDOM:
        raise NeedsInputError(
            f"The cut sets are of the model type {named[1]}, and the study has only the PSA's "
            "probabilities for random failures. Import its .ESC and .BEI files again."
        )


class Psa:
    def __init__(self, store: Store, failures: Failures) -> None:
        self._store, self._failures = store, failures
        self._gathered: tuple[object, Gathered] | None = None

    @property
    def has_cut_sets(self) -> bool:
        return self._store.hash(CUT_SETS, THE_ONE) is not None

    def _basic(self) -> BasicEvents:
        if (found := self._store.get(BASIC_EVENTS, THE_ONE)) is None:
            raise NeedsInputError("The study lacks the PSA's basic events. Import its .BEI file.")
        return found

    def origins(self) -> list[str]:
        kinds: list[Kind[Any]] = [CUT_SETS, BASIC_EVENTS, SUBSTITUTIONS]
        held = filter(None, (self._store.get(kind, THE_ONE) for kind in kinds))
        return list(dict.fromkeys(origin_of(each.source) for each in held))

    def add(self, basic: BasicEvents, cut_sets: CutSets, reason: str = "") -> None:
        with self._store.action(f"Add the cut sets of {cut_sets.source.file}", reason) as change:
            change.put(BASIC_EVENTS, THE_ONE, basic)
            change.put(CUT_SETS, THE_ONE, cut_sets)

    def knows(self, name: str) -> bool:
        """Whether the register or any of the PSA's files names this event."""
        basic = self._store.get(BASIC_EVENTS, THE_ONE)
        ruled = (each for rule in substitutions(self._store) for each in rule.events)
        return name in (*self._failures.ids(), *ruled, *(basic.events if basic else ()))

    def dismissed(self) -> dict[str, str]:
        return {name: each.reason for name, each in self._store.all(DISMISSAL).items()}

    def candidates(self) -> list[Candidate]:
        """By their names and descriptions. The analyst has not yet said what they are."""
        basic, texts = (
            self._store.get(BASIC_EVENTS, THE_ONE),
            self._store.get(DESCRIPTIONS, THE_ONE),
        )
        decided, said = {*self._failures.ids(), *self.dismissed()}, texts.texts if texts else {}
        return [
            Candidate(name, said.get(name, ""), each.probability)
            for name, each in (basic.events if basic else {}).items()
            if name not in decided
            and looks_human(name, said.get(name, ""))
            and each.probability <= 1
        ]

    def _named(self, patterns: Sequence[str]) -> list[str]:
        """A pattern with * takes the candidates that fit it."""
        basic, open_, names = self._basic().events, [each.name for each in self.candidates()], []
        for pattern in patterns:
            fitting = (
                [pattern] if pattern in basic else [n for n in open_ if fnmatchcase(n, pattern)]
            )
            if not fitting:
                raise HraError(f"The PSA has no basic event {pattern}. {choices(pattern, open_)}")
            names += fitting
        return list(dict.fromkeys(names))

    def confirm(self, *names: str, reason: str = "") -> list[str]:
        """Brings basic events into the register, each with the PSA's figure as a cited value."""
        with self._store.action("", reason) as change:
            new, basic = (
                [n for n in self._named(names) if n not in self._failures.ids()],
                self._basic(),
            )
            for name in new:
                self._failures.require_free(name)
                event = from_fields(name, cited_from_psa(self._store, basic, name))
                self._failures.stored.save(change, remembering(None, event))
                change.delete(DISMISSAL, name)
            change.summary = f"Confirm as human actions: {listing(new)}"
        return new

    def dismiss(self, *names: str, reason: str) -> list[str]:
        """Says of basic events that they are no human actions."""
        if not reason.strip():
            raise HraError("Say why they are no human actions: give a reason.")
        with self._store.action("", reason) as change:
            for name in (named := self._named(names)):
                if name in self._failures.ids():
                    raise HraError(f"{name} is in the register. Remove it from there first.")
                change.put(DISMISSAL, name, Dismissal(reason=reason.strip()))
            change.summary = f"Dismiss as no human actions: {listing(named)}"
        return named

    def swaps(self) -> list[Swap]:
        basic = found.events if (found := self._store.get(BASIC_EVENTS, THE_ONE)) else {}
        heps = {name: each.probability for name, each in basic.items()}
        heps |= {each.id: each.hep for each in self._failures.all() if each.of_record}
        swaps = []
        for rule in substitutions(self._store):
            alone, dependent = heps.get(rule.deleted), heps.get(rule.added)
            level = None if alone is None or dependent is None else level_between(alone, dependent)
            swaps.append(Swap(rule, (alone, dependent), level))
        return swaps

    def overview(self) -> Overview:
        """With nothing else to show, the lack of cut sets is the error."""
        with self._store.snapshot():
            failures, risk = self._failures, self.risk() if self.has_cut_sets else None
            pairs = failures.pairs()
            joints = [(each, failures.joint(each)) for each in failures.combinations()]
            swaps = self.swaps()
            if not (risk or joints or pairs or swaps):
                raise NeedsInputError(_NO_CUT_SETS)
            return Overview(risk, joints, failures.settings.joint_floor, pairs, swaps)

    def _quantifier(self) -> Quantifier:
        if not self.has_cut_sets:
            raise NeedsInputError(_NO_CUT_SETS)
        failures, open_ = (
            self._failures,
            {each.name: each.probability for each in self.candidates()},
        )
        human = frozenset([*failures.ids(), *open_])
        key = human, [self._store.hash(k, THE_ONE) for k in (CUT_SETS, BASIC_EVENTS, SUBSTITUTIONS)]
        if self._gathered is None or self._gathered[0] != key:
            cut_sets = self._store.require(CUT_SETS, THE_ONE)
            _refuse_other_model_type(cut_sets)
            self._gathered = key, gather(cut_sets, self._basic(), substitutions(self._store), human)
        gathered = self._gathered[1]
        used = {name for actions in gathered.weights for names in actions for name in names}
        heps = {id_: failures.get(id_).hep for id_ in failures.ids() if id_ in used}
        assessed = [each for each in failures.combinations() if used.issuperset(each.events)]
        floor = failures.settings.joint_floor
        own = failures.own_dependences()
        return Quantifier(gathered, open_ | heps, set(heps), own, assessed, floor, failures.nests)

    def doubts(self) -> list[str]:
        """Where the register's HEPs may not be those that the cut sets need."""
        if not self.has_cut_sets:
            return []
        ids, lines = self._failures.ids(), self._failures.stored.psa_lines()
        twins = other_spellings({*lines}, ids, lines)
        doubts = [
            f"The PSA spells {id_} as {name}, and so keeps its own figure. Import its files again."
            for name, id_ in twins.items()
        ]
        cut_sets = self._store.require(CUT_SETS, THE_ONE)
        if cut_sets.model_type is None and cut_sets.source.format == "MAR-D":
            doubts.append(
                "The study does not say of which model type the cut sets are, and they take the "
                "PSA's probabilities for random failures, which are too low for a type such as "
                "FIRE. To settle that, import the .ESC and .BEI files again."
            )
        ruled = (rule.added for rule in substitutions(self._store))
        known = {*lines, *twins.values(), *cut_sets.names, *ruled}
        if unknown := [id_ for id_ in ids if id_ not in known]:
            doubts.append(
                f"The PSA has no event {listing(unknown)}, so its result lacks that HEP. Give the "
                "event its name in the PSA, or add it there."
            )
        origin = origin_of(self._basic().source) if lines else ""
        for event in (each for each in self._failures.events() if each.id in lines):
            line, is_stale = lines[event.id], is_from_other_psa(event, origin)
            if line.conditions == Conditions() and not is_stale:
                continue
            estimate = self._failures.assess(event).of_record
            if not estimate or estimate.hep > line.probability:
                continue
            if not is_same_figure(estimate.hep, line.probability):
                advice = "Import the .BEI with --replace to take it, or give a source for yours."
                if not is_stale:
                    advice = "See that it was assessed for those conditions."
                doubts.append(
                    f"The PSA has {line.probability:.2e} for {event.id} under {line.conditions}, "
                    f"and the register's {estimate.hep:.2e} takes its place. " + advice
                )
        return doubts

    def risk(self) -> Risk:
        with self._store.snapshot():
            now, basic, notes = self._quantifier(), self._basic(), self.doubts()
            cut_sets = self._store.require(CUT_SETS, THE_ONE)
            absent = [each for each in self._failures.ids() if each not in now.confirmed]
        own = {name: each.probability for name, each in basic.events.items()}
        if unpriced := sorted(name for name in now.confirmed if name not in own):
            notes.append(
                f"The PSA has no probability for {listing(unpriced)}: the register's is used."
            )
        if cut_sets.conditions != Conditions():
            notes.append(f"The PSA's probabilities are those for {cut_sets.conditions}.")
        if count := now.gathered.substituted:
            notes.append(
                f"The substitutions were made here in {count:,} cut set(s) that lacked them."
            )
        if (total := now.total()) > (free := replace(now, floor=0).total()):
            notes.append(
                f"The joint floor makes {1 - free / total:.2%} of the result. Where it binds, "
                "raising one HEP changes little, so that action's RAW is low."
            )
        notes += [f"In no cut set: {listing(absent)}."] * bool(absent)
        return Risk(
            cut_sets.end_state,
            len(cut_sets.sets),
            Quantifier(now.gathered, {**now.heps, **own}).total(),
            total,
            tuple(importances(now)),
            tuple(combinations(now)),
            tuple(notes),
        )

    def vary(
        self,
        variations: Mapping[str, Variation | Mapping[str, object]],
        record: bool = False,
        reason: str = "",
    ) -> dict[str, Varied]:
        """Each case beside the register `as recorded`. With `record` they enter the report."""
        cases = {name: validated(Variation, each, name) for name, each in variations.items()}
        if RECORDED in cases:
            raise HraError(f"{RECORDED} is the name of the register as it stands. Choose another.")
        failures, found = self._failures, {}
        with self._store.snapshot():
            if not failures.ids():
                raise HraError("The study has no failure events to vary. Add some.")
            now = self._quantifier() if self.has_cut_sets else None

            def total(
                heps: Mapping[str, float],
                assessed: Sequence[Combination],
                own: OwnDependences,
                floor: float,
            ) -> float | None:
                if now is None:
                    return None
                return replace(now.with_heps(heps), assessed=assessed, own=own, floor=floor).total()

            register = (failures.events(), failures.combinations(), failures.settings)
            for name, case in {RECORDED: Variation(), **cases}.items():
                with naming(name):
                    found[name] = vary(
                        case, *register, failures.assess, failures.own_dependences(), total
                    )
        for name, each in found.items():
            moved = {id_ for id_, hep in each.heps.items() if hep != found[RECORDED].heps[id_]}
            if twins := [
                r.added
                for r in substitutions(self._store)
                if r.deleted in moved and r.added not in moved
            ]:
                note = (
                    f"The dependent copies {listing(twins)} have figures of their own, which stay."
                )
                found[name] = replace(each, notes=(*each.notes, note))
        if record:
            with self._store.action(f"Record for the report: {listing(cases)}", reason) as change:
                for name, case in cases.items():
                    change.put(VARIATION, name, case)
        return found

    def variations(self) -> dict[str, Variation]:
        """Those in the report. They are worked out afresh for it."""
        return self._store.all(VARIATION)

    def drop_variation(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Take {name} out of the report", reason) as change:
            if not change.delete(VARIATION, name):
                raise HraError(
                    f"No variation {name} is recorded. {choices(name, self.variations())}"
                )
