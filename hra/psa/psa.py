"""The register against the plant's cut sets: which events are human, and what they weigh."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from typing import Annotated, NamedTuple

from hra.base.errors import HraError, NeedsInputError, naming
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.base.validation import validated
from hra.failures.assessed import Pair
from hra.failures.corrections import Standing
from hra.failures.dependence import Combination, Screening
from hra.failures.imported import remembering
from hra.failures.joint_figures import Joint
from hra.failures.joints import Dependences
from hra.failures.kinds import VARIATION, Variation
from hra.failures.own_dependence import left_open
from hra.failures.psa_lines import Substitution
from hra.failures.taken_ids import TakenIds
from hra.failures.variations import Varied, vary
from hra.methods.dependence_levels import Level, level_between
from hra.psa.assessing import Assessing
from hra.psa.doubts import doubts_of
from hra.psa.figures import cited_from_psa
from hra.psa.kinds import (
    BASIC_EVENTS,
    CUT_SETS,
    DISMISSAL,
    SUBSTITUTIONS,
    BasicEvents,
    CutSets,
    Dismissal,
)
from hra.psa.quantified import NO_CUT_SETS
from hra.psa.quantifier import Quantifier
from hra.psa.queue import FailingTogether, Proposed
from hra.psa.risk import Risk, risk_of
from hra.store.kinds import THE_ONE

Pattern = Annotated[str, Ask(help="Basic events. * stands for any letters.", metavar="EVENT...")]
WhyNone = Annotated[str, Ask("Reason", "Why they are none. It stands in the report.")]

RECORDED = "as recorded"


class Swap(NamedTuple):
    """`level` is the copy's own, or that which the two HEPs imply, if any does.

    It `is_replaced` where the analyst has assessed the same errors.
    """

    rule: Substitution
    heps: tuple[float | None, ...]
    level: Level | None
    is_replaced: bool = False


@dataclass(frozen=True)
class Overview(Shown):
    """All that the study knows of errors that occur together. `risk` needs cut sets."""

    risk: Risk | None
    joints: list[tuple[Combination, Joint]]
    joint_floor: float
    pairs: list[Pair]
    swaps: list[Swap]
    reviews: list[Standing]
    screening: Screening | None
    proposals: dict[tuple[str, ...], Proposed]
    proposed_total: float | None
    unread: tuple[str, ...]

    def _entry(self, together: FailingTogether) -> dict[str, object]:
        proposed = None
        if together.events in self.proposals:
            combination, joint = self.proposals[together.events]
            levels = [link.level for link in combination.links]
            proposed = {"events": combination.events, "levels": levels, "joint": joint.hep}
        return together.to_dict() | {"proposed": proposed}

    def to_dict(self) -> dict[str, object]:
        queue = self.risk.combinations if self.risk else ()
        return {
            "combinations": [self._entry(together) for together in queue],
            "assessed": {
                combination.name: asdict(joint) | {"review": review.status}
                for (combination, joint), review in zip(self.joints, self.reviews, strict=True)
            },
            "total": self.risk and self.risk.total,
            "proposed_total": self.proposed_total,
            "at_most": self.risk and self.risk.at_most,
            "screening": self.screening and self.screening.model_dump(),
            "unread_rules": self.unread,
            "network_pairs": [*map(vars, self.pairs)],
        }


@public
class Psa(Assessing):
    _risk: tuple[object, Risk] | None = None

    def add(self, basic: BasicEvents, cut_sets: CutSets, reason: str = "") -> None:
        with self._store.action(f"Add the cut sets of {cut_sets.source.file}", reason) as change:
            change.put(BASIC_EVENTS, THE_ONE, basic)
            change.put(CUT_SETS, THE_ONE, cut_sets)

    def _named(self, patterns: Sequence[str]) -> list[str]:
        """A pattern with * takes the candidates that fit it."""
        basic, names = self.basic_events(), []
        known = {name: id_ for id_, name in basic.model_names.items()} | {
            n: n for n in basic.events
        }
        candidates = [candidate.name for candidate in self.candidates()]
        for pattern in patterns:
            if pattern in known:
                names.append(known[pattern])
            elif fitting := [name for name in candidates if fnmatchcase(name, pattern)]:
                names += fitting
            else:
                hint = choices(pattern, candidates)
                raise HraError(f"The PSA has no basic event {pattern}. {hint}")
        return list(dict.fromkeys(names))

    def confirm(self, *names: Pattern, reason: str = "") -> list[str]:
        """Brings basic events into the register, each with the PSA's figure as a cited value."""
        with self._store.action("", reason) as change:
            ids, basic = set(self._failures.ids()), self.basic_events()
            new = [name for name in self._named(names) if name not in ids]
            taken = TakenIds(ids)
            for name in new:
                taken.take(name)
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
            ids = set(self._failures.ids())
            for name in (named := self._named(names)):
                if name in ids:
                    raise HraError(f"{name} is in the register. Remove it from there first.")
                change.put(DISMISSAL, name, Dismissal(reason=reason.strip()))
            change.summary = f"Dismiss as no human actions: {listing(named)}"
        return named

    def swaps(self) -> list[Swap]:
        """The PSA's own rules, with the figures as they now stand."""
        dependences = self._failures.dependences()
        rules, named = (
            dependences.rules,
            dependences.rules.names.intersection(dependences.registered),
        )
        priced = [id_ for id_ in named if self._failures.get(id_).of_record]
        heps = rules.figures | {id_: self._failures.get(id_).own_hep for id_ in priced}
        heps, swaps = rules.followed(heps, dependences.stated_levels), []
        for rule in rules.theirs:
            parents = [heps[name] for name in rule.parents if name in heps]
            alone = math.prod(parents) if len(parents) == len(rule.parents) else None
            dependent, level = heps.get(rule.added), dependences.stated_levels.get(rule.added)
            if level is None and alone is not None and dependent is not None:
                level = level_between(alone, dependent)
            errors = rules.errors_in(rule.events)
            is_replaced = rule.added in rules.copies and any(
                {*combination.events} == errors and not left_open(combination, dependences.own)
                for combination in dependences.formula(errors, heps).inside
            )
            swaps.append(Swap(rule, (alone, dependent), level, is_replaced))
        return swaps

    def unread_rules(self) -> tuple[str, ...]:
        ruled = self._store.get(SUBSTITUTIONS, THE_ONE)
        return ruled.unread if ruled else ()

    def overview(self) -> Overview:
        """With nothing else to show, the lack of cut sets is the error."""
        with self._store.snapshot():
            failures, risk = self._failures, self.risk() if self.has_cut_sets else None
            pairs, swaps, assessed = failures.pairs(), self.swaps(), failures.combinations()
            if not (risk or assessed or pairs or swaps):
                raise NeedsInputError(NO_CUT_SETS)
            proposals = self.proposals(risk.combinations) if risk else {}
            joints = failures.joints(assessed)
            return Overview(
                risk,
                list(zip(assessed, joints, strict=True)),
                failures.settings.joint_floor,
                pairs,
                swaps,
                list(map(failures.review_of_joint, assessed, joints)),
                failures.screening,
                proposals,
                self.total_with(p.combination for p in proposals.values()) if proposals else None,
                self.unread_rules(),
            )

    def doubts(self) -> list[str]:
        """Where the register's HEPs may not be those that the cut sets need."""
        if not self.has_cut_sets:
            return []
        return list(doubts_of(self._store, self._failures, self.matrix().header))

    def risk(self) -> Risk:
        with self._store.snapshot():
            quantifier, human, doubts = self.quantifier(), self.human(), self.doubts()
        grounds = quantifier, human, doubts
        if (kept := self._risk) is None or kept[0] != grounds:
            self._risk = kept = grounds, risk_of(*grounds)
        return kept[1]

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
            total = self._total_with if self.has_cut_sets else None
            for name, case in {RECORDED: Variation(), **cases}.items():
                with naming(name):
                    results[name] = vary(case, failures, total)
        if record:
            with self._store.action(f"Record for the report: {listing(cases)}", reason) as change:
                for name, case in cases.items():
                    change.put(VARIATION, name, case)
        return results

    def _total_with(self, dependences: Dependences, heps: Mapping[str, float]) -> float:
        return Quantifier(self.quantifier().gathered, dependences, heps).total()

    def variations(self) -> dict[str, Variation]:
        """Those in the report. They are worked out afresh for it."""
        return self._store.all(VARIATION)

    def drop_variation(self, name: str, reason: str = "") -> None:
        with self._store.action(f"Take {name} out of the report", reason) as change:
            if not change.delete(VARIATION, name):
                raise HraError(
                    f"No variation {name} is recorded. {choices(name, self.variations())}"
                )
