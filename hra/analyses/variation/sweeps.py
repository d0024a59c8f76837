"""A result as one input, or two, run through their values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any

import numpy as np

from hra.analyses.results import Result
from hra.analyses.variation.experiment import Experiment, Measure
from hra.analyses.variation.inputs import SMALLEST, Input, Inputs
from hra.base.errors import HraError
from networks.model import Array
from networks.query import Mode

# Two numbers are the ends of a range, and more are the values themselves. None is the usual range.
Values = Sequence[float] | None

_MOST_POINTS = 10_000
# A range that spans this factor is stepped through by ratios.
_WIDE = 100


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """`values` has an axis for each of `inputs`. `stated` are the inputs' own values."""

    target: str
    mode: Mode
    baseline: float
    stated: dict[str, float]
    inputs: dict[str, list[float]]
    values: Array = field(repr=False)

    def rows(self) -> Iterator[dict[str, float]]:
        for point, value in zip(product(*self.inputs.values()), self.values.flat, strict=True):
            yield dict(zip(self.inputs, point, strict=True)) | {"value": float(value)}

    def to_dict(self) -> dict[str, Any]:
        own = {
            name: getattr(self, name) for name in ("target", "mode", "baseline", "stated", "inputs")
        }
        return super().to_dict() | own | {"values": self.values.tolist()}


def checked_values(input_: Input, values: Values) -> list[float]:
    """An anchor's neighbours may move too, so its order among them is checked in each case."""
    given = np.ravel(input_.halved_and_doubled if values is None else values).astype(float).tolist()
    low, high = (SMALLEST, 1) if input_.kind == "anchor" else input_.limits
    if input_.kind == "comparison":
        given = [low if 0.11 <= value < low else value for value in given]
    if len(given) < 2 or len(set(given)) < 2:
        raise HraError(f"{input_.name} needs two different values or more, as LOW:HIGH.")
    if not all(low <= value <= high and value < np.inf for value in given):
        span = f"from {low:.3g} to {high:g}" if input_.kind != "anchor" else "above 0, and up to 1"
        raise HraError(f"{input_.name} can take values {span}. Keep within those.")
    return list(given)


class Sweeping(Experiment[Sweep]):
    def __init__(
        self, inputs: Inputs, measure: Measure, vary: Mapping[str, Values], points: int
    ) -> None:
        if len(vary) not in (1, 2) or not 2 <= points <= _MOST_POINTS:
            raise HraError(f"A sweep varies one input or two, over 2 to {_MOST_POINTS:,} points.")
        self._grid = {}
        for name, values in vary.items():
            given = checked_values(inputs[name], values)
            is_wide = 0 < min(given) * _WIDE <= max(given)
            steps = np.geomspace if is_wide else np.linspace
            self._grid[name] = (
                steps(given[0], given[1], points).tolist() if len(given) == 2 else given
            )
        super().__init__(inputs, measure, prod(map(len, self._grid.values())))

    def evaluate(self, block: int) -> Array:
        indices = np.unravel_index(self.rows(block), [*map(len, self._grid.values())])
        values = {
            n: np.array(own)[i] for (n, own), i in zip(self._grid.items(), indices, strict=True)
        }
        return self.measured(self.inputs.setting(values))

    def outcome(self, values: Array) -> Sweep:
        measure, stated = self.measure, {name: self.inputs[name].value for name in self._grid}
        shaped = values.reshape([*map(len, self._grid.values())])
        baseline = float(measure({})[0, 0])
        return Sweep(
            *measure.query.asked, measure.text, measure.mode, baseline, stated, self._grid, shaped
        )
