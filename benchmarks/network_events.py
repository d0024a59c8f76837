"""Synthetic events whose HEPs come from copies of the demo's network, with their bands.

Each command is timed from start to end, beside `hra failures list` on as many cited values.

Run it with: python -m benchmarks.network_events [NETWORKS EVENTS]
"""

import json
import math
import os
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import hra
from benchmarks.notebook import run
from benchmarks.peers import fastest

NETWORKS, EVENTS, TARGET_SECONDS = 20, 300, 3.0


def event(draw: random.Random, network: str, on_any_node: bool) -> dict[str, Any]:
    """No two have the same findings. Those are on stress at the start, or `on_any_node`."""
    node = f"{draw.choice(['stress', 'attention'])}@{draw.randrange(10)}"
    evidence: dict[str, Any] = {node if on_any_node else "stress@0": [draw.random(), 0.3, 0.2]}
    if on_any_node and draw.random() < 0.5:
        evidence[draw.choice(["training", "complexity"])] = draw.choice(["poor", "good"])
    return {
        "network": network,
        "node": "sa",
        "slice": draw.randrange(10),
        "evidence": evidence,
        "fails": {"lost": 0.1, "kept": 0.001},
        "fails_source": "synthetic",
    }


def with_events(study: Path, name: str, events: dict[str, Any]) -> Path:
    shutil.copy(study, copy := study.with_stem(name))
    (file := copy.with_suffix(".yaml")).write_text(json.dumps({"events": events}, indent=1))
    run("failures", "import", copy, file)
    return copy


def main(networks: int = NETWORKS, count: int = EVENTS) -> int:
    draw, ids = random.Random(5), [f"HFE-{number}" for number in range(count)]
    target, misses = TARGET_SECONDS * max(1, count / EVENTS), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HRA_STATE"] = folder
        with hra.build_demo(folder) as demo:
            base, names = demo.path, demo.networks.names()
            for number in range(1, networks):
                names.append(f"copy {number}")
                demo.networks.copy(names[-1], names[0])
        cited = {id_: {"value": 0.01, "source": "synthetic"} for id_ in ids}
        baseline = fastest(partial(run, "failures", "list", with_events(base, "cited", cited)), 3)
        print(f"failures list, of {count:,} cited values: {baseline:.2f} s")

        def timed(label: str, *words: str | Path, runs: int = 1, target: float = math.inf) -> bool:
            seconds = fastest(partial(run, *words), runs)
            missed = f", which MISSES {target:g} s" if seconds > target else ""
            print(f"  {label}: {seconds:.2f} s, {seconds / baseline:.1f}×{missed}")
            return bool(missed)

        for name, on_any_node in (("one node", False), ("any node", True)):
            print(f"Findings on {name}")
            events = {id_: event(draw, draw.choice(names), on_any_node) for id_ in ids}
            listed = "failures", "list", (study := with_events(base, name, events))
            os.environ["HRA_CACHE"] = "off"
            misses += timed("failures list, with nothing kept", *listed, target=target)
            del os.environ["HRA_CACHE"]
            misses += timed("failures list, after the import", *listed, runs=3, target=target)
        timed("status", "status", study)
        timed("failures show", "failures", "show", study, ids[0])
        timed("failures why", "failures", "why", study, ids[0])
        timed("check", "check", study)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
