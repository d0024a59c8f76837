"""Plans, and the builder that records them without touching a number."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from networks.engine.kernels import Choice, Kernel, kernel_for
from networks.engine.ordering import Operand, Scope, best_path
from networks.engine.products import ALL_TERMS_UP_TO

ONES = "ones"
# What Python spends on holding one array, in entries.
_ARRAY_OVERHEAD = 40
_PRODUCTS_REMEMBERED = 10_000
# A product of logarithms holds about this many working arrays.
LOG_COPIES = 3


class Tensor(NamedTuple):
    """A value that the plan will hold in a slot."""

    slot: int
    operand: Operand

    @property
    def scope(self) -> Scope:
        return self.operand.scope

    @property
    def size(self) -> int:
        return prod(self.operand.shape)

    def renamed(self, scope: Scope) -> "Tensor":
        return Tensor(self.slot, Operand(scope, self.operand.shape, self.operand.batched))


@dataclass(frozen=True)
class Part:
    """The key of an input that is another one with only these states along each axis."""

    whole: Hashable
    states: tuple[tuple[int, ...], ...]


class Operation(NamedTuple):
    """One step of a plan, by its slots. After it the values in `release` are not needed."""

    kernel: Kernel | Choice
    left: int
    right: int
    result: int
    release: tuple[int, ...]


class Output(NamedTuple):
    """A tensor with its axes in the order of `scope`, normalised or else as logarithms.

    A posterior that holds only some states has a flag for each state, in `present`.
    """

    tensor: Tensor
    scope: Scope
    normalise: bool
    present: tuple[bool, ...] = ()


class Reading(NamedTuple):
    """An output's number, its slot, and how to turn its axes, if at all."""

    number: int
    slot: int
    order: tuple[int, ...] | None
    present: tuple[bool, ...]


@dataclass(frozen=True)
class Plan:
    """`shared` steps run once, and `per_case` steps for each chunk of cases.

    Memory is in entries held at the peak: in all, for each case of a chunk, and what logarithms add
    to those. A case reads `case_inputs` entries and writes `case_work`. `readings` are the
    outputs, by their shape and by whether they are normalised.
    """

    inputs: dict[Hashable, Tensor]
    shared: tuple[Operation, ...]
    per_case: tuple[Operation, ...]
    readings: dict[tuple[tuple[int, ...], bool], list[Reading]]
    cost: int
    shared_memory: int
    case_memory: int
    log_memory: int
    case_inputs: int
    case_work: int
    largest: Operand
    largest_per_case: int
    answer_size: int
    maximises: bool


class PlanBuilder:
    """Records products. A product asked for again soon is computed once."""

    def __init__(self) -> None:
        self._inputs: dict[Hashable, Tensor] = {}
        self._steps: list[tuple[Kernel | Choice, int, int, int]] = []
        self._known: dict[tuple[Kernel | Choice, int, int], int] = {}
        self._older: dict[tuple[Kernel | Choice, int, int], int] = {}
        self._patterns: dict[Hashable, tuple[PlanBuilder, list[Tensor]]] = {}
        self.one = self.ones((), ())

    def _next_slot(self) -> int:
        return len(self._inputs) + len(self._steps)

    def input(self, key: Hashable, operand: Operand) -> Tensor:
        if key not in self._inputs:
            self._inputs[key] = Tensor(self._next_slot(), operand)
        return Tensor(self._inputs[key].slot, operand)

    def ones(self, scope: Scope, shape: tuple[int, ...]) -> Tensor:
        return self.input((ONES, shape), Operand(scope, shape, False))

    def multiply(self, left: Tensor, right: Tensor, keep: frozenset[int]) -> Tensor:
        if (left.operand.batched, left.size) > (right.operand.batched, right.size):
            left, right = right, left
        if left.slot == self.one.slot and keep.issuperset(right.scope):
            return right
        kernel = kernel_for(left.operand, right.operand, keep)
        return Tensor(self._step(kernel, left.slot, right.slot), kernel.result)

    def _step(self, kernel: Kernel | Choice, left: int, right: int) -> int:
        key = (kernel, left, right)
        if (slot := self._known.get(key)) is None:
            if (slot := self._older.get(key)) is None:
                slot = self._next_slot()
                self._steps.append((kernel, left, right, slot))
            if len(self._known) >= _PRODUCTS_REMEMBERED:
                self._known, self._older = {}, self._known
            self._known[key] = slot
        return slot

    def forget(self) -> None:
        """A product that is asked for again will be computed again, and need not be held."""
        self._known, self._older = {}, {}

    def alike(
        self,
        purpose: Hashable,
        tensors: Sequence[Tensor],
        build: Callable[["PlanBuilder", list[Tensor]], list[Tensor]],
    ) -> list[Tensor]:
        """What `build` gives. It runs once for a purpose and tensors of these shapes."""
        key = (purpose, *(tensor.operand for tensor in tensors))
        if (pattern := self._patterns.get(key)) is None:
            draft = PlanBuilder()
            given = [draft.input(index, tensor.operand) for index, tensor in enumerate(tensors)]
            pattern = self._patterns[key] = draft, build(draft, given)
        draft, results = pattern
        slots = {
            slot: tensors[name].slot if isinstance(name, int) else self.input(name, operand).slot
            for name, (slot, operand) in draft._inputs.items()
        }
        for kernel, left, right, slot in draft._steps:
            slots[slot] = self._step(kernel, slots[left], slots[right])
        return [Tensor(slots[slot], operand) for slot, operand in results]

    def spread(self, tensor: Tensor, operand: Operand) -> Tensor:
        """The tensor over all of the operand's variables, constant along those that it lacks."""
        if len(tensor.scope) == len(operand.scope):
            return tensor
        ones = self.ones(operand.scope, operand.shape)
        return self.multiply(tensor, ones, frozenset(operand.scope))

    def choose(self, worth: Tensor, present: Tensor, policy: Operand) -> Tensor:
        """`worth` has the policy's variables and one more; `present` ends as the policy does."""
        (sign,) = set(worth.scope) - set(policy.scope)
        order = tuple(map(worth.scope.index, (*policy.scope, sign)))
        # Its working arrays are a few times the size of the worth.
        choice = Choice(order, policy, 3 * worth.size, 8 * worth.size)
        return Tensor(self._step(choice, worth.slot, present.slot), policy)

    def contract(
        self, tensors: Sequence[Tensor], keep: Iterable[int] = (), stride: int = 0
    ) -> Tensor:
        """The product of the tensors, summed over all but `keep`."""
        held = [*tensors, *[self.one] * (2 - len(tensors))]
        for left, right, kept in best_path(tuple(t.operand for t in held), frozenset(keep), stride):
            held.append(self.multiply(held[left], held[right], kept))
        return held[-1]

    def eliminate(self, tensors: Sequence[Tensor], variables: Iterable[int]) -> list[Tensor]:
        """Sum variables out of a product, leaving apart the factors that they do not join."""
        gone = frozenset(variables)
        return self.alike(gone, tensors, lambda draft, given: draft._eliminate(given, gone))

    def _eliminate(self, tensors: Sequence[Tensor], variables: Collection[int]) -> list[Tensor]:
        groups: list[tuple[set[int], list[Tensor]]] = []
        for tensor in tensors:
            joins, members = {v for v in tensor.scope if v in variables}, [tensor]
            for group in [group for group in groups if group[0] & joins]:
                groups.remove(group)
                joins, members = joins | group[0], group[1] + members
            groups.append((joins, members))
        factors = [
            self.contract(members, {v for member in members for v in member.scope} - joins)
            for joins, members in groups
        ]
        # A factor that fits inside another joins it, or the list would grow with every slice.
        merged: list[Tensor] = []
        for factor in sorted(factors, key=lambda tensor: -len(tensor.scope)):
            hosts = [i for i, host in enumerate(merged) if set(factor.scope) <= set(host.scope)]
            if hosts:
                host = merged[hosts[-1]]
                merged[hosts[-1]] = self.multiply(factor, host, frozenset(host.scope))
            else:
                merged.append(factor)
        return merged

    def finish(self, outputs: Sequence[Output], maximise: bool = False) -> Plan:
        """Drop the steps that no output needs, and note where each value is last used."""
        needed = {output.tensor.slot for output in outputs}
        batched = {tensor.slot for tensor in self._inputs.values() if tensor.operand.batched}
        batched.update(step[3] for step in self._steps if step[0].result.batched)

        def needed_steps(per_case: bool) -> tuple[Operation, ...]:
            steps = []
            for kernel, left, right, slot in reversed(self._steps):
                if slot in needed and kernel.result.batched == per_case:
                    release: tuple[int, ...] = ()
                    for source in (left, right):
                        if source not in needed:
                            needed.add(source)
                            if (source in batched) == per_case:
                                release += (source,)
                    steps.append(Operation(kernel, left, right, slot, release))
            return tuple(reversed(steps))

        self.forget()
        per_case, shared = needed_steps(True), needed_steps(False)
        kernels = Counter(step.kernel for step in shared + per_case)
        inputs = {key: tensor for key, tensor in self._inputs.items() if tensor.slot in needed}
        tables = [tensor.size for tensor in inputs.values() if not tensor.operand.batched]
        constants = [kernel.size for kernel in kernels if not kernel.result.batched]
        # Rearranging a constant may copy it, and the peaks count that only for their own results.
        copied = max(tables + (constants if per_case else []), default=0)
        terms = max((k.size * k.terms for k in kernels if isinstance(k, Kernel)), default=0)
        largest = max([0, *tables, *(kernel.size for kernel in kernels)])
        return Plan(
            inputs=inputs,
            shared=shared,
            per_case=per_case,
            readings=_readings(outputs),
            cost=sum(kernel.cost * count for kernel, count in kernels.items()),
            shared_memory=_peak(shared) + copied,
            log_memory=sum(tables) + LOG_COPIES * largest + min(terms, ALL_TERMS_UP_TO),
            case_memory=_peak(per_case),
            case_inputs=sum(tensor.size for tensor in inputs.values() if tensor.operand.batched),
            case_work=sum(k.size * count for k, count in kernels.items() if k.result.batched),
            largest=max(
                (kernel.result for kernel in kernels),
                key=lambda operand: prod(operand.shape),
                default=self.one.operand,
            ),
            largest_per_case=max((k.size for k in kernels if k.result.batched), default=1),
            answer_size=sum(len(output.present) or output.tensor.size for output in outputs),
            maximises=maximise,
        )


def _readings(outputs: Sequence[Output]) -> dict[tuple[tuple[int, ...], bool], list[Reading]]:
    readings: dict[tuple[tuple[int, ...], bool], list[Reading]] = {}
    for number, ((slot, (held, shape, _)), scope, normalise, present) in enumerate(outputs):
        order = None if held == scope else (*map(held.index, scope), len(held))
        shape = shape if order is None else tuple(shape[axis] for axis in order[:-1])
        shape = (len(present),) if present else shape
        readings.setdefault((shape, normalise), []).append(Reading(number, slot, order, present))
    return readings


def _peak(steps: Sequence[Operation]) -> int:
    held: dict[int, int] = {}
    total = peak = 0
    for kernel, left, right, result, release in steps:
        size = held[result] = kernel.size + _ARRAY_OVERHEAD
        total += size
        # Rearranging the operands may copy them.
        peak = max(peak, total + held.get(left, 0) + held.get(right, 0))
        for slot in release:
            total -= held.pop(slot, 0)
    return peak
