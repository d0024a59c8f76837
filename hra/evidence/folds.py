"""Folds of whole people, and predictions for the people held out."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hra.base.errors import HraError
from hra.evidence.data import Indices
from hra.evidence.protocol import Cases, Generator, Learner, Learnt, Regressor, Training
from networks.model import Array

FOLDS = 5


def folds_of(training: Training, count: int = FOLDS) -> list[Indices]:
    """The held-out cases of each. Classes, or thirds of a score, are spread evenly over them."""
    from sklearn.model_selection import StratifiedGroupKFold

    strata = training.labels
    if strata.ndim > 1:
        total = strata.sum(1)
        strata = np.searchsorted(np.quantile(total, [1 / 3, 2 / 3]), total)
    count = min(count, len(set(training.people)), np.bincount(strata).max())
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
        parameters = generator.fit(training)
    try:
        text = json.dumps(dict(parameters), default=lambda part: part.tolist(), allow_nan=False)
    except (AttributeError, TypeError, ValueError):
        raise HraError(
            f"{generator.name} did not come to finite numbers that can be stored. "
            "Try a lower learning rate; "
            "a plug-in's fit must return a dict of numbers, text and arrays."
        ) from None
    return dict(json.loads(text))


def predicted(generator: Generator, parameters: Learnt, cases: Cases, width: int) -> Array:
    numbers = isinstance(generator, Regressor)
    output = np.asarray(generator.predict(parameters, cases), dtype=float)
    is_proper = output.shape == (len(cases), width) and np.isfinite(output).all()
    if not is_proper or not (numbers or ((output >= 0).all() and np.allclose(output.sum(1), 1))):
        kind = "finite numbers" if numbers else "probabilities that sum to 1"
        raise HraError(f"{generator.name} must predict {width} {kind} for each case, and did not.")
    return output
