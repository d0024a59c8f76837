"""Synthetic input files, drawn with fixed seeds from `true-network.yaml` and the truth below."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from hra.examples.synthetic import table
from hra.examples.writing import copy_given, write_truth
from hra.network.network import Network
from hra.ratings.taxonomy_files import DEFAULT, read_taxonomy
from hra.study.study import read_network
from networks.model import Array

DESCRIPTION = "Situation awareness: reports, judgments, skin conductance and pupils, to an HEP"

# The factors that go together in the true network.
_GROUPS = (
    ("organization", "training", "teamwork", "procedures", "environment"),
    ("complexity", "available_time", "stress"),
    ("automation", "interface", "attention"),
)
# Of each item of the survey, on its own latent factor. On the others it is 0.
_LOADINGS = (
    {"briefings": 0.8, "read_back": 0.75, "speaking_up": 0.7, "handover": 0.6},
    {"pace": 0.8, "interruptions": 0.7, "staffing": 0.65, "breaks": 0.55},
    {"displays": 0.8, "alarms": 0.75, "labels": 0.65, "lighting": 0.55},
)
# From and until which minute of the recordings each is poor.
_POOR_MINUTES = {"stress": (10, 50), "attention": (15, 25)}

_SEED = 1
_REPORTS, _RESPONDENTS = 400, 250
_GRADES = {"poor": (1, 2), "nominal": (3,), "good": (4, 5)}
_SCALE = ("never", "rarely", "sometimes", "often", "always")
_FAILURES = ("perception", "comprehension", "projection")
# The share of the reports that both raters rate, and of those grades in which one of them slips.
_RATED_TWICE, _SLIPS = 0.1, 0.06
# The deviation of the logarithm of an expert's ratio.
_EXPERT_ERROR = 0.15
_MINUTES, _SAMPLES_A_SECOND = 50, 4
_UNIX_START = 1_700_000_000


def write_inputs(folder: Path) -> None:
    write_chain(folder, [f"EV-{number:03}" for number in range(1, _REPORTS + 1)])
    _write_survey(folder)
    write_truth(folder, groups=_GROUPS, loadings=_LOADINGS, poor_minutes=_POOR_MINUTES)


def write_chain(folder: Path, reports: Sequence[str]) -> None:
    """All that the HEP rests on, with reports of these ids."""
    folder.mkdir(parents=True, exist_ok=True)
    copy_given(__file__, folder)
    truth = read_network(folder / "true-network.yaml")
    _write_reports(folder, truth, reports)
    _write_comparisons(folder, truth)
    _write_skin_conductance(folder, *_POOR_MINUTES["stress"])
    _write_pupil(folder, *_POOR_MINUTES["attention"])


def _random(part: str) -> np.random.Generator:
    """Each part has its own stream, so that the number of reports moves no other file."""
    return np.random.default_rng([_SEED, *part.encode()])


def _write(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    heading, *others = rows
    table(path, ",".join(map(str, heading)), others)


def _write_reports(folder: Path, truth: Network, ids: Sequence[str]) -> None:
    """Only runs in which awareness was lost are reported, as at a plant."""
    random, factors = _random("reports"), read_taxonomy(DEFAULT).factors
    states = truth.sample(len(ids), ["sa=lost"], seed=_SEED).columns()
    names = [factor.id for factor in factors]
    heading = ["id", "failure", *names, *(f"{name} quotation" for name in names)]
    reports: list[Sequence[object]] = [("id", "date", "title", "text")]
    decisions: list[Sequence[object]] = [("id", "factor", "grade", "reason")]
    sheets: dict[str, list[Sequence[object]]] = {"a": [heading], "b": [heading]}
    for index, id_ in enumerate(ids):
        grades = [int(random.choice(_GRADES[states[name][index]])) for name in names]
        words = [factor.levels[grade - 1] for factor, grade in zip(factors, grades, strict=True)]
        failure = random.choice(_FAILURES)
        day = date(2014, 1, 1) + timedelta(days=int(random.integers(3650)))
        text = " ".join(f"{f.label}: {w.rstrip('.')}." for f, w in zip(factors, words, strict=True))
        reports.append((id_, day, f"A failure of {failure} (synthetic)", text))
        given = {"a": list(grades)}
        if index < _RATED_TWICE * len(ids):
            given["b"] = list(grades)
            for column in np.flatnonzero(random.random(len(names)) < _SLIPS):
                grade = grades[column]
                slip = random.choice([g for g in (grade - 1, grade + 1) if 1 <= g <= 5])
                given[random.choice(["a", "b"])][column] = int(slip)
                decisions.append((id_, names[column], grade, "The report's own words say so."))
        for rater, own in given.items():
            quotes = [w.rstrip(".") if g <= 2 else "" for w, g in zip(words, own, strict=True)]
            sheets[rater].append((id_, failure, *own, *quotes))
    _write(folder / "reports.csv", reports)
    _write(folder / "decisions.csv", decisions)
    for rater, rows in sheets.items():
        _write(folder / f"rater-{rater}.csv", rows)


def _write_comparisons(folder: Path, truth: Network) -> None:
    """Each expert gives the true ratios with an error, on Saaty's scale."""
    random = _random("comparisons")

    def answer(ratio: float) -> str:
        judged = ratio * random.lognormal(0, _EXPERT_ERROR)
        times = min(9, round(max(judged, 1 / judged)))
        return f"1/{times}" if judged < 1 < times else str(times)

    for node, place in (("sa", ""), ("stress", "stress"), ("attention", "attention")):
        weights = truth.weights(node)
        items = list(weights)
        for expert in "abc":
            rows = [
                [a, *[""] * row, 1, *(answer(weights[a] / weights[b]) for b in items[row + 1 :])]
                for row, a in enumerate(items)
            ]
            _write(folder / place / f"expert-{expert}.csv", [["", *items], *rows])


def _write_survey(folder: Path) -> None:
    random, answers = _random("survey"), {}
    for loadings in _LOADINGS:
        latent = random.normal(size=_RESPONDENTS)
        for item, loading in loadings.items():
            opinion = loading * latent + random.normal(0, np.sqrt(1 - loading**2), _RESPONDENTS)
            answers[item] = 1 + np.digitize(opinion, [-1.3, -0.45, 0.45, 1.3])
    ids = [f"synthetic-{number}" for number in range(1, _RESPONDENTS + 1)]
    _write(folder / "survey.csv", [["id", *answers], *zip(ids, *answers.values(), strict=True)])
    # The same survey as a form exports it, and as a paper prints it.
    worded = [[_SCALE[answer - 1] for answer in column] for column in answers.values()]
    _write(folder / "forms.csv", [["id", *answers], *zip(ids, *worded, strict=True)])
    matrix = np.corrcoef(list(answers.values())).round(3)
    _write(folder / "correlations.csv", [["", *answers], *zip(answers, *matrix, strict=True)])


def _episode(start: float, end: float) -> tuple[Array, Array]:
    """The seconds of a recording, and a curve that is 1 between those minutes and 0 outside."""
    seconds = np.arange(_MINUTES * 60 * _SAMPLES_A_SECOND) / _SAMPLES_A_SECOND
    return seconds, np.interp(seconds / 60, [start, start + 0.5, end - 0.5, end], [0, 1, 1, 0])


def _write_skin_conductance(folder: Path, start: float, end: float) -> None:
    """As an E4 writes it. Stress raises the level by 60%, with more and larger responses."""
    random, (seconds, stress) = _random("skin"), _episode(start, end)
    responses_a_minute = 2 + 8 * stress
    is_onset = random.random(len(seconds)) < responses_a_minute / 60 / _SAMPLES_A_SECOND
    onsets = is_onset * (1 + 2 * stress)
    since = seconds[seconds < 30]
    response = 0.15 * (np.exp(-since / 4) - np.exp(-since / 0.75))
    level = 2 * (1 + 0.6 * stress) + np.convolve(onsets, response)[: len(seconds)]
    microsiemens = (level + random.normal(0, 0.005, len(seconds))).round(4).tolist()
    _write(folder / "EDA.csv", zip([_UNIX_START, _SAMPLES_A_SECOND, *microsiemens]))


def _write_pupil(folder: Path, start: float, end: float) -> None:
    """In a lapse the pupil is 12% narrower and half as lively. A blink is an empty cell."""
    random, (seconds, lapse) = _random("pupil"), _episode(start, end)
    sizes = 4 * (1 - 0.12 * lapse) + (1 - 0.5 * lapse) * random.normal(0, 0.05, len(seconds))
    blinks = random.random(len(seconds)) < 0.25 / _SAMPLES_A_SECOND
    cells = np.where(blinks, "", sizes.round(3).astype(str)).tolist()
    rows = zip(seconds.tolist(), cells, strict=True)
    _write(folder / "pupil.csv", [("time (s)", "pupil diameter (mm)"), *rows])
