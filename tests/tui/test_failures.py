import pytest

from tests.tui.analyst import workbench


async def test_from_a_worksheet_to_a_frozen_word_file(study, tmp_path):
    async with workbench(study) as analyst:
        await analyst.press("7", "n")
        await analyst.type("A")
        await analyst.type("action")
        await analyst.press("tab", "tab", "left")
        await analyst.sees("high (×2)", "HEP 2.00e-03")
        await analyst.press("enter")
        await analyst.sees("needs action_stress_reason")
        await analyst.type("alarms")
        await analyst.sees("▸ A", "2.00e-03", "draft")
        await analyst.press("t", "down", "down", "down", "right")
        await analyst.sees("Why this number?")
        await analyst.press("escape", "r", "enter")
        await analyst.sees("▸ A", "checked")
        await analyst.press("8", "r", "enter")
        await analyst.sees("Frozen as Issue 1.")
        await analyst.press("p")
        await analyst.type(str(tmp_path / "r.docx"))
        await analyst.sees("Last written")
    assert (tmp_path / "r.docx").exists()
    assert study.freezes.get("Issue 1").heps == {"A": 0.002}


async def test_a_combination_is_assessed_in_its_order(demo):
    # The list is by worth, so the row of the cooldown must not hang on the network's figure.
    demo.failures.set("SGI-XHE-ISOLATE", fails="lost=0.3; kept=0.001")
    async with workbench(demo, (140, 40)) as analyst:
        await analyst.press("7", "v", "down", "enter", "enter", *["left", "tab"] * 3, "right")
        await analyst.sees("Dependence: complete")
        await analyst.press("enter")
        await analyst.sees("but the reason")
        await analyst.press("enter")
        await analyst.more("Importance")
        await analyst.sees("Fussell-Vesely")
    (own,) = (each for each in demo.failures.combinations() if "RCS-XHE-COOLDOWN" in each.events)
    assert demo.failures.joint(own).hep == pytest.approx(0.02 / 1.019)


def test_the_commands(run, study, corpus, tmp_path):
    def ok(*arguments):
        ran = run("failures", arguments[0], study.path, *arguments[1:])
        assert ran.code == 0, ran.err
        return ran

    assert "The rule would give 0.0385" in ok("import", *(corpus / "psa").iterdir()).err
    listed = {each["id"]: each for each in ok("list", "--json").json}
    assert (len(listed), listed["HPI-XHE-XM-FAB-H-HD"]["method"]) == (16, "spar_h")
    assert listed["HPI-XHE-XM-FAB-H-HD"]["hep"] == pytest.approx(0.511)
    assert run("freeze", study.path, "one").code == 0
    assert (
        ok("set", "HPR-XHE-XM-RC", "action_stress=extreme: a fire", "--json").json["hep"] == 0.0025
    )
    assert [each["event"] for each in ok("moved", "one", "--json").json] == ["HPR-XHE-XM-RC"]
    ok("confirm", "RHR-XHE-XM-OPERATE")
    joint = ok(
        "combine", "RHR-XHE-XM-OPERATE", "HPR-XHE-XM-RC", "-d", "high", "--reason", "x", "--json"
    )
    assert joint.json["terms"][1]["conditional"] == pytest.approx(0.50125)
    totals = ok("vary", "HPR-XHE-XM-RC.stress=high", "--json").json
    assert (
        totals["varied"]["total"]
        < totals["as recorded"]["total"]
        == ok("importance", "--json").json["total"]
    )
    assert "a fire" in ok("why", "HPR-XHE-XM-RC").out
    theirs = tmp_path / "theirs.BEI"
    theirs.write_text("the PSA's own")
    assert run("failures", "export", study.path, "-o", theirs).code == 2


async def test_every_part_of_a_bare_event_can_be_opened(study):
    study.failures.set("A")
    async with workbench(study) as analyst:
        await analyst.press("7")
        for part in ("Cited value", "Timeline", "Dependence on", "diagnosis"):
            await analyst.press("enter")
            await analyst.type(part)
            await analyst.sees("A: ", "OK")
            await analyst.press("escape")
        await analyst.press("enter")
        await analyst.type("Sum of steps")
        await analyst.sees("Step 1", "OK")
