"""The manual's outside analysis, installed and then removed."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hra
from tests.tui.analyst import workbench

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/analysis"
NETWORK = {
    "nodes": {
        "training": {"states": ["poor", "good"], "table": [0.2, 0.8]},
        "error": {
            "states": ["yes", "no"],
            "parents": ["training"],
            "table": [[0.05, 0.95], [0.01, 0.99]],
        },
    }
}
# P(error | poor training) over P(error).
WORTH = 0.05 / (0.2 * 0.05 + 0.8 * 0.01)
NEEDED = "needs the plug-in worth"


@pytest.fixture
def plant(study):
    study.networks.add(hra.Network(NETWORK), "crew")
    return study


@pytest.fixture
def install_example(install):
    source = (EXAMPLE / "risk_worth.py").read_text(encoding="utf-8")
    return lambda: install("hra.analyses", "worth", "risk_worth:RiskWorth", source)


async def test_it_gets_a_command_a_form_a_plan_and_a_section_of_the_report(
    plant, run, page, write, tmp_path, monkeypatch
):
    manual = (ROOT / "docs/extending.md").read_text("utf-8")
    assert all(
        (EXAMPLE / name).read_text() in manual for name in ("risk_worth.py", "pyproject.toml")
    )
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index"]
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    subprocess.run([*pip, "--target", tmp_path / "site", source], check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path / "site")

    assert "The risk achievement worth" in run("--help").out
    printed = run("worth", plant.path, "--factor", "training", "--record", "--json").json
    assert printed == {"target": "error=yes", "worths": {"training": pytest.approx(WORTH)}}
    report = page(plant, tmp_path / "report.html")
    assert f"Factor Worth training {WORTH:.3f}" in report
    assert "hra worth plant.hra --network crew --factor training --target error=yes" in report

    plan = "{model: plant.hra, analyses: {raw: {kind: worth, factors: [training]}}}"
    hra.run_plan(write("plan.yaml", plan), tmp_path / "out", 1)
    heading, row = (tmp_path / "out/raw.csv").read_text("utf-8-sig").splitlines()
    assert (heading, float(row.removeprefix("training,"))) == ("factor,worth", pytest.approx(WORTH))

    async with workbench(plant, tab="Analysis") as analyst:
        await analyst.more("achievement")
        await analyst.type("training")
        await analyst.sees(f"{WORTH:.3f}")
        await analyst.press("y", "enter")
        copied = shlex.split(analyst.app.clipboard)
    assert run(*copied[1:], "--json").json == printed


async def test_without_it_the_study_opens_keeps_its_request_and_says_what_it_needs(
    plant, run, page, tmp_path, install_example
):
    remove = install_example()
    plant.analyses.add(hra.Request(kind="worth", factors=("training",)))
    remove()
    with hra.open_study(plant.path) as study:
        assert not any(result.out_of_date for result in study.analyses.recorded())
        for shown in (run("status", study.path).out, run("check", study.path).out):
            assert NEEDED in " ".join(shown.split())
        assert NEEDED in page(study, tmp_path / "report.html")
        async with workbench(study, (160, 40), tab="Analysis") as analyst:
            await analyst.sees(NEEDED)
        with pytest.raises(ValueError, match="There is no analysis worth"):
            hra.Request(kind="worth", factors=["training"])

        with hra.open_study(shutil.copy(study.path, tmp_path / "copy.hra")) as copy:
            copy.networks.save(copy.networks.get().rename_node("training", "drills"))
            copy.analyses.record(seed=2)
        study.team.merge(tmp_path / "copy.hra")
        study.analyses.record(samples=0)

        install_example()
        assert [result.changed for result in study.analyses.recorded()] == [("the plug-in worth",)]
        ((_, result),) = study.analyses.run().extras
        assert result.worths == {"drills": pytest.approx(WORTH)}


def test_a_request_is_refused_a_parameter_that_its_analysis_lacks(install_example):
    install_example()
    with pytest.raises(ValueError, match=r"worth has no factor\. It takes: factors, target, "):
        hra.Request(kind="worth", factor="training")


def test_a_stored_request_that_its_plug_in_no_longer_takes_is_reported_and_kept(
    plant, page, tmp_path, install, install_example
):
    remove = install_example()
    plant.analyses.add(hra.Request(kind="worth", factors=["training"]))
    remove()
    source = (EXAMPLE / "risk_worth.py").read_text(encoding="utf-8").replace("factors", "causes")
    install("hra.analyses", "worth", "later_worth:RiskWorth", source)
    with hra.open_study(plant.path) as study:
        assert "There is no result. `factors` is not" in page(study, tmp_path / "report.html")
        assert study.analyses.question().extras[0].settings == {"factors": ["training"]}
