"""Under an HEP: each method's derivation, with its reasons and sources."""

from collections.abc import Iterable, Iterator

from hra.base.errors import INPUT_ERRORS
from hra.blocks.wording import probability
from hra.failures.assessment import Estimate
from hra.methods.derivation import Basis, Derivation
from hra.methods.inference import NetworkResult
from hra.methods.registry import method_title
from hra.study.features import Features
from hra.study.grounds.network import NetworkGrounds
from hra.study.grounds.reports import ReportGrounds
from hra.study.grounds.statement import Why


class EventGrounds:
    def __init__(self, study: Features, reports: ReportGrounds, id_: str) -> None:
        self._study, self._reports = study, reports
        self._assessment = study.failures.get(id_)
        self._event = self._assessment.event

    def why(self) -> Why:
        assessment, estimates = self._assessment, self._assessment.estimates
        hep = assessment.hep
        grounds = [self._estimate(n, estimates[n]) for n in self._event.record_first(estimates)]
        if quoted := tuple(Why(str(quotation)) for quotation in self._event.quotations):
            grounds.append(Why("What its interviews, walk-downs and observations say", quoted))
        if assumed := self._study.assumptions.of(assessment.id):
            texts = (f"{name}: {assumption.text}" for name, assumption in assumed.items())
            grounds.append(Why("What it assumes", tuple(map(Why, texts))))
        if values := assessment.values:
            cited = (
                Why(f"{used.value:g} is from {used.source}", value=used.value) for used in values
            )
            grounds.append(Why("Its values from the methods' tables", tuple(cited)))
        grounds += map(Why, assessment.notes)
        if unused := assessment.unused:
            grounds.append(Why("Not used", tuple(Why(str(fields)) for fields in unused)))
        return Why(f"{assessment.id}: HEP {probability(hep)}", tuple(grounds), value=hep)

    def _estimate(self, name: str, estimate: Estimate) -> Why:
        """Its stages stand side by side, in their order."""
        first, *later = estimate.stages
        stages = [self._node(first, first.parts), *(self._node(s, s.parts[1:]) for s in later)]
        role = "of record" if name == self._event.method else "for comparison"
        if name in self._assessment.methods.in_use[1:]:
            role = "alone"
        title = f"{method_title(name)}, {role}: {probability(estimate.hep)}"
        grounds = tuple(stages) if later or first.basis != Basis() else stages[0].because
        return Why(title[0].upper() + title[1:], grounds, value=estimate.hep)

    def _node(self, node: Derivation, parts: Iterable[Derivation]) -> Why:
        text, basis, grounds = str(node), node.basis, []
        if basis.source is not None:
            text += f". Source: {basis.source or 'none given'}"
        if basis.reason is not None:
            grounds.append(Why(f"Reason: {basis.reason or 'none given'}"))
        grounds += self._reports.quotations(basis.rated, self._event.reports)
        for part in parts:
            grounds.append(self._node(part, part.parts))
            if answer := part.basis.inference:
                grounds += self._network(answer)
        return Why(text, tuple(grounds), judgment=basis.judgment, value=node.value)

    def _network(self, answer: NetworkResult) -> Iterator[Why]:
        network = self._study.networks.get(answer.use.network)
        # Derivatives take more memory than the figure itself, and may pass the budget.
        try:
            yield from NetworkGrounds(network, answer, self._reports, self._event.reports).grounds()
        except INPUT_ERRORS as error:
            yield Why(f"The network cannot be followed further. {error}")
