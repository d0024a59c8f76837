"""Each kind of file, among other things and as people have it, beside pandas on the same file.

Run it with: python -m benchmarks.files
"""

import csv
import tempfile
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

import hra
from benchmarks.peers import fastest

WORDS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
TLX = ["mental", "physical", "temporal", "performance", "effort", "frustration"]
Job = tuple[str, Path, Callable[[Path], object]]


def written(path: Path, rows: Iterable[Iterable[Any]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def survey(folder: Path, people: int) -> Path:
    draw = np.random.default_rng(1)
    latent = draw.normal(size=(people, 4)).repeat(5, axis=1) + draw.normal(size=(people, 20))
    steps = np.clip(np.round(latent + 2), 0, 4).astype(int)
    header = ["StartDate", "Progress", "ResponseId", *(f"Q{n}" for n in range(20))]
    marks = ['{"ImportId":"x"}'] * len(header)
    rows = (
        ["2024-05-01 10:00", 100, f"R_{n:09}", *(WORDS[s] for s in row)]
        for n, row in enumerate(steps)
    )
    return written(folder / "survey.csv", [header, header, marks, *rows])


def panel(folder: Path, experts: int) -> Path:
    draw, names = np.random.default_rng(2), list("abcde")
    with xlsxwriter.Workbook(folder / "panel.xlsx") as book:
        for _ in range(experts):
            weights = draw.integers(1, 9, 5)
            matrix = weights[:, None] / weights
            rows = [["", *names], *([n, *row] for n, row in zip(names, matrix, strict=True))]
            sheet = book.add_worksheet()
            for number, row in enumerate([*rows, ["Sum", *matrix.sum(0)]], 2):
                sheet.write_row(number, 1, row)
    return folder / "panel.xlsx"


def jobs(folder: Path, times: int) -> Iterator[Job]:
    draw, on_scale = np.random.default_rng(3), hra.Layout(scale=WORDS)
    answers = survey(folder, 500 * times)
    yield "A survey of 500 in words", answers, partial(hra.factor_table, layout=on_scale)
    yield "A look at it", answers, partial(hra.look, layout=on_scale)
    yield "A panel of 10 sheets", panel(folder, 10 * times), partial(hra.ahp, panel=True)
    header = ["person", *(f"{shift}_{item}" for shift in ("day", "night") for item in TLX)]
    rows = ([f"P{n}", *draw.integers(0, 20, 12) * 5] for n in range(500 * times))
    yield (
        "TLX twice for 500",
        written(folder / "tlx.csv", [header, *rows]),
        hra.score_questionnaires,
    )
    header = ["gaze_timestamp", "confidence", "norm_pos_x", "norm_pos_y"]
    points = ([n / 200, *draw.random(3)] for n in range(20_000 * times))
    yield "20,000 gaze points", written(folder / "gaze.csv", [header, *points]), hra.gaze_map


def measured(path: Path, read: Callable[[Path], object]) -> tuple[float, float, int]:
    """Our seconds, those of pandas, and our peak of memory."""
    plain = partial(pd.read_excel, sheet_name=None, engine="calamine")
    baseline = fastest(partial(plain if path.suffix == ".xlsx" else pd.read_csv, path), 3)
    seconds = fastest(partial(read, path), 3)
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, baseline, peak


def main() -> None:
    figures: dict[str, list[tuple[float, float, int]]] = {}
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for what, path, read in jobs(Path(folder), times):
                figures.setdefault(what, []).append(measured(path, read))
    for what, (small, large) in figures.items():
        growth = f"{large[0] / small[0]:.1f}× | {large[2] / small[2]:.1f}×"
        print(f"| {what} | {small[0]:.2f} s | {growth} | {large[0] / large[1]:.0f}× |")


if __name__ == "__main__":
    main()
