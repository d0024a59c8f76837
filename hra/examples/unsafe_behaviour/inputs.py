"""A survey of construction workers, after the paper on harmony search with a BP network."""

from pathlib import Path

import numpy as np

from hra.examples import synthetic
from hra.examples.writing import copy_given, true_heps, write_marked, write_truth

DESCRIPTION = "Workers' risk levels from a survey, by HS-BP"
SEED, PEOPLE, CREW = 1, 240, 40
CAUSES = ("risk taking", "time pressure", "peer influence")
FACTORS = (*CAUSES, "age band", "schooling", "noise", "pay", "commute")


def write_inputs(folder: Path) -> None:
    copy_given(__file__, folder)
    header = f"worker,{','.join(FACTORS)}"
    write_marked(folder / "survey.csv", f"{header},risk", synthetic.survey_rows(PEOPLE, SEED))
    random = np.random.default_rng(SEED + 1)
    answers = random.integers(1, 6, (CREW, len(FACTORS)))
    answers[:, 0] = random.integers(3, 6, CREW)
    write_marked(folder / "crew.csv", header, ([f"c{n}", *row] for n, row in enumerate(answers)))
    levels = synthetic.risk_levels(random, answers)
    shares = {level: levels.count(level) / CREW for level in synthetic.RISK_LEVELS}
    write_truth(
        folder,
        statement="Of eight factors, risk taking raises a worker's risk level by itself. Time "
        "pressure and peer influence act only together, and the other five do nothing. A "
        f"contractor's {CREW} workers take more risks than the {PEOPLE} of the survey.",
        causes=CAUSES,
        shares=shares,
        heps=true_heps(folder, [shares]),
    )
