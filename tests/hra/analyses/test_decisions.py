from itertools import product
from pathlib import Path

import numpy as np
import pytest

import hra

PIGS = Path(__file__).parents[3] / "examples" / "pigs.yaml"


def random_diagram(rng):
    """Static nodes in the order in which they arise. The decisions are made in that order."""
    nodes = {}
    kinds = rng.permutation(["chance"] * rng.integers(1, 6) + ["decision"] * rng.integers(1, 4))
    for i, kind in enumerate([*kinds, *["utility"] * rng.integers(1, 4)]):
        options = [name for name, node in nodes.items() if "states" in node]
        parents = [str(name) for name in rng.permutation(options) if rng.random() < 0.45]
        rows = int(np.prod([len(nodes[p]["states"]) for p in parents]))
        node = nodes[f"n{i}"] = {"kind": str(kind), "parents": parents}
        if kind == "utility":
            node["utilities"] = rng.integers(-50, 100, rows).tolist()
            continue
        node["states"] = ["a", "b", "c"][: rng.choice([2, 2, 3])]
        if kind == "chance":
            table = rng.random((rows, len(node["states"])))
            table *= (table > 0.2) | (table == table.max(axis=1, keepdims=True))
            node["table"] = (table / table.sum(axis=1, keepdims=True)).tolist()
    return nodes


def worlds(nodes, evidence=None):
    """Every combination of states, with the product of the chance tables, and its utility."""
    names = [name for name in nodes if "states" in nodes[name]]
    for states in product(*(nodes[name]["states"] for name in names)):
        world, chance, utility = dict(zip(names, states, strict=True)), 1.0, 0.0
        for name, node in nodes.items():
            rows = list(product(*(nodes[p]["states"] for p in node["parents"])))
            row = rows.index(tuple(world[p] for p in node["parents"]))
            if "table" in node:
                chance *= node["table"][row][node["states"].index(world[name])]
            utility += node["utilities"][row] if "utilities" in node else 0
        if all(world[name] == state for name, state in (evidence or {}).items()):
            yield world, chance, utility


def decisions_of(nodes):
    return [name for name in nodes if nodes[name]["kind"] == "decision"]


def best_by_decision_tree(nodes, evidence=None):
    """Rolls back the whole tree: each decision after all that it or an earlier one has seen."""
    order = list(dict.fromkeys(n for d in decisions_of(nodes) for n in (*nodes[d]["parents"], d)))

    def roll(rows, rest):
        if not rest:
            return np.array([sum(p * u for _, p, u in rows), sum(p for _, p, _ in rows)])
        states = {world[rest[0]] for world, _, _ in rows}
        branches = [roll([r for r in rows if r[0][rest[0]] == s], rest[1:]) for s in states]
        return max(branches, key=tuple) if rest[0] in decisions_of(nodes) else sum(branches)

    total, chance = roll(list(worlds(nodes, evidence)), order)
    return total / chance if chance else None


def as_tables(decision):
    return {
        name: (list(policy.given), {tuple(s.given.values()): s.choice for s in policy})
        for name, policy in decision.policy.items()
    }


def following(rows, tables):
    return [
        (world, p, u)
        for world, p, u in rows
        if all(t[tuple(world[g] for g in given)] == world[d] for d, (given, t) in tables.items())
    ]


def mean(rows):
    return sum(p * u for _, p, u in rows) / sum(p for _, p, _ in rows)


def diagrams(count):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        nodes = random_diagram(rng)
        yield rng, nodes, hra.Network({"nodes": nodes})


@pytest.mark.parametrize("logarithms", [False, True])
def test_perfect_recall_equals_the_decision_tree(logarithms, monkeypatch):
    if logarithms:
        monkeypatch.setattr("networks.engine.arithmetic._SMALLEST", 2.0)
    for _, nodes, network in diagrams(25 if logarithms else 90):
        decision, best = network.decide(), best_by_decision_tree(nodes)
        assert decision.expected_utility == pytest.approx(best, abs=1e-9)
        followed = following(worlds(nodes), as_tables(decision))
        assert mean(followed) == pytest.approx(best, abs=1e-9)
        for name, belief in network.infer().marginals.items():
            expected = [sum(p for w, p, _ in followed if w[name] == s) for s in belief]
            assert list(belief.values()) == pytest.approx(expected, abs=1e-10)


def test_situations_and_rules_carry_their_probability_and_utilities():
    for _, nodes, network in diagrams(30):
        decision, rows = network.decide(), list(worlds(nodes))
        tables = as_tables(decision)
        for name, policy in decision.policy.items():
            others = following(rows, {d: t for d, t in tables.items() if d != name})
            covered = [({k: (v,) for k, v in s.given.items()}, s) for s in policy if s.probability]
            for when, found in covered + [(rule.when, rule) for rule in policy.rules()]:
                here = [r for r in others if all(r[0][k] in v for k, v in when.items())]
                taken = [r for r in following(here, tables) if r[1]]
                assert {world[name] for world, _, _ in taken} == {found.choice}
                assert found.probability == pytest.approx(sum(p for _, p, _ in taken))
                for option, utility in found.utilities.items():
                    assert utility == pytest.approx(mean([r for r in here if r[0][name] == option]))
            assert sum(rule.probability for rule in policy.rules()) == pytest.approx(1)


def descends(nodes, name):
    return nodes[name]["kind"] == "decision" or any(
        descends(nodes, p) for p in nodes[name]["parents"]
    )


def test_evidence_and_fixed_decisions_equal_the_decision_tree():
    compared = 0
    for rng, nodes, network in diagrams(70):
        early = [n for n in nodes if "table" in nodes[n] and not descends(nodes, n)]
        evidence = dict.fromkeys(early[-1:], "b")
        if rng.random() < 0.5:
            evidence[str(rng.choice(decisions_of(nodes)))] = "a"
        if (best := best_by_decision_tree(nodes, evidence)) is None:
            continue
        decision = network.decide(evidence)
        assert decision.expected_utility == pytest.approx(best, abs=1e-9)
        for option, utility in decision.options.items():
            fixed = best_by_decision_tree(nodes, evidence | {decision.next: option})
            assert utility == pytest.approx(fixed, abs=1e-9)
            compared += 1
    assert compared > 80


def test_the_value_of_information_is_the_gain_from_an_added_arc():
    gains = 0
    for _, nodes, network in diagrams(50):
        base = best_by_decision_tree(nodes)
        for each in network.value_of_information():
            parents = list(dict.fromkeys([*nodes[each.before]["parents"], each.node]))
            informed = nodes | {each.before: nodes[each.before] | {"parents": parents}}
            assert each.value == pytest.approx(best_by_decision_tree(informed) - base, abs=1e-9)
            gains += each.value > 0.1
    assert gains > 10


def test_with_limited_memory_no_single_change_helps():
    for _, nodes, network in diagrams(40):
        decision, rows = network.decide(limited_memory=True), list(worlds(nodes))
        tables = as_tables(decision)
        assert decision.expected_utility == pytest.approx(mean(following(rows, tables)), abs=1e-9)
        for name, (given, table) in tables.items():
            assert given == nodes[name]["parents"]
            for row, option in product(list(table)[:6], nodes[name]["states"]):
                changed = tables | {name: (given, table | {row: option})}
                assert mean(following(rows, changed)) <= decision.expected_utility + 1e-9


def test_the_pigs_problem_gives_both_published_answers():
    pigs = hra.read_network(PIGS)
    assert pigs.decide().expected_utility == pytest.approx(729.225, abs=1e-3)
    limited = pigs.decide(limited_memory=True)
    assert limited.expected_utility == pytest.approx(726.8121, abs=1e-4)
    assert "local optimum" in limited.notes[0]
    assert [[s.choice for s in p] for p in limited.policy.values()] == [
        ["no", "no"],
        ["yes", "no"],
        ["yes", "no"],
    ]


def test_a_long_horizon_is_solved_with_limited_memory():
    pigs = hra.read_network(PIGS)
    decision = pigs.decide(slices=200, limited_memory=True)
    # The chain of beliefs under the policy found, month by month.
    ill, total = 0.1, 0.0
    for policy in decision.policy.values():
        positive, negative = (s.choice == "yes" for s in policy)
        if_ill, if_well = 0.8 * positive + 0.2 * negative, 0.1 * positive + 0.9 * negative
        total -= 100 * (ill * if_ill + (1 - ill) * if_well)
        ill = ill * (0.9 - 0.4 * if_ill) + (1 - ill) * (0.2 - 0.1 * if_well)
    assert decision.expected_utility == pytest.approx(total + 1000 - 700 * ill)
    beliefs = pigs.assuming("limited").infer(targets="final_health", slices=200)
    assert beliefs["final_health"]["ill"] == pytest.approx(ill)


def test_a_huge_penalty_elsewhere_does_not_hide_a_small_gain():
    options = {"kind": "decision", "states": ["a", "b"]}
    nodes = {
        "first": options,
        "penalty": {"kind": "utility", "parents": ["first"], "utilities": [-1e18, 0]},
        "second": options | {"parents": ["first"]},
        "gain": {"kind": "utility", "parents": ["second"], "utilities": [0, 1e-3]},
    }
    assert hra.Network({"nodes": nodes}).decide().expected_utility == pytest.approx(1e-3)


def test_sums_nest_and_other_utilities_count_once():
    nodes = {
        name: {"kind": "utility", "utilities": [u]}
        for name, u in {"a": 1, "b": 10, "c": 100}.items()
    }
    nodes |= {
        "x": {"states": ["a", "b"], "table": [0.5, 0.5]},
        "inner": {"kind": "sum", "parents": ["a", "b"], "weights": {"a": 2, "b": -3}},
        "outer": {"kind": "sum", "parents": ["inner", "a"], "weights": {"inner": 0.5, "a": 4}},
    }
    assert hra.Network({"nodes": nodes}).decide().expected_utility == pytest.approx(
        0.5 * -28 + 4 + 100
    )


def test_a_finding_after_a_decision_takes_that_decision_as_made():
    pigs = hra.read_network(PIGS)
    later = pigs.decide({"test@1": "positive"})
    assert later.next == "treat@1"
    assert "treat@0" in later.notes[0]
    with pytest.raises(hra.INPUT_ERRORS, match=r"health@2 depends on the decision treat@1"):
        pigs.value_of_information("health@2", before="treat@0")
    with pytest.raises(hra.INPUT_ERRORS, match="is a decision"):
        pigs.infer({"treat@0": [0.5, 0.5]})


def test_inference_says_which_policy_it_assumed():
    pigs = hra.read_network(PIGS)
    assert pigs.infer().policy == "the best policy with perfect recall"
    saved = pigs.set_recipe("treat", {"policy": ["yes", "yes"]})
    assert (saved.infer().policy, saved.infer()["treat@0"]["yes"]) == ("the saved policy", 1)
    assert saved.assuming("best").infer()["treat@0"]["yes"] == 0
    ill = 0.1 + 0.4 * (0.1 + 0.4 * (0.1 + 0.4 * 0.1))
    assert saved.decide().saved_utility == pytest.approx(700 - 700 * ill)
    # Fixing a decision tells nothing of what it would have been based on.
    fixed = pigs.infer({"treat@1": "yes"})
    assert fixed["health@0"]["ill"] == pytest.approx(0.1)


def test_utilities_that_would_overflow_are_refused():
    nodes = {"d": {"kind": "decision", "states": ["x", "y"]}}
    nodes["u"] = {"kind": "utility", "parents": ["d"], "utilities": [1e308, -1e308]}
    with pytest.raises(hra.HraError, match="larger unit"):
        hra.Network({"nodes": nodes}).decide()
