"""Writing the report and the workbook from start to end, beside Typst alone on one long table.

Run it with: python -m benchmarks.safety_case [all]
Ten times a plant's study is written as PDF only, unless `all` follows.
"""

import sys
import tempfile
import time
from pathlib import Path

import typst

import hra
from benchmarks.dependence import measured
from benchmarks.plant import build_plant

FORMATS = {"pdf": "report", "docx": "report", "html": "report", "xlsx": "export"}
TARGETS = {0: "3 s", 1: "8 s", 10: "80 s, 2 GB"}
_PLAIN = b"#table(columns: 5, ..range(10000).map(str))"


def plain_typst() -> float:
    start = time.perf_counter()
    typst.compile(_PLAIN)
    return time.perf_counter() - start


def study_of(scale: int, folder: Path) -> Path:
    """At scale 0, the demo."""
    if not scale:
        with hra.build_demo(folder) as demo:
            return demo.path
    build_plant(folder / "plant.hra", scale)
    return folder / "plant.hra"


def main(is_all: bool) -> None:
    baseline = plain_typst()
    print(f"Typst alone sets a table of 10,000 numbers in {baseline:.2f} s.\n")
    print("| Study | PDF | Target | Word | HTML | Workbook |\n" + "| --- " * 6 + "|")
    for scale, target in TARGETS.items():
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            study = study_of(scale, Path(folder))
            for suffix, command in FORMATS.items():
                if scale == 10 and suffix != "pdf" and not is_all:
                    cells.append("")
                    continue
                seconds, megabytes = measured(command, study, "-o", study.with_suffix(f".{suffix}"))
                cells.append(f"{seconds:.1f} s, {seconds / baseline:.1f}×, {megabytes:,.0f} MB")
        title = f"K = {scale}" if scale else "The demo"
        print(f"| {' | '.join([title, cells[0], target, *cells[1:]])} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] == ["all"])
