"""Writing the report, beside checking the same study, which works out the same numbers.

Run it with: python -m benchmarks.safety_case
"""

import random
import tempfile
from functools import partial
from pathlib import Path

import hra
from benchmarks.notebook import build, run, worked_event
from benchmarks.peers import fastest

FORMATS = ("pdf", "docx", "html")


def main() -> None:
    print("| Study | `hra check` | PDF | Word | HTML |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder, draw = Path(name), random.Random(5)
        with hra.build_demo(folder) as demo:
            studies = {"The demo": demo.path}
        for count in (10, 100):
            path = studies[f"{count} events"] = folder / f"{count}.hra"
            build(path, {f"HFE-{number}": worked_event(draw) for number in range(count)})
        for title, study in studies.items():
            checking, cells = fastest(partial(run, "check", study), 1), []
            for suffix in FORMATS:
                file = study.with_suffix(f".{suffix}")
                seconds = fastest(partial(run, "report", study, "-o", file), 1)
                cells.append(f"{seconds:.1f} s, {seconds / checking:.1f}×")
            print(f"| {title} | {checking:.1f} s | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
