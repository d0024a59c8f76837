import numpy as np

import hra


class NearestMean(hra.Generator):
    name = "nearest-mean"
    description = "The class whose mean is nearest"
    defaults = {"sharpness": 1.0}

    def fit(self, training):
        values, labels = training.values, training.labels
        return {
            "means": [values[labels == n].mean(0) for n in range(len(training.classes))],
            "spread": (values.std(0) + 1e-9) / training.settings["sharpness"],
        }

    def predict(self, parameters, cases):
        gaps = (cases.values[:, None] - parameters["means"]) / parameters["spread"]
        closeness = 1 / (1 + (gaps**2).mean(-1))
        return closeness / np.sum(closeness, axis=1, keepdims=True)
