from dataclasses import replace

import numpy as np
import pytest

from networks.diagnosis import rank_causes, rank_factors
from networks.inference import Engine
from networks.model import Instance, Model, Node
from networks.sensitivity import TargetSensitivity
from tests.networks.enumeration import joint, marginal, posterior, random_findings, random_model


def problems(count, zeros):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        model = random_model(rng, dynamic=seed % 3, zeros=zeros and seed % 2)
        findings = random_findings(rng, model)
        instances = model.instances(model.slices)
        if joint(model, findings)[1].sum() > 0:
            yield rng, model, findings, instances[rng.integers(len(instances))]


@pytest.mark.parametrize("intervene", [False, True])
def test_the_tornado_equals_setting_each_state_by_enumeration(intervene):
    for _, model, findings, target in problems(60, zeros=True):
        result = TargetSensitivity(Engine(model), findings, target, 0, model.slices)
        assert result.baseline == pytest.approx(posterior(model, findings, target)[0], abs=1e-10)
        swings = {swing.node: swing for swing in result.swings(intervene)}
        known = {each for each, likelihood in findings.items() if (likelihood > 0).sum() == 1}
        free = set(model.instances(model.slices)) - known - {target}
        assert swings.keys() == set(map(str, free))
        for instance in free:
            axes, table = joint(model, findings, forced=instance if intervene else None)
            both = marginal(axes, table, instance, target)
            values = [row[0] / row.sum() for row in both if row.sum() > 0]
            swing = swings[str(instance)]
            assert (swing.low, swing.high) == pytest.approx((min(values), max(values)), abs=1e-10)
        spans = [swing.high - swing.low for swing in swings.values()]
        assert spans == sorted(spans, reverse=True)


def nudged(model, parameter, step):
    node = model.nodes[parameter.node]
    table = node.values(parameter.table).copy()
    row = table[tuple(int(state[1:]) for state in parameter.given.values())]
    row *= (1 - parameter.value - step) / (1 - parameter.value)
    row[node.states.index(parameter.state)] = parameter.value + step
    changed = replace(node, **{"table" if parameter.table == "initial" else "transition": table})
    return Model(list((model.nodes | {node.name: changed}).values()), model.slices)


def test_table_derivatives_equal_finite_differences():
    moving = 0
    for rng, model, findings, target in problems(40, zeros=False):
        parameters = TargetSensitivity(
            Engine(model), findings, target, 0, model.slices
        ).parameters()
        for parameter in [*parameters[:2], *rng.permutation(parameters)[:2]]:
            up, down = (
                posterior(nudged(model, parameter, s), findings, target) for s in (1e-6, -1e-6)
            )
            assert parameter.derivative == pytest.approx((up[0] - down[0]) / 2e-6, abs=1e-6)
            moving += abs(parameter.derivative) > 0.01
    assert moving > 30


def test_diagnosis_ranks_the_unobserved_ancestors_by_their_rise():
    states = ("yes", "no")
    cause = Node("cause", states, np.array([0.1, 0.9]))
    effects = [Node(n, states, np.array([[0.8, 0.2], [0.1, 0.9]]), ("cause",)) for n in "xy"]
    causes = rank_causes(Engine(Model([cause, *effects])), {Instance("x"): np.eye(2)[0]}, 1)
    assert [(each.node, each.state) for each in causes] == [("cause", "yes"), ("cause", "no")]
    assert (causes[0].prior, causes[0].posterior) == pytest.approx((0.1, 0.08 / 0.17))
    assert (causes[0].points, causes[0].ratio) == pytest.approx((37.0588235, 4.70588235))


def test_a_factors_adverse_state_makes_the_failure_likeliest_by_enumeration():
    checked = 0
    for rng, model, others, failure in problems(150, zeros=True):
        happened = np.eye(model.size(failure))[rng.integers(model.size(failure))]
        together = others | {failure: others.get(failure, 1) * happened}
        (axes, before), (_, after) = joint(model, others), joint(model, together)
        if not after.any():
            continue
        factors = rank_factors(Engine(model), [failure], others, together, model.slices)
        assert [f.points for f in factors] == sorted((f.points for f in factors), reverse=True)
        for factor in factors:
            states = model.nodes[factor.node].states
            adverse = [states.index(state) for state in factor.states]
            series = factor.by_slice or {None: (factor.without, factor.with_failure)}
            failing = np.zeros(len(states))
            for slice_, figures in series.items():
                instance = Instance(factor.node, slice_)
                without, with_it = (marginal(axes, table, instance) for table in (before, after))
                assert figures == pytest.approx((without[adverse].sum(), with_it[adverse].sum()))
                assert 100 * (figures[1] - figures[0]) <= factor.points + 1e-9
                jointly = with_it * after.sum(), without * before.sum()
                failing = np.fmax(failing, jointly[0] / np.where(without, jointly[1], np.nan))
            assert failing[adverse] == pytest.approx(failing.max())
            checked += 1
    assert checked > 60
