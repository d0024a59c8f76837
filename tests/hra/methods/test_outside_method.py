"""The example method, installed from outside and then removed."""

from pathlib import Path

import pytest

import hra
from tests.tui.analyst import workbench

SOURCE = (Path(__file__).parents[3] / "examples/method/time_curve.py").read_text(encoding="utf-8")
FIELDS = {"curve_behaviour": "rule: a checklist", "curve_minutes": 25, "curve_source": "drills"}


@pytest.fixture
def plug_in(install):
    """Installs that source in place of any earlier one, or with None only removes it."""
    removals = []

    def plug_in(source=SOURCE):
        while removals:
            removals.pop()()
        if source:
            module = f"time_curve_{abs(hash(source))}"
            removals.append(install("hra.methods", "curve", f"{module}:TimeCurve", source))

    plug_in()
    return plug_in


@pytest.fixture
def approved(plug_in, study):
    study.failures.set("A", description="Synthetic", type="after", **FIELDS)
    study.failures.review("A", "approved")
    return study


async def test_it_has_a_form_that_shows_the_hep(plug_in, study):
    study.failures.set("A")
    async with workbench(study, tab="Failures") as analyst:
        await analyst.press("enter")
        await analyst.type("Time curve")
        await analyst.sees("Behaviour", "Checker")
        await analyst.press("right", "tab", *"drilled", "tab", *"10", "tab", *"runs")
        await analyst.sees("HEP 1.00e-02 (time curve)")
        await analyst.press("enter")
        await analyst.sees("▸ A", "HEP 1.00e-02")


def test_it_has_commands_variations_a_check_and_a_sheet_in_the_report(approved, run, tmp_path):
    path = approved.path
    assert run(
        "failures", "set", path, "A", "curve_checker=yes", "--reason", "A checker", "--json"
    ).json["hep"] == pytest.approx(0.004)
    assert "Reason: a checklist" in run("failures", "why", path, "A").out
    varied = run("failures", "vary", path, "A.curve_behaviour=knowledge", "--json").json
    assert varied["varied"]["heps"]["A"] == pytest.approx(0.02)
    assert run("failures", "vary", path, "all.curve_minutes=100", "--json").json["varied"][
        "heps"
    ] == {"A": pytest.approx(0.0005)}
    (again,) = hra.check_study(approved).recomputed
    assert (again.what, again.peer) == ("A: HEP", pytest.approx(0.004))
    hra.write_report(approved, report := tmp_path / "report.html")
    for text in ("A: time curve", "a checklist", "falls as a power", "no publication behind it"):
        assert text in report.read_text(encoding="utf-8")


def test_without_it_the_study_opens_and_says_what_it_needs(approved, plug_in, run, tmp_path):
    approved.failures.set("B", value=0.1, source="a table")
    plug_in(None)
    listed = run("failures", "list", approved.path, "--json").json
    assert [(event["hep"], event["review"]) for event in listed] == [
        (None, "draft"),
        (0.1, "draft"),
    ]
    for command in (["status"], ["check"], ["freeze", "one"]):
        ran = run(command[0], approved.path, *command[1:])
        assert "needs the plug-in curve" in " ".join((ran.out + ran.err).split())
    assert run("failures", "export", approved.path, "-o", tmp_path / "a.xml").code == 2
    assert "needs the plug-in curve" in approved.failures.export(tmp_path / "a.csv")[0]

    approved.failures.rename("B", "C")
    plug_in()
    with hra.open_study(approved.path) as reopened:
        assert reopened.failures.review_of("A").status == "approved"
    plug_in(None)
    approved.failures.set("A", cues="An alarm")
    plug_in()
    assert approved.failures.get("A").hep == pytest.approx(0.008)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("    checker: bool", "    added: int = 3\n    checker: bool", ()),
        (
            "    has_time_factor",
            "    version = 2\n    has_time_factor",
            ("the version of the method curve",),
        ),
        ('"rule": -1.5', '"rule": -1.6', ("the calculation",)),
    ],
)
def test_an_approval_outlasts_a_new_field_but_no_new_version_or_figure(
    approved, plug_in, old, new, changed
):
    plug_in(SOURCE.replace(old, new))
    with hra.open_study(approved.path) as reopened:
        reopened.failures.set("A", curve_minutes="25.0")
        assert reopened.failures.review_of("A").changed == changed


def test_a_worksheet_of_a_later_version_is_not_worked_out(plug_in, study):
    plug_in(SOURCE.replace("    has_time_factor", "    version = 2\n    has_time_factor"))
    study.failures.set("A", **FIELDS)
    plug_in()
    assert "needs version 2 of the plug-in curve" in study.failures.without_hep()["A"]


@pytest.mark.parametrize("figure", ["None", "-0.1", "float('nan')", "1 / 0", "{}[1]"])
def test_a_figure_that_is_no_probability_is_refused_and_never_floored(plug_in, study, figure):
    plug_in(SOURCE.replace('rule="product", parts=parts', figure))
    with pytest.raises(hra.HraError, match=r"no figure|no probability|cannot work"):
        study.failures.set("A", **FIELDS)


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ('curve", rule="product"', 'curve", 0.0008, rule="product"', "A: HEP"),
        ('in time", rule="power"', 'in time", 0.0008, rule="power"', "A: HEP"),
    ],
)
def test_check_finds_a_figure_that_its_leaves_do_not_give(plug_in, study, old, new, where):
    plug_in(SOURCE.replace(old, new))
    assert study.failures.set("A", **FIELDS).hep == 0.0008
    (finding,) = (f for f in hra.check_study(study).findings if f.kind == "disagreement")
    assert (finding.where, "it is 0.008" in finding.text) == (where, True)
    study.failures.configure(floor=0.1)
    hidden = [f.where for f in hra.check_study(study).findings if f.kind == "disagreement"]
    assert hidden[0] == "A: HEP, By the time curve"


def test_a_plug_in_that_does_not_load_leaves_the_others(plug_in, study):
    plug_in("raise ImportError('no such library')")
    assert "no such library" in {m["name"]: m for m in hra.list_methods()}["curve"]["reference"]
    assert study.failures.set("A", action="yes").hep == 0.001


@pytest.mark.parametrize("beside", [{"action": "yes"}, {"value": 0.001, "source": "a table"}])
def test_without_it_no_other_method_of_a_row_becomes_that_of_record(
    approved, plug_in, tmp_path, beside
):
    approved.failures.set("A", "To compare", **beside)
    approved.failures.export(file := tmp_path / "events.csv")
    plug_in(None)
    with (
        hra.create_study(tmp_path / "other.hra") as other,
        pytest.raises(hra.HraError, match="of record is curve"),
    ):
        other.failures.import_files(file)


def test_a_list_that_names_another_method_than_its_worksheets_needs_its_hep(study, write):
    with pytest.raises(hra.HraError, match="of record is CREAM"):
        study.failures.import_files(write("a.csv", "id,method,action\nA,CREAM,yes"))
    study.failures.import_files(write("b.csv", "id,method,action,HEP\nA,CREAM,yes,0.16"))
    assert study.failures.get("A").hep == 0.16


def test_its_absence_is_not_called_a_correction(approved, plug_in, tmp_path):
    approved.freezes.freeze("one")
    plug_in(None)
    with hra.open_study(approved.path) as study:
        (move,) = study.freezes.moves("one")
        assert move.corrections == ("It needs the plug-in curve. Install it.",)
        assert "needs the plug-in curve" in str(study.failures.review_of("A"))
        with pytest.raises(hra.HraError, match=r"as it was signed\. A: It needs the plug-in curve"):
            hra.write_report(study, tmp_path / "report.html", frozen="one")


def test_a_worksheets_own_reason_is_that_of_its_first_field(plug_in, study):
    plug_in(SOURCE.replace("behaviour_reason", "reason"))
    assert study.failures.set("A", **FIELDS).event.part("curve").reason == "a checklist"
    with pytest.raises(hra.HraError, match="needs curve_reason"):
        study.failures.set("A", curve_behaviour="skill")
    assert study.failures.set(
        "A", curve_behaviour="skill", curve_reason="drilled"
    ).hep == pytest.approx(1 / 625)
