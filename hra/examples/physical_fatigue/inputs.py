"""Features from wearables, after the paper on a fuzzy classifier over principal components."""

from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist

import numpy as np

from hra.examples.synthetic import Row
from hra.examples.writing import copy_given, true_heps, write_marked, write_truth

DESCRIPTION = "Fatigue from wearables, by PCA and fuzzy zones"
SEED, PEOPLE, READINGS, SECONDS = 1, 20, 20, 600
# A rested mean and a unit; then, in units, what fatigue adds and what a heavier load adds.
FEATURES = {
    "heart rate": (95, 6, 1.2, 0.8),
    "trunk bend": (30, 4, 1.0, 0.3),
    "step time": (0.9, 0.05, 1.0, 0.2),
    "wrist jerk": (12, 1.5, -0.9, 0.9),
    "hip acceleration": (3, 0.3, -0.6, 0.9),
    "ankle acceleration": (6, 0.6, 0, 1.0),
}
MEANS, UNITS, FATIGUE, LOAD = np.array(list(FEATURES.values())).T
# In units: how people differ, and how one reading differs from the next.
OFFSET, NOISE = 0.5, 0.8
SHIFT = ["rested"] * 3 + ["tired"] * 2
READINGS_IN_A_SLICE = 6


def _readings(random: np.random.Generator, tired: list[bool]) -> Iterator[Row]:
    own = random.normal(0, OFFSET, len(FEATURES))
    for number, is_tired in enumerate(tired):
        units = random.normal(own + FATIGUE * is_tired + LOAD * random.normal(), NOISE)
        yield [SECONDS * number, *(MEANS + UNITS * units)]


def _best_auc(variance: float) -> float:
    """Of two normals with one covariance, from their Mahalanobis distance."""
    covariance = np.outer(LOAD, LOAD) + variance * np.eye(len(FEATURES))
    return NormalDist().cdf(np.sqrt(FATIGUE @ np.linalg.solve(covariance, FATIGUE) / 2))


def write_inputs(folder: Path) -> None:
    copy_given(__file__, folder)
    random, features, rows = np.random.default_rng(SEED), ",".join(FEATURES), []
    for person in range(PEOPLE):
        onset = random.integers(7, 14)
        tired = [bool(number >= onset) for number in range(READINGS)]
        for is_tired, row in zip(tired, _readings(random, tired), strict=True):
            rows.append([f"P{person + 1}", "fatigue" if is_tired else "notfatigue", *row])
    write_marked(folder / "wearables.csv", f"subject,state,time,{features}", rows)
    shift = [state == "tired" for state in SHIFT for _ in range(READINGS_IN_A_SLICE)]
    write_marked(folder / "shift.csv", f"time,{features}", _readings(random, shift))
    write_truth(
        folder,
        statement="Fatigue moves five of six features. The weight of each load moves all six, and "
        "each person has an offset of their own. The worker of the shift is tired in the last two "
        "of five hours.",
        best_auc=_best_auc(NOISE**2 + OFFSET**2),
        best_auc_without_offsets=_best_auc(NOISE**2),
        states=SHIFT,
        heps=true_heps(folder, [{state: 1} for state in SHIFT]),
    )
