"""Synthetic data with a known truth, and labels for the corpus's recordings."""

import csv
from datetime import datetime, timedelta

import numpy as np
from python_calamine import CalamineWorkbook

PLANT_COLUMNS = {
    "rod": "RHRD",
    "level": "LVPZ",
    "pump": "WRCA",
    "injection": "WHPI",
    "power": "PWR",
}
SART_ITEMS = (
    "instability,variability,complexity,arousal,spare capacity,concentration,"
    "division of attention,quantity,quality,familiarity"
)


def table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


def survey(path, people=200, seed=0):
    """Four risk levels from three of eight factors, two of which act only together."""
    random = np.random.default_rng(seed)
    factors = random.integers(1, 6, (people, 8))
    risk = (
        factors[:, 0]
        + (factors[:, 1] - 3) * (factors[:, 2] - 3) / 2
        + random.normal(0, 0.3, people)
    )
    levels = np.array(["I", "II", "III", "IV"])[np.searchsorted([2, 3, 4], risk)]
    rows = (
        [f"w{n}", *answers, level]
        for n, (answers, level) in enumerate(zip(factors, levels, strict=True))
    )
    return table(path, "worker,a,b,c,d,e,f,g,h,risk", rows)


def operating_logs(path, people=10, minutes=8, seed=0):
    """The tired move the rods more at start-up, and less in an accident."""
    random, rows = np.random.default_rng(seed), []
    for person in range(people):
        for scenario, power, moving in (("start-up", 20, (0.2, 0.6)), ("accident", 80, (0.6, 0.2))):
            for step in range(12 * minutes):
                tired = step >= 6 * minutes
                rod = (
                    50
                    if not step
                    else rows[-1][4] + (random.random() < moving[tired]) * random.normal()
                )
                others = random.normal([60, 100, 5, power], 2)
                rows.append(
                    [f"p{person}", scenario, ("normal", "fatigued")[tired], 5 * step, rod, *others]
                )
    return table(path, "operator,scenario,state,time,rod,level,pump,injection,power", rows)


def process_logs(path, people=20, length=60, seed=0):
    """All meet an upset. Every other operator loses hold of it at step 35, and fails at the end."""
    random, rows = np.random.default_rng(seed), []
    means = np.array([[0, 0, 0, 0, 0], [3, 2, 0, 1, 0], [3, 5, 4, 1, 0]])
    for person in range(people):
        for step in range(length):
            state = (step >= 15) + (step >= 35 and person % 2)
            rows.append(
                [
                    f"p{person}",
                    ("success", "failure")[person % 2],
                    10 * step,
                    *random.normal(means[state]),
                ]
            )
    return table(path, "operator,outcome,time,pressure,alarms,switches,screens,noise", rows)


def sart_runs(path, people=20, length=10, seed=0):
    """Stress returns towards a level that training sets, and both move the items."""
    random, rows = np.random.default_rng(seed), []
    for person in range(people):
        training, stress = random.uniform(0, 1), random.uniform(0, 3)
        for step in range(length):
            means = [2 + 1.5 * stress] * 3 + [5 - stress] * 4 + [2 + 4 * training] * 3
            items = random.normal(means, 0.5).round().clip(1, 7)
            rows.append(
                [f"p{person}", step, training, stress, *items, items[3:].sum() - items[:3].sum()]
            )
            stress = 0.6 * stress + 0.4 * (1 - training) + random.normal(0, 0.03)
    return table(path, f"person,slice,training,stress,{SART_ITEMS},SART index", rows)


def pupil_runs(path, people=8, seconds=60, seed=0):
    """Halfway through, attention lapses and the pupil narrows by 4%. There is a blink every 4 s."""
    random, rows, time = np.random.default_rng(seed), [], np.arange(20 * seconds) / 20
    for person in range(people):
        lapsed = time >= seconds / 2
        drift = random.normal(0, 0.002, len(time)).cumsum() + random.normal(0, 0.01, len(time))
        size = np.where(time % 4 < 0.2, 0, random.uniform(3, 5) * (1 - 0.04 * lapsed + drift))
        rows += zip(
            [f"p{person}"] * len(time), np.where(lapsed, "poor", "good"), time, size, strict=True
        )
    return table(path, "person,attention,time,pupil", rows)


def stress_phases(path, corpus):
    """A list of the E4 recordings' phases, from the experimenters' own log of times."""
    folder, rows = corpus / "signals/empatica-e4", []
    book = CalamineWorkbook.from_path(folder / "Time_logs.xlsx")
    phases, _, *people = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    for row in (person for person in people if (folder / person[0] / "EDA.csv").exists()):
        day = next(cell for cell in reversed(row) if hasattr(cell, "year"))
        for column, phase in enumerate(phases):
            if phase in ("Stroop Test", "Interview", "Hyperventilation", "Relax"):
                times = [datetime.combine(day, clock) for clock in row[column : column + 2]]
                # The log has afternoons on a clock of twelve hours.
                times = [
                    (moment + timedelta(hours=12 if moment.hour < 8 else 0)).isoformat()
                    for moment in times
                ]
                rows.append(
                    [
                        folder / row[0] / "EDA.csv",
                        row[0],
                        *times,
                        "relaxed" if phase == "Relax" else "stressed",
                    ]
                )
    return table(path, "recording,person,start,end,phase", rows)
