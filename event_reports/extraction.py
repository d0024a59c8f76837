"""Unrotated loadings from a correlation matrix, and how many factors chance would give."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from event_reports.correlation import Array, ChiSquare
from event_reports.errors import ReportsError

Extraction = Literal["components", "axis", "likelihood"]
# From the logarithms of the uniquenesses to the misfit, its slope and the loadings.
Solver = Callable[[Array], tuple[float, Array, Array]]

PARALLEL_SAMPLES = 500
LEAST_UNIQUENESS = 0.001


def principal_components(matrix: Array) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and every component's loadings."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], (vectors * np.sqrt(values.clip(0)))[:, ::-1]


def explained_by_others(matrix: Array) -> Array:
    """Each variable's squared multiple correlation."""
    return np.asarray(1 - 1 / np.diag(np.linalg.inv(matrix)))


def _freedom(variables: int, factors: int) -> int:
    freedom = ((variables - factors) ** 2 - variables - factors) // 2
    if freedom < 0 or factors >= variables:
        raise ReportsError(
            f"{variables} variables cannot determine {factors} common factor(s). "
            "Ask for fewer with --factors, or use --extraction components."
        )
    return freedom


def _fitted(solved: Solver, starts: Sequence[Array]) -> tuple[float, Array]:
    """The least misfit over the logarithms of the uniquenesses, and its loadings."""
    from scipy.optimize import minimize

    def misfit_and_slope(logs: Array) -> tuple[float, Array]:
        return solved(logs)[:2]

    runs = [
        minimize(
            misfit_and_slope,
            np.log(start.clip(LEAST_UNIQUENESS)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(math.log(LEAST_UNIQUENESS), 0.0)] * len(start),
            options={"ftol": 1e-15, "gtol": 1e-10, "maxiter": 5000},
        )
        for start in starts
    ]
    logs = min(runs, key=lambda run: round(run.fun, 9)).x
    misfit, slope, loadings = solved(logs)
    if np.abs(slope[logs > np.log(LEAST_UNIQUENESS) + 1e-9]).max(initial=0) > 1e-4:
        raise ReportsError("The extraction did not converge. Ask for fewer with --factors.")
    return misfit, loadings


def principal_axes(matrix: Array, factors: int) -> Array:
    """Iterating the communalities ends at the least squared residuals, which are sought here."""
    _freedom(len(matrix), factors)

    def solved(logs: Array) -> tuple[float, Array, Array]:
        reduced = matrix - np.diag(np.exp(logs))
        loadings = principal_components(reduced)[1][:, :factors]
        residual = reduced - loadings @ loadings.T
        return float((residual**2).sum()), -2 * np.diag(residual) * np.exp(logs), loadings

    return _fitted(solved, [1 - explained_by_others(matrix)])[1]


def maximum_likelihood(matrix: Array, factors: int, cases: int) -> tuple[Array, ChiSquare | None]:
    """The loadings, and the test of their fit where it has degrees of freedom."""
    from scipy.special import chdtrc

    size, freedom = len(matrix), _freedom(len(matrix), factors)

    def solved(logs: Array) -> tuple[float, Array, Array]:
        root = np.exp(logs / 2)
        values, vectors = np.linalg.eigh(matrix / np.outer(root, root))
        values, vectors = values[::-1], vectors[:, ::-1]
        kept = (np.arange(size) < factors) & (values > 1)
        rest = values[~kept]
        loadings = root[:, None] * vectors * np.sqrt((values - 1) * kept)
        slope = vectors[:, ~kept] ** 2 @ (1 - rest)
        return float((rest - np.log(rest) - 1).sum()), slope, loadings[:, :factors]

    # The likelihood can have several peaks, so it is climbed from several sides.
    shares = [1 - factors / (2 * size), *np.random.default_rng(0).uniform(0.1, 1, (9, size))]
    unexplained = 1 - explained_by_others(matrix)
    misfit, loadings = _fitted(solved, [share * unexplained for share in shares])
    chi2 = (cases - 1 - (2 * size + 5) / 6 - 2 * factors / 3) * misfit
    return loadings, ChiSquare(chi2, freedom, float(chdtrc(freedom, chi2))) if freedom else None


def parallel_eigenvalues(cases: int, noise: Array, seed: int) -> Array:
    """The 95th percentile of each eigenvalue among uncorrelated normal data (Horn's method).

    `noise` widens each variable's correlations, as estimating them from categories does.
    """
    rng, count = np.random.default_rng(seed), len(noise)
    widening = np.where(np.eye(count), 1, np.outer(noise, noise))
    samples = []
    for _ in range(PARALLEL_SAMPLES):
        if cases > count:
            # Bartlett's decomposition draws the scatter matrix at a cost that ignores the cases.
            root = np.tril(rng.standard_normal((count, count)), -1)
            root += np.diag(np.sqrt(rng.chisquare(cases - 1 - np.arange(count))))
        else:
            # Taking out the means leaves one dimension fewer than there are cases.
            root = rng.standard_normal((count, cases - 1))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        samples.append(np.linalg.eigvalsh(root @ root.T * widening)[::-1])
    return np.asarray(np.quantile(samples, 0.95, axis=0))
