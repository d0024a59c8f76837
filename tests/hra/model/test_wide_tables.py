"""Tables that are never built, against the same tables built whole and against closed forms."""

import json
import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import hra
from hra.analyses.sensitivity import SensitivityAnalysis
from hra.base.errors import INPUT_ERRORS
from hra.model import recipes
from hra.model.recipe_types import weighted
from hra.model.telling_cases import rows_at, telling_cases
from networks.wide import WideTable

RECIPES = ("noisy_or", "noisy_max", "straight", "bent")


def rows(rng, count, width):
    return rng.dirichlet(np.ones(width), count).tolist()


def recipe(rng, kind, sizes, width):
    if kind == "table":
        return {"table": rows(rng, math.prod(sizes.values()), width)}
    if kind == "noisy_or":
        return {"noisy_or": {"causes": {p: rng.random() for p in sizes}, "leak": 0.01}}
    if kind == "noisy_max":
        links = {parent: rows(rng, size, width) for parent, size in sizes.items()}
        return {"noisy_max": {"links": links, "leak": rows(rng, 1, width)[0]}}
    names = list(sizes)
    stated = {"best": 1e-3, "worst": 0.6, "reverse": names[:1]}
    stated["enough"] = {names[-1]: "s0"} if rng.random() < 0.5 else {}
    if kind == "bent":
        stated |= {"nominal": 0.004, "weights": {p: int(rng.integers(1, 12)) / 10 for p in sizes}}
        return {"anchored": stated, "uncertainty": {"nominal": "error factor 2"}}
    stated["weights"] = {parent: rng.random() for parent in sizes}
    spreads = {"best": "error factor 3", "weights": "sample size 20"}
    return {"anchored": stated, "uncertainty": spreads}


def random_spec(rng, kind, later=None):
    """Causes with a common ancestor, the node y, and its child. `later` is y's transition."""
    width = 3 if kind == "noisy_max" and later in (None, "table", "persistent") else 2
    sizes = {"a": 2, "b": 3, "c": 2}

    def node(size, *parents):
        table = rows(rng, math.prod(parents), size)
        return {"states": [f"s{i}" for i in range(size)], "table": table}

    nodes = {"root": node(2) | {"uncertainty": {"table": "sample size 10"}}}
    nodes |= {name: node(size, 2) | {"parents": ["root"]} for name, size in sizes.items()}
    nodes["y"] = {"states": [f"s{i}" for i in range(width)], "parents": list(sizes)}
    nodes["y"] |= recipe(rng, kind, sizes, width)
    nodes["z"] = node(2, width, 2) | {"parents": ["y", "a"]}
    if later:
        for name in "cyz":
            nodes[name]["dynamic"] = True
        nodes["c"]["transition"] = {"previous": ["c"], "table": rows(rng, 4, 2)}
        nodes["y"]["transition"] = {"previous": ["y"], "persistent": {"minutes": 8}}
        if later != "persistent":
            given = sizes | {"y@-1": width, "c@-1": 2}
            nodes["y"]["transition"] = {"previous": ["y", "c"], **recipe(rng, later, given, width)}
    return {"nodes": nodes, "slices": 3, "slice_minutes": 5}


def answers(network, evidence, target):
    """Every figure of the analyses, by name."""
    beliefs = network.infer(evidence)
    found = {"evidence": beliefs.log_evidence}
    for instance in network.names().targets(None):
        found |= {(str(instance), s): p for s, p in beliefs[str(instance)].items()}
    found |= {(c.node, c.state, "why"): c.posterior for c in network.diagnose(evidence).causes}
    for forced in (False, True):
        swings = network.sensitivity(target, evidence, forced).nodes
        found |= {(s.node, forced): s.high - s.low for s in swings}
    for factor in network.improvements(target, evidence).factors:
        found |= {(factor.node, "best"): factor.at_best, (factor.node, "same"): factor.unchanged}
    for swing in network.input_sensitivity(target, evidence).inputs:
        found |= {(swing.input, "high"): swing.at_high, (swing.input, "slope"): swing.derivative}
    if network.is_dynamic and not network.spec.nodes["y"].transition.persistent:
        return found
    band = network.uncertainty(target, evidence, samples=100).summary
    return found | {"p05": band.p05, "mean": band.mean}


@pytest.mark.parametrize(
    ("kind", "later"),
    [
        *product(RECIPES, [None]),
        ("straight", "persistent"),
        ("bent", "persistent"),
        ("straight", "noisy_or"),
        ("noisy_or", "bent"),
        ("table", "straight"),
        ("noisy_max", "table"),
    ],
)
def test_chains_give_what_the_whole_table_gives(kind, later, monkeypatch):
    spec = random_spec(np.random.default_rng(len(f"{kind}{later}")), kind, later)
    whole = hra.Network(spec)
    monkeypatch.setattr(recipes, "LARGEST_BUILT", 0)
    monkeypatch.setattr(weighted, "MAX_TABLE_ENTRIES", 0)
    chained = hra.Network(spec)
    assert chained.model.nodes["y"].wide
    evidence, target = {"z": "s0", "y": [0.9, 0.4, 0.1][: len(whole.states["y"])]}, "y=s0"
    if later:
        evidence, target = {"z@0": "s0", "y@1": "s1", "b": "s1"}, "y@2=s0"
    found, expected = answers(chained, evidence, target), answers(whole, evidence, target)
    held = {key for key in expected if "bent" in (kind, later) and ".weight." in key[0]}
    assert found.keys() | held == expected.keys()
    assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-7, abs=1e-9)
    for table in chained.spec.tables("y"):
        values, built = chained.values_of(table), whole.values_of(table)
        every = list(product(*map(range, table.sizes)))
        assert rows_at(values, every) == pytest.approx(rows_at(built, every), rel=1e-12)
        ours, theirs = (telling_cases(table, v)["worst"].probability for v in (values, built))
        assert ours == pytest.approx(theirs)


def test_decisions_live_beliefs_draws_and_a_fitted_child_pass_through_chains(monkeypatch):
    spec = random_spec(np.random.default_rng(1), "noisy_or", "straight")
    spec["nodes"]["z"]["marginal"] = {"shares": {"s0": 0.3}, "slice": 1, "source": "Synthetic"}
    worth = {"kind": "utility", "terminal": True, "parents": ["y", "act"]}
    diagram = {"act": {"kind": "decision", "states": ["go", "stay"], "parents": ["a"]}}
    diagram["worth"] = worth | {"utilities": [[-9, 1], [3, 0]]}

    def figures():
        network = hra.Network(spec)
        deciding = hra.Network(spec | {"nodes": spec["nodes"] | diagram})
        live, moved = network.live(), {"y:transition.best": (1e-4, 0.1)}
        live.step({"z": "s0"})
        return [
            live.step({"y": hra.do("s1")})["z"]["s0"],
            live.step()["y"]["s0"],
            *network.infer({"z@2": "s1"}, mode="filter")["y@1"],
            *network.joint(["y@0", "y@2"]).values.ravel(),
            *network.sweep("z@2=s0", moved, points=2).frame().iloc[:, -1],
            deciding.decide().expected_utility,
            *deciding.sweep("utility", moved, points=2).frame().iloc[:, -1],
        ], network

    expected, whole = figures()
    monkeypatch.setattr(recipes, "LARGEST_BUILT", 0)
    found, chained = figures()
    assert found == pytest.approx(expected, rel=1e-9)
    drawn = chained.sample(4000, {"z@2": "s0"}).drawn()
    assert list(drawn) == list(whole.sample(1).drawn())
    share = whole.infer({"z@2": "s0"})["y@2"]["s0"]
    assert (drawn["y@2"] == "s0").mean() == pytest.approx(share, abs=0.03)


def test_an_hep_from_200_causes_follows_its_closed_form(study, write):
    study.networks.import_file(write("noisy.yaml", json.dumps(noisy(200, 0.01))))
    columns = "id,description,network,node,fails,fails_source"
    study.failures.import_files(write("e.csv", f"{columns}\nE,d,noisy,y,on=1; off=0,Synthetic\n"))
    factor = study.targets.get("E").improvements()["c7"]
    expected = 1 - 0.99 * 0.998**200, 1 - 0.99 * 0.998**199
    assert (factor.unchanged, factor.at_best) == pytest.approx(expected, rel=1e-10)


def noisy(count, strength=0.1, leak=0.01, prior=0.2):
    causes = {f"c{i}": {"states": ["on", "off"], "table": [prior, 1 - prior]} for i in range(count)}
    stated = {"causes": dict.fromkeys(causes, strength), "leak": leak}
    effect = {"states": ["on", "off"], "parents": list(causes), "noisy_or": stated}
    return {"name": "noisy", "nodes": causes | {"y": effect}}


def anchored(weights, **anchors):
    root = {"states": ["poor", "nominal", "good"], "table": [0.1, 0.6, 0.3]}
    weights = {f"f{i}": weight for i, weight in enumerate(weights)}
    stated = {"weights": weights, "best": 1e-4, "worst": 0.5, **anchors}
    failure = {"states": ["fail", "ok"], "parents": list(weights), "anchored": stated}
    return {"name": "anchored", "nodes": dict.fromkeys(weights, root) | {"y": failure}}


@pytest.mark.parametrize(("strength", "leak"), [(0.01, 0.001), (1e-20, 1e-30)])
def test_a_noisy_or_of_200_causes_keeps_the_digits_of_its_closed_form(strength, leak):
    network = hra.Network(noisy(200, strength, leak))
    p, prior = Fraction(strength), Fraction(0.2)
    others = (1 - Fraction(leak)) * (1 - prior * p) ** 199
    on = 1 - others * (1 - prior * p)
    found = network.sensitivity("y=on")
    assert found.baseline == pytest.approx(float(on), rel=1e-11, abs=0)
    blamed = network.infer({"y": "on"}, "c7")["c7"]["on"]
    assert blamed == pytest.approx(float(prior * (1 - others * (1 - p)) / on), rel=1e-11)
    entries = {(e.node, e.state, *e.given.items()): e.derivative for e in found.parameters}
    assert entries["y", "on", ("c7", "on")] == pytest.approx(float(prior * others), rel=1e-9)
    assert {swing.node for swing in found.nodes} == network.nodes.keys() - {"y"}


def test_causes_that_share_ancestors_may_be_listed_in_any_order():
    spec = noisy(120)
    for i in range(120):
        spec["nodes"][f"g{i % 40}"] = {"states": ["on", "off"], "table": [0.3, 0.7]}
        spec["nodes"][f"c{i}"] |= {"parents": [f"g{i % 40}"], "table": [[0.5, 0.5], [0, 1]]}
    off = hra.Network(spec).with_memory(0.01).infer(targets="y")["y"]["off"]
    assert off == pytest.approx(0.99 * (0.3 * 0.95**3 + 0.7) ** 40, rel=1e-12)


def test_an_anchored_node_of_30_parents_matches_a_sum_over_its_badness():
    weights = list(range(1, 31))
    sums = np.ones(1)
    for weight in weights:
        term = np.zeros(2 * weight + 1)
        term[::weight] = 0.3, 0.6, 0.1
        sums = np.convolve(sums, term)
    badness = np.linspace(0, 1, len(sums))
    for anchors, middle in (({}, math.sqrt(1e-4 * 0.5)), ({"nominal": 1e-3}, 1e-3)):
        failing = np.exp(np.interp(badness, [0, 0.5, 1], np.log([1e-4, middle, 0.5])))
        found = hra.Network(anchored(weights, **anchors)).infer(targets="y")["y"]["fail"]
        assert found == pytest.approx(sums @ failing, rel=1e-11)


def test_weights_of_several_digits_and_a_state_that_is_enough_stay_within_the_budget():
    weights = [101 + 7 * i for i in range(30)]
    network = hra.Network(anchored(weights, nominal=1e-3, enough={"f3": "poor"})).with_memory(0.2)
    findings = {f"f{i}": "nominal" for i in range(30) if i != 3}
    least = 1e-3 * 0.1 ** (weights[3] / sum(weights))
    found = network.infer(findings, "y")["y"]["fail"]
    assert found == pytest.approx(0.1 + 0.6 * 1e-3 + 0.3 * least, rel=1e-12)


def test_what_needs_the_whole_table_is_refused_by_name(tmp_path):
    network = hra.Network(noisy(40))
    for work in (
        network.explain,
        lambda: network.table("y"),
        lambda: network.override("y", {"c0": "on"}, [1, 0], "Certain"),
        lambda: hra.write_network(network, tmp_path / "noisy.bif"),
    ):
        with pytest.raises(INPUT_ERRORS, match=r"y: .*40 parents.*10,000,000"):
            work()
    with pytest.raises(hra.HraError, match="short decimals"):
        hra.Network(anchored(np.sqrt(np.arange(1, 31)).tolist(), nominal=1e-3)).infer()
    bent = hra.Network(anchored([1] * 30, nominal=1e-3))
    with pytest.raises(hra.HraError, match="weights of y cannot vary"):
        bent.set_uncertainty("y", {"weights": "sample size 20"}).uncertainty("y=fail")


def test_a_wide_noisy_or_travels_to_genie_and_back_and_a_change_to_it_is_seen(tmp_path):
    network = hra.Network(noisy(40))
    hra.write_network(network, tmp_path / "noisy.xdsl")
    back = hra.read_network(tmp_path / "noisy.xdsl")
    assert back.infer()["y"]["off"] == pytest.approx(0.99 * 0.98**40)
    spec = noisy(40)
    spec["nodes"]["y"]["noisy_or"]["causes"]["c9"] = 0.11
    other, table = hra.Network(spec), network.table_spec("y")
    assert not np.allclose(network.entries_to_compare(table), other.entries_to_compare(table))


def test_a_wide_table_within_the_limit_is_built_for_what_needs_it():
    network = hra.Network(noisy(15))
    assert isinstance(network.values_of(network.table_spec("y")), WideTable)
    assert network.table("y")[(0,) * 16] == pytest.approx(1 - 0.99 * 0.9**15)
    assert network.to_networkx().nodes["y"]["table"].shape == (2,) * 16
    assert set(network.explain({"y": "off"}).states.values()) == {"off"}
    assert network.derivatives("y=on")["y"][(1,) * 15][0] == pytest.approx(0.8**15)


def test_sensitivity_lists_no_more_entries_than_the_budget_holds():
    result = hra.Network(noisy(10)).with_memory(0.001).sensitivity("y=on")
    assert 15 < len(result.parameters) < 1000 < result.entry_count == 2068
    assert "left out" in result.to_dict()["notes"][0]
    rows = SensitivityAnalysis().further_rows(result)["parameters"]
    assert {row["lesser_entries_left_out"] + len(rows) for row in rows} == {2068}
    assert result.parameters[:15] == hra.Network(noisy(10)).sensitivity("y=on").parameters[:15]


def test_why_gives_the_stated_numbers_of_a_wide_noisy_table(study, write, run):
    causes = {f"c{number}": 0.001 * (number + 1) for number in range(30)}
    nodes = {name: {"states": ["on", "off"], "table": [0.1, 0.9]} for name in causes}
    noisy = {"causes": causes, "leak": 0.0005}
    nodes["trip"] = {"states": ["yes", "no"], "parents": list(causes), "noisy_or": noisy}
    study.networks.import_file(write("wide.yaml", json.dumps({"name": "wide", "nodes": nodes})))
    study.failures.set("A", network="wide", node="trip", fails="yes=1; no=0", fails_source="s")
    said = run("failures", "why", study.path, "A", "--depth", "9").out
    assert "Leak: 0.0005" in said
    assert "c29:on=0.03" in said


def test_derivatives_are_refused_rather_than_given_without_a_table():
    with pytest.raises(hra.HraError, match="table of y is too large"):
        hra.Network(noisy(40)).derivatives("y=on")
