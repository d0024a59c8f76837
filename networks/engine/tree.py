"""A contraction that can run backward, and that follows a change to one of its tensors."""

import heapq
from collections.abc import Iterator, Sequence

from networks.engine.ordering import best_path
from networks.engine.plan import PlanBuilder, Tensor
from networks.model import reachable

_LARGE = 1000


class Tree:
    """The root is linear in every tensor under it, so its derivative with respect to one (that
    tensor's environment) is the product of all the others. A tensor times its environment is
    the joint probability of its variables and the findings.

    Every environment also keeps the variables in `keep`. If `in_proportion` it may lack a factor
    that depends on no others, which is all that a posterior needs.
    """

    def __init__(
        self,
        builder: PlanBuilder,
        tensors: Sequence[Tensor],
        keep: frozenset[int] = frozenset(),
        stride: int = 0,
        in_proportion: bool = False,
    ) -> None:
        self._builder, self._keep = builder, keep
        leaves = [*tensors, *[builder.one] * (2 - len(tensors))]
        self._tensors = dict(enumerate(leaves))
        self._scopes = [keep.union(leaf.scope) for leaf in leaves]
        self._above: dict[int, tuple[int, int]] = {}
        self._below: dict[int, tuple[int, int]] = {}
        operands = tuple(leaf.operand for leaf in leaves)
        for left, right, kept in best_path(operands, keep, stride, in_proportion):
            parent = len(self._scopes)
            self._above[left], self._above[right] = (parent, right), (parent, left)
            self._below[parent] = (left, right)
            self._scopes.append(kept | keep)
        self._environments = {len(self._scopes) - 1: builder.one}
        if in_proportion:
            apart = (index for index, scope in enumerate(self._scopes) if scope == keep)
            self._environments.update(dict.fromkeys(apart, builder.one))
        self._smallest: dict[int, int] = {}
        self._highest: dict[int, int] = {}
        self._part: dict[int, int] = {}

    @property
    def root(self) -> Tensor:
        return self._tensor(len(self._scopes) - 1)

    def _tensor(self, index: int) -> Tensor:
        tensors, waiting = self._tensors, [index]
        while index not in tensors:
            left, right = self._below[waiting[-1]]
            if left in tensors and right in tensors:
                position = waiting.pop()
                tensors[position] = self._builder.multiply(
                    tensors[left], tensors[right], self._scopes[position]
                )
            else:
                waiting.append(right if left in tensors else left)
        return tensors[index]

    def environment(self, index: int) -> Tensor:
        """For the tensor given at `index`. It leaves out variables along which it is constant."""
        way = []
        position = index
        while position not in self._environments:
            way.append(position)
            position = self._above[position][0]
        for position in reversed(way):
            parent, sibling = self._above[position]
            self._environments[position] = self._builder.multiply(
                self._environments[parent], self._tensor(sibling), self._scopes[position]
            )
        return self._environments[index]

    def replace(self, index: int, tensor: Tensor) -> None:
        """Puts in a tensor over no other variables, and forgets only what depended on the old."""
        position = index
        while self._tensors.pop(position, None) and position in self._above:
            position, sibling = self._above[position]
            outdated = [sibling]
            while outdated:
                if self._environments.pop(branch := outdated.pop(), None):
                    outdated += self._below.get(branch, ())
        self._tensors[index] = tensor

    def marginal(self, variable: int) -> Tensor:
        if not self._smallest:
            for index in sorted(range(len(self._scopes)), key=lambda i: self._tensor(i).size):
                for v in self._tensors[index].scope:
                    self._smallest.setdefault(v, index)
        index = self._smallest[variable]
        return self._builder.multiply(
            self._tensor(index), self.environment(index), self._keep | {variable}
        )

    def joint_factors(self, variables: frozenset[int]) -> list[Tensor]:
        """Their joint, in proportion, with one factor for each separate part of the product."""
        if not self._highest:
            self._highest = {v: index for index, scope in enumerate(self._scopes) for v in scope}
            for index in reversed(range(len(self._scopes))):
                is_top = index not in self._above or self._scopes[index] == self._keep
                self._part[index] = index if is_top else self._part[self._above[index][0]]
        parts: dict[int, set[int]] = {}
        for v in sorted(variables):
            parts.setdefault(self._part[self._highest[v]], set()).add(v)
        return [self._joint(frozenset(part)) for part in parts.values()]

    def _joint(self, variables: frozenset[int]) -> Tensor:
        """The products that sum one of the variables out are done again with it kept, up to the
        first that holds them all. Where that makes them large, they get an order of their own."""
        if len(variables) == 1:
            return self.marginal(*variables)
        waiting = sorted({self._highest[v] for v in variables})
        held: dict[int, Tensor] = {}
        redone: set[int] = set()
        while True:
            if (index := heapq.heappop(waiting)) in held:
                continue
            below = self._below.get(index, ())
            if any(child in held for child in below):
                redone.add(index)
                left, right = (held.get(child) or self._tensor(child) for child in below)
                held[index] = self._builder.multiply(left, right, self._scopes[index] | variables)
            else:
                held[index] = self._tensor(index)
            if variables.issubset(held[index].scope):
                break
            heapq.heappush(waiting, self._above[index][0])
        keep, environment = self._keep | variables, self.environment(index)
        if max(tensor.size for tensor in held.values()) <= _LARGE:
            return self._builder.multiply(held[index], environment, keep)
        branches = reachable([index], lambda i: self._below[i] if i in redone else ()) - redone
        return self._builder.contract([*map(self._tensor, sorted(branches)), environment], keep)

    def pairs(self) -> Iterator[tuple[Tensor, Tensor]]:
        """The operands of each product, from the root down."""
        for left, right in reversed(self._below.values()):
            yield self._tensor(left), self._tensor(right)
