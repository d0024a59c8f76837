"""Stated marginals and persistent transitions, against joint tables that are written out."""

import math

import numpy as np
import pytest

import hra
from tests.tui.analyst import workbench

STATES = ["poor", "nominal", "good"]
# Table 4 of the situation-awareness paper. Its 0.00 for automation is given as its bound.
TABLE_4 = (
    "Time Slice,Variable State,Available Time,Procedure Quality,Task Complexity,Training Level,"
    "Teamwork Level,HMI,Automation Level,Stress,Attention Level\n"
    "t2 Slice,Prior Probability,0.14,0.05,0.15,0.04,0.09,0.08,0.005,0.24,0.047\n"
    ",Posterior Probability,0.18,0.06,0.19,0.11,0.11,0.09,0.00,0.41,0.054\n"
)


def chain(r=2.0, weight=0.6, prior=(0.2, 0.5, 0.3)):
    def follows(**weights):
        return {"states": STATES, "parents": [*weights], "r_index": {"r": r, "weights": weights}}

    anchored = {"weights": {"a": 1, "c": 2}, "best": 0.001, "worst": 0.5}
    nodes = {
        "a": {"states": STATES, "table": prior},
        "b": follows(a=1),
        "c": follows(a=weight, b=1 - weight),
        "f": {"states": ["lost", "kept"], "parents": ["a", "c"], "anchored": anchored},
    }
    nodes["b"]["r_index"]["r"] = 1.5
    return hra.Network({"name": "chain", "nodes": nodes})


def fitted(**changes):
    network = chain(**changes).set_marginal("c", {"poor": 0.05, "good": "60%"}, "a paper")
    return network.set_marginal("b", {"poor": 0.4}, "a paper")


def failing(network):
    return np.einsum("a,ab,abc,acf->f", *map(network.table, "abcf"))[0]


def remembering(minutes=10):
    first = {"states": STATES, "dynamic": True, "parents": ["a"], "r_index": {"r": 1}}
    nodes = {
        "a": {"states": STATES, "table": [0.2, 0.5, 0.3]},
        "s": first | {"transition": {"previous": ["s"], "persistent": {"minutes": minutes}}},
    }
    return hra.Network({"slices": 4, "slice_minutes": 2, "nodes": nodes})


def test_the_fit_is_where_proportional_fitting_of_the_joint_table_ends():
    network = fitted()
    parents = np.einsum("a,ab->ab", network.table("a"), network.table("b"))
    assert parents[:, 0].sum() == pytest.approx(0.4, abs=1e-12)
    joint = parents[..., None] * chain().table("c")
    for _ in range(500):
        joint *= [0.05, 0.35, 0.6] / joint.sum(axis=(0, 1))
        joint *= (parents / joint.sum(axis=2))[..., None]
    assert network.table("c") == pytest.approx(joint / parents[..., None], abs=1e-10)
    step = hra.trace_entry(network, "c").steps[0]
    assert "P(poor) = 0.05, P(good) = 0.6, from a paper" in step


def test_overridden_rows_stay_and_what_they_rule_out_is_refused_by_name():
    network = fitted().override("b", {"a": "poor"}, [0.9, 0.1, 0], "seen")
    assert network.table("b")[0] == pytest.approx([0.9, 0.1, 0])
    assert network.table("a") @ network.table("b")[:, 0] == pytest.approx(0.4)
    with pytest.raises(hra.HraError, match=r"b cannot be fitted to P\(poor\) = 0.1\. "):
        network.set_marginal("b", {"poor": 0.1}, "a paper")
    # The rows that are overridden now hold more than the marginal allows.
    assert [*network.set_recipe("a", {"table": [0.6, 0.2, 0.2]}).needs_input] == ["b"]


@pytest.mark.parametrize(
    ("shares", "source", "message"),
    [
        ({"poor": 0}, "x", "rule a state out"),
        ({"poor": 14}, "x", "between 0 and 1"),
        ({"poor": 0.6, "good": 0.4}, "x", "nothing for nominal"),
        (dict.fromkeys(STATES, 0.3), "x", "sums to 0.9"),
        ({"bad": 0.1}, "x", "c has no state bad"),
        ({"poor": 0.1}, " ", "needs its source"),
    ],
)
def test_impossible_marginals_are_refused(shares, source, message):
    with pytest.raises(hra.HraError, match=message):
        chain().set_marginal("c", shares, source)


@pytest.mark.parametrize(
    ("name", "values", "changed"),
    [
        ("c.r", [0.5, 9], lambda v: {"r": v}),
        ("c.weight.a", [0.1, 0.9], lambda v: {"weight": v}),
        ("a.p.poor", [0.04, 0.6], lambda v: {"prior": (v, (1 - v) * 5 / 8, (1 - v) * 3 / 8)}),
    ],
)
def test_a_varied_input_gives_what_an_edit_gives(name, values, changed):
    network = fitted()
    tables = network.inputs.build(network.inputs.setting({name: np.array(values)}))
    varied = network.measure("f=lost", None, None, "smooth")(tables, 2)[:, 0]
    assert varied == pytest.approx([failing(fitted(**changed(v))) for v in values], rel=1e-9)


def test_derivatives_and_draws_keep_the_fit():
    slope = (failing(fitted(r=2.001)) - failing(fitted(r=1.999))) / 0.002
    assert fitted().input_sensitivity("f=lost")["c.r"].derivative == pytest.approx(slope, rel=1e-4)
    network = fitted().set_uncertainty("a", {"table": "sample size 5"})
    band = network.set_uncertainty("c", {"r": "1 to 4"}).uncertainty("c=poor", samples=100).summary
    assert (band.p05, band.mean, band.p95) == pytest.approx([0.05] * 3)


def test_a_table_s_own_spread_lies_about_its_fit():
    network = fitted().set_marginal("a", {"poor": 0.1}, "a paper")
    network = network.set_uncertainty("a", {"table": "sample size 20"})
    band = network.uncertainty("a=poor", samples=256).summary
    # The percentiles of a beta (2, 18).
    assert (band.p05, band.mean, band.p95) == pytest.approx([0.019, 0.1, 0.226], abs=0.02)


def test_it_follows_edits_and_files(tmp_path):
    network = fitted().rename_node("c", "z").set_states("z", ["low", "mid", "high"])
    network = network.set_recipe("z", {"ranked": {"weights": {"a": 1, "b": 1}, "variance": 0.1}})
    for name in ("model.yaml", "model.xdsl"):
        hra.write_network(network, tmp_path / name)
        beliefs = hra.read_network(tmp_path / name).infer().marginals["z"]
        assert [*beliefs.values()] == pytest.approx([0.05, 0.35, 0.6])
    assert "marginal was for other states" in " ".join(network.set_states("b", ["x", "y"]).notes)


def test_a_persistent_state_keeps_its_marginal_and_fades_at_its_rate():
    network = remembering().set_marginal("s", {"poor": 0.1}, "a paper", slice=2)
    beliefs = network.infer().marginals
    assert [beliefs[f"s@{t}"]["poor"] for t in range(4)] == pytest.approx([0.1] * 4)
    usual, stays = network.table("s")[1, 0], math.exp(-6 / 10)
    later = network.infer({"a": "nominal", "s@0": "poor"}).marginals["s@3"]["poor"]
    assert later == pytest.approx(stays + (1 - stays) * usual)
    inputs = remembering().inputs
    tables = inputs.build(inputs.setting({"s.r": np.array([0.0])}))
    assert tables["s", "transition"][0, 0, 1, 0] == pytest.approx((1 - math.exp(-0.2)) / 3)
    assert "how long a state lasts" in remembering(None).needs_input["s:transition"]


def test_nodes_that_act_on_each_other_across_slices_are_fitted_together():
    def node(other):
        later = {"previous": [other], "table": [[0.9, 0.1], [0.2, 0.8]]}
        return {"states": ["on", "off"], "dynamic": True, "table": [0.5, 0.5], "transition": later}

    network = hra.Network({"slices": 3, "nodes": {"x": node("y"), "y": node("x")}})
    network = network.set_marginal("x", {"on": 0.2}, "a", 2).set_marginal("y", {"on": 0.7}, "a", 2)
    for a, b, share in (("x", "y", 0.2), ("y", "x", 0.7)):
        steps = network.table(a) @ network.table(b, True) @ network.table(a, True)
        assert steps[0] == pytest.approx(share, abs=1e-10)


def test_the_paper_s_table_is_fitted_from_its_file(study, run, write):
    study.networks.import_template("situation-awareness")
    command = ("elicit", "marginals", study.path, write("4.csv", TABLE_4), "--source", "Table 4")
    assert "--skip-rows 3" in run(*command).err
    assert run(*command, "--skip-rows", "3").code == 0
    beliefs = study.networks.get().infer().marginals
    published = {"procedures": 0.05, "training": 0.04, "interface": 0.08, "complexity": 0.15}
    published |= {"teamwork": 0.09, "stress@2": 0.24, "attention@2": 0.047}
    assert {node: beliefs[node]["poor"] for node in published} == pytest.approx(published)
    shown = " ".join(run("network", "show", study.path, "stress").out.split())
    assert "fitted to P(poor) = 0.24 at slice 2, from Table 4; 4.csv" in shown
    listed = write("list.csv", "node,state,probability\nstress,good,0.3\ntrainng,poor,0.1\n")
    revision = study.revision
    assert "line 3: There is no node trainng" in run(*command[:3], listed, *command[4:]).err
    assert study.revision == revision
    assert run("network", "marginal", study.path, "stress", "--remove").code == 0
    assert study.networks.spec().nodes["stress"].marginal is None


async def test_a_marginal_is_typed_on_the_model_tab(study):
    study.networks.add(chain())
    async with workbench(study, tab="Model") as analyst:
        analyst.app.screen.tab.select("b")
        await analyst.more("Fit the node")
        await analyst.type("0.4", "tab")
        await analyst.press("tab", "tab")
        await analyst.type("a paper")
    assert study.networks.get().infer().marginals["b"]["poor"] == pytest.approx(0.4)
