"""The distributions that are fitted to a mean, against numerical integration."""

import numpy as np
import pytest
from scipy import integrate, stats

from elicitation.distributions import needs_beta, non_informative_alpha, probability


@pytest.mark.parametrize("mean", [1e-9, 1e-4, 0.01, 0.05])
@pytest.mark.parametrize("error_factor", [1.001, 3, 10, 1000])
def test_a_lognormal_that_is_cut_off_at_one_keeps_its_mean(mean, error_factor):
    assert not needs_beta(mean, error_factor)
    (median,) = probability(mean, error_factor, np.array([0.5]))
    sigma = np.log(error_factor) / stats.norm.ppf(0.95)
    cut = min(-np.log(median) / sigma, 20)
    below, _ = integrate.quad(lambda z: np.exp(sigma * z - z**2 / 2), -20, cut)
    whole = median * below / np.sqrt(2 * np.pi) + stats.norm.sf(cut)
    assert whole == pytest.approx(mean, rel=1e-9, abs=0)


@pytest.mark.parametrize("tilt", [-3000, -40, -1, 0, 5])
def test_the_non_informative_beta_has_the_variance_of_the_tilted_density(tilt):
    # With p = sin²(angle), the density exp(tilt·p) / √(p(1 − p)) has no pole.
    p = np.sin((np.arange(2000) + 0.5) * np.pi / 4000) ** 2
    mean = np.average(p, weights=np.exp(tilt * p))
    variance = np.average((p - mean) ** 2, weights=np.exp(tilt * p))
    alpha = non_informative_alpha(mean)
    assert stats.beta(alpha, alpha / mean - alpha).var() == pytest.approx(variance, rel=1e-9, abs=0)
