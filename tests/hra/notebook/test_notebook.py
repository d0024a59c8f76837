"""Task analysis, sources, assumptions and second-hand values. All figures are made up."""

import pytest

import hra

WHY = {"reason": "made up"}
HEART = {"heart": {"task": "F", "conditions": {14: {"share": 1, **WHY}}, **WHY}}
STEPS = [
    {"what": "Diagnose", "phase": "decide", "who": "SRO", "minutes": 4, "source": "a drill"},
    {
        "what": "Bleed",
        "source": "a walk-down",
        "steps": [
            {"what": "Start the pumps", "who": "RO", "minutes": 2, "error": "Omits one"},
            {"what": "Watch the level", "who": "STA", "minutes": 3, "alongside": True},
            {"what": "Open the valves", "who": "RO", "minutes": 1, "recovery": "A peer check"},
        ],
    },
]
TIMELINE = {
    "window": {"minutes": 20, "source": "a run"},
    "delay": {"minutes": 5, "source": "a run"},
}


def findings(study, kind):
    return [problem for problem in hra.check_study(study).findings if problem.kind == kind]


def test_the_steps_give_the_timeline_and_go_on_giving_it(study, enter):
    event = enter(H=HEART | {"task_analysis": STEPS, "timeline": TIMELINE}).event
    assert (event.timeline.decide.minutes, event.timeline.act.minutes) == (4, 4)
    slower = [STEPS[0] | {"minutes": 12}, STEPS[1]]
    late = study.failures.set_part("H", "task_analysis", slower)
    assert (late.event.timeline.margin, late.hep) == (-1, 1)


def test_steps_cannot_take_longer_than_a_stated_timeline(enter):
    stated = {key: {"minutes": 3, "source": "a run"} for key in ("decide", "act")}
    with pytest.raises(hra.HraError, match="steps take 8 minutes, and its timeline allows 6"):
        enter(H=HEART | {"task_analysis": STEPS, "timeline": TIMELINE | stated})


def test_an_action_that_is_not_feasible_fails(enter):
    assert enter(H=HEART | {"feasible": "no", "feasibility": "The room floods"}).hep == 1


def test_the_sheet_reads_as_a_notebook(study, enter, page, tmp_path):
    facts = {key: f"Our {key}" for key in ("accident_scenario", "success_criteria", "staffing")}
    enter(H=HEART | facts | {"task_analysis": STEPS, "timeline": TIMELINE})
    study.sources.add(
        "INT-1", "interview", text="We drill it twice\na year.", people="Two operators"
    )
    study.sources.quote("INT-1", "H", "twice a year", "training")
    study.assumptions.set("A1", "The room is quiet", events=["H"], changes=["H=0.1"])
    study.failures.comment("H", "Why task F?")
    text = page(study, tmp_path / "r.html")
    wanted = [*facts.values(), "2.1 Start the pumps", "Omits one", "A peer check", "“twice a year”"]
    wanted += ["The room is quiet", "Why task F?", "HEART, condition 14", "until the window closes"]
    assert [words for words in wanted if words not in text] == []


@pytest.mark.parametrize("suffix", [".yaml", ".csv", ".xlsx"])
def test_a_file_holds_the_qualitative_analysis(study, enter, tmp_path, suffix):
    study.sources.add("INT-1", "interview", text="We drill it.")
    quoted = {"quotations": [{"source": "INT-1", "words": "drill"}], "feasible": "yes"}
    event = enter(H=HEART | quoted | {"task_analysis": STEPS, "timeline": TIMELINE}).event
    study.failures.export(file := tmp_path / f"out{suffix}")
    study.failures.remove("H")
    study.failures.import_files(file)
    assert study.failures.event("H") == event


def test_a_source_is_quoted_in_its_own_words_and_is_no_report(study, enter, run, write):
    enter(H=HEART)
    notes = write("notes.txt", "The valve is behind a locked door.")
    assert (
        run("sources", "add", study.path, "W-1", "--kind", "walk-down", "--file", notes).code == 0
    )
    assert "does not say" in run("sources", "quote", study.path, "W-1", "H", "an open door").err
    assert run("sources", "quote", study.path, "W-1", "H", "valve … locked door").code == 0
    assert run("sources", "list", study.path, "--json").json[0]["events"] == ["H"]
    assert "locked" in run("sources", "show", study.path, "W-1").out
    assert "would lose" in run("sources", "remove", study.path, "W-1").err
    assert run("reports", "list", study.path, "--json").json == []


def test_an_assumption_is_tested_by_its_variation_and_follows_its_event(study, enter, run):
    enter(H=HEART)
    run("assumptions", "set", study.path, "A1", "--text", "Quiet", "--event", "H")
    assert any("No variation tests it" in p.text for p in findings(study, "needs input"))
    run("assumptions", "set", study.path, "A1", "--vary", "H=0.1")
    study.failures.rename("H", "K")
    (tested,) = run("assumptions", "list", study.path, "--json").json
    assert (tested["moves"], tested["gaps"]) == ({"K": pytest.approx([0.012, 0.1])}, [])

    study.failures.review("K", "approved")
    study.assumptions.set("A1", "Loud", reason="Measured")
    assert study.failures.review_of("K").status == "draft"


def test_a_second_hand_value_is_listed_until_it_is_checked(study, enter, run):
    enter(H=HEART | {"spar_h": {"action": {}}, "method": "heart"})
    assert [p.where for p in findings(study, "second-hand")] == [
        "heart/task/F",
        "heart/condition/14",
    ]
    study.failures.review("H", "approved")
    assert run("methods", "verify", study.path, "heart/*", "--source", "Our copy").code == 0
    assert findings(study, "second-hand") == []
    assert study.failures.review_of("H").status == "approved"


def test_a_correction_moves_the_heps_of_that_study_alone(study, enter, run, tmp_path):
    enter(H=HEART)
    study.failures.review("H", "approved")
    correct = ("methods", "correct", study.path, "heart/condition/14", "3", "--source", "Our copy")
    assert run(*correct).code == 2
    assert run(*correct, "--reason", "A misprint").code == 0
    assert study.failures.get("H").hep == pytest.approx(0.009)
    assert study.failures.review_of("H").status == "draft"
    assert "A misprint" in run("methods", "values", study.path, "--json").json[1]["standing"]

    with hra.create_study(tmp_path / "other.hra") as other:
        other.failures.import_files(tmp_path / "events.yaml")
        assert other.failures.get("H").hep == pytest.approx(0.012)
    assert run("methods", "withdraw", study.path, "heart/condition/14").code == 0
    assert study.failures.get("H").hep == pytest.approx(0.012)


def test_hfacs_codes_reports(study, corpus):
    study.taxonomy.use("hfacs")
    source = (corpus.parent / "methods" / "hfacs.csv").read_text(encoding="utf-8")
    assert len(study.taxonomy.get().ids) == len(source.splitlines()) - 1
