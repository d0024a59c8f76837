"""Plant logs of operators who tire, after the paper on a random forest with BP networks."""

from pathlib import Path

import numpy as np

from hra.examples import synthetic
from hra.examples.writing import copy_given, true_heps, write_marked, write_truth

DESCRIPTION = "Fatigue from plant logs, by a forest and nets"
TRAINING = {
    "generator": "operation-fatigue",
    "data": "drills.csv",
    "target": "state",
    "person": "operator",
}
SEED, PEOPLE, MINUTES = 1, 16, 10
# The scenario in each quarter of an hour of the shift, and whether the operator is tired.
SHIFT = [("start-up", False)] * 4 + [("start-up", True)] * 2 + [("accident", True)] * 2
STEPS_IN_A_SLICE = 180


def write_inputs(folder: Path) -> None:
    copy_given(__file__, folder)
    signals = synthetic.OPERATING_SIGNALS
    drills = synthetic.operating_rows(PEOPLE, MINUTES, SEED)
    write_marked(folder / "drills.csv", f"operator,scenario,state,time,{signals}", drills)
    steps = [slice_ for slice_ in SHIFT for _ in range(STEPS_IN_A_SLICE)]
    shift = synthetic.operating_run(np.random.default_rng(SEED + 1), steps)
    write_marked(folder / "shift.csv", f"time,{signals}", shift)
    states = ["fatigued" if tired else "normal" for _, tired in SHIFT]
    write_truth(
        folder,
        statement="A tired operator moves the rods in 60% of the steps of a start-up, and in 20% "
        "of those of an accident. For a fresh one it is the other way round, so no one rule fits "
        "both scenarios. The operator of the shift is tired from minute 60, and an accident begins "
        "at minute 90.",
        states=states,
        heps=true_heps(folder, [{state: 1} for state in states]),
    )
