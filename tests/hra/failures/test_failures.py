import math
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import hra
from hra.failures.dependence import Dependence
from hra.failures.distribution import Distribution
from hra.failures.fields import to_fields, with_texts
from hra.failures.kinds import FAILURE
from hra.methods.spar_h.worksheet import Chosen, Rated, SparHSheet, WorksheetPart
from hra.store.session import Session

TIMES = {"window": 50, "delay": 10, "decide": 15, "act": 5}
TIMELINE = TIMES | {f"{key}_source": "a run" for key in TIMES}
SPREAD = TIMELINE | {"required_sigma": 0.3, "available_sigma": 0.2}


def worksheet(**levels):
    return {key: f"{level}: seen" for key, level in levels.items()}


def cite(study, **heps):
    for id_, hep in heps.items():
        study.failures.set(id_, value=hep, source="a table")


@pytest.mark.parametrize(
    ("levels", "hep"),
    [
        (
            {
                "diagnosis_time": "barely adequate",
                "diagnosis_procedures": "incomplete",
                "diagnosis_stress": "high",
            },
            0.8016,
        ),
        (
            {
                "action_time": "just enough",
                "action_stress": "high",
                "action_complexity": "moderate",
                "action_experience": "high",
            },
            0.0196,
        ),
        ({"action_ergonomics": "misleading", "action_procedures": "none"}, 1),
        ({"diagnosis_fitness": "unfit", "diagnosis_time": "expansive"}, 1),
        ({"diagnosis_work_processes": "good", "action_work_processes": "good"}, 0.0085),
        ({"diagnosis_experience": "low", "action_experience": "low"}, 0.103),
        ({"action_time": "≥5×", "action_stress": "insufficient information"}, 0.0001),
    ],
)
def test_spar_h_known_answers(study, levels, hep):
    assert study.failures.set("A", **worksheet(**levels)).hep == pytest.approx(hep, rel=2e-3)


def test_the_known_answer_with_dependence(study):
    levels = worksheet(diagnosis_stress="high", action_stress="high")
    answers = {"same_crew": True, "close_in_time": True, "same_place": False, "new_cues": True}
    assert study.failures.set("A", **levels, **answers).hep == pytest.approx(0.511)


@pytest.mark.parametrize(
    ("crew", "close", "place", "without_cues", "with_cues"),
    [
        (True, True, True, "complete", "complete"),
        (True, True, False, "high", "high"),
        (True, False, True, "high", "moderate"),
        (True, False, False, "moderate", "low"),
        (False, True, True, "moderate", "moderate"),
        (False, True, False, "moderate", "moderate"),
        (False, False, True, "low", "low"),
        (False, False, False, "low", "low"),
    ],
)
def test_the_dependence_questions(crew, close, place, without_cues, with_cues):
    asked = {"same_crew": crew, "close_in_time": close, "same_place": place}
    assert [Dependence(**asked, new_cues=cues).level for cues in (False, True)] == [
        without_cues,
        with_cues,
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"action_stress": "high"}, "needs action_stress_reason"),
        ({"action_complexity": "obvious: so"}, "no level obvious for action"),
        ({"action_stress": "high: so", "power": "low"}, "low power"),
        ({"value": 0.1}, "needs source"),
        ({"value": 1.5, "source": "x"}, "less than or equal to 1"),
        ({"value": 0.1, "source": "x", "action": "yes"}, "which method is of record"),
        ({"action": "yes", "dependence": "low"}, "needs dependence_reason"),
        ({"action": "yes", "same_crew": "yes"}, "answer close_in_time"),
        ({"action": "yes", "window": 10}, "needs delay"),
        ({"action_time": "extra: so", "time_counts": "probability", **TIMELINE}, "count twice"),
        ({"reports": "EV-1"}, "EV-1"),
        ({"stres": "high"}, "no field stres"),
    ],
)
def test_an_event_without_its_grounds_is_refused(study, fields, message):
    with pytest.raises(hra.HraError, match=message):
        study.failures.set("A", **fields)
    assert study.failures.ids() == []


def test_a_new_level_needs_a_new_reason(study):
    study.failures.set("A", action_stress="high: alarms")
    with pytest.raises(hra.HraError, match="needs action_stress_reason"):
        study.failures.set("A", action_stress="extreme")


def test_time_counts_once(study):
    late = stats.norm.cdf(math.log(20 / 40) / math.hypot(0.3, 0.2))
    assert late == pytest.approx(0.0273, abs=5e-5)
    register = study.failures
    assert register.set("A", value=0.1, source="x", **SPREAD).hep == pytest.approx(
        1 - 0.9 * (1 - late)
    )
    assert register.set("B", action="yes", **SPREAD).hep == 0.001
    assert register.set("B", time_counts="probability").hep == pytest.approx(1 - 0.999 * (1 - late))
    assert register.set("B", window=29.9).hep == 1
    assert register.set("C", action="yes", **TIMELINE | {"window": 30}).hep == 0.001


def test_steps_medians_and_the_floor(study):
    steps = (
        "opens | 0.01 | t1\nrecovery | check | 0.1 | t2 | moderate\ncloses | 0.003 median 3 | t3"
    )
    mean = stats.lognorm(math.log(3) / 1.6448536, scale=0.003).mean()
    assert study.failures.set("A", steps=steps).hep == pytest.approx(0.01 * 1.6 / 7 + mean)
    low = study.failures.set("B", value=1e-7, source="x")
    assert (low.hep, low.notes) == (1e-5, ("The floor of 1e-05 binds.",))
    study.failures.configure(floor=0)
    assert study.failures.get("B").hep == 1e-7


@pytest.mark.parametrize(("mean", "alpha"), [(0.001, 0.4985), (0.01, 0.4848), (0.1, 0.3424)])
def test_the_non_informative_beta(mean, alpha):
    spread = Distribution(mean, None)
    assert spread.shapes[0] == pytest.approx(alpha, abs=1e-4)
    assert spread.percentile(95) == pytest.approx(stats.beta(*spread.shapes).ppf(0.95))


def test_a_lognormal_keeps_its_mean_until_it_would_pass_one():
    spread = Distribution(0.003, 5)
    assert spread.percentile(95) / spread.percentile(50) == pytest.approx(5)
    assert stats.lognorm(
        math.log(5) / 1.6448536, scale=spread.percentile(50)
    ).mean() == pytest.approx(0.003)
    assert Distribution(0.3, 5).kind == "beta"


def test_later_errors_are_raised_and_dependent_ones_left(study):
    cite(study, A=0.01, B=0.02, C=0.03, D=0.04)
    register, low = study.failures, "no,no,no,no"
    joint = register.combine([*"ABCD"], [low] * 3)
    assert joint.hep == pytest.approx(0.01 * (1.38 / 20) * (1.18 / 7) * (1.04 / 2))
    register.separate([*"ABCD"])
    register.set("B", dependence="high", dependence_reason="one cue")
    assert register.combine([*"AB"], []).hep == pytest.approx(0.01 * 0.51)
    assert register.joint(register.combinations()[0]).terms[1].conditional == pytest.approx(0.51)
    with pytest.raises(hra.HraError, match="cannot come first"):
        register.combine([*"BA"], [low])


def test_the_joint_floor_shows_when_it_binds(study):
    cite(study, A=0.001, B=0.002)
    joint = study.failures.combine([*"AB"], ["zero"], reason="days apart")
    assert (joint.unfloored, joint.hep, joint.floor_binds) == (pytest.approx(2e-6), 1e-5, True)


@pytest.fixture
def crew(study):
    nodes = {
        "skill": {"states": ["poor", "good"], "table": [0.2, 0.8]},
        "sa": {
            "states": ["lost", "kept"],
            "dynamic": True,
            "parents": ["skill"],
            "table": [[0.5, 0.5], [0.1, 0.9]],
        },
    }
    study.networks.add(
        hra.Network({"name": "crew", "slices": 3, "slice_minutes": 5, "nodes": nodes})
    )
    for id_, at in (("A", 0), ("B", 2)):
        study.failures.set(
            id_, node="sa", slice=at, fails={"lost": 0.3, "kept": 0.01}, fails_source="x"
        )
    return study


def test_an_hep_from_a_network_and_the_joint_of_two(crew):
    given_skill = np.array([0.5 * 0.3 + 0.5 * 0.01, 0.1 * 0.3 + 0.9 * 0.01])
    assert crew.failures.get("A").hep == pytest.approx(given_skill @ [0.2, 0.8])
    (pair,) = crew.failures.pairs()
    assert pair.joint == pytest.approx(given_skill**2 @ [0.2, 0.8])
    assert crew.failures.set("A", evidence="skill=poor").hep == pytest.approx(given_skill[0])
    assert crew.failures.pairs() == []
    assert hra.check_study(crew).largest_difference < 1e-12


def test_the_hep_of_an_uncertain_network_is_its_mean(crew):
    crew.networks.save(crew.networks.get().set_uncertainty("skill", {"table": "0.4 to 0.8"}))
    assert crew.failures.get("A").hep == pytest.approx(0.6 * 0.155 + 0.4 * 0.039, rel=0.01)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"slice": ""}, "at which slice"),
        ({"fails": "lost=0.3"}, "exactly these states"),
        ({"scenario": "late"}, "no saved case"),
    ],
)
def test_a_network_event_has_no_defaults(crew, fields, message):
    with pytest.raises(hra.HraError, match=message):
        crew.failures.set("A", **fields)


def test_an_event_follows_its_networks_names(crew):
    before = crew.failures.set("A", evidence="skill=3 1").hep
    edited = (
        crew.networks.get().set_states("skill", ["good", "poor"]).set_states("sa", ["gone", "kept"])
    )
    crew.networks.save(edited.rename_node("sa", "aware"))
    assert crew.failures.get("A").hep == pytest.approx(before)


def test_fields_hold_a_whole_event(demo):
    for event in demo.failures.events():
        assert with_texts(hra.FailureEvent(id=event.id), to_fields(event)) == event


def test_why_reaches_judgments_and_quotations(demo):
    texts = [text for _, text in hra.why(demo, "SGI-XHE-ISOLATE").lines()]
    assert "synthetic A: training over teamwork is 3" in texts
    assert "Reason: Feed flow can mask the rise in level" in texts
    linked = [text for text in texts if text.startswith("SYN-001 (linked)")]
    assert linked
    assert all(demo.reports.get("SYN-001").find_quote(t.split("“")[1][:-1]) for t in linked)


def test_a_finding_below_the_event_counts_beside_its_timeline(study):
    root = {"states": ["poor", "nominal"], "table": [0.2, 0.8]}
    child = {"states": ["long", "short"], "parents": ["sa"], "table": [[0.9, 0.1], [0.3, 0.7]]}
    study.networks.add(hra.Network({"nodes": {"sa": root, "response_time": child}}), "n")
    use = {"node": "sa", "fails": "poor=0.1; nominal=0", "fails_source": "x"}
    found = study.failures.set("A", evidence="response_time=long", **use, **SPREAD)
    late = stats.norm.cdf(math.log(20 / 40) / math.hypot(0.3, 0.2))
    assert found.hep == pytest.approx(1 - (1 - 0.1 * 0.18 / 0.42) * (1 - late))


def test_time_held_at_nominal_lets_it_count_as_a_probability(study):
    time = {"states": ["poor", "nominal"], "dynamic": True, "table": [0.2, 0.8]}
    network = hra.Network({"slices": 2, "slice_minutes": 1, "nodes": {"time": time}})
    study.networks.add(network, "n")
    use = {"node": "time", "slice": 1, "fails": "poor=0.1; nominal=0", "fails_source": "x"}
    use |= SPREAD | {"time_counts": "probability"}
    found = study.failures.set("A", evidence="time@1=do(nominal)", **use)
    assert found.hep == pytest.approx(0.0273, abs=5e-5)


def test_the_joint_of_two_events_finds_a_node_however_it_is_spelt(crew):
    crew.failures.set("B", node="sa@02", slice="")
    (pair,) = crew.failures.pairs()
    assert pair.joint == pytest.approx(0.2 * 0.155**2 + 0.8 * 0.039**2)


def test_an_event_says_where_its_networks_draws_depart_from_the_stated_spread(crew):
    crew.networks.save(crew.networks.get().set_uncertainty("skill", {"table": "error factor 10"}))
    assert "a wide beta with the same mean stands in" in crew.failures.get("A").notes[0]


def test_fields_take_numpy_numbers_and_whole_likelihoods(crew):
    assert crew.failures.set("C", value=np.float64(0.25), source="x").hep == 0.25
    for likelihood in ([1, 0], np.array([1.0, 0.0])):
        assert crew.failures.set("A", evidence={"skill": likelihood}).hep == pytest.approx(0.155)


@pytest.mark.parametrize(
    ("text", "kind"), [("-", None), ("?", None), ("Initiator", "causing"), ("Type C", "after")]
)
def test_a_dash_is_no_type(text, kind):
    assert with_texts(hra.FailureEvent(id="A"), {"type": text}).type == kind


def test_no_event_comes_after_itself_by_way_of_several(study):
    link = {"value": 0.01, "source": "x", "dependence": "low", "dependence_reason": "x"}
    study.failures.set("A", after="C, B", **link)
    with pytest.raises(hra.HraError, match="each come after the other"):
        study.failures.set("B", after="A", **link)


def test_the_events_without_an_hep_are_those_whose_assessment_gives_none(study):
    """They are stored as a merge could leave them, without the checks of an edit."""
    rng = np.random.default_rng(1)
    levels = ["extra: so", "nominal", "inadequate: so", "one of (extra=0.5; nominal=0.5): so"]
    huge = Rated(chosen=(Chosen(level="high", multiplier=1e200),))
    with study.action("Add synthetic events") as change:
        for number in range(80):
            fields = {"action_time": rng.choice(levels), "action_stress": "high: so"}
            if rng.random() < 0.6:
                fields |= TIMELINE | {"time_counts": rng.choice(["", "factor", "probability"])}
            event = study.failures.edited(f"E{number}", fields)
            if rng.random() < 0.2:
                event = event.with_parts({"dependence": Dependence(after="E0")})
            if rng.random() < 0.2:
                factors = dict.fromkeys(["stress", "complexity", "procedures"], huge)
                parts = {"action": WorksheetPart(nominal=0.001, factors=factors)}
                event = event.with_parts({"spar_h": SparHSheet(parts=parts)})
            change.put(FAILURE, event.id, event)
    lacking = study.failures.without_hep()
    assessed = study.failures.all()
    assert lacking == {a.id: a.problems["spar_h"] for a in assessed if not a.of_record}
    assert len({*lacking.values()}) == 3
    assert len(lacking) < 60


def test_an_id_is_taken_in_any_letter_case_just_while_the_register_has_it(study):
    rng, ids = np.random.default_rng(2), ["ab", "AB", "Ab", "straße", "STRASSE"]
    with hra.open_study(study.path) as other:
        for id_ in map(str, rng.choice(ids, 40)):
            writer = other if rng.random() < 0.2 else study
            held = writer.failures.ids()
            if id_ in held:
                writer.failures.remove(id_)
            elif id_.casefold() in map(str.casefold, held):
                with pytest.raises(hra.HraError, match="already"):
                    cite(writer, **{id_: 0.1})
            else:
                with suppress(KeyError), writer.action("Add one, or give up"):
                    cite(writer, **{id_: 0.1})
                    if rng.random() < 0.3:
                        raise KeyError


def test_adding_an_event_does_not_list_all_the_others(study, monkeypatch):
    cite(study, A=0.1)
    run, listings = Session._run, []

    def noted(session, sql, *values):
        if "ORDER BY position" in sql and FAILURE.name in values:
            listings.append(sql)
        return run(session, sql, *values)

    monkeypatch.setattr(Session, "_run", noted)
    cite(study, B=0.1, C=0.1)
    assert not listings
    assert study.failures.ids() == ["A", "B", "C"]
    assert listings
