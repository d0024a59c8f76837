"""What a reader must know first: the events that matter, their drivers, and what would help."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from hra.base.errors import INPUT_ERRORS
from hra.blocks.wording import rough, rough_share
from hra.failures.assessment import Assessment
from hra.methods.dependence_levels import conditional
from hra.methods.derivation import Derivation
from hra.methods.registry import method_title
from hra.notebook.consistency import factor_text
from hra.psa.psa import RECORDED, Swap
from hra.psa.risk import Importance, Risk
from hra.report.plain_words import PlainWords
from hra.study.study import Study
from hra.targets.target import SignedTarget
from networks.diagnosis import Factor
from networks.improvement import Improvement

_MOST_EVENTS, _MOST_DRIVERS, _MOST_NODES, _MOST_FIXES = 5, 3, 12, 3
# An event with less of the total is not among the few that matter, and a gain of less is none.
_SMALL = 0.01


@dataclass(frozen=True)
class Leading:
    """`importance` is None without cut sets. The `assessment` is None outside the register."""

    id: str
    description: str
    hep: float
    assessment: Assessment | None
    importance: Importance | None


class KeyFindings:
    """`problem` says why a study with cut sets has no total. Once `varied` and `fixes` have been
    read, `varying_problem` and `ranking_problem` say why they are empty, if they could not be had.
    """

    def __init__(self, study: Study, events: Sequence[Assessment], words: PlainWords) -> None:
        self._study, self._words = study, words
        self.priced = {event.id: event for event in events if event.of_record}
        self.risk: Risk | None = None
        self.problem = self.varying_problem = self.ranking_problem = ""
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
            texts = {event.name: event.description for event in self._study.psa.candidates()}
            texts |= {id_: event.event.description for id_, event in self.priced.items()}
            return [
                Leading(e.event, texts.get(e.event, ""), e.hep, self.priced.get(e.event), e)
                for e in weighty[:_MOST_EVENTS]
            ]
        ranked = sorted(self.priced.values(), key=lambda event: (-event.hep, event.id))
        return [Leading(e.id, e.event.description, e.hep, e, None) for e in ranked[:_MOST_EVENTS]]

    @cached_property
    def varied(self) -> dict[str, float]:
        """The total with every HEP `low`, with every HEP `high`, and with errors `independent`."""
        cases: dict[str, Mapping[str, object]] = {
            "low": {"percentile": 5},
            "high": {"percentile": 95},
            "independent": {"dependence": "zero"},
        }
        try:
            results = self._study.psa.vary(cases) if self.risk else {}
        except INPUT_ERRORS as error:
            self.varying_problem = str(error).removeprefix(f"{RECORDED}: ")
            return {}
        return {name: case.total for name, case in results.items() if case.total is not None}

    def drivers(self, event: Leading) -> list[str]:
        if (assessment := event.assessment) is None:
            return ["not analysed: the PSA's own figure"]
        drivers = [*self._stages(assessment), *self._dependences(event)]
        worst = sorted(assessment.scales.items(), key=lambda pair: -pair[1].present)
        drivers += (
            factor_text(key, scale, assessment) for key, scale in worst if scale.present > 1
        )
        if (answer := assessment.network) and answer.scenario.name:
            drivers.append(f"the scenario {answer.scenario.name}")
        causes = (f for f in self._causes_of(assessment) if f.points > 0.5)
        drivers += (
            f"{self._words(f'{cause.node}={cause.states[0]}')} in "
            f"{rough_share(cause.with_failure)} of its failures"
            for cause in causes
        )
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

    def _dependences(self, event: Leading) -> Iterator[str]:
        """Where most of its share comes from following an earlier error."""
        if not (self.risk and event.importance):
            return
        rules = [swap for swap in self._swaps if swap.rule.added in event.importance.copies]
        raised: list[tuple[float, float, str]] = []
        for together in (t for t in self.risk.combinations if event.id in t.events):
            levels = dict(zip(together.events[1:], together.levels, strict=False))
            if (level := levels.get(event.id, "zero")) != "zero":
                raised.append((together.share, conditional(event.hep, level), f"{level} "))
                continue
            for swap in (swap for swap in rules if {*swap.rule.events} <= {*together.events}):
                if not swap.is_replaced and (hep := swap.heps[1]) is not None:
                    raised.append((together.share, hep, f"{swap.level} " if swap.level else ""))
                    break
        if 2 * sum(share for share, *_ in raised) > event.importance.fussell_vesely:
            _, hep, level_text = max(raised)
            yield f"{level_text}dependence: after an earlier error its HEP is {rough(hep)}"

    @cached_property
    def _swaps(self) -> list[Swap]:
        return self._study.psa.swaps()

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
        """The factors that gain most by one level, of whichever event."""
        try:
            return self._best_fixes() if self._shares else []
        except INPUT_ERRORS as error:
            self.ranking_problem = str(error)
            return []

    def _best_fixes(self) -> list[Improvement]:
        fixes: dict[str, Improvement] = {}
        best: list[Improvement] = []
        first = next(iter(self._shares))
        target = self._study.targets.get("psa:total") if self.risk else self._target(first)
        makers = target.lever_makers()
        for id_, share in self._shares.items():
            # A worksheet cannot gain more than its event's share, but a node moves several.
            least = gain(best[-1]) if len(best) == _MOST_FIXES else _SMALL
            event = self.priced.get(id_)
            if not event or share < (_SMALL if event.network else least):
                continue
            for name in self._levers(event):
                if name in makers and name not in fixes and (lever := makers[name]()):
                    fixes[name] = lever.improvement
            useful = (fix for fix in fixes.values() if gain(fix) >= _SMALL)
            best = sorted(useful, key=lambda fix: -round(gain(fix), 9))[:_MOST_FIXES]
        return best

    @cached_property
    def _shares(self) -> dict[str, float]:
        """Of the figure that is to be lowered, the largest first."""
        if self.risk:
            return {each.event: each.fussell_vesely for each in self.risk.errors}
        return {event.id: 1.0 for event in self.leading[:1]}

    @property
    def without_factors(self) -> dict[str, float]:
        """The events that `fixes` cannot speak of and that could gain as much, by their shares."""
        least = gain(self.fixes[-1]) if self.fixes else _SMALL
        return {
            id_: share
            for id_, share in self._shares.items()
            if share >= least and not (id_ in self.priced and any(self._levers(self.priced[id_])))
        }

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
