"""Runs a plan, in chunks of cases."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from networks.engine.arithmetic import Logarithms, OutOfRangeError, Scaled, Value, Values
from networks.engine.plan import ONES, Operation, Plan
from networks.model import Array

Progress = Callable[[int, int], None]

# A chunk's largest table should stay in the processor's cache, and still repay each call.
_CACHED_ENTRIES, _FEWEST_CASES, _MOST_CASES = 150_000, 32, 2048
_STEPS_BETWEEN_REPORTS = 5000

# Once glibc has freed a block this large, it reuses smaller ones and stops mapping each afresh.
np.empty(4_000_000)


@dataclass(frozen=True)
class Logs:
    """The key of an input that is given as logarithms, of at most 0."""

    number: int


class Tables:
    """A model's arrays, each measured once."""

    def __init__(self, arrays: Mapping[Hashable, Array]) -> None:
        self._arrays = arrays
        self._loaded: dict[tuple[type, Hashable], Value] = {}

    def load(self, key: Hashable, shape: tuple[int, ...], how: Scaled | Logarithms) -> Value:
        if (value := self._loaded.get((type(how), key))) is None:
            array = np.ones(shape) if key == (ONES, shape) else self._arrays[key]
            value = self._loaded[type(how), key] = how.load(array[..., None])
        return value


def execute(
    plan: Plan,
    tables: Tables,
    inputs: Mapping[Hashable, Array],
    cases: int,
    spare_entries: int,
    progress: Progress | None = None,
) -> list[Array]:
    """The outputs, cases first. Inputs have cases first too, where they are batched.

    A case whose total is zero has NaN for its normalised outputs: the caller checks the total.
    """
    chunk = min(max(_CACHED_ENTRIES // plan.largest_per_case, _FEWEST_CASES), _MOST_CASES)
    chunk = max(1, min(chunk, spare_entries // max(plan.case_memory, 1)))
    with np.errstate(divide="ignore", invalid="ignore", under="ignore"):
        if not plan.maximises:
            with suppress(OutOfRangeError):
                return _Run(plan, Scaled(), progress).outputs(tables, inputs, cases, chunk)
        on_logs = Logarithms(plan.maximises)
        return _Run(plan, on_logs, progress).outputs(tables, inputs, cases, chunk)


class _Run:
    def __init__(self, plan: Plan, how: Scaled | Logarithms, progress: Progress | None) -> None:
        self.plan, self.how, self.progress = plan, how, progress
        self.values: Values = {}
        self.done = self.total = 0

    def outputs(
        self, tables: Tables, inputs: Mapping[Hashable, Array], cases: int, chunk: int
    ) -> list[Array]:
        plan, how, values = self.plan, self.how, self.values
        starts = range(0, cases, chunk)
        self.total = len(plan.shared) + len(starts) * len(plan.per_case)
        batched = {}
        for key, (slot, (_, shape, is_batched)) in plan.inputs.items():
            array = inputs.get(key)
            if array is None:
                values[slot] = tables.load(key, shape, how)
            elif is_batched:
                batched[slot] = array.transpose(*range(1, array.ndim), 0)
            elif isinstance(key, Logs):
                values[slot] = how.load_logs(array[..., None])
            else:
                values[slot] = how.load(array[..., None])
        self._run(plan.shared)
        # Outputs of one shape and kind share a block, and are normalised together.
        blocks = [
            np.empty((len(group), *shape, cases)) for (shape, _), group in plan.readings.items()
        ]
        for start in starts:
            for slot, array in batched.items():
                values[slot] = self.how.load(
                    np.ascontiguousarray(array[..., start : start + chunk])
                )
            self._run(plan.per_case)
            for block, ((shape, normalise), group) in zip(
                blocks, plan.readings.items(), strict=True
            ):
                part = block[..., start : start + chunk]
                read = self.how.proportional if normalise else self.how.logarithms
                for row, (_, slot, order) in enumerate(group):
                    array = read(values[slot])
                    part[row] = array if order is None else array.transpose(order)
                if normalise:
                    part /= part.sum(axis=tuple(range(1, len(shape) + 1)), keepdims=True)
        results: dict[int, Array] = {}
        for block, group in zip(blocks, plan.readings.values(), strict=True):
            cases_first = block.transpose(0, -1, *range(1, block.ndim - 1))
            results.update(zip((index for index, _, _ in group), cases_first, strict=True))
        return [results[index] for index in range(len(results))]

    def _run(self, steps: Sequence[Operation]) -> None:
        for start in range(0, len(steps), _STEPS_BETWEEN_REPORTS):
            block = steps[start : start + _STEPS_BETWEEN_REPORTS]
            try:
                self.how.run(block, self.values)
            except OutOfRangeError as error:
                self.how = Logarithms(maximise=False)
                self.values.update({k: Logarithms.of(v) for k, v in self.values.items()})
                failed = [step.result for step in block].index(error.slot)
                self.how.run(block[failed:], self.values)
            self.done += len(block)
            if self.progress:
                self.progress(self.done, self.total)
