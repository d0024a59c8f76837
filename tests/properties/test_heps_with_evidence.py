"""An HEP with recordings of several crews is what writing out the whole joint table gives."""

import numpy as np
import pytest
from pytest import approx

import hra
from networks.model import Instance
from tests.networks.enumeration import joint, marginal, random_table

SLICES, STATES = 3, ["poor", "good"]
ADDED = [1, 1 / 3, 1 / 6]
PARENTS = {"training": [], "stress": ["training"], "attention": ["stress"], "sa": ["attention"]}


def random_network(rng):
    nodes = {}
    for name, usual in PARENTS.items():
        parents = [*usual, *(["training"] if name == "sa" and rng.random() < 0.5 else [])]
        rows = random_table(rng, (2 ** len(parents), 2), False)
        nodes[name] = {"states": STATES, "parents": parents, "table": rows.tolist()}
        if name != "training":
            later = random_table(rng, (2 ** (len(parents) + 1), 2), False).tolist()
            nodes[name] |= {"dynamic": True, "transition": {"previous": [name], "table": later}}
    return hra.Network({"name": "crew", "slices": SLICES, "slice_minutes": 1, "nodes": nodes})


def attach_at_random(rng, study, write):
    """Each recording's crew, and its likelihoods as the generator gave them."""
    recordings = {}
    for crew in ["A", "B", "C"][: rng.integers(1, 4)]:
        for node in rng.permutation(["stress", "attention"])[: rng.integers(1, 3)].tolist():
            levels = np.repeat(rng.uniform(0, 20, SLICES), 6)
            rows = "".join(f"{10 * row},{level}\n" for row, level in enumerate(levels))
            log = write("log.csv", f"time,rate of {node}\n{rows}")
            rule = {"cuts": "10", "classes": "good,poor"}
            name = study.evidence.attach("logged-value", log, node, settings=rule, crew=crew)
            slices = study.evidence.stated()[name].generated.slices
            likelihoods = {(node, t): np.array(s.likelihood[::-1]) for t, s in enumerate(slices)}
            recordings[name] = crew, likelihoods
    return recordings


def weighed(model, typed, likelihoods):
    """A repeat adds 1/3 and then 1/6, or what keeps its node as sure as one slice would make it."""

    def log_odds(findings, instance):
        return -np.diff(np.log(marginal(*joint(model, typed | findings), Instance(*instance))))[0]

    findings, last, repeats = {}, 0, 0
    for instance, likelihood in likelihoods.items():
        own = np.log(likelihood[0] / likelihood[1])
        repeats, last = repeats + 1 if own == last else 0, own
        remembered = log_odds(findings, instance) - log_odds({}, instance)
        findings[instance] = likelihood ** np.clip(1 - remembered / own, ADDED[repeats], 1)
    return findings


def by_slice(model, typed, recordings, fails):
    crews = {}
    for crew, likelihoods in recordings:
        crews.setdefault(crew, {}).update(weighed(model, typed, likelihoods))
    joints = [joint(model, typed | findings) for findings in crews.values() or [{}]]
    return [
        np.mean([marginal(*table, Instance("sa", t)) @ fails for table in joints])
        for t in range(SLICES)
    ]


@pytest.mark.parametrize("seed", range(25))
def test_the_hep_with_evidence_is_that_of_enumeration(study, write, seed):
    rng = np.random.default_rng(seed)
    state, due, fails = rng.integers(2), int(rng.integers(SLICES)), np.array([0.3, 0.002])
    network = random_network(rng).with_case("drill", [f"training={STATES[state]}: synthetic"])
    study.networks.add(network)
    stated = {"scenario": "drill", "fails": "poor=0.3; good=0.002", "fails_source": "Synthetic"}
    study.failures.set("H", node="sa", slice=due, **stated)
    recordings = attach_at_random(rng, study, write)
    uses = {name: rng.choice(["use", "leave out", "undecided"]) for name in recordings}
    for name, use in uses.items():
        if use != "undecided":
            study.failures.choose_recordings("H", use == "use", "Synthetic", [name])
    typed = {("training", None): np.eye(2)[state]}
    curves = [
        by_slice(network.model, typed, [recordings[n] for n in uses if uses[n] in taken], fails)
        for taken in (["use"], ["use", "undecided"])
    ]
    highest, assessment = max(curves, key=lambda curve: curve[due]), study.failures.get("H")
    assert assessment.hep == approx(highest[due], rel=1e-6)
    assert assessment.by_slice == approx(highest, rel=1e-6)
