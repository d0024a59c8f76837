"""Tables that are never built, and the analyses that once grew faster than their job.

Run it on Linux with: python -m benchmarks.tables. It exits 1 if a target is missed.
All its networks are synthetic.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import hra

Nodes = dict[str, dict[str, Any]]

GRADES = ["poor", "nominal", "good"]
# "About a second", for a call from Python that includes making the network and planning.
MOST_SECONDS, MOST_MEGABYTES, MOST_ERROR = 1.5, 1024, 1e-10
# On Linux a child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-c", "from tui.cli.main import main; main()", *sys.argv[1:]],
               check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def causes(count: int) -> Nodes:
    """Graded, and in ten groups that each have an uncertain common cause."""
    group = {"states": ["bad", "fine"], "table": [0.2, 0.8]}
    nodes: Nodes = {
        f"g{i}": group | {"uncertainty": {"table": "error factor 2"}} for i in range(10)
    }
    rows = [[0.4, 0.5, 0.1], [0.05, 0.6, 0.35]]
    for i in range(count):
        nodes[f"c{i}"] = {"states": GRADES, "parents": [f"g{i % 10}"], "table": rows}
    return nodes


def with_effect(nodes: Nodes, states: list[str], **recipe: Any) -> Nodes:
    """The node y, below all the causes, and an alarm below that."""
    parents = [name for name in nodes if name.startswith("c")]
    rows = [[0.9, 0.1], *[[0.1, 0.9]] * (len(states) - 1)]
    alarm = {"states": ["on", "off"], "parents": ["y"], "table": rows}
    return nodes | {"y": {"states": states, "parents": parents, **recipe}, "alarm": alarm}


def noisy(count: int, levels: int = 2) -> Nodes:
    strengths = np.random.default_rng(1).random(count) / 100
    links = {
        f"c{i}": [[*[p] * (levels - 1), 1 - p * (levels - 1)] for p in (strength, strength / 9, 0)]
        for i, strength in enumerate(strengths.tolist())
    }
    states = ["fails", *(f"level {i}" for i in range(1, levels))]
    return with_effect(causes(count), states, noisy_max={"links": links})


def anchored(count: int, has_nominal: bool = False) -> Nodes:
    """With a nominal anchor the weights are whole numbers, and without it any numbers."""
    weights = np.random.default_rng(1).random(count)
    stated, spreads = {"best": 1e-4, "worst": 0.5}, {"best": "error factor 5"}
    if has_nominal:
        weights, stated = np.ceil(9 * weights), stated | {"nominal": 0.003}
    else:
        spreads["weights"] = "sample size 20"
    recipe = stated | {"weights": {f"c{i}": w for i, w in enumerate(weights.tolist())}}
    return with_effect(causes(count), ["fails", "succeeds"], anchored=recipe, uncertainty=spreads)


def ladder(count: int) -> Nodes:
    """Each node follows the two before it."""
    nodes: Nodes = {f"n{i}": {"states": GRADES, "table": [0.1, 0.6, 0.3]} for i in range(2)}
    for i in range(2, count):
        weights = {f"n{i - 1}": 2, f"n{i - 2}": 1}
        recipe = {"weights": weights, "r": 2}
        nodes[f"n{i}"] = {"states": GRADES, "parents": list(weights), "r_index": recipe}
    return nodes


def closed_form(nodes: Nodes) -> float | None:
    """P(y = fails), where y's table is a product over its parents."""
    recipe, parents = nodes["y"], nodes["y"]["parents"]
    if stated := recipe.get("anchored"):
        if "nominal" in stated:
            return None
        shares = np.array(list(stated["weights"].values())) / sum(stated["weights"].values())
        factors = (stated["worst"] / stated["best"]) ** np.outer(shares, [1, 0.5, 0])
    else:
        factors = 1 - np.array([recipe["noisy_max"]["links"][p] for p in parents])[..., 0]
    given_group = factors @ np.transpose(nodes["c0"]["table"])
    mean = np.prod([given_group[i::10].prod(axis=0) @ nodes["g0"]["table"] for i in range(10)])
    return float(stated["best"] * mean if stated else 1 - mean)


def seconds(nodes: Nodes, work: Callable[[hra.Network], object]) -> float:
    start = time.process_time()
    work(hra.Network({"nodes": nodes}))
    return time.process_time() - start


def wide_nodes() -> bool:
    """Each beside one inference on a network of as many nodes with small tables."""
    evidence, target = {"alarm": "on", "c1": "poor"}, "y=fails"
    works: dict[str, Callable[[hra.Network], object]] = {
        "Beliefs": lambda network: network.infer(evidence),
        "Diagnosis": lambda network: network.diagnose(evidence | {"y": "fails"}),
        "Sensitivity": lambda network: network.sensitivity(target, evidence).to_dict(),
        "Uncertainty": lambda network: network.uncertainty(target, evidence),
    }
    # The libraries are loaded before anything is timed.
    seconds(anchored(3), works["Uncertainty"])
    print(f"| Node | Baseline | {' | '.join(works)} | Error | Target |\n{'| --- ' * 8}|")
    is_met = True
    for label, nodes in {
        "Noisy-OR, 200 parents": noisy(200),
        "Noisy-MAX of 4 states, 200 parents": noisy(200, 4),
        "Anchored, 30 parents": anchored(30),
        "Anchored with a nominal anchor, 30 parents": anchored(30, has_nominal=True),
    }.items():
        baseline = seconds(ladder(len(nodes)), hra.Network.infer)
        times = [seconds(nodes, work) for work in works.values()]
        found = hra.Network({"nodes": nodes}).infer(targets="y")["y"]["fails"]
        error = abs(found / truth - 1) if (truth := closed_form(nodes)) else None
        cells = [f"{baseline:.2f} s", *(f"{t:.2f} s, {t / baseline:.0f}×" for t in times)]
        cells += ["" if error is None else f"{error:.0e}", f"{MOST_SECONDS} s"]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
        is_met &= max(times) <= MOST_SECONDS and (error or 0) <= MOST_ERROR
    return is_met


def command(folder: Path, nodes: Nodes, name: str, *options: str) -> tuple[float, float]:
    """Its CPU seconds from start to end, and its peak megabytes."""
    lines = (f"  {node}: {json.dumps(stated)}\n" for node, stated in nodes.items())
    (file := folder / "synthetic.yaml").write_text("nodes:\n" + "".join(lines))
    printed = subprocess.check_output([sys.executable, "-c", _MEASURE, name, file, *options])
    used, megabytes = map(float, printed.split())
    return used, megabytes


def improving(nodes: Nodes, target: str, evidence: tuple[str, ...]) -> float:
    """As a multiple of one inference. Both are first calls from Python, and so include planning."""
    network = hra.Network({"nodes": nodes})
    network.findings(evidence)
    start = time.process_time()
    network.infer(evidence)
    inferred = time.process_time()
    network.improvements(target, evidence)
    return (time.process_time() - inferred) / (inferred - start)


def commands(folder: Path) -> bool:
    """Each beside `hra infer` on the same file."""
    eleven = anchored(11)
    for group in range(10):
        del eleven[f"g{group}"]["uncertainty"]
    recipe = eleven["y"]["anchored"]
    nominal = eleven | {"y": eleven["y"] | {"anchored": recipe | {"nominal": 0.003}}}
    r_index, spreads = {"weights": recipe["weights"], "r": 2}, {"weights": "sample size 20"}
    graded = with_effect(
        eleven, ["fails", "late", "succeeds"], r_index=r_index, uncertainty=spreads
    )
    fails, last = ("--target", "y=fails"), ("--target", "n1999=poor")
    jobs = [
        ("`improve`, 2,000 nodes", ladder(2000), ("improve", *last), 3),
        ("The same, with a finding", ladder(2000), ("improve", *last, "-e", "n1500=poor"), 3),
        ("`uncertainty`, 11 parents", eleven, ("uncertainty", *fails), 3),
        ("The same, with a nominal anchor", nominal, ("uncertainty", *fails), 3),
        ("The same, with an R-index table", graded, ("uncertainty", *fails), 3),
        ("`sobol`, 11 parents", eleven, ("sobol", *fails), 8),
        ("`sensitivity`, noisy-OR with 20 parents", noisy(20), ("sensitivity", *fails), 3),
    ]
    print("\n| Command | Measured | Against `hra infer` | Memory | Target |\n" + "| --- " * 5 + "|")
    is_met = True
    for label, nodes, words, most in jobs:
        baseline = command(folder, nodes, "infer")[0]
        used, megabytes = command(folder, nodes, *words)
        target, is_quick = f"{most} s", used <= most
        if words[0] == "improve":
            inferences = improving(nodes, words[2], words[4:])
            target += f", or 20 inferences (it takes {inferences:.1f})"
            is_quick |= inferences <= 20
        cells = f"{used:.1f} s | {used / baseline:.1f}× | {megabytes:,.0f} MB | {target}"
        print(f"| {label} | {cells} |", flush=True)
        is_met &= is_quick and megabytes <= MOST_MEGABYTES
    return is_met


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        is_met = [wide_nodes(), commands(Path(folder))]
    if not all(is_met):
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
