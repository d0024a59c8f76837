"""A figure that is cited from elsewhere."""

import math
from statistics import NormalDist

from hra.base.records import Record, optional
from hra.methods.dependence_levels import Level
from hra.methods.derivation import ErrorFactor, Probability


class Cited(Record):
    """A figure from elsewhere. With `median_factor` it is a median, with that error factor."""

    hep: Probability
    source: str = ""
    median_factor: ErrorFactor | None = None

    @property
    def mean(self) -> float:
        sigma = math.log(self.median_factor or 1) / NormalDist().inv_cdf(0.95)
        return min(self.hep * math.exp(sigma**2 / 2), 1.0)


class CitedValue(Cited):
    """A `final` one holds a dependence and a probability of running out of time already.

    Those are the event's own, unless the `held` ones say otherwise.
    """

    final: bool = False
    held_dependence: Level | None = optional()
    held_time: Probability | None = optional()
