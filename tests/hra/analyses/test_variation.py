"""Judgment sensitivity, sweeps, uncertainty, Sobol, improvements and the live filter."""

import gc
import sys
from itertools import product
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import pytest
from scipy import stats

import hra
from elicitation.distributions import non_informative_alpha, probability
from hra.analyses.sweep import SweepAnalysis

EXAMPLES = Path(__file__).parents[3] / "examples"
TARGET, EVIDENCE = "sa@9=lost", {"sa@2": "lost", "stress@4": [0.6, 0.3, 0.1]}
TWO = ["poor", "good"]


@pytest.fixture
def network():
    return hra.read_network(EXAMPLES / "awareness.yaml")


def lost(network):
    return network.infer(EVIDENCE, "sa@9")["sa@9"]["lost"]


def with_sa(network, **changes):
    recipe = {"weights": {"training": 0.4, "stress": 0.6}, "best": 0.001, "worst": 0.5}
    return network.set_recipe("sa", {"anchored": recipe | changes})


def with_transition(network, r=2, memory=0.6):
    weights = {"training": (1 - memory) / 2, "complexity": (1 - memory) / 2, "stress@-1": memory}
    return network.set_recipe("stress", {"r_index": {"weights": weights, "r": r}}, True)


EDITS = {
    "sa.best": lambda n, v: with_sa(n, best=v),
    "sa.worst": lambda n, v: with_sa(n, worst=v),
    "sa.weight.training": lambda n, v: with_sa(n, weights={"training": v, "stress": 1 - v}),
    "stress:transition.r": lambda n, v: with_transition(n, r=v),
    "stress:transition.weight.stress@-1": lambda n, v: with_transition(n, memory=v),
    "training.p.poor": lambda n, v: n.set_recipe(
        "training", {"table": [v, (1 - v) * 66 / 96, (1 - v) * 30 / 96]}
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_input_s_derivative_swing_and_sweep_equal_editing_the_network(network, name):
    swing, edit = network.input_sensitivity(TARGET, EVIDENCE)[name], EDITS[name]
    step = 1e-5 * swing.value
    up, down = (lost(edit(network, swing.value + each)) for each in (step, -step))
    assert swing.derivative == pytest.approx((up - down) / (2 * step), abs=1e-6)
    ends = [lost(edit(network, each)) for each in (swing.low, swing.high)]
    assert [swing.at_low, swing.at_high] == pytest.approx(ends, abs=1e-12)
    sweep = network.sweep(TARGET, {name: None}, EVIDENCE, points=4)
    assert sweep.values == pytest.approx([lost(edit(network, v)) for v in sweep.inputs[name]])


@pytest.mark.parametrize("pairs", [6, 4])
def test_a_comparison_s_derivative_equals_changing_the_answer(study, pairs):
    study.networks.import_template("situation-awareness")
    answers = [("training", "teamwork", 3), ("training", "stress", 2), ("stress", "attention", 2)]
    answers += [
        ("teamwork", "attention", 1),
        ("training", "attention", 3),
        ("teamwork", "stress", 0.5),
    ]
    for a, b, value in answers[:pairs]:
        study.judgments.compare("sa", a, b, value)
    swing = study.networks.get().input_sensitivity(TARGET, EVIDENCE)["sa.compare.training.stress"]

    def at(value):
        study.judgments.compare("sa", "training", "stress", value)
        return lost(study.networks.get())

    assert abs(swing.derivative) > 1e-3
    assert swing.derivative == pytest.approx((at(2.0001) - at(1.9999)) / 0.0002, abs=1e-6)
    assert swing.at_low == pytest.approx(at(1), abs=1e-10)


def test_a_two_way_sweep_sets_both_inputs_at_once(network):
    vary = {"training.p.poor": (0.1, 0.3), "training.p.good": [0.1, 0.2, 0.6]}
    sweep = network.sweep(TARGET, vary, EVIDENCE, points=2)
    for (i, poor), (j, good) in product(*map(enumerate, vary.values())):
        edited = network.set_recipe("training", {"table": [poor, 1 - poor - good, good]})
        assert sweep.values[i, j] == pytest.approx(lost(edited))
    with pytest.raises(hra.HraError, match="sum to 1 at most"):
        network.sweep(TARGET, vary | {"training.p.good": (0.5, 0.9)})
    with pytest.raises(hra.HraError, match=r"no input sa\.bets.*sa\.best"):
        network.sweep(TARGET, {"sa.bets": None})


def test_derivatives_have_the_shape_of_their_table(network):
    table = network.table("sa")
    nudged = [table.copy(), table.copy()]
    for each, step in zip(nudged, (1e-6, -1e-6), strict=True):
        each[0, 1] += (step, -step)
    up, down = (lost(network.set_recipe("sa", {"table": t.reshape(-1, 2)})) for t in nudged)
    assert network.derivatives(TARGET, EVIDENCE)["sa"][0, 1, 0] == pytest.approx(
        (up - down) / 2e-6, abs=1e-6
    )


def test_mutual_information_equals_that_of_the_joint_table(network):
    found = network.sensitivity(TARGET, EVIDENCE).information
    assert "sa@2" not in found
    for node in ("training", "stress@8", "sa@0"):
        joint = network.joint([node, "sa@9"], EVIDENCE).values
        apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        assert found[node] == pytest.approx(stats.entropy(joint.ravel(), apart.ravel(), base=2))


def one_node(mean, spread):
    node = {"states": TWO, "table": [mean, 1 - mean], "uncertainty": {"table": spread}}
    return hra.Network({"nodes": {"x": node}})


SIGMA = np.log(3) / 1.6448536


@pytest.mark.parametrize(
    ("mean", "spread", "expected"),
    [
        (0.01, "error factor 3", stats.lognorm(SIGMA, scale=0.01 / np.exp(SIGMA**2 / 2))),
        (0.1, "error factor 30", stats.beta(0.3424, 0.3424 * 9)),
        (0.2, "sample size 15", stats.beta(3, 12)),
        (0.2, {"range": [0.1, 0.5]}, stats.uniform(0.1, 0.4)),
    ],
)
def test_a_band_finds_a_known_distribution_within_its_sampling_error(mean, spread, expected):
    found = one_node(mean, spread).uncertainty("x=poor", samples=8000).summary
    known = dict(zip(("p05", "p50", "p95"), expected.ppf([0.05, 0.5, 0.95]), strict=True))
    for name, value in known.items():
        assert getattr(found, name) == pytest.approx(value, abs=4 * found.errors[name])
    assert (found.mean, found.errors["mean"]) == pytest.approx((expected.mean(), 0))
    error = np.sqrt(0.25 / 8000) / expected.pdf(expected.median())
    assert found.errors["p50"] == pytest.approx(error, rel=0.35)


def test_a_lognormal_that_is_cut_off_keeps_its_mean():
    draws = probability(0.1, 10, (np.arange(200_000) + 0.5) / 200_000)
    assert (draws.mean(), draws.max()) == pytest.approx((0.1, 1), rel=1e-5)
    assert np.quantile(draws, 0.95) / np.median(draws) == pytest.approx(10, rel=1e-3)


def test_an_error_factor_is_that_of_the_rare_state_whichever_comes_first():
    found = one_node(0.999, "error factor 3").uncertainty("x=good", samples=8000).summary
    assert found.p95 / found.p50 == pytest.approx(3, rel=0.06)


def test_the_constrained_non_informative_beta_has_its_known_shapes():
    found = [non_informative_alpha(mean) for mean in (0.001, 0.01, 0.1)]
    assert found == pytest.approx([0.4985, 0.4848, 0.3424], abs=1e-4)


def test_the_spread_between_experts_is_lognormal_in_their_ratio(study):
    root = {"states": TWO, "table": [0.5, 0.5]}
    anchored = {"judgment": "x", "best": 0.01, "worst": 1}
    nodes = {
        "a": root,
        "b": root,
        "x": {"states": TWO, "parents": ["a", "b"], "anchored": anchored},
    }
    study.networks.add(hra.Network({"nodes": nodes}), "n")
    for expert, ratio in {"A": 1, "B": 2, "C": 3}.items():
        study.judgments.compare("x", "a", "b", ratio, expert)
    band = study.networks.get().uncertainty("x=poor", {"a": "poor", "b": "good"}, 8000)
    logs = np.log([1, 2, 3])
    ratio = np.exp(stats.norm(logs.mean(), logs.std(ddof=1)).ppf(0.95))
    assert band.summary.p95 == pytest.approx(
        0.01 * 100 ** (ratio / (1 + ratio)), abs=4 * band.summary.errors["p95"]
    )
    assert (list(band.varied), band.fixed) == (
        ["x.weights"],
        ("a.table", "b.table", "x.best", "x.worst"),
    )


def test_a_band_covers_every_slice_and_follows_its_seed(network):
    first, again, other = (network.uncertainty(TARGET, EVIDENCE, 200, seed) for seed in (0, 0, 1))
    assert first.band == again.band != other.band
    assert [each.point for each in first.band] == pytest.approx(
        network.infer(EVIDENCE).curve("sa")["lost"].tolist()
    )
    assert (first.band[2].p05, first.summary.slice) == (1, 9)
    with pytest.raises(hra.HraError, match="No input is uncertain"):
        hra.template("situation-awareness").uncertainty(TARGET)
    with pytest.raises(hra.HraError, match="no r to be uncertain"):
        network.set_uncertainty("sa", {"r": "1 to 3"})


def test_a_band_of_the_expected_utility():
    prize = {"kind": "utility", "parents": ["x"], "utilities": [-100, 50]}
    nodes = one_node(0.2, "0.1 to 0.5").spec.model_dump()["nodes"] | {"prize": prize}
    found = hra.Network({"nodes": nodes}).uncertainty("utility", samples=4000).summary
    assert found.point == pytest.approx(20)
    assert found.p05 == pytest.approx(50 - 150 * 0.48, abs=4 * found.errors["p05"])


def test_sobol_and_morris_match_a_product_of_uniform_probabilities():
    nodes = {name: {"states": TWO, "table": [0.5, 0.5]} for name in "abc"}
    nodes["both"] = {"states": TWO, "parents": ["a", "b"], "deterministic": ["poor", *["good"] * 3]}
    network = hra.Network({"nodes": nodes})
    vary = {"a.p.poor": (0, 1), "b.p.poor": (0.4, 0.8), "c.p.poor": (0, 1)}
    # For a product of independent factors, each variance follows from the means and variances.
    alone_a, alone_b, together = 0.6**2 / 12, 0.5**2 * 0.16 / 12, 0.16 / 144
    total = alone_a + alone_b + together
    expected = {"a.p.poor": alone_a, "b.p.poor": alone_b}
    sobol = network.global_sensitivity("both=poor", vary=vary, samples=4096, seed=0)
    for name, alone in expected.items():
        assert sobol.indices[name]["first"] == pytest.approx(alone / total, abs=0.002)
        assert sobol.indices[name]["total"] == pytest.approx((alone + together) / total, abs=0.002)
    assert sobol.indices["c.p.poor"]["total"] == pytest.approx(0, abs=1e-12)
    assert (
        sobol.indices
        == network.global_sensitivity("both=poor", vary=vary, samples=4096, seed=0).indices
    )
    morris = network.global_sensitivity(
        "both=poor", method="morris", vary=vary, samples=400
    ).indices
    assert [each["mu_star"] for each in morris.values()] == pytest.approx(
        [0.6, 0.4 * 0.5, 0], abs=0.02
    )


def test_improvements_equal_interventions_when_nothing_is_observed(network):
    found = network.improvements(TARGET)

    def forcing(evidence):
        return network.infer(evidence, "sa@9")["sa@9"]["lost"]

    assert found["stress"].at_best == pytest.approx(
        forcing({f"stress@{t}": hra.do("good") for t in range(10)})
    )
    assert found["training"].removed == pytest.approx(
        forcing({}) - forcing({"training": hra.do("good")})
    )
    shifted = network.set_recipe("training", {"table": [0, 0.04, 0.96]})
    assert found["training"].one_better == pytest.approx(shifted.infer()["sa@9"]["lost"])
    assert [each.removed for each in found.factors] == sorted(
        (e.removed for e in found.factors), reverse=True
    )


def test_improvements_follow_feedback(network):
    stress = {
        "r_index": {"weights": {"training": 1, "complexity": 1, "stress@-1": 1, "sa@-1": 3}, "r": 2}
    }
    looped = network.add_arc("sa@-1", "stress").set_recipe("stress", stress, transition=True)
    pigs = hra.read_network(EXAMPLES / "pigs.yaml")
    for model, node, state in ((looped, "sa@9", "lost"), (pigs, "final_health", "ill")):
        unchanged = [each.unchanged for each in model.improvements(f"{node}={state}").factors]
        assert unchanged == pytest.approx([model.infer()[node][state]] * len(unchanged))
    calm = looped.infer({f"stress@{t}": hra.do("good") for t in range(10)})["sa@9"]["lost"]
    assert looped.improvements(TARGET)["stress"].at_best == pytest.approx(calm)


def test_an_improvement_keeps_what_the_findings_told_of_other_factors(network):
    found = network.improvements(TARGET, EVIDENCE)["training"]
    joint = network.joint(["training", "complexity"], EVIDENCE)

    def afresh(training, complexity):
        return network.infer({"training": training, "complexity": complexity})["sa@9"]["lost"]

    assert found.unchanged == pytest.approx(sum(p * afresh(*states) for states, p in joint.rows()))
    assert found.at_best == pytest.approx(sum(p * afresh("good", c) for (_, c), p in joint.rows()))


def test_scenarios_equal_separate_inferences(network):
    scenarios = {f"s{t}": {f"sa@{t // 3}": "lost", f"stress@{t % 7}": "good"} for t in range(24)}
    scenarios |= {"none": {}, "forced": {"training": "do(good)", "stress@3": [1, 2, 3]}}
    for mode in ("smooth", "filter"):
        for each in network.compare(TARGET, scenarios, mode=mode).scenarios:
            alone = network.infer(scenarios[each.name], "sa", mode=mode)
            assert each.curve == pytest.approx(alone.curve("sa")["lost"].tolist(), abs=1e-12)
    certain = network.set_recipe("training", {"table": [0, 0.5, 0.5]})
    with pytest.raises(hra.HraError, match=r"Scenario b: .*training=poor has probability 0"):
        certain.compare(TARGET, {"a": {"training": "good"}, "b": {"training": "poor"}})


def test_the_live_filter_equals_filtering_the_run_so_far(network):
    steps = [
        {},
        {"sa": "lost"},
        {"stress": [3, 2, 1], "complexity": [5, 1, 1]},
        {"stress": hra.do("good")},
    ]
    steps += [{"sa": "kept", "complexity": [1, 1, 9]}, {}]
    live, so_far = network.live({"training": [0.5, 0.3, 0.2]}), ["training=0.5,0.3,0.2"]
    for t, findings in enumerate(steps):
        named = {(f"{n}@{t}" if network.nodes[n].dynamic else n): v for n, v in findings.items()}
        so_far += network.findings(named)
        now, whole = live.step(findings), network.infer(so_far, slices=t + 1)
        assert (now.slice, now.log_evidence) == (t, pytest.approx(whole.log_evidence, abs=1e-12))
        for node, belief in now.marginals.items():
            assert belief == pytest.approx(
                whole.marginals.get(node) or whole.marginals[f"{node}@{t}"]
            )


def bytes_held(root):
    """All that it refers to. The process's own count moves with the interpreter's free lists."""
    seen, waiting = {}, [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType | FunctionType):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    return sum(map(sys.getsizeof, seen.values()))


def test_the_live_filter_holds_constant_memory_and_forgets_no_cause():
    toss = {"dynamic": True, "states": ["h", "t", "edge"], "parents": ["bias"]}
    nodes = {"bias": {"states": ["h", "t"], "table": [0.5, 0.5]}}
    nodes["toss"] = toss | {"table": [[0.9, 0.1, 0], [0.1, 0.9, 0]]}
    live = hra.Network({"slices": 1, "nodes": nodes}).live()
    for _ in range(1000):
        live.step({"toss": "h"})
    with pytest.raises(hra.INPUT_ERRORS, match="slice 1000 are impossible"):
        live.step({"toss": "edge"})
    before = bytes_held(live)
    for _ in range(1001):
        last = live.step({"toss": "t"})
    assert last["bias"]["t"] == pytest.approx(0.9, abs=1e-9)
    # Less than a byte a slice.
    assert bytes_held(live) - before < 1001


def test_sobol_and_morris_on_one_input_with_several_dimensions():
    root = {"states": TWO, "table": [0.5, 0.5]}
    anchored = {"weights": {"a": 1, "b": 1, "c": 1}, "best": 0.01, "worst": 1}
    x = {"states": TWO, "parents": [*"abc"], "anchored": anchored}
    x["uncertainty"] = {"weights": {"sample_size": 6}}
    network = hra.Network({"nodes": dict.fromkeys("abc", root) | {"x": x}})
    evidence = {"a": "poor", "b": "good", "c": "good"}
    found = network.global_sensitivity("x=poor", evidence).indices["x.weights"]
    # The only input causes all of the variance.
    assert (found["first"], found["total"]) == pytest.approx((1, 1), abs=0.05)
    # Each weight steps by two of the four levels, up or down.
    levels = stats.gamma(2).ppf([0.125, 0.375, 0.625, 0.875])
    steps = np.array([*product(range(4), repeat=3)])
    before, after = (0.01 * 100 ** (w[:, 0] / w.sum(1)) for w in (levels[steps], levels[steps ^ 2]))
    found = network.global_sensitivity("x=poor", evidence, "morris", samples=2000).indices
    assert found["x.weights"]["mu_star"] == pytest.approx(2 * abs(after - before).mean(), rel=0.1)


@pytest.mark.parametrize("spread", ["experts", "error factor 3", {"sample_size": 5}])
def test_tables_with_one_judgment_share_its_draws_in_any_order_of_parents(study, spread):
    root = {"states": TWO, "table": [0.5, 0.5]}
    judged = {"states": TWO, "anchored": {"judgment": "x", "best": 0.01, "worst": 1}}
    nodes = dict.fromkeys("abc", root) | {
        "x": judged | {"parents": [*"abc"]},
        "y": judged | {"parents": [*"cab"]},
    }
    study.networks.add(hra.Network({"nodes": nodes}), "n")
    for expert, ratio in {"A": 1, "B": 2, "C": 3}.items():
        for a, b, value in (("a", "b", ratio), ("b", "c", 2), ("a", "c", 2 * ratio)):
            study.judgments.compare("x", a, b, value, expert)
    network = study.networks.get()
    for node in "xy":
        network = network.set_uncertainty(node, {"weights": spread})
    evidence = {"a": "poor", "b": "good", "c": "good"}
    x, y = (network.uncertainty(f"{node}=poor", evidence, 100).draws for node in "xy")
    assert np.ptp(x) > 0.01
    assert x == pytest.approx(y)


def test_a_learnt_table_alone_makes_a_network_uncertain(write):
    network = hra.Network({"nodes": {"a": {"states": TWO, "table": [0.3, 0.7]}}})
    assert not network.is_uncertain
    assert hra.learn_counts(network, write("n.csv", "poor,good\n2,28"), "a").network.is_uncertain


def test_a_sweep_tells_close_values_apart(network):
    close = [0.50001, 0.50002, 0.50003]
    found = network.sweep(TARGET, {"training.p.poor": close, "sa.worst": close})
    table = list(SweepAnalysis().blocks(found))[-1]
    assert [float(each) for each in table.header[1:]] == close
    assert [float(row[0]) for row in table.rows] == close
