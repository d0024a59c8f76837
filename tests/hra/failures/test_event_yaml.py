import pytest

import hra

EVENTS = """
events:
  FEED:
    description: The crew fails to start feed and bleed
    type: after
    method: spar_h
    spar_h:
      diagnosis:
      action:
        complexity: {level: moderate, reason: Two trains}
        stress:
          level: High
          reason: >
            Measured in the drills
    value: {hep: 0.1, source: An old study}
    dependence: {level: low, reason: One crew, after: TRIP}
  TRIP:
    steps:
      - description: Omits a | b
        hep: 1/100
        source: A table
        recoveries:
          - {description: A check, hep: 0.2, source: A table, dependence: high}
    timeline:
      window: {minutes: 30, source: A run}
      delay: {minutes: 5, source: A run}
      decide: {minutes: 5, source: A run}
      act: {minutes: 5, source: A run}
  AWARE:
    evidence: {sa: [3, 1]}
    node: sa
    fails: {lost: 0.5, kept: 0.01}
    fails_source: Drills
  FLAT:
    action_stress: "high: Alarms"
"""


@pytest.fixture
def plant(study):
    node = {"states": ["lost", "kept"], "table": [0.1, 0.9]}
    study.networks.add(hra.Network({"nodes": {"sa": node}}), "n")
    return study


def heps(study):
    return {event.id: event.hep for event in study.failures.all()}


def test_events_come_in_nested_or_by_their_fields(run, plant, write):
    assert run("failures", "import", plant.path, write("events.yaml", EVENTS)).code == 0
    assert heps(plant) == pytest.approx(
        {"FEED": (1 + 19 * 0.014) / 20, "TRIP": 0.006, "AWARE": 0.159 / 1.2, "FLAT": 0.002}
    )


def test_an_edit_leaves_what_it_does_not_name(plant, write):
    """A bar in a step cannot be written as that field's text."""
    plant.failures.import_files(write("events.yaml", EVENTS))
    assert plant.failures.set("TRIP", cues="An alarm").event.steps[0].description == "Omits a | b"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", reason: Two trains", "", "FEED needs action_complexity_reason"),
        ("reason: Two trains", "reason: ' '", "FEED needs action_complexity_reason"),
        ("reason: Two trains", "reason: null", "FEED needs action_complexity_reason"),
        ("source: An old study", "source: ~", "FEED needs source"),
        ("reason: One crew, ", "", "FEED needs dependence_reason"),
        ("hep: 0.2, source: A table", "hep: 0.2", "TRIP needs the source of A check"),
        ("act: {minutes: 5, source: A run}", "act: {minutes: 5}", "TRIP needs act_source"),
        ("complexity:", "complexty:", "FEED: action has no complexty. Did you mean complexity"),
        ("level: moderate", "level: obvious", "no level obvious for action"),
        ("level: moderate", "levle: moderate", "complexity has no levle"),
        (
            "complexity: {level: moderate",
            "complexity: {level: moderate, share: 0.5",
            "has no share",
        ),
        ("    method: spar_h\n", "", "say which method is of record"),
        ("method: spar_h", "method: heart", "say which method is of record"),
        ("    spar_h:", "    cream:", "has no cream, and no installed plug-in adds it"),
        ("    node: sa\n", "", "AWARE: in its network, it needs node"),
        ("hep: 0.1,", "hep: 1.1,", "less than or equal to 1"),
        ("    value: {", "    source: Another\n    value: {", "given twice"),
        ("dependence: high}", "dependence: high, level: low}", "level is not a known key"),
        ("  FLAT:", "  FEED:", "duplicate key"),
        ("  FLAT:", "  feed:", "has FEED already"),
        ("after: TRIP", "after: FEED", "come after"),
        ("events:\n", "event:\n", "no list of failure events"),
        ("events:\n", "floor: 0\nevents:\n", "has the key floor"),
        (
            "  TRIP:\n",
            "  TRIP:\n    action_time: 'extra: So'\n    method: steps\n",
            "needs 5 times",
        ),
    ],
)
def test_a_slip_is_named_and_nothing_comes_in(plant, write, old, new, message):
    assert old in EVENTS
    with pytest.raises(hra.HraError, match=message):
        plant.failures.import_files(write("events.yaml", EVENTS.replace(old, new)))
    assert plant.failures.ids() == []


def test_a_known_event_is_replaced_whole_and_only_when_asked(plant, write):
    plant.failures.set("FLAT", cues="An alarm", action_stress="high: Alarms")
    file = write("events.yml", EVENTS)
    with pytest.raises(hra.HraError, match=r"FLAT \(cues\)"):
        plant.failures.import_files(file)
    plant.failures.import_files(file, replace=True)
    assert plant.failures.event("FLAT").cues == ""


def test_the_demo_goes_out_and_in_with_its_combinations(demo, tmp_path):
    events, combinations = demo.failures.events(), demo.failures.combinations()
    demo.failures.export(file := tmp_path / "events.yaml")
    for event in events:
        demo.failures.remove(event.id)
    demo.failures.import_files(file)
    assert (demo.failures.events(), demo.failures.combinations()) == (events, combinations)


def test_a_psas_worksheets_go_out_and_in_and_still_lack_their_reasons(study, corpus, tmp_path):
    study.failures.import_files(*(corpus / "psa").iterdir())
    study.psa.confirm("RHR-XHE-XM-OPERATE")
    study.failures.set("HPR-XHE-XM-RC", action_stress="extreme: a fire")
    study.failures.export(file := tmp_path / "events.yaml")
    with hra.create_study(tmp_path / "other.hra") as other:
        other.failures.import_files(file)
        assert other.failures.events() == study.failures.events()
        assert any(event.missing() for event in other.failures.all())
    assert study.failures.import_files(file).changed == ()


def test_a_median_under_hep_in_a_list_is_made_a_mean(study, write):
    study.failures.import_files(write("list.csv", "id,HEP,median factor\nA,0.001,10\nB,0.002,"))
    assert heps(study) == pytest.approx({"A": 0.002664, "B": 0.002}, rel=1e-3)


def test_null_is_nothing_unless_it_is_quoted(study, write):
    text = """
    events:
      A:
        description: "null"
        cues: null
        reports: ~
        timeline: null
        dependence:
        evidence: null
        error_factor: NULL
        steps:
          - {description: Omits, hep: 0.01, source: A table, median_factor: ~, recoveries: null}
    """
    study.failures.import_files(write("events.yaml", text))
    twin = study.failures.set("B", description="null", steps="Omits | 0.01 | A table").event
    assert study.failures.event("A") == twin.model_copy(update={"id": "A"})
