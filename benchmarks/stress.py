"""Fits the `eda-stress` that is shipped, and tests it on the minutes of people held out.

Run it with: python -m benchmarks.stress CORPUS [--write]
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import hra
import hra.evidence.generators
from benchmarks.recordings import table

SHIPPED = Path(hra.evidence.generators.__file__).with_name("eda_stress.json")
FOLDS = 5
NOTES = (
    "It was trained on laboratory tasks, and on no operator at work: a Stroop test, an interview "
    "and hyperventilation, against the two rests between them. Each person wore an Empatica E4. "
    "A recording must begin at rest: one that begins under steady stress reads as calm.",
    "The recordings and their marks are the Stress-Predict Dataset of Talha Iqbal and others "
    "(copyright 2022, MIT licence), at github.com/italha-d/Stress-Predict-Dataset.",
    "These figures are of single seconds. Its features were chosen on the same people, so they "
    "are a little too high. They leave out the opening rest, which often reads as slight stress. "
    "It lies below the linear model because it never reads a level that stays high as calm.",
)


def phases_of(corpus: Path) -> dict[Path, np.ndarray]:
    """The six marks that start and end the tasks, in seconds, where they are in order."""
    phases = {}
    for folder in sorted(corpus.glob("signals/empatica-e4*/S*")):
        start = float((folder / "EDA.csv").read_text().split()[0])
        marks = np.loadtxt(next(folder.glob("tags*")))[:6] - start
        if marks[0] > 0 and (np.diff(marks) > 0).all():
            phases[folder / "EDA.csv"] = marks
    return phases


def trained(phases: dict[Path, np.ndarray], folder: Path) -> hra.Fitted:
    rows = [
        [path, path.parent.name, marks[n], marks[n + 1], "rest" if n % 2 else "stress"]
        for path, marks in phases.items()
        for n in range(5)
    ]
    listed = table(folder / "stress-predict.csv", "recording,person,start,end,phase", rows)
    return hra.train("eda-stress", listed, "phase", "person", ignore=["level", "deviation"])


def minutes(maker: object, path: Path, marks: np.ndarray, **settings: object) -> list[tuple]:
    """For each whole minute of each phase: whether that is a task, and its likelihood ratio."""
    generated = hra.generate(maker, path, hra.Slicing(seconds=1), settings)
    stress = next(n for n, name in enumerate(generated.classes) if name in ("stress", "poor"))
    logs = np.log(
        [each.likelihood or [np.nan] * len(generated.classes) for each in generated.slices]
    )
    ratios = logs[:, stress] - np.delete(logs, stress, axis=1)[:, -1]
    return [
        (1 - phase % 2, np.nanmean(ratios[start : start + 60]))
        for phase, (first, last) in enumerate(pairwise(marks.astype(int)))
        for start in range(first, last - 59, 60)
    ]


def without_heart_rate(path: Path, folder: Path) -> Path:
    (copy := folder / f"{path.parent.name}_EDA.csv").write_bytes(path.read_bytes())
    return copy


def main(corpus: Path, writes: bool) -> None:
    phases = phases_of(corpus)
    judged: dict[str, list[tuple]] = {"With heart rate": [], "Without": [], "The plain rule": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if writes:
            fitted = trained(phases, folder)
            card = fitted.card.model_copy(update={"notes": (*NOTES, *fitted.card.notes)})
            fitted.model_copy(update={"card": card}).write(SHIPPED, replace=True)
            print(f"Single seconds: AUC {card.metrics['auc']:.3f}, {card.intervals['auc']}")
            return
        for fold in range(FOLDS):
            held = list(phases)[fold::FOLDS]
            fitted = trained({p: marks for p, marks in phases.items() if p not in held}, folder)
            for path in held:
                judged["With heart rate"] += minutes(fitted, path, phases[path])
                judged["Without"] += minutes(fitted, without_heart_rate(path, folder), phases[path])
                judged["The plain rule"] += minutes(
                    "eda-stress", path, phases[path], untrained="yes"
                )
    for what, pairs in judged.items():
        print(f"{what}: AUC {roc_auc_score(*zip(*pairs, strict=True)):.3f}, {len(pairs)} minutes")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--write" in sys.argv)
