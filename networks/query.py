"""The shape of a question: all that a plan depends on, and none of its numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from networks.engine.ordering import Operand, Scope
from networks.engine.plan import Output, PlanBuilder, Tensor
from networks.engine.tree import Tree
from networks.model import Instance, Model, TableKey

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


Numbering = Callable[[Instance], int]


class Factors:
    """A model's tables and a query's findings, as the tensors of one plan."""

    def __init__(self, model: Model, query: Query) -> None:
        self.model, self.query = model, query
        self.builder = PlanBuilder()
        self._answers: dict[Instance, Output] = {}
        self._tables: dict[object, Tensor] = {}

    def table(self, instance: Instance, number: Numbering) -> Tensor:
        key = self.model.table_key(instance)
        # A table and its own variable settle the others, which saves work in every slice.
        place = (key, number(instance))
        if place not in self._tables:
            family = (*self.model.parents_of(instance, self.query.slices), instance)
            shape = self.model.table_of(instance).shape
            operand = Operand(tuple(map(number, family)), shape, key in self.query.batched)
            self._tables[place] = self.builder.input(key, operand)
        return self._tables[place]

    def tensors(self, instances: Sequence[Instance], number: Numbering) -> list[Tensor]:
        """The instances' tables, in order, and then their findings."""
        tensors = [self.table(instance, number) for instance in instances]
        for instance in instances:
            if instance in self.query.observed:
                shape = (len(self.model.nodes[instance.node].states),)
                operand = Operand((number(instance),), shape, instance in self.query.batched)
                tensors.append(self.builder.input(instance, operand))
        return tensors

    def answer(
        self,
        targets: Sequence[Instance],
        instances: Sequence[Instance],
        messages: Sequence[Tensor],
        number: Numbering,
        stride: int = 0,
    ) -> Tensor:
        """Record the targets' outputs from these factors; return the factors' total."""
        tensors = [*self.tensors(instances, number), *messages]
        position = {instance: index for index, instance in enumerate(instances)}
        posteriors = self.query.wanted == "posteriors"
        # A posterior is asked for by its variable, and a derivative by its table's position.
        wanted = tuple(number(target) if posteriors else position[target] for target in targets)

        def build(builder: PlanBuilder, given: list[Tensor]) -> list[Tensor]:
            if posteriors and len(wanted) == 1:
                # One target needs no backward pass.
                joint = builder.contract(given, wanted, stride)
                return [builder.contract([joint]), joint]
            tree = Tree(builder, given, stride=stride)
            if posteriors:
                return [tree.root, *map(tree.marginal, wanted)]
            return [
                tree.root,
                *(builder.spread(tree.environment(i), given[i].operand) for i in wanted),
            ]

        total, *answers = self.builder.alike(wanted, tensors, build)
        for target, asked, tensor in zip(targets, wanted, answers, strict=True):
            scope: Scope = (asked,) if posteriors else tensors[asked].scope
            self._answers[target] = Output(tensor, scope, normalise=posteriors)
        return total

    def outputs(self, total: Tensor) -> list[Output]:
        """The log probability of the findings, and then one output for each target."""
        answers = (self._answers[target] for target in self.query.targets)
        return [Output(total, (), normalise=False), *answers]
