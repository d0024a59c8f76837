"""Errors persist from slice to slice, so a slice that repeats the last is no new witness."""

import math
from collections.abc import Sequence

import numpy as np

from hra.evidence.data import Indices
from networks.model import Array

# The autocorrelation of errors at lags of 1, 2, 4, … cases. The last holds from there on.
Autocorrelation = tuple[float, ...]
# Where none was measured, half of the error's variance is taken for the person's own offset.
ASSUMED: Autocorrelation = (0.5,)
_FEWEST_PAIRS = 20
_LEAST = 1e-300


def autocorrelation(outputs: Array, truth: Array, runs: Indices) -> Autocorrelation:
    """Of what `truth` leaves unexplained in the held-out `outputs`, between cases of one run.

    It is empty where the runs are too short to tell.
    """
    from sklearn.isotonic import isotonic_regression

    design = np.column_stack([np.ones(len(truth)), truth])
    errors = outputs - design @ np.linalg.lstsq(design, outputs)[0]
    correlations, counts, lag = [], [], 1
    while (is_pair := runs[lag:] == runs[:-lag]).sum() >= _FEWEST_PAIRS:
        earlier, later = errors[:-lag][is_pair], errors[lag:][is_pair]
        variance = ((earlier**2).sum() + (later**2).sum()) / 2
        if variance < 1e-12 * len(later):
            break
        correlations.append((earlier * later).sum() / variance)
        counts.append(len(later))
        lag *= 2
    if not correlations:
        return ()
    falling = isotonic_regression(correlations, sample_weight=counts, increasing=False)
    return tuple(falling.clip(0, 1).round(3).tolist())


def added_witnesses(errors: Autocorrelation, count: int, cases: int) -> Array:
    """What each of so many like slices, of so many cases each, adds to those before it.

    n of them are worth n² over the sum of all their errors' correlations (Kish's effective size).
    """
    sizes = np.arange(1, count + 1)
    correlations = np.interp(np.log2(cases * sizes[:-1]), np.arange(len(errors)), errors)
    sums = np.cumsum(1 + 2 * np.append(0, correlations.cumsum()))
    return np.asarray(np.diff(sizes**2 / sums, prepend=0).clip(0, 1))


def least_weights(
    likelihoods: Sequence[Sequence[float] | None], errors: Autocorrelation, cases: int
) -> list[float]:
    """The power to which each is raised on a node that forgets nothing, from the past alone.

    A slice that favours another class than the last did is a change, and counts in full. So does
    the part by which it is stronger than the last.
    """
    added = added_witnesses(errors, len(likelihoods), cases).tolist()
    weights, favoured, before, repeats = [], None, 0.0, 0
    for likelihood in likelihoods:
        if likelihood is None or min(likelihood) == max(likelihood):
            weights.append(1.0)
            continue
        likeliest = {n for n, value in enumerate(likelihood) if value == max(likelihood)}
        strength = sum(math.log(max(likelihood) / max(value, _LEAST)) for value in likelihood)
        repeats = repeats + 1 if likeliest == favoured else 0
        weights.append(round(max(added[repeats], 1 - before / strength), 6))
        favoured, before = likeliest, strength
    return weights
