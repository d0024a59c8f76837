"""Learning the template's tables from reports, beside inference on as many cases."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import hra
from benchmarks.peers import fastest
from benchmarks.workloads import awareness, corpus
from hra.ratings.findings import failures_for
from hra.ratings.learning import Learner

TARGET, COUNT, GRADED = "sa@9=lost", 4000, "Synthetic, all 11 factors graded"


def graded(path: Path, count: int) -> Path:
    """Synthetic reports of the template's own failures, with a grade for every factor."""
    model = hra.template("situation-awareness")
    drawn = model.sample(12 * count, seed=1).columns()
    factors = {name: f"{name}@9" if n.dynamic else name for name, n in model.nodes.items()}
    failed = np.flatnonzero(np.array(drawn[factors.pop("sa")]) == "lost")[:count]
    grades = {"poor": "2", "nominal": "3", "good": "4"}
    rows = [
        [f"E{i}", "perception", *(grades[drawn[f][i]] for f in factors.values())] for i in failed
    ]
    path.write_text("\n".join(map(",".join, [["id", "failure", *factors], *rows])))
    return path


def main() -> None:
    folder = corpus() or sys.exit("Set HRA_CORPUS to the corpus folder.")
    reports = sorted((folder / "reports/asrs").glob("approach*.csv"))
    print("| Ratings | Failures | Learning | `--set learn` | Learning, against the baseline |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        for label, count in (("4,005 ASRS reports", 0), (GRADED, COUNT // 10), (GRADED, COUNT)):
            with hra.create_study(Path(name) / f"{count}.hra", "bench") as study:
                if count:
                    study.ratings.import_table(graded(Path(name) / "synthetic.csv", count))
                else:
                    study.reports.import_files(*reports)
                study.networks.import_template("situation-awareness")
                start = time.perf_counter()
                check = study.priors.set("learn", target=TARGET)
                whole = time.perf_counter() - start
                model = study.networks.elicited()
                settings = model.spec.from_reports
                learner = Learner(model, settings, failures_for(study._store, settings))
                ours = fastest(learner.tables, 3)
                cases = awareness(check.events)
                bare = fastest(partial(model.infer_many, cases.evidence, cases.targets))
                times = f"{ours:.2f} s | {whole:.1f} s | {ours / bare:.0f}×"
                print(f"| {label} | {check.events:,} | {times} |")


if __name__ == "__main__":
    main()
