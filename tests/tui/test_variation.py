"""Bands, scenarios and the further analyses, from the command line and in the workbench."""

import io
import json
import shlex
from pathlib import Path

import pytest

import hra
from tests.tui.analyst import workbench

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_filter_command_answers_line_by_line(run, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.StringIO("sa=lost\n\nstress=0.6,0.3,0.1; sa=kept\nsa=gone\n")
    )
    ran = run(
        "filter", EXAMPLES / "awareness.yaml", "-e", "complexity=poor", "-t", "stress", "--json"
    )
    evidence = {"complexity": "poor", "sa@0": "lost", "stress@2": [0.6, 0.3, 0.1], "sa@2": "kept"}
    whole = hra.read_network(EXAMPLES / "awareness.yaml").infer(evidence, mode="filter").marginals
    for t, line in enumerate(ran.out.splitlines()):
        assert json.loads(line)["marginals"]["stress"] == pytest.approx(whole[f"stress@{t}"])
    assert (t, ran.code, "Line 4: sa" in ran.err) == (2, 2, True)


def test_the_report_shows_the_tornado_the_band_and_the_comparison(run, study, tmp_path, pdf_text):
    study.networks.import_template("situation-awareness")
    run("network", "uncertainty", study.path, "sa", "--best", "error factor 3")
    run("network", "case", study.path, "retrained", "--do", "training=good")
    assert run("sweep", study.path, "--vary", "sa.best=0.01:0.05", "--record").code == 0
    assert run("inputs", study.path, "--record").code == 0
    run("analyse", study.path, "--drop", "inputs", "--samples", 300, "--seed", 5)
    run("report", study.path, "-o", tmp_path / "r.pdf")
    text, network = pdf_text(tmp_path / "r.pdf"), study.networks.get()
    band = network.uncertainty("sa@9=lost", samples=300, seed=5).summary
    retrained = network.infer({"training": hra.do("good")})["sa@9"]["lost"]
    for part in (
        "is forced into each state",
        f"{band.p95:.4f}",
        "Held fixed: the table of organization",
    ):
        assert part in text
    assert f"training is made good {retrained:.4f}" in text
    assert "as the best case of situation awareness varies" in text
    assert "halved and doubled" not in text


async def test_the_analysis_tab_shows_them_and_copies_a_sweep(study):
    study.networks.import_template("situation-awareness")
    async with workbench(study) as analyst:
        await analyst.press("4", "end")
        await analyst.more("uncertain")
        await analyst.press("tab")
        await analyst.type("error factor 3")
        await analyst.press("6", "n")
        await analyst.type("training")
        await analyst.press("enter")
        await analyst.more("Save the evidence")
        await analyst.type("untrained")
        await analyst.press("v")
        await analyst.sees("5–95%", "Scenarios", "untrained", "Tornado")
        await analyst.more("Sweep")
        await analyst.type("sa.best=0.01:0.05")
        await analyst.sees("as sa.best varies")
        await analyst.press("y", "enter")
        words = shlex.split(analyst.app.clipboard)
    assert words[:2] == ["hra", "sweep"]
    assert {"training=poor", "sa.best=0.01:0.05", "sa@9=lost"} <= set(words)
