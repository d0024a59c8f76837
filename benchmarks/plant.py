"""A synthetic plant's study, at any scale. Its names are those of the examples in `--help`."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import hra

ACTIONS, PARTS, COMBINATIONS, CUT_SETS = 300, 1_000, 200, 20_000
REPORTS, SINGLE_GRADES, NETWORKS = 2_000, 1_000, 2
RATERS = ("rater-a", "rater-b")
_WORDS_IN_A_REPORT = 190
_SYLLABLES = [first + second for first in "bdklmprstv" for second in "aeiou"]


def write_rows(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    return path


def write_psa(
    folder: Path, actions: Sequence[str], parts: int, combinations: int, cut_sets: int
) -> list[tuple[str, ...]]:
    """A third of the cut sets have no action, a third one, and a third a combination."""
    draw = random.Random(2)
    hardware = [f"SYS-MDP-{number:05}" for number in range(parts)]
    found: dict[tuple[str, ...], None] = {}
    while len(found) < combinations:
        found[tuple(sorted(draw.sample(actions, draw.choice([2, 2, 3]))))] = None
    groups = list(found)

    def cut_set() -> str:
        errors = draw.choice([(), (draw.choice(actions),), draw.choice(groups)])
        return " * ".join(["IE-LOOP", *sorted(draw.sample(hardware, 2)), *errors])

    listed = " +\n".join(dict.fromkeys(cut_set() for _ in range(cut_sets)))
    (folder / "P.ESC").write_text(f"P, CD,RANDOM/CD\n=\n{listed} .\n^EOS\n")
    with (folder / "P.BEI").open("w") as lines:
        lines.write("P=\n")
        for name in ("IE-LOOP", *hardware, *actions):
            figure = f"{10 ** draw.uniform(-4, -2):.3E}"
            lines.write(f"{name}, 1, , , 0, {figure}, 0, 0, 0, , , 0, {figure}, Y, RANDOM, CD, P\n")
    stresses = ["high: alarms", "extreme: a release"]
    rows = [
        [name, "A synthetic action", "after", 5, draw.choice(stresses), "moderate: two faults"]
        for name in actions
    ]
    heading = ["id", "description", "type", "error_factor", "action_stress", "diagnosis_complexity"]
    write_rows(folder / "events.csv", [heading, *rows])
    return groups


def report_ids(scale: float) -> list[str]:
    return [f"EV-{number:03}" for number in range(int(REPORTS * scale))]


def synthetic_texts(count: int, seed: int) -> list[str]:
    """Made-up words, as unequally common as real ones."""
    draw = random.Random(seed)
    vocabulary = ["".join(draw.choices(_SYLLABLES, k=draw.randint(1, 4))) for _ in range(8_000)]
    words = draw.choices(
        vocabulary, [1 / rank for rank in range(1, 8_001)], k=count * _WORDS_IN_A_REPORT
    )
    starts = range(0, len(words), _WORDS_IN_A_REPORT)
    return [f"Synthetic. {' '.join(words[at : at + _WORDS_IN_A_REPORT])}." for at in starts]


def write_grades(path: Path, ids: Sequence[str], factors: Sequence[str]) -> Path:
    """Two traits lie under the grades of a report, and each rater sees them a little otherwise."""
    truth, own = random.Random(3), random.Random(path.stem)

    def grades() -> list[int]:
        traits = [truth.gauss(0, 1), truth.gauss(0, 1)]
        levels = [3 + traits[index % 2] + truth.gauss(0, 0.7) for index in range(len(factors))]
        return [min(5, max(1, round(level + own.gauss(0, 0.15)))) for level in levels]

    return write_rows(path, [["id", *factors], *([id_, *grades()] for id_ in ids)])


def build_plant(path: Path, scale: float) -> None:
    """Its input files are left beside it."""
    folder, draw = path.parent, random.Random(4)
    others = (f"SYS-XHE-{number:04}" for number in range(int(ACTIONS * scale) - 2))
    sizes = (int(size * scale) for size in (PARTS, COMBINATIONS, CUT_SETS))
    combinations = write_psa(folder, ["HFE-1", "HFE-2", *others], *sizes)
    ids = report_ids(scale)
    with hra.create_study(path, author="benchmark", title="A synthetic plant") as study:
        for number in range(max(1, int(NETWORKS * scale))):
            study.networks.import_template("situation-awareness", name=f"net{number}")
        study.failures.import_files(folder / "events.csv")
        study.failures.import_files(folder / "P.BEI", folder / "P.ESC")
        study.psa.assess_each(combinations, "low", "synthetic")
        study.reports.add(
            [
                hra.Report(id=id_, date=f"{draw.randint(2000, 2024)}-03-01", text=t, synthetic=True)
                for id_, t in zip(ids, synthetic_texts(len(ids), seed=5), strict=True)
            ]
        )
        for rater in RATERS:
            grades = write_grades(folder / f"{rater}.csv", ids, study.ratings.taxonomy.ids)
            study.ratings.import_table(grades, rater=rater)
        for id_ in ids[: int(SINGLE_GRADES * scale)]:
            study.ratings.rate(id_, "training", draw.randint(1, 5), rater="rater-c")
