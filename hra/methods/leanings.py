"""How far a network's figure leans on each table entry, and on each stretch of a recording.

All is at the stated inputs, and is the mean over the scenario's crews.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from hra.methods.inference import NetworkResult
from hra.model.findings import Finding, combine
from hra.model.query import Query
from hra.model.scenarios import Recording
from hra.network.network import Network
from networks.model import Array, Instance, TableKey
from networks.sensitivity import TargetSensitivity, covaried

_MOST_STRETCHES = 24
# Less than this is rounding.
_NO_LEAN = 1e-9


@dataclass(frozen=True)
class Entry:
    """If it rises by 1%, and the rest of its row gives way, the figure moves by `elasticity` %.

    `rise` is the same for 1% on its odds, by which an entry near 1 does not outrank the others.
    """

    node: str
    is_transition: bool
    state: str
    given: dict[str, str]
    value: float
    elasticity: float
    rise: float


@dataclass(frozen=True)
class Stretch:
    """Slices of a recording, or None on a static node, and the figure `without` their findings."""

    slices: range | None
    findings: tuple[Finding, ...]
    without: float


def leading_entries(
    network: Network, answer: NetworkResult, most: int
) -> dict[TableKey, list[Entry]]:
    """Of each table, those that raise the figure, by their `rise`."""
    if not answer.point:
        return {}
    crews, slopes = answer.of_record.crews, dict[TableKey, Array]()
    for crew in crews.values():
        with network.query(crew.findings, None) as plain:
            query, instance, fails = answer.outcome.posed(plain)
            own = TargetSensitivity(query.engine, query.observed, instance, fails, query.slices)
            for key, slope in own.slopes().items():
                slopes[key] = slopes.get(key, 0.0) + slope / len(crews) / answer.point
    derivatives = covaried(network.model, slopes).items()
    return {key: list(_entries(network, key, of_table, most)) for key, of_table in derivatives}


def _entries(network: Network, key: TableKey, derivatives: Array, most: int) -> Iterator[Entry]:
    nodes = network.model.nodes
    node = nodes[key[0]]
    values, axes = node.values(key[1]), node.given(key[1])
    rises = values * (1 - values) * derivatives
    for place in np.argsort(-rises, axis=None, kind="stable")[:most]:
        index = np.unravel_index(place, values.shape)
        if rises[index] > _NO_LEAN:
            yield Entry(
                node.name,
                key[1] == "transition",
                node.states[index[-1]],
                {label: nodes[p].states[i] for (label, p), i in zip(axes, index, strict=False)},
                float(values[index]),
                float(values[index] * derivatives[index]),
                float(rises[index]),
            )


def stretches_of(network: Network, answer: NetworkResult, recording: Recording) -> list[Stretch]:
    groups = _grouped(network, recording)
    figures = figures_without(network, answer, recording, list(groups.values()))
    return [Stretch(*group, figure) for group, figure in zip(groups.items(), figures, strict=True)]


def figures_without(
    network: Network, answer: NetworkResult, recording: Recording, parts: list[tuple[Finding, ...]]
) -> list[float]:
    """Without each of these parts of it in turn. All other findings, and all crews, stay."""
    runs, figures = answer.scenario.by_crew(), np.zeros(len(parts))
    for name, run in runs.items():
        others = [held for held in run.counted if held.name != recording.name]
        if len(others) == len(run.counted):
            figures += answer.of_record.crews[name].point
            continue
        rest = [*run.typed, *(finding for held in others for finding in held.in_force)]
        with network.query(rest, None) as plain:
            query, instance, fails = answer.outcome.posed(plain)
            cases = _each_left_out(query, parts)
            beliefs = query.engine.posteriors(cases, [instance], query.slices).values[instance]
        figures += beliefs @ fails
    return [float(figure) for figure in figures / len(runs)]


def _grouped(network: Network, recording: Recording) -> dict[range | None, tuple[Finding, ...]]:
    names, groups = network.names(), dict[range | None, list[Finding]]()
    slices = [names.instance(finding.node).slice for finding in recording.in_force]
    end = 1 + max(filter(None, slices), default=0)
    width = ceil(end / _MOST_STRETCHES)
    for at, finding in zip(slices, recording.in_force, strict=True):
        start = None if at is None else at - at % width
        span = None if start is None else range(start, min(start + width, end))
        groups.setdefault(span, []).append(finding)
    return {span: tuple(findings) for span, findings in groups.items()}


def _each_left_out(query: Query, stretches: list[tuple[Finding, ...]]) -> dict[Instance, Array]:
    """The query's findings with all these, and a case for leaving out each."""
    cases = dict(query.observed)
    for number, findings in enumerate(stretches):
        for instance, likelihood in query.names.separate(findings)[0].items():
            rows = np.tile(likelihood, (len(stretches), 1))
            rows[number] = 1
            combine(cases, instance, rows)
    return cases
