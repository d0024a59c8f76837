"""Operator fatigue from plant logs, through to two HEPs. All its data is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import hashlib
import json
import time
from pathlib import Path

import hra


def main(folder: Path, file: str = "operator-fatigue.hra") -> None:
    fitted = generator(folder)
    with hra.create_study(folder / file, "example", "Operator fatigue (synthetic)") as study:
        study.networks.import_file(folder / "model.yaml")
        study.failures.import_files(folder / "events.yaml")
        without = {event.id: event.hep for event in study.failures.all()}
        study.evidence.attach(
            fitted, folder / "shift.csv", "fatigue", name="plant log", synthetic=True
        )
        for event in without:
            study.failures.choose_recordings(event, True, "The log is of this operator's shift.")
        study.analyses.record(target="fatigue@7=fatigued")
        study.describe(
            summary="A forest recognises the scenario from a plant's log, and that scenario's net "
            "judges whether the operator is tired. Its verdicts on a shift of two hours are "
            "evidence in a dynamic network, on which two failure events stand.",
            texts={
                "Scope and assumptions": "One operator, a start-up, and then an accident.",
                "How well the truth was recovered": recovery(folder, study, fitted, without),
            },
        )


def recovery(folder: Path, study: hra.Study, fitted: hra.Fitted, without: dict[str, float]) -> str:
    truth, card = json.loads((folder / "truth.json").read_bytes()), fitted.card
    beliefs = study.evidence.effect("plant log").with_it or ()
    pairs = zip(beliefs, truth["states"], strict=True)
    right = sum((belief > 0.5) == (state == "fatigued") for belief, state in pairs)
    paragraphs = [
        f"The truth: {truth['statement']}",
        f"On operators held out, the generator's AUC is {card.metrics['auc']:.2f}, and that of a "
        f"linear model is {card.baseline['linear']['auc']:.2f}.",
        f"As first built, the network has the true state in {right} of {len(beliefs)} slices. Its "
        f"probabilities of fatigue are {', '.join(f'{belief:.2f}' for belief in beliefs)}.",
    ]
    for event, hep in truth["heps"].items():
        paragraphs.append(
            f"{event} came to {study.failures.get(event).hep:.2e}, where the truth is {hep:.2e}. "
            f"Without the log it is {without[event]:.2e}."
        )
    return "\n\n".join(paragraphs)


def generator(folder: Path) -> hra.Fitted:
    """Training needs the extra `ml`, so `fitted.json` stands in while the drills are the same."""
    fitted, drills = hra.read_fitted(folder / "fitted.json"), folder / "drills.csv"
    if fitted.sources[0].sha256 == hashlib.sha256(drills.read_bytes()).hexdigest():
        return fitted
    return hra.train("operation-fatigue", drills, "state", "operator", synthetic=True)


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("operator-fatigue-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
