"""Held-out figures, with intervals from resampling whole people."""

from collections.abc import Callable, Mapping

import numpy as np

from hra.evidence.data import Indices
from networks.model import Array

RESAMPLES = 1000
# Each takes a weight for every case.
Measures = Callable[[Array], Mapping[str, float]]


def confusion(labels: Indices, scores: Array, weights: Array | None = None) -> Array:
    """Rows are true classes, and columns predicted ones."""
    count = scores.shape[1]
    cells = np.bincount(labels * count + scores.argmax(1), weights, count**2)
    return np.asarray(cells, dtype=float).reshape(count, count)


def by_class(table: Array) -> dict[str, Array]:
    """A class that is never predicted has the precision 0."""
    right, true, predicted = np.diag(table), table.sum(1), table.sum(0)
    return {
        "precision": right / np.maximum(predicted, 1e-300),
        "recall": right / np.maximum(true, 1e-300),
        "f1": 2 * right / np.maximum(true + predicted, 1e-300),
    }


def classification(labels: Indices, scores: Array) -> Measures:
    """All but accuracy are means over the classes, each against the rest."""
    # Rounding keeps a score and its complement tied alike.
    ranks = [np.unique(column.round(14), return_inverse=True)[1] for column in scores.T]

    def measure(weights: Array) -> dict[str, float]:
        table, areas = confusion(labels, scores, weights), []
        present = table.sum(1) > 0
        for index in np.flatnonzero(present) if present.sum() > 1 else ():
            inside = np.bincount(ranks[index], weights * (labels == index))
            outside = np.bincount(ranks[index], weights * (labels != index))
            areas.append(inside @ (outside.cumsum() - outside / 2) / (inside.sum() * outside.sum()))
        return {
            "auc": float(np.mean(areas)) if areas else np.nan,
            "accuracy": float(np.trace(table) / table.sum()),
            **{name: float(values[present].mean()) for name, values in by_class(table).items()},
        }

    return measure


def auc(labels: Indices, scores: Array) -> float:
    return classification(labels, scores)(np.ones(len(labels)))["auc"]


def regression(truth: Array, predicted: Array) -> Measures:
    def measure(weights: Array) -> dict[str, float]:
        spread = weights @ (truth - np.average(truth, weights=weights)) ** 2
        return {
            "r2": float(1 - weights @ (truth - predicted) ** 2 / spread) if spread else np.nan,
            "mae": float(np.average(np.abs(truth - predicted), weights=weights)),
        }

    return measure


def intervals(measure: Measures, people: Indices, seed: int) -> dict[str, tuple[float, float]]:
    """The central 95%. A resample in which a figure is undefined does not count for it."""
    _, person = np.unique(people, return_inverse=True)
    count = person.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    resampled = [measure(drawn[person].astype(float)) for drawn in draws]
    ends = {n: np.nanpercentile([r[n] for r in resampled], [2.5, 97.5]) for n in resampled[0]}
    return {name: (float(low), float(high)) for name, (low, high) in ends.items()}
