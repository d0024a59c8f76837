"""A plan's work, cut into parts. A part's bytes do not depend on where or when it runs."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.metadata import version
from math import prod
from typing import Any, cast

import numpy as np

from hra.analyses.requests import Request, answer
from hra.analyses.scenarios import ScenariosAnalysis, answer_scenarios
from hra.analyses.variation.experiment import BatchedAnalysis, Experiment
from hra.base.errors import HraError, naming
from hra.model.findings import Finding, Names
from hra.model.query import Assumption
from hra.model.scenarios import Attachments
from hra.model.spec import NetworkSpec
from hra.network.network import Network
from hra.plans.outputs import answer_files, figure_file, json_text
from hra.tables.writing import csv_text
from hra.weights.judgment import Judgment
from networks.query import Mode

_SCENARIOS_DRAWN = 8
_SCENARIOS_A_PART, _ROWS_A_PART = 2000, 100_000


def software() -> dict[str, str]:
    return {name: version(name) for name in ("hra", "numpy", "scipy", "SALib")}


@dataclass(frozen=True)
class Job:
    """What every part needs. Jobs with the same fingerprint are the same."""

    fingerprint: str
    spec: NetworkSpec = field(compare=False)
    judgments: dict[str, Judgment] = field(compare=False)
    attached: Attachments | None = field(compare=False)
    gigabytes: float = field(compare=False)
    stamp: dict[str, Any] = field(compare=False)


@lru_cache(maxsize=1)
def network_of(job: Job) -> Network:
    if job.stamp["software"] != software():
        raise HraError(
            f"A worker has {software()}, and this machine {job.stamp['software']}. "
            "Install the same versions, so that the results are the same."
        )
    network = Network(job.spec, job.judgments).with_memory(job.gigabytes)
    network.attached = job.attached
    return network


@dataclass(frozen=True)
class Scenarios:
    """Each named scenario with each combination of the grid. `rows` counts through those."""

    named: Mapping[str, Mapping[str, Any]]
    grid: Mapping[str, tuple[Any, ...]]
    rows: range
    targets: tuple[str, ...]
    slices: int
    mode: Mode
    policy: Assumption

    def findings(self, names: Names) -> dict[str, tuple[Finding, ...]]:
        bases = []
        for name, evidence in self.named.items():
            with naming(f"Scenario {name}"):
                bases.append((name, names.findings(evidence)))
        axes = [bases]
        for node, values in self.grid.items():
            options = [names.findings({node: value}) for value in values]
            axes.append([(str(option[0]), option) for option in options])
        indices = np.column_stack(np.unravel_index(self.rows, [*map(len, axes)])).tolist()
        scenarios = {}
        for index in indices:
            labels, findings = zip(*map(list.__getitem__, axes, index), strict=True)
            scenarios["; ".join(filter(None, labels))] = sum(findings, ())
        if len(scenarios) < len(indices):
            raise HraError("The grid lists a value twice. List each once.")
        return scenarios

    def __call__(self, job: Job) -> bytes:
        network = network_of(job).assuming(self.policy)
        names = network.names(self.slices)
        scenarios, targets = self.findings(names), names.targets(self.targets)
        beliefs, _ = answer_scenarios(network, scenarios, targets, self.slices, self.mode)
        tails = [
            csv_text([("", *node, state, "")]).removesuffix("\n")
            for node in targets
            for state in names.states(node)
        ]
        lines = []
        for name, row in zip(scenarios, np.hstack([*beliefs.values()]).tolist(), strict=True):
            head = csv_text([(name, "")]).removesuffix(",\n")
            lines += [f"{head}{tail}{p!r}\n" for tail, p in zip(tails, row, strict=True)]
        return "".join(lines).encode()

    def short_results(self, job: Job) -> dict[str, str]:
        """Scenarios that fit into one part come as JSON too, and a few as a figure."""
        network = network_of(job).assuming(self.policy)
        names = network.names(self.slices)
        scenarios, targets = self.findings(names), names.targets(self.targets)
        beliefs, log_evidence = answer_scenarios(
            network, scenarios, targets, self.slices, self.mode
        )
        results = {
            name: {
                "log_evidence": float(log_evidence[row]),
                "marginals": {
                    str(node): dict(
                        zip(names.states(node), beliefs[node][row].tolist(), strict=True)
                    )
                    for node in targets
                },
            }
            for row, name in enumerate(scenarios)
        }
        files = {"results.json": json_text({**job.stamp, "mode": self.mode, "scenarios": results})}
        if len(scenarios) <= _SCENARIOS_DRAWN:
            shown = [node for node in targets if node.node == targets[0].node][-1]
            comparison = network.compare(
                f"{shown}={names.states(shown)[0]}", scenarios, self.slices, self.mode
            )
            files |= figure_file("results", ScenariosAnalysis().blocks(comparison))
        return files

    def cut(self, rows_each: int) -> Iterator["Scenarios"]:
        """Each part carries only the named scenarios that it needs."""
        size = max(1, min(_SCENARIOS_A_PART, _ROWS_A_PART // rows_each))
        combinations, named = prod(map(len, self.grid.values())), list(self.named.items())
        for start in range(0, len(self.rows), size):
            stop = min(len(self.rows), start + size)
            first, last = start // combinations, (stop - 1) // combinations
            rows = range(start - first * combinations, stop - first * combinations)
            yield replace(self, named=dict(named[first : last + 1]), rows=rows)


@lru_cache(maxsize=2)
def experiment_of(job: Job, request_json: str) -> Experiment[Any]:
    """Of a batched analysis. Setting one up takes time, so its batches share it."""
    request = Request.model_validate_json(request_json)
    parameters = request.parameters_on(network_of(job))
    analysis = cast(BatchedAnalysis, request.analysis)
    return analysis.experiment(network_of(job).assuming(parameters.policy), parameters)


@dataclass(frozen=True)
class AnalysisPart:
    """One batch of an experiment, as an array; or else a whole analysis, as its files."""

    stem: str
    request: Request
    batch: int | None = None

    def __call__(self, job: Job) -> bytes:
        with naming(f"Analysis {self.stem}"):
            if self.batch is None:
                result = answer(network_of(job), self.request)
                return json.dumps(answer_files(self.stem, self.request, result, job.stamp)).encode()
            stream = io.BytesIO()
            values = experiment_of(job, self.request.model_dump_json()).evaluate(self.batch)
            np.save(stream, np.ascontiguousarray(values), allow_pickle=False)
            return stream.getvalue()


Part = Scenarios | AnalysisPart
