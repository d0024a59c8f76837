"""The target's mean and percentiles over time, as the uncertain inputs vary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from hra.analyses.protocol import AnalysisParameters, AnyTarget, Row, Smoothing
from hra.analyses.results import (
    MODES,
    MOST_ROWS,
    Result,
    assumed,
    at_any_slice,
    attributes,
    evenly_spaced,
    on_footing,
    quantity,
)
from hra.analyses.variation.experiment import BatchedAnalysis, Experiment, measure_of
from hra.analyses.variation.inputs import Inputs, inputs_of
from hra.analyses.variation.measured import Measured
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Lines, Note, Paragraph, Table
from hra.blocks.wording import rounded
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.model import Array
from networks.query import Mode

_STATISTICS = {"mean": "Mean", "p05": "5th", "p50": "Median", "p95": "95th"}
_LEVELS = {"p05": 0.05, "p50": 0.5, "p95": 0.95}
_FEWEST_SAMPLES, _USUAL_SAMPLES = 100, 2000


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
class Uncertainty(Result, Plotted):
    """`band` has the target at every slice, and `summary` at its own.

    The percentiles are those of `draws`. The mean took `mean_samples` of its own, or none if it is
    exact.

    >>> uncertain = spar_h.set_uncertainty("action", {"worst": {"range": [0.2, 0.8]}})
    >>> band = uncertain.uncertainty("action=fails", samples=200, seed=1)
    >>> figures = band.frame()[["p05", "mean", "p95"]]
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

    _headline = ("target", "summary.mean", "summary.p05", "summary.p95")

    def to_dict(self) -> dict[str, Any]:
        names = ("target", "mode", "samples", "mean_samples", "seed", "varied", "fixed", "notes")
        band = {"band": [vars(summary) for summary in self.band]}
        return super().to_dict() | attributes(self, *names) | vars(self.summary) | band


class MonteCarlo(Experiment[Uncertainty]):
    def __init__(self, inputs: Inputs, measure: Measured, samples: int, seed: int) -> None:
        # The cores load SciPy, which the first screen does without.
        from hra.analyses.variation.response import Response
        from hra.analyses.variation.sources import NOTHING_UNCERTAIN, stated_sources

        self._sources, self._fixed = stated_sources(inputs)
        if not self._sources:
            raise HraError(NOTHING_UNCERTAIN)
        if samples < _FEWEST_SAMPLES or seed < 0:
            raise HraError(
                f"Percentiles need {_FEWEST_SAMPLES} samples or more, and a seed of 0 or more."
            )
        super().__init__(inputs, measure, samples)
        self._seed, self._response = seed, Response(inputs, measure, self._sources)

    def evaluate(self, batch: int) -> Array:
        return self._response.at(self._response.even_design(self.rows(batch), self._seed))

    def outcome(self, values: Array) -> Uncertainty:
        from hra.analyses.variation.mean import Design

        measure, draws = self.measure, values[:, :-1]
        mean = Design(self._response, self._seed).mean(self.cases)
        statistics, errors = {"mean": mean.values}, {"mean": mean.errors}
        notes = (*self._response.notes(values[:, -1]), *mean.notes)
        for name, level in _LEVELS.items():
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
                errors={name: float(error[i]) for name, error in errors.items()},
                **{name: float(value[i]) for name, value in statistics.items()},
            )
            for i, point in enumerate(measure({})[0].tolist())
        )
        return Uncertainty(
            *measure.asked,
            measure.text,
            measure.mode,
            self.cases,
            self._seed,
            band[measure.position],
            band,
            {source.name: source.distribution for source in self._sources},
            tuple(self._fixed),
            notes,
            draws[:, measure.position].copy(),
            mean.samples,
            footing=measure.footing,
        )


def uncertainty(
    network: StatedNetwork,
    target: str,
    evidence: Evidence | None = None,
    samples: int = _USUAL_SAMPLES,
    seed: int = 1,
    slices: int | None = None,
    mode: Mode = "smooth",
    progress: Progress | None = None,
) -> Uncertainty:
    """The target's mean and percentiles at every slice, as the uncertain inputs vary."""
    measure = measure_of(network, target, evidence, slices, mode, over_time=True)
    return MonteCarlo(inputs_of(network), measure, samples, seed).run(progress)


class UncertaintyAnalysis(BatchedAnalysis):
    name = "uncertainty"
    title = "Uncertainty"
    begin = MonteCarlo
    over_time = True
    example = "plant.hra --target sa@9=lost --samples 5000"

    class Parameters(AnalysisParameters):
        samples: Annotated[int, Ask("Samples", "How many draws.")] = _USUAL_SAMPLES
        seed: int = 1
        target: AnyTarget = ""
        mode: Smoothing = "smooth"

    def blocks(self, result: Uncertainty, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: Uncertainty, top: int | None) -> Iterator[Block]:
        (label, text), summary = quantity(result.target, result.footing), result.summary

        def statistics(at_slice: Summary) -> Iterator[str]:
            return (text(getattr(at_slice, name)) for name in _STATISTICS)

        yield from assumed(result.policy)
        drawn = f"{result.samples:,} samples, seed {result.seed}"
        yield Table(
            f"{label}, given {result.given}: {drawn}",
            ("", "As stated", *_STATISTICS.values()),
            [
                ("Value", text(summary.point), *statistics(summary)),
                ("Sampling error", "exact", *(_error(summary.errors[k]) for k in _STATISTICS)),
            ],
        )
        yield Paragraph(
            "Each sample draws the uncertain inputs independently, "
            "and answers the question exactly. "
            "The evidence does not reweigh the draws. A sampling error is one standard error.",
            method=True,
        )
        if len(result.band) > 1:
            title = f"{at_any_slice(result.target)} over time, {MODES[result.mode]}"
            means, points = [e.mean for e in result.band], [e.point for e in result.band]
            series = {"mean": means, "as stated": points}
            yield Lines(title, "Slice", at_any_slice(result.target), series, band=band_of(result))
            rows = [
                (str(e.slice), *statistics(e), _error(max(e.errors.values())))
                for e in map(result.band.__getitem__, evenly_spaced(len(result.band), MOST_ROWS))
            ]
            yield Table(title, ("Slice", *_STATISTICS.values(), "Largest error"), rows)
        varied = list(result.varied.items())
        yield Table("The inputs that varied", ("Input", "Distribution"), varied, labels=2)
        yield Paragraph(f"Held fixed: {', '.join(result.fixed) or 'no input'}.")
        yield from map(Note, result.notes)

    def rows(self, result: Uncertainty) -> Iterator[Row]:
        for summary in result.band:
            errors = {f"{name}_error": error for name, error in summary.errors.items()}
            yield attributes(summary, "slice", "point", *_STATISTICS) | errors


def band_of(result: Uncertainty) -> tuple[str, Sequence[float], Sequence[float]]:
    return "5th to 95th percentile", [e.p05 for e in result.band], [e.p95 for e in result.band]


def _error(value: float) -> str:
    return rounded(value, f"±{value:.2g}")
