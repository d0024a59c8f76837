"""The register against the plant's cut sets: which events are human, and what they weigh."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from typing import Annotated, Any, NamedTuple

from hra.base.errors import HraError, NeedsInputError, naming
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.failures.assessed import Pair
from hra.failures.dependence import Combination, Joint
from hra.failures.imported import origin_of, remembering
from hra.failures.kinds import VARIATION, Variation
from hra.failures.psa_lines import RANDOM, Conditions, Substitution, is_same_figure
from hra.failures.register import Register
from hra.failures.variations import Varied, vary
from hra.methods.dependence_levels import Level, level_between
from hra.psa.cut_sets import Gathered, Quantifier, gather
from hra.psa.figures import cited_from_psa, is_from_other_psa
from hra.psa.kinds import (
    BASIC_EVENTS,
    CUT_SETS,
    DISMISSAL,
    SUBSTITUTIONS,
    BasicEvents,
    CutSets,
    Dismissal,
    looks_human,
    other_spellings,
    stored_descriptions,
    stored_lines,
    stored_substitutions,
)
from hra.psa.risk import Risk, risk_of
from hra.store.kinds import THE_ONE, Kind
from hra.store.store import Store

Pattern = Annotated[str, Ask(help="Basic events. * stands for any letters.", metavar="EVENT...")]
WhyNone = Annotated[str, Ask("Reason", "Why they are none. It stands in the report.")]

RECORDED = "as recorded"
_NO_CUT_SETS = "The study has no cut sets. Import the PSA's .ESC and .BEI files."
_MODEL_TYPE_UNKNOWN = (
    "The study does not say of which model type the cut sets are, "
    "and they take the PSA's probabilities for random failures, "
    "which are too low for a type such as FIRE. "
    "To settle that, import the .ESC and .BEI files again."
)


@dataclass(frozen=True)
class Candidate:
    """A basic event that may be a human action, and is not in the register."""

    name: str
    description: str
    probability: float


class Swap(NamedTuple):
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

    def to_dict(self) -> dict[str, object]:
        return {
            "combinations": [*map(vars, self.risk.combinations)] if self.risk else [],
            "assessed": {combination.name: asdict(joint) for combination, joint in self.joints},
            "network_pairs": [*map(vars, self.pairs)],
        }


def _refuse_other_model_type(cut_sets: CutSets) -> None:
    """Where it was not kept, it may still show in the end state's name, as in CD FIRE/CD."""
    named = re.fullmatch(r".+ (\S+)/\S+", cut_sets.end_state)
    if cut_sets.model_type is None and named and named[1].upper() != RANDOM:
        raise NeedsInputError(
            f"The cut sets are of the model type {named[1]}, "
            "and the study has only the PSA's probabilities for random failures. "
            "Import its .ESC and .BEI files again."
        )


class Psa:
    def __init__(self, store: Store, failures: Register) -> None:
        self._store, self._failures = store, failures
        self._gathered: tuple[object, Gathered] | None = None

    @property
    def has_cut_sets(self) -> bool:
        return self._store.hash(CUT_SETS, THE_ONE) is not None

    def _basic(self) -> BasicEvents:
        if (basic := self._store.get(BASIC_EVENTS, THE_ONE)) is None:
            raise NeedsInputError("The study lacks the PSA's basic events. Import its .BEI file.")
        return basic

    def origins(self) -> list[str]:
        kinds: list[Kind[Any]] = [CUT_SETS, BASIC_EVENTS, SUBSTITUTIONS]
        held = filter(None, (self._store.get(kind, THE_ONE) for kind in kinds))
        return list(dict.fromkeys(origin_of(document.source) for document in held))

    def add(self, basic: BasicEvents, cut_sets: CutSets, reason: str = "") -> None:
        with self._store.action(f"Add the cut sets of {cut_sets.source.file}", reason) as change:
            change.put(BASIC_EVENTS, THE_ONE, basic)
            change.put(CUT_SETS, THE_ONE, cut_sets)

    def knows(self, name: str) -> bool:
        """Whether the register or any of the PSA's files names this event."""
        ruled = (event for rule in stored_substitutions(self._store) for event in rule.events)
        return name in (*self._failures.ids(), *ruled, *stored_lines(self._store))

    def dismissed(self) -> dict[str, str]:
        return {name: dismissal.reason for name, dismissal in self._store.all(DISMISSAL).items()}

    def candidates(self) -> list[Candidate]:
        """By their names and descriptions. The analyst has not yet said what they are."""
        texts = stored_descriptions(self._store)
        decided = {*self._failures.ids(), *self.dismissed()}
        return [
            Candidate(name, texts.get(name, ""), line.probability)
            for name, line in stored_lines(self._store).items()
            if name not in decided
            and looks_human(name, texts.get(name, ""))
            and line.probability <= 1
        ]

    def _named(self, patterns: Sequence[str]) -> list[str]:
        """A pattern with * takes the candidates that fit it."""
        known, names = self._basic().events, []
        candidates = [candidate.name for candidate in self.candidates()]
        for pattern in patterns:
            if pattern in known:
                names.append(pattern)
            elif fitting := [name for name in candidates if fnmatchcase(name, pattern)]:
                names += fitting
            else:
                hint = choices(pattern, candidates)
                raise HraError(f"The PSA has no basic event {pattern}. {hint}")
        return list(dict.fromkeys(names))

    def confirm(self, *names: Pattern, reason: str = "") -> list[str]:
        """Brings basic events into the register, each with the PSA's figure as a cited value."""
        with self._store.action("", reason) as change:
            new = [name for name in self._named(names) if name not in self._failures.ids()]
            basic = self._basic()
            for name in new:
                self._failures.require_free(name)
                event = cited_from_psa(self._store, basic, name)
                self._failures.stored.save(change, remembering(None, event))
                change.delete(DISMISSAL, name)
            change.summary = f"Confirm as human actions: {listing(new)}"
        return new

    def dismiss(self, *names: Pattern, reason: WhyNone) -> list[str]:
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
        heps = {name: line.probability for name, line in stored_lines(self._store).items()}
        heps |= {event.id: event.hep for event in self._failures.all() if event.of_record}
        swaps = []
        for rule in stored_substitutions(self._store):
            alone, dependent = heps.get(rule.deleted), heps.get(rule.added)
            level = None if alone is None or dependent is None else level_between(alone, dependent)
            swaps.append(Swap(rule, (alone, dependent), level))
        return swaps

    def overview(self) -> Overview:
        """With nothing else to show, the lack of cut sets is the error."""
        with self._store.snapshot():
            failures, risk = self._failures, self.risk() if self.has_cut_sets else None
            pairs = failures.pairs()
            joints = [(group, failures.joint(group)) for group in failures.combinations()]
            swaps = self.swaps()
            if not (risk or joints or pairs or swaps):
                raise NeedsInputError(_NO_CUT_SETS)
            return Overview(risk, joints, failures.settings.joint_floor, pairs, swaps)

    @property
    def end_state(self) -> str:
        return self._store.require(CUT_SETS, THE_ONE).end_state

    def quantifier(self) -> Quantifier:
        """The cut sets with the register's HEPs and dependences."""
        if not self.has_cut_sets:
            raise NeedsInputError(_NO_CUT_SETS)
        failures = self._failures
        unconfirmed = {candidate.name: candidate.probability for candidate in self.candidates()}
        human = frozenset([*failures.ids(), *unconfirmed])
        key = human, [self._store.hash(k, THE_ONE) for k in (CUT_SETS, BASIC_EVENTS, SUBSTITUTIONS)]
        if self._gathered is None or self._gathered[0] != key:
            cut_sets = self._store.require(CUT_SETS, THE_ONE)
            _refuse_other_model_type(cut_sets)
            self._gathered = key, gather(cut_sets, self._basic(), failures.substitutions(), human)
        gathered = self._gathered[1]
        used = {name for actions in gathered.weights for names in actions for name in names}
        heps = {id_: failures.get(id_).hep for id_ in failures.ids() if id_ in used}
        assessed = [group for group in failures.combinations() if used.issuperset(group.events)]
        return Quantifier(
            gathered,
            unconfirmed | heps,
            confirmed=set(heps),
            dependences=failures.own_dependences(),
            assessed=assessed,
            floor=failures.settings.joint_floor,
            nests=failures.nests,
        )

    def doubts(self) -> list[str]:
        """Where the register's HEPs may not be those that the cut sets need."""
        if not self.has_cut_sets:
            return []
        cut_sets = self._store.require(CUT_SETS, THE_ONE)
        ids, lines = self._failures.ids(), stored_lines(self._store)
        respelt = other_spellings(set(lines), ids, lines)
        doubts = [
            f"The PSA spells {id_} as {name}, and so keeps its own figure. Import its files again."
            for name, id_ in respelt.items()
        ]
        if cut_sets.model_type is None and cut_sets.source.format == "MAR-D":
            doubts.append(_MODEL_TYPE_UNKNOWN)
        dependent_copies = (rule.added for rule in stored_substitutions(self._store))
        in_psa = {*lines, *respelt.values(), *cut_sets.names, *dependent_copies}
        if unknown := [id_ for id_ in ids if id_ not in in_psa]:
            doubts.append(
                f"The PSA has no event {listing(unknown)}, so its result lacks that HEP. "
                "Give the event its name in the PSA, or add it there."
            )
        return [*doubts, *self._lower_heps(self._basic())] if lines else doubts

    def _lower_heps(self, basic: BasicEvents) -> Iterator[str]:
        """An HEP below the PSA's own figure is doubtful where it may be meant for another case."""
        for event in self._failures.events():
            if (line := basic.events.get(event.id)) is None:
                continue
            if is_from_other_psa(event, origin_of(basic.source)):
                advice = "Import the .BEI with --replace to take it, or give a source for yours."
            elif line.conditions != Conditions():
                advice = "See that it was assessed for those conditions."
            else:
                continue
            ours, theirs = self._failures.assess(event).of_record, line.probability
            if ours and ours.hep < theirs and not is_same_figure(ours.hep, theirs):
                yield (
                    f"The PSA has {theirs:.2e} for {event.id} under {line.conditions}, "
                    f"and the register's {ours.hep:.2e} takes its place. {advice}"
                )

    def risk(self) -> Risk:
        with self._store.snapshot():
            quantifier, basic, doubts = self.quantifier(), self._basic(), self.doubts()
            cut_sets, ids = self._store.require(CUT_SETS, THE_ONE), self._failures.ids()
        return risk_of(quantifier, cut_sets, basic, ids, doubts)

    def vary(
        self,
        variations: Mapping[str, Variation | Mapping[str, object]],
        record: bool = False,
        reason: str = "",
    ) -> dict[str, Varied]:
        """Each case beside the register `as recorded`. With `record` they enter the report."""
        cases = {name: validated(Variation, case, name) for name, case in variations.items()}
        if RECORDED in cases:
            raise HraError(f"{RECORDED} is the name of the register as it stands. Choose another.")
        failures, results = self._failures, dict[str, Varied]()
        with self._store.snapshot():
            if not failures.ids():
                raise HraError("The study has no failure events to vary. Add some.")
            total = self.quantifier().total_with if self.has_cut_sets else None
            for name, case in {RECORDED: Variation(), **cases}.items():
                with naming(name):
                    varied = vary(case, failures, total)
                results[name] = self._noting_copies(varied, results.get(RECORDED, varied))
        if record:
            with self._store.action(f"Record for the report: {listing(cases)}", reason) as change:
                for name, case in cases.items():
                    change.put(VARIATION, name, case)
        return results

    def _noting_copies(self, varied: Varied, recorded: Varied) -> Varied:
        """Says where an HEP has moved, and the PSA's dependent copy of that event has not."""
        moved = {id_ for id_, hep in varied.heps.items() if hep != recorded.heps[id_]}
        rules = stored_substitutions(self._store)
        copies = [rule.added for rule in rules if rule.deleted in moved and rule.added not in moved]
        if not copies:
            return varied
        note = f"The dependent copies {listing(copies)} have figures of their own, which stay."
        return replace(varied, notes=(*varied.notes, note))

    def variations(self) -> dict[str, Variation]:
        """Those in the report. They are worked out afresh for it."""
        return self._store.all(VARIATION)

    def drop_variation(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Take {name} out of the report", reason) as change:
            if not change.delete(VARIATION, name):
                raise HraError(
                    f"No variation {name} is recorded. {choices(name, self.variations())}"
                )
