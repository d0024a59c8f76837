"""Synthetic events whose HEPs come from copies of the demo's network, with their bands.

Each command is timed from start to end, beside `hra failures list` on as many cited values.

Run it with: python -m benchmarks.network_events [NETWORKS EVENTS]
"""

import json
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


def event(draw: random.Random, network: str) -> dict[str, Any]:
    """No two have the same findings."""
    node = draw.choice(["stress", "attention"])
    evidence: dict[str, Any] = {f"{node}@{draw.randrange(10)}": [draw.random(), 0.3, 0.2]}
    if draw.random() < 0.5:
        evidence[draw.choice(["training", "complexity"])] = draw.choice(["poor", "good"])
    return {
        "network": network,
        "node": "sa",
        "slice": draw.randrange(10),
        "evidence": evidence,
        "fails": {"lost": 0.1, "kept": 0.001},
        "fails_source": "synthetic",
    }


def imported(study: Path, events: dict[str, Any]) -> float:
    (file := study.with_suffix(".yaml")).write_text(json.dumps({"events": events}, indent=1))
    return fastest(partial(run, "failures", "import", study, file), 1)


def main(networks: int = NETWORKS, count: int = EVENTS) -> int:
    draw, ids = random.Random(5), [f"HFE-{number}" for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HRA_STATE"] = folder
        plain = Path(folder, "plain.hra")
        with hra.build_demo(folder) as demo:
            study, names = demo.path, demo.networks.names()
        shutil.copy(study, plain)
        with hra.open_study(study) as opened:
            for number in range(1, networks):
                names.append(f"copy {number}")
                opened.networks.copy(names[-1], names[0])
        imported(plain, {id_: {"value": 0.01, "source": "synthetic"} for id_ in ids})
        baseline = fastest(partial(run, "failures", "list", plain), 3)
        print(f"failures list, of {count:,} cited values: {baseline:.2f} s")
        first = imported(study, {id_: event(draw, draw.choice(names)) for id_ in ids})
        print(f"The import, which draws every band: {first:.1f} s, {first / baseline:.1f}×")
        seconds = {}
        for words, further, runs in (
            ("failures list", [], 3),
            ("status", [], 1),
            ("failures show", [ids[0]], 1),
            ("failures why", [ids[0]], 1),
            ("failures importance", [], 1),
            ("check", [], 1),
        ):
            seconds[words] = fastest(partial(run, *words.split(), study, *further), runs)
            print(f"{words}: {seconds[words]:.2f} s, {seconds[words] / baseline:.1f}×")
    target = TARGET_SECONDS * max(1, count / EVENTS)
    is_met = seconds["failures list"] <= target
    print(f"The target for failures list, {target:g} s, is {'met' if is_met else 'MISSED'}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
