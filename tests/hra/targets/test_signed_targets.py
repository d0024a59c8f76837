"""An HEP, or the PSA's total, as the target of an analysis. All inputs are synthetic."""

import json
import shlex
import shutil

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hra
from hra.analyses.requests import command_for, plan_for
from hra.base.records import Source
from hra.psa.kinds import BasicEvents, CutSets
from networks.model import Instance
from tests.contract.test_analyses import EXAMPLES
from tests.networks.enumeration import joint, marginal
from tests.properties.building import trial
from tests.properties.test_heps_with_evidence import attach_at_random, random_network
from tests.tui.analyst import workbench

STATES, FAILS = ["poor", "good"], {"fails": "poor=0.1; good=0.001", "fails_source": "Synthetic"}
NODES = {
    "training": {"states": STATES, "table": [[0.3, 0.7]]},
    "stress": {"states": STATES, "parents": ["training"], "table": [[0.6, 0.4], [0.2, 0.8]]},
    "sa": {"states": STATES, "parents": ["stress"], "table": [[0.5, 0.5], [0.1, 0.9]]},
}


def failing(stressed):
    lost = 0.5 * stressed + 0.1 * (1 - stressed)
    return 0.1 * lost + 0.001 * (1 - lost)


def add_cut_sets(study, *sets):
    names = ["LOCA", *dict.fromkeys(name for each in sets for name in each)]
    source, numbered = Source(file="synthetic", sha256="0" * 64), []
    for each in sets:
        numbered.append((1, *(names.index(name) + 1 for name in each)))
    events = {name: {"probability": 0.01} for name in names}
    study.psa.add(
        BasicEvents.model_validate({"source": source, "events": events}),
        CutSets(source=source, end_state="CD", names=tuple(names), sets=tuple(numbered)),
    )


@pytest.fixture
def plant(study):
    """The total is 0.01 × (A + B), with A from a network and B 0.002 by SPAR-H."""
    study.networks.add(hra.Network({"name": "crew", "nodes": NODES}))
    study.failures.set("A", node="sa", evidence="training=poor", **FAILS)
    study.failures.set("B", action="yes", action_stress="high", action_stress_reason="Synthetic")
    add_cut_sets(study, ["A"], ["B"])
    return study


def test_better_training_is_one_command_and_names_what_it_cannot_move(plant, run):
    ran = run("infer", plant.path, "--target", "total", "--do", "training=good", "--json").json
    before, after = (0.01 * (failing(stressed) + 0.002) for stressed in (0.6, 0.2))
    assert [s["probability"] for s in ran["scenarios"]] == approx([before, after])
    assert ran["of_record"] == plant.psa.risk().total == approx(before)
    (held,) = ran["footing"]["held"]
    assert (held["event"], held["share"]) == ("B", approx(0.01 * 0.002 / before))
    both = plant.targets.get("total").changed(["do(training=good)", "all.experience=high"])
    assert both.footing.baseline == approx(0.01 * (failing(0.2) + 0.001))
    refused = run("infer", plant.path, "--target", "A", "-e", "trainin=good")
    assert refused.code == 2 and "Did you mean training?" in refused.err


def test_a_labelled_likelihood_goes_by_its_labels_in_any_order(plant, run, write):
    stressed = 0.6 * 0.9 / (0.6 * 0.9 + 0.4 * 0.1)
    file = write("seen.csv", "node,slice,state,likelihood\nstress,,good,0.1\nstress,,poor,0.9\n")
    ran = run("infer", plant.path, "--target", "A", "--evidence-file", file, "--json").json
    assert ran["scenarios"][-1]["probability"] == approx(failing(stressed))
    changed = plant.targets.get("A").changed({"stress": {"good": 0.1, "poor": 0.9}})
    assert changed.footing.baseline == approx(failing(stressed))


def test_a_finding_on_an_effect_neither_cancels_a_change_nor_is_credited_to_it(plant):
    plant.failures.set("A", evidence="stress=poor")
    footing = plant.targets.get("A").changed("do(training=good)").footing
    untrained = 0.3 * 0.6 / (0.3 * 0.6 + 0.7 * 0.2)
    afresh = failing(0.6 * untrained + 0.2 * (1 - untrained))
    figures = footing.of_record, footing.unchanged, footing.baseline
    assert figures == approx((failing(1), afresh, failing(0.2)))
    factor = plant.targets.get("A").improvements()["training"]
    assert (factor.unchanged, factor.at_best) == approx(figures[1:])


@pytest.mark.parametrize("seed", range(3))
def test_crews_and_undecided_recordings_are_taken_anew_in_each_case(study, write, seed):
    rng = np.random.default_rng(seed)
    study.networks.add(random_network(rng))
    study.failures.set("A", node="sa", slice=2, **FAILS)
    attach_at_random(rng, study, write)
    target = study.targets.get("A")
    slope = target.input_sensitivity()
    (prior,) = (swing for swing in slope.inputs if swing.input.startswith("training.p."))
    values = [0.01, prior.value - 1e-5, prior.value + 1e-5, 0.99]
    swept, edited = target.sweep({prior.input: values}).values, []
    for value in values:
        row = [value, 1 - value][:: 1 if prior.input.endswith("poor") else -1]
        with trial(study):
            study.networks.save(study.networks.get().set_recipe("training", {"table": [row]}))
            edited.append(study.failures.get("A").hep)
    assert swept == approx(edited, rel=1e-10)
    assert prior.derivative == approx((edited[2] - edited[1]) / 2e-5, rel=1e-5)


def test_a_change_at_one_slice_keeps_what_came_before(study):
    network = random_network(np.random.default_rng(0))
    study.networks.add(network)
    study.failures.set("A", node="sa", slice=2, evidence="sa@0=poor; stress@2=poor", **FAILS)
    # The past is as both findings tell it, and slices 1 and 2 then run again from there.
    table = joint(network.model, {("sa", 0): np.eye(2)[0], ("stress", 2): np.eye(2)[0]})
    past, expected = [Instance("training"), Instance("attention", 0)], 0
    for trained in (0, 1):
        for attentive in (0, 1):
            known = dict(zip(past, np.eye(2)[[trained, attentive]], strict=True))
            given = {("sa", 0): np.eye(2)[0], ("stress", 2): np.eye(2)[0]}
            chance = marginal(*table, past[0])[trained]
            chance *= marginal(*joint(network.model, given | {past[0]: known[past[0]]}), past[1])[
                attentive
            ]
            then = {"training": STATES[trained], "attention@0": STATES[attentive], "sa@0": "poor"}
            beliefs = network.infer(then | {"stress@1": hra.do("good")})["sa@2"]
            expected += chance * (beliefs @ [0.1, 0.001])
    assert study.targets.get("A").changed("do(stress@1=good)").footing.baseline == approx(expected)


def test_a_judgment_that_two_networks_share_moves_both(study):
    recipe = {"weights": {"training": 1, "stress": 1}, "best": 0.01, "worst": 0.5}
    sa = {"states": STATES, "parents": ["training", "stress"], "anchored": recipe}
    study.networks.add(hra.Network({"name": "day", "nodes": NODES | {"sa": sa}}))
    study.judgments.compare("sa", "training", "stress", 2, "E")
    judged = {"anchored": {"judgment": "sa", "best": 0.01, "worst": 0.5}}
    study.networks.save(study.networks.get().set_recipe("sa", judged))
    study.networks.copy("night", "day")
    study.failures.set("A", network="day", node="sa", evidence="training=poor", **FAILS)
    study.failures.set("B", network="night", node="sa", evidence="stress=poor", **FAILS)
    add_cut_sets(study, ["A"], ["B"], ["A", "B"])
    study.failures.combine(["A", "B"], ["high"], "Synthetic")
    total = study.targets.get("total")
    swings, trained = total.input_sensitivity(), total.changed("do(training=good)")
    assert {*trained.what_if.stated} == {"day/training", "night/training"}
    assert total.improvements()["training"].at_best == approx(trained.footing.baseline)
    with pytest.raises(hra.HraError, match="day/sa"):
        total.sweep({"sa.best": None})
    study.analyses.add(hra.Request(kind="sweep", target="total", vary={"night/sa.best": None}))
    with trial(study):
        study.judgments.compare("sa", "training", "stress", 4, "E", network="day")
        assert swings["sa.compare.training.stress"].at_high == approx(study.psa.risk().total)
    with trial(study):
        judged["anchored"]["best"] = 0.02
        study.networks.save(study.networks.get("night").set_recipe("sa", judged))
        assert swings["night/sa.best"].at_high == approx(study.psa.risk().total)
    study.networks.save(study.networks.get("day").rename_node("sa", "lost"))
    study.networks.save(study.networks.get("night").rename_node("sa", "aware"))
    assert [*study.targets.requests()[0].vary] == ["night/aware.best"]


def test_a_band_is_of_the_signed_number_and_its_mean_is_that_of_record(plant):
    spread = {"table": "0.1 to 0.7 on poor"}
    plant.networks.save(plant.networks.get().set_uncertainty("training", spread))
    plant.failures.set("A", evidence="", after="B", dependence="low", dependence_reason="Made up")

    def hep(untrained):
        return (1 + 19 * failing(0.6 * untrained + 0.2 * (1 - untrained))) / 20

    band = plant.targets.get("A").uncertainty()
    assert (band.footing.of_record, band.summary.mean) == approx([hep(0.4)] * 2)
    assert (band.footing.stated, band.summary.point) == approx([hep(0.3)] * 2)
    assert band.summary.p95 == approx(hep(0.67), rel=1e-3)
    assert f"of record is {plant.failures.get('A').distribution}." in " ".join(band.notes)
    # Two inputs that add share the variance as their own variances do.
    plant.failures.set("B", error_factor=2)
    sigma = np.log(2) / stats.norm.ppf(0.95)
    of_a, of_b = (hep(0.7) - hep(0.1)) ** 2 / 12, 0.002**2 * np.expm1(sigma**2)
    indices = plant.targets.get("total").global_sensitivity().indices
    assert indices["B.hep"]["total"] == approx(of_b / (of_a + of_b), abs=0.02)
    own = plant.targets.get("B").uncertainty().summary
    assert (own.mean, own.p95) == approx((0.002, 0.002 * 2 / np.exp(sigma**2 / 2)), rel=5e-3)


def test_a_worse_level_is_never_the_advice(plant):
    """A third negative factor brings in SPAR-H's rule, and lowers this HEP from 1 to 2/3."""
    levels = {"procedures": "none", "time": "just enough", "stress": "nominal"}
    fields = {f"action_{k}": f"{level}: synthetic" for k, level in levels.items()}
    plant.failures.set("B", **fields, action="0.002")
    ranked = plant.targets.get("B").improvements()
    assert (ranked["B.action_stress"].best_state, ranked["B.action_stress"].removed) == (
        "nominal",
        0,
    )
    assert ranked["B.action_procedures"].one_better == approx(0.002 * 20 * 10)
    assert ranked["B.action_procedures"].at_best == approx(0.002 * 10)


KINDS = {
    "sensitivity": {},
    "inputs": {},
    "improve": {"nodes": ["stress"]},
    "sweep": {"vary": {"stress.p.poor.given.good": (0.1, 0.3)}, "points": 2},
    "uncertainty": {"samples": 100},
    "morris": {"samples": 4},
    "scenarios": {"scenarios": {"it's calm": {"stress": "do(good)"}}},
}


def test_a_command_a_plan_and_the_report_give_the_same(plant, run, write, tmp_path, page):
    plant.networks.save(plant.networks.get().set_uncertainty("sa", {"table": "sample size 9"}))
    requests = [hra.Request(kind=kind, target="total", **more) for kind, more in KINDS.items()]
    requests[1] = requests[1].model_copy(update={"evidence": {"training": "do(good)"}})
    plan = write("plan.yaml", plan_for(requests, plant.path.name))
    hra.run_plan(plan, tmp_path / "out", 2)
    for request in requests:
        printed = run(*shlex.split(command_for(request, str(plant.path)))[1:], "--json").json
        planned = json.loads((tmp_path / "out" / f"{request.kind}.json").read_text("utf-8"))
        assert {key: planned[key] for key in printed} == printed
        of_node = request.model_copy(update={"target": "sa=poor"})
        assert hra.analyses.answer(plant.networks.get(), of_node).to_dict().keys() <= {*printed}
    assert run("improve", plant.path, "--target", "total", "--record").code == 0
    removed = 0.01 * (failing(0.6) - failing(0.2))
    assert (
        f"{removed:.4g}" in page(plant, tmp_path / "report.html").split("What moves the HEPs")[-1]
    )


def test_a_recorded_one_goes_out_of_date_and_follows_its_names(plant, run):
    def changed():
        return [label for result in plant.analyses.recorded() for label in result.changed]

    asked = {"evidence": {"training": "do(good)"}, "vary": {"A.fails.poor": None}}
    plant.analyses.add(hra.Request(kind="sweep", target="A", **asked))
    plant.failures.set("B", action_stress="extreme: synthetic")
    assert not changed()
    plant.analyses.add(hra.Request(kind="improve", target="total"))
    plant.describe("Another title")
    assert not changed()
    with trial(plant):
        add_cut_sets(plant, ["A", "B"])
        assert changed()
    plant.failures.configure(joint_floor=1e-3)
    assert changed() and plant.status()[-1].state == "out of date"
    plant.networks.save(plant.networks.get().rename_node("training", "drill"))
    plant.failures.rename("A", "a.b=c d")
    plant.analyses.refresh()
    (request, swept), _ = plant.targets.answers()
    assert not changed() and request.target == "hep:a.b=c d"
    assert swept.baseline == approx(failing(0.2)) and [*swept.inputs] == ["a.b=c d.fails.poor"]
    plant.failures.remove("a.b=c d")
    assert [entry["kind"] for entry in run("failures", "analyses", plant.path, "--json").json] == [
        "improve"
    ]
    assert run("failures", "analyses", plant.path, "--drop", 1, "--json").json == []


def test_an_event_may_be_named_total_or_utility(plant, run):
    for id_, value in (("total", 0.25), ("utility", 0.125)):
        plant.failures.set(id_, value=value, source="Synthetic")
        assert (
            run("inputs", plant.path, "--target", f"hep:{id_}", "--json").json["baseline"] == value
        )
    assert "psa:total" in run("inputs", plant.path, "--target", "total").err
    assert "no utility node" in run("uncertainty", plant.path, "--target", "utility").err
    assert plant.targets.get("psa:total").footing.of_record == plant.psa.risk().total
    assert "does not apply" in run("sweep", plant.path, "--target", "A", "--slices", 3).err
    assert "no failure event" in run("sweep", plant.path, "--target", "sa").err


def test_an_outside_analysis_says_that_it_cannot(plant, run, install):
    source = (EXAMPLES / "analysis/risk_worth.py").read_text(encoding="utf-8")
    install("hra.analyses", "worth", "risk_worth:RiskWorth", source)
    refused = run("worth", plant.path, "--factor", "training", "--target", "total")
    assert refused.code == 2 and "cannot take an HEP" in refused.err


async def test_one_key_asks_what_a_change_would_do(plant):
    async with workbench(plant, tab="Failures") as analyst:
        await analyst.press("g")
        await analyst.type("training=good")
        await analyst.sees(f"{0.01 * (failing(0.2) + 0.002):.3e}")
        await analyst.press("y", "enter")
        await analyst.sees("hra scenarios", "psa:total")


def test_a_merge_keeps_what_each_side_recorded(plant, tmp_path):
    plant.close()
    shutil.copy(plant.path, tmp_path / "copy.hra")
    with hra.open_study(tmp_path / "copy.hra", "other") as copy:
        copy.analyses.add(hra.Request(kind="inputs", target="A"))
    with hra.open_study(plant.path, "tester") as study:
        study.analyses.add(hra.Request(kind="improve", target="total"))
        study.team.merge(tmp_path / "copy.hra")
        assert [request.kind for request in study.targets.requests()] == ["improve", "inputs"]
        assert study.analyses.recorded()[0].out_of_date
