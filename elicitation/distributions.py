"""Uncertain inputs, as functions of uniform numbers, so that any sampling design can drive them.

`uniforms` has the draws on its first axis, and lies strictly between 0 and 1.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np
import scipy
from numpy.typing import NDArray

from elicitation.ahp import Array, combine

# The normal distribution's 95th percentile. It is written out, so that SciPy loads only if needed.
_Z95 = 1.6448536269514722
# A lognormal may have this much of its mass above 1 and still stand for a probability.
_MOST_ABOVE_ONE = 0.01
# Three standard deviations of a normal, and about six and a half.
USUAL_TAIL, _THINNEST_TAIL = 0.00135, 1e-10
_MOST_STEPS = 100


def _sigma(error_factor: float) -> float:
    """The error factor is the 95th percentile over the median."""
    return float(np.log(error_factor)) / _Z95


def multipliers(error_factor: float, uniforms: Array) -> Array:
    """Lognormal with a median of 1, so that a ratio and its reciprocal are treated alike."""
    return np.asarray(np.exp(_sigma(error_factor) * scipy.special.ndtri(uniforms)))


def lognormal(mean: float, error_factor: float, uniforms: Array) -> Array:
    return lognormal_at(mean, error_factor, scipy.special.ndtri(uniforms))


def lognormal_at(mean: float, error_factor: float, normal_scores: Array | float) -> Array:
    sigma = _sigma(error_factor)
    return np.asarray(mean * np.exp(sigma * normal_scores) / float(np.exp(sigma**2 / 2)))


def lognormal_tail(error_factor: float) -> float:
    """The probability of a tail that holds half of the mean, if that is thinner than usual."""
    return float(np.clip(scipy.special.ndtr(-_sigma(error_factor)), _THINNEST_TAIL, USUAL_TAIL))


def dirichlet_tail(shapes: Array) -> float:
    """Likewise. A share with a tiny shape is all but 0, except about as often as that shape."""
    smallest = np.min(shapes, where=shapes > 0, initial=1)
    return float(np.clip(smallest / 2, _THINNEST_TAIL, USUAL_TAIL))


def needs_beta(mean: float, error_factor: float) -> bool:
    sigma = _sigma(error_factor)
    is_spread = 0 < mean < 1 and sigma > 0
    return is_spread and NormalDist().cdf(math.log(mean) / sigma - sigma / 2) > _MOST_ABOVE_ONE


def probability(mean: float, error_factor: float, uniforms: Array) -> Array:
    """Lognormal and cut off at 1, or else the constrained non-informative beta."""
    if needs_beta(mean, error_factor):
        return beta(mean, non_informative_alpha(mean) / mean, uniforms)
    if mean in (0, 1):
        return np.full_like(uniforms, mean)
    return np.minimum(_median(mean, error_factor) * multipliers(error_factor, uniforms), 1.0)


@lru_cache(maxsize=4096)
def _median(mean: float, error_factor: float) -> float:
    """Of the lognormal that has this mean once it is cut off at 1."""
    sigma = _sigma(error_factor)

    def excess(mu: float) -> tuple[float, float]:
        below = mu + sigma**2 / 2 + scipy.special.log_ndtr(-mu / sigma - sigma)
        whole = np.logaddexp(below, scipy.special.log_ndtr(mu / sigma))
        return float(whole) - math.log(mean), math.exp(below - whole)

    return math.exp(_root(excess, math.log(mean) - sigma**2 / 2))


def _root(value_and_slope: Callable[[float], tuple[float, float]], x: float) -> float:
    """By Newton's method, from a near start. scipy.optimize takes a quarter of a second to load."""
    for _ in range(_MOST_STEPS):
        value, slope = value_and_slope(x)
        x -= value / slope
        # The error after a step is about the square of that step.
        if abs(value / slope) < 1e-9 * max(1, abs(x)):
            return x
    raise ArithmeticError("Newton's method did not converge.")


@lru_cache(maxsize=4096)
def non_informative_alpha(mean: float) -> float:
    """Of the beta with the mean and variance of the density ∝ exp(b·p) / √(p(1 − p))."""
    small = min(mean, 1 - mean)
    if small < 1e-6:
        return 0.5 * mean / small

    def moment(order: int, b: float) -> float:
        # These are the moments of an arcsine variable under an exponential tilt.
        factor = scipy.special.poch(0.5, order) / scipy.special.poch(1, order)
        return float(
            factor
            * scipy.special.hyp1f1(0.5 + order, 1 + order, b)
            / scipy.special.hyp1f1(0.5, 1, b)
        )

    def excess(b: float) -> tuple[float, float]:
        first = moment(1, b)
        return first - small, moment(2, b) - first**2

    b = _root(excess, -0.5 / small)
    return mean * (small * (1 - small) / (moment(2, b) - small**2) - 1)


def beta(mean: float, sample_size: float, uniforms: Array) -> Array:
    if mean in (0, 1):
        return np.full_like(uniforms, mean)
    return np.asarray(
        scipy.special.betaincinv(mean * sample_size, (1 - mean) * sample_size, uniforms)
    )


def dirichlet(shares: Array, sample_size: float | Array, uniforms: Array) -> Array:
    """Rows with these means. `uniforms` has one number for each share; a share of 0 stays 0."""
    shapes = np.where(shares > 0, shares * sample_size, 1.0)
    gammas = _gamma_quantiles(*np.broadcast_arrays(shapes, uniforms))
    # Where that underflows, the lower tail's series gives the logarithm.
    tail = (np.log(uniforms) + scipy.special.gammaln(shapes + 1)) / shapes
    logs = np.where(gammas > 1e-250, np.log(np.maximum(gammas, 1e-250)), tail)
    logs = np.where(shares > 0, logs, -np.inf)
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _gamma_quantiles(shapes: Array, uniforms: Array) -> Array:
    """They are slow, and in a design that moves one number at a time most repeat the first draw."""
    gammas = np.empty(shapes.shape)
    gammas[:] = scipy.special.gammaincinv(shapes[0], uniforms[0])
    differs = (shapes != shapes[0]) | (uniforms != uniforms[0])
    gammas[differs] = scipy.special.gammaincinv(shapes[differs], uniforms[differs])
    return gammas


def between_experts(matrices: Array, trust: Array, uniforms: Array) -> Array:
    """Comparison matrices whose logarithms are normal, with the panel's mean and covariance.

    So an expert who rates one item high in all pairs moves those pairs together.
    """
    mean, shares = np.log(combine(matrices, trust)), np.isfinite(matrices) * trust[:, None, None]
    shares /= np.maximum(shares.sum(axis=0), 1e-300)
    # With equal weights this is the usual n − 1.
    freedom = np.maximum(1 - (shares**2).sum(axis=0), 1e-12)
    deviations = np.nan_to_num(np.log(matrices) - mean) * np.sqrt(shares / freedom)
    return np.asarray(np.exp(mean + np.tensordot(scipy.special.ndtri(uniforms), deviations, 1)))


def proportions(rows: Array, among: NDArray[np.bool_]) -> Array:
    """Of those states in each row, or equal ones where they have no probability."""
    parts = np.where(among, rows, 0)
    parts = np.where(parts.any(axis=-1, keepdims=True), parts, among)
    totals = parts.sum(axis=-1, keepdims=True)
    return np.asarray(parts / np.where(totals > 0, totals, 1))


def with_share(rows: Array, index: int, share: Array) -> Array:
    """One share of each row set, and the others scaled in proportion."""
    scaled = proportions(rows, np.arange(rows.shape[-1]) != index) * (1 - share)[..., None]
    scaled[..., index] = share
    return np.asarray(scaled)
