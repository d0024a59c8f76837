"""A prior, updated by failures in opportunities. Each formula takes an array of means too."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

_Z_95 = NormalDist().inv_cdf(0.95)
_POINTS, _SIGMAS = 4001, 12


def usual_alpha(mean: Any) -> Any:
    """Of the constrained non-informative beta."""
    from elicitation.distributions import non_informative_alpha

    alphas = np.vectorize(non_informative_alpha, otypes=[float])(np.clip(mean, 1e-300, 1 - 1e-12))
    return alphas if alphas.ndim else float(alphas)


def updated_mean(mean: Any, error_factor: float, failures: float, opportunities: float) -> Any:
    """Of a lognormal prior."""

    def one(of_prior: float) -> float:
        return updated_moments(of_prior, error_factor, failures, opportunities)[0]

    means = np.vectorize(one, otypes=[float])(mean)
    return means if means.ndim else float(means)


def updated_moments(
    mean: float, error_factor: float, failures: float, opportunities: float
) -> tuple[float, float]:
    """The posterior's mean and variance, by integration.

    A beta with the lognormal's moments would let a few clean drills lower the HEP too far.
    """
    sigma = math.log(error_factor) / _Z_95
    if not (sigma and 0 < mean < 1):
        return mean, 0.0
    centre = math.log(mean) - sigma**2 / 2
    seen = math.log((failures + 0.5) / (opportunities + 1))
    low, high = min(centre, seen) - _SIGMAS * sigma, min(0.0, max(centre, seen) + _SIGMAS * sigma)
    # The second pass covers only where the first found the posterior, which may be narrow.
    for _ in range(2):
        step = (high - low) / _POINTS
        logs = low + step * (np.arange(_POINTS) + 0.5)
        heights = failures * logs - ((logs - centre) / sigma) ** 2 / 2
        heights += (opportunities - failures) * np.log(-np.expm1(logs))
        inside = logs[heights > heights.max() - 60]
        low, high = inside[0] - step, min(0.0, inside[-1] + step)
    weights, chances = np.exp(heights - heights.max()), np.exp(logs)
    posterior = float(np.average(chances, weights=weights))
    return posterior, float(np.average((chances - posterior) ** 2, weights=weights))
