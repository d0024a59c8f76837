"""From ratings to a dynamic network in one step, and its open questions to the end."""

import shlex

import numpy as np
import pytest

import hra
from tests.tui.analyst import workbench

GROUPS = (("complexity", "available_time", "stress"), ("training", "procedures", "attention"))
ANSWERS = {"TIMES": "1", "SHARE": "0.24", "MINUTES": "10", "SOURCE": "synthetic"}
ANSWERS |= {"BEST": "0.001", "NOMINAL": "0.01", "WORST": "0.5"}


def rate(study, write, groups=GROUPS, count=300, common=1.0):
    """Synthetic grades of failures, with a hidden factor behind each group."""
    rng, factors = np.random.default_rng(0), [factor for group in groups for factor in group]
    hidden = np.repeat(rng.normal(size=(count, len(groups))), [*map(len, groups)], axis=1)
    values = common * hidden + 0.7 * rng.normal(size=hidden.shape)
    grades = 1 + np.digitize(values, [-1.6, -0.6, 0.6, 1.6])
    lines = [f"E{n},{','.join(map(str, row))},perception" for n, row in enumerate(grades)]
    table = "\n".join([f"id,{','.join(factors)},failure", *lines])
    study.ratings.import_table(write("ann.csv", table))
    return dict(zip(factors, (grades < 3).mean(axis=0), strict=True))


def answer_all(study, run):
    """By the very commands that are listed. Returns their kinds."""
    questions = run("elicit", "open", study.path, "--json").json["questions"]
    for question in questions:
        answers = ANSWERS | ({"TIMES": "5"} if question["kind"] == "r" else {})
        ran = run(*(answers.get(word, word) for word in shlex.split(question["command"])[1:]))
        assert ran.code == 0, ran.err
    assert "No question is open" in ran.out
    return [question["kind"] for question in questions]


def poor_among_failures(network, factors, at=4):
    beliefs = network.infer({f"sa@{at}": "lost"}).marginals
    return {f: beliefs[f"{f}@{at}" if network.nodes[f].dynamic else f]["poor"] for f in factors}


def test_graded_ratings_give_a_model_that_gives_their_shares_back(study, write, run):
    shares = rate(study, write)
    assert "KMO 0." in run("structure", "build", study.path).err
    nodes = study.networks.spec().nodes
    assert {frozenset(nodes[name].parents) for name in nodes["sa"].parents} == {
        *map(frozenset, GROUPS)
    }
    assert {name for name, node in nodes.items() if node.transition} == {"stress", "attention"}
    event = {"node": "sa", "slice": "4", "fails": "lost=0.1; kept=0.001", "fails_source": "x"}
    with pytest.raises(hra.HraError, match="Answer the open questions"):
        study.failures.set("HFE", **event)
    assert answer_all(study, run) == ["comparison", "r", "duration", "duration", "anchors"]
    network = study.networks.get()
    assert not network.cautions
    lost = network.infer().marginals["sa@4"]["lost"]
    hep = study.failures.set("HFE", **event).hep
    assert hep == pytest.approx(0.1 * lost + 0.001 * (1 - lost), rel=0.02)
    # The prior is worth 10 cases of 300.
    assert poor_among_failures(network, shares) == pytest.approx(shares, abs=0.015)
    assert all(network.table(factor)[0] < share for factor, share in shares.items())
    analysis, latent = study.analyses.factor(), nodes["sa"].parents[0]
    sizes = dict(zip(analysis.variables, np.abs(analysis.loadings).max(axis=1), strict=True))
    total = sum(sizes[factor] for factor in nodes[latent].parents)
    weights = {factor: sizes[factor] / total for factor in nodes[latent].parents}
    assert network.weights(latent) == pytest.approx(weights, abs=1e-4)


def test_names_and_verdicts_hold(study, write):
    rate(study, write)
    names = study.structure.name_factors(["one", "two"]).names
    arcs = [(arc.parent, arc.child) for arc, _ in study.structure.propose().arcs]
    loading = next(arc for arc in arcs if arc[1] == "training")
    study.structure.judge([arcs.index(loading) + 1, arcs.index(("stress", "sa")) + 1], "reject")
    assert "arcs to sa are rejected: stress" in study.structure.build().notes[-1]
    nodes = study.networks.spec().nodes
    assert (nodes["sa"].parents, "stress" in nodes) == ((*names, "training"), False)
    assert {*nodes[loading[0]].parents} == {"procedures", "attention"}


def test_another_taxonomy_without_common_structure_takes_the_published_one(study, write, run):
    study.taxonomy.use("spar-h")
    factors = ("complexity", "available_time", "experience", "procedures", "fitness", "ergonomics")
    rate(study, write, [factors], common=0)
    notes = " ".join(study.structure.build(slices=4, minutes=5).notes)
    assert "not from this study's data" in notes
    assert "stress: never" in notes
    assert "never vary: work_processes" in notes
    spec = study.networks.spec()
    assert spec.nodes["procedural"].parents == ("procedures", "experience")
    assert (spec.slices, spec.slice_minutes) == (4, 5)
    answer_all(study, run)
    assert study.networks.get().infer().marginals["stress@3"]["poor"] == pytest.approx(0.24)


def test_one_factor_behind_all_eleven_is_cut_into_parts(study, write):
    rate(study, write, [factors := study.taxonomy.get().ids])
    study.structure.build()
    nodes = study.networks.spec().nodes
    parts = [nodes[name].parents for name in nodes["sa"].parents]
    assert (sorted(map(len, parts)), {*parts[0], *parts[1]}) == ([5, 6], {*factors})


def test_too_few_failures_leave_the_study_as_it_was(study, write):
    rate(study, write, count=29)
    revision = study.revision
    with pytest.raises(hra.HraError, match="ann has tagged 29 event"):
        study.structure.build()
    assert study.revision == revision


def test_a_second_model_has_judgments_of_its_own(study, write):
    rate(study, write)
    study.structure.build("first")
    study.structure.build("second", form="published")
    used = [set(study.networks.judgments_of(name)) for name in ("first", "second")]
    assert all(used)
    assert not set.intersection(*used)
    assert study.elicitation.open("second").questions[0].command.endswith("--network second")


def test_the_approach_reports_give_a_whole_model(study, corpus, run):
    study.reports.import_files(corpus / "reports" / "asrs" / "approach_landing_2.csv")
    assert "stress: never" in run("structure", "build", study.path).err
    assert answer_all(study, run).count("comparison") == 14
    network, check = study.networks.get(), study.priors.check()
    shares = {name: f.of_all.share for name, f in check.factors.items() if name != "stress"}
    assert len(shares) == 10
    assert poor_among_failures(network, shares) == pytest.approx(shares, abs=0.01)
    assert not any(table.recipe.illustrative for table in network.spec.tables())


async def test_the_workbench_asks_in_order_and_goes_on_later(study, write):
    rate(study, write)
    async with workbench(study, tab="Factors") as analyst:
        await analyst.press("l", "enter")
        await analyst.sees("5 question(s) are open")
        await analyst.press("enter", "3", "enter")
        await analyst.sees("R · 4 to go", "how many times likelier")
        await analyst.press("escape", "4", "e")
        for values in (["5"], ["10"], ["20"], ["0.001", "0.01", "0.5"]):
            for value in values:
                await analyst.type(value, "tab")
            await analyst.type("synthetic")
        await analyst.sees("No question is open")
        await analyst.press("enter")
        await analyst.sees("Add a failure event")
    network = study.networks.get()
    assert [*network.weights("sa").values()] == pytest.approx([0.75, 0.25])
    assert network.nodes["sa"].anchored.numbers == {"best": 0.001, "nominal": 0.01, "worst": 0.5}
