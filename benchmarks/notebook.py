"""A register in which every event has three worksheets, beside one of cited values.

Run it with: python -m benchmarks.notebook [TIMES]
"""

import json
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import hra
from benchmarks.peers import fastest

EVENTS, ACTIVITIES = 100, 500
HRA = Path(sys.executable).with_name("hra")
WHY = {"reason": "synthetic"}


def worked_event(draw: random.Random) -> dict[str, Any]:
    """In one event of three, the factor of record follows a node."""
    stress: dict[str, Any] = {"level": draw.choice(["high", "extreme"])}
    if draw.random() < 1 / 3:
        levels = {"poor": "extreme", "nominal": "high", "good": "nominal"}
        stress = {"node": f"stress@{draw.randrange(10)}", "levels": levels}
    conditions = {n: {"share": draw.random(), **WHY} for n in draw.sample(range(10, 39), 3)}
    attributes = {"SF3": {"level": draw.randint(1, 3), **WHY}, "MF2": WHY}
    steps = [
        {"what": f"Step {n}", "minutes": draw.randint(1, 3), "source": "synthetic"}
        for n in range(8)
    ]
    return {
        "method": "spar_h",
        "spar_h": {"action": {"stress": stress | WHY}},
        "heart": {"task": "F", "conditions": conditions, **WHY},
        "idheas_eca": {
            "tasks": [{"name": "It", "modes": {"understanding": {"attributes": attributes}}}]
        },
        "task_analysis": steps,
        "timeline": {
            k: {"minutes": m, "source": "synthetic"} for k, m in (("window", 60), ("delay", 5))
        },
    }


def run(*words: str | Path) -> None:
    ran = subprocess.run([HRA, *words], capture_output=True, check=False)
    if ran.returncode > 1:
        raise RuntimeError(ran.stderr.decode())


def build(study: Path, events: dict[str, Any]) -> float:
    with hra.create_study(study, author="benchmark") as created:
        created.networks.import_template("situation-awareness")
    (file := study.with_suffix(".yaml")).write_text(json.dumps({"events": events}, indent=1))
    return fastest(partial(run, "failures", "import", study, file), 1)


def main(times: int) -> None:
    draw, ids = random.Random(3), [f"HFE-{number}" for number in range(EVENTS * times)]
    with tempfile.TemporaryDirectory() as name:
        plain, study, table = (Path(name) / file for file in ("plain.hra", "plant.hra", "list.csv"))
        build(plain, {id_: {"value": 0.01, "source": "synthetic"} for id_ in ids})
        baseline = fastest(partial(run, "failures", "list", plain), 3)
        print(f"failures list, of {len(ids):,} cited values: {baseline:.2f} s")
        print(f"The import: {build(study, {id_: worked_event(draw) for id_ in ids}):.2f} s")
        rows = (f"T-{n},test,A,{'no' if n % 10 == 0 else 'yes'}" for n in range(ACTIVITIES * times))
        table.write_text("\n".join(["id,kind,trains,alarmed", *rows]))
        for words, further, runs in (
            ("failures list", [], 3),
            ("failures show", [ids[0]], 3),
            ("failures consistency", [], 3),
            ("methods values", [], 3),
            ("activities import", [str(table)], 1),
            ("activities screen", ["R1", "--when", "alarmed=yes", "--reason", "synthetic"], 1),
            ("activities make-events", ["--value", "0.03", "--source", "synthetic"], 1),
        ):
            seconds = fastest(partial(run, *words.split(), study, *further), runs)
            print(f"{words}: {seconds:.2f} s, {seconds / baseline:.1f}×")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
