from dataclasses import replace

import numpy as np
import pytest

from networks import inference
from networks.engine.budget import Budget
from networks.errors import NetworkError
from networks.inference import Engine
from networks.model import Instance, Model, Node
from networks.unrolled import plan_unrolled
from tests.networks.enumeration import joint, posterior, random_findings, random_model, random_table

TWO = ("a", "b")


def some_targets(rng, model):
    share = rng.choice([0.15, 0.5, 1.0])
    return [each for each in model.instances(model.slices) if rng.random() < share]


@pytest.mark.parametrize("mode", ["smooth", "filter"])
@pytest.mark.parametrize("kind", ["static", "sliced", "unrolled", "logarithms"])
def test_random_networks_equal_enumeration(kind, mode, monkeypatch):
    if kind == "unrolled":
        monkeypatch.setattr(inference, "plan_sliced", plan_unrolled)
    if kind == "logarithms":
        monkeypatch.setattr("networks.engine.arithmetic._SMALLEST", 2.0)
    compared = refused = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        model = random_model(rng, dynamic=kind != "static", zeros=seed % 2)
        findings, targets = random_findings(rng, model), some_targets(rng, model)
        total = joint(model, findings)[1].sum()
        if total == 0:
            with pytest.raises(NetworkError, match="impossible"):
                Engine(model).posteriors(findings, targets, model.slices, mode)
            refused += 1
            continue
        answer = Engine(model).posteriors(findings, targets, model.slices, mode)
        assert answer.log_evidence[0] == pytest.approx(np.log(total), abs=1e-10)
        for target in targets:
            expected = posterior(model, findings, target, mode)
            assert answer.values[target][0] == pytest.approx(expected, abs=1e-10), (seed, target)
            compared += 1
    assert compared > 200
    assert refused > 3


@pytest.mark.parametrize("mode", ["smooth", "filter"])
def test_batches_of_findings_and_tables_equal_enumeration(mode, monkeypatch):
    monkeypatch.setattr("networks.engine.execute._MOST_CASES", 2)
    for seed in range(40):
        rng = np.random.default_rng(seed)
        model = random_model(rng, dynamic=seed % 3)
        findings, targets = random_findings(rng, model, cases=3), some_targets(rng, model)
        varied, *others = model.nodes.values()
        tables = random_table(rng, (3, *varied.table.shape), zeros=False)
        answer = Engine(model).posteriors(
            findings, targets, model.slices, mode, {(varied.name, "initial"): tables}
        )
        for row in range(3):
            own = Model([replace(varied, table=tables[row]), *others], model.slices)
            case = {key: value[row] if value.ndim > 1 else value for key, value in findings.items()}
            assert answer.log_evidence[row] == pytest.approx(np.log(joint(own, case)[1].sum()))
            for target in targets:
                expected = posterior(own, case, target, mode)
                assert answer.values[target][row] == pytest.approx(expected, abs=1e-10)


def test_wide_batched_products_equal_einsum():
    rng = np.random.default_rng(0)
    states = tuple(map(str, range(18)))
    pairs = {"ab": ("a", "b"), "bc": ("b", "c"), "ca": ("c", "a")}
    roots = [Node(name, states, np.full(18, 1 / 18)) for name in "abc"]
    leaves = [Node(n, TWO, random_table(rng, (18, 18, 2), False), p) for n, p in pairs.items()]
    findings = {Instance(name): rng.random((4, 2)) for name in pairs}
    answer = Engine(Model(roots + leaves)).posteriors(findings, [Instance("a")], 1)
    sides = [leaf.table @ findings[Instance(leaf.name)].T for leaf in leaves]
    expected = np.einsum("abn,bcn,can->na", *sides)
    assert answer.values[Instance("a")] == pytest.approx(expected / expected.sum(1, keepdims=True))


def coin_of_unknown_bias():
    bias = Node("bias", TWO, np.array([0.5, 0.5]))
    return Model(
        [bias, Node("toss", TWO, np.array([[0.9, 0.1], [0.1, 0.9]]), ("bias",), "dynamic")]
    )


def test_a_cause_that_findings_nearly_rule_out_can_come_back():
    # After 1,000 heads the other bias stands at 1e-954, which no single scale can hold.
    findings = {Instance("toss", t): np.eye(2)[int(t >= 1000)] for t in range(2001)}
    answer = Engine(coin_of_unknown_bias()).posteriors(findings, [Instance("bias")], 2001)
    assert answer.values[Instance("bias")][0] == pytest.approx([0.1, 0.9], abs=1e-9)
    assert answer.log_evidence[0] == pytest.approx(1000 * np.log(0.09) + np.log(0.5))


def test_a_batch_goes_on_in_logarithms_from_the_chunk_that_needs_them(monkeypatch):
    monkeypatch.setattr("networks.engine.execute._MOST_CASES", 1)
    tosses = np.array([[0, 1] * 200 + [0], [0] * 200 + [1] * 201, [1, 0] * 200 + [0]])
    findings = {Instance("toss", t): np.eye(2)[tosses[:, t]] for t in range(401)}
    answer = Engine(coin_of_unknown_bias()).posteriors(findings, [Instance("bias")], 401)
    assert answer.values[Instance("bias")][:, 0] == pytest.approx([0.9, 0.1, 0.9], abs=1e-10)
    assert answer.log_evidence == pytest.approx([200 * np.log(0.09) + np.log(0.5)] * 3)


def test_long_runs_do_not_underflow():
    findings = {Instance("toss", t): np.eye(2)[t % 2] for t in range(5000)}
    answer = Engine(coin_of_unknown_bias()).posteriors(findings, [Instance("bias")], 5000)
    assert answer.values[Instance("bias")][0] == pytest.approx([0.5, 0.5], abs=1e-10)
    assert answer.log_evidence[0] == pytest.approx(2500 * np.log(0.09))


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_scale_of_a_likelihood_changes_only_the_log_evidence(scale):
    findings = {Instance("toss", t): np.array([scale, 0.0]) for t in range(2)}
    answer = Engine(coin_of_unknown_bias()).posteriors(findings, [Instance("bias")], 2)
    assert answer.values[Instance("bias")][0] == pytest.approx([81 / 82, 1 / 82])
    assert answer.log_evidence[0] == pytest.approx(2 * np.log(scale) + np.log(0.41))


def test_impossible_evidence_names_the_row_and_the_finding():
    model = Model([Node("x", TWO, np.array([0.5, 0.5])), Node("y", TWO, np.eye(2), ("x",))])
    findings = {Instance("x"): np.eye(2)[[0, 0, 0]], Instance("y"): np.eye(2)[[0, 0, 1]]}
    with pytest.raises(NetworkError, match=r"row 2.*y=b has probability 0 given x=a"):
        Engine(model).posteriors(findings, [], 1)


def ring_of_chains(count):
    rng = np.random.default_rng(1)
    names = [f"c{i}" for i in range(count)]
    return Model(
        [
            Node(name, TWO, np.array([0.3, 0.7]), (), "dynamic", (name, names[i - 1]), table)
            for i, name in enumerate(names)
            for table in [random_table(rng, (2, 2, 2), False)]
        ]
    )


def test_a_short_wide_network_is_unrolled_when_its_message_would_not_fit():
    model = ring_of_chains(40)
    answer = Engine(model).posteriors({}, model.instances(2), 2)
    expected = np.einsum("a,b,abc->c", [0.3, 0.7], [0.3, 0.7], model.nodes["c5"].transition)
    assert answer.values[Instance("c5", 1)][0] == pytest.approx(expected)
    findings = {Instance(name, 2): np.array([0.5, 0.5]) for name in model.nodes}
    answer = Engine(model).posteriors(findings, [Instance("c5", 1)], 3)
    assert answer.values[Instance("c5", 1)][0] == pytest.approx(expected)


def test_a_query_past_the_budget_is_refused_with_its_nodes():
    model = ring_of_chains(40)
    with pytest.raises(NetworkError, match=r"needs .* GB.*joins .*c7"):
        Engine(model).posteriors({}, [Instance("c0", 199)], 200)


def test_progress_can_cancel():
    def cancel(done, total):
        assert 0 < done <= total
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Engine(coin_of_unknown_bias()).posteriors({}, [Instance("toss", 1)], 2, progress=cancel)


def test_a_long_run_of_wide_messages_is_smoothed_within_a_small_budget():
    model, slices = ring_of_chains(10), 400
    rng = np.random.default_rng(0)
    findings = {Instance("c0", t): rng.random(2) for t in range(slices)}
    targets = model.instances(slices, ["c5"])
    roomy, tight = Engine(model), Engine(model, Budget(1_500_000))
    assert roomy.cost(findings, targets, slices, "smooth").bytes > 2 * tight.budget.bytes
    expected, found = (each.posteriors(findings, targets, slices) for each in (roomy, tight))
    for target in targets:
        assert found.values[target] == pytest.approx(expected.values[target], abs=1e-12)


@pytest.mark.parametrize("limits", [(0, 0, 0), (1 << 20, 0, 1 << 30), (0, 0, 1 << 30)])
def test_every_way_to_multiply_logarithms_equals_enumeration(limits, monkeypatch):
    monkeypatch.setattr("networks.engine.arithmetic._SMALLEST", 2.0)
    for name, limit in zip(("ALL_TERMS_UP_TO", "_FEW_TERMS", "_MANY_TERMS"), limits, strict=True):
        monkeypatch.setattr(f"networks.engine.products.{name}", limit)
    for seed in range(40):
        rng = np.random.default_rng(seed)
        model = random_model(rng, dynamic=True, zeros=True)
        findings, targets = random_findings(rng, model), model.instances(model.slices)
        if joint(model, findings)[1].sum() > 0:
            for each, found in (
                Engine(model).posteriors(findings, targets, model.slices).values.items()
            ):
                assert found[0] == pytest.approx(posterior(model, findings, each), abs=1e-10)
    test_a_cause_that_findings_nearly_rule_out_can_come_back()
