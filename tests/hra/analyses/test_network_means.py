"""Means over uncertain inputs against closed forms and quadrature, under any name and order."""

import random
from math import prod

import numpy as np
import pytest
from scipy import integrate, stats

import hra
from hra.analyses.variation import response
from hra.analyses.variation.inputs import Inputs

TWO = ["bad", "good"]
SURE = {"states": TWO, "table": [0, 1]}


def sigma(error_factor):
    return np.log(error_factor) / stats.norm.ppf(0.95)


def lognormal(mean, error_factor):
    return stats.lognorm(sigma(error_factor), scale=mean / np.exp(sigma(error_factor) ** 2 / 2))


def expected(function, distribution):
    def weighted(z):
        return function(min(distribution.isf(stats.norm.sf(z)), 1)) * stats.norm.pdf(z)

    return integrate.quad(weighted, -8, 8, epsabs=0, epsrel=1e-4, points=[0, 3, 5])[0]


def typed(mean, spread, **more):
    return {"states": TWO, "table": [mean, 1 - mean], "uncertainty": {"table": spread}} | more


def anchored(mean, error_factor):
    """Its parent is surely good, so it is bad as often as its best anchor says."""
    recipe = {"best": mean, "worst": 1}
    spread = {"best": {"error_factor": error_factor}}
    return {"states": TWO, "parents": ["sure"], "anchored": recipe, "uncertainty": spread}


def gate(causes, rule):
    rows = np.ndindex(*[2] * len(causes))
    states = ["bad" if rule(state == 0 for state in row) else "good" for row in rows]
    top = {"states": TWO, "parents": list(causes), "deterministic": states}
    return hra.Network({"nodes": {"sure": SURE, **causes, "top": top}})


def means(network, target, evidence=None):
    return [network.uncertainty(target, evidence, seed=seed).summary.mean for seed in range(3)]


@pytest.mark.parametrize("error_factor", [10, 30, 100])
def test_a_linear_hep_is_exact_under_any_name(study, error_factor):
    for name in ("sa", "omission", "cue"):
        node = typed(0.001, {"error_factor": error_factor}, source="x")
        study.networks.add(hra.Network({"nodes": {name: node}}), name)
        fields = {"node": name, "fails": "bad=0.5; good=0.001", "fails_source": "x"}
        event = study.failures.set(name, network=name, **fields)
        assert event.hep == pytest.approx(0.001 * 0.5 + 0.999 * 0.001, rel=1e-12)
        assert event.of_record.network.band.mean_samples == 0


def test_a_range_is_taken_at_its_middle():
    network = gate({"a": typed(0.2, "0.1 to 0.5"), "b": typed(0.01, "sample size 2")}, all)
    assert means(network, "top=bad") == pytest.approx([0.3 * 0.01] * 3, rel=1e-12)


@pytest.mark.parametrize("error_factor", [10, 100])
@pytest.mark.parametrize("rule", [all, any])
def test_wide_anchors_that_multiply_or_add(error_factor, rule):
    stated = [1e-3, 2e-3, 5e-4, 1e-3]
    network = gate({f"x{i}": anchored(p, error_factor) for i, p in enumerate(stated)}, rule)
    exact = prod(stated) if rule is all else 1 - prod(1 - p for p in stated)
    assert means(network, "top=bad") == pytest.approx([exact] * 3, rel=0.01)


@pytest.mark.parametrize("spread", ["error factor 30", "sample size 20"])
def test_a_table_that_every_slice_uses(spread):
    rows = [[1, 0], [1e-5, 1 - 1e-5]]
    later = {"previous": ["x"], "table": rows, "uncertainty": {"table": spread}}
    network = hra.Network(
        {"slices": 30, "nodes": {"x": SURE | {"dynamic": True, "transition": later}}}
    )
    exact = expected(lambda p: 1 - (1 - p) ** 29, lognormal(1e-5, 30))
    if spread == "sample size 20":
        exact = 1 - stats.betabinom(29, 2e-4, 20 - 2e-4).pmf(0)
    assert means(network, "x@29=bad") == pytest.approx([exact] * 3, rel=0.01)


@pytest.mark.parametrize("spread", ["sample size 5", "error factor 1000"])
def test_a_mean_that_lies_in_one_draw_of_very_many(spread):
    network = gate({"a": anchored(1e-6, 2), "b": anchored(1e-6, 2)}, any)
    network = network.set_uncertainty("a", {"best": spread})
    assert means(network, "top=bad") == pytest.approx([2e-6] * 3, rel=0.01)


def test_a_finding_divides_each_draw():
    alarm = {"states": TWO, "parents": ["x"], "table": [[0.9, 0.1], [0.01, 0.99]]}
    network = hra.Network({"nodes": {"x": typed(1e-5, "error factor 30"), "alarm": alarm}})
    exact = expected(lambda p: 0.9 * p / (0.9 * p + 0.01 * (1 - p)), lognormal(1e-5, 30))
    assert means(network, "x=bad", "alarm=bad") == pytest.approx([exact] * 3, rel=0.01)


def test_a_finding_stays_possible_where_a_draw_is_cut_off_at_one():
    network = gate({"a": typed(0.05, "error factor 10"), "b": anchored(0.01, 10)}, any)
    assert means(network, "top=bad", "a=good") == pytest.approx([0.01] * 3, rel=0.01)


def test_anchors_that_cross_keep_the_best_one_s_mean_and_their_order():
    node = anchored(0.001, 30)
    node["anchored"] |= {"nominal": 0.002, "worst": 0.01}
    factor = {"states": ["poor", "nominal", "good"], "table": [0.2, 0.3, 0.5]}
    network = hra.Network({"nodes": {"sure": factor, "x": node}})
    poor, nominal, good = (means(network, "x=bad", {"sure": s})[0] for s in factor["states"])
    assert good == pytest.approx(0.001, rel=0.01)
    assert poor > nominal > good


def test_a_mean_that_is_not_settled_says_so(monkeypatch):
    monkeypatch.setattr("hra.analyses.variation.mean._MOST_EFFORT", 1)
    network = gate({f"x{i}": anchored(0.01, 30) for i in range(6)}, lambda bad: sum(bad) >= 3)
    assert "may be more than 1% off" in network.uncertainty("top=bad", samples=100).notes[-1]


def shuffled_network(seed):
    """One network under other names, with its nodes, parents and typed states in another order."""
    rng = random.Random(seed)
    name = dict(zip("abcdef", rng.sample([f"n{i}" for i in range(99)], 6), strict=True))

    def prior(shares, spread):
        states = rng.sample(list(shares), len(shares))
        table = [shares[state] for state in states]
        return {"states": states, "table": table, "uncertainty": {"table": spread}}

    nodes = {key: typed(0.05, "error factor 3") for key in "ab"}
    nodes["c"] = typed(0.3, "0.1 to 0.4")
    parents = [name[key] for key in rng.sample("abc", 3)]
    weights = {name["a"]: 1, name["b"]: 1, name["c"]: 2}
    nodes["d"] = {
        "states": TWO,
        "parents": parents,
        "anchored": {"weights": weights, "best": 0.001, "worst": 0.5},
        "uncertainty": {"best": "error factor 10", "weights": "sample size 8"},
    }
    nodes["e"] = prior({"low": 0.2, "middle": 0.7, "high": 0.1}, "sample size 10")
    rows = {"low": 0.1, "middle": 0.5, "high": 0.8}
    failing = [
        [rows[e] * scale, 1 - rows[e] * scale] for e in nodes["e"]["states"] for scale in (1, 0.01)
    ]
    step = rng.choice([1, -1])
    nodes["f"] = {
        "states": TWO[::step],
        "parents": [name["e"], name["d"]],
        "table": [row[::step] for row in failing],
        "uncertainty": {"table": "error factor 2"},
    }
    network = hra.Network({"nodes": {name[key]: nodes[key] for key in rng.sample("abcdef", 6)}})
    return network, name


def test_no_name_and_no_order_changes_a_draw_or_an_index():
    def numbers(seed):
        network, name = shuffled_network(seed)
        target, evidence = f"{name['f']}=bad", {name["d"]: [0.9, 0.2]}
        band = network.uncertainty(target, evidence, 200)
        figures = [band.summary.mean, *band.draws]
        for method in ("sobol", "morris"):
            indices = network.global_sensitivity(target, evidence, method, samples=16).indices
            figures += [next(iter(each.values())) for each in indices.values()]
        return figures

    first = numbers(0)
    for seed in range(1, 5):
        assert numbers(seed) == pytest.approx(first, rel=1e-8)


@pytest.mark.parametrize("other", [[0.6, 0.4], [0.5, 0.5], [0.1, 0.9]])
@pytest.mark.parametrize("step", [1, -1])
def test_an_error_factor_is_on_each_row_s_rarer_state(other, step):
    rows = [[0.999, 0.001][::step], other[::step]]
    act = {"states": ["ok", "fails"][::step], "parents": ["stress"], "table": rows}
    act["uncertainty"] = {"table": "error factor 3"}
    stress = {"states": ["normal", "extreme"], "table": [0.9, 0.1]}
    network = hra.Network({"nodes": {"stress": stress, "act": act}})
    normal, extreme = (
        network.uncertainty("act=fails", {"stress": state}) for state in stress["states"]
    )
    assert normal.summary.p05 == pytest.approx(lognormal(0.001, 3).ppf(0.05), rel=0.02)
    assert extreme.draws.mean() == pytest.approx(other[1], rel=0.01)
    # The rows move together: P(fails) rises in both.
    assert stats.spearmanr(normal.draws, extreme.draws).statistic > 0.99


@pytest.mark.parametrize(
    ("spread", "state", "distribution"),
    [
        ("error factor 3", "good", lognormal(0.01, 3)),
        ("error factor 3 on Poor", "Poor", lognormal(0.09, 3)),
        ("0.05 to 0.2", "Poor", stats.uniform(0.05, 0.15)),
    ],
)
def test_a_spread_follows_its_state_when_the_states_are_reordered(spread, state, distribution):
    node = {"states": ["Poor", "nominal", "good"], "table": [0.09, 0.9, 0.01]}
    network = hra.Network({"nodes": {"x": node}}).set_uncertainty("x", {"table": spread})
    for each in (network, network.set_states("x", ["nominal", "good", "Poor"])):
        summary = each.uncertainty(f"x={state}").summary
        assert (summary.p05, summary.p95) == pytest.approx(distribution.ppf([0.05, 0.95]), rel=0.02)


def test_a_range_that_fits_several_states_asks_which():
    network = hra.Network({"nodes": {"x": typed(0.7, "0.2 to 0.9")}})
    with pytest.raises(hra.HraError, match=r"0\.2 to 0\.9 on bad"):
        network.uncertainty("x=bad")
    settled = network.set_uncertainty("x", {"table": "0.2 to 0.9 on bad"})
    assert settled.uncertainty("x=bad").summary.mean == pytest.approx(0.55)
    with pytest.raises(hra.HraError, match="no state awful"):
        network.set_uncertainty("x", {"table": "0.2 to 0.9 on awful"})


def test_morris_gives_the_slopes_of_a_linear_result():
    rows = [[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [0, 1]]
    nodes = {"a": typed(0.5, "0 to 1"), "b": typed(0.5, "0 to 1")}
    nodes["f"] = {"states": TWO, "parents": ["a", "b"], "table": rows}
    network = hra.Network({"nodes": nodes})
    vary = {"a.p.bad": (0, 1), "b.p.good": (0, 1)}
    indices = network.global_sensitivity("f=bad", method="morris", vary=vary).indices
    assert [(e["mu_star"], e["mu"]) for e in indices.values()] == [
        pytest.approx((0.6, 0.6)),
        pytest.approx((0.3, -0.3)),
    ]
    # A beta(1, 1) is uniform too, but is stepped through by bands.
    network = hra.Network({"nodes": {"sure": SURE, "x": anchored(0.5, 2)}})
    network = network.set_uncertainty("x", {"best": "sample size 2"})
    indices = network.global_sensitivity("x=bad", method="morris").indices
    assert indices["x.best"]["mu_star"] == pytest.approx(1)


def test_a_band_about_a_tiny_probability():
    node = anchored(1e-300, 2)
    node["anchored"]["worst"] = 1e-290
    network = hra.Network({"nodes": {"sure": SURE, "x": node}})
    summary = network.uncertainty("x=bad").summary
    known = [1, *lognormal(1, 2).ppf([0.05, 0.95])]
    assert np.array([summary.mean, summary.p05, summary.p95]) * 1e300 == pytest.approx(known, 0.01)
    assert network.global_sensitivity("x=bad").indices["x.best"]["total"] == pytest.approx(1, 0.05)


def test_large_tables_are_drawn_one_at_a_time_with_the_same_result(monkeypatch):
    nodes = {name: {"states": ["poor", "good"], "table": [0.3, 0.7]} for name in "abc"}
    nodes["y"] = {
        "states": ["fails", "succeeds"],
        "parents": [*"abc"],
        "anchored": {
            "weights": {"a": 1, "b": 2, "c": 4},
            "best": 1e-4,
            "nominal": 1e-3,
            "worst": 0.5,
        },
        "uncertainty": {"weights": "sample size 200"},
    }
    build, counts = Inputs.build, []

    def counting(inputs, changes):
        counts.append(changes.cases)
        return build(inputs, changes)

    def figures():
        counts.clear()
        return (
            hra.Network({"nodes": nodes})
            .uncertainty("y=fails", samples=100)
            .frame()
            .select_dtypes("number")
        )

    monkeypatch.setattr(Inputs, "build", counting)
    together = figures()
    assert max(counts) >= 100
    monkeypatch.setattr(response, "_LARGE_TABLE", 0)
    assert figures().to_numpy() == pytest.approx(together.to_numpy(), rel=1e-7, nan_ok=True)
    assert set(counts) == {1}
