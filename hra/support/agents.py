"""A fault's own agent: a correction to the procedure's value, from a short history."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hra.base.records import Record
from hra.evidence.neural import relu, run_dense
from hra.support.process import Process
from networks.model import Array

HISTORY, _FARTHEST = 4, 3.0
# From a history to a correction from −1 to 1.
Agent = Callable[[Array], float]


class Layer(Record):
    weights: tuple[tuple[float, ...], ...]
    bias: tuple[float, ...]


def agent_of(layers: Sequence[Layer]) -> Agent:
    arrays = [{part: np.array(values) for part, values in layer} for layer in layers]
    return lambda seen: float(np.tanh(run_dense(arrays, seen, relu))[0])


def random_agent(seed: int) -> Agent:
    random = np.random.default_rng(seed)
    return lambda _: random.uniform(-1, 1)


class History:
    """The latest readings, each with the settings that led to it."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._rows: deque[tuple[Mapping[str, float], Mapping[str, float]]] = deque(maxlen=HISTORY)

    def add(self, readings: Mapping[str, float], settings: Mapping[str, float]) -> None:
        self._rows.extend([(readings, dict(settings))] * (1 if self._rows else HISTORY))

    def seen_in(self, fault: str) -> Array:
        process, procedure = self._process, self._process.faults[fault]
        rows, reach = [], _reach(process, fault)
        for readings, settings in self._rows:
            seen = [process.variables[n].deviation(readings[n]) for n in procedure.variables]
            setting = settings.get(procedure.control, procedure.value)
            rows.append([*seen, (setting - procedure.value) / reach])
        return np.clip(rows, -_FARTHEST, _FARTHEST).ravel()


def _reach(process: Process, fault: str) -> float:
    procedure = process.faults[fault]
    control = process.controls[procedure.control]
    return max(procedure.value - control.low, control.high - procedure.value)


def corrected(process: Process, fault: str, correction: float) -> float:
    """To three digits, as it is shown."""
    procedure = process.faults[fault]
    value = procedure.value + correction * _reach(process, fault)
    return process.controls[procedure.control].clip(float(f"{value:.3g}"))
