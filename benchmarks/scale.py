"""One large job in a process of its own. Prints its seconds, peak megabytes and soundness."""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hra
from benchmarks.workloads import awareness, awareness_model
from networks.inference import Engine
from networks.model import Instance, Model, Node


def long_run(slices: int) -> bool:
    rng = np.random.default_rng(1)
    nodes = (f"{node}@{t}" for node in ("stress", "attention") for t in range(slices))
    evidence = {node: rng.uniform(0.01, 1, 3).tolist() for node in nodes}
    beliefs = awareness_model().infer(evidence, "sa", slices)
    values = [marginal["lost"] for marginal in beliefs.marginals.values()]
    return len(values) == slices and bool(np.isfinite([*values, beliefs.log_evidence]).all())


def long_chain(links: int) -> bool:
    """Each link is on if the one before is, or if its own cause is. The last is found on."""
    states, either = ("on", "off"), np.array([[[1.0, 0], [1, 0]], [[1, 0], [0, 1]]])
    chance = 1 / links
    nodes = [Node(f"cause {i}", states, np.array([chance, 1 - chance])) for i in range(links)]
    nodes.append(Node("link -1", states, np.array([0.0, 1.0])))
    nodes += [
        Node(f"link {i}", states, either, (f"link {i - 1}", f"cause {i}")) for i in range(links)
    ]
    model, findings = Model(nodes), {Instance(nodes[-1].name): np.array([1.0, 0.0])}
    beliefs = Engine(model).posteriors(findings, model.instances(1), 1).values
    expected = chance / (1 - (1 - chance) ** links)
    return bool(np.isclose(beliefs[Instance("cause 0")][0, 0], expected, rtol=1e-9, atol=0))


def many_scenarios(count: int) -> bool:
    work = awareness(count)
    many = work.network.infer_many(work.evidence, work.targets)
    return all(np.isfinite(many[node].to_numpy()).all() for node in work.targets)


def grid_plan(digits: int) -> bool:
    """Ten likelihoods at each of `digits` slices, in every combination."""
    rng = np.random.default_rng(1)
    grid = {f"stress@{t}": rng.uniform(0.01, 1, (10, 3)).round(2).tolist() for t in range(digits)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hra.write_network(awareness_model(), folder / "model.yaml")
        plan = {"model": "model.yaml", "targets": ["sa@9"], "grid": grid}
        (folder / "plan.yaml").write_text(json.dumps(plan))
        hra.run_plan(folder / "plan.yaml", folder / "out", workers=1)
        with (folder / "out" / "results.csv").open() as rows:
            return sum(1 for _ in rows) == 1 + 2 * 10**digits


def peak_megabytes() -> float:
    # On Linux getrusage would include the parent's peak. Elsewhere it counts bytes.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    jobs = {"slices": long_run, "chain": long_chain, "scenarios": many_scenarios, "plan": grid_plan}
    job = jobs[sys.argv[1]]
    start = time.perf_counter()
    sound = job(int(sys.argv[2]))
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, peak_megabytes(), sound]))
