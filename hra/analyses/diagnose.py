"""Rank the causes of a failure by how much likelier it makes their adverse states."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from hra.analyses.protocol import Analysis, AnalysisParameters, NodeName, Row
from hra.analyses.results import MOST_RANKED, Result, assumed, attributes, finding_dicts, on_footing
from hra.analyses.signed import HEP
from hra.analyses.variation.signed import SignedNumber
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Paragraph, Spans, Table
from hra.blocks.wording import fixed, given, probability
from hra.model.findings import Evidence, Finding
from hra.model.network import StatedNetwork
from hra.model.query import Query
from networks.diagnosis import Cause, Factor, informative, outcomes, rank_causes, rank_factors
from networks.engine.execute import Progress
from networks.inference import known_states


@dataclass(frozen=True, eq=False)
class Diagnosis(Result, Plotted):
    """`factors` are the causes of the `failure`, each in its adverse state, given the `others`.

    `causes` has every state at every slice, from no evidence to all of it.

    >>> diagnosis = network.diagnose({"sa@2": "lost"})
    >>> factors = diagnosis.frame("factors")
    """

    causes: tuple[Cause, ...]
    failure: tuple[Finding, ...] = ()
    others: tuple[Finding, ...] = ()
    factors: tuple[Factor, ...] = ()
    event: str = ""

    @property
    def explained(self) -> str:
        return f"the failure of {self.event}" if self.event else given(self.failure)

    @property
    def title(self) -> str:
        if self.footing:
            return f"Causes of {self.explained}"
        others = f", given {given(self.others)}" if self.others else ""
        return f"Causes of {given(self.failure)}{others}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "causes": _with_rise(self.causes),
            "failure": finding_dicts(self.failure),
            "factors": _with_rise(self.factors),
        }


def _with_rise(ranked: Sequence[Cause | Factor]) -> list[dict[str, Any]]:
    return [vars(row) | {"points": row.points, "ratio": row.ratio} for row in ranked]


def diagnose(
    network: StatedNetwork,
    evidence: Evidence = (),
    slices: int | None = None,
    progress: Progress | None = None,
    failure: str | Iterable[str] = (),
) -> Diagnosis:
    """Each factor's adverse state, with and without the failure, given the other findings.

    The `failure` is NODE=STATE, or several together, and need not be among the evidence. By default
    it is the observed states that are no cause of another.
    """
    with network.query(evidence, slices, progress) as query:
        names = query.names
        explained = _named_failure(query, failure) or _likely_failure(query)
        spelt = set(map(str, explained))
        others = tuple(finding for finding in query.findings if str(finding) not in spelt)
        together, _ = names.separate([*others, *explained])
        causes = rank_causes(query.engine, query.observed or together, query.slices, progress)
        instances = [names.instance(finding.node) for finding in explained]
        factors = rank_factors(
            query.engine, instances, names.separate(others)[0], together, query.slices, progress
        )
    return Diagnosis(*query.asked, causes, explained, others, factors)


def signed_diagnosis(number: SignedNumber) -> Diagnosis:
    """Of a failure event: each node's adverse state, with and without the event's failure."""
    causes, factors = number.causes()
    event = number.text.removeprefix(HEP)
    return Diagnosis(*number.asked, causes, (), (), factors, event, footing=number.footing)


def _named_failure(query: Query, failure: str | Iterable[str]) -> tuple[Finding, ...]:
    names = query.names
    stated = [failure] if isinstance(failure, str) else failure
    findings = names.findings(dict.fromkeys(names.target(text)[2] for text in stated).keys())
    _, forced = names.separate([*query.findings, *findings])
    for finding in findings:
        if names.instance(finding.node) in forced:
            raise HraError(
                f"{finding.node} is decided or forced, so it has no cause to find. "
                "Name another `failure`."
            )
    return findings


def _likely_failure(query: Query) -> tuple[Finding, ...]:
    """Likelihoods count only where no state is observed."""
    known, telling = known_states(query.observed), informative(query.observed)
    candidates = [instance for instance in telling if instance in known] or telling
    nodes = set(map(str, outcomes(query.engine.model, candidates)))
    on_them = [f for f in query.findings if f.node in nodes and not f.forced]
    observed = {finding.node for finding in on_them if finding.state}
    return tuple(f for f in on_them if f.state or f.node not in observed)


def _slices_text(factor: Factor) -> str:
    if len(factor.by_slice) < 2:
        return "" if factor.slice is None else str(factor.slice)
    return f"{factor.slice}, of {min(factor.by_slice)}–{max(factor.by_slice)}"


class DiagnoseAnalysis(Analysis):
    name = "diagnose"
    title = "Diagnosis"
    example = "model.xdsl -e sa@2=lost"
    top = 15
    in_menu = False
    target_is_event = True

    class Parameters(AnalysisParameters):
        failure: Annotated[
            tuple[NodeName, ...],
            Ask("Failure", "What to explain, given the other findings.", metavar="NODE=STATE"),
            Ask(flag="--failure", empty="the observed states that cause no other"),
        ] = ()
        target: Annotated[
            str,
            Ask("Event", "A failure event to explain, in place of a state.", metavar="ID"),
        ] = ""

    def run(self, network: Any, parameters: Parameters, progress: Progress | None) -> Diagnosis:
        if parameters.target:
            raise HraError("Here `target` is a study's failure event. Give a state as `failure`.")
        return diagnose(
            network, parameters.evidence, parameters.slices, progress, parameters.failure
        )

    def run_signed(
        self, number: SignedNumber, parameters: Parameters, progress: Progress | None
    ) -> Diagnosis:
        if parameters.failure:
            raise HraError("The event is what fails. Leave `failure` out.")
        return signed_diagnosis(number)

    def blocks(self, result: Diagnosis, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: Diagnosis, top: int | None) -> Iterator[Block]:
        factors = result.factors[: top or MOST_RANKED]
        yield from assumed(result.policy)
        if not factors:
            none = "Its HEP follows no node that is still uncertain."
            yield Paragraph(
                none if result.event else "The findings have no unobserved cause to rank."
            )
            return
        others = "the other findings alone" if result.others else "no evidence"
        yield Paragraph(
            "A factor's adverse state is the one that makes the failure likeliest. "
            f"Without is its probability given {result.given if result.event else others}, "
            f"and With adds {result.explained}."
        )
        yield Spans(
            result.title,
            "Probability, without and with the failure",
            [(f"{f.node} = {f.adverse}", f.without, f.with_failure) for f in factors],
        )
        is_dynamic = any(factor.by_slice for factor in factors)
        labels = ("Factor", "Adverse", "Most at slice") if is_dynamic else ("Factor", "Adverse")
        yield Table(
            f"{result.title}, by their rise ({len(factors)} of {len(result.factors):,})",
            (*labels, "Without", "With", "Points", "Ratio"),
            [
                (
                    *(f.node, f.adverse, _slices_text(f))[: len(labels)],
                    probability(f.without),
                    probability(f.with_failure),
                    fixed(f.points, 2, "+"),
                    fixed(f.ratio, 2),
                )
                for f in factors
            ],
            labels=len(labels),
        )

    def rows(self, result: Diagnosis) -> Iterator[Row]:
        yield from _with_rise(result.causes)

    def further_rows(self, result: Diagnosis) -> dict[str, Iterator[Row]]:
        return {"factors": map(_factor_row, result.factors)}


def _factor_row(factor: Factor) -> Row:
    figures = ("slice", "without", "with_failure", "points", "ratio")
    return {"node": factor.node, "state": factor.adverse} | attributes(factor, *figures)
