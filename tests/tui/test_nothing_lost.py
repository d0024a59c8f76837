"""The screen stays true and whole at 80×24, and no work is lost without a word."""

import numpy as np
import pytest

import hra
from hra.base import Parameters
from hra.blocks.document import Spans
from tests.tui.analyst import workbench
from tui.plots import bars
from tui.preferences import Preferences
from tui.screens.fields import Values


@pytest.fixture
def other(study):
    """The same study in another program."""
    with hra.open_study(study.path, "colleague") as opened:
        yield opened


async def test_a_form_warns_of_anothers_edit_and_keeps_it_in_an_untouched_field(study, other):
    study.failures.set("A", value="0.1", source="first")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("c")
        await analyst.type("cited")
        other.failures.set("A", source="second")
        await analyst.type("0.2")
        await analyst.sees("Another program", "colleague")
        assert study.failures.get("A").hep == 0.1
        await analyst.press("enter")
        await analyst.sees("but the source")
        await analyst.press("enter")
    assert study.failures.get("A").hep == 0.2
    value = study.failures.event("A").value
    assert (value.hep, value.source) == (0.2, "second")


async def test_only_what_is_shown_is_signed_and_the_screen_follows(study, other):
    study.failures.set("A", value="0.1", source="synthetic")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("r")
        other.failures.set("A", value="0.3")
        await analyst.type("approved")
        assert "has changed since" in next(iter(analyst.app._notifications)).message
        await analyst.sees("3.00e-01")
        assert study.failures.review_of("A").status == "draft"


async def test_a_result_that_cannot_be_renewed_leaves_the_screen(study, monkeypatch):
    def busy():
        raise hra.HraError("The study is busy.")

    study.failures.set("A", value="0.1", source="synthetic")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.sees("1.00e-01")
        monkeypatch.setattr(study.failures, "all", busy)
        await analyst.press("7")
        await analyst.sees("is busy")
        assert "1.00e-01" not in analyst.screen


async def test_the_finding_that_is_dropped_is_the_one_shown(study, other, monkeypatch):
    monkeypatch.setattr("tui.screens.workspace._LOOK_EVERY_SECONDS", 999)
    study.networks.import_template("situation-awareness")
    study.analyses.record(evidence=["training=poor", "teamwork=poor"], samples=0)
    async with workbench(study, tab="Analysis") as analyst:
        other.analyses.withdraw(0)
        await analyst.press("d")
    assert [each.node for each in study.analyses.question().findings] == ["teamwork"]


async def test_a_slip_in_a_burst_of_grades_is_seen_and_replaces_nothing(study):
    study.reports.add([hra.Report(id="E", text="A synthetic event.")])
    async with workbench(study) as analyst:
        await analyst.type("\r171043313432n55", then="escape")
        assert sum(each.severity == "error" for each in analyst.app._notifications) == 3
    marks = study.ratings.get("E", "tester").marks
    assert "".join(str(marks[f].grade) for f in study.ratings.taxonomy.ids) == "11043313432"


async def test_an_export_replaces_a_file_only_when_told_twice(study):
    study.networks.import_template("situation-awareness")
    (model := study.path.with_suffix(".yaml")).write_text("the user's own")
    async with workbench(study, tab="Model") as analyst:
        await analyst.press("x", "enter", "enter")
        await analyst.sees("Confirm")
        assert model.read_text() == "the user's own"
        await analyst.press("enter")
    assert hra.read_network(model).nodes


async def test_the_demo_at_eighty_columns(demo):
    # The longest form is that of a transition with weights, and the longest legend a band's.
    weights = {"available_time": 0.18, "complexity": 0.14, "training": 0.08, "stress@-1": 0.6}
    recipe = {"r_index": {"weights": weights, "r": 2}}
    demo.evidence.use("pupil size", False)
    # With fewer arcs the band is quick.
    network = demo.networks.get().set_recipe("stress", recipe, transition=True)
    demo.networks.save(network.remove_arc("automation", "attention").remove_arc("teamwork", "sa"))
    demo.analyses.record(samples=100, extras=[])
    async with workbench(demo, tab="Factors") as analyst:
        await analyst.sees("teamwork", "stress", "Sum of squares", "150 cases · KMO")
        await analyst.press("6")
        await analyst.sees("○ without ● with it", "95th percentile", "→ Slice", "○ tab 5")
        await analyst.press("space")
        await analyst.sees("WHAT IF", "without ● with")
        await analyst.press("b")
        await analyst.sees("What if: this leaves out 1")
        await analyst.press("escape", "y")
        await analyst.sees("Copy as a command")
        await analyst.press("escape", "x", "enter")
        await analyst.sees("demo-analysis.docx")
        await analyst.press("escape", "ctrl+p")
        await analyst.type("node stress")
        await analyst.press("enter", "down", "enter", "enter")
        await analyst.sees("available_time=0.18", "stress@-1=0.6")


def test_a_cut_label_keeps_its_slice_and_state():
    labels = ("燃油泵自动滤器压差之二 偏高", "a_very_long_name_indeed@12 poor")
    *rows, axis = bars(Spans("", "", [(each, 1e-4, 0.5) for each in labels]), 38)
    assert " 偏高 " in rows[0].plain and "d@12 poor" in rows[1].plain
    assert axis.plain.startswith("log scale")
    assert max(each.cell_len for each in rows) <= 38


def test_fields_are_not_guessed_at(tmp_path):
    with pytest.raises(hra.HraError, match="`seed` is missing"):
        Values(seed="").call(Parameters(hra.evaluate_support, without=["simulator"]))
    for typed in ({"markers": "yes", "count": "5"}, {"count": "0"}):
        with pytest.raises(hra.HraError, match="slices"):
            Values(typed).call(Parameters(hra.Slicing))
    assert len(Values(files=";".join(["a-report.csv"] * 40)).paths("files")) == 40


async def test_two_workbenches_keep_each_others_recent_studies(study, tmp_path):
    async with workbench(study) as analyst:
        Preferences.read().remember(tmp_path / "other.hra")
        analyst.app.action_light_or_dark()
    assert len(Preferences.read().recent) == 2


async def test_a_verdict_goes_to_the_arc_shown(study, other, write):
    random = np.random.default_rng(1)
    values = random.normal(size=(200, 2)).repeat(3, axis=1) + random.normal(size=(200, 6)) / 2
    table = write("t.csv", "\n".join(["a,b,c,d,e,f", *(",".join(map(str, v)) for v in values)]))
    study.analyses.factor(table=table, record=True)
    study.structure.name_factors(["one", "two"])
    async with workbench(study, tab="Factors") as analyst:
        await analyst.press("n")
        other.structure.name_factors(["two", "one"])
        revision = study.revision
        await analyst.press("a")
        assert "changed the arcs" in next(iter(analyst.app._notifications)).message
    assert study.revision == revision


async def test_an_undo_takes_the_cursor_back_and_anothers_grade_is_kept(study, other, monkeypatch):
    monkeypatch.setattr("tui.screens.workspace._LOOK_EVERY_SECONDS", 999)
    study.reports.add([hra.Report(id="E", text="A synthetic event.")])
    async with workbench(study) as analyst:
        await analyst.type("\r12u", then="3")
        other.ratings.rate("E", "stress", 1, rater="tester")
        await analyst.press("4")
        other.ratings.rate("E", "interface", 1, rater="tester")
        await analyst.press("5")
        assert "changed interface" in list(analyst.app._notifications)[-1].message
    grades = {f: mark.grade for f, mark in study.ratings.get("E", "tester").marks.items()}
    assert grades == {"teamwork": 1, "training": 3, "procedures": 4, "interface": 1, "stress": 1}
