"""Times hra beside pyAgrum and pgmpy, one thread each, and checks that the answers agree."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from statistics import fmean

from threadpoolctl import threadpool_limits

from benchmarks import workloads
from benchmarks.peers import PYAGRUM_CASES, fastest, time_pgmpy, time_pyagrum
from benchmarks.workloads import Workload
from networks.engine import kernels, ordering, products

# What is measured, its figure, the target, and whether that is met.
Row = tuple[str, str, str, bool | None]

_AGREEMENT, _FIRST_CALL = 1e-10, 150


def forget_plans() -> None:
    """A first call must not gain from the products that earlier models had worked out."""
    for module in (kernels, ordering, products):
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


def against_pyagrum(what: str, ratio: float, least: int | None, also: str = "") -> Row:
    met = ratio >= least if least else None
    return what, f"{ratio:,.0f}× pyAgrum{also}", f"{least}×" if least else "", met


def other_evidence(work: Workload, pattern: str) -> Iterator[Row]:
    batch = partial(work.network.infer_many, work.evidence, work.targets)
    warm = fastest(batch, 4) / work.count
    peer, error = time_pyagrum(work, batch())
    what, figure, _, _ = against_pyagrum(f"{work.name}: {pattern}", peer / warm, None)
    yield what, f"{figure}, differing by {error:.0e}", f"{_AGREEMENT:g}", error <= _AGREEMENT


def beside_peers(work: Workload, least: int, is_main: bool) -> Iterator[Row]:
    network, batch = work.network, partial(work.network.infer_many, work.evidence, work.targets)
    forget_plans()
    first, warm = fastest(batch, 1) / work.count, fastest(batch) / work.count
    cases = [work.case(row) for row in range(PYAGRUM_CASES)]
    single = fastest(lambda: [len(network.infer(c, work.targets)) for c in cases], 3) / len(cases)
    peer, error = time_pyagrum(work, batch())
    also = ""
    if is_main:
        slow_peer, slow_error = time_pgmpy(work, batch())
        also, error = f", {slow_peer / warm:,.0f}× pgmpy", max(error, slow_error)
    yield against_pyagrum(f"{work.name}: {work.count:,} cases", peer / warm, least, also)
    yield against_pyagrum(
        f"{work.name}: with planning", peer / first, _FIRST_CALL if is_main else None
    )
    yield (
        f"{work.name}: one query",
        f"{single / peer:.2g} of pyAgrum's time",
        "2",
        single <= 2 * peer,
    )
    yield f"{work.name}: largest difference", f"{error:.0e}", f"{_AGREEMENT:g}", error <= _AGREEMENT
    if is_main:
        node = next(target for target in reversed(work.targets) if target not in work.evidence)
        target = f"{node}={next(iter(network.infer(targets=node).marginals[node]))}"
        jobs = partial(network.infer, cases[0]), partial(network.derivatives, target, cases[0])
        # In turns, so that a busy moment on the machine slows both.
        one, every = zip(*([fastest(job) for job in jobs] for _ in range(20)), strict=True)
        ratio = min(every) / min(one)
        yield f"{work.name}: all derivatives", f"{ratio:.1f} inferences", "5", ratio <= 5


def alone(job: str, size: int) -> tuple[float, float, bool]:
    command = [sys.executable, "-m", "benchmarks.scale", job, str(size)]
    seconds, megabytes, sound = json.loads(subprocess.check_output(command))
    return seconds, megabytes, sound


def at_scale() -> Iterator[Row]:
    # As much time goes on the short runs as on the long one, so that both meet the same noise.
    runs = [alone("slices", size) for size in [10_000] * 5 + [100_000] + [10_000] * 5]
    long = runs.pop(5)
    yield "100,000 slices: answers", "finite" if long[2] else "not finite", "finite", long[2]
    for what, unit, index in (("time", "s", 0), ("memory", "MB", 1)):
        ratio = long[index] / fmean(run[index] for run in runs)
        figure = f"{ratio:.1f}× that of 10,000 ({long[index]:,.0f} {unit})"
        yield f"100,000 slices: {what}", figure, "12×", ratio <= 12
    short, chain = alone("chain", 1000), alone("chain", 10_000)
    ratio = chain[0] / short[0]
    figure = f"{ratio:.1f}× that of 1,000 ({chain[0]:.1f} s)"
    yield "A chain of 10,000 links: time with planning", figure, "15×", chain[2] and ratio <= 15
    for how, job, size in (
        ("infer_many, with its inputs", "scenarios", 10**6),
        ("a plan", "plan", 6),
    ):
        seconds, megabytes, sound = alone(job, size)
        figure = f"{megabytes:.0f} MB, {seconds:.0f} s"
        yield f"One million scenarios: {how}", figure, "1,000 MB", sound and megabytes < 1000


def in_batches() -> Iterator[Row]:
    # The first call of all would otherwise pay for importing pandas.
    workloads.awareness_model().infer_many({"training": ["poor"]}, "training")
    yield from beside_peers(workloads.awareness(), 200, is_main=True)
    if not (folder := workloads.corpus()):
        print(
            "Set HRA_CORPUS to the corpus folder to time the static networks too.", file=sys.stderr
        )
        return
    for name in workloads.static_models(folder):
        yield from beside_peers(workloads.static(folder, name), 100, name in workloads.MAIN_MODELS)
        for pattern in ("likelihoods", "any nodes"):
            yield from other_evidence(workloads.static(folder, name, pattern), pattern)


PARTS = {"batches": in_batches, "scale": at_scale}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="only this part")
    part = parser.parse_args().part
    rows = (row for name in ([part] if part else PARTS) for row in PARTS[name]())
    print("| Work | Measured | Target | Met |\n| --- | --- | --- | --- |")
    missed = False
    with threadpool_limits(1):
        for what, figure, target, met in rows:
            verdict = "" if met is None else "yes" if met else "NO"
            print(f"| {what} | {figure} | {target} | {verdict} |", flush=True)
            missed |= verdict == "NO"
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
