"""Asks a network how likely an action is to fail, from P(fail) in each state of one node."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from statistics import fmean

import numpy as np

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.methods.network_use import (
    NetworkUse,
    alternatives,
    comparisons,
    shared,
    undecided,
    unused_recordings,
)
from hra.model.findings import Finding
from hra.model.scenarios import Recording, Scenario
from hra.network.network import Network
from networks.errors import ImpossibleEvidenceError

# The number of samples, and their seed.
Draws = tuple[int, int]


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
class CrewFigure:
    """At the stated inputs. `by_slice` is what the figure would be with the action due then."""

    findings: tuple[Finding, ...]
    beliefs: dict[str, float]
    point: float
    by_slice: tuple[float, ...]
    policy: str | None


@dataclass(frozen=True)
class ScenarioFigure:
    """The mean over the scenario's crews, who count alike."""

    scenario: Scenario
    crews: dict[str, CrewFigure]
    band: Band | None = None

    @property
    def point(self) -> float:
        return fmean(crew.point for crew in self.crews.values())

    @property
    def mean(self) -> float:
        """Over the uncertain inputs too."""
        return self.band.mean if self.band else self.point

    @property
    def by_slice(self) -> tuple[float, ...]:
        return tuple(map(fmean, zip(*(crew.by_slice for crew in self.crews.values()), strict=True)))


@dataclass(frozen=True)
class NetworkResult:
    """The highest of the `figures` is of record; there are two while recordings are `undecided`.

    The `compared` ones show what the recordings would do, or do. `unused` says why each other
    recording is not in it, and `unknown` are those that it leaves out and the network lacks.
    `above` are the event's node and all above it, and `factors` has the
    findings on those nodes and on any others. `idle` names the event's `scenario` or `evidence`
    where the point is the same without it.
    """

    use: NetworkUse
    figures: tuple[ScenarioFigure, ...]
    compared: tuple[ScenarioFigure, ...]
    undecided: tuple[Recording, ...]
    unused: dict[str, str]
    unknown: tuple[str, ...]
    above: frozenset[str]
    factors: dict[str, str]
    minutes: float | None
    cautions: tuple[str, ...]
    idle: tuple[str, ...] = ()

    @property
    def of_record(self) -> ScenarioFigure:
        return max(self.figures, key=lambda figure: figure.mean)

    @property
    def every_figure(self) -> list[ScenarioFigure]:
        """From the most recordings to the fewest."""
        return sorted((*self.figures, *self.compared), key=lambda f: -len(f.scenario.counted))

    @property
    def scenario(self) -> Scenario:
        return self.of_record.scenario

    @property
    def point(self) -> float:
        """At the stated inputs."""
        return self.of_record.point

    @property
    def band(self) -> Band | None:
        return self.of_record.band

    @property
    def policy(self) -> str | None:
        return next(iter(self.of_record.crews.values())).policy

    @property
    def due(self) -> tuple[float, float] | None:
        """The minutes of its slice."""
        if self.use.slice is None or not self.minutes:
            return None
        return self.use.slice * self.minutes, (self.use.slice + 1) * self.minutes


def answer_of(network: Network, use: NetworkUse, draws: Draws | None) -> NetworkResult:
    """Without `draws` it has no band, and nothing is compared."""
    _check(network, use)

    def figure(scenario: Scenario) -> ScenarioFigure:
        crews = {name: _crew(network, use, run) for name, run in scenario.by_crew().items()}
        band = _band(network, use, scenario, draws) if draws and network.is_uncertain else None
        return ScenarioFigure(scenario, crews, band)

    figures, compared = [*map(figure, alternatives(network, use))], list[ScenarioFigure]()
    # A recording that is left out may be one that no longer fits.
    with suppress(*INPUT_ERRORS):
        for scenario in comparisons(network, use) if draws and network.recordings else ():
            known = (other.scenario for other in (*figures, *compared))
            if _names(scenario) not in map(_names, known):
                compared.append(figure(scenario))
    highest = max(figures, key=lambda alternative: alternative.mean)
    names = network.names()
    ancestors = names.model.ancestors([names.instance(use.instance)], names.slices)
    above = frozenset(ancestor.node for ancestor in ancestors)
    return NetworkResult(
        use=use,
        figures=tuple(figures),
        compared=tuple(compared),
        undecided=undecided(network, use),
        unused=dict([*unused_recordings(network, use), *_unconnected(network, use, figures[0])]),
        unknown=tuple(name for name in use.recordings if name not in network.recordings),
        above=above,
        factors=_factors(network, highest.scenario, above),
        minutes=network.spec.slice_minutes,
        cautions=(*network.cautions, *(highest.band.notes if highest.band else ())),
        idle=tuple(_idle(network, use, highest)),
    )


def point_without(network: Network, answer: NetworkResult, recording: Recording) -> float:
    """As if the event left that recording out."""
    rest = [held.name for held in answer.scenario.recordings if held.name != recording.name]
    runs = network.scenario(answer.use.scenario, answer.use.evidence, rest).by_crew()
    return fmean(_crew(network, answer.use, run).point for run in runs.values())


def _names(scenario: Scenario) -> set[str]:
    return {recording.name for recording in scenario.counted}


def _check(network: Network, use: NetworkUse) -> None:
    if simulated := [table.name for table in network.spec.tables() if table.recipe.is_simulated]:
        raise HraError(
            f"In {network.name}, {listing(simulated, 3)} come from simulated runs, "
            "and no HEP rests on those. Use another network, or take that data out of the tables."
        )
    names = network.names()
    states = names.states(names.instance(use.instance))
    if use.fails.keys() != {*states}:
        raise HraError(f"Give P(fail) for exactly these states of {use.node}: {listing(states)}.")
    if network.is_dynamic and network.spec.slice_minutes is None:
        raise HraError(
            f"{network.name} does not say how long a slice is. "
            "Give the minutes of a slice in the event's form or on the Model tab, "
            "or with: hra network slices --minutes"
        )


def _crew(network: Network, use: NetworkUse, run: Scenario) -> CrewFigure:
    instance, findings = network.names().instance(use.instance), run.findings
    key = "beliefs", instance.node, tuple((finding.node, finding.exact) for finding in findings)
    inferred = shared(network, key, lambda: network.infer(findings, [instance.node]))
    beliefs = inferred.marginals[str(instance)]
    by_slice = [_failing(use, then) for then in inferred.marginals.values()]
    curve = () if instance.slice is None else tuple(by_slice)
    return CrewFigure(findings, beliefs, _failing(use, beliefs), curve, inferred.policy)


def _failing(use: NetworkUse, beliefs: Mapping[str, float]) -> float:
    return sum(belief * use.fails[state] for state, belief in beliefs.items())


def _factors(network: Network, scenario: Scenario, above: frozenset[str]) -> dict[str, str]:
    names, texts = network.names(), dict[str, dict[str, None]]()
    for finding in scenario.typed:
        text = f"{finding} ({finding.reason})" if finding.reason else str(finding)
        texts.setdefault(names.instance(finding.node).node, {})[text] = None
    for recording in scenario.counted:
        for finding in recording.in_force:
            text = f"by the recording {recording.name}"
            text = f"{finding}, {text}" if finding.state else text
            texts.setdefault(names.instance(finding.node).node, {})[text] = None
    return {n: "; ".join(texts.get(n, ())) for n in network.nodes if n in texts or n in above}


def _unconnected(
    network: Network, use: NetworkUse, figure: ScenarioFigure
) -> Iterator[tuple[str, str]]:
    """The recordings that change no crew's figure, as one on a node without arcs does not."""
    runs = figure.scenario.by_crew()
    for recording in figure.scenario.counted:
        without = (
            (
                figure.crews[name],
                replace(run, recordings=tuple(r for r in run.counted if r is not recording)),
            )
            for name, run in runs.items()
            if any(r is recording for r in run.counted)
        )
        if all(
            math.isclose(_crew(network, use, rest).point, crew.point, rel_tol=1e-12)
            for crew, rest in without
        ):
            yield recording.name, "the network gives the same without it"


def _idle(network: Network, use: NetworkUse, figure: ScenarioFigure) -> Iterator[str]:
    scenario = figure.scenario
    for part, nothing in (("scenario", ""), ("evidence", {})):
        if not getattr(use, part):
            continue
        rest = use.model_copy(update={part: nothing})
        if network.recordings_for(rest.scenario) != network.recordings_for(use.scenario):
            continue
        runs = replace(scenario, typed=network.scenario(rest.scenario, rest.evidence, ()).typed)
        # Without a decision or an intervention of that part, the rest may be impossible.
        with suppress(ImpossibleEvidenceError):
            points = (_crew(network, use, run).point for run in runs.by_crew().values())
            if math.isclose(fmean(points), figure.point, rel_tol=1e-12):
                yield part


def _band(network: Network, use: NetworkUse, scenario: Scenario, draws: Draws) -> Band:
    from hra.analyses.uncertainty import MonteCarlo
    from hra.methods.measures import failure_measure

    drawn = MonteCarlo(network.inputs, failure_measure(network, use, scenario), *draws).run()
    summary = drawn.summary
    held = ("P(fail) in each state", *(["the recordings"] if scenario.counted else []))
    return Band(
        mean=summary.mean,
        error=summary.errors["mean"],
        p05=summary.p05,
        p95=summary.p95,
        samples=drawn.samples,
        seed=drawn.seed,
        varied=tuple(drawn.varied),
        fixed=(*drawn.fixed, *held),
        notes=drawn.notes,
        mean_samples=drawn.mean_samples,
    )


def all_fail(network: Network, answers: Sequence[NetworkResult]) -> float | None:
    """At the stated inputs, if the actions are independent given their nodes and their crew.

    None unless they share one scenario.
    """
    scenarios = [answer.scenario for answer in answers]
    if len({(frozenset(map(str, s.typed)), frozenset(_names(s))) for s in scenarios}) > 1:
        return None
    uses = [answer.use for answer in answers]
    asked = [(str(network.names().instance(use.instance)), use.fails) for use in uses]

    def of_crew(run: Scenario) -> float:
        joint = network.joint([name for name, _ in asked], run.findings)
        failing = [
            np.prod([[fails[s] for s in states] for node, fails in asked if node == name], axis=0)
            for name, states in joint.nodes.items()
        ]
        return float((joint.values * reduce(np.multiply.outer, failing)).sum())

    return fmean(map(of_crew, scenarios[0].by_crew().values()))
