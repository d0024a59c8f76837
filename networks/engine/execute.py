"""Runs a plan, in chunks of cases."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from networks.engine.arithmetic import Logarithms, OutOfRangeError, Scaled, Value, Values
from networks.engine.plan import LOG_COPIES, ONES, Operation, Part, Plan
from networks.engine.repeats import Repeats, find_repeats
from networks.model import Array
from networks.stopping import stop_if_asked

Progress = Callable[[int, int], None]

# A chunk's largest table should stay in the processor's cache, and its steps repay their calls.
_CACHED_ENTRIES, _STEP_ENTRIES, _FEWEST_CASES, _MOST_CASES = 600_000, 20_000, 64, 2048
# No one call should take long, so that the work can be stopped.
_MOST_ENTRIES = 8_000_000
_STEPS_BETWEEN_REPORTS = 5000
# Repeated cases are looked for where the work is worth the search, and used if they save enough.
_WORTH_A_SEARCH, _MOST_DISTINCT = 100_000, 0.85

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
            if isinstance(key, Part):
                array = _part(self._arrays[key.whole][..., None], key, shape)[..., 0]
            else:
                array = np.ones(shape) if key == (ONES, shape) else self._arrays[key]
            value = self._loaded[type(how), key] = how.load(array[..., None])
        return value


def _part(array: Array, key: Hashable, shape: tuple[int, ...]) -> Array:
    """What the key takes of an array that has the cases last."""
    if isinstance(key, Part):
        array = array[np.ix_(*key.states)].reshape(*shape, -1)
    return np.ascontiguousarray(array)


def execute(
    plan: Plan,
    tables: Tables,
    inputs: Mapping[Hashable, Array],
    cases: int,
    spare_entries: int,
    before_logs: Callable[[], None],
    progress: Progress | None = None,
) -> list[Array]:
    """The outputs, cases first. Inputs have cases first too, where they are batched.

    A case whose total is zero has NaN for its normalised outputs: the caller checks the total.
    `before_logs` may refuse the memory that logarithms take.
    """
    given = {
        key: inputs[whole]
        for key in plan.inputs
        if (whole := key.whole if isinstance(key, Part) else key) in inputs
    }
    repeats = None
    if cases > 1 and 0 < plan.case_inputs < plan.case_work:
        batched = {key: array for key, array in given.items() if plan.inputs[key].operand.batched}
        width = plan.answer_size + sum(array[0].size for array in batched.values())
        # The distinct cases' inputs and answers are held beside those of all cases.
        room = (spare_entries - plan.case_memory - plan.log_memory) // 2 - 2 * cases
        if cases * plan.case_work > _WORTH_A_SEARCH and room > width:
            most = min(int(cases * _MOST_DISTINCT), room // width)
            repeats = find_repeats([*batched.values()], most, room)
        if repeats:
            given |= {key: array.take(repeats.distinct, axis=0) for key, array in batched.items()}
            spare_entries -= cases + len(repeats.distinct) * (width + 1)
            cases = len(repeats.distinct)
    chunk = _chunk(plan, cases, spare_entries)
    blocks = None
    with np.errstate(divide="ignore", invalid="ignore", under="ignore"):
        if not plan.maximises:
            with suppress(OutOfRangeError):
                blocks = _Run(plan, Scaled(), before_logs, progress).blocks(
                    tables, given, cases, chunk
                )
        if blocks is None:
            before_logs()
            on_logs = Logarithms(plan.maximises)
            blocks = _Run(plan, on_logs, before_logs, progress).blocks(tables, given, cases, chunk)
    return _outputs(plan, blocks, repeats)


def _chunk(plan: Plan, cases: int, spare_entries: int) -> int:
    if cases == 1:
        return 1
    largest = plan.largest_per_case
    repaying = _STEP_ENTRIES * len(plan.per_case) // max(plan.case_work, 1)
    # Inputs are copied, the last chunk's answers are still held, and logarithms may be needed.
    each = plan.case_memory + 2 * plan.case_inputs + plan.answer_size + LOG_COPIES * largest
    most = min(
        max(_CACHED_ENTRIES // largest, repaying, _FEWEST_CASES),
        _MOST_CASES,
        _MOST_ENTRIES // largest,
        (spare_entries - plan.log_memory) // each,
    )
    chunks = -(-cases // max(most, 1))
    return max(1, -(-cases // max(chunks, 1)))


def _outputs(plan: Plan, blocks: Sequence[Array], repeats: Repeats | None) -> list[Array]:
    results: dict[int, Array] = {}
    for block, group in zip(blocks, plan.readings.values(), strict=True):
        whole = block.take(repeats.places, axis=-1) if repeats else block
        cases_first = whole.transpose(0, -1, *range(1, whole.ndim - 1))
        results.update(zip((reading.number for reading in group), cases_first, strict=True))
    return [results[index] for index in range(len(results))]


class _Run:
    def __init__(
        self,
        plan: Plan,
        how: Scaled | Logarithms,
        before_logs: Callable[[], None],
        progress: Progress | None,
    ) -> None:
        self.before_logs = before_logs
        self.plan, self.how, self.progress = plan, how, progress
        self.values: Values = {}
        self.done = self.total = 0

    def blocks(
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
                batched[slot] = array.transpose(*range(1, array.ndim), 0), key, shape
            elif isinstance(key, Logs):
                values[slot] = how.load_logs(array[..., None])
            elif isinstance(key, Part):
                values[slot] = how.load(_part(array[..., None], key, shape))
            else:
                values[slot] = how.load(array[..., None])
        self._run(plan.shared)
        # Outputs of one shape and kind share a block, and are normalised together.
        blocks = [
            np.empty((len(group), *shape, cases)) for (shape, _), group in plan.readings.items()
        ]
        for start in starts:
            for slot, (array, key, shape) in batched.items():
                values[slot] = self.how.load(_part(array[..., start : start + chunk], key, shape))
            self._run(plan.per_case)
            for block, ((shape, normalise), group) in zip(
                blocks, plan.readings.items(), strict=True
            ):
                part = block[..., start : start + chunk]
                read = self.how.proportional if normalise else self.how.logarithms
                for row, (_, slot, order, present) in enumerate(group):
                    array = read(values[slot])
                    if present:
                        part[row] = 0.0
                        part[row, list(present)] = array
                    else:
                        part[row] = array if order is None else array.transpose(order)
                if normalise:
                    part /= part.sum(axis=tuple(range(1, len(shape) + 1)), keepdims=True)
        return blocks

    def _run(self, steps: Sequence[Operation]) -> None:
        for start in range(0, len(steps), _STEPS_BETWEEN_REPORTS):
            stop_if_asked()
            block = steps[start : start + _STEPS_BETWEEN_REPORTS]
            try:
                self.how.run(block, self.values)
            except OutOfRangeError as error:
                self.before_logs()
                self.how = Logarithms(maximise=False)
                for slot, value in self.values.items():
                    self.values[slot] = Logarithms.of(value)
                failed = [step.result for step in block].index(error.slot)
                self.how.run(block[failed:], self.values)
            self.done += len(block)
            if self.progress:
                self.progress(self.done, self.total)
