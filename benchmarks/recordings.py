"""Synthetic data with a known truth, and labels for the corpus's recordings."""

from datetime import datetime, timedelta

import numpy as np
from python_calamine import CalamineWorkbook

from hra.examples import synthetic
from hra.examples.synthetic import table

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


def survey(path, people=200, seed=0):
    return table(path, "worker,a,b,c,d,e,f,g,h,risk", synthetic.survey_rows(people, seed))


def operating_logs(path, people=10, minutes=8, seed=0):
    header = f"operator,scenario,state,time,{synthetic.OPERATING_SIGNALS}"
    return table(path, header, synthetic.operating_rows(people, minutes, seed))


def process_logs(path, people=20, length=60, seed=0):
    header = f"operator,outcome,time,{synthetic.PROCESS_SIGNALS}"
    return table(path, header, synthetic.process_rows(people, length, seed))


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
