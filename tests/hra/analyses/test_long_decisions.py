"""Policies by belief, against the whole decision tree, the tabled solver and a known optimum."""

import contextlib
import json
from collections import defaultdict
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import hra
from networks.decisions import best, bounding, remembering
from networks.decisions.interpolation import best_mixtures
from networks.decisions.memory import decision_order
from networks.decisions.solving import Problem
from networks.engine.budget import OverBudgetError
from networks.errors import ImpossibleEvidenceError

PIGS = Path(__file__).parents[3] / "examples" / "pigs.yaml"


@pytest.fixture(autouse=True)
def no_solution_is_kept(monkeypatch):
    monkeypatch.setattr(best, "_solutions", {})


def by_belief(monkeypatch):
    """As if no tables fitted."""

    def refuse(*_):
        raise OverBudgetError("Too large.")

    monkeypatch.setattr(best, "Problem", refuse)


def random_diagram(rng, slices):
    """With static, dynamic and terminal nodes of each kind, and arcs from the slice before."""
    kinds = [("static", kind) for kind in ("chance", "decision") if rng.random() < 0.5]
    dynamic = ["chance"] * rng.integers(1, 4) + ["decision"] * rng.integers(1, 3)
    kinds += [("dynamic", str(kind)) for kind in rng.permutation(dynamic)]
    kinds += [("terminal", kind) for kind in ("chance", "decision") if rng.random() < 0.3]
    sizes = {f"n{i}": int(rng.choice([2, 2, 2, 3])) for i in range(len(kinds))}
    timings = {name: timing for name, (timing, _) in zip(sizes, kinds, strict=True)}
    kinds += [("dynamic", "utility"), (str(rng.choice(["dynamic", "terminal"])), "utility")]

    def recipe(name, kind, parents):
        rows = prod(sizes[parent] for parent in parents)
        if kind != "chance":
            return {"utilities": rng.integers(-50, 60, rows).tolist()} if kind == "utility" else {}
        table = rng.random((rows, sizes[name])) ** 2
        table *= (table > 0.03) | (table == table.max(axis=1, keepdims=True))
        return {"table": (table / table.sum(axis=1, keepdims=True)).tolist()}

    nodes = {}
    for i, (timing, kind) in enumerate(kinds):
        name = f"n{i}"
        earlier = [n for n in nodes if n in sizes and timings[n] in ("static", "dynamic", timing)]
        parents = [n for n in earlier if rng.random() < (0.35 if kind == "decision" else 0.55)]
        node = nodes[name] = {"kind": kind, "parents": parents, **recipe(name, kind, parents)}
        node |= {timing: True} if timing != "static" else {}
        node |= {"states": list("abc"[: sizes[name]])} if name in sizes else {}
        share = 0.1 if kind == "decision" else 0.45
        previous = [n for n in sizes if timings[n] == timing == "dynamic" and rng.random() < share]
        if previous:
            node["transition"] = {"previous": previous, **recipe(name, kind, parents + previous)}
    return hra.Network({"nodes": nodes, "slices": slices})


def random_evidence(rng, network):
    evidence = {}
    for node in network.model.instances(network.slices):
        states = network.states[node.node]
        if rng.random() < 0.12:
            state = str(rng.choice(states))
            kinds = [state, hra.do(state), rng.random(len(states)).tolist()]
            evidence[str(node)] = kinds[
                0 if node.node in network.model.decisions else rng.integers(3)
            ]
    return evidence


def worlds(network):
    """Every combination of states, with the product of the chance tables, and its utility."""
    model, slices = network.model, network.slices
    nodes = model.instances(slices)
    for states in product(*(range(model.size(node)) for node in nodes)):
        world = dict(zip(nodes, states, strict=True))

        def entry(node, world=world):
            return model.table_of(node)[*(world[p] for p in model.parents_of(node, slices))]

        if chance := prod(entry(n)[world[n]] for n in nodes if n.node not in model.decisions):
            yield world, chance, sum(map(entry, model.utility_weights(slices)))


def rolled_back(rows, order, decisions):
    if not order:
        return sum(chance * utility for _, chance, utility in rows)
    branches = defaultdict(list)
    for row in rows:
        branches[row[0][order[0]]].append(row)
    worths = [rolled_back(branch, order[1:], decisions) for branch in branches.values()]
    return max(worths) if order[0] in decisions else sum(worths)


def test_it_equals_the_decision_tree_and_its_policy_earns_that(monkeypatch):
    by_belief(monkeypatch)
    diagrams = (random_diagram(np.random.default_rng(seed), 3) for seed in range(60))
    small = [n for n in diagrams if prod(map(n.model.size, n.model.instances(3))) <= 1100]
    assert len(small) >= 5
    for network in small:
        model, rows, decision = network.model, list(worlds(network)), network.decide()
        made = decision_order(model, 3)
        order = list(dict.fromkeys(n for d in made for n in (*model.drawn_parents(d, 3), d)))
        assert (decision.by_belief, decision.bound) == (True, 0)
        assert decision.expected_utility == pytest.approx(rolled_back(rows, order, made))
        earned = 0
        for world, chance, utility in rows:
            states = {str(node): "abc"[world[node]] for node in order}
            seen = {node: state for node, state in states.items() if node not in decision.policy}
            # Another's choices may have led to what this policy never meets.
            with contextlib.suppress(ImpossibleEvidenceError):
                earned += chance * utility * (decision.follow(seen).items() <= states.items())
        assert earned == pytest.approx(decision.expected_utility)


def cases(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        network = random_diagram(rng, int(rng.integers(2, 5)))
        evidence = random_evidence(rng, network) if seed % 3 else {}
        with contextlib.suppress(ImpossibleEvidenceError, OverBudgetError):
            if not (tabled := network.with_memory(0.005).decide(evidence)).by_belief:
                yield network, evidence, tabled


def test_it_agrees_with_the_tables_under_any_evidence(monkeypatch):
    known, exact = list(cases(range(24))), 0
    by_belief(monkeypatch)
    for network, evidence, tabled in known:
        try:
            decision = network.decide(evidence)
        except OverBudgetError:
            continue
        exact += not decision.bound
        pairs = [(decision.expected_utility, tabled.expected_utility)]
        pairs += zip(decision.options.values(), tabled.options.values(), strict=True)
        assert all(-1e-8 <= optimum - own <= decision.bound + 1e-8 for own, optimum in pairs)
        for policy in decision.policy.values():
            rules = policy.rules()
            assert sum(rule.probability for rule in rules) == pytest.approx(1)
            if policy.is_open:
                mean = sum(rule.probability * rule.utilities[rule.choice] for rule in rules)
                assert mean == pytest.approx(decision.expected_utility)
        if not evidence:
            assert network.expected_utility() == pytest.approx(tabled.expected_utility, rel=1e-3)
    assert exact >= 0.8 * len(known) > 15


def test_the_bound_holds_however_little_effort_is_spent(monkeypatch):
    relief = hra.template("operator-relief")
    evidence = [{}, {"relieve@0": "no", "workload": [1, 3]}]
    optima = [relief.decide(each, slices=9) for each in evidence]
    by_belief(monkeypatch)
    monkeypatch.setattr(bounding, "EFFORT", 1)
    monkeypatch.setattr(bounding, "_FIRST_POINTS", 2)
    for each, optimum in zip(evidence, optima, strict=True):
        rough = relief.decide(each, slices=9)
        assert 0 < optimum.expected_utility - rough.expected_utility < rough.bound
        assert all(0 <= optimum.options[o] - v < rough.bound for o, v in rough.options.items())
        assert "of the best" in hra.analyses.decision_headline(rough)


def test_a_mixture_is_the_linear_programmes_best():
    rng = np.random.default_rng(1)
    points = np.vstack([np.eye(5), rng.dirichlet([0.5] * 5, 40)])
    points[20:, 0], beliefs = 0, rng.random((20, 5)) * (rng.random((20, 5)) < 0.8)
    worths = np.linalg.norm(points, axis=1) * 10 - 3 * points.sum(axis=1)
    bounds = best_mixtures(beliefs, points, worths).bounds(beliefs, points, worths, np.full(5, -3))
    assert bounds == pytest.approx([linprog(worths, A_eq=points.T, b_eq=b).fun for b in beliefs])


def test_a_long_tiger_problem_has_its_recursions_worth():
    """Listen for 1, with 85% right, or open a door for 10 or −100. Then it starts afresh."""
    sides, acts = ["left", "right"], ["left", "right", "listen"]
    same, heard, even = [[1, 0], [0, 1]], [[0.85, 0.15], [0.15, 0.85]], [0.5, 0.5]
    dynamic = {"dynamic": True, "states": sides}
    nodes = {
        "tiger": dynamic | {"table": even},
        "sound": dynamic | {"parents": ["tiger"], "table": [even, even]},
        "act": dynamic | {"kind": "decision", "states": acts, "parents": ["sound"]},
        "pay": {"kind": "utility", "dynamic": True, "parents": ["tiger", "act"]},
    }
    nodes["pay"]["utilities"] = [-100, 10, -1, 10, -100, -1]
    for name, previous, rows in (("tiger", ["tiger", "act"], same), ("sound", ["act"], heard)):
        table = [each for row in rows for each in (even, even, row)]
        nodes[name]["transition"] = {"previous": previous, "table": table}

    @cache
    def worth(left, lead):
        """`lead` is by how many sounds the left is ahead."""
        if not left:
            return 0
        belief = 1 / (1 + (0.15 / 0.85) ** lead)
        sound = 0.85 * belief + 0.15 * (1 - belief)
        listening = sound * worth(left - 1, lead + 1) + (1 - sound) * worth(left - 1, lead - 1)
        return max(listening - 1, 10 - 110 * min(belief, 1 - belief) + worth(left - 1, 0))

    decision = hra.Network({"nodes": nodes, "slices": 96}).decide()
    assert (decision.bound, decision.expected_utility) == (0, pytest.approx(worth(96, 0), 1e-10))
    twice = decision.follow({"sound@0": "right", "sound@1": "left", "sound@2": "left"})
    assert [*twice.values()][:2] == ["listen", "listen"]


def test_the_value_of_information_agrees_with_the_tables(monkeypatch):
    pigs = hra.read_network(PIGS)
    tabled = {known.node: known for known in pigs.value_of_information(slices=4)}
    late = pigs.value_of_information("health@0", before="treat@2", slices=4)["health@0"]
    by_belief(monkeypatch)
    for known in pigs.value_of_information(slices=4):
        assert (known.value, known.bound) == (pytest.approx(tabled[known.node].value), 0)
    asked = pigs.value_of_information("health@0", before="treat@2", slices=4)
    assert asked["health@0"] == pytest.approx(late)


def test_other_queries_assume_the_long_policy_and_never_show_its_memory(monkeypatch):
    relief, target = hra.template("operator-relief"), "task@6=error"

    def answers(network):
        drawn = network.sample(3, slices=7).columns()
        return (
            [p for belief in network.infer(slices=7).marginals.values() for p in belief.values()],
            [*drawn, *network.explain({"task@6": "error"}, slices=7).to_dict()],
            [factor.node for factor in network.diagnose({"task@6": "error"}, slices=7).factors],
            sorted(swing.node for swing in network.sensitivity(target, slices=7).causes),
        )

    beliefs, *names = answers(relief)
    by_belief(monkeypatch)
    own, *own_names = answers(hra.template("operator-relief"))
    assert own == pytest.approx(beliefs)
    assert own_names[0] == names[0]
    assert "plan for" not in json.dumps(own_names)
    monkeypatch.setattr(remembering, "_MOST_PLANS", 1)
    fewer = hra.template("operator-relief")
    loss = relief.expected_utility(slices=7) - fewer.expected_utility(slices=7)
    assert 0 < loss <= float(fewer.infer(slices=7).policy.split()[-1].rstrip(")")) < 1.1 * loss


def test_a_past_that_is_no_small_belief_is_refused_as_before():
    states, moves = ["a", "b"], [[0.9, 0.1], [0.2, 0.8]]
    hidden = {
        f"x{i}": {"states": states, "dynamic": True, "table": [0.5, 0.5]}
        | {"transition": {"previous": [f"x{i}"], "table": moves}}
        for i in range(7)
    }
    dynamic = {"dynamic": True, "states": states}
    nodes = hidden | {
        "sign": dynamic | {"parents": [*hidden], "table": moves * 64},
        "act": dynamic | {"kind": "decision", "parents": ["sign"]},
        "pay": {"kind": "utility", "dynamic": True, "parents": ["x0", "act"]}
        | {"utilities": [1, 0, 0, 1]},
    }
    with pytest.raises(hra.INPUT_ERRORS, match=r"needs .* GB.*Use limited memory.*over 64 states"):
        hra.Network({"nodes": nodes, "slices": 60}).decide()


def test_a_kept_solution_is_never_that_of_other_numbers():
    pigs = hra.read_network(PIGS)
    dearer = pigs.set_recipe("cost", {"utilities": [-101, 0]})
    assert dearer.decide(slices=30).expected_utility < pigs.decide(slices=30).expected_utility
    assert Problem(pigs.engine, {}, 30, True).solve()[0] <= pigs.decide(slices=30).expected_utility
