"""From event reports, judgments and recordings to an HEP. Every input is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import csv
import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import hra

TITLE = "Loss of situation awareness (synthetic)"
RATERS: dict[str, str] = {"rater-a.csv": "synthetic A", "rater-b.csv": "synthetic B"}
EXPERTS = {f"expert-{letter}.csv": f"synthetic {letter.upper()}" for letter in "abc"}
FOLDERS = {"sa": "", "stress": "stress", "attention": "attention"}
RECORDINGS = {
    "stress": ("skin conductance", "eda-stress", "EDA.csv"),
    "attention": ("pupil size", "pupil-attention", "pupil.csv"),
}
EVENT, FAILS = "LEAK-XHE-ISOLATE", {"lost": 0.1, "kept": 0.001}


def main(folder: Path, study: str = "awareness.hra") -> None:
    with hra.create_study(folder / study, "example", TITLE) as new:
        add_ratings(new, folder)
        new.analyses.factor(record=True)
        add_network(new, folder)
        new.analyses.record(target="sa@4=lost")
        new.failures.set(
            EVENT,
            description="The crew fails to isolate a leak in the 25th minute",
            type="after",
            node="sa",
            slice=4,
            fails=FAILS,
            error_factor=3,
            fails_source="Synthetic estimate",
            synthetic=True,
        )
        new.failures.choose_recordings(EVENT, True, "Recorded in a synthetic drill of this action")
        new.describe(
            summary="Every input of this worked example is synthetic, and drawn from a stated "
            "truth. Nine factors' tables are learnt from the rated reports, three experts weigh "
            "the parents of the other nodes, and two recordings tell of stress and attention.",
            texts={
                "Scope": "One action in a made-up drill of 50 minutes. It shows the method.",
                "How well the truth was recovered": "\n\n".join(recovery(new, folder)),
                "Factor analysis": "The ratings are synthetic, and so is survey.csv. The survey "
                "shows the analysis of a table, and no HEP rests on it.",
            },
        )


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def document(path: Path) -> Any:
    return json.loads(path.read_bytes())


def add_ratings(study: hra.Study, folder: Path) -> None:
    """Real files need only `reports.import_files` and `import_table`. The rest marks these."""
    reports = [row | {"synthetic": True} for row in rows(folder / "reports.csv")]
    study.reports.add([hra.Report.model_validate(report) for report in reports])
    for file, rater in RATERS.items():
        with study.action(f"Import the synthetic ratings of {file}"):
            study.ratings.import_table(folder / file, rater)
            for rating in study.ratings.by(rater).values():
                study.ratings.add(rating.model_copy(update={"synthetic": True}))
    with study.action("Settle the synthetic disagreements"):
        study.team.convene(list(RATERS.values()))
        for row in rows(folder / "decisions.csv"):
            study.team.settle(row["id"], row["factor"], row["grade"], row["reason"])


def add_network(study: hra.Study, folder: Path) -> None:
    study.networks.add(hra.Network(document(folder / "structure.json")))
    for node, place in FOLDERS.items():
        panel = hra.ahp(*(folder / place / file for file in EXPERTS)).panel
        marked = [
            answers.model_copy(update={"expert": expert, "synthetic": True})
            for answers, expert in zip(panel, EXPERTS.values(), strict=True)
        ]
        study.judgments.add(marked, node)
    # Stress and attention keep their R-index tables, since 27 rows are too many for the reports.
    static = [name for name, node in study.networks.get().nodes.items() if not node.dynamic]
    study.priors.set("learn", target="sa@0=lost", factors=static, sample_size=3)
    for node, (name, generator, file) in RECORDINGS.items():
        study.evidence.attach(generator, folder / file, node, name=name, synthetic=True)


def recovery(study: hra.Study, folder: Path) -> list[str]:
    """What the study found, beside the truth that its inputs were drawn from."""
    truth = document(folder / "truth.json")
    true, found = hra.read_network(folder / "true-network.yaml"), study.networks.get()

    rated = study.analyses.factor()
    leading = dict(zip(rated.variables, abs(rated.loadings).argmax(axis=1), strict=True))
    groups = {frozenset(v for v in leading if leading[v] == k) for k in leading.values()}
    right = sum(frozenset(group) in groups for group in truth["groups"])
    lines = [
        f"Groups. The ratings give {len(groups)} latent factors. Of the {len(truth['groups'])} "
        f"true groups, {right} are found with exactly their members."
    ]

    survey = study.analyses.factor(
        table=folder / "survey.csv", correlation="polychoric", extraction="axis", record=True
    )
    largest = dict(zip(survey.variables, abs(survey.loadings).max(axis=1), strict=True))
    stated = {item: value for factor in truth["loadings"] for item, value in factor.items()}
    lines.append(beside("Loadings of the survey", largest, stated))

    learnt = [name for name, node in found.nodes.items() if node.learnt]
    errors = [error for n in learnt for error in abs(found.table(n) - true.table(n)).flat]
    lines.append(
        f"Tables. The {len(errors)} learnt probabilities are off by {fmean(errors):.3f} on "
        f"average, and by {max(errors):.3f} at most."
    )
    beliefs = [network.infer({}, learnt) for network in (found, true)]
    poor = [{name: belief[name]["poor"] for name in learnt} for belief in beliefs]
    lines.append(beside("P(poor) in all runs", *poor))
    lines += [beside(f"Weights of {n}", found.weights(n), true.weights(n)) for n in FOLDERS]

    for node, (name, _, _) in RECORDINGS.items():
        start, end = truth["poor_minutes"][node]
        by_slice = found.infer(study.networks.in_force(found).findings, node).marginals.values()
        poor_in = ", ".join(f"{belief['poor']:.2f}" for belief in by_slice)
        lines.append(
            f"The {node} was poor from minute {start} to {end}. With the {name}, the probability "
            f"of that in each 5 minutes is {poor_in}."
        )
    return [*lines, hep_beside_the_truth(study, true)]


def hep_beside_the_truth(study: hra.Study, true: hra.Network) -> str:
    def hep(network: hra.Network, evidence: list[str], node: str) -> float:
        belief = network.infer(evidence, node)[node]
        return sum(belief[state] * fails for state, fails in FAILS.items())

    return (
        f"As first built, {EVENT} came to {study.failures.get(EVENT).hep:.2e}. For a crew that is "
        f"stressed and inattentive then, as this one was, the truth is "
        f"{hep(true, ['stress=poor', 'attention=poor'], 'sa'):.2e}. Without the recordings it is "
        f"{hep(study.networks.get(), [], 'sa@4'):.2e}. They are weak evidence, and move it only "
        "part of the way."
    )


def beside(what: str, found: dict[str, float], true: dict[str, float]) -> str:
    pairs = ", ".join(f"{name} {found[name]:.2f} ({value:.2f})" for name, value in true.items())
    error = max(abs(found[name] - value) for name, value in true.items())
    return f"{what}, with the truth in brackets: {pairs}. The largest error is {error:.2f}."


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("awareness-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
