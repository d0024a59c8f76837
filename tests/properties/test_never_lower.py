"""Nothing worse lowers an HEP or the total, except where the method or a success event does."""

import random
from contextlib import contextmanager

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import hra
from tests.properties import building, oracle, worsenings
from tests.properties.building import MADE_UP, build, empty_study, evidence_of, fields_of, trial
from tests.properties.figures import evidence_figures, with_likelihoods
from tests.properties.plants import SLICES, certain_plants, one_of, worksheets
from tests.properties.published import LEVELS
from tests.properties.seeding import seeded

orderly_plants = certain_plants.map(worsenings.without_explaining_away)


def risks(study):
    heps = {event.id: event.hep for event in study.failures.all()}
    joints = {each.events: study.failures.joint(each).hep for each in study.failures.combinations()}
    return heps | joints | {"total": study.psa.risk().total}


def lowered(before, after):
    return {
        label: (figure, after[label])
        for label, figure in before.items()
        if after[label] < figure * (1 - 1e-9)
    }


class Trials:
    """Tries changes on a study one at a time, and takes each back."""

    def __init__(self, study, plant):
        self.study, self.plant, self.before = study, plant, risks(study)
        cut_sets = plant["psa"]["cut_sets"]
        self.succeeding = {name for each in cut_sets for name, fails in each.items() if not fails}

    @contextmanager
    def nothing_falls(self, what):
        with trial(self.study):
            yield
            after = risks(self.study)
        fallen = lowered(self.before, after)
        if any(after[name] > self.before[name] for name in self.succeeding & after.keys()):
            fallen.pop("total", None)
        assert not fallen, what

    def set(self, name, change):
        with self.nothing_falls((name, change)):
            fields = fields_of(self.plant, change)
            if "time_reason" in fields_of(self.plant, self.plant["events"][name]):
                # The reason for a level of time lapses with the level and with the times.
                fields["time_reason"] = MADE_UP
            self.study.failures.set(name, **fields)


@seeded(10)
@given(certain_plants)
def test_a_worse_level_or_a_higher_figure_lowers_nothing(plant):
    with build(plant) as study:
        trials = Trials(study, plant)
        for name, event in plant["events"].items():
            for change in worsenings.higher_figures(event):
                trials.set(name, change)
            for change in worsenings.worse_levels(event):
                if oracle.spar_h(event | change) >= oracle.spar_h(event):
                    trials.set(name, change)


@seeded(20)
@given(worksheets(), one_of("none", "incomplete"), one_of("high", "extreme"))
def test_the_sheet_says_where_three_negative_factors_lower_an_hep(worksheet, procedures, stress):
    # The rule lowers an HEP only when two negative factors have taken it near 1.
    grave = {"diagnosis": True, "diagnosis_procedures": procedures, "diagnosis_stress": stress}
    worksheet = worksheet | grave
    with empty_study() as study:
        before = study.failures.set("event0", **fields_of({}, worksheet)).hep
        for change in worsenings.worse_levels(worksheet):
            with trial(study):
                after = study.failures.set("event0", **fields_of({}, change))
            assert after.hep == pytest.approx(max(oracle.spar_h(worksheet | change), 1e-5))
            if after.hep < before:
                assert any("three negative factors" in n and "lower" in n for n in after.notes)


@seeded(10)
@given(certain_plants)
def test_less_time_lowers_nothing(plant):
    with build(plant) as study:
        trials = Trials(study, plant)
        for name, event in plant["events"].items():
            for change in worsenings.less_time(event):
                trials.set(name, change)


@seeded(20)
@given(certain_plants)
def test_stronger_dependence_lowers_nothing(plant):
    with build(plant) as study:
        trials = Trials(study, plant)
        for name, event in plant["events"].items():
            for change in worsenings.stronger_links(event):
                trials.set(name, change)
        for each in plant["combinations"]:
            for place, link in enumerate(each["links"]):
                for change in worsenings.stronger_links(link):
                    links = [*each["links"][:place], link | change, *each["links"][place + 1 :]]
                    with trials.nothing_falls((each["events"], links)):
                        study.failures.combine(each["events"], links, MADE_UP)


@seeded(10)
@given(certain_plants, one_of("high", "complete", "low"))
def test_assessing_a_longer_combination_lowers_nothing(plant, level):
    events, pair = plant["events"], plant["combinations"][0]["events"][:2]
    shorter = {"events": pair, "links": ({"dependence": level},)}
    extra = next(name for name in reversed(events) if name not in (*pair, "copy0"))
    errors = [name for name in events if name in (*pair, extra)]
    assume("after" not in events[errors[0]])
    psa = plant["psa"] | {"cut_sets": [dict.fromkeys(["part0", *errors], True)]}
    plant = plant | {"combinations": [shorter], "psa": psa, "floors": {"joint_floor": 0}}
    with build(plant) as study, Trials(study, plant).nothing_falls(errors):
        study.failures.combine(errors, ["zero"] * (len(errors) - 1), MADE_UP)


@seeded(10)
@given(certain_plants)
def test_each_level_of_dependence_gives_therps_figure_whatever_the_events_origin(plant):
    plant = plant | {"combinations": []}
    with build(plant) as study:
        for name, event in plant["events"].items():
            if "after" in event or name == "copy0":
                continue
            for level in LEVELS:
                link = {"after": "an earlier error", "position": 2, "dependence": level}
                dependent = plant | {"events": {name: event | link}}
                hep = study.failures.set(name, **fields_of(plant, link)).hep
                assert hep == pytest.approx(oracle.hep(with_likelihoods(dependent, study), name)), (
                    name,
                    level,
                )


@seeded(10)
@given(orderly_plants)
def test_more_alarming_findings_lower_nothing(plant):
    nodes = plant["nodes"]
    with build(plant) as study:
        trials = Trials(study, plant)
        for case in worsenings.more_alarming(nodes, plant["cases"]["case0"]):
            with trials.nothing_falls(case):
                network = study.networks.get().with_case("case0", evidence_of(nodes, case))
                study.networks.save(network)
        for name, event in plant["events"].items():
            if "evidence" in event:
                worse = list(worsenings.more_alarming(nodes, event["evidence"]))
                instance = "node1@0" if nodes["node1"]["dynamic"] else "node1"
                worse.append(event["evidence"] | {instance: "bad"})
                hint = {state: 0.9 if state == "bad" else 0.3 for state in nodes["node0"]["states"]}
                worse.append(event["evidence"] | {"node0": hint})
                for findings in worse:
                    trials.set(name, {"evidence": findings})


@seeded(10)
@given(orderly_plants)
def test_a_worse_rating_lowers_nothing(plant):
    plant = plant | {"priors_from": "rater0"}
    with build(plant) as study:
        trials = Trials(study, plant)
        for report in ("report2", "report3", "report4", "report5"):
            with trials.nothing_falls(report):
                study.ratings.rate(report, plant["factor"], 1, rater="rater0")
                building.set_priors(study, plant)


@pytest.fixture(scope="module")
def alarm_generator(tmp_path_factory):
    """Trained on made-up shifts with up to about 18 alarms a minute."""
    chance, rows = random.Random(1), []
    for person in range(8):
        for state, usual in (("few", 4), ("many", 13)):
            rows += [(f"P{person}", state, round(chance.gauss(usual, 2), 1)) for _ in range(8)]
    path = tmp_path_factory.mktemp("shifts") / "shifts.csv"
    building.write_csv(path, ("person", "state", "alarms"), rows)
    return hra.train("logged-value", path, target="state", person="person")


@seeded(10)
@given(plant=orderly_plants, calm=st.tuples(*[one_of(3, 8, 14)] * SLICES), is_trained=st.booleans())
def test_more_alarms_in_a_recording_lower_nothing(alarm_generator, plant, calm, is_trained):
    generator = alarm_generator if is_trained else None
    with build(plant | {"attached": {}}) as study:
        before = {}
        for more in (0, 5, 30, 200):
            alarms = tuple(each + more for each in calm)
            with trial(study):
                building.attach_evidence(study, plant | {"attached": {"node1": alarms}}, generator)
                after = evidence_figures(study) | risks(study)
            assert not lowered(before, after), alarms
            before = after
