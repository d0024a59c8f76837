"""Seeded data with a known truth, which the examples, the benchmarks and the tests share."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hra.base.files import write_file

Row = list[Any]

RISK_LEVELS = ("I", "II", "III", "IV")
OPERATING_SIGNALS = "rod,level,pump,injection,power"
# The power, and the share of steps in which a fresh and a tired operator move the rods.
SCENARIOS = {"start-up": (20, (0.2, 0.6)), "accident": (80, (0.6, 0.2))}
PROCESS_SIGNALS = "pressure,alarms,switches,screens,noise"
# Their means while all is calm, in an upset, and once the operator has lost hold of it.
PROCESS_MEANS = np.array([[0, 0, 0, 0, 0], [3, 2, 0, 1, 0], [3, 5, 4, 1, 0]])
UPSET_STEP, LOSING_STEP = 15, 35


def table(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    csv.writer(stream := io.StringIO()).writerows([header.split(","), *rows])
    return write_file(path, stream.getvalue().encode(), replace=True)


def risk_levels(random: Generator, factors: NDArray[np.int64]) -> list[str]:
    """Four levels from the first three factors, two of which act only together."""
    together = (factors[:, 1] - 3) * (factors[:, 2] - 3) / 2
    risk = factors[:, 0] + together + random.normal(0, 0.3, len(factors))
    return [RISK_LEVELS[level] for level in np.searchsorted([2, 3, 4], risk)]


def survey_rows(people: int, seed: int) -> Iterator[Row]:
    """Each worker's eight answers from 1 to 5, and their risk level."""
    random = np.random.default_rng(seed)
    factors = random.integers(1, 6, (people, 8))
    for number, level in enumerate(risk_levels(random, factors)):
        yield [f"w{number}", *factors[number], level]


def operating_run(random: Generator, steps: Iterable[tuple[str, bool]]) -> Iterator[Row]:
    """The time and the signals, for steps of 5 s that each have a scenario and may be tired."""
    rod = 50.0
    for step, (scenario, tired) in enumerate(steps):
        power, moving = SCENARIOS[scenario]
        if step:
            rod += (random.random() < moving[tired]) * random.normal()
        yield [5 * step, rod, *random.normal([60, 100, 5, power], 2)]


def operating_rows(people: int, minutes: int, seed: int) -> Iterator[Row]:
    """All tire halfway through. They then move the rods more at start-up, less in an accident."""
    random = np.random.default_rng(seed)
    for person in range(people):
        for scenario in SCENARIOS:
            steps = [(scenario, step >= 6 * minutes) for step in range(12 * minutes)]
            for (_, tired), row in zip(steps, operating_run(random, steps), strict=True):
                yield [f"p{person}", scenario, "fatigued" if tired else "normal", *row]


def process_run(random: Generator, length: int, fails: bool) -> Iterator[Row]:
    """The time and the signals, for steps of 10 s."""
    for step in range(length):
        state = (step >= UPSET_STEP) + (step >= LOSING_STEP and fails)
        yield [10 * step, *random.normal(PROCESS_MEANS[state])]


def process_rows(people: int, length: int, seed: int) -> Iterator[Row]:
    """All meet an upset. Every other operator loses hold of it, and fails at the end."""
    random = np.random.default_rng(seed)
    for person in range(people):
        fails = bool(person % 2)
        for row in process_run(random, length, fails):
            yield [f"p{person}", "failure" if fails else "success", *row]
