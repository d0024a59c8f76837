"""Posteriors that keep the barren nodes, those with no finding on or below them, out of the tree.

Findings reach a barren node only through its boundary: the nodes of the tree that are parents of it
or of its barren ancestors. Its table given the boundary is the same in every case, so its posterior
is that constant times the boundary's joint. The tree is then as narrow as the findings allow.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import prod

from networks.engine.plan import PlanBuilder, Tensor
from networks.engine.tree import Tree
from networks.model import reachable
from networks.query import Factors

Boundary = frozenset[int]

# A node with a boundary of more joint states than this stays in the tree.
_WIDEST = 4096
# Planning stays linear: over all boundaries, a table is planned at most this often on average.
_MOST_USES = 8
_ROUNDS = 3
# Every target pays for the smaller part of a joint, so its square is at most this share of it.
_SMALLER_PART = 1 / 12


class Barren:
    """`tables` are by their own variable, parents first."""

    def __init__(
        self, tables: Mapping[int, Tensor], findings: Sequence[Tensor], wanted: Collection[int]
    ) -> None:
        self._tables, self._findings, self._wanted = tables, findings, wanted
        self._sizes = {v: table.operand.shape[-1] for v, table in tables.items()}
        self._core = self._ancestry(finding.scope[0] for finding in findings)
        # By boundary: the targets, and the barren nodes that they descend from, with themselves.
        self.groups: dict[Boundary, tuple[list[int], set[int]]] = {}
        for _ in range(_ROUNDS):
            boundaries = self._boundaries()
            if not (wide := [v for v, boundary in boundaries.items() if boundary is None]):
                self._group(boundaries)
                break
            self._core |= self._ancestry(wide)

    def _ancestry(self, starts: Iterable[int], stop: Collection[int] = ()) -> set[int]:
        return reachable(starts, lambda v: [p for p in self._tables[v].scope if p not in stop])

    def _size(self, variables: Iterable[int]) -> int:
        return prod(map(self._sizes.__getitem__, variables))

    def _boundaries(self) -> dict[int, Boundary | None]:
        """None where it is too wide."""
        boundaries: dict[int, Boundary | None] = {}
        for v, table in self._tables.items():
            if v not in self._core:
                # A wide parent is about to join the tree.
                parts = (
                    (p,) if (above := boundaries.get(p)) is None else above
                    for p in table.scope[:-1]
                )
                boundary = frozenset().union(*parts)
                boundaries[v] = boundary if self._size(boundary) <= _WIDEST else None
        return boundaries

    def _group(self, boundaries: Mapping[int, Boundary | None]) -> None:
        targets: dict[Boundary, list[int]] = defaultdict(list)
        for v in self._wanted:
            if (boundary := boundaries.get(v)) is not None:
                targets[boundary].append(v)
        allowance = _MOST_USES * len(self._tables)
        for boundary, members in targets.items():
            nodes = self._ancestry(members, self._core)
            self.groups[boundary] = members, nodes
            if (allowance := allowance - len(nodes)) < 0:
                self.groups = {}
                return

    def posteriors(self, factors: Factors, stride: int) -> tuple[Tensor, dict[int, Tensor]]:
        """The total, and for each wanted variable a tensor in proportion to its posterior."""
        builder = factors.builder
        tables = [table for v, table in self._tables.items() if v in self._core]
        tree = Tree(
            builder, factors.cut([*tables, *self._findings]), stride=stride, in_proportion=True
        )
        answers = {v: tree.marginal(v) for v in self._wanted if v in self._core}
        for boundary, (members, nodes) in self.groups.items():
            first, second = _in_two(builder, tree.joint_factors(boundary))
            givens = self._given(builder, boundary, members, nodes, stride)
            for v, given in zip(members, givens, strict=True):
                answer = builder.multiply(given, first, frozenset([v, *second.scope]))
                answers[v] = builder.multiply(second, answer, frozenset([v]))
        return tree.root, answers

    def _given(
        self,
        builder: PlanBuilder,
        boundary: Boundary,
        members: list[int],
        nodes: set[int],
        stride: int,
    ) -> list[Tensor]:
        """Each member's table given the boundary."""
        if all(nodes.isdisjoint(self._tables[v].scope[:-1]) for v in members):
            return [self._tables[v] for v in members]
        tables = [self._tables[v] for v in sorted(nodes)]
        if len(members) == 1:
            return [builder.contract(tables, boundary.union(members), stride)]
        return [*map(Tree(builder, tables, boundary, stride, in_proportion=True).marginal, members)]


def _in_two(builder: PlanBuilder, factors: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """A large joint is applied as a larger and a smaller part, and so is never written out."""
    whole = prod(factor.size for factor in factors)
    parts = [builder.one, builder.one]
    for factor in sorted(factors, key=lambda tensor: tensor.size):
        side = int((parts[1].size * factor.size) ** 2 <= _SMALLER_PART * whole)
        parts[side] = builder.multiply(
            parts[side], factor, frozenset(parts[side].scope + factor.scope)
        )
    return parts[0], parts[1]
