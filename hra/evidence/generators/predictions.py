"""A table of predictions that another program made."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.base.records import Record
from hra.base.typed_lists import split_pairs
from hra.evidence.data import Data
from hra.evidence.linear import Logistic, require_shape
from hra.evidence.protocol import Cases, Learnt, Rule, SettingValues, Training
from hra.evidence.settings import Bound
from networks.model import Array

_ROUNDING, _LEAST = 0.021, 1e-4


class Predictions(Logistic):
    name = "predictions"
    description = "Probabilities, scores or classes from a model outside hra"

    class Settings(Record):
        shares: str = Field("", description="Of the classes in training, as poor=0.2, good=0.8.")
        bound: Bound = 10.0

    def fit(self, training: Training) -> Learnt:
        values = training.values
        graded = ((values >= 0) & (values <= 1)).all(0) & (values % 1 != 0).any(0)
        cases = _log_odds(training.cases, graded)
        return super().fit(replace(training, cases=cases)) | {"probabilities": graded}

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        require_shape(parameters["probabilities"], cases.values.shape[1])
        return super().predict(parameters, _log_odds(cases, parameters["probabilities"]))

    def rule(self, settings: SettingValues, data: Data) -> Rule:
        stated = split_pairs(settings["shares"], "poor=0.2, good=0.8")
        shares = np.array([to_number(share) or 0 for share in stated.values()])
        if len(shares) < 2 or shares.min() <= 0 or abs(shares.sum() - 1) > _ROUNDING:
            raise HraError(
                "A prediction is a posterior. Give the share that each class had in its model's "
                'training, as in --set "shares=poor=0.2, good=0.8", or train on labelled ones.'
            )

        def scores(cases: Cases) -> Array:
            wrong = (cases.values < 0).any(1) | (np.abs(cases.values.sum(1) - 1) > _ROUNDING)
            if wrong.any():
                place = cases.rows.place(int(wrong.argmax()))
                raise HraError(f"{place}: the probabilities do not sum to 1.")
            return np.asarray(np.log(np.maximum(cases.values, _LEAST) / shares))

        remedy = "Head a column of probabilities with each class."
        columns = tuple(data.require(name, remedy) for name in stated)
        return Rule(tuple(stated), scores, columns=columns)


def _log_odds(cases: Cases, which: object) -> Cases:
    within = cases.values.clip(_LEAST, 1 - _LEAST)
    odds = np.log(within / (1 - within))
    return replace(cases, values=np.where(np.array(which), odds, cases.values))
