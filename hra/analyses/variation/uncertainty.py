"""The distribution of a result, from the distributions of its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hra.analyses.results import Result
from hra.analyses.variation.experiment import Experiment, Measure
from hra.analyses.variation.inputs import Inputs
from hra.analyses.variation.mean import mean_of
from hra.analyses.variation.response import Response, even_points
from hra.analyses.variation.sources import OUTSIDE, STAND_IN, Source, stated_sources
from hra.base.errors import HraError
from hra.base.names import listing
from networks.model import Array
from networks.query import Mode

NOTHING_UNCERTAIN = (
    "No input is uncertain. Give some a spread, under uncertainty in the YAML form or with hra "
    "network uncertainty, or let two experts or more judge a table."
)
STATISTICS = ("mean", "p05", "p50", "p95")
_FEWEST_SAMPLES = 100
# The mean may take this many times the samples.
_MOST_EFFORT = 128
_DOUBTFUL_ERROR = 0.003


@dataclass(frozen=True)
class Summary:
    """`point` is at the stated values. `errors` has the standard error of each statistic."""

    slice: int | None
    point: float
    mean: float
    p05: float
    p50: float
    p95: float
    errors: dict[str, float]


@dataclass(frozen=True, eq=False)
class Uncertainty(Result):
    """`band` has the target at every slice, and `summary` at its own.

    The percentiles are those of `draws`. The mean took `mean_samples` of its own, or none if it is
    exact.
    """

    target: str
    mode: Mode
    samples: int
    seed: int
    summary: Summary
    band: tuple[Summary, ...]
    varied: dict[str, str]
    fixed: tuple[str, ...]
    notes: tuple[str, ...]
    draws: Array = field(repr=False)
    mean_samples: int = 0

    def to_dict(self) -> dict[str, Any]:
        names = ("target", "mode", "samples", "mean_samples", "seed", "varied", "fixed", "notes")
        own = {name: getattr(self, name) for name in names}
        return super().to_dict() | own | vars(self.summary) | {"band": [vars(e) for e in self.band]}


def drawing_notes(sources: Sequence[Source], crossed: Array) -> tuple[str, ...]:
    notes = [f"{s.name} is {s.distribution}." for s in sources if OUTSIDE in s.distribution]
    if wide := [each.name for each in sources if STAND_IN in each.distribution]:
        notes.append(
            f"The error factor of {listing(wide)} would pass a probability of 1, so a wide beta "
            "with the same mean stands in. For a narrower spread, give a range or a sample size."
        )
    if crossed.any():
        notes.append(
            f"In {crossed.mean():.1%} of the draws a table's anchors crossed, and the worse was "
            "raised to the better, which errs toward a higher risk."
        )
    return tuple(notes)


class MonteCarlo(Experiment[Uncertainty]):
    def __init__(self, inputs: Inputs, measure: Measure, samples: int, seed: int) -> None:
        self._sources, self._fixed = stated_sources(inputs)
        if not self._sources:
            raise HraError(NOTHING_UNCERTAIN)
        if samples < _FEWEST_SAMPLES or seed < 0:
            raise HraError(
                f"Percentiles need {_FEWEST_SAMPLES} samples or more, and a seed of 0 or more."
            )
        super().__init__(inputs, measure, samples)
        self._seed, self._response = seed, Response(inputs, measure, self._sources)

    def evaluate(self, block: int) -> Array:
        response = self._response
        points = even_points(self.rows(block), len(response.order.columns), self._seed)[0]
        return np.column_stack(response(response.order.uniforms(points)))

    def outcome(self, values: Array) -> Uncertainty:
        measure, draws = self.measure, values[:, :-1]
        mean = mean_of(self._response, self._seed, _MOST_EFFORT * self.cases)
        statistics, errors = {"mean": mean.values}, {"mean": mean.errors}
        notes = drawing_notes(self._sources, values[:, -1])
        if mean.relative_error > _DOUBTFUL_ERROR:
            notes += (
                f"After {mean.samples:,} draws the mean still has a sampling error of "
                f"{mean.relative_error:.2%}, so it may be more than 1% off. Ask for more samples.",
            )
        for name, level in zip(STATISTICS[1:], (0.05, 0.5, 0.95), strict=True):
            # The share of draws below a percentile is binomial, which gives its error.
            spread = np.sqrt(level * (1 - level) / self.cases)
            low, statistics[name], high = np.quantile(
                draws, [level - spread, level, level + spread], axis=0
            )
            errors[name] = (high - low) / 2
        band = tuple(
            Summary(
                measure.slices[i],
                point,
                errors={name: float(each[i]) for name, each in errors.items()},
                **{name: float(each[i]) for name, each in statistics.items()},
            )
            for i, point in enumerate(measure({})[0].tolist())
        )
        return Uncertainty(
            *measure.query.asked,
            measure.text,
            measure.mode,
            self.cases,
            self._seed,
            band[measure.position],
            band,
            {each.name: each.distribution for each in self._sources},
            tuple(self._fixed),
            notes,
            draws[:, measure.position].copy(),
            mean.samples,
        )
