"""What the report would say later, the workbench says while it can still be changed."""

import pytest

from hra.looking import psa_sets
from tests.hra.psa import peers
from tests.tui.analyst import workbench
from tui.screens.failure_forms import part_fields, with_grounds
from tui.screens.fields import Field
from tui.screens.grounds import left_behind

A, B, C = (f"OP-XHE-{letter}" for letter in "ABC")


def notices(analyst):
    return " ".join(each.message for each in analyst.app._notifications)


@pytest.fixture
def files(write):
    figures = peers.basic_text({"IE": 0.5, A: 0.04, B: 0.02, C: 0.001})
    cut_sets = peers.cut_set_text([["IE", A, B], ["IE", B, C]])
    return write("P.BEI", figures), write("P.ESC", cut_sets)


async def test_an_old_reason_stops_the_form_once_and_own_work_is_named(study):
    study.failures.set("H", action_time="just enough: 20 min to dryout")
    async with workbench(study, tab="Failures") as analyst:
        # The form is longer than the screen, and the arrows must still move between its fields.
        await analyst.press("enter", "enter", "down")
        assert analyst.app.focused.value == "20 min to dryout"
        await analyst.press("up", "right", "enter")
        await analyst.sees("Time is now nominal", "still “20 min to")
        assert study.failures.get("H").hep == pytest.approx(0.01)
        await analyst.press("enter")
        assert study.failures.get("H").hep == pytest.approx(0.001)
        assert study.failures.event("H").spar_h.parts["action"].of("time").reason

        await analyst.press("r")
        await analyst.sees("approved (your own work")
        await analyst.press("escape", "8", "r")
        await analyst.sees("open point", "not reviewed", "lacks a checker")
        assert not study.freezes.all()


@pytest.mark.parametrize(
    ("part", "changed", "ground"),
    [
        ("value", "value", "source"),
        ("timeline", "act", "act_source"),
        ("timeline", "window", "time_reason"),
        ("counts", "counts_failures", "counts_source"),
        ("dependence", "common_cue", "dependence_reason"),
        ("variant", "variant_multiplier", "variant_reason"),
        ("network", "fails", "fails_source"),
        ("parts", "parts_by", "parts_reason"),
    ],
)
def test_each_part_knows_what_its_reasons_speak_for(part, changed, ground):
    fields = with_grounds(part_fields(part, {ground: "old"}))
    typed = {field.key: field.first for field in fields}
    assert not list(left_behind(fields, typed))
    assert [key for key, _ in left_behind(fields, typed | {changed: "7"})] == [ground]
    assert not list(left_behind(fields, typed | {changed: "7", ground: "new"}))


def test_a_line_of_an_outline_has_one_reason_for_its_figures():
    fields = with_grounds([Field("name", "Name"), Field("reason", "", "old"), Field("level", "")])
    assert list(left_behind(fields, {"name": "", "reason": "old", "level": "2"}))
    assert not list(left_behind(fields, {"name": "x", "reason": "old", "level": ""}))


async def test_a_skipped_rule_shows_at_once_and_can_be_applied(study):
    levels = {"time": "just enough", "stress": "extreme", "complexity": "moderate"}
    study.failures.set("H", rule="no", **{f"action_{k}": f"{v}: x" for k, v in levels.items()})
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("enter", "enter")
        await analyst.sees("HEP 1.00e-01", "0.09099", "change the last field")
        analyst.app.screen.fill({"rule": "applied"})
        await analyst.press("enter")
    assert study.failures.get("H").hep == pytest.approx(0.1 / (0.001 * 99 + 1))


async def test_a_low_power_worksheet_offers_only_what_it_can_take(study):
    imported = {"power": "low", "worksheet_origin": "synthetic.BEH"}
    study.failures.set("H", action_time="just enough ×10", action_time_reason="x", **imported)
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("enter", "enter", "right")
        await analyst.sees("for low power", "of record", "HEP 1.00e-03")
        assert "inadequate" not in analyst.screen
        await analyst.press("escape", "enter")
        await analyst.type("Cited")
        analyst.app.screen.fill({"value": "0.03", "source": "synthetic", "method": "cited value"})
        await analyst.press("enter")
    assert study.failures.get("H").hep == 0.03


def test_a_file_or_a_folder_stands_for_the_files_of_its_project(files, write):
    own, folder = list(files), files[0].parent
    write("P.txt", "notes")
    assert psa_sets(folder) == [own]
    assert psa_sets(own[0]) == [own, own[:1]]
    other, model = write("Q.bei", ""), write("m.xml", "<opsa-mef/>")
    write("other.xml", "<a/>")
    assert psa_sets(folder) == [own, [other], [*own, other], [model]]


@pytest.mark.parametrize("is_folder", [True, False])
async def test_a_psa_is_imported_from_the_overview(study, files, is_folder):
    async with workbench(study, tab="Overview") as analyst:
        await analyst.sees("i import", "a PSA's files")
        await analyst.press("i")
        analyst.app.screen.fill({"path": str(files[0].parent if is_folder else files[0])})
        await analyst.press(*["enter"] * (2 if is_folder else 3))
        await analyst.sees("Imported")
    assert study.psa.total() == pytest.approx(0.5 * 0.02 * 0.041)


async def test_a_stored_assessment_says_what_it_moved(study, files):
    study.failures.import_files(*files)
    study.psa.confirm(A, B, C)
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("v", "a")
        # Complete dependence leaves the first error's 0.04.
        total = f"Total {0.5 * 0.02 * 0.041:.2e} → {0.5 * (0.04 + 0.02 * 0.001):.2e}"
        for text in (f"Stored {A} > {B}", "none → 4.00e-02", total, "next open"):
            assert text in notices(analyst)


def test_events_owe_only_the_earlier_steps_that_were_begun(study, write):
    def owed():
        return [step.name for step in study.status() if step.state == "to do"]

    assert len(owed()) == 6
    study.failures.set("H", value="0.1", source="synthetic")
    assert owed() == []
    study.reports.import_files(write("r.csv", "id,text\nR1,A valve stuck.\n"))
    assert owed() == ["Reports"]
