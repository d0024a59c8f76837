"""Asks a network how likely an action is to fail, from P(fail) in each state of some nodes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.methods.bands import Band, Draws, band_of, seen
from hra.methods.network_use import (
    NetworkUse,
    alternatives,
    comparisons,
    undecided,
    unused_recordings,
)
from hra.methods.outcome import Outcome
from hra.model.findings import Finding
from hra.model.scenarios import Recording, Scenario
from hra.network.kept import kept, shared, twin
from hra.network.network import Network
from networks.errors import ImpossibleEvidenceError
from networks.model import Instance


@dataclass(frozen=True)
class CrewFigure:
    """At the stated inputs. `joint` has the probability of each combination of the nodes' states.

    `by_slice` is what the figure would be with the action due then.
    """

    findings: tuple[Finding, ...]
    joint: tuple[float, ...]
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
    def joint(self) -> list[float]:
        return list(np.mean([crew.joint for crew in self.crews.values()], axis=0))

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
    `nodes` are those of the `outcome`, `above` are they and all above them, and `factors` has the
    findings on those nodes and on any others. `idle` names the event's `scenario` or `evidence`
    where the point is the same without it.
    """

    use: NetworkUse
    outcome: Outcome
    nodes: dict[Instance, tuple[str, ...]]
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
    def slice(self) -> int | None:
        """The latest of its nodes'."""
        return max((node.slice for node in self.nodes if node.slice is not None), default=None)

    @property
    def due(self) -> tuple[float, float] | None:
        """The minutes of its slice."""
        if self.slice is None or not self.minutes:
            return None
        return self.slice * self.minutes, (self.slice + 1) * self.minutes

    def like(self, figure: ScenarioFigure) -> ScenarioFigure:
        """Its own with the same recordings, for a figure of another part of the event."""
        alike = (
            own for own in self.every_figure if _names(own.scenario) == _names(figure.scenario)
        )
        return next(alike, self.of_record)


def outcome_of(network: Network, use: NetworkUse) -> Outcome:
    """Of an event that takes its HEP from the network itself."""
    names = network.names()
    states = names.states(instance := names.instance(use.instance))
    if use.fails.keys() != {*states}:
        raise HraError(f"Give P(fail) for exactly these states of {use.node}: {listing(states)}.")
    return Outcome((str(instance),), tuple(use.fails[state] for state in states))


def answer_of(
    network: Network, use: NetworkUse, outcome: Outcome | None, draws: Draws | None
) -> NetworkResult:
    """Without `draws` it has no band, and nothing is compared."""
    _refuse_simulated(network)
    asked = outcome or outcome_of(network, use)
    if use.node:
        _require_minutes(network)

    def figure(scenario: Scenario) -> ScenarioFigure:
        crews = {name: _crew(network, asked, run) for name, run in scenario.by_crew().items()}
        is_uncertain = shared(network, "is uncertain", lambda: network.is_uncertain)
        band = band_of(network, asked, scenario, draws) if draws and is_uncertain else None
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
    ancestors = names.model.ancestors(asked.nodes(names), names.slices)
    above = frozenset(ancestor.node for ancestor in ancestors)
    return NetworkResult(
        use=use,
        outcome=asked,
        nodes={node: names.states(node) for node in asked.nodes(names)},
        figures=tuple(figures),
        compared=tuple(compared),
        undecided=undecided(network, use),
        unused=dict([*unused_recordings(network, use), *_unconnected(network, asked, figures[0])]),
        unknown=tuple(name for name in use.recordings if name not in network.recordings),
        above=above,
        factors=_factors(network, highest.scenario, above),
        minutes=network.spec.slice_minutes,
        cautions=(*network.cautions, *(highest.band.notes if highest.band else ())),
        idle=tuple(_idle(network, use, asked, highest)),
    )


def point_without(network: Network, answer: NetworkResult, recording: Recording) -> float:
    """As if the event left that recording out."""
    rest = [held.name for held in answer.scenario.recordings if held.name != recording.name]
    runs = network.scenario(answer.use.scenario, answer.use.evidence, rest).by_crew()
    return fmean(_crew(network, answer.outcome, run).point for run in runs.values())


def _names(scenario: Scenario) -> set[str]:
    return {recording.name for recording in scenario.counted}


def _refuse_simulated(network: Network) -> None:
    if simulated := [table.name for table in network.spec.tables() if table.recipe.is_simulated]:
        raise HraError(
            f"In {network.name}, {listing(simulated, 3)} come from simulated runs, "
            "and no HEP rests on those. Use another network, or take that data out of the tables."
        )


def _require_minutes(network: Network) -> None:
    if network.is_dynamic and network.spec.slice_minutes is None:
        raise HraError(
            f"{network.name} does not say how long a slice is. "
            "Give the minutes of a slice in the event's form or on the Model tab, "
            "or with: hra network slices --minutes"
        )


def _crew(network: Network, outcome: Outcome, run: Scenario) -> CrewFigure:
    (instance, *others), findings = outcome.nodes(network.names()), run.findings

    def joint() -> tuple[list[float], str | None]:
        answer = twin(network).joint(outcome.instances, findings)
        return answer.values.ravel().tolist(), answer.policy

    def beliefs() -> tuple[dict[str, list[float]], str | None]:
        answer = twin(network).infer(findings, [instance.node])
        return {at: [*belief.values()] for at, belief in answer.marginals.items()}, answer.policy

    if others:
        chances, policy = kept(network, ("joint", outcome.instances, seen(run)), joint)
        return CrewFigure(findings, tuple(chances), _failing(outcome, chances), (), policy)
    marginals, policy = kept(network, ("beliefs", instance.node, seen(run)), beliefs)
    chances = tuple(marginals[str(instance)])
    by_slice = [_failing(outcome, then) for then in marginals.values()]
    curve = () if instance.slice is None else tuple(by_slice)
    return CrewFigure(findings, chances, _failing(outcome, chances), curve, policy)


def _failing(outcome: Outcome, chances: Iterable[float]) -> float:
    return sum(chance * fails for chance, fails in zip(chances, outcome.fails, strict=True))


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
    network: Network, outcome: Outcome, figure: ScenarioFigure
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
            math.isclose(_crew(network, outcome, rest).point, crew.point, rel_tol=1e-12)
            for crew, rest in without
        ):
            yield recording.name, "the network gives the same without it"


def _idle(
    network: Network, use: NetworkUse, outcome: Outcome, figure: ScenarioFigure
) -> Iterator[str]:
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
            points = (_crew(network, outcome, run).point for run in runs.by_crew().values())
            if math.isclose(fmean(points), figure.point, rel_tol=1e-12):
                yield part


def all_fail(network: Network, answers: Sequence[NetworkResult]) -> float | None:
    """At the stated inputs, if the actions are independent given their nodes and their crew.

    None unless they share one scenario.
    """
    scenarios = [answer.scenario for answer in answers]
    if len({(frozenset(map(str, s.typed)), frozenset(_names(s))) for s in scenarios}) > 1:
        return None
    nodes = {node: states for answer in answers for node, states in answer.nodes.items()}
    failing = np.ones([len(states) for states in nodes.values()])
    axes = list(range(len(nodes)))
    for answer in answers:
        fails = np.reshape(answer.outcome.fails, [len(states) for states in answer.nodes.values()])
        operands: list[Any] = [failing, axes, fails, [*map(list(nodes).index, answer.nodes)], axes]
        failing = np.einsum(*operands)

    def of_crew(run: Scenario) -> float:
        return float((network.joint([*map(str, nodes)], run.findings).values * failing).sum())

    return fmean(map(of_crew, scenarios[0].by_crew().values()))
