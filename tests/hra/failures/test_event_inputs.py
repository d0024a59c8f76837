"""What an analyst puts into an event reaches its HEP, or the event says that it does not."""

import math

import pytest
from scipy import stats

import hra
from hra.failures.blocks import event_blocks

LATE = stats.norm.cdf(math.log(13 / 25) / 0.32)


def timeline(window=30, delay=5, decide=5, act=8, **others):
    times = {"window": window, "delay": delay, "decide": decide, "act": act}
    return times | {f"{key}_source": "a run" for key in times} | others


def sheet(study, id_):
    return repr(list(event_blocks(study.failures.get(id_), study.failures.review_of(id_))))


def findings(study, id_):
    return [each.text for each in hra.check_study(study).findings if each.where == id_]


def unused(assessment):
    return {field for each in assessment.unused for field in each.fields}


@pytest.mark.parametrize("name", ["shift", "time_of_day", "AvailableTime"])
def test_time_is_added_to_a_network_whatever_its_nodes_are_called(study, name):
    nodes = {
        name: {"states": ["night", "day"], "table": [0.5, 0.5]},
        "sa": {"states": ["lost", "kept"], "parents": [name], "table": [[0.3, 0.7], [0.1, 0.9]]},
    }
    study.networks.add(hra.Network({"name": "n", "nodes": nodes}))
    use = {"node": "sa", "fails": "lost=0.1; kept=0.001", "fails_source": "x"}
    study.failures.set("H", **use, **timeline(required_sigma=0.32))
    assert study.failures.get("H").hep == pytest.approx(1 - (1 - 0.0208) * (1 - LATE))
    study.networks.save(study.networks.get().rename_node(name, "time"))
    assert study.failures.get("H").hep == pytest.approx(1 - (1 - 0.0208) * (1 - LATE))
    as_factor = study.failures.set("H", time_counts="factor")
    assert as_factor.hep == pytest.approx(0.0208)
    assert {"window", "required_sigma"} <= unused(as_factor)


@pytest.mark.parametrize(
    ("level", "window", "is_earned"),
    [
        ({"action_time": "extra: so"}, 69, False),
        ({"action_time": "extra: so"}, 70, True),
        ({"action_time": "expansive: so"}, 654, False),
        ({"action_time": "expansive: so"}, 655, True),
        ({"diagnosis_time": "extra: so"}, 43, False),
        ({"diagnosis_time": "extra: so"}, 44, True),
        ({"diagnosis_time": "expansive: so"}, 20, False),
    ],
)
def test_credit_for_time_needs_the_timeline_or_a_reason(study, level, window, is_earned):
    if not is_earned:
        with pytest.raises(hra.HraError, match="time_reason"):
            study.failures.set("T", **level, **timeline(window))
        level = level | {"time_reason": "A second crew has hours"}
    study.failures.set("T", **level, **timeline(window))
    assert findings(study, "T") == []
    assert ("A second crew has hours" in sheet(study, "T")) != is_earned


def test_a_reason_for_the_level_answers_only_its_own_timeline(study):
    study.failures.set("T", action_time="extra: so", time_reason="x", **timeline(60))
    study.failures.set("T", description="other words")
    with pytest.raises(hra.HraError, match="15 minutes are available and 13 required"):
        study.failures.set("T", window=20)
    assert study.failures.set("T", window=17).hep == 1


def test_a_level_that_an_import_or_a_tight_timeline_contradicts_is_a_finding(study, write):
    text = "id,action time,window,delay,decide,act\nT,expansive: so,30,10,9,10\nN,nominal,20,0,9,10"
    study.failures.import_files(write("list.csv", text))
    assert any("rated expansive" in each for each in findings(study, "T"))
    assert any("needs some time to spare" in each for each in findings(study, "N"))
    study.failures.set("T", time_reason="The window is a bound, and hours are likely")
    assert not any("rated" in each for each in findings(study, "T"))


def test_why_gives_the_figures_that_are_multiplied(study):
    study.failures.set("X", steps="Omits | 0.003 | x\nrecovery | check | 0.003 | x | moderate")
    (step,) = hra.why(study, "X").because[0].because
    assert [each.text for each in (step, *step.because)] == [
        "Omits, and is not recovered: 4.36e-04",
        "Omits: 0.00300. Source: x",
        "check fails too (moderate dependence): 0.1454",
    ]


def test_the_sheet_says_when_a_third_negative_factor_lowers_the_hep(study):
    levels = {"diagnosis_time": "barely adequate: so", "diagnosis_experience": "low: so"}
    assert (study.failures.set("A", **levels).hep, study.failures.get("A").notes) == (1, ())
    worse = study.failures.set("A", diagnosis_stress="high: so")
    assert worse.hep == pytest.approx(2 / 2.99)
    assert "three negative factors its diagnosis is 0.6689, which is lower than the 1 " in sheet(
        study, "A"
    )


@pytest.mark.parametrize(
    ("listed", "change", "hep"),
    [
        ("0.01,ZD", {"dependence": "complete"}, 1),
        ("0.3,ZD", {"dependence": "low"}, 6.7 / 20),
        ("0.069,LD", {"dependence": "high"}, 0.51),
        ("0.51,HD", {"dependence": "zero"}, 0.02),
        ("0.069,LD", {"position": 3}, 1.12 / 7),
        ("0.01,ZD", timeline(required_sigma=0.32), 1 - 0.99 * (1 - LATE)),
        ("0.51,HD", timeline(required_sigma=0.32), (2 - 0.98 * (1 - LATE)) / 2),
        ("0.01,HD", {}, 0.505),
        ("0.14,MD", {}, 0.14),
    ],
)
def test_an_imported_figure_holds_only_what_it_came_with(study, write, listed, change, hep):
    study.failures.import_files(write("list.csv", f"id,HEP,Dependency\nB,{listed}"))
    assert study.failures.set("B", dependence_reason="so", **change).hep == pytest.approx(hep)


def test_a_final_figure_follows_a_variation_an_edited_export_and_a_new_figure(study, write):
    path = write("list.csv", "id,HEP,Dependency,dependence reason\nB,0.069,LD,so")
    study.failures.import_files(path)
    varied = study.psa.vary({"more": {"dependence": "higher"}})["more"]
    assert varied.heps["B"] == pytest.approx(1.12 / 7)
    study.failures.export(exported := path.with_name("out.csv"))
    edited = write("edited.csv", exported.read_text().replace("low,so", "high,so"))
    with hra.create_study(path.with_name("other.hra")) as other:
        other.failures.import_files(edited)
        assert other.failures.get("B").hep == pytest.approx(0.51)
    assert study.failures.set("B", value=0.6, dependence="high", dependence_reason="x").hep == 0.6


@pytest.mark.parametrize(("figure", "level"), [(1, "CD"), (0.5, "HD"), (0.14, "MD"), (0.05, "LD")])
def test_a_figure_that_is_all_dependence_is_not_lowered(study, write, figure, level):
    study.failures.import_files(write("list.csv", f"id,HEP,Dependency\nB,{figure},{level}"))
    lowered = study.failures.set("B", dependence="zero", dependence_reason="so")
    assert (lowered.hep, unused(lowered)) == (figure, {"dependence"})
    assert study.failures.clear("B", "dependence").hep == figure
    assert study.failures.set("B", dependence="complete", dependence_reason="so").hep == 1


def test_a_new_figure_holds_what_the_event_then_states(study):
    link = {"dependence": "low", "dependence_reason": "so"}
    study.failures.set("A", value=0.069, source="x", final=True, **link)
    assert study.failures.clear("A", "dependence").hep == pytest.approx(0.02)
    assert study.failures.set("A", value=0.05).hep == 0.05
    study.failures.set("T", value=0.35, source="x", final=True, **timeline(22, required_sigma=0.5))
    assert study.failures.set("T", window=200).hep < 0.1
    assert study.failures.set("T", value=0.3).hep == 0.3


def test_fields_that_do_not_reach_the_hep_are_listed_everywhere(study, run):
    answers = {"same_crew": True, "close_in_time": True, "same_place": True, "new_cues": False}
    fields = {"value": 0.3, "source": "x", "action_stress": "high: so", "method": "value"}
    link = {"dependence": "low", "dependence_reason": "so", **answers}
    assessment = study.failures.set("A", error_factor=10, **fields, **link)
    assert unused(assessment) >= {"action_stress", "same_crew", "error_factor"}
    assert run("failures", "show", study.path, "A", "--json").json["unused"][0]["fields"]
    for command in ("show", "why"):
        assert "Not used" in run("failures", command, study.path, "A").out


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "no", "action_stress": "extreme: so"},
        {"action_stress_reason": "so"},
        {"rule": "no"},
        {"final_dependence": "high"},
    ],
)
def test_a_field_that_would_fall_away_is_refused(study, fields):
    with pytest.raises(hra.HraError, match="would not be used"):
        study.failures.set("A", value=0.1, source="x", **fields)


def test_a_figure_typed_over_an_exported_hep_is_not_passed_over(study, write, tmp_path):
    study.failures.set("A", action_stress="high: so")
    study.failures.export(path := tmp_path / "out.csv")
    with pytest.raises(hra.HraError, match=r"0\.2 under HEP"):
        study.failures.import_files(write("in.csv", path.read_text().replace("A,0.002", "A,0.2")))


@pytest.mark.parametrize("mean", [1e-13, 1e-200, 5e-324])
def test_the_least_heps_have_percentiles(study, mean, tmp_path):
    study.failures.configure(floor=0)
    spread = study.failures.set("D", value=mean, source="x").distribution
    # The limit of the non-informative beta is the mean times χ² with one degree of freedom.
    assert spread.percentile(95) == pytest.approx(mean * stats.chi2(1).ppf(0.95), abs=5e-324)
    study.failures.export(path := tmp_path / "out.xml")
    assert "inf" not in path.read_text()


@pytest.mark.parametrize(("id_", "change"), [("floor", "floor=0.5"), ("all", "all.stress=high")])
def test_an_id_is_not_taken_for_a_setting(study, run, id_, change):
    study.failures.set(id_, action="yes")
    assert "Rename" in run("failures", "vary", study.path, change).err


def test_findings_that_cannot_bear_on_the_event_are_listed(study):
    root = {"states": ["poor", "good"], "table": [0.2, 0.8]}
    study.networks.add(hra.Network({"name": "n", "nodes": {"sa": root, "weather": root}}))
    use = {"node": "sa", "fails": "poor=0.1; good=0.001", "fails_source": "x"}
    assert unused(study.failures.set("A", evidence="weather=poor", **use)) == {"evidence"}
    assert unused(study.failures.set("A", evidence="sa=9 1")) == set()


def test_a_new_figure_holds_the_level_that_is_given_with_it(study):
    study.failures.set(
        "A", value=0.069, source="x", final=True, dependence="low", dependence_reason="so"
    )
    study.failures.set("A", dependence="high", dependence_reason="so")
    expected = pytest.approx((1 + (20 * 0.6 - 1) / 19) / 2)
    assert study.failures.set("A", value=0.6, final_dependence="low").hep == expected
    with hra.open_study(study.path) as again:
        assert again.failures.get("A").hep == expected


def test_a_lists_hep_beside_final_is_of_record_for_a_known_event(study, write):
    study.failures.set("H", action="yes")
    listed = write("list.csv", "id,HEP,final\nH,0.4,yes")
    with pytest.raises(hra.HraError, match="its HEP"):
        study.failures.import_files(listed)
    study.failures.import_files(listed, replace=True)
    assert study.failures.get("H").hep == 0.4


def test_a_lists_hep_that_its_worksheet_does_not_give_keeps_its_source(study, write):
    rows = "id,HEP,final,source,action,method\nH,0.4,yes,a book,yes,spar_h"
    study.failures.import_files(write("list.csv", rows))
    assessment = study.failures.get("H")
    assert (assessment.hep, assessment.event.cited.source) == (0.4, "a book")


def test_a_list_is_refused_that_says_what_an_hep_holds_and_not_that_it_is_final(study, write):
    with pytest.raises(hra.HraError):
        study.failures.import_files(write("list.csv", "id,HEP,final dependence\nH,0.4,low"))


def test_a_dependence_that_states_only_its_defaults_is_none(study):
    study.failures.set("H", action="yes", dependence="low", dependence_reason="one crew")
    cleared = study.failures.set("H", dependence="", dependence_reason="", position="2")
    assert (cleared.event.dependence, cleared.hep) == (None, 0.001)


def test_an_event_is_stored_with_its_fields_in_the_order_of_format_1():
    assert " ".join(hra.FailureEvent(id="H").model_dump()) == (
        "id description type cues procedures assumptions reports timeline network spar_h steps "
        "value method error_factor dependence synthetic"
    )
    use = {"network": "n", "node": "sa", "fails": {"lost": 1}}
    stored = hra.FailureEvent(id="H", method="network", network=use).network.model_dump()
    assert " ".join(stored) == "network node slice scenario evidence fails source"
