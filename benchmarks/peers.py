"""pyAgrum and pgmpy on a workload's first cases: seconds for each case, and the largest error."""

import logging
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyagrum

import hra
from benchmarks.workloads import Workload

PYAGRUM_CASES, PGMPY_CASES = 100, 3
_COMPARED_CASES, _SECONDS_A_RUN = 3, 0.25


def fastest(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _spelt(node: str) -> str:
    return node.replace("@", "_")


def time_pyagrum(work: Workload, ours: hra.ManyBeliefs) -> tuple[float, float]:
    """The faster of its two junction-tree engines, reused, with results left in its own form."""
    with tempfile.TemporaryDirectory() as folder:
        hra.write_network(work.network, Path(folder) / "model.bifxml")
        model = pyagrum.loadBN(str(Path(folder) / "model.bifxml"))
    cases = [{_spelt(k): v for k, v in work.case(row).items()} for row in range(PYAGRUM_CASES)]
    targets = [model.idFromName(_spelt(name)) for name in work.targets]

    def measure(engine: Any) -> tuple[float, float]:
        engine.setNumberOfThreads(1)
        engine.setTargets(set(targets))

        def answer(case: dict[str, Any]) -> list[Any]:
            engine.updateEvidence(case)
            engine.makeInference()
            return [engine.posterior(target) for target in targets]

        error, seconds = 0.0, []
        for row in range(_COMPARED_CASES):
            start = time.perf_counter()
            answers = answer(cases[row])
            seconds.append(time.perf_counter() - start)
            for node, theirs in zip(work.targets, answers, strict=True):
                error = max(error, np.abs(theirs.toarray() - ours[node].iloc[row].to_numpy()).max())
        # Where 100 cases would take minutes, the best of those compared stands for all.
        if (count := int(_SECONDS_A_RUN / min(seconds))) < _COMPARED_CASES:
            return min(seconds), error
        timed = cases[:count]
        return fastest(lambda: [len(answer(case)) for case in timed], 3) / len(timed), error

    return min(
        measure(kind(model)) for kind in (pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference)
    )


def time_pgmpy(work: Workload, ours: hra.ManyBeliefs) -> tuple[float, float]:
    """Variable elimination, one target at a time. A likelihood is an observed child."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.inference import VariableElimination
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    seconds = error = 0.0
    for row in range(PGMPY_CASES):
        model, evidence = work.network.to_pgmpy(), {}
        for node, value in work.case(row).items():
            if isinstance(value, str):
                evidence[node] = value
                continue
            child, states = f"{node} seen", model.get_cpds(node).state_names[node]
            names = {child: ["yes", "no"], node: states}
            model.add_edge(node, child)
            model.add_cpds(
                TabularCPD(child, 2, [value, 1 - np.array(value)], [node], [len(value)], names)
            )
            evidence[child] = "yes"
        engine = VariableElimination(model)
        for node in (name for name in work.targets if name not in evidence):
            start = time.perf_counter()
            theirs = engine.query([node], evidence, show_progress=False)
            seconds += time.perf_counter() - start
            mine = ours[node].iloc[row][theirs.state_names[node]].to_numpy()
            error = max(error, np.abs(theirs.values - mine).max())
    return seconds / PGMPY_CASES, error
