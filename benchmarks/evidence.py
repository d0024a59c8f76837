"""Each generator's held-out figure beside the baselines, with its default settings.

Run it with: python -m benchmarks.evidence CORPUS
"""

import sys
import tempfile
import time
from pathlib import Path

import hra
from benchmarks import recordings


def trials(corpus, folder):
    wearable = corpus / "operators/wearable-fatigue/MMH_15p.csv"
    accidents = next((corpus / "operators/industrial-accidents").glob("*.csv"))
    workbook = corpus / "operators/control-room/concatenated_data_zenodo.xlsx"
    yield "pupil-attention", recordings.pupil_runs(folder / "eyes.csv"), "attention", "person", {}
    yield "physical-fatigue", wearable, "fatiguestate", "subject", {}
    yield (
        "physical-fatigue",
        wearable,
        "fatiguestate",
        "subject",
        {"settings": {"choose": "paper"}},
    )
    yield "scikit-learn", wearable, "fatiguestate", "subject", {}
    yield (
        "operation-fatigue",
        corpus / "signals/plant-logs",
        "folder",
        "file",
        {"settings": recordings.PLANT_COLUMNS},
    )
    yield (
        "operation-fatigue",
        recordings.operating_logs(folder / "rods.csv"),
        "state",
        "operator",
        {},
    )
    yield (
        "behaviour-risk",
        accidents,
        "Accident Level",
        "line",
        {"ignore": ["Potential Accident Level"]},
    )
    yield "behaviour-risk", recordings.survey(folder / "survey.csv"), "risk", "worker", {}
    yield (
        "operator-failure",
        recordings.process_logs(folder / "process.csv"),
        "outcome",
        "operator",
        {},
    )
    yield (
        "predictions",
        corpus / "operators/decision-support/data_validation.xlsx",
        "Labels",
        "Participant",
        {
            "ignore": [
                "Recovery_status",
                "Consequence",
                "Overall_performance",
                "AI_vs_human_error",
            ],
            "reading": hra.Reading(where={"Scenario": "3"}),
        },
    )
    yield (
        "sart",
        workbook,
        "SART_index",
        "Participant",
        {"reading": hra.Reading("sart, nasa_tlx"), "ignore": ["Group"]},
    )
    yield "sart", recordings.sart_runs(folder / "sart.csv"), "SART index", "person", {}


def main(corpus, only):
    with tempfile.TemporaryDirectory() as folder:
        for name, data, target, person, options in trials(corpus, Path(folder)):
            if only and name not in only:
                continue
            started = time.perf_counter()
            card = hra.train(name, data, target, person, **options).card
            key = card.headline
            low, high = card.intervals[key]
            print(
                f"{name} | {data.name} | {card.people} | {key} {card.metrics[key]:.2f} ({low:.2f} "
                f"to {high:.2f}) | "
                f"{card.baseline['constant'][key]:.2f} | {card.baseline['linear'][key]:.2f} | "
                f"{time.perf_counter() - started:.0f} s",
                flush=True,
            )
            for exhibit in card.exhibits:
                if not exhibit.plot and any(
                    word in exhibit.caption.lower() for word in ("held out", "same folds")
                ):
                    print(f"    {exhibit.caption}: {exhibit.rows}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
