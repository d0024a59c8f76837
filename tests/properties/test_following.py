"""A worksheet whose factors follow nodes, against enumeration of the whole network."""

import json
import math
import random
from itertools import product

import pytest

import hra

WHY = {"reason": "made up"}
# For each method: the factors that may vary, and what each level does. From the publications.
SPAR_H = {
    "stress": {"extreme": 5, "high": 2, "nominal": 1},
    "complexity": {"high": 5, "moderate": 2, "nominal": 1},
    "procedures": {"not available": 50, "incomplete": 20, "nominal": 1},
    "ergonomics": {"misleading": 50, "poor": 10, "good": 0.5},
}
HEART = {
    number: {str(share): 1 + (effect - 1) * share for share in (0, 0.4, 1)}
    for number, effect in {1: 17, 2: 11, 3: 10}.items()
}
IDHEAS = {
    "SF3": {"1": 0.01, "none": 0},
    "Inf1": {"1": 0.005, "none": 0},
    "MF2": {"yes": 2, "none": 1},
}


def by_spar_h(effects):
    total = math.prod(effects.values())
    if sum(effect > 1 for effect in effects.values()) >= 3:
        return 1e-3 * total / (1e-3 * (total - 1) + 1)
    return min(1, 1e-3 * total)


def by_idheas(effects):
    return ((1 - (1 - effects["SF3"]) * (1 - effects["Inf1"])) or 1e-3) * effects["MF2"]


METHODS = {
    "spar_h": (SPAR_H, by_spar_h, lambda factors: {"action": factors}),
    "heart": (
        HEART,
        lambda effects: min(1, 0.003 * math.prod(effects.values())),
        lambda factors: {"task": "F", "conditions": factors, **WHY},
    ),
    "idheas_eca": (
        IDHEAS,
        by_idheas,
        lambda factors: {
            "tasks": [{"name": "T", "modes": {"understanding": {"attributes": factors}}}]
        },
    ),
}


def chances(draw, count):
    weights = [draw.random() + 0.05 for _ in range(count)]
    return [weight / sum(weights) for weight in weights]


class Case:
    def __init__(self, method, seed):
        draw, self.nodes = random.Random(f"{method} {seed}"), {}
        for name in "abcde":
            parents = draw.sample(list(self.nodes), min(len(self.nodes), draw.randint(1, 2)))
            states = [f"s{number}" for number in range(draw.randint(2, 3))]
            rows = math.prod(len(self.nodes[parent]["states"]) for parent in parents)
            table = [chances(draw, len(states)) for _ in range(rows)]
            self.nodes[name] = {"states": states, "parents": parents, "table": table}
        self.evidence = draw.choice([{}, {"e": "s0"}, {"e": "s1", "a": "s0"}])
        self.effects, self.formula, sheet = METHODS[method]
        self.factors = {}
        for position, (factor, effects) in enumerate(self.effects.items()):
            if position and draw.random() < 0.3:
                stated = {"levels": dict(zip(effects, chances(draw, len(effects)), strict=True))}
            else:
                node = draw.choice("bcd")
                levels = {state: draw.choice(list(effects)) for state in self.nodes[node]["states"]}
                stated = {"node": node, "levels": levels}
            self.factors[factor] = stated | WHY
        self.event = {method: sheet(self.factors), "evidence": self.evidence}

    def worlds(self, forced):
        """Each set of states that the evidence allows, with its weight and its HEP."""
        for states in product(*(node["states"] for node in self.nodes.values())):
            world, weight = dict(zip(self.nodes, states, strict=True)), 1
            for name, node in self.nodes.items():
                given = product(*(self.nodes[parent]["states"] for parent in node["parents"]))
                row = list(given).index(tuple(world[parent] for parent in node["parents"]))
                chance = node["table"][row][node["states"].index(world[name])]
                weight *= (world[name] == forced[name]) if name in forced else chance
            if self.evidence.items() <= world.items():
                yield world, weight, self.hep_in(world)

    def hep_in(self, world):
        options = [
            [(stated["levels"][world[stated["node"]]], 1)]
            if "node" in stated
            else stated["levels"].items()
            for stated in self.factors.values()
        ]
        return sum(
            math.prod(chance for _, chance in levels)
            * self.formula(
                {f: self.effects[f][n] for f, (n, _) in zip(self.factors, levels, strict=True)}
            )
            for levels in product(*options)
        )

    def hep(self, **forced):
        worlds = list(self.worlds(forced))
        return sum(weight * hep for _, weight, hep in worlds) / sum(
            weight for _, weight, _ in worlds
        )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("method", METHODS)
def test_a_factor_that_follows_a_node_equals_enumeration(study, write, method, seed):
    case = Case(method, seed)
    study.networks.add(hra.Network({"nodes": case.nodes}), "n")
    study.failures.import_files(write("h.yaml", json.dumps({"events": {"H": case.event}})))
    assert study.failures.get("H").hep == pytest.approx(case.hep(), rel=1e-9)

    target, worlds = study.targets.get("H"), list(case.worlds({}))
    failing = sum(weight * hep for _, weight, hep in worlds)
    causes = target.diagnose().causes
    assert causes
    for cause in causes:
        within = (w * hep for world, w, hep in worlds if world[cause.node] == cause.state)
        assert cause.posterior == pytest.approx(sum(within) / failing, rel=1e-9)

    swings = [swing for swing in target.sensitivity().nodes if swing.node in case.nodes]
    assert swings
    # Under findings a forced node's effects happen afresh, which the tests of targets cover.
    for swing in () if case.evidence else swings:
        ends = [case.hep(**{swing.node: state}) for state in case.nodes[swing.node]["states"]]
        assert (swing.low, swing.high) == pytest.approx((min(ends), max(ends)), rel=1e-9)
