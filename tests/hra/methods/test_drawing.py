"""Events that share a network's drawn tables, against closed forms. All numbers are made up."""

import random

import numpy as np
import pytest

import hra
from hra.methods import drawing
from hra.methods.outcome import Outcome
from networks.model import Instance
from networks.open_findings import OpenFindings
from tests.hra.analyses.test_network_means import (
    TWO,
    anchored,
    expected,
    gate,
    lognormal,
    shuffled_network,
)


@pytest.fixture(autouse=True)
def afresh():
    drawing._designs.clear()


def drawn(network, instance, fails, evidence=None):
    asked = network, Outcome((instance,), fails), network.scenario(None, evidence), 2000, 1
    found = drawing.drawn_mean(*asked)
    return found["mean"], found["is_common"], drawing.drawn_ends(*asked, found["is_common"])


@pytest.mark.parametrize("error_factor", [3, 30])
def test_each_event_has_its_own_mean_and_percentiles(error_factor):
    network = gate({"x": anchored(1e-4, error_factor)}, all)
    spread = lognormal(1e-4, error_factor)
    for odds in np.geomspace(0.3, 3, 8).tolist():

        def failing(p, odds=odds):
            return 0.5 * odds * p / (odds * p + 1 - p)

        mean, is_common, ends = drawn(network, "top", (0.5, 0.0), {"x": [odds, 1.0]})
        assert is_common
        assert mean == pytest.approx(expected(failing, spread), rel=0.01)
        assert ends == pytest.approx([*map(failing, spread.ppf([0.05, 0.95]))], rel=0.03)


def test_a_tail_that_only_a_finding_brings_out_gets_draws_of_its_own():
    network = gate({"a": anchored(0.01, 3), "b": anchored(1e-9, 100)}, any)
    assert drawn(network, "top", (1.0, 0.0))[:2] == (pytest.approx(0.01, rel=0.01), True)
    mean, is_common, _ = drawn(network, "top", (1.0, 0.0), {"a": "good"})
    assert (mean, is_common) == (pytest.approx(1e-9, rel=0.01), False)


def test_an_input_that_a_finding_flattens_gets_draws_of_its_own():
    # The common draws aim at a tail of x that the finding makes unimportant.
    network = gate({"x": anchored(0.003, 20)}, all)
    mean, is_common, _ = drawn(network, "top", (1.0, 0.0), {"x": [1e3, 1.0]})
    exact = expected(lambda p: 1e3 * p / (1e3 * p + 1 - p), lognormal(0.003, 20))
    assert (mean, is_common) == (pytest.approx(exact, rel=0.01), False)


def test_no_figure_depends_on_the_other_events():
    network = hra.template("situation-awareness").set_uncertainty("sa", {"best": "error factor 5"})
    rng = random.Random(1)
    events = [
        (
            f"sa@{rng.randrange(10)}",
            (rng.uniform(0.1, 0.2), 0.001),
            {"stress@2": [rng.random(), 0.3, 0.2]},
        )
        for _ in range(12)
    ]
    together = [drawn(network, *event) for event in events]
    ((design, _),) = drawing._designs.values()
    assert any(np.ndim(known) for known in design.plain(range(512)).known.values())
    for event, figures in zip(events[-2:], together[-2:], strict=True):
        drawing._designs.clear()
        assert drawn(network, *event) == figures


def test_no_name_and_no_order_changes_an_event_s_figures():
    def figures(seed):
        network, name = shuffled_network(seed)
        fails = tuple(float(state == "bad") for state in network.states[name["f"]])
        # Without it, a and b are alike.
        mean, _, ends = drawn(network, name["f"], fails, {name["a"]: [0.9, 0.2]})
        return [mean, *ends]

    first = figures(0)
    for seed in range(1, 5):
        assert figures(seed) == pytest.approx(first, rel=1e-8)


def test_what_is_held_stays_within_its_room(monkeypatch):
    monkeypatch.setattr(drawing, "_MOST_HELD_ENTRIES", 1)
    for stated in (1e-3, 2e-3, 3e-3):
        mean, is_common, _ = drawn(gate({"x": anchored(stated, 3)}, all), "top", (1.0, 0.0))
        assert (mean, is_common) == (pytest.approx(stated, rel=0.01), True)
    assert len(drawing._designs) == 1


@pytest.mark.parametrize("first_row", [[0.7, 0.3], [1, 0]])
def test_open_findings_give_the_engine_s_beliefs(first_row):
    later = {"previous": ["x"], "table": [[0.9, 0.1], [0.4, 0.6]] * 2}
    x = {"states": TWO, "dynamic": True, "parents": ["cause"], "transition": later}
    nodes = {
        "cause": {"states": TWO, "table": [0.3, 0.7]},
        "x": x | {"table": [first_row, [0.2, 0.8]]},
    }
    engine = hra.Network({"slices": 4, "nodes": nodes}).engine
    rng, known, answered = np.random.default_rng(0), {}, 0
    tables = engine.checked({("cause", "initial"): rng.dirichlet([1, 1], 5)})
    open_nodes = [Instance("cause"), Instance("x", 0)]
    for number in range(12):
        findings = {node: rng.random(2) for node in open_nodes}
        findings[Instance("x", 2)] = np.array([0.2, 0.9])
        target = Instance("x", number % 4)
        found = OpenFindings(engine, findings, open_nodes, target, 4).beliefs(tables, 5, known)
        if found is not None:
            answered += 1
            direct = engine.posteriors(findings, [target], 4, tables=dict(tables)).values[target]
            assert found == pytest.approx(direct, rel=1e-12)
    # With an impossible combination, every query is left to the engine.
    assert bool(answered) == (0 not in first_row)
