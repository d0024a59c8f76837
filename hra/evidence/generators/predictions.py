"""A table of predictions that another program made."""

from dataclasses import replace

import numpy as np

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.typed_lists import split_pairs
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Cases, Parameters, Rule, Settings, Training
from hra.evidence.soundness import require_shape
from networks.model import Array

_ROUNDING, _LEAST = 0.021, 1e-4


class Predictions(Logistic):
    name = "predictions"
    description = "Probabilities, scores or classes from a model outside hra"
    defaults = {"shares": "", "bound": 10.0}

    def fit(self, training: Training) -> Parameters:
        values = training.values
        graded = ((values >= 0) & (values <= 1)).all(0) & (values % 1 != 0).any(0)
        own = _log_odds(training.cases, graded)
        return super().fit(replace(training, cases=own)) | {"probabilities": graded}

    def predict(self, parameters: Parameters, cases: Cases) -> Array:
        require_shape(parameters["probabilities"], cases.values.shape[1])
        return super().predict(parameters, _log_odds(cases, parameters["probabilities"]))

    def rule(self, settings: Settings, data: Data) -> Rule:
        stated = split_pairs(settings["shares"], "poor=0.2, good=0.8")
        shares = np.array([to_number(each) or 0 for each in stated.values()])
        if len(shares) < 2 or shares.min() <= 0 or abs(shares.sum() - 1) > _ROUNDING:
            raise HraError(
                "A prediction is a posterior. Give the share that each class had in its model's "
                'training, as in --set "shares=poor=0.2, good=0.8", or train on labelled ones.'
            )

        def scores(cases: Cases) -> Array:
            wrong = (cases.values < 0).any(1) | (np.abs(cases.values.sum(1) - 1) > _ROUNDING)
            if wrong.any():
                raise HraError(
                    f"{cases.rows.place(int(wrong.argmax()))}: the probabilities do not sum to 1."
                )
            return np.asarray(np.log(np.maximum(cases.values, _LEAST) / shares))

        columns = tuple(
            data.require(name, "Head a column of probabilities with each class.") for name in stated
        )
        return Rule(
            tuple(stated), scores, lambda logs: (int(logs.argmax()), np.exp(logs)), columns=columns
        )


def _log_odds(cases: Cases, which: object) -> Cases:
    within = cases.values.clip(_LEAST, 1 - _LEAST)
    return replace(
        cases, values=np.where(np.array(which), np.log(within / (1 - within)), cases.values)
    )
