"""Expected values come from factor_analyzer, statsmodels and SciPy."""

import numpy as np
import pytest
from scipy import optimize, stats

from event_reports import ordinal
from event_reports.errors import ReportsError
from event_reports.factor_analysis import FactorMethod, analyse
from event_reports.records import Mark, Rating
from event_reports.shares import holm, share_of, trends
from event_reports.variables import Variables

NAMES = tuple("abcdefghi")


def related_factors(seed, cases=600):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(cases, 3)) + 0.6 * rng.normal(size=(cases, 1))
    return factors[:, np.arange(9) % 3] * rng.uniform(0.7, 1.3, 9) + rng.normal(size=(cases, 9))


def run(values, factors=3, **method):
    return analyse(Variables(NAMES, values), "simulated", factors, method=FactorMethod(**method))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("ours", "theirs"), [("likelihood", "ml"), ("axis", "minres")])
def test_common_factors_agree_with_factor_analyzer(ours, theirs):
    from factor_analyzer import FactorAnalyzer, calculate_kmo

    values = related_factors(0)
    found, matrix = run(values, extraction=ours), np.corrcoef(values.T)
    # Its own fit fails with today's scikit-learn before it comes to this.
    peer = FactorAnalyzer(3, None, theirs, is_corr_matrix=True)._fit_factor_analysis(matrix)
    assert found.loadings @ found.loadings.T == pytest.approx(peer @ peer.T, abs=1e-4)
    assert np.abs(found.unrotated) == pytest.approx(np.abs(peer), abs=1e-3)
    assert found.kmo_by_variable == pytest.approx(calculate_kmo(values)[0])


def test_principal_axes_are_where_iterating_the_communalities_ends():
    from statsmodels.multivariate.factor import Factor

    values = related_factors(1)
    peer = Factor(values, 3, method="pa").fit(maxiter=2000, tol=1e-12)
    assert run(values, extraction="axis").communalities == pytest.approx(peer.communality, abs=1e-6)


def test_the_fit_of_maximum_likelihood_is_bartlett_s_likelihood_ratio():
    values = related_factors(2)
    found, matrix = run(values, extraction="likelihood"), np.corrcoef(values.T)
    model = found.unrotated @ found.unrotated.T + np.diag(1 - found.communalities)
    ratio = np.log(np.linalg.det(model) / np.linalg.det(matrix))
    assert found.fit[:2] == pytest.approx(((599 - 23 / 6 - 2) * ratio, 12), abs=1e-4)
    with pytest.raises(ReportsError, match="9 variables cannot determine 6"):
        run(values, 6, extraction="likelihood")


def test_oblimin_on_related_factors_agrees_with_statsmodels():
    from statsmodels.multivariate.factor_rotation import rotate_factors

    found = run(related_factors(3), rotation="oblimin")
    lengths = np.sqrt(found.communalities)[:, None]
    peer = rotate_factors(found.unrotated / lengths, "quartimin", tol=1e-8, max_tries=5000)[0]
    assert np.sort(np.abs(found.loadings)) == pytest.approx(
        np.sort(np.abs(peer * lengths)), abs=1e-6
    )


@pytest.mark.parametrize("rotation", ["varimax", "promax", "oblimin"])
def test_scores_have_the_correlations_that_the_solution_states(rotation):
    values = related_factors(4)
    found = run(values, rotation=rotation)
    together = np.corrcoef(values.T, found.scores.T)
    assert together[:9, 9:] == pytest.approx(found.structure)
    assert np.cov(found.scores.T) == pytest.approx(found.factor_correlations, abs=1e-9)


def test_spearman_ranks_each_pair_on_its_own_cases():
    values = related_factors(5).round()
    values[np.random.default_rng(0).random(values.shape) < 0.2] = np.nan
    found = run(values, correlation="spearman")
    peer = stats.spearmanr(values[:, 0], values[:, 3], nan_policy="omit")
    assert (found.correlations[0, 3], found.p_values[0, 3]) == pytest.approx(tuple(peer), rel=1e-6)
    assert found.pair_counts[0, 3] == np.isfinite(values[:, [0, 3]]).all(axis=1).sum()


def test_a_tetrachoric_correlation_at_the_medians_has_a_closed_form():
    values = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], [40, 10, 10, 40], axis=0)
    assert ordinal.polychoric(values)[0][0, 1] == pytest.approx(np.cos(0.2 * np.pi), abs=1e-6)


def test_a_polychoric_correlation_maximises_scipy_s_bivariate_normal():
    drawn = np.random.default_rng(6).multivariate_normal([0, 0], [[1, -0.6], [-0.6, 1]], 2000)
    codes = np.column_stack(
        [np.digitize(drawn[:, 0], [-1, 0.5]), np.digitize(drawn[:, 1], [0, 1, 1.5])]
    )
    table = stats.contingency.crosstab(*codes.T).count
    cuts = [stats.norm.ppf(np.r_[0, table.sum(a).cumsum()] / 2000).clip(-8, 8) for a in (1, 0)]

    def cost(rho):
        corners = np.stack(np.meshgrid(*cuts, indexing="ij"), axis=-1)
        below = stats.multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(corners)
        return -(table * np.log(np.diff(np.diff(below, axis=0), axis=1))).sum()

    peer = optimize.minimize_scalar(cost, bounds=(-0.8, 0), method="bounded").x
    assert ordinal.polychoric(codes.astype(float))[0][0, 1] == pytest.approx(peer, abs=1e-4)
    assert peer == pytest.approx(-0.6, abs=0.05)


def test_parallel_analysis_allows_for_the_noise_of_polychoric_correlations():
    rng = np.random.default_rng(7)
    samples = [(rng.random((400, 4)) < 0.3).astype(float) for _ in range(100)]
    largest = [np.linalg.eigvalsh(ordinal.polychoric(each)[0])[-1] for each in samples]
    found = analyse(
        Variables(NAMES[:4], samples[0]), "x", 1, method=FactorMethod(correlation="polychoric")
    )
    assert found.parallel[0] == pytest.approx(np.quantile(largest, 0.95), abs=0.04)
    with pytest.raises(ReportsError, match="takes up to 12 categories"):
        run(related_factors(0), correlation="polychoric")


def test_shares_and_trends_agree_with_statsmodels():
    from statsmodels.stats import contingency_tables, multitest, proportion

    found = share_of(7, 40)
    assert (found.low, found.high) == pytest.approx(
        proportion.proportion_confint(7, 40, method="wilson")
    )
    p_values = [0.01, 0.04, 0.03, 0.5]
    adjusted = holm(dict(enumerate(p_values)))
    assert [adjusted[i] for i in range(4)] == pytest.approx(
        multitest.multipletests(p_values, method="holm")[1]
    )
    years, table = [2010, 2011, 2015], np.array([[30, 20, 12], [10, 15, 28]])
    cases = [
        (y, g) for y, column in zip(years, table.T, strict=True) for g in np.repeat([3, 1], column)
    ]
    ratings = {
        str(i): Rating(rater="a", report="", marks={"x": Mark(grade=int(g))})
        for i, (_, g) in enumerate(cases)
    }
    trend = trends(
        ratings, {str(i): f"{y}-01" for i, (y, _) in enumerate(cases)}, ["x"], "a"
    ).factors["x"]
    peer = contingency_tables.Table(table).test_ordinal_association(col_scores=np.array(years))
    # That test has N − 1 where Cochran and Armitage's has N.
    assert stats.norm.isf(trend.p / 2) == pytest.approx(peer.zscore * np.sqrt(115 / 114))
    assert trend.slope == pytest.approx(
        stats.linregress(
            np.array([y for y, _ in cases]), np.array([g == 1 for _, g in cases], float)
        ).slope
    )
