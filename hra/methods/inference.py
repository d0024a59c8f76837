"""An HEP from a network: the states of a node when the action is due, and P(fail) in each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.methods.derivation import Probability
from hra.model.findings import Finding
from hra.model.spec import Value
from hra.network.network import Network
from networks.errors import ImpossibleEvidenceError


class NetworkUse(Record):
    """`fails` is P(the action fails) in each state of the node, at the slice when it is due."""

    network: str
    node: str
    slice: Annotated[int, Field(ge=0)] | None = None
    scenario: str = ""
    evidence: dict[str, Value] = {}
    fails: dict[str, Probability]
    source: str = ""

    @property
    def instance(self) -> str:
        return self.node if self.slice is None else f"{self.node}@{self.slice}"


class Draws(NamedTuple):
    samples: int
    seed: int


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

    @property
    def mean(self) -> float:
        return self.band.mean if self.band else self.point


def findings_of(network: Network, use: NetworkUse) -> tuple[Finding, ...]:
    saved = network.case(use.scenario) if use.scenario else ()
    return (*saved, *network.findings(use.evidence))


def from_network(network: Network, use: NetworkUse, settings: Draws | None) -> NetworkResult:
    """Without `settings` it has no band."""
    if simulated := [table.name for table in network.spec.tables() if table.recipe.is_simulated]:
        raise HraError(
            f"In {network.name}, {listing(simulated, 3)} come from simulated runs, and no HEP "
            "rests "
            "on those. Use another network, or take that data out of the tables."
        )
    names, findings = network.names(), findings_of(network, use)
    instance, minutes = names.instance(use.instance), network.spec.slice_minutes
    states = names.states(instance)
    if use.fails.keys() != {*states}:
        raise HraError(f"Give P(fail) for exactly these states of {use.node}: {listing(states)}.")
    if network.is_dynamic and minutes is None:
        raise HraError(
            f"{network.name} does not say how long a slice is. Give the minutes of a slice in "
            "the event's form or on the Model tab, or with: hra network slices --minutes"
        )
    found = network.infer(findings, [use.instance])
    beliefs = found.marginals[str(instance)]
    above = {each.node for each in names.model.ancestors([instance], names.slices)}
    on = {n: [f for f in findings if names.instance(f.node).node == n] for n in network.nodes}
    band = _band(network, use, findings, settings) if settings and network.is_uncertain else None
    point = _failing(use, beliefs)
    return NetworkResult(
        beliefs,
        point,
        band,
        findings,
        frozenset(above),
        {node: "; ".join(map(str, own)) for node, own in on.items() if own or node in above},
        None
        if use.slice is None or not minutes
        else (use.slice * minutes, (use.slice + 1) * minutes),
        found.policy,
        (*network.cautions, *(band.notes if band else ())),
        tuple(_idle(network, use, point)),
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


def _band(network: Network, use: NetworkUse, findings: Sequence[Finding], settings: Draws) -> Band:
    from hra.analyses.uncertainty import MonteCarlo
    from hra.analyses.variation.experiment import Measure

    with network.query(findings, None) as query:
        states = query.names.states(query.names.instance(use.instance))
        fails = [use.fails[state] for state in states]
        measure = Measure(query, f"{use.instance}={states[0]}", "smooth", worth=fails)
    drawn = MonteCarlo(network.inputs, measure, settings.samples, settings.seed).run()
    summary = drawn.summary
    return Band(
        mean=summary.mean,
        error=summary.errors["mean"],
        p05=summary.p05,
        p95=summary.p95,
        samples=settings.samples,
        seed=settings.seed,
        varied=tuple(drawn.varied),
        fixed=(*drawn.fixed, "P(fail) in each state"),
        notes=drawn.notes,
        mean_samples=drawn.mean_samples,
    )


def all_fail(network: Network, uses: Sequence[NetworkUse]) -> float | None:
    """At the stated inputs, if the actions are independent given their nodes.

    None unless they share one scenario.
    """
    scenarios = {frozenset(map(str, findings_of(network, each))) for each in uses}
    if len(scenarios) > 1:
        return None
    asked = [(str(network.names().instance(each.instance)), each.fails) for each in uses]
    joint = network.joint([name for name, _ in asked], findings_of(network, uses[0]))
    failing = [
        np.prod([[fails[s] for s in states] for own, fails in asked if own == name], axis=0)
        for name, states in joint.nodes.items()
    ]
    return float((joint.values * reduce(np.multiply.outer, failing)).sum())
