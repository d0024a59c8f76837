"""Correlations for ordered categories. Each pair uses the cases that have both variables."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from event_reports.correlation import Array

MOST_CATEGORIES = 12
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)
_FAR, _LARGEST = 12.0, 0.9999


def _pairs(values: Array) -> Iterator[tuple[int, int, Array, Array]]:
    for a, b in combinations(range(values.shape[1]), 2):
        both = ~np.isnan(values[:, a] + values[:, b])
        first, second = values[both, a], values[both, b]
        if both.any() and np.ptp(first) and np.ptp(second):
            yield a, b, first, second


def _unknown(size: int) -> Array:
    return np.where(np.eye(size), 1.0, np.nan)


def ranks(values: Array) -> Array:
    """Ties share their mean rank, and a missing value stays missing."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - (counts - 1) / 2)[inverse])


def spearman(values: Array) -> Array:
    matrix = _unknown(values.shape[1])
    for a, b, first, second in _pairs(values):
        matrix[a, b] = matrix[b, a] = np.corrcoef(ranks(first), ranks(second))[0, 1]
    return matrix


def _thresholds(counts: Array) -> Array:
    from scipy import special

    return np.asarray(special.ndtri(np.r_[0, counts.cumsum()] / counts.sum()).clip(-_FAR, _FAR))


def _log_likelihood(table: Array, rho: float) -> float:
    from scipy import special

    h, k = _thresholds(table.sum(axis=1))[:, None, None], _thresholds(table.sum(axis=0))[:, None]
    # The bivariate normal distribution function, by Sheppard's integral over the angle.
    half = np.arcsin(rho) / 2
    angles = half * (_NODES + 1)
    density = np.exp(-(h**2 + k**2 - 2 * h * k * np.sin(angles)) / (2 * np.cos(angles) ** 2))
    below = (special.ndtr(h) * special.ndtr(k))[..., 0] + density @ _WEIGHTS * half / (2 * np.pi)
    cells = np.diff(np.diff(below, axis=0), axis=1)
    return float((table * np.log(np.maximum(cells, 1e-15))).sum())


def polychoric(values: Array) -> tuple[Array, Array, int]:
    """The two-step estimates, their likelihood-ratio p, and how many tables were corrected."""
    from scipy import optimize, special

    matrix, p_values, corrected = _unknown(values.shape[1]), np.zeros(values.shape[1:] * 2), 0
    for a, b, first, second in _pairs(values):
        rows, columns = (np.unique(side, return_inverse=True)[1] for side in (first, second))
        table = np.zeros((rows.max() + 1, columns.max() + 1))
        np.add.at(table, (rows, columns), 1)
        # An empty cell among four would give ±1, however few cases were expected there.
        if table.size == 4 and not table.all():
            table, corrected = np.maximum(table, 0.5), corrected + 1
        best = optimize.minimize_scalar(
            lambda rho, table=table: -_log_likelihood(table, rho),
            bounds=(-_LARGEST, _LARGEST),
            method="bounded",
            options={"xatol": 1e-9},
        )
        matrix[a, b] = matrix[b, a] = best.x
        gain = max(0.0, -best.fun - _log_likelihood(table, 0.0))
        p_values[a, b] = p_values[b, a] = special.chdtrc(1, 2 * gain)
    return matrix, p_values, corrected


def polychoric_noise(column: Array) -> float:
    """By what factor this variable's categories widen the scatter of a correlation of zero."""
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1].astype(float)
    density = np.exp(-(_thresholds(counts) ** 2) / 2) / np.sqrt(2 * np.pi)
    return float((np.diff(density) ** 2 / (counts / counts.sum())).sum() ** -0.5)
