"""The target as one input, or two, run through a range, or the values A:B:C."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Annotated, Any

import numpy as np

from hra.analyses.protocol import AnalysisParameters, AnyTarget, Row, Smoothing, Vary
from hra.analyses.results import (
    MOST_ROWS,
    Result,
    assumed,
    attributes,
    evenly_spaced,
    on_footing,
    quantity,
)
from hra.analyses.variation.experiment import BatchedAnalysis, Experiment, measure_of
from hra.analyses.variation.inputs import Inputs, Values, inputs_of
from hra.analyses.variation.measured import Measured
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Lines, Paragraph, Table
from hra.blocks.wording import counted, formatted
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.model import Array
from networks.query import Mode

_USUAL_POINTS, _MOST_POINTS = 11, 10_000
_MOST_LINES = 6
# A range that spans this factor is stepped through by ratios.
_WIDE = 100


@dataclass(frozen=True, eq=False)
class Sweep(Result, Plotted):
    """`values` has an axis for each of `inputs`. `stated` are the inputs' own values.

    >>> sweep = spar_h.sweep("action=fails", {"action.worst": (0.2, 0.8)}, points=4)
    >>> sweep.frame()["action.worst"].round(9).tolist()
    [0.2, 0.4, 0.6, 0.8]
    """

    target: str
    mode: Mode
    baseline: float
    stated: dict[str, float]
    inputs: dict[str, list[float]]
    values: Array = field(repr=False)

    _headline = ("target", "baseline", "inputs")

    def rows(self) -> Iterator[dict[str, float]]:
        for point, value in zip(product(*self.inputs.values()), self.values.flat, strict=True):
            yield dict(zip(self.inputs, point, strict=True)) | {"value": float(value)}

    def to_dict(self) -> dict[str, Any]:
        asked = attributes(self, "target", "mode", "baseline", "stated", "inputs")
        return super().to_dict() | asked | {"values": self.values.tolist()}


class Sweeping(Experiment[Sweep]):
    def __init__(
        self, inputs: Inputs, measure: Measured, vary: Mapping[str, Values], points: int
    ) -> None:
        if len(vary) not in (1, 2) or not 2 <= points <= _MOST_POINTS:
            raise HraError(f"A sweep varies one input or two, over 2 to {_MOST_POINTS:,} points.")
        self._grid = {}
        for name, values in vary.items():
            stops = inputs[name].checked(values)
            is_wide = 0 < min(stops) * _WIDE <= max(stops)
            steps = np.geomspace if is_wide else np.linspace
            self._grid[name] = (
                steps(stops[0], stops[1], points).tolist() if len(stops) == 2 else stops
            )
        super().__init__(inputs, measure, prod(map(len, self._grid.values())))

    def evaluate(self, batch: int) -> Array:
        indices = np.unravel_index(self.rows(batch), [*map(len, self._grid.values())])
        values = {
            n: np.array(axis)[i] for (n, axis), i in zip(self._grid.items(), indices, strict=True)
        }
        return self.measure(self.inputs.build(self.inputs.setting(values)), len(indices[0]))

    def outcome(self, values: Array) -> Sweep:
        measure, stated = self.measure, {name: self.inputs[name].value for name in self._grid}
        shaped = values.reshape([*map(len, self._grid.values())])
        baseline = float(measure({})[0, 0])
        return Sweep(
            *measure.asked,
            measure.text,
            measure.mode,
            baseline,
            stated,
            self._grid,
            shaped,
            footing=measure.footing,
        )


def sweep(
    network: StatedNetwork,
    target: str,
    vary: Mapping[str, Values],
    evidence: Evidence | None = None,
    points: int = _USUAL_POINTS,
    slices: int | None = None,
    mode: Mode = "smooth",
    progress: Progress | None = None,
) -> Sweep:
    """`vary` gives one input or two their (low, high), their values, or None for the usual."""
    measure = measure_of(network, target, evidence, slices, mode)
    return Sweeping(inputs_of(network), measure, vary, points).run(progress)


class SweepAnalysis(BatchedAnalysis):
    name = "sweep"
    title = "Sweep"
    begin = Sweeping
    example = "plant.hra --target sa@9=lost --vary sa.best=0.01:0.05"

    class Parameters(AnalysisParameters):
        vary: Vary = {}
        points: Annotated[int, Ask("Points", "How many values in a range.")] = _USUAL_POINTS
        target: AnyTarget = ""
        mode: Smoothing = "smooth"

    def blocks(self, result: Sweep, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: Sweep, top: int | None) -> Iterator[Block]:
        (label, text), ((first, x), *others) = (
            quantity(result.target, result.footing),
            result.inputs.items(),
        )
        stated = " and ".join(f"{name} = {value:.4g}" for name, value in result.stated.items())
        subject = "It" if result.footing else f"Given {result.given}, {label}"
        yield Paragraph(f"{subject} is {text(result.baseline)} at {stated}.")
        yield from assumed(result.policy)
        series, title = {label: result.values.tolist()}, f"{label} as {first} varies"
        for second, values in others:
            title += f", for {counted(min(len(values), _MOST_LINES), 'value')} of {second}"
            names = _apart(values)
            series = {
                names[i]: result.values[:, i].tolist()
                for i in evenly_spaced(len(values), _MOST_LINES)
            }
        yield Lines(title, first, label, series, level=result.baseline, x=x, peers=True)
        at = _apart(x)
        rows = [
            (at[i], *(text(line[i]) for line in series.values()))
            for i in evenly_spaced(len(x), MOST_ROWS)
        ]
        yield Table(title, (first, *series), rows)

    def rows(self, result: Sweep) -> Iterator[Row]:
        return result.rows()


def _apart(values: Sequence[float]) -> list[str]:
    """With the digits that it takes to tell them apart."""
    digits = next(n for n in range(4, 18) if len({f"{v:.{n}g}" for v in values}) == len({*values}))
    return [formatted(value, f".{digits}g") for value in values]
