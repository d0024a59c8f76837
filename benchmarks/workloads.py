"""The models and cases that are timed. All cases are seeded and synthetic."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from numpy.random import default_rng

import hra

Pattern = Literal["leaves", "likelihoods", "any nodes"]
# These also have targets for the first call and for derivatives, and are compared with pgmpy.
MAIN_MODELS = ("alarm", "hepar2", "win95pts")


@dataclass(frozen=True)
class Workload:
    name: str
    network: hra.Network
    evidence: dict[str, Any]
    targets: list[str]

    @property
    def count(self) -> int:
        return len(next(iter(self.evidence.values())))

    def case(self, row: int) -> dict[str, Any]:
        cells = {node: column[row] for node, column in self.evidence.items()}
        return {node: c if isinstance(c, str) else c.tolist() for node, c in cells.items()}


def corpus() -> Path | None:
    folder = os.environ.get("HRA_CORPUS")
    return Path(folder) if folder and Path(folder).is_dir() else None


def awareness_model() -> hra.Network:
    """The corpus's benchmark file, or else the template, which has the same structure."""
    if folder := corpus():
        return hra.read_network(folder / ".." / "bench" / "situation_awareness.xdsl")
    return hra.template("situation-awareness")


def awareness(count: int = 10_000) -> Workload:
    rng, slices = default_rng(1), range(10)
    nodes = (f"{node}@{t}" for node in ("stress", "attention") for t in slices)
    evidence = {node: rng.uniform(0.01, 1, (count, 3)) for node in nodes}
    return Workload("situation awareness", awareness_model(), evidence, [f"sa@{t}" for t in slices])


def static_models(folder: Path) -> list[str]:
    return sorted(path.stem for path in (folder / "models" / "bif").glob("*.bif"))


def static(folder: Path, name: str, pattern: Pattern = "leaves", count: int = 2000) -> Workload:
    """Cases drawn from the network itself, with up to ten of its leaves observed.

    Or else a random likelihood on each of those leaves, or a fifth of all nodes observed.
    """
    network, rng = hra.read_network(folder / "models" / "bif" / f"{name}.bif"), default_rng(1)
    nodes = list(network.nodes)
    parents = {parent for node in network.nodes.values() for parent in node.parents}
    observed = [node for node in nodes if node not in parents][:10]
    if pattern == "any nodes":
        observed = [nodes[i] for i in sorted(rng.permutation(len(nodes))[: -(-len(nodes) // 5)])]
    evidence: dict[str, Any]
    if pattern == "likelihoods":
        sizes = {node: len(network.nodes[node].states) for node in observed}
        evidence = {node: rng.uniform(0.01, 1, (count, size)) for node, size in sizes.items()}
    else:
        drawn = network.sample(count, seed=1).columns()
        evidence = {node: drawn[node] for node in observed}
    return Workload(name, network, evidence, nodes)
