"""Asks a network how likely an action is to fail, from P(fail) in each state of one node."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Annotated

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.base.typed_lists import split_pairs
from hra.methods.spelling import Probability, as_text
from hra.model.findings import Finding
from hra.model.spec import Value
from hra.network.network import Network
from networks.errors import ImpossibleEvidenceError

_EVIDENCE = "As training=poor; stress@1=0.6 0.3 0.1. The findings of the Analysis tab are not used."
_SLICE = "When the action is due, from 0."
_FAILS = "That the action fails, in each state of the node."
# The number of samples, and their seed.
Draws = tuple[int, int]


def _read_evidence(text: str) -> dict[str, object]:
    evidence: dict[str, object] = {}
    for node, value in split_pairs(text, "training=poor; stress@1=0.6 0.3 0.1").items():
        numbers = value.split() if " " in value else value.split(",")
        is_likelihood = len(numbers) > 1 and None not in map(to_number, numbers)
        evidence[node] = numbers if is_likelihood else value
    return evidence


def _read_fails(text: str) -> dict[str, str]:
    return split_pairs(text, "lost=0.3; kept=0.001")


class NetworkUse(Record):
    """`fails` is P(the action fails) in each state of the node, at the slice when it is due."""

    network: Annotated[str, Ask("Network", "Of the study.")]
    node: Annotated[str, Ask("Node", "On which the action depends.")]
    slice: Annotated[Annotated[int, Field(ge=0)] | None, Ask("Slice", _SLICE)] = None
    scenario: Annotated[str, Ask("Scenario", "A saved case of the network.")] = ""
    evidence: Annotated[
        dict[str, Value], Ask("and evidence", _EVIDENCE, read=_read_evidence, write=as_text)
    ] = {}
    fails: Annotated[
        dict[str, Probability], Ask("P(fail)", _FAILS, read=_read_fails, write=as_text)
    ]
    source: Annotated[str, Ask("Source", "Of those probabilities.", flag="fails_source")] = ""

    @property
    def instance(self) -> str:
        return self.node if self.slice is None else f"{self.node}@{self.slice}"


@dataclass(frozen=True)
class Band:
    """Over the network's uncertain inputs. `error` is the standard error of the mean.

    The percentiles are of `samples` draws. The mean took `mean_samples`, or none if it is exact.
    """

    mean: float
    error: float
    p05: float
    p95: float
    samples: int
    seed: int
    varied: tuple[str, ...]
    fixed: tuple[str, ...]
    notes: tuple[str, ...]
    mean_samples: int = 0

    @property
    def how(self) -> str:
        """How the mean was found."""
        if not self.mean_samples:
            return "the exact mean over the uncertain inputs"
        return f"the mean of {self.mean_samples:,} weighted draws, ±{self.error:.1e}"


@dataclass(frozen=True)
class NetworkResult:
    """`point` is at the stated inputs. `above` are the event's node and all above it, and
    `factors` has the findings on those nodes and on any others. `idle` names the event's
    `scenario` or `evidence` where the point is the same without it."""

    use: NetworkUse
    beliefs: dict[str, float]
    point: float
    band: Band | None
    findings: tuple[Finding, ...]
    above: frozenset[str]
    factors: dict[str, str]
    due: tuple[float, float] | None
    policy: str | None
    cautions: tuple[str, ...]
    idle: tuple[str, ...] = ()


def findings_of(network: Network, use: NetworkUse) -> tuple[Finding, ...]:
    saved = network.case(use.scenario) if use.scenario else ()
    return (*saved, *network.findings(use.evidence))


def answer_of(network: Network, use: NetworkUse, draws: Draws | None) -> NetworkResult:
    """Without `draws` it has no band."""
    if simulated := [table.name for table in network.spec.tables() if table.recipe.is_simulated]:
        raise HraError(
            f"In {network.name}, {listing(simulated, 3)} come from simulated runs, "
            "and no HEP rests on those. Use another network, or take that data out of the tables."
        )
    names, findings = network.names(), findings_of(network, use)
    instance, minutes = names.instance(use.instance), network.spec.slice_minutes
    states = names.states(instance)
    if use.fails.keys() != {*states}:
        raise HraError(f"Give P(fail) for exactly these states of {use.node}: {listing(states)}.")
    if network.is_dynamic and minutes is None:
        raise HraError(
            f"{network.name} does not say how long a slice is. "
            "Give the minutes of a slice in the event's form or on the Model tab, "
            "or with: hra network slices --minutes"
        )
    inferred = network.infer(findings, [use.instance])
    beliefs = inferred.marginals[str(instance)]
    above = {ancestor.node for ancestor in names.model.ancestors([instance], names.slices)}
    factors = {}
    for node in network.nodes:
        on_node = [finding for finding in findings if names.instance(finding.node).node == node]
        if on_node or node in above:
            factors[node] = "; ".join(map(str, on_node))
    band = _band(network, use, findings, draws) if draws and network.is_uncertain else None
    due = None
    if use.slice is not None and minutes:
        due = use.slice * minutes, (use.slice + 1) * minutes
    point = _failing(use, beliefs)
    return NetworkResult(
        use=use,
        beliefs=beliefs,
        point=point,
        band=band,
        findings=findings,
        above=frozenset(above),
        factors=factors,
        due=due,
        policy=inferred.policy,
        cautions=(*network.cautions, *(band.notes if band else ())),
        idle=tuple(_idle(network, use, point)),
    )


def _failing(use: NetworkUse, beliefs: Mapping[str, float]) -> float:
    return sum(belief * use.fails[state] for state, belief in beliefs.items())


def _idle(network: Network, use: NetworkUse, point: float) -> Iterator[str]:
    for part, nothing in (("scenario", ""), ("evidence", {})):
        if getattr(use, part):
            others = findings_of(network, use.model_copy(update={part: nothing}))
            # Without a decision or an intervention of that part, the rest may be impossible.
            with suppress(ImpossibleEvidenceError):
                (beliefs,) = network.infer(others, [use.instance]).marginals.values()
                if math.isclose(_failing(use, beliefs), point, rel_tol=1e-12):
                    yield part


def _band(network: Network, use: NetworkUse, findings: Sequence[Finding], draws: Draws) -> Band:
    from hra.analyses.uncertainty import MonteCarlo
    from hra.analyses.variation.experiment import Measure

    with network.query(findings, None) as query:
        states = query.names.states(query.names.instance(use.instance))
        fails = [use.fails[state] for state in states]
        measure = Measure(query, f"{use.instance}={states[0]}", "smooth", worth=fails)
    drawn = MonteCarlo(network.inputs, measure, *draws).run()
    summary = drawn.summary
    return Band(
        mean=summary.mean,
        error=summary.errors["mean"],
        p05=summary.p05,
        p95=summary.p95,
        samples=drawn.samples,
        seed=drawn.seed,
        varied=tuple(drawn.varied),
        fixed=(*drawn.fixed, "P(fail) in each state"),
        notes=drawn.notes,
        mean_samples=drawn.mean_samples,
    )


def all_fail(network: Network, uses: Sequence[NetworkUse]) -> float | None:
    """At the stated inputs, if the actions are independent given their nodes.

    None unless they share one scenario.
    """
    scenarios = {frozenset(map(str, findings_of(network, use))) for use in uses}
    if len(scenarios) > 1:
        return None
    asked = [(str(network.names().instance(use.instance)), use.fails) for use in uses]
    joint = network.joint([name for name, _ in asked], findings_of(network, uses[0]))
    failing = [
        np.prod([[fails[s] for s in states] for node, fails in asked if node == name], axis=0)
        for name, states in joint.nodes.items()
    ]
    return float((joint.values * reduce(np.multiply.outer, failing)).sum())
