"""Physical fatigue from wearables, through to an HEP. All its data is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import json
import time
from pathlib import Path

import hra

EVENT, STATES = "FLANGE-XHE-TORQUE", {"fatigue": "tired", "notfatigue": "rested"}


def main(folder: Path, file: str = "physical-fatigue.hra") -> None:
    wearables, shift = folder / "wearables.csv", folder / "shift.csv"
    fitted = hra.train("physical-fatigue", wearables, "state", "subject", synthetic=True)
    with hra.create_study(folder / file, "example", "Physical fatigue (synthetic)") as study:
        study.networks.import_file(folder / "model.yaml")
        study.failures.import_files(folder / "events.yaml")
        without = study.failures.get(EVENT).hep
        study.evidence.attach(fitted, shift, "fatigue", None, STATES, name="shift", synthetic=True)
        study.failures.choose_recordings(EVENT, True, "The fitter wore the sensors in this job.")
        study.analyses.record(target="fatigue@4=tired")
        study.describe(
            summary="Six features from wearables make one score, with a normal for the rested and "
            "one for the fatigued. Its fuzzy zones advise a fitter when to rest, and its "
            "likelihoods are evidence in a dynamic network, on which a failure event stands.",
            texts={
                "Scope and assumptions": "One fitter, in five hours of heavy work.",
                "How well the truth was recovered": recovery(folder, study, fitted, without),
            },
        )


def recovery(folder: Path, study: hra.Study, fitted: hra.Fitted, without: float) -> str:
    truth = json.loads((folder / "truth.json").read_bytes())
    beliefs = study.evidence.effect("shift").with_it or ()
    hours = zip(beliefs, truth["states"], strict=True)
    low, high = fitted.card.intervals["auc"]
    return "\n\n".join(
        [
            f"The truth: {truth['statement']}",
            f"On people held out the AUC is {fitted.card.metrics['auc']:.2f} ({low:.2f} to "
            f"{high:.2f}). The best that one reading allows is {truth['best_auc']:.2f}, or "
            f"{truth['best_auc_without_offsets']:.2f} with each person's offset known.",
            "As first built, the probability of being tired in each hour, with the truth in "
            f"brackets, is {', '.join(f'{belief:.2f} ({state})' for belief, state in hours)}.",
            f"{EVENT} came to {study.failures.get(EVENT).hep:.2e}, where the truth is "
            f"{truth['heps'][EVENT]:.2e}. Without the wearables it is {without:.2e}.",
        ]
    )


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("physical-fatigue-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
