"""How soon input past each limit is refused under a cap of 2 GB, and how jobs grow tenfold.

Run it on Linux with: python -m benchmarks.limits
"""

import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import xlsxwriter

import hra
from benchmarks.recordings import table

CAP, PATIENCE_SECONDS, MOST_GROWTH = 2 * 2**30, 2.0, 13
HRA = [sys.executable, "-c", "from tui.cli.main import main; main()"]
NODE = "{states: [a, b], table: [0.5, 0.5]}"


def _text(name, text):
    def make(folder):
        (folder / name).write_text(text() if callable(text) else text, encoding="utf-8")
        return folder / name

    return make


def _huge_file(folder):
    with (folder / "huge.csv").open("wb") as stream:
        stream.truncate(501 * 2**20)
    return folder / "huge.csv"


def _bomb(name, part):
    def make(folder):
        with (
            zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(part, "w") as stream,
        ):
            for _ in range(501):
                stream.write(b" " * 2**20)
        return folder / name

    return make


def _far_cell(folder):
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "stray")
    return folder / "far.xlsx"


def _aliases():
    return "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def _wide_table():
    parents = [f"p{n}" for n in range(40)]
    weights = ", ".join(f"{name}: 1" for name in parents)
    recipe = f"r_index: {{weights: {{{weights}}}, r: 2}}"
    child = f"  c: {{states: [a, b], parents: [{', '.join(parents)}], {recipe}}}"
    return "nodes:\n" + "".join(f"  {name}: {NODE}\n" for name in parents) + child


def _bif(count, states=2):
    names, row = ", ".join(f"s{n}" for n in range(states)), ", ".join([str(1 / states)] * states)
    nodes = (f"variable n{n} {{ type discrete [{states}] {{ {names} }}; }}\n" for n in range(count))
    tables = (f"probability (n{n}) {{ table {row}; }}\n" for n in range(count))
    return "network x {}\n" + "".join([*nodes, *tables])


# Each limit: how to pass it, the command that reads it, and a word of the refusal.
PAST = {
    "file size": (_huge_file, "factor", "limit of 500 MB"),
    "a workbook unpacked": (
        _bomb("bomb.xlsx", "xl/sharedStrings.xml"),
        "factor",
        "unpacks to over",
    ),
    "a workbook's cells": (_far_cell, "factor", "stray entry"),
    "a Word file unpacked": (_bomb("bomb.docx", "word/document.xml"), "reports", "unpacks to over"),
    "YAML brackets": (_text("deep.yaml", "a: " + "[" * 100_000), "infer", "nests more than"),
    "YAML lists": (_text("lists.yaml", "- " * 100_000 + "a"), "infer", "nests more than"),
    "YAML aliases": (_text("aliases.yaml", _aliases), "infer", "aliases repeat"),
    "XML nesting": (_text("deep.xdsl", "<smile>" * 100_000), "infer", "nest more than"),
    "nodes in YAML": (
        _text(
            "nodes.yaml", lambda: "nodes:\n" + "".join(f"  n{n}: {NODE}\n" for n in range(20_001))
        ),
        "infer",
        "20,000 nodes",
    ),
    "nodes in BIF": (_text("nodes.bif", partial(_bif, 20_001)), "infer", "20,000 nodes"),
    "states": (_text("states.bif", partial(_bif, 1, 10_001)), "infer", "10,000 states"),
    "table entries": (_text("entries.yaml", _wide_table), "infer", "10,000,000"),
    "slices": (
        _text("slices.yaml", f"slices: 1000001\nnodes: {{a: {NODE}}}"),
        "infer",
        "1000000",
    ),
}


def arguments_past(limit, folder):
    make, command, _ = PAST[limit]
    if command != "reports":
        return [command, str(make(folder))]
    hra.create_study(folder / "limit.hra").close()
    return ["reports", "import", str(folder / "limit.hra"), str(make(folder))]


def refusals(folder):
    # The tests use this module on Windows too, which has no such cap.
    import resource

    def capped(arguments):
        started = time.perf_counter()
        cap = partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP))
        ran = subprocess.run(
            [*HRA, *arguments], capture_output=True, text=True, preexec_fn=cap, timeout=60
        )
        return time.perf_counter() - started, ran

    usual = capped(["infer", str(_text("small.yaml", f"nodes: {{a: {NODE}}}")(folder))])[0]
    print("| Past the limit on | Refused in | Against inferring one node |\n| --- | --- | --- |")
    for limit, (_, _, words) in PAST.items():
        seconds, ran = capped(arguments_past(limit, folder))
        is_met = ran.returncode == 2 and words in ran.stderr and seconds < PATIENCE_SECONDS
        print(f"| {limit} | {seconds:.1f} s | {seconds / usual:.1f}× |", flush=True)
        if not is_met:
            print(ran.stderr[-200:], flush=True)
        yield is_met


def _jobs(folder, scale):
    random = np.random.default_rng(1)

    def imported(read, path):
        with (
            tempfile.TemporaryDirectory() as scratch,
            hra.create_study(Path(scratch, "s.hra")) as study,
        ):
            read(study)(path)

    reports = table(
        folder / "r.csv",
        "id,text",
        ((n, f"The valve {n} stuck. " * 30) for n in range(500 * scale)),
    )
    yield "Import 500 reports", partial(imported, lambda study: study.reports.import_files, reports)
    grades = ((n, *random.integers(6, size=3)) for n in range(300 * scale))
    ratings = table(folder / "g.csv", "id,training,stress,teamwork", grades)
    yield "Import 300 ratings", partial(imported, lambda study: study.ratings.import_table, ratings)
    arcs = (
        f"  n{n + 1}: {{states: [a, b], parents: [n{n}], table: [[0.9, 0.1], [0.2, 0.8]]}}\n"
        for n in range(50 * scale)
    )
    chain = _text("chain.yaml", f"nodes:\n  n0: {NODE}\n" + "".join(arcs))(folder)
    yield "Read and infer 50 nodes", lambda: hra.read_network(chain).infer()
    bif = _text("many.bif", _bif(100 * scale))(folder)
    yield "Read 100 nodes of BIF", partial(hra.read_network, bif)
    skin = table(
        folder / "e.csv", "time,eda", ((n / 4, 2 + random.random()) for n in range(2400 * scale))
    )
    yield (
        "Ten minutes of skin conductance",
        partial(hra.generate, "eda-stress", skin, hra.Slicing(60)),
    )
    people = ((n, "AB"[n % 2], *random.normal(size=4)) for n in range(200 * scale))
    groups = table(folder / "c.csv", "subject,g,a,b,c,d", people)
    yield "Compare 200 people", partial(hra.compare_groups, groups, "g")


def _cost(job):
    seconds = min(timeit.repeat(job, repeat=2, number=1))
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


def growth(folder):
    print("\n| Job | Time at ten times the size | Memory |\n| --- | --- | --- |")
    usual = {name: _cost(job) for name, job in _jobs(folder, 1)}
    for name, job in _jobs(folder, 10):
        ratios = _cost(job) / usual[name]
        print(f"| {name} | {ratios[0]:.1f}× | {ratios[1]:.1f}× |", flush=True)
        yield bool((ratios <= MOST_GROWTH).all())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not all([*refusals(Path(name)), *growth(Path(name))]))
