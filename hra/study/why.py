"""Why this number? An HEP's derivation, followed down to the judgments and the quotations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from event_reports.consensus import CONSENSUS
from hra.blocks.wording import probability
from hra.failures.assessment import Estimate
from hra.failures.events import FailureEvent
from hra.methods.derivation import Basis, Derivation
from hra.methods.network_grounds import network_grounds
from hra.methods.registry import method_title
from hra.study.study import Study

_QUOTATIONS = 5


@dataclass(frozen=True)
class Why:
    """One statement, and those that it rests on. `report` is the id of a quotation's report, and
    `value` the number that it states, if any."""

    text: str
    because: tuple["Why", ...] = ()
    report: str | None = None
    judgment: str | None = None
    value: float | None = None

    def lines(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        yield depth, self.text
        for ground in self.because:
            yield from ground.lines(depth + 1)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"because": [ground.to_dict() for ground in self.because]}


def why(study: Study, id_: str) -> Why:
    with study.snapshot():
        assessment = study.failures.get(id_)
        hep, event, estimates = assessment.hep, assessment.event, assessment.estimates
        telling = _Telling(study, event)
        grounds = [
            telling.estimate(name, estimates[name]) for name in event.record_first(estimates)
        ]
        grounds += map(Why, assessment.notes)
        if unused := assessment.unused:
            grounds.append(Why("Not used", tuple(Why(str(fields)) for fields in unused)))
        return Why(f"{id_}: HEP {probability(hep)}", tuple(grounds), value=hep)


class _Telling:
    def __init__(self, study: Study, event: FailureEvent) -> None:
        self._study, self._event = study, event
        raters = list(study.ratings.raters())
        self._ratings = [
            rating
            for rater in ([CONSENSUS] if CONSENSUS in raters else raters)
            for rating in study.ratings.by_event(rater).values()
        ]

    def estimate(self, name: str, estimate: Estimate) -> Why:
        """Its stages stand side by side, in their order."""
        first, *later = estimate.stages
        stages = [self._node(first, first.parts), *(self._node(s, s.parts[1:]) for s in later)]
        role = "of record" if name == self._event.method else "for comparison"
        title = f"{method_title(name)}, {role}: {probability(estimate.hep)}"
        grounds = tuple(stages) if later or first.basis != Basis() else stages[0].because
        return Why(title[0].upper() + title[1:], grounds, value=estimate.hep)

    def _node(self, node: Derivation, parts: Iterable[Derivation]) -> Why:
        text, basis, grounds = str(node), node.basis, []
        if basis.source is not None:
            text += f". Source: {basis.source or 'none given'}"
        if basis.reason is not None:
            grounds.append(Why(f"Reason: {basis.reason or 'none given'}"))
        grounds += self._quotations(basis.rated)
        for part in parts:
            grounds.append(self._node(part, part.parts))
            if answer := part.basis.inference:
                network = self._study.networks.get(answer.use.network)
                grounds += (self._node(n, n.parts) for n in network_grounds(network, answer))
        return Why(text, tuple(grounds), judgment=basis.judgment, value=node.value)

    def _quotations(self, factors: tuple[str, ...]) -> Iterator[Why]:
        """Those of the event's own reports first, and then the most adverse."""
        linked = self._event.reports
        marks = [
            (rating.report, factor, mark)
            for rating in (self._ratings if factors else ())
            for factor in factors
            if (mark := rating.marks.get(factor)) and mark.quote
        ]
        marks.sort(key=lambda m: (m[0] not in linked, not m[2].is_adverse, str(m[2].grade)))
        quoted = []
        for report, factor, mark in marks[:_QUOTATIONS]:
            name = f"{report} (linked)" if report in linked else report
            quoted.append(Why(f"{name}, {factor} {mark.grade}: “{mark.quote}”", report=report))
        if quoted:
            counts = f"{len(quoted)} of {len(marks):,} quotations"
            yield Why(f"What the reports say ({counts})", tuple(quoted))
