"""Attached recordings in scenarios, crews and HEPs. Expected values are by Bayes' rule, by hand."""

import csv
import json
import shutil
from xml.etree import ElementTree

import pytest
from pytest import approx

import hra

NODES = {
    "training": {"states": ["poor", "good"], "table": [0.2, 0.8]},
    "stress": {"states": ["poor", "good"], "table": [0.1, 0.9]},
    "fatigue": {"states": ["poor", "good"], "table": [0.5, 0.5]},
    "sa": {
        "states": ["lost", "kept"],
        "parents": ["stress", "fatigue"],
        "table": [[0.8, 0.2], [0.4, 0.6], [0.2, 0.8], [0, 1]],
    },
}
# The rule's likelihood ratio is its bound of 10.
ALARMED, CALM = 1 / (1 + 0.9), 0.01 / (0.01 + 0.9)


def lost(stress=0.1, fatigue=0.5):
    return stress * (0.4 + 0.4 * fatigue) + (1 - stress) * 0.2 * fatigue


@pytest.fixture
def attach(study, write):
    study.networks.add(hra.Network({"name": "crew", "nodes": NODES}))
    study.failures.set("H", node="sa", fails="lost=1; kept=0", fails_source="Synthetic")

    def attach(name, value, node="stress", column="alarms", **options):
        log = write(f"{name}.csv", f"time,{column}\n0,{value}\n60,{value}\n")
        rule = {"column": column, "cuts": "10", "classes": "good,poor"}
        return study.evidence.attach("logged-value", log, node, settings=rule, name=name, **options)

    return attach


def hep(study):
    return study.failures.get("H").hep


def findings(study, kind):
    return [remark.text for remark in hra.check_study(study).findings if remark.kind == kind]


def test_the_higher_figure_is_of_record_until_the_analyst_says_which(study, attach):
    attach("drill", 30)
    assert hep(study) == approx(lost(ALARMED))
    assert f"{lost(ALARMED):.2e}, and without {lost():.2e}" in study.failures.get("H").notes[0]
    assert any("Use or leave out drill" in text for text in findings(study, "needs input"))
    attach("drill", 2, replace=True)
    assert hep(study) == approx(lost())


@pytest.mark.parametrize(
    ("value", "use", "expected"), [(2, True, lost(CALM)), (30, False, lost())], ids=["use", "leave"]
)
def test_a_choice_that_lowers_the_hep_needs_its_reason(study, attach, value, use, expected):
    attach("drill", value)
    with pytest.raises(hra.HraError, match="reason"):
        study.failures.choose_recordings("H", use, " ")
    with pytest.raises(hra.HraError, match="the reason for the recording drill"):
        study.failures.set("H", recordings={"drill": {"use": use}})
    assert study.failures.choose_recordings("H", use, "Another task").hep == approx(expected)
    assert "Another task" in "".join(text for _, text in hra.why(study, "H").lines())
    assert not any("drill" in text for text in findings(study, "needs input"))


def test_leaving_one_out_says_nothing_of_the_next(study, attach):
    attach("drill", 30)
    study.failures.choose_recordings("H", False, "Another task")
    study.evidence.detach("drill")
    attach("drill", 31)
    assert hep(study) == approx(lost(ALARMED))


def test_two_crews_are_averaged_and_never_multiplied(study, attach):
    attach("first", 30)
    attach("second", 2)
    assert hep(study) == approx((lost(ALARMED) + lost(CALM)) / 2)
    network = study.networks.get()
    rows = {row.name: row.probability for row in network.compare("sa=lost").scenarios}
    assert rows == approx(
        {
            "no evidence": lost(),
            "attached, crew 1": lost(ALARMED),
            "attached, crew 2": lost(CALM),
            "attached, mean of 2 crews": (lost(ALARMED) + lost(CALM)) / 2,
        }
    )
    with pytest.raises(hra.HraError, match="cannot be multiplied"):
        network.case("attached")
    assert study.analyses.record(target="sa=lost").probability == approx(lost(ALARMED))
    assert study.analyses.record(crew="crew 2").probability == approx(lost(CALM))


def test_two_crews_whose_classes_are_listed_the_other_way_round_stay_apart(study, attach, write):
    attach("calm", 2, crew="A")
    log = write("margin.csv", "time,margin\n0,2\n60,2\n")
    rule = {"column": "margin", "cuts": "10", "classes": "poor,good"}
    study.evidence.attach("logged-value", log, "stress", settings=rule, name="tense", crew="B")
    study.failures.choose_recordings("H", True, "Synthetic")
    assert hep(study) == approx((lost(CALM) + lost(ALARMED)) / 2)


def test_a_recording_joins_the_one_crew_that_it_can_be_of(study, attach):
    attach("first", 30)
    attach("first, hours", 12, "fatigue", "hours")
    assert hep(study) == approx(lost(ALARMED, 10 / 11))
    attach("second", 31)
    attach("third", 2)
    before = study.revision
    with pytest.raises(hra.HraError, match="may be of crew 2, crew 3"):
        attach("hours", 1, "fatigue", "hours")
    assert study.revision == before
    attach("hours", 1, "fatigue", "hours", crew="crew 3")
    crews = lost(ALARMED, 10 / 11), lost(ALARMED), lost(CALM, 1 / 11)
    assert hep(study) == approx(sum(crews) / 3)


def test_two_runs_of_one_crew_are_averaged_with_what_they_share(study, attach):
    attach("monday", 30, crew="A")
    attach("friday", 2, crew="A")
    attach("roster", 12, "fatigue", "hours", crew="all")
    assert hep(study) == approx((lost(ALARMED, 10 / 11) + lost(CALM, 10 / 11)) / 2)


def test_a_scenario_keeps_reasons_and_follows_its_recording(study, attach, run):
    attach("drill", 30)
    study.analyses.record(evidence=["fatigue=poor: a night shift"], target="sa=lost")
    study.analyses.save_scenario("night")
    study.networks.save(study.networks.get().rename_node("fatigue", "tired"))
    scenario = study.networks.get().scenario("night")
    assert [(str(f), f.reason) for f in scenario.typed] == [("tired=poor", "a night shift")]
    assert study.failures.set("H", scenario="night").hep == approx(lost(ALARMED, 1))
    attach("drill", 2, replace=True)
    ran = run("infer", study.path, "--scenario", "night", "-t", "sa", "--json").json
    assert ran["marginals"]["sa"]["lost"] == approx(lost(CALM, 1))
    assert ran["scenario"]["recordings"][0]["marks"] == ["uncalibrated"]
    assert "under the scenario night" in run("explain", study.path, "--case", "night").out
    study.evidence.detach("drill")
    assert study.networks.get().spec.cases["night"].recordings == ()


def test_a_scenarios_edit_lists_the_moves_and_its_recording_is_shown_under_it(study, attach, run):
    attach("drill", 30, scenario="night")
    study.failures.set("H", scenario="night")
    ran = run("network", "case", study.path, "night", "-e", "fatigue=poor: late")
    assert f"H from {lost(ALARMED):.2e} to {lost(ALARMED, 1):.2e}" in ran.err
    assert study.evidence.effect("drill").without == approx((lost(fatigue=1),))


def test_an_event_in_one_scenario_says_that_it_lacks_the_recordings_of_another(study, attach):
    attach("night", 2, scenario="night")
    attach("fire", 30, scenario="fire")
    study.failures.set("H", scenario="night")
    assessment = study.failures.choose_recordings("H", True, "Its own drill")
    assert assessment.hep == approx(lost(CALM))
    assert "fire is not in this HEP: it belongs to another scenario" in " ".join(assessment.notes)


def test_a_file_gets_a_scenarios_recordings_as_likelihoods(study, attach, tmp_path):
    attach("drill", 30, scenario="night")
    hra.write_network(study.networks.get(), tmp_path / "crew.yaml")
    back = hra.read_network(tmp_path / "crew.yaml")
    assert back.infer(back.case("night"))["sa"]["lost"] == approx(lost(ALARMED))
    assert "uncalibrated" in back.case("night")[0].reason


def test_an_evidence_file_beside_its_recording_counts_once(study, attach):
    attach("drill", 30)
    network = study.networks.get()
    typed = network.case("attached")
    assert study.analyses.record(evidence=typed, target="sa=lost").probability == approx(
        lost(ALARMED)
    )


def test_a_plan_names_scenarios_and_has_the_recordings(study, attach, write, tmp_path):
    attach("drill", 30)
    study.networks.save(study.networks.get().with_case("night", {"fatigue": "poor"}))
    plan = {
        "model": study.path.name,
        "targets": ["sa"],
        "scenarios": {"base": {}, "rested": {"fatigue": "good"}, "saved": "night"},
        "analyses": {"beliefs": {"kind": "infer"}, "night": {"kind": "infer", "scenario": "night"}},
    }

    def run(**more):
        hra.run_plan(write("plan.yaml", json.dumps(plan | more)), tmp_path / "out", workers=1)
        with (tmp_path / "out" / "results.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["state"] == "lost"]
        figures = {row["scenario"]: float(row["probability"]) for row in rows}
        for name in plan["analyses"]:
            answer = json.loads((tmp_path / "out" / f"{name}.json").read_text())
            figures[name] = answer["marginals"]["sa"]["lost"]
        return figures

    saved = {"saved": lost(fatigue=1), "night": lost(fatigue=1)}
    own = {"base": lost(ALARMED), "beliefs": lost(ALARMED), "rested": lost(ALARMED, 0)}
    assert run() == approx(saved | own)
    own = {"base": lost(), "beliefs": lost(), "rested": lost(fatigue=0)}
    assert run(recordings=False) == approx(saved | own)


def test_attaching_tells_which_heps_moved_and_the_approval_lapses(study, attach, write, run):
    study.failures.review("H", "approved")
    log = write("log.csv", "time,alarms\n0,30\n60,30\n")
    rule = ["--set", "cuts=10", "--set", "classes=good,poor", "--node", "stress", "--json"]
    ran = run("evidence", "attach", study.path, "logged-value", log, *rule).json
    assert ran["moved"] == [
        {"event": "H", "before": approx(lost()), "after": approx(lost(ALARMED))}
    ]
    assert study.failures.review_of("H").changed == ("the evidence attached to crew",)


def test_the_marks_of_a_recording_follow_it_to_the_check_and_every_export(study, attach, tmp_path):
    attach("drill", 30, synthetic=True)
    assert "It rests on evidence that is synthetic, uncalibrated." in findings(
        study, "not validated"
    )
    for suffix in ("xml", "csv", "yaml", "BEI", "BED"):
        notes = study.failures.export(path := tmp_path / f"out.{suffix}")
        assert "uncalibrated" in path.read_text() and "synthetic" in path.read_text()
        assert "uncalibrated" in notes[0]
        if suffix not in ("xml", "BED"):
            study.failures.import_files(path)
            assert hep(study) == approx(lost(ALARMED))
    assert (
        ElementTree.parse(tmp_path / "out.xml").find(".//attribute[@name='synthetic']") is not None
    )


def test_an_event_that_uses_a_recording_has_no_hep_in_a_study_without_it(study, attach, tmp_path):
    attach("drill", 30)
    study.failures.choose_recordings("H", True, "Its own drill")
    study.failures.export(tmp_path / "events.yaml")
    with hra.create_study(tmp_path / "other.hra") as other:
        other.networks.add(hra.Network({"name": "crew", "nodes": NODES}))
        other.failures.import_files(tmp_path / "events.yaml")
        with pytest.raises(hra.HraError, match="No recording drill"):
            hep(other)


@pytest.fixture
def over_time(study, write):
    stress = {"dynamic": True, "states": ["poor", "good"], "table": [0.1, 0.9]}
    spec = {"name": "run", "slices": 3, "slice_minutes": 1, "nodes": {"stress": stress}}
    study.networks.add(hra.Network(spec))
    study.failures.set("H", node="stress", slice=2, fails="poor=0.5; good=0", fails_source="x")

    def attach(minutes, **options):
        rows = "".join(f"{second},30\n" for second in range(0, 60 * minutes, 10))
        log, rule = write("log.csv", f"time,alarms\n{rows}"), {"cuts": "10", "classes": "good,poor"}
        return study.evidence.attach("logged-value", log, "stress", settings=rule, **options)

    return attach


@pytest.mark.parametrize("minutes", [2, 9])
def test_a_scenario_refuses_a_recording_of_another_length(study, over_time, minutes):
    before = study.revision
    with pytest.raises(hra.HraError, match=rf"log\.csv.*{minutes} minutes.*3 minutes"):
        over_time(minutes, scenario="drill")
    assert study.revision == before


def test_the_hep_by_slice_has_the_dependence_and_shows_where_a_recording_ends(study, over_time):
    name = over_time(2)
    study.failures.set("H", dependence="high", dependence_reason="One crew")
    assessment = study.failures.choose_recordings("H", True, "Its own drill")
    ratios = [
        f.likelihood["poor"] / f.likelihood["good"] for f in study.networks.get().case("attached")
    ]
    poor = [0.1 * ratio / (0.1 * ratio + 0.9) for ratio in [*ratios, 1]]
    assert assessment.by_slice == approx([(1 + 0.5 * p) / 2 for p in poor])
    assert f"{name} ends with slice 1, before the action is due" in assessment.departures[0]


def test_an_event_says_that_a_recording_on_an_unconnected_node_is_not_in_it(study, attach):
    attach("courses", 30, "training", "missed")
    assert hep(study) == approx(lost())
    assert "courses is not in this HEP: the network gives" in " ".join(
        study.failures.get("H").notes
    )


def test_two_analysts_each_attach_a_crew_to_one_scenario_and_merge(study, attach, write, tmp_path):
    study.networks.save(study.networks.get().with_case("night", ["fatigue=poor: a night shift"]))
    study.failures.set("H", scenario="night")
    study.close()
    shutil.copy(study.path, tmp_path / "copy.hra")
    for path, name, value in ((study.path, "ours", 30), (tmp_path / "copy.hra", "theirs", 2)):
        with hra.open_study(path) as side:
            log = write("log.csv", f"time,alarms\n0,{value}\n60,{value}\n")
            rule = {"cuts": "10", "classes": "good,poor"}
            side.evidence.attach(
                "logged-value", log, "stress", None, (), rule, name=name, scenario="night"
            )
    with hra.open_study(study.path) as merged:
        merged.team.merge(tmp_path / "copy.hra")
        assert merged.networks.names() == ["crew"]
        assert merged.networks.get().spec.cases["night"].recordings == ("ours", "theirs")
        assert hep(merged) == approx((lost(ALARMED, 1) + lost(CALM, 1)) / 2)


def test_a_note_that_many_events_share_stands_once_with_all_their_ids(study, attach):
    attach("alarms", 20)
    ids = [f"H{number}" for number in range(6)]
    for id_ in ids:
        study.failures.set(id_, node="sa", fails="lost=0.5; kept=0", fails_source="Synthetic")
    events = study.failures.all()
    notes = hra.failures.register_notes(events)
    said = [
        (id_, text)
        for owners, _, text in (n.partition(": ") for n in notes)
        for id_ in owners.split(", ")
    ]
    assert sorted(said) == sorted((event.id, text) for event in events for text in event.notes)
    assert len(notes) == len({text for _, text in said}) < len(said)
    assert notes[0].startswith(f"H: With alarms the HEP is {lost(stress=ALARMED):.2e}")
