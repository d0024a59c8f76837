"""From a model's output to likelihoods, as its held-out predictions warrant."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.records import Record
from hra.evidence.data import Indices
from hra.evidence.exhibits import Exhibit, exhibit
from networks.model import Array

_LEAST_PROBABILITY = 1e-4
_BINS = 10
_CLASS_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


class Calibration(Record):
    """A slope on the logarithms and an offset for each class: for two classes, Platt's method."""

    slope: float
    offsets: tuple[float, ...]
    shares: tuple[float, ...]

    def log_posteriors(self, scores: Array) -> Array:
        return _normalised(self.slope * _logs(scores) + self.offsets)

    def log_likelihoods(self, scores: Array) -> Array:
        return np.asarray(self.log_posteriors(scores) - np.log(self.shares))


def _normalised(logs: Array) -> Array:
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


def _logs(scores: Array) -> Array:
    return np.log(np.maximum(scores, _LEAST_PROBABILITY))


def calibrate(labels: Indices, scores: Array, people: int) -> Calibration:
    """One more person's worth of cases says nothing, so that no sample can prove certainty."""
    from scipy.optimize import minimize

    count, logs = scores.shape[1], _logs(scores)
    shares = np.maximum(np.bincount(labels, minlength=count) / len(labels), 1e-12)
    targets = (people * np.eye(count)[labels] + shares) / (people + 1)

    def loss(point: Array) -> tuple[float, Array]:
        fitted = _normalised(point[0] * logs + point[1:])
        errors = (np.exp(fitted) - targets) / len(labels)
        gradient = np.append((errors * logs).sum(), errors.sum(0))
        return -(targets * fitted).sum() / len(labels), gradient

    bounds = [(0, None), *[(None, None)] * count]
    start, options = np.append(0, np.log(shares)), {"ftol": 1e-14, "gtol": 1e-10}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x  # type: ignore[call-overload]
    return Calibration(slope=best[0], offsets=tuple(best[1:]), shares=tuple(shares))


def calibration_curve(
    labels: Indices, scores: Array, people: Indices, folds: Sequence[Indices]
) -> Exhibit:
    """Each fold is calibrated on the others. Of several classes, all probabilities count."""
    calibrated = np.empty_like(scores)
    for held in folds:
        rest = np.setdiff1d(np.arange(len(labels)), held)
        calibration = calibrate(labels[rest], scores[rest], len(set(people[rest])))
        calibrated[held] = np.exp(calibration.log_posteriors(scores[held]))
    first = int(scores.shape[1] == 2)
    stated, came = calibrated[:, first:].ravel(), np.eye(scores.shape[1])[labels][:, first:].ravel()
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    means = np.array([(stated[bins == b].mean(), came[bins == b].mean()) for b in np.unique(bins)])
    curve = {"Stated": means[:, 0], "Came true": means[:, 1], "Ideal": means[:, 0]}
    return exhibit("Calibration: how often a stated probability came true", curve, plot=True)


class Spread(Record):
    """The true score is normal about a line in the predicted one, and about `mean` overall."""

    slope: float
    offset: float
    error: float
    mean: float
    deviation: float
    median: float

    def shares(self, cuts: Sequence[float]) -> Array:
        return _masses(cuts, self.mean, self.deviation)

    def likelihoods(self, predicted: float, cuts: Sequence[float]) -> Array:
        return _masses(cuts, self.offset + self.slope * predicted, self.error) / self.shares(cuts)


def _masses(cuts: Sequence[float], mean: float, deviation: float) -> Array:
    from scipy.special import ndtr

    edges = (np.array([-np.inf, *cuts, np.inf]) - mean) / deviation
    return np.asarray(np.maximum(np.diff(ndtr(edges)), _LEAST_PROBABILITY))


def spread_of(truth: Array, predicted: Array) -> Spread:
    slope = max(0.0, np.cov(truth, predicted, ddof=0)[0, 1] / (predicted.var() or np.inf))
    offset = truth.mean() - slope * predicted.mean()
    return Spread(
        slope=slope,
        offset=offset,
        error=max((truth - offset - slope * predicted).std(), truth.std() / 100),
        mean=truth.mean(),
        deviation=truth.std(),
        median=np.median(truth),
    )


def read_cuts(text: str, names: str) -> tuple[list[float], tuple[str, ...]]:
    """A value at a cut-point belongs to the class above it."""
    parts = re.split(r";\s*|,?\s+" if re.search(r"[;\s]", text.strip()) else ",", text.strip())
    cuts = [number for part in parts if (number := to_number(part)) is not None]
    if re.search(r",\s", text) and any("," in part for part in parts):
        raise HraError(f"The commas in {text} are unclear. Write cuts=5,10,15 or cuts=2.5,7.5.")
    if len(cuts) != len(parts) or any(a >= b for a, b in pairwise(cuts)):
        instead = f", not {text}" if text else ""
        raise HraError(f"Give the cut-points in rising order, as in --set cuts=5,10{instead}.")
    count = len(cuts) + 1
    classes = tuple(name.strip() for name in names.split(",") if name.strip())
    classes = classes or _CLASS_NAMES.get(count) or tuple(f"level {n + 1}" for n in range(count))
    if len(classes) != count or len(set(classes)) != count:
        raise HraError(
            f"{len(cuts)} cut-point(s) make {count} classes. Name each once, from the lowest up."
        )
    return cuts, classes
