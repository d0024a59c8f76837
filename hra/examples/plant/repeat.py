"""The human reliability analysis of a small PSA. All its data is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import csv
import json
import time
from pathlib import Path

import hra

BLEED = "FEED-AND-BLEED"


def main(folder: Path, file: str = "plant.hra") -> None:
    with hra.create_study(folder / file, "example", "Loss of feedwater (synthetic)") as study:
        psa = (folder / f"PLANT.{ending}" for ending in ("BEH", "BEI", "BED", "FAY", "ESC"))
        study.failures.import_files(*psa)
        study.failures.set("RHR-XHE-XM-OPERATE", type="after", synthetic=True)
        study.psa.dismiss("*-XL-*", reason="It is a recovery of power, and no action.")
        assess_the_actions(study, folder)
        screen_the_activities(study, folder)
        assess_the_dependence(study)
        elicited = study.failures.get("HFE-1").hep
        learn_from_drills(study, folder)
        study.psa.vary({"more dependence": {"dependence": "higher"}}, record=True)
        study.failures.comment(BLEED, "Why is the stress high?")
        study.failures.answer(BLEED, 1, "The crew must contaminate its own containment.")
        study.describe(
            summary="A plant loses its main feedwater. The PSA's cut sets name its human actions. "
            "Each gets an HEP, one of them by six methods side by side, and the total takes "
            "account of their dependence.",
            texts={
                "Scope and assumptions": "One initiating event at full power, with a full crew.",
                "How well the truth was recovered": recovery(folder, study, elicited),
            },
        )
    with hra.open_study(folder / file, "synthetic checker") as study:
        study.failures.review(["*", "* > *"], "checked")


def assess_the_actions(study: hra.Study, folder: Path) -> None:
    study.networks.import_file(folder / "model.yaml")
    study.methods.add(folder / "low-power.yaml")
    study.judgments.start("panel", ["time", "training"])
    answer = hra.Comparison(a="time", b="training", value=3)
    items = ("time", "training")
    panel = hra.Comparisons(expert="synthetic A", items=items, pairs=(answer,), synthetic=True)
    study.judgments.add([panel], "panel")
    study.failures.import_files(folder / "events.yaml", replace=True)
    study.sources.add("INT-1", "interview", folder / "notes.txt", synthetic=True)
    study.sources.quote("INT-1", BLEED, "we drill it every year", "training")
    study.assumptions.set(
        "A1",
        "Both relief valves work",
        "A synthetic specification",
        [BLEED],
        None,
        [f"{BLEED}=0.1"],
    )


def screen_the_activities(study: hra.Study, folder: Path) -> None:
    study.activities.import_file(folder / "activities.csv", synthetic=True)
    study.activities.set_rule("R1", {"realigns": "yes"}, "A demand realigns it.")
    checks = ["A second operator"]
    study.activities.make_events(0.03, "Synthetic screening values", (), 0.1, 0.01, checks)


def assess_the_dependence(study: hra.Study) -> None:
    study.failures.combine(["HFE-1", BLEED], ["moderate"], "One crew, but with a new cue.")
    study.failures.combine(["HFE-1", "HFE-2"], ["low"], "Hours later, and with a new cue.")
    study.psa.assess_all("*", holding=["M-1"], dependence="zero", reason="A fitter's, months ago.")


def learn_from_drills(study: hra.Study, folder: Path) -> None:
    study.networks.save(hra.learn(study.networks.get(), folder / "runs.csv", ["sa"]).network)
    study.analyses.record(target="sa@3=lost")
    scores = folder / "scores.csv"
    study.experiments.record(
        hra.check_predictions(scores, "sagat", study.networks.get(), "sa=kept")
    )
    for row in csv.DictReader((folder / "drills.csv").read_text(encoding="utf-8").splitlines()):
        study.failures.set(
            row["event"],
            counts_prior=study.failures.event(row["event"]).method,
            counts_failures=row["failures"],
            counts_opportunities=row["opportunities"],
            counts_source="Synthetic drills",
            method="counts",
        )


def recovery(folder: Path, study: hra.Study, elicited: float) -> str:
    truth, risk = json.loads((folder / "truth.json").read_bytes()), study.psa.risk()
    heps = (f"{e} {study.failures.get(e).hep:.2e} ({hep:.2e})" for e, hep in truth["heps"].items())
    methods = (f"{m} {e.hep:.2e}" for m, e in study.failures.get(BLEED).estimates.items())
    highest = study.failures.get(BLEED).distribution.percentile(95)
    return "\n\n".join(
        [
            f"The truth: {truth['statement']}",
            f"As first built, the HEPs with the truth in brackets are {', '.join(heps)}. Before "
            f"its network learnt from the runs, HFE-1 was {elicited:.2e}.",
            f"For {BLEED} the methods give {', '.join(methods)}. Only the counts have seen data. "
            "By chance the drills had fewer failures than the truth would give, so they moved the "
            f"HEP away from it. Its 95th percentile is {highest:.2e}, still below the truth.",
            f"Core damage came to {risk.total:.2e} a year, where the truth is "
            f"{truth['total']:.2e}. The PSA's own figures give "
            f"{risk.before:.2e}.",
        ]
    )


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("plant-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
