"""Decision support on trial, and an operator's logs through to an HEP. All its data is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import hashlib
import json
import time
from pathlib import Path

import hra

EVENT, OPERATOR = "RCT-XHE-TRIP", "The operator"


def main(folder: Path, file: str = "decision-support.hra") -> None:
    truth = json.loads((folder / "truth.json").read_bytes())
    with hra.create_study(folder / file, "example", "Decision support (synthetic)") as study:
        findings = [
            f"The truth: {truth['statement']}",
            try_the_support(study, folder),
            compare_the_groups(study, folder, truth["differences"]),
            watch_the_operator(study, folder, truth["loses_hold_at"], truth["heps"][EVENT]),
        ]
        study.describe(
            summary="An influence diagram and its agents advise on a simulated process, and "
            "simulated crews work with and without them. An experiment compares two groups of "
            "people. An HMM follows one operator's logs, and gives the evidence for an HEP.",
            texts={
                "Scope and assumptions": "The simulator's runs compare designs, and enter no HEP. "
                "The HEP rests on logs that stand for those of real drills.",
                "How well the truth was recovered": "\n\n".join(findings),
            },
        )


def try_the_support(study: hra.Study, folder: Path) -> str:
    study.networks.import_template("decision-support")
    lowest = study.networks.get().nodes["nitrogen_supply"].states[0]
    study.analyses.record(evidence={"nitrogen_supply@1": lowest}, target="fault@1=nitrogen-supply")
    simulator = study.experiments.simulator()
    trial, crews = hra.evaluate_support(simulator, runs=2), hra.simulate_crews(simulator, runs=8)
    study.experiments.record(trial)
    study.experiments.record(crews)
    for times in hra.run_times(folder / "console.csv"):
        study.experiments.record(times)
    named = sum(fault.detected * trial.runs for fault in trial.scenarios)
    failed = {g: sum(fault.failures[g] for fault in crews.scenarios) for g in ("without", "with")}
    return (
        f"The diagram named the simulator's true fault in {named:.0f} of "
        f"{trial.runs * len(trial.scenarios)} runs. Of {crews.runs * len(crews.scenarios)} "
        f"simulated crews, {failed['without']} failed without support and {failed['with']} with it."
    )


def compare_the_groups(study: hra.Study, folder: Path, true: dict[str, float]) -> str:
    groups = hra.compare_groups(folder / "experiment.xlsx", "support", groups=["without", "with"])
    study.experiments.record(groups, "A synthetic experiment", keep_labels=True)
    found = (f"{name} {groups.measures[name].difference:.2f} ({true[name]:g})" for name in true)
    return (
        f"The groups' differences, with the truth in brackets, are {', '.join(found)}. "
        f"The tests support those in {', '.join(groups.supported) or 'no measure'}."
    )


def watch_the_operator(study: hra.Study, folder: Path, onset: float, true_hep: float) -> str:
    fitted = generator(folder)
    study.networks.import_file(folder / "model.yaml")
    study.failures.import_files(folder / "events.yaml")
    without, log = study.failures.get(EVENT).hep, folder / "upset.csv"
    study.evidence.attach(fitted, log, "course", network=OPERATOR, name="upset", synthetic=True)
    study.failures.choose_recordings(EVENT, True, "The logs are of this upset.")
    study.analyses.record(OPERATOR, target="course@9=failure", mode="filter")
    risks = study.evidence.effect("upset", OPERATOR).with_it or ()
    return (
        f"The operator loses hold at minute {onset / 60:.1f}. As first built, the probability of "
        f"failure after each minute is {', '.join(f'{risk:.2f}' for risk in risks)}.\n\n"
        f"{EVENT} came to {study.failures.get(EVENT).hep:.2e}, where the truth is {true_hep:.2e}. "
        f"Without the logs it is {without:.2e}."
    )


def generator(folder: Path) -> hra.Fitted:
    """Training needs the extra `ml`, so `fitted.json` stands in while the drills are the same."""
    fitted, drills = hra.read_fitted(folder / "fitted.json"), folder / "drills.csv"
    if fitted.sources[0].sha256 == hashlib.sha256(drills.read_bytes()).hexdigest():
        return fitted
    return hra.train("operator-failure", drills, "outcome", "operator", synthetic=True)


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("decision-support-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
