"""The linear models, which are every generator's baseline, and the scaling of inputs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from hra.evidence.protocol import Cases, Generator, Learnt, Training
from networks.model import Array

# Among a generator's parameters, those of the linear model that gives its evidence.
LINEAR_WINNER = "linear winner"


def require_shape(array: ArrayLike, *shape: int) -> None:
    """numpy stretches one number over any array, so a truncated model can run and be wrong."""
    if np.shape(array) != shape:
        raise ValueError(f"an array has the shape {np.shape(array)}, and needs {shape}")


def scaling(values: Array, to_range: bool = False) -> Learnt:
    """To mean 0 and deviation 1, or else to run from 0 to 1."""
    centre = values.min(0) if to_range else values.mean(0)
    spread = np.ptp(values, 0) if to_range else values.std(0)
    return {"centre": centre, "spread": np.where(np.ptp(values, 0) > 0, spread, 1.0)}


def scaled(parameters: Learnt, values: Array) -> Array:
    require_shape([parameters["centre"], parameters["spread"]], 2, values.shape[-1])
    return np.asarray((values - parameters["centre"]) / parameters["spread"])


class Logistic(Generator):
    is_monotone = True

    def fit(self, training: Training) -> Learnt:
        from sklearn.linear_model import LogisticRegression

        scale = scaling(training.values)
        model = LogisticRegression(max_iter=2000)
        model.fit(scaled(scale, training.values), training.labels)
        weights, offsets = model.coef_, model.intercept_
        if len(weights) == 1:
            weights, offsets = np.vstack([0 * weights, weights]), np.append(0, offsets)
        return scale | {"weights": weights.T, "offsets": offsets}

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        require_shape(parameters["weights"], cases.values.shape[1], len(parameters["offsets"]))
        logits = scaled(parameters, cases.values) @ parameters["weights"] + parameters["offsets"]
        return np.asarray(softmax(logits, axis=1))


def logistic(training: Training, cases: Cases) -> Array:
    return Logistic().predict(Logistic().fit(training), cases)


def fit_linear(training: Training) -> Learnt:
    """Ridge regression for numbers, and logistic regression for classes."""
    from sklearn.linear_model import RidgeCV

    if training.labels.ndim == 1:
        return Logistic().fit(training)
    scale, truth = scaling(training.values), training.labels
    model = RidgeCV(alphas=np.logspace(-2, 3, 11)).fit(scaled(scale, training.values), truth)
    slopes = np.reshape(model.coef_, (truth.shape[1], -1)).T
    limits = [truth.min(0), truth.max(0)]
    return scale | {"slopes": slopes, "offsets": np.ravel(model.intercept_), "limits": limits}


def predict_linear(parameters: Learnt, cases: Cases) -> Array:
    if "slopes" not in parameters:
        return Logistic().predict(parameters, cases)
    require_shape(parameters["slopes"], cases.values.shape[1], len(parameters["offsets"]))
    numbers = scaled(parameters, cases.values) @ parameters["slopes"] + parameters["offsets"]
    return np.asarray(numbers.clip(*parameters["limits"]))


def outputs_of(generator: Generator, parameters: Learnt, cases: Cases) -> Array:
    """Those of the model that gives the evidence."""
    if LINEAR_WINNER in parameters:
        return predict_linear(parameters[LINEAR_WINNER], cases)
    return generator.predict(parameters, cases)
