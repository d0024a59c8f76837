"""Validation on people held out: folds, figures, and intervals from resampling whole people."""

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hra.base.errors import HraError
from hra.evidence.data import Indices
from hra.evidence.linear import outputs_of
from hra.evidence.protocol import Cases, Generator, Learner, Learnt, Regressor, Training
from networks.model import Array

FOLDS = 5
RESAMPLES = 1000
# Each takes a weight for every case.
Measures = Callable[[Array], Mapping[str, float]]


def folds_of(training: Training) -> list[Indices]:
    """The held-out cases of each. Classes, or thirds of a score, are spread evenly over them."""
    from sklearn.model_selection import StratifiedGroupKFold

    strata = training.labels
    if strata.ndim > 1:
        total = strata.sum(1)
        strata = np.searchsorted(np.quantile(total, [1 / 3, 2 / 3]), total)
    count = min(FOLDS, len(set(training.people)), np.bincount(strata).max())
    if count < 2:
        return []
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=training.seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [held for _, held in splitter.split(strata, strata, training.people) if len(held)]


def without(training: Training, held: Indices) -> tuple[Training, Indices]:
    """The rest, with only the classes that it has; and where those stand among all."""
    rest = training.take(np.setdiff1d(np.arange(len(training.labels)), held))
    if rest.labels.ndim > 1:
        return rest, np.arange(len(training.classes))
    present, labels = np.unique(rest.labels, return_inverse=True)
    classes = tuple(training.classes[index] for index in present)
    return replace(rest, labels=labels, classes=classes), present


def pooled(training: Training, folds: Sequence[Indices], learn: Learner) -> Array:
    predictions = np.zeros((len(training.labels), len(training.classes)))
    for held in folds:
        rest, present = without(training, held)
        can_learn = rest.labels.ndim > 1 or len(present) > 1
        cases = training.cases.take(held)
        predictions[np.ix_(held, present)] = learn(rest, cases) if can_learn else 1
    return predictions


def fit_as_stored(generator: Generator, training: Training) -> Learnt:
    """Through JSON, so that what is validated is what is kept."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Whether a fit is good enough is for the held-out figures to say.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return as_stored(generator.fit(training), generator.name)


def as_stored(parameters: Learnt, name: str) -> Learnt:
    try:
        text = json.dumps(dict(parameters), default=lambda part: part.tolist(), allow_nan=False)
    except (AttributeError, TypeError, ValueError):
        raise HraError(
            f"{name} did not come to finite numbers that can be stored. "
            "Try a lower learning rate; "
            "a plug-in's fit must return a dict of numbers, text and arrays."
        ) from None
    return dict(json.loads(text))


def predicted(generator: Generator, parameters: Learnt, cases: Cases, width: int) -> Array:
    numbers = isinstance(generator, Regressor)
    output = np.asarray(outputs_of(generator, parameters, cases), dtype=float)
    is_proper = output.shape == (len(cases), width) and np.isfinite(output).all()
    if not is_proper or not (numbers or ((output >= 0).all() and np.allclose(output.sum(1), 1))):
        kind = "finite numbers" if numbers else "probabilities that sum to 1"
        raise HraError(f"{generator.name} must predict {width} {kind} for each case, and did not.")
    return output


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
