import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from textual.events import Paste

import hra
from tests.tui.analyst import workbench


def answered(workbook, blank, expert, strength):
    """The first of each pair matters that many times more."""
    rows = (
        CalamineWorkbook.from_path(blank).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    body = [[*row[:3], "A", strength, *row[5:]] for row in rows[4:]]
    return workbook(f"{expert}.xlsx", Questions=[*rows[:4], *body])


async def add_node(analyst, name, states="", timing=0, kind=0, parents=""):
    await analyst.pilot.press("n")
    await analyst.type(name, then="tab")
    await analyst.pilot.press(*states, "tab", *["right"] * timing, "tab", *["right"] * kind, "tab")
    await analyst.type(parents)


async def go_to(analyst, name):
    await analyst.press("slash")
    await analyst.type(name)


async def test_a_dynamic_diagram_from_nothing_and_three_questionnaires(
    study, tmp_path, workbook, pdf_text
):
    async with workbench(study) as analyst:
        await analyst.press("4")
        await add_node(analyst, "load", "hi,lo")
        await analyst.press("enter")
        await analyst.type(".3 .7")
        await add_node(analyst, "tired", "hi,lo", 1, 0, "load,tired@-1")
        for _ in ("slice 0", "transition"):
            await analyst.press("enter", "enter")
            await analyst.type("R-i")
            await analyst.type("10 t")
            await analyst.sees("Best case: hi for about 9 crews in 100")
            await analyst.press("enter")
        await add_node(analyst, "rest", "no,yes", 1, 1, "tired")
        await add_node(analyst, "task", "err,ok", 1, 0, "tired,rest")
        await analyst.press("enter", "enter", "tab", "tab", "tab")
        await analyst.type(".001", then="tab")
        await analyst.press("tab")
        await analyst.type(".2")
        for name, parent, loss in (("harm", "task", "-90"), ("cost", "rest", "0")):
            await add_node(analyst, name, "", 1, 2, parent)
            await analyst.press("enter")
            await analyst.type(loss)
            await analyst.type("0" if name == "harm" else "-2")

        await analyst.press("3", "x", "enter", "enter")
        for expert, strength in (("e1", 1), ("e2", 2), ("e3", 4)):
            answered(workbook, tmp_path / "questionnaire.xlsx", expert, strength)
        await analyst.press("i")
        await analyst.type(f"{tmp_path}/e?.xlsx")
        await analyst.sees("3Judgments✓", "0.6667")
        await analyst.press("4", "greater_than_sign")
        await analyst.sees("⇠ tired", "beliefs at slice 1")
        await analyst.press("6")
        await analyst.more("best policy")
        await analyst.sees("rest")

    # Seeing fatigue leaves nothing to remember, so each slice is decided by itself.
    errs = 0.001 * 200 ** np.array([[1, 2 / 3], [1 / 3, 0]])
    worth, total = (-90 * errs - [0, 2]).max(axis=1), 0
    for share, load in ((0.3, 0), (0.7, 1)):
        high = 1 / (1 + 10.0 ** (2 * load - 1))
        stays = 1 / (1 + 10 ** (2 * (2 * load + np.array([0, 1])) / 3 - 1))
        for _ in range(10):
            total, high = total + share * worth @ [high, 1 - high], stays @ [high, 1 - high]
    assert study.networks.get().decide().expected_utility == pytest.approx(total)
    text = pdf_text(hra.write_report(study, tmp_path / "plant.pdf"))
    traced = text.rpartition("traced to its comparisons")[2]
    assert f"P(err | tired is hi, rest is yes) = {errs[0, 1]:.6g}" in traced
    assert "A B e1 e2 e3 Mean tired rest 1 2 4 2.0000" in traced


async def test_amending_a_table_in_the_editor(study, write):
    study.networks.import_template("operator-relief")
    counts = write("runs.csv", "workload,fatigue,error,correct\nusual,rested,2,88")
    async with workbench(study, (140, 40)) as analyst:
        await analyst.press("4")
        await go_to(analyst, "task")
        await analyst.press("o", "tab", "tab")
        await analyst.type(".5 .5", then="tab")
        await analyst.type("seen")
        await analyst.sees("overridden", "error for about 50")
        await analyst.press("l")
        await analyst.type("counts")
        await analyst.type(str(counts))
        await analyst.sees("Posterior", "0.0202")
        await analyst.press("escape", "t", "enter")
        await analyst.sees("It is overridden, for this reason: seen.")
        await analyst.press("escape", "c")
        await analyst.type("work")
        await analyst.more("Compare with")
        await analyst.press("tab")
        await analyst.type("2")
        await analyst.sees("work", "added", "Expected utility")
        await analyst.press("escape", "space")
        await analyst.sees("around work")
    assert study.networks.get().table("work")[..., 0].flat[[0, -1]] == pytest.approx([0.5, 0.0202])


async def test_pasted_cells_replace_a_typed_table(study):
    study.networks.import_template("operator-relief")
    async with workbench(study) as analyst:
        await analyst.press("4")
        await go_to(analyst, "signs")
        await analyst.press("enter", "enter")
        analyst.app.post_message(Paste("none\tseen\n10%\t90%\n60%\t40%\n99%\t1%\n"))
        await analyst.sees("about 90 crews in 100")
        await analyst.press("ctrl+s")
    assert study.networks.get().table("signs")[:, 0] == pytest.approx([0.9, 0.4, 0.01])


def test_the_commands(run, study, tmp_path, workbook, write, pdf_text):
    def ok(*arguments):
        ran = run(*arguments[:2], study.path, *arguments[2:])
        assert ran.code == 0, ran.err
        return ran

    ok("network", "import", "--template", "operator-relief")
    ok("judgments", "questionnaire", "-o", tmp_path / "q.xlsx")
    files = [answered(workbook, tmp_path / "q.xlsx", e, k) for e, k in (("a", 1), ("b", 8))]
    ok("judgments", "import", *files)
    ok("judgments", "weigh", "b", "2", "--reason", "runs the simulator")
    assert ok("judgments", "next", "task", "--json").json == {"pair": ["workload", "fatigue"]}
    ok("network", "recipe", "task", "ranked", "--variance", "0.02")
    traced = ok("network", "trace", "task", "--json").json
    assert [term["weight"] for term in traced["terms"]] == pytest.approx([0.8, 0.2])

    ok("network", "recipe", "workload", "table", "--file", write("w.csv", "usual,heavy\n60,40"))
    assert run("learn", study.path, write("c.csv", "workload,n\nheavy,10")).code == 0
    assert study.networks.get().table("workload") == pytest.approx([0.7, 0.3])
    ok(
        "network",
        "override",
        "signs",
        "--given",
        "fatigue=rested",
        "--row",
        "1 0",
        "--reason",
        "=why",
    )
    kinds = {flag["kind"] for flag in ok("network", "check", "--json").json}
    assert kinds == {"worse when better", "zero"}
    ok("network", "rename", "signs", "cues")
    assert "cues ↻" in ok("network", "diagram", "--beliefs").out
    ok("network", "diff", "--revision", "2", "--record")
    text = pdf_text(hra.write_report(study, tmp_path / "plant.pdf"))
    for part in ("runs the simulator", "=why", "prior, data and posterior", "at revision 2"):
        assert part in text


async def test_an_emptied_field_takes_its_value_away(study):
    study.networks.import_template("situation-awareness")
    study.judgments.arrange("sa", {"crew": ["training", "teamwork"]})
    before = study.networks.spec().nodes["sa"]
    assert before.label
    async with workbench(study, tab="Model") as analyst:
        await go_to(analyst, "sa")
        await analyst.press("c")
        await analyst.pilot.press(*["tab"] * 4, "backspace")
        await analyst.press("ctrl+s")
        assert study.networks.spec().nodes["sa"] == before.model_copy(update={"label": ""})
        await analyst.press("3")
        await go_to(analyst, "sa")
        await analyst.press("s", "backspace", "enter")
        assert study.judgments.get("sa").groups == {}
