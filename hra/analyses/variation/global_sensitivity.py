"""What Sobol indices and Morris screening share. SALib samples and analyses for both."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from hra.analyses.protocol import AnalysisParameters, AnyTarget, Row, Smoothing, Vary
from hra.analyses.results import MOST_RANKED, Result, assumed, on_footing, quantity
from hra.analyses.variation.experiment import BatchedAnalysis, Experiment
from hra.analyses.variation.inputs import Inputs, Values
from hra.analyses.variation.measured import Measured
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Note, Paragraph, Spans, Table
from hra.blocks.wording import fixed
from networks.model import Array
from networks.query import Mode

if TYPE_CHECKING:
    from hra.analyses.variation.sources import Source

Indices = dict[str, float | None]

_FEWEST_SAMPLES = 4
_MOST_DIMENSIONS = 5000


@dataclass(frozen=True, eq=False)
class GlobalSensitivity(Result, Plotted):
    """`indices[input]` has `total` and `first` for Sobol, and `mu_star`, `mu` and `sigma` for
    Morris. An `_error` is half of a 95% interval. The inputs that matter most come first.

    >>> ranges = {"action.worst": (0.2, 0.8), "stress.r": (1, 3)}
    >>> indices = spar_h.global_sensitivity("action=fails", vary=ranges, samples=64)
    >>> sorted(indices.frame()["input"])
    ['action.worst', 'stress.r']
    """

    target: str
    mode: Mode
    method: str
    samples: int
    evaluations: int
    seed: int
    indices: dict[str, Indices]
    varied: dict[str, str]
    notes: tuple[str, ...]

    _headline = ("target", "method", "indices")

    def to_dict(self) -> dict[str, Any]:
        further = {k: v for k, v in vars(self).items() if k not in Result.__dataclass_fields__}
        return super().to_dict() | further


class GlobalExperiment(Experiment[GlobalSensitivity]):
    """An input with several dimensions, such as a table's weights, is one of SALib's groups."""

    method: ClassVar[str]
    usual_samples: ClassVar[int]
    samples_needed = f"{_FEWEST_SAMPLES} or more"
    # The evaluations of a sample, beyond one for each input.
    further_evaluations: ClassVar[int]
    # Our names for SALib's. The first ranks the inputs.
    index_names: ClassVar[dict[str, str]]

    def __init__(
        self, inputs: Inputs, measure: Measured, vary: Mapping[str, Values], samples: int, seed: int
    ) -> None:
        # The cores load SciPy, which the first screen does without.
        from hra.analyses.variation.response import Response
        from hra.analyses.variation.sources import NOTHING_UNCERTAIN, ranged_sources, stated_sources

        ranges = {name: inputs[name].checked(values) for name, values in vary.items()}
        ends = {name: (min(values), max(values)) for name, values in ranges.items()}
        self.sources = ranged_sources(inputs, ends) or stated_sources(inputs)[0]
        if not self.sources:
            raise HraError(f"{NOTHING_UNCERTAIN} Or give ranges with `vary`.")
        self.samples, self.seed = samples, seed
        if not self.can_use(samples) or seed < 0:
            raise HraError(f"Give {self.samples_needed} as the samples, and a seed of 0 or more.")
        dimensions = sum(source.dimensions for source in self.sources)
        if dimensions > _MOST_DIMENSIONS:
            raise HraError(
                f"The uncertain inputs have {dimensions:,} dimensions, "
                f"and the limit is {_MOST_DIMENSIONS:,}. Name fewer with `vary`."
            )
        cases = samples * (len(self.sources) + self.further_evaluations)
        super().__init__(inputs, measure, cases, dimensions)
        self.response = Response(inputs, measure, self.sources)

    def can_use(self, samples: int) -> bool:
        return samples >= _FEWEST_SAMPLES

    @abstractmethod
    def indices(self, results: Array, scale: float, seed: int) -> dict[str, Indices]:
        """For each input. The results have been divided by `scale`."""

    @cached_property
    def owners(self) -> "list[Source]":
        """Of each column of the design."""
        return [self.response.owners[column] for column in self.response.order.columns]

    @cached_property
    def problem(self) -> dict[str, Any]:
        groups = [source.name for source in self.owners]
        return {
            "num_vars": len(groups),
            "names": [f"x{i}" for i in range(len(groups))],
            "bounds": [[0, 1]] * len(groups),
            "groups": groups if len(set(groups)) < len(groups) else None,
        }

    def by_input(self, analysed: Mapping[str, Array]) -> dict[str, Indices]:
        """From what SALib gives."""
        indices: dict[str, Indices] = {source.name: {} for source in self.owners}
        for ours, theirs in self.index_names.items():
            values = np.ma.filled(analysed[theirs], np.nan)
            for name, value in zip(indices, values, strict=True):
                indices[name][ours] = float(value) if np.isfinite(value) else None
        return indices

    def outcome(self, values: Array) -> GlobalSensitivity:
        scale = float(np.abs(values[:, 0]).max())
        if np.ptp(values[:, 0]) <= 1e-12 * scale:
            raise HraError(f"{self.measure.text} does not move with these inputs. Vary others.")
        # The square of a very small result would be 0, and SALib takes a seed of 0 for none.
        indices = self.indices(values[:, 0] / scale, scale, self.seed + 1)
        return GlobalSensitivity(
            *self.measure.asked,
            self.measure.text,
            self.measure.mode,
            self.method,
            self.samples,
            self.cases,
            self.seed,
            dict(sorted(indices.items(), key=lambda item: -_leading(item[1]))),
            {source.name: source.distribution for source in self.sources},
            self.response.notes(values[:, -1]),
            footing=self.measure.footing,
        )


class GlobalAnalysis(BatchedAnalysis):
    top = 15
    example = "plant.hra --target sa@9=lost"
    # The headings of the indices, and a sentence on what they mean.
    headings: ClassVar[tuple[str, ...]]
    meaning: ClassVar[str]

    class Parameters(AnalysisParameters):
        vary: Annotated[Vary, Ask(empty="the uncertain inputs")] = {}
        samples: int
        seed: int = 1
        target: AnyTarget = ""
        mode: Smoothing = "smooth"

    def cell(self, index: float | None) -> str:
        return fixed(index)

    def blocks(self, result: GlobalSensitivity, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: GlobalSensitivity, top: int | None) -> Iterator[Block]:
        ranked = list(result.indices.items())[: top or MOST_RANKED]
        yield Paragraph(
            f"{quantity(result.target, result.footing)[0]}, given {result.given}: "
            f"{result.samples:,} samples, {result.evaluations:,} evaluations, seed {result.seed}."
        )
        yield from assumed(result.policy)
        error = "± is half of a 95% interval of the sampling error."
        yield Paragraph(f"{self.meaning} {error}", method=True)
        bars = [(name, 0, max(_leading(indices), 0)) for name, indices in ranked]
        yield Spans(self.title, self.headings[0], bars, plain=True)
        rows = [(name, result.varied[name], *map(self.cell, i.values())) for name, i in ranked]
        caption = f"{self.title} ({len(rows)} of {len(result.indices)})"
        yield Table(caption, ("Input", "Distribution", *self.headings), rows, labels=2)
        yield from map(Note, result.notes)

    def rows(self, result: GlobalSensitivity) -> Iterator[Row]:
        return ({"input": name, **indices} for name, indices in result.indices.items())


def _leading(indices: Indices) -> float:
    return next(iter(indices.values())) or 0
