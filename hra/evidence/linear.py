"""The linear models, which are every generator's baseline, and the scaling of inputs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from hra.evidence.protocol import Cases, Generator, Learnt, Training
from networks.model import Array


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


def ridge(training: Training, cases: Cases) -> Array:
    from sklearn.linear_model import RidgeCV

    scale = scaling(training.values)
    model = RidgeCV(alphas=np.logspace(-2, 3, 11))
    model.fit(scaled(scale, training.values), training.labels)
    return np.asarray(model.predict(scaled(scale, cases.values))).reshape(len(cases), -1)
