"""The shape of a question: all that a plan depends on, and none of its numbers."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from networks.engine.ordering import Operand
from networks.engine.plan import Output, Part, PlanBuilder, Tensor
from networks.engine.tree import Tree
from networks.model import Instance, Model, TableKey
from networks.possible import Possible

Mode = Literal["smooth", "filter"]


@dataclass(frozen=True)
class Query:
    """`wanted` is each target's posterior, or else the derivative of the probability of the
    findings with respect to its table. `batched` are the inputs that differ between cases."""

    slices: int
    observed: frozenset[Instance]
    targets: tuple[Instance, ...]
    mode: Mode = "smooth"
    wanted: Literal["posteriors", "derivatives"] = "posteriors"
    batched: frozenset[Instance | TableKey] = frozenset()
    # Planning may stop at a table with more entries, since such a plan is never run.
    most_entries: float = math.inf
    # Whether the plan will run on the model's own entries, and so may rely on their zeros.
    own_tables: bool = False
    # Findings that are 1 for one state and 0 for the others, in every case.
    certain: frozenset[Instance] = frozenset()


Numbering = Callable[[Instance], int]


class Factors:
    """A model's tables and a query's findings, as the tensors of one plan.

    An instance in `possible` has only those states.
    """

    def __init__(self, model: Model, query: Query, possible: Possible | None = None) -> None:
        self.model, self.query, self._possible = model, query, possible or {}
        self.builder = PlanBuilder()
        self._answers: dict[Instance, Output] = {}
        self._tables: dict[object, Tensor] = {}
        self._certain: dict[int, Tensor] = {}

    def table(self, instance: Instance, number: Numbering) -> Tensor:
        key = self.model.table_key(instance)
        # A table and its own variable settle the others, which saves work in every slice.
        place = (key, number(instance))
        if place not in self._tables:
            family = (*self.model.parents_of(instance, self.query.slices), instance)
            shape = self.model.table_of(instance).shape
            self._tables[place] = self._input(key, family, shape, number)
        return self._tables[place]

    def _input(
        self, key: Hashable, family: Sequence[Instance], shape: tuple[int, ...], number: Numbering
    ) -> Tensor:
        batched = key in self.query.batched
        if self._possible and any(member in self._possible for member in family):
            states = tuple(
                self._possible.get(member) or tuple(range(size))
                for member, size in zip(family, shape, strict=True)
            )
            # A parent with one state left needs no axis, and then ties nothing together.
            axes = [i for i, left in enumerate(states) if len(left) > 1 or i == len(states) - 1]
            family, shape = [family[i] for i in axes], tuple(len(states[i]) for i in axes)
            key = Part(key, states)
        return self.builder.input(key, Operand(tuple(map(number, family)), shape, batched))

    def tensors(self, instances: Sequence[Instance], number: Numbering) -> list[Tensor]:
        """The instances' tables, in order, and then their findings."""
        tensors = [self.table(instance, number) for instance in instances]
        for instance in instances:
            if instance in self.query.observed:
                shape = (len(self.model.nodes[instance.node].states),)
                tensors.append(self._input(instance, (instance,), shape, number))
                if instance in self.query.certain:
                    self._certain[number(instance)] = tensors[-1]
        return tensors

    def cut(self, tensors: list[Tensor]) -> list[Tensor]:
        """With each table taken at the states of its certain parents, which then join nothing."""
        if not self._certain:
            return tensors
        cut = []
        for tensor in tensors:
            for parent in tensor.scope[:-1]:
                if finding := self._certain.get(parent):
                    others = frozenset(tensor.scope) - {parent}
                    tensor = self.builder.multiply(tensor, finding, others)
            cut.append(tensor)
        return cut

    def answer(
        self,
        targets: Sequence[Instance],
        instances: Sequence[Instance],
        messages: Sequence[Tensor],
        number: Numbering,
        stride: int = 0,
    ) -> Tensor:
        """Record the targets' outputs from these factors; return the factors' total."""
        tensors = [*self.cut(self.tensors(instances, number)), *messages]
        position = {instance: index for index, instance in enumerate(instances)}
        posteriors = self.query.wanted == "posteriors"
        # A posterior is asked for by its variable, and a derivative by its table's position.
        wanted = tuple(number(target) if posteriors else position[target] for target in targets)

        def build(builder: PlanBuilder, given: list[Tensor]) -> list[Tensor]:
            if posteriors and len(wanted) == 1:
                # One target needs no backward pass.
                joint = builder.contract(given, wanted, stride)
                return [builder.contract([joint]), joint]
            tree = Tree(builder, given, stride=stride, in_proportion=posteriors)
            if posteriors:
                return [tree.root, *map(tree.marginal, wanted)]
            return [
                tree.root,
                *(builder.spread(tree.environment(i), given[i].operand) for i in wanted),
            ]

        total, *answers = self.builder.alike(wanted, tensors, build)
        for target, asked, tensor in zip(targets, wanted, answers, strict=True):
            if posteriors:
                self.posterior(target, tensor)
            else:
                self._answers[target] = Output(tensor, tensors[asked].scope, normalise=False)
        return total

    def posterior(self, target: Instance, tensor: Tensor) -> None:
        """Record the target's output, from a tensor over its variable alone."""
        present: tuple[bool, ...] = ()
        if states := self._possible.get(target):
            present = tuple(state in states for state in range(self.model.size(target)))
        self._answers[target] = Output(tensor, tensor.scope, True, present)

    def outputs(self, total: Tensor) -> list[Output]:
        """The log probability of the findings, and then one output for each target."""
        answers = (self._answers[target] for target in self.query.targets)
        return [Output(total, (), normalise=False), *answers]
