"""Logs and an experiment, after the paper on an influence diagram with an HMM and TD3 agents."""

from pathlib import Path

import numpy as np

from hra.base.files import write_file
from hra.examples import synthetic
from hra.examples.writing import copy_given, true_heps, write_marked, write_truth
from hra.support.logs import log_text
from hra.support.simulator import Simulator
from hra.tables.workbook_writing import Cell, Worksheet, write_workbook

DESCRIPTION = "Advice on a process, and an HMM of failure"
TRAINING = {
    "generator": "operator-failure",
    "data": "drills.csv",
    "target": "outcome",
    "person": "operator",
}
SEED, OPERATORS, STEPS, PARTICIPANTS = 1, 30, 60, 30
# The mean without support, what support adds, and the deviation between people.
MEASURES = {
    "workload": (4.6, -1.0, 0.8),
    "awareness": (18.0, 5.0, 4.5),
    "response seconds": (150.0, -45.0, 35.0),
    "pupil": (3.6, 0.0, 0.4),
}


def _write_experiment(path: Path, random: np.random.Generator) -> None:
    means, effects, deviations = np.array(list(MEASURES.values())).T
    rows: list[list[Cell]] = []
    for number in range(2 * PARTICIPANTS):
        is_supported = number >= PARTICIPANTS
        values = random.normal(means + effects * is_supported, deviations).round(2)
        rows.append([f"P{number + 1}", "with" if is_supported else "without", *values.tolist()])
    write_workbook(path, [Worksheet("synthetic", ("participant", "support", *MEASURES), rows)])


def write_inputs(folder: Path) -> None:
    copy_given(__file__, folder)
    random, signals = np.random.default_rng(SEED + 1), synthetic.PROCESS_SIGNALS
    drills = synthetic.process_rows(OPERATORS, STEPS, SEED)
    write_marked(folder / "drills.csv", f"operator,outcome,time,{signals}", drills)
    upset = synthetic.process_run(random, STEPS, fails=True)
    write_marked(folder / "upset.csv", f"time,{signals}", upset)
    _write_experiment(folder / "experiment.xlsx", random)
    simulator = Simulator()
    run = simulator.simulate("temperature-control", SEED)
    write_file(
        folder / "console.csv", log_text(simulator.process, run.moments).encode(), replace=True
    )
    write_truth(
        folder,
        statement="In the upset the operator loses hold of the process after "
        f"{10 * synthetic.LOSING_STEP} s, and fails. In the experiment, support lowers the "
        "workload and the time to respond, raises awareness, and does nothing to the pupil.",
        loses_hold_at=10 * synthetic.LOSING_STEP,
        differences={name: effect for name, (_, effect, _) in MEASURES.items()},
        heps=true_heps(folder, [{"failure": 1}] * 10),
    )
