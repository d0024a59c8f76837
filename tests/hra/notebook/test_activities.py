"""Errors before an initiator. The list is made up."""

import pytest

import hra

LIST = """ID,Description,Kind,Trains,Done every,Test interval (days),Check,Realigns
T-1,Pump test,test,A,quarterly,,,yes
T-2,Valve stroke,test,A; B,92 days,,,yes
M-1,Pump overhaul,maintenance,B,18 months,92,A second operator,no
C-1,Level channels,calibration,3,1 year,,,
"""


@pytest.fixture
def screened(study, write, run):
    assert run("activities", "import", study.path, write("list.csv", LIST)).code == 0
    rule = ("R1", "--when", "realigns=yes", "--reason", "A demand realigns it")
    assert "T-1" in run("activities", "screen", study.path, *rule).out
    return study


def states(study):
    return {each.id: each.state for each in study.activities.screened()}


def test_a_rule_spares_several_trains_and_an_empty_cell(screened):
    assert states(screened) == {"T-1": "screened out", "T-2": "kept", "M-1": "kept", "C-1": "kept"}
    assert any(
        "Neither screened out nor modelled" in p.text for p in hra.check_study(screened).findings
    )


def test_the_rest_become_events_with_their_checks_tests_and_common_errors(screened, run):
    figures = ("--value", "0.03", "--check", "0.1", "--test", "0.01", "--source", "made up")
    assert "A second operator" in run("activities", "make-events", screened.path, *figures).err
    figures += ("--checks", "A second operator")
    between = ("--dependence", "high", "--dependence-reason", "One technician")
    assert run("activities", "make-events", screened.path, *figures, *between).code == 0
    heps, untested = {a.id: a.hep for a in screened.failures.all()}, 92 / (1.5 * 365.25)
    alone = dict.fromkeys(("T-2-A", "T-2-B", "C-1-1", "C-1-2", "C-1-3"), 0.03)
    common = {"T-2-ALL": 0.03 * 0.515, "C-1-ALL": 0.03 * 0.515**2}
    checked = {"M-1": 0.03 * 0.1 * (untested + (1 - untested) * 0.01)}
    assert heps == pytest.approx(alone | common | checked)
    assert all(e.screening_value and e.type == "before" for e in screened.failures.events())
    assert "kept" not in [
        each["state"] for each in run("activities", "list", screened.path, "--json").json
    ]


def test_a_changed_list_shows_the_events_that_it_has_left_behind(screened, write):
    screened.activities.make_events(0.03, "made up", test=0.01)
    screened.activities.import_file(write("new.csv", LIST.replace(",92,", ",184,")), replace=True)
    assert [p.where for p in hra.check_study(screened).findings if p.kind == "out of date"] == [
        "M-1"
    ]


def test_a_screening_value_is_flagged_once_its_event_is_important(screened, write):
    def flagged():
        return [p.where for p in hra.check_study(screened).findings if "it is important" in p.text]

    screened.activities.make_events(0.03, "made up", ids=["M-1"])
    assert flagged() == []
    cut_sets = write("cuts.csv", "cut set,event,value\n1,IE,1e-2\n1,M-1,0.03\n")
    screened.failures.import_files(cut_sets)
    assert flagged() == ["M-1"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A; B", "both", "line 3: its trains are both"),
        ("A; B", "AB", "line 3: its trains are AB"),
        ("92 days", "92", "line 3: 92 is no interval"),
        ("T-2", "t-1", "second row"),
        ("maintenance", "repair", "line 4: its kind is repair"),
    ],
)
def test_a_doubtful_list_is_refused_by_its_line(study, write, old, new, message):
    with pytest.raises(hra.HraError, match=message):
        study.activities.import_file(write("list.csv", LIST.replace(old, new)))
    assert states(study) == {}


def test_an_entry_takes_credit_only_if_it_is_named_as_a_check(study, write):
    rows = "A,test,Train 2,not required\nB,test,A,Supervisor\nC,test,A,yes"
    study.activities.import_file(write("list.csv", f"id,kind,trains,check\n{rows}"))
    study.activities.make_events(0.03, "made up", check=0.1, checks=["supervisor"])
    heps = {event.id: event.hep for event in study.failures.all()}
    assert heps == pytest.approx({"A": 0.03, "B": 0.003, "C": 0.003})
