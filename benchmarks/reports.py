"""Importing and searching 100,000 reports, beside a bare SQLite full-text index of the same."""

import csv
import random
import sqlite3
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import hra
from benchmarks.peers import fastest
from benchmarks.workloads import corpus
from hra.ratings.sources.reading import ReportReading, read_files

COUNT = 100_000
SEARCHES = ("diesel", "wrong valve", '"loss of offsite power"', "the", "con")


def main() -> None:
    folder = corpus() or sys.exit("Set HRA_CORPUS to the corpus folder.")
    real = read_files([folder / "reports/asrs", folder / "reports/ler-search"], ReportReading())[0]
    drawn = random.Random(1).choices(real, k=COUNT)
    rows = [(f"R{n}", report.title, report.date, report.text) for n, report in enumerate(drawn)]
    with (
        tempfile.TemporaryDirectory() as name,
        closing(sqlite3.connect(Path(name) / "bare")) as bare,
    ):
        table = Path(name) / "reports.csv"
        with table.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([("id", "title", "date", "text"), *rows])

        def index() -> None:
            with bare:
                bare.execute("CREATE VIRTUAL TABLE t USING fts5 (id, title, date, text)")
                bare.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)

        def find(words: str) -> object:
            query = words if '"' in words else " ".join(f"{word}*" for word in words.split())
            return bare.execute("SELECT id FROM t WHERE t MATCH ?", [query]).fetchall()

        print("| Work | Measured | Against bare SQLite |\n| --- | --- | --- |")
        with hra.create_study(Path(name) / "large.hra", "bench") as study:
            ours = fastest(partial(study.reports.import_files, table), 1)
            size = table.stat().st_size / 1e6
            print(f"| Import, {size:.0f} MB | {ours:.0f} s | {ours / fastest(index, 1):.1f}× |")
            for words in SEARCHES:
                ours, theirs = (fastest(partial(f, words)) for f in (study.reports.search, find))
                hits = len(study.reports.search(words))
                print(f"| `{words}`, {hits:,} found | {ours * 1e3:.0f} ms | {ours / theirs:.1f}× |")


if __name__ == "__main__":
    main()
