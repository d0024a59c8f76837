"""Every field of an event moves its HEP, or is refused, or is listed as not used.

The events here are drawn so that no field may be idle by chance: no HEP is at 1 or at the floor,
each of THERP's answers decides the level, and each worksheet has three negative factors.
"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hra
from tests.properties.building import MADE_UP, beside, empty_study, fields_of, trial, write_csv
from tests.properties.plants import METHODS, TIMES, either, one_of
from tests.properties.published import MULTIPLIERS
from tests.properties.seeding import seeded

NEGATIVE = {"action_stress": "high", "action_complexity": "moderate", "action_ergonomics": "poor"}
BY_METHOD = {
    "value": {"value": 0.3},
    "spar_h": {"action": "yes", **NEGATIVE},
    "steps": {"steps": [{"hep": 0.01, "median_factor": None, "recoveries": []}]},
    "network": {"network": "day", "node": "sa", "slice": 1, "fails": {"lost": 0.1, "kept": 0.001}},
}
TIMELINE = {"window": 35, "delay": 5, "decide": 6, "act": 8}
ANSWERS = {"same_crew": "yes", "close_in_time": "no", "same_place": "yes", "new_cues": "yes"}

# For each field that bears on a figure, a value that the drawn events do not have.
CHANGES = {
    **{factor: next(iter(levels)) for factor, levels in MULTIPLIERS.items()},
    "method": "steps",
    "error_factor": 2,
    "value": 0.7,
    "median_factor": 2,
    "final": "yes",
    "final_dependence": "low",
    "final_time": 0.002,
    "diagnosis": "yes",
    "action": "0.002",
    "rule": "no",
    "power": "low",
    "steps": [{"hep": 0.03, "median_factor": None, "recoveries": []}],
    "network": "night",
    "scenario": "tired crew",
    "evidence": {"fatigue": "tired"},
    "recordings": '{"drill": {"use": false, "reason": "made up"}}',
    "node": "mood",
    "slice": 2,
    "fails": {"lost": 0.3, "kept": 0.001},
    "window": 30,
    "delay": 8,
    "decide": 9,
    "act": 11,
    "required_sigma": 0.6,
    "available_sigma": 0.4,
    "time_counts": "factor",
    "dependence": "high",
    "same_crew": "no",
    "close_in_time": "yes",
    "same_place": "no",
    "new_cues": "no",
    "position": 4,
    **dict.fromkeys(("common_cue", "common_diagnosis", "enough_staff", "success_between"), "yes"),
    "variant_multiplier": 3,
    "feasible": "no",
    "psa_line": "probability=0.3; uncertainty=B; parameter=5000",
}
SO_ALREADY = (("steps", "method"), ("ZD", "final"))
# The others say what the event is, and why.
WORDS = {
    **{f"{factor}_reason": "remarkable" for factor in MULTIPLIERS},
    **{f"{name}_source": "remarkable" for name in (*TIMES, "fails")},
    **dict.fromkeys(("description", "cues", "procedures", "assumptions", "source"), "remarkable"),
    **dict.fromkeys(
        ("worksheet_origin", "time_reason", "dependence_reason", "after"), "remarkable"
    ),
    **dict.fromkeys(("variant_of", "variant_fields", "variant_reason"), "remarkable"),
    "as_imported": "value=0.5",
    "type": "before",
    "reports": "R1",
    "synthetic": "yes",
    "screening_value": "yes",
    **dict.fromkeys(("accident_scenario", "success_criteria", "staffing"), "remarkable"),
    **dict.fromkeys(("training", "place", "feasibility"), "remarkable"),
    "task_analysis": '[{"what": "remarkable"}]',
    "quotations": '[{"source": "INT-1", "words": "remarkable"}]',
}
# Each figure of these worksheets is tried in test_worksheet_figures.py.
NESTED = ("heart", "idheas_eca", "slim", "counts", "parts", "latent")


def network(name, tired):
    def lasting(chance):
        rows = [[0.9, 0.1], [0.2, 0.8], [0.5, 0.5], [chance, 1 - chance]]
        return {
            "states": ["lost", "kept"],
            "dynamic": True,
            "parents": ["fatigue"],
            "table": [[0.3, 0.7], [chance, 1 - chance]],
            "transition": {"table": rows},
        }

    nodes = {"sa": lasting(0.02), "mood": lasting(0.1)}
    for node, described in nodes.items():
        described["transition"]["previous"] = [node]
    nodes["fatigue"] = {"states": ["tired", "rested"], "table": [tired, 1 - tired]}
    nodes["weather"] = {"states": ["wet", "dry"], "table": [0.3, 0.7]}
    cases = {
        "tired crew": {"evidence": {"fatigue": "tired"}},
        "rain": {"evidence": {"weather": "wet"}},
    }
    document = {"name": name, "slices": 3, "slice_minutes": 5, "nodes": nodes, "cases": cases}
    return hra.Network(document)


NODES = {"nodes": {"fatigue": {"states": ["tired", "rested"]}}}


@st.composite
def circumstances(draw):
    """The fields beside the method of record."""
    fields = draw(one_of({}, BY_METHOD["steps"], BY_METHOD["value"], BY_METHOD["spar_h"]))
    fields = fields | draw(one_of({}, {"error_factor": 3}, {"error_factor": 100}))
    if draw(either):
        fields |= TIMELINE | {"required_sigma": draw(one_of(0.3, 0))}
    if draw(either):
        link = draw(one_of({"dependence": "low"}, ANSWERS, ANSWERS | {"dependence": "zero"}))
        fields |= {"after": "an earlier error"} | link
    return fields


def add_event(study, origin, fields):
    study.networks.add(network("day", 0.1))
    study.networks.add(network("night", 0.4))
    study.reports.add([hra.Report(id="R1", text="A made-up account.")])
    if origin in METHODS:
        fields = fields | BY_METHOD[origin] | {"method": origin}
    else:
        row = ("H", 0.3, origin, MADE_UP)
        path = write_csv(beside(study, "list.csv"), ("id", "HEP", "Dependency", "source"), [row])
        study.failures.import_files(path)
    return study.failures.set("H", **fields_of(NODES, fields))


def attempt(study, change):
    """The event as it would be, or None if that is refused."""
    with trial(study):
        try:
            return study.failures.set("H", **fields_of(NODES, change))
        except hra.INPUT_ERRORS:
            return None


def figures(event):
    return event.hep, event.distribution.percentile(5), event.distribution.percentile(95)


def is_listed(event, field):
    return any(field in each.fields and each.reason for each in event.unused)


def has_nothing_to_switch(field, fields):
    if field == "time_counts":
        return not fields.get("required_sigma")
    is_independent = fields.get("dependence") == "zero" or "after" not in fields
    return field == "final" and is_independent and not fields.get("required_sigma")


def test_every_field_is_tried(run):
    parts = run("failures", "fields", "--json").json["fields"]
    assert {*CHANGES, *WORDS} == {f for name in parts.keys() - NESTED for f in parts[name]}


# Beside the methods: rows of a spreadsheet, by what its column for the dependence says.
@pytest.mark.parametrize("origin", [*METHODS, "ZD", "none"])
@seeded(10)
@given(fields=circumstances())
def test_a_field_moves_the_figure_or_is_refused_or_is_listed_as_not_used(origin, fields):
    with empty_study() as study:
        before, silent, misleading = add_event(study, origin, fields), [], []
        other_way = {"time_counts": "probability" if origin == "spar_h" else "factor"}
        for field, value in (CHANGES | other_way).items():
            after = attempt(study, {field: value})
            if after is None or (origin, field) in SO_ALREADY:
                continue
            has_moved = figures(after) != pytest.approx(figures(before), rel=1e-9)
            if has_moved and is_listed(before, field) and is_listed(after, field):
                misleading.append(field)
            if not (has_moved or is_listed(after, field) or has_nothing_to_switch(field, fields)):
                silent.append(field)
    assert (silent, misleading) == ([], [])


@pytest.mark.parametrize(("field", "text"), [("evidence", "weather=wet"), ("scenario", "rain")])
def test_findings_that_cannot_bear_on_the_event_are_listed_as_not_used(study, field, text):
    before = add_event(study, "network", {})
    after = study.failures.set("H", **{field: text})
    assert after.hep == pytest.approx(before.hep)
    assert is_listed(after, field)


@seeded(10)
@given(one_of(*METHODS, "ZD"), circumstances())
def test_words_are_kept_or_refused_and_move_no_figure(origin, fields):
    with empty_study() as study:
        before = add_event(study, origin, fields)
        for field, text in WORDS.items():
            if after := attempt(study, {field: text}):
                assert after.event != before.event, field
                assert figures(after) == figures(before), field
