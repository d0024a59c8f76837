"""Improvements that are ranked in a few runs, against a twin network for each factor."""

from dataclasses import replace

import numpy as np
import pytest

from networks import aftermath
from networks.improvement import Twins, improvement_of, rank_improvements
from networks.inference import Engine
from networks.model import Instance
from networks.sensitivity import TargetSensitivity
from tests.networks.enumeration import joint, random_findings, random_model, random_table


def by_its_own_twin(model, findings, target, factor):
    twins = Twins(model, [factor], (), model.slices)
    engine, twin = Engine(twins.model), twins.of(target)

    def after(changes):
        tables = twins.changing(factor, changes)
        return engine.posteriors(findings, [twin], model.slices, tables=tables).values[twin][:, :1]

    return improvement_of(factor, model.nodes[factor].states, after)[0]


@pytest.mark.parametrize("seed", range(24))
def test_all_factors_at_once_give_what_each_gives_alone(seed, monkeypatch):
    monkeypatch.setattr(aftermath, "_FEW_FACTORS", 0)
    rng = np.random.default_rng(seed)
    model = random_model(rng, dynamic=seed % 2)
    findings = random_findings(rng, model) if seed % 5 else {}
    instances = model.instances(model.slices)
    target = max(instances, key=lambda node: len(model.ancestors([node], model.slices)))
    for found in rank_improvements(Engine(model), findings, target, 0, model.slices):
        alone = by_its_own_twin(model, findings, target, found.node)
        assert (found.unchanged, found.one_better, found.at_best) == pytest.approx(
            (alone.unchanged, alone.one_better, alone.at_best), rel=1e-10
        )


@pytest.mark.parametrize("seed", range(10))
def test_the_slopes_give_the_target_under_any_other_table(seed):
    rng = np.random.default_rng(seed)
    model = random_model(rng, dynamic=False)
    findings, target = random_findings(rng, model), Instance(model.order[-1])
    moves = TargetSensitivity(Engine(model), findings, target, 0, 1)
    node = model.nodes[model.order[len(model.order) // 2]]
    other = random_table(rng, node.table.shape, zeros=False)
    found = moves.with_table((node.name, "initial"), other[None])
    model.nodes[node.name] = replace(node, table=other)
    axes, table = joint(model, findings)
    assert found == pytest.approx([table.take(0, axes.index(target)).sum() / table.sum()])
