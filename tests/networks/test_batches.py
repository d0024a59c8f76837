"""What makes a batch fast must not change its answers."""

import tracemalloc

import numpy as np
import pytest

from networks.engine.budget import Budget
from networks.engine.repeats import find_repeats
from networks.errors import NetworkError
from networks.inference import Engine
from networks.model import Instance, Model, Node, Rule
from tests.networks.enumeration import joint, marginal, random_table

TWO, THREE = ("a", "b"), ("a", "b", "c")
X, Y = Instance("x"), Instance("y")


def sparse_model(rng, count, zeros):
    """With separate parts and barren nodes, and with zeros that rule states out."""
    nodes = []
    for i in range(count):
        parents = [nodes[p] for p in rng.permutation(i)[: rng.integers(4)]]
        states = THREE if rng.random() < 0.3 else TWO
        table = random_table(rng, [*(len(p.states) for p in parents), len(states)], zeros)
        if zeros and rng.random() < 0.3:
            table[..., 1] += table[..., 0]
            table[..., 0] = 0
        nodes.append(Node(f"n{i}", states, table, tuple(p.name for p in parents)))
    return Model([nodes[i] for i in rng.permutation(count)])


def some_cases(rng, model, count):
    """States that can occur together, some of them scaled, blurred or missing."""
    axes, table = joint(model, {})
    drawn = rng.choice(table.size, count, p=table.ravel() / table.sum())
    findings = {}
    for instance, states in zip(axes, np.unravel_index(drawn, table.shape), strict=True):
        if rng.random() < 0.3:
            likelihood = findings[instance] = np.eye(model.size(instance))[states]
            change = rng.integers(6)
            if change == 0:
                likelihood[0] = 1.0
            elif change == 1:
                likelihood *= 0.5
            elif change == 2:
                likelihood += rng.random(likelihood.shape)
    return findings


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"engine.arithmetic._SMALLEST": 2.0},
        {"barren._WIDEST": 3, "engine.execute._MOST_CASES": 2},
        {"barren._SMALLER_PART": 1, "engine.tree._LARGE": 0},
        {"unrolled._WORTH_ANOTHER_PLAN": 0, "engine.ordering._RETRY_COST": 3000},
    ],
    ids=["usual", "logarithms", "wide boundaries", "large joints", "every plan"],
)
def test_batches_with_repeats_zeros_and_barren_nodes_equal_enumeration(settings, monkeypatch):
    for name, value in {"engine.execute._WORTH_A_SEARCH": 0, **settings}.items():
        monkeypatch.setattr(f"networks.{name}", value)
    rows, compared = np.array([0, 1, 0, 2, 1, 0]), 0
    for seed in range(16):
        rng = np.random.default_rng([seed, len(str(settings))])
        model = sparse_model(rng, 11, zeros=seed % 2)
        if not (cases := some_cases(rng, model, 3)):
            continue
        findings = {instance: likelihood[rows] for instance, likelihood in cases.items()}
        answer = Engine(model).posteriors(findings, model.instances(1), 1)
        for row in range(3):
            axes, table = joint(model, {k: likelihood[row] for k, likelihood in cases.items()})
            assert np.abs(answer.log_evidence[rows == row] - np.log(table.sum())).max() < 1e-12
            for target, found in answer.values.items():
                assert np.abs(found[rows == row] - marginal(axes, table, target)).max() < 1e-12
                compared += 1
    assert compared > 400


def copy_of_a_sure_thing():
    return Model([Node("x", TWO, np.array([1.0, 0.0])), Node("y", TWO, np.eye(2), ("x",))])


def test_a_state_that_was_ruled_out_comes_back_with_another_table():
    engine, other = Engine(copy_of_a_sure_thing()), np.array([0.25, 0.75])
    assert engine.posteriors({}, [Y], 1).values[Y].tolist() == [[1, 0]]
    changed = engine.with_tables({("x", "initial"): other})
    assert changed.posteriors({}, [Y], 1).values[Y][0] == pytest.approx(other)
    each = np.array([[1.0, 0.0], other])
    assert engine.posteriors({}, [Y], 1, tables={("x", "initial"): each}).values[Y] == (
        pytest.approx(each)
    )
    derivative = engine.log_derivatives({Y: np.array([0.2, 0.7])}, [X], 1).values[X]
    assert np.exp(derivative[0]) == pytest.approx([0.2, 0.7])


def test_a_repeated_finding_of_a_state_that_cannot_occur_names_its_first_row(monkeypatch):
    monkeypatch.setattr("networks.engine.execute._WORTH_A_SEARCH", 0)
    with pytest.raises(NetworkError, match=r"row 3.*y=b has probability 0"):
        Engine(copy_of_a_sure_thing()).posteriors({Y: np.eye(2)[[0, 0, 0, 1, 0, 1]]}, [X, Y], 1)


def test_a_plan_for_certain_findings_is_not_used_for_others():
    table = np.array([[0.9, 0.1], [0.3, 0.7]])
    engine = Engine(Model([Node("x", TWO, np.full(2, 0.5)), Node("y", TWO, table, ("x",))]))
    for likelihood in (np.eye(2), np.array([[1.0, 1.0], [1.0, 0.0]]), 3 * np.eye(2)):
        answer = engine.posteriors({X: likelihood, Y: np.ones(2)}, [Y], 1)
        totals = likelihood.sum(axis=1)
        assert answer.values[Y] == pytest.approx(likelihood @ table / totals[:, None])
        assert answer.log_evidence == pytest.approx(np.log(totals / 2))


def test_a_rule_may_look_at_a_later_node():
    half, first = np.full(2, 0.5), Instance("first")
    later = [Node("x", TWO, half), Node("y", TWO, np.eye(2), ("x",))]
    model = Model([Node("first", TWO, half), *later])
    model = model.with_rules({first: Rule((Y,), np.eye(2)[::-1])})
    answer = Engine(model).posteriors({X: np.array([[0.2, 0.8], [1, 0]])}, [first, Y], 1)
    assert answer.values[first] == pytest.approx(np.array([[0.8, 0.2], [0, 1]]))


def test_logarithms_that_would_pass_the_budget_are_refused():
    causes = [Node(f"c{i}", TWO, np.full(2, 0.5)) for i in range(14)]
    effect = Node("y", TWO, np.full((2,) * 15, 0.5), tuple(cause.name for cause in causes))
    model, usual, extreme = Model([*causes, effect]), np.array([1, 0.5]), np.array([1, 1e-200])
    engine = Engine(model, Budget(Engine(model).cost({Y: usual}, [Y], 1, "smooth").bytes))
    assert engine.posteriors({Y: usual}, [Y], 1).values[Y][0] == pytest.approx([2 / 3, 1 / 3])
    with pytest.raises(NetworkError, match="runs on logarithms"):
        engine.posteriors({Y: extreme}, [Y], 1)


def test_rows_that_differ_by_too_little_to_show_in_a_sum_are_not_repeats():
    rows = np.array([[1.0, 0.0], [1.0, 1e-200]] * 4)
    assert find_repeats([rows], 8, 1000) is None


def test_repeats_are_found_span_by_span():
    rows = np.eye(3)[np.random.default_rng(0).integers(3, size=100)]
    repeats = find_repeats([rows], 100, 500)
    assert 3 < len(repeats.distinct) < 20
    assert (rows[repeats.distinct][repeats.places] == rows).all()


@pytest.mark.parametrize("distinct", [3000, 2000, 50])
def test_a_batch_stays_within_its_budget(distinct):
    rng = np.random.default_rng(3)
    model, budget = sparse_model(rng, 40, zeros=False), Budget(4_000_000)
    rows, instances = np.arange(3000) % distinct, model.instances(1)
    findings = {node: rng.random((distinct, model.size(node)))[rows] for node in instances[:12]}
    engine = Engine(model, budget)
    engine.posteriors({node: cases[:2] for node, cases in findings.items()}, instances, 1)
    tracemalloc.start()
    try:
        engine.posteriors(findings, instances, 1)
        assert tracemalloc.get_traced_memory()[1] <= budget.bytes
    finally:
        tracemalloc.stop()
