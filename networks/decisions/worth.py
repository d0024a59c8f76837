"""Expected utility as one contraction, and the plans that improve and describe policies.

A chain of two-state variables runs through the utilities. It steps from 0 to 1 at exactly one of
them and takes that one's value, so the contraction is the sum of their expectations. Gains and
losses stay apart, along a last variable, since the engine holds no negative number.
"""

from collections.abc import Hashable, Mapping

import numpy as np

from networks.decisions.memory import Graph, Parents
from networks.engine.ordering import Operand
from networks.engine.plan import Output, Plan, Tensor
from networks.engine.tree import Tree
from networks.inference import Findings
from networks.model import Array, Instance, Model, TableKey
from networks.query import Factors, Query
from networks.unrolled import Variables

GAINS, LOSSES, PROBABILITY = range(3)


def policy_key(decision: Instance) -> Hashable:
    return "policy", decision


class Worth:
    """Plans one contraction. Each decision in `parents` takes its policy as an input.

    With `parts` 3 the last variable holds the probability too.
    """

    def __init__(
        self,
        model: Model,
        slices: int,
        findings: Findings,
        weights: Mapping[Instance, float],
        parents: Parents,
        parts: int,
        batched: frozenset[TableKey] = frozenset(),
    ) -> None:
        self._model, self._parents, self._parts = model, parents, parts
        self.number = number = Variables(model, slices)
        factors = Factors(model, Query(slices, frozenset(findings), (), batched=batched))
        self._builder = factors.builder
        self.inputs: dict[Hashable, Array] = dict(findings.items())
        utilities = [
            utility
            for utility in model.in_time_order(slices, model.utilities)
            if utility in weights
        ]
        families = {utility: model.parents_of(utility, slices) for utility in utilities}
        needed = [p for group in (*families.values(), *parents.values()) for p in group]
        chance = [
            node for node in number.ancestry([*needed, *parents, *findings]) if node not in parents
        ]
        self._policies = {
            decision: self._builder.input(policy_key(decision), self._family(decision))
            for decision in parents
        }
        self._links: dict[Instance, Tensor] = {}
        self._passes: dict[Instance, Tensor] = {}
        chain: tuple[int, ...] = ()
        for utility in utilities:
            chain = (*chain[-1:], number(utility))
            values = weights[utility] * model.table_of(utility)
            self._add_link(utility, tuple(map(number, families[utility])), chain, values)
        # Without utilities there is no chain, and only the probability is left.
        end = np.array([[0, 0, 1], [1, 1, 0]] if utilities else [0, 0, 1], float)[..., :parts]
        tensors = [
            *self._policies.values(),
            *self._links.values(),
            self._input("end", (*chain[-1:], number.spare), end),
            *factors.tensors(chance, number),
        ]
        self._position = {instance: i for i, instance in enumerate([*self._policies, *self._links])}
        self._tree = Tree(self._builder, tensors, frozenset([number.spare]), number.stride)

    def _input(self, key: Hashable, scope: tuple[int, ...], array: Array) -> Tensor:
        self.inputs[key] = array
        return self._builder.input(key, Operand(scope, array.shape, False))

    def _family(self, decision: Instance) -> Operand:
        family = (*self._parents[decision], decision)
        return Operand(tuple(map(self.number, family)), tuple(map(self._model.size, family)), False)

    def _add_link(
        self, utility: Instance, parents: tuple[int, ...], chain: tuple[int, ...], values: Array
    ) -> None:
        link = np.zeros((*values.shape, self._parts, 2, 2)) + np.eye(2)
        link[..., GAINS, 0, 1], link[..., LOSSES, 0, 1] = values.clip(0), (-values).clip(0)
        # The first link starts from 0.
        start = slice(None) if len(chain) == 2 else 0
        scope = (*parents, self.number.spare, *chain)
        self._links[utility] = self._input(("link", utility), scope, link[..., start, :])
        self._passes[utility] = self._input(("pass", len(chain)), chain, np.eye(2)[start])

    def _of_options(self, decision: Instance) -> tuple[Tensor, tuple[int, ...]]:
        scope, shape, _ = self._family(decision)
        whole = Operand((*scope, self.number.spare), (*shape, self._parts), False)
        environment = self._tree.environment(self._position[decision])
        return self._builder.spread(environment, whole), whole.scope

    def improving(self, graph: Graph, afresh: bool) -> Plan:
        """Chooses anew for each decision, from the last to the first, and outputs the policies.

        `afresh` starts from random choices, and needs no policy as an input.
        """
        tree, builder, present = self._tree, self._builder, dict(self._policies)
        for decision in present if afresh else ():
            options = self._model.size(decision)
            present[decision] = builder.ones((self.number(decision),), (options,))
            tree.replace(self._position[decision], present[decision])
        # A utility joins only once a decision moves it, or a large one would drown small ones.
        for utility, tensor in self._passes.items():
            tree.replace(self._position[utility], tensor)
        reached: set[Instance] = set()
        for decision in reversed(self._parents):
            for utility in sorted(
                graph.utilities.intersection(graph.spread(decision, reached)), key=self.number
            ):
                tree.replace(self._position[utility], self._links[utility])
            worth, _ = self._of_options(decision)
            present[decision] = builder.choose(worth, present[decision], self._family(decision))
            tree.replace(self._position[decision], present[decision])
        return builder.finish([Output(t, t.scope, normalise=True) for t in present.values()])

    def describing(self, options: bool) -> Plan:
        """Outputs the parts of the total, and then those of each option in each situation."""
        outputs = [Output(self._tree.root, (self.number.spare,), normalise=True)]
        if options:
            outputs += [Output(*self._of_options(d), normalise=True) for d in self._parents]
        return self._builder.finish(outputs)


def expected(parts: Array) -> Array:
    """NaN where the situation cannot arise."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((parts[..., GAINS] - parts[..., LOSSES]) / parts[..., PROBABILITY])
