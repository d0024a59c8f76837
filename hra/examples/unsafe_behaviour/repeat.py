"""The risk of unsafe behaviour from a survey, through to an HEP. All its data is synthetic.

Run `python repeat.py` to make a new study from the files in this folder.
"""

import json
import time
from pathlib import Path

import hra

EVENT = "LIFT-XHE-RIGGING"
# A shorter training than the default is enough for so small a survey.
SETTINGS = {"passes": 100, "rate": 0.03, "improvisations": 200, "trees": 50, "seeds": 2}


def main(folder: Path, file: str = "unsafe-behaviour.hra") -> None:
    survey = folder / "survey.csv"
    fitted = hra.train(
        "behaviour-risk", survey, "risk", "worker", settings=SETTINGS, synthetic=True
    )
    with hra.create_study(folder / file, "example", "Unsafe behaviour (synthetic)") as study:
        study.networks.import_file(folder / "model.yaml")
        study.networks.save(hra.learn(study.networks.get(), survey, sample_size=0).network)
        study.failures.import_files(folder / "events.yaml")
        without = study.failures.get(EVENT).hep
        study.evidence.attach(fitted, folder / "crew.csv", "risk", name="crew", synthetic=True)
        study.failures.choose_recordings(EVENT, True, "Any of these workers may rig the lift.")
        study.analyses.record(target="risk=IV")
        study.describe(
            summary="A forest screens the factors of a survey, and a net that harmony search "
            "starts learns four risk levels from them. It ranks a contractor's workers, and the "
            "level of one of them, drawn at random, gives the HEP of a lift.",
            texts={
                "Scope and assumptions": "One heavy lift at a plant under construction.",
                "How well the truth was recovered": recovery(folder, study, fitted, without),
            },
        )


def recovery(folder: Path, study: hra.Study, fitted: hra.Fitted, without: float) -> str:
    truth, card = json.loads((folder / "truth.json").read_bytes()), fitted.card
    first = sorted(card.importance, key=lambda factor: -card.importance[factor])[:3]
    network = study.networks.get()
    belief = network.infer(network.case("attached"))["risk"]
    shares = (
        f"{level} {belief[level]:.0%} ({true:.0%})" for level, true in truth["shares"].items()
    )
    return "\n\n".join(
        [
            f"The truth: {truth['statement']}",
            f"The generator leans most on {', '.join(first)}: {len({*first} & {*truth['causes']})} "
            f"of the 3 true causes. On workers held out its AUC is {card.metrics['auc']:.2f}, and "
            f"that of a linear model is {card.baseline['linear']['auc']:.2f}.",
            f"As first built, the levels' shares among the contractor's workers, with the truth in "
            f"brackets, are {', '.join(shares)}.",
            f"{EVENT} came to {study.failures.get(EVENT).hep:.2e}, where the truth is "
            f"{truth['heps'][EVENT]:.2e}. For the site's usual workers it is {without:.2e}.",
        ]
    )


if __name__ == "__main__":
    main(Path(__file__).parent, name := time.strftime("unsafe-behaviour-%Y%m%d-%H%M%S.hra"))
    with hra.open_study(Path(__file__).parent / name) as made:
        print(*made.failures.all(), sep="\n")
    print(f"Wrote {name}. For its own report, run: hra report {name} -o new.pdf")
