"""How far a probability moves with each comparison, weight, R, anchor and prior."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.analyses.results import Result
from hra.analyses.variation.experiment import Measure
from hra.analyses.variation.inputs import Input, Inputs, Kind
from hra.model.query import Query
from networks.engine.execute import Progress
from networks.model import Array, TableKey
from networks.sensitivity import TargetSensitivity

_STEP = 1e-6
_INPUTS_AT_ONCE = 64


@dataclass(frozen=True)
class InputSwing:
    """The target is `at_low` and `at_high` when the input is `low` and `high`."""

    input: str
    kind: Kind
    value: float
    derivative: float
    low: float
    high: float
    at_low: float
    at_high: float


@dataclass(frozen=True, eq=False)
class InputSensitivity(Result):
    """`inputs` go by how far the target moves as each is halved and doubled."""

    target: str
    baseline: float
    inputs: tuple[InputSwing, ...]

    def __getitem__(self, name: str) -> InputSwing:
        return {each.input: each for each in self.inputs}[name]

    def to_dict(self) -> dict[str, Any]:
        own = {"target": self.target, "baseline": self.baseline}
        return super().to_dict() | own | {"inputs": [vars(each) for each in self.inputs]}


def input_sensitivity(
    inputs: Inputs, query: Query, target: str, progress: Progress | None
) -> InputSensitivity:
    instance, state, target = query.names.target(target)
    found = TargetSensitivity(query.engine, query.observed, instance, state, query.slices)
    slopes, measure = found.slopes(), Measure(query, target, "smooth")
    every, swings = [*inputs.by_name.values(), *inputs.priors()], []
    for start in range(0, len(every), _INPUTS_AT_ONCE):
        if progress:
            progress(start, len(every))
        some = every[start : start + _INPUTS_AT_ONCE]
        ends = measure(_one_at_a_time(inputs, some), 2 * len(some)).reshape(-1, 2).tolist()
        for each, (at_low, at_high) in zip(some, ends, strict=True):
            derivative = _derivative(inputs, each, slopes)
            low, high = each.halved_and_doubled
            swings.append(
                InputSwing(each.name, each.kind, each.value, derivative, low, high, at_low, at_high)
            )
    swings.sort(key=lambda each: -np.ptp([each.at_low, found.baseline, each.at_high]))
    return InputSensitivity(*query.asked, target, found.baseline, tuple(swings))


def _one_at_a_time(inputs: Inputs, some: list[Input]) -> dict[TableKey, Array]:
    """Two cases for each input, in which it alone is halved and doubled."""
    stated = {(each.node, each.which): inputs.stated(each) for each in inputs.tables.values()}
    tables: dict[TableKey, Array] = {}
    for index, each in enumerate(some):
        changes = inputs.setting({each.name: np.array(each.halved_and_doubled)})
        for key, pair in inputs.build(changes).items():
            if key not in tables:
                tables[key] = np.repeat(stated[key][None], 2 * len(some), axis=0)
            tables[key][2 * index : 2 * index + 2] = pair
    return tables


def _derivative(inputs: Inputs, input_: Input, slopes: dict[TableKey, Array]) -> float:
    """By the chain rule. The network's part is exact; the recipe's is a central difference."""
    value, (lowest, highest) = input_.value, input_.limits
    step = _STEP * (value if input_.kind in ("anchor", "variance") else 1)
    if input_.kind == "comparison":
        # The eigenvector is smooth past the ends of the scale.
        lowest, highest = 0, np.inf
    low, high = max(value - step, lowest), min(value + step, highest)
    tables = inputs.build(inputs.setting({input_.name: np.array([low, high])}))
    change = sum(
        float((slopes.get(key, 0.0) * (pair[1] - pair[0])).sum()) for key, pair in tables.items()
    )
    return change / (high - low) if high > low else 0.0
