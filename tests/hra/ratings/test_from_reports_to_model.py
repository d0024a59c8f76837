"""Proposed arcs and priors, on synthetic ratings with a known structure."""

import numpy as np
import pytest
from scipy import stats

import hra

GROUPS = (("complexity", "available_time", "stress"), ("training", "procedures", "organization"))
CUTS = [-1.6, -0.6, 0.6, 1.6]


@pytest.fixture
def rated(study, write):
    rng, factors = np.random.default_rng(0), [f for group in GROUPS for f in group]
    hidden = np.repeat(rng.normal(size=(300, 2)) * [1.3, 1], 3, axis=1)
    grades = 1 + np.digitize(hidden + 0.7 * rng.normal(size=(300, 6)), CUTS)
    failed = rng.random(300) < np.where(grades[:, 3] < 3, 0.8, 0.2)
    lines = [
        ",".join([f"E{n}", *map(str, row), "perception" * bool(failed[n])])
        for n, row in enumerate(grades)
    ]
    study.ratings.import_table(
        write("ann.csv", "\n".join([f"id,{','.join(factors)},failure", *lines]))
    )
    return dict(zip(factors, grades.T, strict=True)), failed


def test_named_factors_give_arcs_to_judge_and_a_network(study, rated, run, tmp_path, pdf_text):
    grades, failed = rated
    assert "Name F1, F2 first" in run("structure", "accept", study.path, "--rest").err
    assert run("structure", "name", study.path, "load", "support").code == 0
    arcs = run("structure", "show", study.path, "--json").json["arcs"]
    assert {(a["parent"], a["child"]) for a in arcs if a["kind"] != "outcome"} == {
        (name, factor)
        for name, group in zip(("load", "support"), GROUPS, strict=True)
        for factor in group
    }
    to_outcome = {a["parent"]: a for a in arcs if a["kind"] == "outcome"}
    assert (
        f"adverse in {(grades['training'][failed] < 3).sum()} of {failed.sum()} events"
        in to_outcome["training"]["evidence"]
    )
    assert to_outcome["training"]["evidence"].endswith("p <0.001")
    run(
        "structure",
        "reject",
        study.path,
        to_outcome["stress"]["number"],
        "--reason",
        "no sign of it",
    )
    run("structure", "accept", study.path, "--rest")
    assert "need input" in run("structure", "build", study.path, "--form", "static").err
    nodes = study.networks.get().nodes
    assert (
        nodes["stress"].parents,
        len(nodes["sa"].parents),
        "loading 0." in nodes["stress"].comment,
    ) == (("load",), 5, True)
    assert "rejected: no sign of it" in pdf_text(hra.write_report(study, tmp_path / "r.pdf"))


def test_a_name_follows_its_factor_and_not_its_place(study, rated):
    study.structure.name_factors(["load", "support"])
    found = study.analyses.factor(columns=[*GROUPS[1], *GROUPS[0]][:-1], factors=2)
    kept = {
        name: set(scale.variables) for name, scale in zip(found.names, found.scales, strict=True)
    }
    assert (found.names[0], kept["support"]) == ("support", set(GROUPS[1]))


def test_no_arcs_come_from_data_without_common_structure(study, corpus):
    table = corpus / "factor" / "survey_items_derived.csv"
    study.analyses.factor(table=table, record=True)
    with pytest.raises(hra.INPUT_ERRORS, match="no arcs are proposed"):
        study.structure.propose()


@pytest.fixture
def modelled(study, rated):
    root = {"states": ["poor", "nominal", "good"], "table": [0.1, 0.6, 0.3]}
    anchored = {"weights": {"training": 2, "complexity": 1}, "best": 0.01, "worst": 0.6}
    nodes = {
        "training": root,
        "complexity": root,
        "stress": {"states": root["states"], "parents": ["complexity"], "r_index": {"r": 2}},
        "sa": {
            "states": ["lost", "kept"],
            "parents": ["training", "complexity"],
            "anchored": anchored,
        },
    }
    study.networks.add(hra.Network({"name": "net", "nodes": nodes}))
    grades, failed = rated
    return {factor: (own[failed] < 3).mean() for factor, own in grades.items()}


def test_fitted_priors_give_the_shares_among_failures(study, modelled, run, tmp_path, pdf_text):
    check = run("priors", study.path, "--json").json
    training = check["factors"]["training"]
    assert (training["of_all"]["share"], training["prior"]) == pytest.approx(
        (modelled["training"], 0.1)
    )
    interval = stats.binomtest(training["of_all"]["adverse"], check["events"]).proportion_ci(
        method="wilson"
    )
    assert (training["of_all"]["low"], training["of_all"]["high"]) == pytest.approx(tuple(interval))
    found, network = study.priors.set("fit"), study.networks.get()
    joint = np.einsum(
        "t,c,tc->tc",
        network.table("training"),
        network.table("complexity"),
        network.table("sa")[..., 0],
    )
    assert [joint[0].sum(), joint[:, 0].sum()] / joint.sum() == pytest.approx(
        [modelled["training"], modelled["complexity"]], abs=1e-8
    )
    assert network.table("training")[1] / network.table("training")[2] == pytest.approx(2)
    assert (found.probability, found.probability_before) == pytest.approx(
        (joint.sum(), check["probability"])
    )
    assert abs(found.factors["stress"].misfit) > 1e-3
    assert "The priors of training, complexity are set from the reports" in pdf_text(
        hra.write_report(study, tmp_path / "r.pdf")
    )
    study.ratings.rate("E0", "training", 0, rater="ann")
    assert {step.name: step.state for step in study.status()}["Model"] == "out of date"


def test_direct_shares_need_a_reason_and_a_share_of_nothing_is_refused(study, modelled):
    with pytest.raises(hra.HraError, match="give the reason"):
        study.priors.set("direct")
    study.priors.set("direct", reason="a bounding case")
    assert study.networks.get().table("training")[0] == pytest.approx(modelled["training"])
    with pytest.raises(hra.HraError, match="no event with a failure of projection"):
        study.priors.check(failure="projection")
    study.ratings.add(
        hra.Rating(rater="bob", report="E0", failure="projection", marks={"training": {"grade": 1}})
    )
    with pytest.raises(hra.HraError, match="training: adverse in none or all"):
        study.priors.set("fit", rater="bob")


async def test_a_negative_loading_reaches_the_table(study, rated, write, run):
    from tests.tui.analyst import workbench

    turned = "".join(f"E{n},{6 - grade}\n" for n, grade in enumerate(rated[0]["stress"]))
    study.ratings.import_table(write("again.csv", f"id,stress\n{turned}"), "ann")
    study.structure.name_factors(["load", "support"])
    study.structure.judge(None, "accept")
    study.structure.build("built", form="static")
    study.networks.save(study.networks.get().rename_node("load", "demand"))
    assert "with demand in reverse" in study.networks.get().needs_input["stress"]
    assert run("network", "recipe", study.path, "complexity", "r_index", "--r", "5x").code == 0
    async with workbench(study, tab="Model") as analyst:
        analyst.app.screen.tab.select("complexity")
        await analyst.more("Give this recipe")
    network = study.networks.get()
    poor_with = [
        network.table(node)[:, 0].argmax() for node in ("complexity", "training", "stress")
    ]
    assert poor_with == [0, 0, 2]
