"""Named sets of evidence, answered together and compared."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.analyses.results import asked_as_dict
from hra.base.errors import naming
from hra.model.findings import Evidence, Finding
from hra.model.network import StatedNetwork
from networks.engine.budget import OverBudgetError
from networks.errors import ImpossibleEvidenceError
from networks.model import Array, Instance
from networks.query import Mode

# With more kinds of scenario than this, one plan for all is cheaper than one for each.
_MOST_PLANS = 16


@dataclass(frozen=True)
class ScenarioResult:
    """`points` and `ratio` are against the first scenario. `curve` is over the slices."""

    name: str
    findings: tuple[Finding, ...]
    probability: float
    points: float
    ratio: float | None
    curve: list[float]


@dataclass(frozen=True)
class ScenarioComparison:
    target: str
    mode: Mode
    slices: int
    policy: str | None
    scenarios: tuple[ScenarioResult, ...]

    def __getitem__(self, name: str) -> ScenarioResult:
        return {each.name: each for each in self.scenarios}[name]

    def to_dict(self) -> dict[str, Any]:
        scenarios = [
            {k: v for k, v in vars(each).items() if k != "findings"}
            | {"evidence": asked_as_dict(each.findings, self.slices)["evidence"]}
            for each in self.scenarios
        ]
        return {
            "target": self.target,
            "mode": self.mode,
            "slices": self.slices,
            "assumed_policy": self.policy,
            "scenarios": scenarios,
        }


def answer_scenarios(
    network: StatedNetwork,
    scenarios: Mapping[str, Sequence[Finding]],
    targets: Sequence[Instance],
    slices: int,
    mode: Mode,
) -> tuple[dict[Instance, Array], Array]:
    """Each target's beliefs, scenarios × states, and the log probability of each one's evidence."""
    names, labels = network.names(slices), list(scenarios)
    observed: list[dict[Instance, Array]] = []
    groups: dict[tuple[Finding, ...], list[int]] = {}
    # Scenarios of a grid share their findings, and each is worked out once.
    every = {id(each): each for findings in scenarios.values() for each in findings}
    parts = {key: names.separate([each])[0] for key, each in every.items()}
    for row, findings in enumerate(scenarios.values()):
        arrays = {k: v for each in findings for k, v in parts[id(each)].items()}
        imposed = tuple(each for each in findings if not parts[id(each)])
        if len(arrays) + len(imposed) < len(findings):
            with naming(f"Scenario {labels[row]}"):
                arrays = names.separate(findings)[0]
        observed.append(arrays)
        groups.setdefault(imposed, []).append(row)
    beliefs = {each: np.empty((len(labels), names.model.size(each))) for each in targets}
    log_evidence = np.empty(len(labels))

    def answer(imposed: tuple[Finding, ...], rows: list[int]) -> None:
        batch = {
            each: np.array([observed[row].get(each, flat) for row in rows])
            for each in dict.fromkeys(each for row in rows for each in observed[row])
            for flat in [np.ones(names.model.size(each))]
        }
        try:
            with network.query(imposed, slices) as query:
                found = query.engine.posteriors(batch, targets, slices, mode)
        except ImpossibleEvidenceError:
            _name_the_impossible(
                network, {labels[row]: scenarios[labels[row]] for row in rows}, slices
            )
            raise
        log_evidence[rows] = found.log_evidence
        for each, values in found.values.items():
            beliefs[each][rows] = values

    for imposed, rows in groups.items():
        alike: dict[frozenset[Instance], list[int]] = {}
        for row in rows:
            alike.setdefault(frozenset(observed[row]), []).append(row)
        if len(alike) > _MOST_PLANS:
            with suppress(OverBudgetError):
                answer(imposed, rows)
                continue
        for some in alike.values():
            answer(imposed, some)
    return beliefs, log_evidence


def _name_the_impossible(
    network: StatedNetwork, scenarios: Mapping[str, Sequence[Finding]], slices: int
) -> None:
    for name, findings in scenarios.items():
        with naming(f"Scenario {name}"), network.query(findings, slices) as query:
            query.engine.posteriors(query.observed, [], slices, "smooth")


def compare_scenarios(
    network: StatedNetwork,
    scenarios: Mapping[str, Evidence],
    target: str,
    slices: int | None,
    mode: Mode,
) -> ScenarioComparison:
    names, checked = network.names(slices), {}
    instance, state, target = names.target(target)
    for name, evidence in scenarios.items():
        with naming(f"Scenario {name}"):
            checked[name] = names.findings(evidence)
            names.separate(checked[name])
    instances = names.instances(instance.node)
    beliefs, _ = answer_scenarios(network, checked, instances, names.slices, mode)
    curves = np.column_stack([beliefs[each][:, state] for each in instances]).tolist()
    values = [curve[instances.index(instance)] for curve in curves]
    first = values[0]
    results = (
        ScenarioResult(
            name, findings, value, 100 * (value - first), value / first if first else None, curve
        )
        for (name, findings), value, curve in zip(checked.items(), values, curves, strict=True)
    )
    with network.query(None, slices) as query:
        policy = query.policy and f"{query.policy}, for the decisions that a scenario leaves open"
    return ScenarioComparison(target, mode, names.slices, policy, tuple(results))
