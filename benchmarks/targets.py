"""Analyses of the generic PWR's total, beside working the total out once for each case.

Run it with: python -m benchmarks.targets CORPUS
"""

import sys
import tempfile
import time
from pathlib import Path

import hra

# So many of its most important actions take their HEP from the template.
COUNTS = (2, 20)


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def with_network(study, corpus, count):
    study.failures.import_files(*sorted((corpus / "psa").glob("G-PWR.*")))
    study.psa.confirm(*(action.event for action in study.psa.risk().importances))
    network = hra.template("situation-awareness")
    network = network.set_slices(network.slices, 5)
    study.networks.add(network.set_uncertainty("sa", {"best": "error factor 3"}))
    free = [
        a.event for a in study.psa.risk().importances if a.event not in study.failures.dependent()
    ]
    for number, id_ in enumerate(free[:count]):
        stated = {"fails": "lost=0.1; kept=0.001", "fails_source": "Synthetic"}
        study.failures.set(id_, method="network", node="sa", slice=number % 10, **stated)
    return len(free[:count])


def main(corpus):
    for count in COUNTS:
        with (
            tempfile.TemporaryDirectory() as folder,
            hra.create_study(Path(folder) / "pwr.hra", author="benchmark") as study,
        ):
            moving = with_network(study, corpus, count)
            total, quantifier = study.targets.get("total"), study.psa.quantifier()
            # A quantifier keeps its total, so each timing takes a fresh one.
            once = min(timed(lambda q=quantifier: q.with_heps({}).total())[0] for _ in range(5))
            print(f"{moving} events on the network; the total alone takes {once * 1e3:.1f} ms")
            for name, work in {
                "what if": lambda t=total: t.changed("do(training=good)").footing,
                "why": lambda s=study: hra.why(s),
                "sensitivity": total.sensitivity,
                "improve": total.improvements,
                "inputs": total.input_sensitivity,
                "uncertainty": total.uncertainty,
            }.items():
                print(f"  {name}: {timed(work)[0]:.2f} s")
            for name, work in {
                "sweep": lambda t=total: t.sweep({"sa.best": None}, points=10_000).values.size,
                "sobol": lambda t=total: t.global_sensitivity().evaluations,
            }.items():
                seconds, cases = timed(work)
                ratio = seconds / (cases * once)
                print(
                    f"  {name}: {seconds:.2f} s for {cases:,} cases, {ratio:.3f}× that many totals"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
