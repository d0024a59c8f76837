"""Expected values come from factor_analyzer and SciPy."""

import numpy as np
import pytest
from scipy import stats

from event_reports import extraction
from event_reports.errors import ReportsError
from event_reports.factor_analysis import analyse
from event_reports.variables import Variables, code_ratings

FACTORS = tuple(f"factor{number}" for number in range(11))


def latent(seed, cases=300):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(cases, 3))[:, np.arange(11) % 3] + 0.8 * rng.normal(size=(cases, 11))


@pytest.mark.filterwarnings("ignore:The inverse of the variance")
def test_dense_data_agrees_with_factor_analyzer():
    from factor_analyzer import Rotator, calculate_bartlett_sphericity, calculate_kmo

    values = latent(0)
    result = analyse(Variables(FACTORS, values), "simulated")
    assert result.kmo == pytest.approx(calculate_kmo(values)[1])
    assert result.bartlett.chi2 == pytest.approx(calculate_bartlett_sphericity(values)[0])
    eigenvalues, vectors = np.linalg.eigh(np.corrcoef(values.T))
    theirs = Rotator(tol=1e-14).fit_transform((vectors * np.sqrt(eigenvalues))[:, -3:])
    theirs = (theirs * np.sign(theirs.sum(axis=0)))[:, np.argsort(-(theirs**2).sum(axis=0))]
    assert result.loadings == pytest.approx(theirs, abs=1e-6)
    assert result.parallel_factors == 3
    assert {s.variables for s in result.scales} == {FACTORS[k::3] for k in range(3)}


def test_pairwise_correlations_agree_with_scipy():
    values = latent(1, 60) + 1e6
    values[np.random.default_rng(2).random(values.shape) < 0.1] = np.nan
    result = analyse(Variables(FACTORS[:4], values[:, :4]), "simulated")
    both = values[~np.isnan(values[:, [0, 3]]).any(axis=1)]
    expected = stats.pearsonr(both[:, 0], both[:, 3])
    assert (result.correlations[0, 3], result.p_values[0, 3]) == pytest.approx(tuple(expected))


def test_parallel_analysis_agrees_with_drawing_whole_samples():
    rng = np.random.default_rng(3)
    drawn = [np.linalg.eigvalsh(np.corrcoef(rng.normal(size=(6, 50))))[::-1] for _ in range(2000)]
    expected = np.quantile(drawn, 0.95, axis=0)
    assert extraction.parallel_eigenvalues(50, np.ones(6), seed=1) == pytest.approx(
        expected, abs=0.04
    )


def simulated_ratings(seed, unmentioned):
    grades = np.clip(np.rint(2 + latent(seed, 212)), 1, 5).astype(int)
    grades[np.random.default_rng(seed + 100).random(grades.shape) < unmentioned] = 0
    return [dict(zip(FACTORS, row.tolist(), strict=True)) for row in grades]


@pytest.mark.parametrize("seed", range(10))
def test_212_reports_rated_as_sparsely_as_the_paper_s_give_an_analysis(seed):
    ratings = simulated_ratings(seed, unmentioned=0.55)
    result = analyse(code_ratings(ratings, FACTORS, None), "simulated")
    joint = min(sum(bool(r[a] and r[b]) for r in ratings) for a in FACTORS for b in FACTORS)
    if joint < 30:
        assert result.coding == "adverse"
        assert f"only {joint} reports" in result.coding_reason
    if result.coding == "adverse":
        adverse = [[grade in (1, 2) for grade in rating.values()] for rating in ratings]
        assert result.correlations == pytest.approx(np.corrcoef(np.transpose(adverse)))
    assert result.eigenvalues.min() > 0
    assert result.loadings.shape[0] == 11


def test_dense_grades_are_used_as_grades_with_zero_missing():
    data = code_ratings(ratings := simulated_ratings(0, unmentioned=0.1), FACTORS, None)
    assert data.coding == "grades"
    assert np.isnan(data.values).sum() == sum(list(rating.values()).count(0) for rating in ratings)


def test_the_codings_keep_unrated_and_unmentioned_apart():
    ratings = [{"a": 0}, {"a": 2}, {"a": 3}, {}]
    coded = {
        how: code_ratings(ratings, ["a"], how).values[:, 0] for how in ("grades", "adverse", "zero")
    }
    np.testing.assert_equal(coded["grades"], [np.nan, 2, 3, np.nan])
    np.testing.assert_equal(coded["adverse"], [0, 1, 0, np.nan])
    np.testing.assert_equal(coded["zero"], [0, 2, 3, np.nan])
    with pytest.raises(ReportsError, match="--coding adverse"):
        code_ratings([{"a": "adverse"}], ["a"], "zero")


def test_a_constant_is_left_out_and_a_copy_refused_by_name():
    values = latent(0)
    values[:, 1] = 0.1
    assert "factor1." in analyse(Variables(FACTORS, values), "x").notes[0]
    values[:, 10] = values[:, 0] + values[:, 2]
    with pytest.raises(ReportsError, match=r"not positive definite\. Leave out factor10"):
        analyse(Variables(FACTORS, values), "x")
