"""A large synthetic PSA, beside plain Python that reads and sums its cut sets.

Run it with: python -m benchmarks.dependence [TIMES]
"""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import hra
from benchmarks.peers import fastest
from benchmarks.plant import write_psa

CUT_SETS, ACTIONS, COMBINATIONS, PARTS = 200_000, 300, 2_000, 10_000
LEVELS = ("zero", "low", "moderate", "high", "complete")
HRA = Path(sys.executable).with_name("hra")
# On Linux a child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def plain_sum(folder: Path) -> float:
    rows = (line.split(",") for line in (folder / "P.BEI").read_text().splitlines()[1:])
    figures = {row[0]: float(row[12]) for row in rows}
    lines = (folder / "P.ESC").read_text().splitlines()[2:-1]
    return sum(math.prod(figures[name] for name in line[:-2].split(" * ")) for line in lines)


def measured(*words: str | Path) -> tuple[float, float]:
    """Its seconds from start to end, and its peak megabytes."""
    printed = subprocess.check_output([sys.executable, "-c", _MEASURE, HRA, *words])
    seconds, kilobytes = map(float, printed.split())
    return seconds, kilobytes / 1e3


def command(*words: str | Path) -> tuple[float, float]:
    return measured("failures", *words)


def next_totals(path: Path, combinations: Sequence[tuple[str, ...]]) -> list[float]:
    """The seconds from each assessment to its total, in a study that is open."""
    seconds = []
    with hra.open_study(path, author="benchmark") as study:
        study.psa.total()
        for events in combinations:
            start = time.perf_counter()
            study.failures.combine(events, ["complete"] * (len(events) - 1), "synthetic")
            study.psa.total()
            seconds.append(time.perf_counter() - start)
    return sorted(seconds)


def build(folder: Path, times: int) -> list[tuple[str, ...]]:
    actions = [f"SYS-XHE-{number:04}" for number in range(ACTIONS * times)]
    combinations = write_psa(folder, actions, PARTS * times, COMBINATIONS * times, CUT_SETS * times)
    hra.create_study(folder / "plant.hra", author="benchmark").close()
    command("import", folder / "plant.hra", folder / "events.csv")
    seconds, megabytes = command("import", folder / "plant.hra", *sorted(folder.glob("P.*")))
    print(f"The import: {seconds:.2f} s, {megabytes:,.0f} MB")
    seconds, megabytes = command("importance", folder / "plant.hra")
    print(f"importance, with nothing assessed: {seconds:.2f} s, {megabytes:,.0f} MB")
    with hra.open_study(folder / "plant.hra", author="benchmark") as study:
        for start, level in enumerate(LEVELS):
            study.psa.assess_each(combinations[start :: len(LEVELS)], level, "synthetic")
    return combinations


def main(times: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        combinations, study = build(folder, times), folder / "plant.hra"
        plain = fastest(lambda: plain_sum(folder), 3)
        print(f"Plain Python reads and sums {CUT_SETS * times:,} cut sets in {plain:.2f} s")
        for words in (
            ["importance"],
            ["combinations"],
            ["export", "--replace", "-o", str(folder / "out.FAY")],
            ["export", "--replace", "-o", str(folder / "out.xml")],
        ):
            runs = range(3 if times == 1 else 1)
            seconds, megabytes = min(command(words[0], study, *words[1:]) for _ in runs)
            what = f"{words[0]} {Path(words[-1]).suffix}".strip()
            print(f"{what}: {seconds:.2f} s, {seconds / plain:.1f}× plain, {megabytes:,.0f} MB")
        seconds = next_totals(study, combinations[:5])[2]
        print(f"An assessment and its total: {seconds:.2f} s, {seconds / plain:.1f}× plain")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
