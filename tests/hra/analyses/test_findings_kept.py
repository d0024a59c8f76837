"""A likelihood is kept from a file, and takes no node out of a ranking."""

from pathlib import Path

import pytest

import hra
from hra.network.standard_analysis import Question, analyse_network, is_superseded

AWARENESS = Path(__file__).parents[3] / "examples" / "awareness.yaml"
TARGET = "sa@9=lost"


@pytest.fixture
def network():
    return hra.read_network(AWARENESS)


def test_flat_likelihoods_change_no_ranking(network):
    flat = {f"stress@{t}": [1, 1, 1] for t in range(10)}

    def rankings(more):
        causes = network.diagnose({"sa@2": "lost", **more}).causes
        recorded = analyse_network(network, Question(findings=network.findings(more), samples=0))
        tornado = network.sensitivity(TARGET, more)
        return (
            {(c.node, c.state): c.posterior for c in causes},
            {(c.node, c.state): c.posterior for c in recorded.diagnosis.causes},
            {swing.node: swing.high for swing in tornado.nodes},
            tornado.information,
        )

    for without, with_flat in zip(rankings({}), rankings(flat), strict=True):
        assert "stress@1" in str(list(without))
        assert with_flat == pytest.approx(without)


def test_a_node_with_a_likelihood_has_its_right_rows(network):
    soft = {"stress@1": [0.6, 0.3, 0], "training": "poor"}
    evidence = soft | {"sa@2": "lost"}
    rows = {(c.node, c.state): c.posterior for c in network.diagnose(evidence).causes}
    assert rows["stress@1", "poor"] == pytest.approx(network.infer(evidence)["stress@1"]["poor"])
    assert ("training", "poor") not in rows
    swings = {swing.node: swing for swing in network.sensitivity("sa@2=lost", soft).nodes}
    ends = [network.infer(soft | {"stress@1": s})["sa@2"]["lost"] for s in ("nominal", "poor")]
    assert [swings["stress@1"].low, swings["stress@1"].high] == pytest.approx(ends)
    assert "training" not in swings


def test_a_record_of_the_first_edition_is_superseded_where_it_would_differ(network):
    def first_edition(evidence, samples):
        question = Question(findings=network.findings(evidence), samples=samples)
        values = analyse_network(network, question).to_dict()
        assert not is_superseded(values)
        del values["edition"]
        return values

    assert not is_superseded(first_edition({"sa@2": "lost"}, 0))
    assert is_superseded(first_edition({"sa@2": [2, 1]}, 0))
    assert is_superseded(first_edition({}, 100))


def test_one_state_better_goes_by_effect_and_not_by_the_listed_order():
    shares, failing = {"poor": 0.2, "fair": 0.5, "good": 0.3}, {"poor": 0.5, "fair": 0.1, "good": 0}
    for states in (["poor", "fair", "good"], ["fair", "good", "poor"], ["good", "fair", "poor"]):
        factor = {"states": states, "table": [shares[s] for s in states]}
        rows = [[failing[s], 1 - failing[s]] for s in states]
        act = {"states": ["fails", "ok"], "parents": ["x"], "table": rows}
        found = hra.Network({"nodes": {"x": factor, "act": act}}).improvements("act=fails")["x"]
        assert (found.best_state, found.one_better) == ("good", pytest.approx(0.2 * 0.1))


def test_findings_that_do_not_reach_an_event_are_named(study):
    root = {"states": ["y", "n"], "table": [0.5, 0.5]}
    act = {"states": ["y", "n"], "parents": ["cause"], "table": [[0.9, 0.1], [0.2, 0.8]]}
    network = hra.Network({"nodes": {"cause": root, "apart": root, "act": act}})
    study.networks.add(network.with_case("s", {"apart": "y"}), "n")
    fields = {"node": "act", "fails": "y=1; n=0", "fails_source": "x", "scenario": "s"}
    for evidence, idle in (("cause=y", ("scenario",)), ("cause=2 2", ("scenario", "evidence"))):
        assert study.failures.set("H", evidence=evidence, **fields).of_record.network.idle == idle


def netica(write, finding):
    text = f"""bnet n {{
    node a {{ states = (y, n, m); parents = (); probs = (0.5, 0.25, 0.25); {finding} }};
    node b {{ states = (y, n); parents = (a); probs = ((0.9, 0.1), (0.2, 0.8), (0.4, 0.6));
        evidence = y; }}; }};"""
    return hra.read_network(write("saved.dne", text))


@pytest.mark.parametrize(
    ("finding", "weights"),
    [
        ("likelihood = (0.9, 0.1, 0.5);", (0.9, 0.1, 0.5)),
        ("likelihood = (1, 0, 1);", (1, 0, 1)),
        ("likelihood = (0.9, 0.1, 0.5); evidence = y;", (1, 0, 0)),
    ],
)
def test_netica_s_saved_likelihoods_are_findings(write, finding, weights):
    network = netica(write, finding)
    joint = [w * p for w, p in zip(weights, (0.5 * 0.9, 0.25 * 0.2, 0.25 * 0.4), strict=True)]
    beliefs = network.infer(network.case("Saved findings"))
    assert beliefs["a"]["y"] == pytest.approx(joint[0] / sum(joint))


@pytest.mark.parametrize("finding", ["likelihood = (0.9, 0.1);", "evidence = (y, n);"])
def test_a_saved_finding_that_cannot_be_read_is_refused(write, finding):
    with pytest.raises(hra.HraError, match=r"line 2: .*\ba\b"):
        netica(write, finding)


def test_a_variable_that_a_bif_file_marks_as_observed(write):
    text = """variable a { type discrete [2] {y, n}; property "observed n"; }
    probability (a) { table 0.5, 0.5; }"""
    network = hra.read_network(write("seen.bif", text))
    assert [str(each) for each in network.case("Saved findings")] == ["a=n"]


@pytest.mark.parametrize("count", [23, 70])
def test_very_many_parents_with_one_state(tmp_path, count):
    nodes = {f"p{i}": {"states": ["only"], "table": [1]} for i in range(count)}
    nodes["a"] = {"states": ["y", "n"], "table": [0.25, 0.75]}
    rows = [[0.8, 0.2], [0.4, 0.6]]
    nodes["b"] = {"states": ["y", "n"], "parents": list(nodes), "table": rows}
    network = hra.Network({"nodes": nodes}).set_uncertainty("b", {"table": "sample size 10"})
    assert network.uncertainty("b=y", samples=100).summary.mean == pytest.approx(0.5)
    assert network.sensitivity("b=y").nodes[0].high == pytest.approx(0.8)
    for suffix in ("yaml", "xdsl", "bif", "net"):
        hra.write_network(network, path := tmp_path / f"many.{suffix}")
        assert hra.read_network(path).infer("p0=only")["b"]["y"] == pytest.approx(0.5)
