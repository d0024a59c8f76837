"""Diagrams and the further queries, from the command line and in the workbench."""

from pathlib import Path

import pytest

import hra
from tests.tui.analyst import workbench

EXAMPLES = Path(__file__).parents[2] / "examples"
PIGS, AWARENESS = EXAMPLES / "pigs.yaml", EXAMPLES / "awareness.yaml"


def test_decide_prints_the_policy_and_the_value_of_information(run):
    found = run("decide", PIGS, "--limited-memory", "--json").json
    assert found["expected_utility"] == pytest.approx(726.8121, abs=1e-4)
    assert [(row["given"], row["choice"]) for row in found["policy"]["treat@1"]] == [
        ({"test@1": "positive"}, "yes"),
        ({"test@1": "negative"}, "no"),
    ]
    said = run("decide", PIGS, "--value-of", "health@0").out
    assert "Expected utility 729.225" in said
    assert "health@0" in said.partition("Value of perfect information")[2]
    assert "no utility node" in run("decide", AWARENESS).err


def test_infer_names_its_policy_and_takes_interventions(run):
    assert "assumes the best policy with perfect recall" in run("infer", PIGS).out
    forced = run("infer", AWARENESS, "--do", "stress@0=poor", "--json").json
    assert forced["marginals"]["training"]["poor"] == pytest.approx(0.04)
    seen = run("infer", AWARENESS, "-e", "training=poor", "--json").json
    assert seen["evidence_probability"] == pytest.approx(0.04)


def test_joint_explain_and_sample(run, write, tmp_path):
    joint = run("joint", AWARENESS, "training", "complexity", "--json").json["joint"]
    assert joint[1] == {
        "states": {"training": "poor", "complexity": "nominal"},
        "probability": pytest.approx(0.024),
    }
    model = write("m.yaml", "nodes: {x: {states: ['=1+1', b], table: [0.7, 0.3]}}")
    assert run("explain", model, "--json").json["probability"] == pytest.approx(0.7)
    run("sample", model, "-n", 50, "-o", tmp_path / "s.csv")
    assert set((tmp_path / "s.csv").read_text().split()) == {"x", "'=1+1", "b"}
    draws = [run("sample", model, "-n", 50, "--seed", seed).out for seed in (1, 1, 2)]
    assert (tmp_path / "s.csv").read_text() == draws[0] == draws[1] != draws[2]


def test_the_memory_budget_can_be_set(run, monkeypatch):
    needed = run("infer", AWARENESS, "--cost", "--json").json["bytes"]
    monkeypatch.setenv("HRA_MEMORY_GB", str(0.9 * needed / 2**30))
    refused = run("infer", AWARENESS)
    assert (refused.code, "The memory budget is" in refused.err) == (2, True)


def test_convert_says_what_it_changed_and_spares_its_input(run, tmp_path):
    assert (
        "unrolled over 2 slices" in run("convert", AWARENESS, tmp_path / "m.bif", "--slices", 2).err
    )
    assert "stress_1" in run("infer", tmp_path / "m.bif", "--json").json["marginals"]
    assert "never overwritten" in run("convert", tmp_path / "m.bif", tmp_path / "m.bif").err
    assert "cannot be written" in run("convert", AWARENESS, tmp_path / "m.dne").err


def test_a_diagram_is_built_by_commands_and_reported(run, study, tmp_path, pdf_text):
    for command in (
        "new plan",
        "add-node leak --states yes,no",
        "recipe leak table --rows 0.2,0.8",
        "add-node alarm --states on,off",
        "add-arc leak alarm",
        "recipe alarm noisy_max --rows 0.9,0.1;0,1;0.1,0.9",
        "add-node trip --kind decision --states yes,no",
        "add-arc alarm trip",
        "add-node loss --kind utility",
        "add-arc trip loss",
        "add-arc leak loss",
        "recipe loss utilities --rows -10;-10;-100;0",
        "case rang -e alarm=on",
    ):
        verb, *rest = command.split()
        assert run("network", verb, study.path, *rest).code == 0, command
    best = -10 * (0.2 * 0.91 + 0.8 * 0.1) - 100 * 0.2 * 0.09
    assert run("decide", study.path, "--value-of", "leak", "--record").code == 0
    assert run("explain", study.path, "--record").code == 0
    run("report", study.path, "-o", tmp_path / "r.pdf")
    text = pdf_text(tmp_path / "r.pdf")
    assert f"Expected utility {best:.3g}," in text.replace("−", "-")
    assert f"leak trip {-2 - best:.3g}" in text
    assert "The most probable explanation" in text
    assert run("decide", study.path, "--case", "rang", "--json").json["options"] == pytest.approx(
        {"yes": -10, "no": -100 * 0.182 / 0.262}
    )


async def test_a_diagram_is_imported_solved_and_exported_by_keys(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hra.write_network(hra.read_network(PIGS), "pigs.xdsl")
    async with workbench(study) as analyst:
        await analyst.press("4", "i")
        await analyst.type("pigs.xdsl")
        await analyst.sees("□ treat", "◇ sale")
        await analyst.press("x", "enter")
        await analyst.type("out.net")
        await analyst.press("6")
        await analyst.sees("Expected utility 729.225")
        await analyst.more("assume")
        await analyst.type("limited")
        await analyst.sees("726.8121")
        await analyst.more("best policy")
        await analyst.sees("local optimum", "Policy of treat@0")
        await analyst.press("escape")
        await analyst.more("Joint")
        await analyst.type("health@0, test@0")
        await analyst.sees("ill", "positive", "0.0800")
        await analyst.press("escape")
        await analyst.more("information")
        await analyst.press("enter")
        await analyst.sees("Value of perfect information")
        await analyst.press("escape")
        await analyst.more("explanation")
        await analyst.press("right", "enter")
        await analyst.sees("The most probable explanation")
    assert [each.kind for each in study.analyses.question().extras] == ["explain"]
    assert hra.read_network("out.net").decide().expected_utility == pytest.approx(729.225, abs=1e-3)


def test_an_analysis_shows_the_policy_that_its_probabilities_assume(run, study):
    study.networks.import_file(PIGS)
    said = run("analyse", study.path, "-e", "health@0=ill")
    assert "Decisions made before the findings are known" in said.out
    assert "Expected utility 729.225" in said.out
    assert "Knowing the findings changes the best policy" in said.err


async def test_the_menu_uses_a_scenario_writes_samples_and_drops_an_analysis(study):
    study.networks.add(hra.read_network(PIGS).with_case("sick", {"health@0": "ill"}))
    study.analyses.record(extras=[hra.Request(kind="explain"), hra.Request(kind="decide")])
    async with workbench(study, tab="Analysis") as analyst:
        await analyst.more("Replace the evidence")
        await analyst.type("sick")
        await analyst.sees("● health@0 = ill")
        await analyst.more("Take a further")
        await analyst.type("explanation")
        await analyst.more("Write samples")
        await analyst.press("ctrl+s")
    assert [extra.kind for extra in study.analyses.question().extras] == ["decide"]
    header, *rows = study.path.with_suffix(".samples.csv").read_text("utf-8-sig").splitlines()
    column = header.split(",").index("health@0")
    assert {row.split(",")[column] for row in rows} == {"ill"}


def test_decide_solves_a_long_horizon_by_belief(run):
    found = run("decide", PIGS, "--slices", "30", "--json").json
    assert (found["by_belief"], found["bound"], len(found["policy"])) == (True, 0, 30)
    # Before any test a pig is ill with a probability of 0.1, which a positive one makes 8 in 17.
    assert found["policy"]["treat@0"][0]["belief"]["health@0"]["ill"] == pytest.approx(8 / 17)
    said = run("decide", PIGS, "--slices", "30").out
    assert "Policy of treat@29" in said
    assert "26 other decisions are not shown" in said
