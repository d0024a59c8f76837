"""Tables learnt from reports of failures only. All ratings but the corpus's are synthetic."""

import itertools
import shutil

import numpy as np
import pytest
from scipy import stats

import hra
from hra.model.spec import FromReports
from hra.ratings.findings import NOT_POOR, POOR, UNRATED, Tagged
from hra.ratings.learning import Learner, with_tables
from hra.ratings.learnt_tables import learnt_of

TWO, THREE = ["poor", "ok"], ["poor", "nominal", "good"]
ORG, SIGNS = "organization", ("training", "procedures", "teamwork")
FACTORS = (ORG, *SIGNS)
# P(poor) of the organization, and of each sign where that is poor and where it is not.
TRUE = np.array([0.2, 0.4, 0.05, 0.5, 0.1, 0.3, 0.1])
ELICITED = np.array([0.3, 0.6, 0.2, 0.6, 0.2, 0.6, 0.2])
WEIGHTS = np.array([0.5, 0.3, 0.2])
# 1 is poor.
STATES = np.array(list(itertools.product((1, 0), repeat=4)))
FAILS = 0.01 * 50 ** (STATES[:, 1:] @ WEIGHTS)


def network(poor=ELICITED, **fields):
    nodes = {ORG: {"states": TWO, "table": [poor[0], 1 - poor[0]], **fields}}
    for sign, rows in zip(SIGNS, poor[1:].reshape(3, 2), strict=True):
        table = [[p, 1 - p] for p in rows]
        nodes[sign] = {"states": TWO, "parents": [ORG], "table": table, **fields}
    anchored = {"weights": dict(zip(SIGNS, WEIGHTS, strict=True)), "best": 0.01, "worst": 0.5}
    nodes["sa"] = {"states": ["lost", "kept"], "parents": SIGNS, "anchored": anchored}
    return hra.Network({"name": "net", "nodes": nodes})


def joint(poor):
    signs = np.where(STATES[:, :1], poor[1::2], poor[2::2])
    chances = np.column_stack([np.full(16, poor[0]), signs])
    return np.where(STATES, chances, 1 - chances).prod(axis=1)


def failures(count, seed):
    among = joint(TRUE) * FAILS
    return STATES[np.random.default_rng(seed).choice(16, count, p=among / among.sum())]


def learner(model, findings, target="sa=lost", sample_size=10):
    count = len(next(iter(findings.values())))
    tagged = Tagged(tuple(map(str, range(count))), ("perception",) * count, findings)
    factors = {factor: factor for factor in findings}
    settings = FromReports(rater="ann", target=target, factors=factors, sample_size=sample_size)
    return with_tables(model, Learner(model, settings, tagged).tables()), settings, tagged


def coded(cases, names=FACTORS):
    return {f: np.where(cases[:, FACTORS.index(f)], POOR, NOT_POOR).astype(np.int8) for f in names}


def entries(model):
    return np.hstack([model.table(factor)[..., 0] for factor in FACTORS])


def plain_em(findings, rounds=4000):
    """By the whole joint table, with the runs that did not fail added to the reports."""
    seen = np.column_stack([findings.get(f, np.zeros(len(findings[SIGNS[0]]))) for f in FACTORS])
    seen, often = np.unique(seen, axis=0, return_counts=True)
    fits = ((seen[:, None] == UNRATED) | ((seen[:, None] == POOR) == STATES)).all(axis=2)
    rows = np.column_stack([np.ones(16), *[STATES[:, 0], 1 - STATES[:, 0]] * 3])
    poor, is_poor = ELICITED, STATES[:, [0, 1, 1, 2, 2, 3, 3]]
    for _ in range(rounds):
        runs = joint(poor)
        given = fits * runs * FAILS
        counts = often @ (given / given.sum(axis=1, keepdims=True))
        counts += often.sum() * runs * (1 - FAILS) / (runs @ FAILS)
        poor = (10 * ELICITED + counts @ (rows * is_poor)) / (10 + counts @ rows)
    return poor


def rate(study, write, cases, name="ann.csv"):
    lines = [
        f"E{n},perception,{','.join('2' if poor else '0' for poor in case)}"
        for n, case in enumerate(cases)
    ]
    study.ratings.import_table(write(name, "\n".join([f"id,failure,{','.join(FACTORS)}", *lines])))


@pytest.fixture
def rated(study, write):
    rate(study, write, failures(120, 0))
    study.networks.add(network(illustrative=True))
    return study


@pytest.fixture
def learnt(rated):
    rated.priors.set("learn", target="sa=lost")
    return rated


def test_the_shares_among_failures_overstate_the_failure_fivefold():
    model = network(TRUE)
    assert model.infer().marginals["sa"]["lost"] == pytest.approx(0.0340, abs=1e-4)
    shares = [model.infer(["sa=lost"]).marginals[factor]["poor"] for factor in FACTORS]
    assert shares == pytest.approx([0.580, 0.592, 0.554, 0.363], abs=1e-3)
    among = joint(TRUE) * FAILS
    assert among @ FAILS / among.sum() == pytest.approx(0.170, abs=1e-3)


@pytest.mark.parametrize(("count", "median"), [(5000, 0.006), (212, 0.034)])
def test_failures_alone_give_the_known_errors(count, median):
    """The known medians are of 30 seeds themselves, and so good to about a fifth."""
    errors, elicited = [], network()
    for seed in range(30):
        model = learner(elicited, coded(failures(count, seed)))[0]
        errors.append(np.abs((joint(entries(model)) - joint(TRUE)) @ STATES).max())
    assert np.median(errors) == pytest.approx(median, rel=0.2)


@pytest.mark.parametrize("names", [FACTORS, SIGNS], ids=["rated", "latent"])
def test_it_ends_where_plain_em_does(names):
    findings = coded(failures(300, 1), names)
    findings["teamwork"][:100] = UNRATED
    model = learner(network(), findings)[0]
    assert entries(model) == pytest.approx(plain_em(findings), abs=1e-5)
    assert np.array_equal(model.table("sa"), network().table("sa"))


def test_intervals_and_bands_are_as_wide_as_the_error_between_samples():
    figures = []
    for seed in range(40):
        model, settings, tagged = learner(network(TRUE), coded(failures(400, seed)))
        figures.append(joint(entries(model)) @ FAILS)
    width = 2 * 1.96 * np.std(figures, ddof=1)
    stated = learnt_of(model, network(TRUE), settings, tagged).probability
    assert stated.learnt.high - stated.learnt.low == pytest.approx(width, rel=0.3)
    band = model.uncertainty("sa=lost").summary
    assert (band.p95 - band.p05) * 1.96 / 1.645 == pytest.approx(width, rel=0.3)
    # The flatter the failure's table, the less is corrected.
    assert stated.twice < stated.learnt.low < stated.learnt.high < stated.half < 0.170


def test_a_band_holds_the_split_that_the_reports_cannot_see():
    fails = [[0.5, 0.5], [0.1, 0.9], [0.01, 0.99]]
    nodes = {
        ORG: {"states": THREE, "table": [0.1, 0.6, 0.3]},
        "sa": {"states": ["lost", "kept"], "parents": [ORG], "table": fails},
    }
    model = learner(hra.Network({"nodes": nodes}), coded(failures(20_000, 0), [ORG]))[0]
    band, poor = model.uncertainty("sa=lost").summary, model.table(ORG)[0]
    nominal = stats.beta(6, 3).ppf([0.05, 0.95])
    ends = 0.5 * poor + (1 - poor) * (0.01 + 0.09 * nominal)
    assert [band.p05, band.p95] == pytest.approx(ends, rel=0.01)
    assert band.mean == pytest.approx(band.point, rel=0.002)


def test_a_rare_state_without_reports_stays_rare_in_a_band():
    rare = ELICITED.copy()
    rare[2] = 1e-4
    cases = failures(300, 0)
    model = learner(network(rare), coded(cases[cases[:, 0] >= cases[:, 1]]))[0]
    band = model.uncertainty("sa=lost").summary
    assert model.table("training")[1, 0] < 1e-4
    assert band.mean == pytest.approx(band.point, rel=0.02)


def test_neither_order_nor_the_way_round_of_states_matters():
    findings, spec = coded(failures(200, 2), SIGNS), network().spec.model_dump()
    spec["nodes"] = dict(reversed(spec["nodes"].items()))
    spec["nodes"][ORG] |= {"states": TWO[::-1], "table": [0.7, 0.3]}
    for sign in SIGNS:
        spec["nodes"][sign]["table"] = spec["nodes"][sign]["table"][::-1]
    backwards = {factor: column[::-1] for factor, column in reversed(findings.items())}
    one, other = learner(network(), findings)[0], learner(hra.Network(spec), backwards)[0]
    assert other.table(ORG)[::-1] == pytest.approx(one.table(ORG), rel=1e-9)
    assert other.table("training")[::-1] == pytest.approx(one.table("training"), rel=1e-9)


def test_a_latent_factor_whose_signs_never_go_together_stays_as_elicited():
    cases = np.eye(4, dtype=int)[np.arange(3000) % 3 + 1]
    model = learner(network(), coded(cases, SIGNS))[0]
    assert model.table(ORG)[0] == pytest.approx(0.3) and model.nodes["training"].learnt
    assert model.table("training")[0, 0] > model.table("training")[1, 0]


def odds(table):
    return table[..., 1] / table[..., 2]


@pytest.mark.parametrize("at", [0, 3])
@pytest.mark.parametrize("persistent", [False, True])
def test_a_dynamic_factor_keeps_its_memory_and_meets_the_reports_at_both_ends(at, persistent):
    rows = [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.05, 0.15, 0.8]]
    later = {"persistent": {"minutes": 9}} if persistent else {"table": rows}
    stress = {"table": [0.1, 0.3, 0.6], "transition": {"previous": ["stress"], **later}}
    sa = {"parents": ["stress"], "table": [[0.2, 0.8], [0.05, 0.95], [0.01, 0.99]]}
    nodes = {
        "stress": {"states": THREE, "dynamic": True, **stress},
        "sa": {"states": ["lost", "kept"], "dynamic": True, **sa},
    }
    before = hra.Network({"slices": 4, "slice_minutes": 5, "nodes": nodes})
    findings = {"stress": np.where(np.arange(4000) < 3000, POOR, NOT_POOR).astype(np.int8)}
    model = learner(before, findings, f"sa@{at}=lost")[0]
    for t in (0, 3):
        poor = model.infer([f"sa@{t}=lost"]).marginals[f"stress@{t}"]["poor"]
        assert poor == pytest.approx(0.75, abs=0.01)
    assert odds(model.table("stress")) == pytest.approx(0.5)
    if not persistent:
        moved = model.table("stress", True) / rows
        assert moved[:, 0] / moved[:, 1] == pytest.approx([moved[0, 0] / moved[0, 1]] * 3)
        assert odds(moved) == pytest.approx([1, 1, 1])


def test_an_override_and_a_marginal_have_the_last_word():
    model = network().override("training", {ORG: "poor"}, [0.9, 0.1], "Seen in the drills")
    spec = model.spec.model_dump()
    spec["nodes"]["teamwork"]["marginal"] = {"shares": {"poor": 0.25}, "source": "A survey"}
    model = learner(hra.Network(spec), coded(failures(200, 3)))[0]
    assert model.table("training")[0, 0] == 0.9 and model.table("training")[1, 0] < 0.15
    assert model.infer().marginals["teamwork"]["poor"] == pytest.approx(0.25)


def test_the_command_learns_and_the_report_says_so(rated, run, tmp_path, pdf_text):
    result = run("priors", rated.path, "--set", "learn", "--target", "sa=lost", "--json").json
    expected = plain_em(coded(failures(120, 0)))
    assert (result["use"], result["events"], result["learnt"]["reports"]) == ("learn", 120, 120)
    assert result["probability"] == pytest.approx(joint(expected) @ FAILS, rel=1e-4)
    assert result["probability_before"] == pytest.approx(joint(ELICITED) @ FAILS)
    assert result["factors"][ORG]["before"] == pytest.approx(0.3)
    cases = failures(120, 0)
    poor, fine = rated.priors.behind("training")
    assert poor.row.given == {ORG: ("poor",)} and poor.factor == "training"
    assert {*poor.adverse} == {f"E{n}" for n in np.flatnonzero(cases[:, 0] & cases[:, 1])}
    assert fine.row.reports == pytest.approx(120 - cases[:, 0].sum())
    assert "It is learnt from 120" in " ".join(hra.trace_entry(rated.networks.get(), ORG).steps)
    assert run("report", rated.path, "-o", tmp_path / "r.html").code == 0
    text = " ".join((tmp_path / "r.html").read_text().split())
    assert "4 of its 5 tables are learnt from 120 reports" in text and "Half as steep" in text
    assert "none of its tables" not in text


def test_an_illustration_ends_only_where_the_reports_decide_the_table():
    findings, marked = coded(failures(200, 0), [ORG]), network(illustrative=True)
    assert not learner(marked, findings)[0].nodes[ORG].is_illustrative
    assert learner(marked, findings, sample_size=200)[0].nodes[ORG].is_illustrative
    template = hra.template("situation-awareness")
    model = learner(template, coded(failures(1000, 0), [ORG]), "sa@0=lost")[0]
    assert model.nodes[ORG].learnt.elicited == ("the split between nominal, good",)
    assert model.nodes[ORG].is_illustrative


def approve(study):
    study.failures.set(
        "E", network="net", node="sa", fails="lost=0.3; kept=0.001", fails_source="Drills"
    )
    study.failures.review("E", "approved")
    return study.failures.get("E").hep


def test_one_rating_moves_the_hep_and_the_approval_lapses(learnt, run):
    hep = approve(learnt)
    learnt.ratings.rate("E0", "training", 0 if failures(120, 0)[0, 1] else 1, rater="ann")
    assert learnt.failures.get("E").hep != pytest.approx(hep, rel=1e-4)
    assert learnt.failures.review_of("E").changed == ("the ratings of ann",)
    moved = run("moved", learnt.path).out
    assert "HEP" in moved and "training in net" in moved
    learnt.undo()
    assert learnt.failures.get("E").hep == hep
    assert learnt.failures.review_of("E").status == "approved"


def test_one_comparison_behind_the_failure_moves_the_tables(learnt):
    def judge(value):
        pairs = [(*SIGNS[:2], value), (SIGNS[0], SIGNS[2], 2), (*SIGNS[1:], 1)]
        pairs = tuple(hra.Comparison(a=a, b=b, value=v) for a, b, v in pairs)
        learnt.judgments.add([hra.Comparisons(expert="cy", items=SIGNS, pairs=pairs)], "sa")

    judge(2)
    approve(learnt)
    before = entries(learnt.networks.get())
    judge(3)
    assert entries(learnt.networks.get())[1] < before[1] - 1e-3
    assert learnt.failures.review_of("E").changed == ("the judgment sa",)


def test_an_hep_on_priors_that_were_fitted_once_says_when_they_are_old(rated):
    rated.priors.set("fit", target="sa=lost")
    hep = approve(rated)
    rated.ratings.rate("E0", ORG, 5, rater="ann")
    assert rated.failures.get("E").hep == hep
    assert any("ratings have changed" in note for note in rated.failures.get("E").notes)
    # Those priors are from the same reports, and so no prior for learning from them.
    assert rated.priors.set("learn").factors[ORG].before == pytest.approx(0.3)
    assert rated.priors.set("elicited").use == "check"
    assert rated.networks.spec() == network(illustrative=True).spec


def test_what_cannot_be_learnt_is_named_and_changes_nothing(study, write, run):
    study.networks.add(network())
    rate(study, write, failures(29, 0))
    learn = ("priors", study.path, "--set", "learn")
    assert "ann has rated 29 event(s)" in run(*learn).err
    rate(study, write, failures(60, 0) * [1, 1, 1, 0])
    content, error = study.content_hash(), run(*learn).err
    assert "teamwork: adverse in none" in error and "--factor" in error
    assert "cannot be the failure" in run(*learn, "--factor", ORG, "--target", "sa=kept").err
    assert "stress cannot be learnt" in run(*learn, "--factor", "stress").err
    assert run(*learn, "--sample-size", "0").code and study.content_hash() == content
    result = run(*learn, "--factor", "training", "--json").json
    assert list(result["learnt"]["tables"]) == ["training"]
    assert any("teamwork" in note.partition("not learnt from")[2] for note in result["notes"])
    assert study.priors.follow() == ["teamwork"]


def test_a_network_whose_ratings_no_longer_do_needs_input(learnt):
    approve(learnt)
    with learnt.action("Second thoughts"):
        for n in np.flatnonzero(failures(120, 0)[:, 3]):
            learnt.ratings.rate(f"E{n}", "teamwork", 0, rater="ann")
    (why,) = learnt.networks.get().needs_input.values()
    assert "teamwork: adverse in none" in why
    assert "teamwork" in learnt.failures.without_hep()["E"]
    learnt.priors.set("elicited")
    assert entries(learnt.networks.get()) == pytest.approx(ELICITED)


def test_learning_starts_when_the_network_is_whole(rated):
    rated.networks.save(rated.networks.get().set_recipe("sa", {}).set_recipe(ORG, {}))
    assert rated.priors.follow(target="sa=lost") == []
    assert list(rated.networks.get().needs_input) == ["sa"]
    whole = rated.networks.get().set_recipe(
        "sa", network().nodes["sa"].model_dump(include={"anchored"})
    )
    assert rated.networks.save(whole).nodes[ORG].learnt.prior.tolist() == [[0.5, 0.5]]


def test_learnt_tables_survive_what_is_done_to_a_network(learnt, tmp_path):
    model, revision = learnt.networks.get(), learnt.history()[-1].number
    learnt.networks.copy("twin")
    renamed = model.rename_node("training", "drills").rename_node("sa", "awareness")
    assert np.array_equal(renamed.table("drills"), model.table("training"))
    assert learnt.networks.save(renamed).table("drills") == pytest.approx(model.table("training"))
    for suffix in ("yaml", "xdsl"):
        hra.write_network(model, tmp_path / f"net.{suffix}")
        assert entries(hra.read_network(tmp_path / f"net.{suffix}")) == pytest.approx(
            entries(model)
        )
    assert hra.read_network(tmp_path / "net.yaml").is_uncertain
    assert learnt.networks.save(learnt.networks.get("net").remove_node("drills")).nodes[ORG].learnt
    learnt.networks.add(model, "typed")
    shutil.copy(learnt.path, tmp_path / "copy.hra")
    with hra.open_study(tmp_path / "copy.hra") as copy:
        copy.ratings.rate("E0", ORG, 0 if failures(120, 0)[0, 0] else 1, rater="ann")
        theirs = entries(copy.networks.get("twin"))
    learnt.team.merge(tmp_path / "copy.hra")
    assert entries(learnt.networks.get("twin")) == pytest.approx(theirs)
    assert theirs != pytest.approx(entries(model))
    assert entries(learnt.networks.get("typed")) == pytest.approx(entries(model))
    assert entries(learnt.networks.at(revision, "net")) == pytest.approx(entries(model))


def test_the_template_meets_the_real_approach_reports(study, corpus):
    study.reports.import_files(corpus / "reports/asrs/approach_landing_2.csv")
    study.networks.import_template("situation-awareness")
    check = study.priors.set("learn", target="sa@9=lost")
    for name, factor in check.factors.items():
        if name != "stress":
            assert factor.of_all.low < factor.given_failure < factor.of_all.high
            assert factor.prior < factor.given_failure
    assert 0.05 < check.probability < 0.2 and any("aviation" in note for note in check.notes)
