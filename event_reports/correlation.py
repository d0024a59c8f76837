"""Pairwise correlations, and whether they can be factored."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Counts = NDArray[np.int64]

_SINGULAR = 1e-8


class ChiSquare(NamedTuple):
    chi2: float
    df: int
    p: float


def varies(values: Array) -> NDArray[np.bool_]:
    present = ~np.isnan(values)
    low = values.min(axis=0, where=present, initial=np.inf)
    return np.asarray(low < values.max(axis=0, where=present, initial=-np.inf))


def correlate(values: Array) -> tuple[Array, Counts]:
    """Pearson's r on the cases that have both variables (NaN where undefined), and their number."""
    present = ~np.isnan(values)
    weights = present.astype(float)
    counts = weights.T @ weights
    with np.errstate(divide="ignore", invalid="ignore"):
        centred = np.where(present, values - np.nansum(values, axis=0) / weights.sum(axis=0), 0.0)
        sums, squares = centred.T @ weights, (centred**2).T @ weights
        spread = squares - sums**2 / counts
        spread[spread <= 1e-12 * squares] = np.nan
        matrix = (centred.T @ centred - sums * sums.T / counts) / np.sqrt(spread * spread.T)
    np.fill_diagonal(matrix, 1.0)
    return np.clip(matrix, -1, 1), counts.astype(np.int64)


def two_sided_p(matrix: Array, counts: Counts) -> Array:
    from scipy.special import betainc

    return np.asarray(betainc((counts - 2) / 2, 0.5, 1 - matrix**2), dtype=float)


def is_positive_definite(matrix: Array) -> bool:
    return bool(np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix).min(initial=1) > _SINGULAR)


def is_possible(matrix: Array) -> bool:
    """Some cases could have it, though it may be singular. Pairwise correlations may fail this."""
    return bool(np.isfinite(matrix).all() and np.linalg.eigvalsh(matrix).min() > -_SINGULAR)


def rank(matrix: Array) -> int:
    return int((np.linalg.eigvalsh(matrix) > _SINGULAR).sum())


def variables_to_drop(matrix: Array) -> list[int]:
    """Variables without which the matrix is positive definite, the most to blame first."""
    kept, dropped = list(range(len(matrix))), []
    while not is_positive_definite(part := matrix[np.ix_(kept, kept)]):
        blame = np.abs(np.linalg.eigh(part)[1][:, 0]).round(9)
        dropped.append(kept.pop(len(kept) - 1 - int(blame[::-1].argmax())))
    return dropped


def partial_correlations(matrix: Array) -> Array:
    """Of each pair, with all other variables held. The diagonal is 0."""
    inverse = np.linalg.inv(matrix)
    partial: Array = -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    np.fill_diagonal(partial, 0.0)
    return partial


def kaiser_meyer_olkin(matrix: Array) -> tuple[float, Array]:
    """Overall, and for each variable."""
    # As the correlations vanish, the partial ones equal them, and the measure tends to a half.
    shared = ((matrix - np.eye(len(matrix))) ** 2).sum(axis=0) + 1e-24
    both = shared + (partial_correlations(matrix) ** 2).sum(axis=0) + 1e-24
    return float(shared.sum() / both.sum()), shared / both


def bartlett(matrix: Array, cases: int) -> ChiSquare:
    from scipy.special import chdtrc

    count = len(matrix)
    chi2 = max(0.0, float(-(cases - 1 - (2 * count + 5) / 6) * np.linalg.slogdet(matrix)[1]))
    df = count * (count - 1) // 2
    return ChiSquare(chi2, df, float(chdtrc(df, chi2)))
