"""What a reader must know first: the events that matter, their drivers, and what would help."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from hra.base.errors import INPUT_ERRORS
from hra.failures.assessment import Assessment
from hra.methods.derivation import Derivation
from hra.methods.registry import method_title
from hra.notebook.consistency import factor_text
from hra.psa.risk import Importance, Risk
from hra.report.plain_words import PlainWords
from hra.study.study import Study
from hra.targets.target import SignedTarget
from networks.diagnosis import Factor
from networks.improvement import Improvement

_MOST_EVENTS, _MOST_DRIVERS, _MOST_NODES, _MOST_FIXES = 5, 3, 4, 3
# An event with less of the total is not among the few that matter, and a gain of less is none.
_SMALL = 0.01


@dataclass(frozen=True)
class Leading:
    """`importance` is None without cut sets. The `assessment` is None outside the register."""

    id: str
    hep: float
    assessment: Assessment | None
    importance: Importance | None


class KeyFindings:
    """`problem` says why a study with cut sets has no total."""

    def __init__(self, study: Study, events: Sequence[Assessment], words: PlainWords) -> None:
        self._study, self._words = study, words
        self.priced = {event.id: event for event in events if event.of_record}
        self.risk: Risk | None = None
        self.problem = ""
        self._causes: dict[str, list[Factor]] = {}
        if study.psa.has_cut_sets:
            try:
                self.risk = study.psa.risk()
            except INPUT_ERRORS as error:
                self.problem = str(error)

    @cached_property
    def importances(self) -> Mapping[str, Importance]:
        return {ranked.event: ranked for ranked in self.risk.importances} if self.risk else {}

    @cached_property
    def leading(self) -> list[Leading]:
        """By their share of the total, or without one by their HEPs."""
        if self.risk and (errors := self.risk.errors):
            weighty = [each for each in errors if each.fussell_vesely >= _SMALL] or errors[:1]
            return [
                Leading(each.event, each.hep, self.priced.get(each.event), each)
                for each in weighty[:_MOST_EVENTS]
            ]
        ranked = sorted(self.priced.values(), key=lambda event: (-event.hep, event.id))
        return [Leading(event.id, event.hep, event, None) for event in ranked[:_MOST_EVENTS]]

    @cached_property
    def varied(self) -> dict[str, float]:
        """The total with every HEP `low`, with every HEP `high`, and with errors `independent`."""
        cases: dict[str, Mapping[str, object]] = {
            "low": {"percentile": 5},
            "high": {"percentile": 95},
            "independent": {"dependence": "zero"},
        }
        with suppress(*INPUT_ERRORS):
            results = self._study.psa.vary(cases) if self.risk else {}
            return {name: case.total for name, case in results.items() if case.total is not None}
        return {}

    def drivers(self, event: Leading) -> list[str]:
        if (assessment := event.assessment) is None:
            return ["not analysed: the PSA's own figure"]
        drivers = [*self._stages(assessment), *self._dependences(event.id)]
        worst = sorted(assessment.scales.items(), key=lambda pair: -pair[1].present)
        drivers += (
            factor_text(key, scale, assessment) for key, scale in worst if scale.present > 1
        )
        if (answer := assessment.network) and answer.scenario.name:
            drivers.append(f"the scenario {answer.scenario.name}")
        causes = (f for f in self._causes_of(assessment) if f.points > 0.5)
        drivers += (self._words(f"{cause.node}={cause.states[0]}") for cause in causes)
        method = assessment.event.method or ""
        if not (assessment.scales or assessment.network):
            drivers += _largest_parts(assessment.figures[method])
        title = method_title(method)
        lacking = f"no adverse factor ({title})" if assessment.scales else f"its {title} alone"
        return drivers[:_MOST_DRIVERS] or [lacking]

    def _stages(self, assessment: Assessment) -> Iterator[str]:
        """Those that at least double the method's figure."""
        stages = assessment.of_record.stages if assessment.of_record else []
        names = {
            "time": "running out of time",
            "infeasible": "it is not feasible",
            "floor": "the floor on an HEP",
            "dependence": "dependence on an earlier error",
            "copy": "dependence on an earlier error",
            "variant": "the variant's multiplier",
        }
        for before, after in pairwise(stages):
            if after.stage in names and after.figure >= 2 * before.figure:
                yield names[after.stage]
        if assessment.event.screening_value:
            yield "a screening value"

    def _dependences(self, id_: str) -> Iterator[str]:
        """Where its own dependence on an earlier error raises most of its share."""
        combinations = self.risk.combinations if self.risk else ()
        raised = [
            (together.share, level)
            for together in combinations
            for later, level in zip(together.events[1:], together.levels, strict=False)
            if later == id_ and level != "zero"
        ]
        if raised and 2 * sum(share for share, _ in raised) > self.importances[id_].fussell_vesely:
            yield f"{max(raised)[1]} dependence on an earlier error"

    def _causes_of(self, assessment: Assessment) -> list[Factor]:
        """The node that the event stands on is the failure itself, and no cause of it."""
        if assessment.id not in self._causes:
            self._causes[assessment.id] = []
            if answer := assessment.network:
                with suppress(*INPUT_ERRORS):
                    factors = self._target(assessment.id).diagnose().factors
                    own = [f for f in factors if f.node != answer.use.node]
                    self._causes[assessment.id] = own or [*factors]
        return self._causes[assessment.id]

    def _target(self, id_: str) -> SignedTarget:
        return self._study.targets.get(f"hep:{id_}")

    @cached_property
    def fixes(self) -> list[Improvement]:
        """Among the factors of the leading events, those that gain most by one level."""
        events = [event.assessment for event in self.leading if event.assessment]
        if not events:
            return []
        with suppress(*INPUT_ERRORS):
            events = events if self.risk else events[:1]
            target = (
                self._study.targets.get("psa:total") if self.risk else self._target(events[0].id)
            )
            makers = target.lever_makers()
            names = dict.fromkeys(name for event in events for name in self._levers(event))
            levers = (makers[name]() for name in names if name in makers)
            gains = [lever.improvement for lever in levers if lever]
            useful = (fix for fix in gains if gain(fix) >= _SMALL)
            return sorted(useful, key=lambda fix: -round(gain(fix), 9))[:_MOST_FIXES]
        return []

    @property
    def without_factors(self) -> list[str]:
        """The leading events that `fixes` cannot speak of."""
        events = self.leading if self.risk else self.leading[:1]
        return [e.id for e in events if not (e.assessment and any(self._levers(e.assessment)))]

    def _levers(self, event: Assessment) -> Iterator[str]:
        """Of factors that gain alike, the most adverse is to come first."""
        scales = event.scales
        for key in sorted(scales, key=lambda key: -scales[key].present):
            yield f"{event.id}.{key}"
        for cause in self._causes_of(event)[:_MOST_NODES]:
            yield cause.node
            if answer := event.network:
                yield f"{answer.use.network}/{cause.node}"


def _largest_parts(figure: Derivation) -> list[str]:
    """Of a method that names no factors: its multipliers above 1, or else its largest term."""
    multipliers = [n for _, n in figure.walk() if n.shown.startswith("×") and (n.value or 0) > 1]
    if multipliers:
        multipliers.sort(key=lambda node: -node.figure)
        return list(dict.fromkeys(f"{node.label} {node.shown}" for node in multipliers))
    is_summed = figure.rule in ("sum", "union") and len(figure.operands) > 1
    return [max(figure.operands, key=lambda term: term.figure).label] if is_summed else []


def gain(fix: Improvement) -> float:
    """The share of the figure that one level better removes."""
    return 1 - fix.one_better / fix.unchanged if fix.unchanged else 0.0
