"""The analytic hierarchy process (Saaty 1980).

A matrix holds how many times its row matters more than its column, and NaN for a pair that was
not judged.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elicitation.errors import ElicitationError

Array = NDArray[np.float64]
WeightRule = Literal["eigenvector", "geometric"]

CONSISTENCY_LIMIT = 0.10
RANDOM_INDEX = (0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)
MAX_ITEMS = len(RANDOM_INDEX) + 2
_MOST_ROUNDS = 20


class Priorities(NamedTuple):
    weights: Array
    lambda_max: Array
    consistency_ratio: Array


class Misfit(NamedTuple):
    """A judgment, and the value that would agree best with the others."""

    row: int
    column: int
    judged: float
    fitting: float


def _principal(matrix: Array) -> tuple[Array, Array]:
    """The largest eigenvalue of a positive matrix, and its vector.

    Every column of a high power is that vector, and squaring a batch is far quicker than solving.
    """
    power, ones = matrix, np.ones(matrix.shape[-1])
    for _ in range(_MOST_ROUNDS):
        power = power / (power @ ones @ ones)[..., None, None]
        power = power @ power
        power = power @ power
        vector = power @ ones
        vector = vector / (vector @ ones)[..., None]
        image = np.einsum("...ij,...j->...i", matrix, vector)
        value = image @ ones
        if (np.abs(image / (value[..., None] * vector) - 1) < 1e-14).all():
            break
    return value, vector


def priorities(matrix: Array, method: WeightRule = "eigenvector") -> Priorities:
    """Weights and consistency of complete matrices."""
    n = matrix.shape[-1]
    if n > MAX_ITEMS:
        raise ElicitationError(
            f"{n} items are compared, and the random index is known up to {MAX_ITEMS}. "
            "Group them, and compare within the groups."
        )
    if not (np.isfinite(matrix) & (matrix > 0)).all():
        raise ElicitationError("Every comparison must be a positive number.")
    value, weights = _principal(matrix)
    # λ is never below n, but rounding can put it there.
    value = np.maximum(value, n)
    if method == "geometric":
        means = np.exp(np.log(matrix).mean(axis=-1))
        weights = means / means.sum(axis=-1, keepdims=True)
    ratio = (value - n) / (n - 1) / RANDOM_INDEX[n - 3] if n > 2 else np.zeros_like(value)
    return Priorities(weights, value, ratio)


def combine(matrices: Array, trust: Array | None = None) -> Array:
    """The geometric mean over the experts (axis −3) who judged each pair, each with a weight."""
    logs = np.log(matrices)
    shares = np.isfinite(logs) * (1.0 if trust is None else trust[:, None, None])
    totals = shares.sum(axis=-3)
    means = np.nansum(shares * logs, axis=-3) / np.where(totals > 0, totals, 1)
    return np.where(totals > 0, np.exp(means), np.nan)


def linked_to_first(matrix: Array) -> NDArray[np.bool_]:
    """Which items a chain of judged pairs connects to the first."""
    judged = np.isfinite(matrix)
    reached: NDArray[np.bool_] = judged[0]
    for _ in range(len(matrix)):
        reached = reached @ judged
    return reached


def complete(matrix: Array) -> Array:
    """With the missing pairs, the same in all of a batch, set to the values that minimise λ."""
    first = matrix.reshape(-1, *matrix.shape[-2:])[0]
    rows, columns = np.nonzero(np.triu(np.isnan(first)))
    if not len(rows):
        return matrix
    if not linked_to_first(first).all():
        raise ElicitationError("The judged pairs do not connect all items. Judge more pairs.")
    judged = np.isfinite(first)
    # Least squares on the logarithms starts close to the optimum.
    laplacian = np.diag(judged.sum(axis=1)) - judged
    scores = np.nansum(np.log(matrix), axis=-1) @ np.linalg.pinv(laplacian)
    filled = np.where(judged, matrix, np.exp(scores[..., None] - scores[..., None, :]))
    for _ in range(10_000):
        # ∂λ/∂log aᵢⱼ ∝ uᵢ aᵢⱼ wⱼ − uⱼ wᵢ / aᵢⱼ, with u and w the left and right eigenvectors.
        # λ is convex in the logarithms, so where all of these vanish is its minimum.
        ratio = _principal(filled)[1] / _principal(filled.swapaxes(-1, -2))[1]
        stationary = np.sqrt(ratio[..., rows] / ratio[..., columns])
        if np.allclose(stationary, filled[..., rows, columns], rtol=1e-12, atol=0):
            return filled
        filled[..., rows, columns] = np.sqrt(stationary * filled[..., rows, columns])
        filled[..., columns, rows] = 1 / filled[..., rows, columns]
    raise ElicitationError("The missing pairs could not be estimated. Judge more pairs.")


def misfits(matrix: Array, count: int = 3) -> list[Misfit]:
    """The judgments of one matrix whose change would lower λ most."""
    candidates = []
    for row, column in zip(*np.nonzero(np.triu(np.isfinite(matrix), 1)), strict=True):
        without = matrix.copy()
        without[row, column] = without[column, row] = np.nan
        if linked_to_first(without).all():
            filled = complete(without)
            judged, fitting = float(matrix[row, column]), float(filled[row, column])
            # With three items any change removes all inconsistency: the nearest to 1 comes first.
            rank = round(float(_principal(filled)[0]), 9), abs(np.log(fitting))
            candidates.append((rank, Misfit(int(row), int(column), judged, fitting)))
    return [misfit for _, misfit in sorted(candidates)[:count]]
