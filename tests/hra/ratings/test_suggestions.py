import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import random_array
from sklearn.metrics import brier_score_loss, roc_auc_score

import hra
from benchmarks.suggestions import SIX, asrs_by_year, mean_auc
from event_reports.ridge import Regression, solve
from event_reports.suggestions import _calibrate

FILLER = [
    "The unit was at power.",
    "The pump was restored.",
    "A valve was tagged.",
    "Flow was normal.",
]


def reports(count, telling):
    """Synthetic. Every third has the telling sentence."""
    rng = np.random.default_rng(0)
    texts = (" ".join([*rng.choice(FILLER, 3), *[telling] * (n % 3 == 0)]) for n in range(count))
    return [hra.Report(id=f"R{n}", text=text, synthetic=True) for n, text in enumerate(texts)]


def test_the_lexicon_speaks_before_any_rating_and_nothing_is_stored(study, run):
    study.reports.add([*reports(2, "He was distracted by a call."), hra.Report(id="bare")])
    revision, ran = study.revision, run("reports", "suggest", study.path, "--json")
    assert list(ran.json) == ["R0", "R1"]
    assert max(ran.json["R0"], key=ran.json["R0"].get) == "attention"
    assert "not calibrated" in ran.err
    one = run("reports", "suggest", study.path, "--report", "R0", "--json").json
    assert (one["attention"]["sentences"], one["training"]["sentences"]) == (
        ["He was distracted by a call."],
        [],
    )
    assert (study.revision, study.ratings.raters()) == (revision, {})


@pytest.mark.parametrize("telling", ["A bird sat on the gauge.", "仪表上落了一只鸟。"])
def test_they_learn_from_ratings_and_an_accepted_one_is_marked(study, run, telling):
    study.reports.add(reports(62, telling))
    with study.action("Rate"):
        for n in range(60):
            study.ratings.rate(f"R{n}", "environment", 0 if n % 3 else 1)
    suggester = study.suggestions.learn()
    assert vars(suggester.quality["environment"])["auc"] > 0.95
    with_it, without = (
        suggester.suggest(study.reports.get(i))["environment"] for i in ("R60", "R61")
    )
    assert (with_it.sentences[0], with_it.probability > 0.6, without.probability < 0.2) == (
        telling,
        True,
        True,
    )
    assert run("ratings", "accept", study.path, "R60", "environment", "--rater", "tester").code == 0
    mark = study.ratings.rate("R60", "environment", 2).marks["environment"]
    assert (mark.quote, mark.suggested) == (telling, pytest.approx(with_it.probability))
    assert study.ratings.rate("R60", "environment", 4).marks["environment"].suggested is None
    assert list(run("reports", "suggest", study.path, "--json").json) == ["R61"]


def test_random_ratings_show_no_quality_and_do_not_leak_into_their_own_reports(study):
    rng = np.random.default_rng(1)
    words = [f"w{n}" for n in range(900)]
    study.reports.add(
        [hra.Report(id=str(n), text=" ".join(rng.choice(words, 30))) for n in range(300)]
    )
    adverse = rng.random(300) < 0.3
    with study.action("Rate"):
        for n, each in enumerate(adverse):
            study.ratings.rate(str(n), "stress", int(each))
    suggester = study.suggestions.learn()
    found = suggester.probabilities(study.reports.all())[:, -1]
    quality = suggester.quality["stress"]
    assert (quality.auc, quality.brier) == pytest.approx(
        (roc_auc_score(adverse, found), brier_score_loss(adverse, found))
    )
    assert quality.auc == pytest.approx(0.5, abs=0.11)


def test_the_weights_and_the_held_out_errors_are_those_of_solving_each_fit_directly():
    rng = np.random.default_rng(2)
    sparse = random_array((40, 50), density=0.3, format="csc", dtype=np.float32, rng=rng)
    posed = []
    for count in (0, 1, 3, 30, 40):
        dense, targets = rng.normal(size=(count, 2)), rng.normal(size=count)
        folds = [np.arange(count)[start::5] for start in range(5)]
        posed.append((rng.permutation(40)[:count], dense, dense, 4.0, targets, folds))
    solve(sparse, together := [Regression(*each) for each in posed], None)
    for fit, (rows, dense, _, ridge, targets, folds) in zip(together, posed, strict=True):
        features = np.hstack([sparse.toarray()[rows], dense])
        kernel = features @ features.T + ridge * np.eye(len(rows))
        assert fit.duals == pytest.approx(np.linalg.solve(kernel, targets), abs=1e-4)
        for fold in folds:
            rest = np.setdiff1d(np.arange(len(rows)), fold)
            duals = np.linalg.solve(kernel[np.ix_(rest, rest)], targets[rest])
            expected = targets[fold] - kernel[np.ix_(fold, rest)] @ duals
            assert fit.errors[fold] == pytest.approx(expected, abs=1e-3)
    solve(sparse, [alone := Regression(*posed[3])], None)
    assert alone.errors.tolist() == together[3].errors.tolist()


@pytest.mark.parametrize(("count", "slope"), [(0, 0), (4, 1), (300, 5), (300, -5), (3000, 200)])
def test_the_calibration_is_the_one_that_scipy_finds(count, slope):
    rng = np.random.default_rng(count)
    scores = rng.normal(0.25, 0.3, count)
    adverse = 1.0 * (rng.logistic(size=count) < slope * (scores - 0.4))

    def cost(odds):
        logits = odds[0] + odds[1] * (scores - 0.25)
        prior = ((odds[0] + np.log(3)) / 1.5) ** 2 + ((odds[1] - 8) / 2.5) ** 2
        return (np.logaddexp(0, logits) - adverse * logits).sum() + prior / 2

    best = minimize(cost, [0, 1], bounds=[(None, None), (0.1, None)], tol=1e-13).x
    assert _calibrate(scores, adverse) == pytest.approx(best, abs=1e-3)


def test_an_asrs_synopsis_is_never_read(study):
    source = {"file": "a.csv", "sha256": "", "format": "NASA ASRS"}
    titles = {"a": "A distracted, tired crew", "b": "A landing"}
    study.reports.add(
        [hra.Report(id=i, title=t, text=FILLER[0], source=source) for i, t in titles.items()]
    )
    found = study.suggestions.probabilities(study.suggestions.learn(), ["a", "b"])
    assert found["a"] == found["b"]


def test_the_queue_puts_first_what_is_unlike_the_rated_and_like_many(study):
    texts = ["pump seal leak"] * 20 + ["diesel failed start"] * 10 + ["odd lone words"]
    study.reports.add(
        [hra.Report(id=f"{n:02}", text=f"{text} {n}") for n, text in enumerate(texts)]
    )
    for n in range(10):
        study.ratings.rate(f"{n:02}", "stress", 0)
    ids = study.select(hra.Filter(status="unrated"))
    queue = study.suggestions.queue(study.suggestions.learn(), ids)
    assert ("diesel" in texts[int(queue[0])], sorted(queue)) == (True, ids)


def test_asrs_reports_of_2022_are_told_apart_by_those_of_the_two_years_before(corpus, study):
    earlier, later, truth = asrs_by_year(corpus)
    assert (len(earlier), len(later)) == (2102, 1220)
    study.reports.add(earlier)
    study.reports.add(later, codes=False)
    found = study.suggestions.probabilities(study.suggestions.learn(), [each.id for each in later])
    assert mean_auc({f: [found[each.id][f] for each in later] for f in SIX}, later, truth) >= 0.69
