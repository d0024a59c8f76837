"""Ways to multiply two arrays and sum axes out. Each spares the right one, the larger, a copy."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from operator import methodcaller
from string import ascii_letters

import numpy as np

from networks.engine.ordering import Operand, Scope
from networks.model import Array

Product = Callable[[Array, Array], Array]
Arrangement = Callable[[Array], Array]

# Between two batched operands, BLAS repays its copies from this many products an entry moved.
_DENSE = 4
# On logarithms, a product of up to this many terms holds them all at once.
ALL_TERMS_UP_TO = 1 << 20
_FEW_TERMS, _MANY_TERMS = 60, 4000
_LOWEST, _IN_RANGE = -1e300, -330.0


class Roles:
    """The part that each variable plays in one product."""

    def __init__(self, left: Operand, right: Operand, keep: frozenset[int]) -> None:
        self.left, self.right = left, right
        self.sizes = dict(zip(left.scope + right.scope, left.shape + right.shape, strict=True))
        ours, theirs = left.scope, right.scope
        self.shared = tuple([v for v in theirs if v in ours and v in keep])
        self.summed = tuple([v for v in theirs if v in ours and v not in keep])
        self.from_left = tuple([v for v in ours if v not in theirs and v in keep])
        self.from_right = tuple([v for v in theirs if v not in ours and v in keep])
        # What only one operand holds, and is not kept, is summed before the product.
        self.in_right = tuple([v for v in theirs if v in keep or v in ours])
        self.stacked = self.shared + self.from_left + self.from_right

    def shape(self, scope: Scope) -> tuple[int, ...]:
        return tuple(map(self.sizes.__getitem__, scope))

    def size(self, scope: Scope) -> int:
        return prod(map(self.sizes.__getitem__, scope))

    def arrange(
        self, operand: Operand, *groups: Scope, add: np.ufunc = np.add, merged: bool = False
    ) -> Arrangement:
        """To one axis for each group, and the cases, which may be `merged` into the last group.

        An absent variable counts as of length 1.
        """
        scope, wanted, shape = operand.scope, [], []
        for group in groups:
            length = 1
            for v in group:
                if v in scope:
                    wanted.append(v)
                    length *= self.sizes[v]
            shape.append(length)
        lengths = (*(shape[:-1] if merged else shape), -1)
        return _arrangement(tuple(map(scope.index, wanted)), len(scope), lengths, add)

    def stacks(self, add: np.ufunc = np.add) -> tuple[Arrangement, Arrangement]:
        """As (shared, left, summed) and (shared, summed, right)."""
        return (
            self.arrange(self.left, self.shared, self.from_left, self.summed, add=add),
            self.arrange(self.right, self.shared, self.summed, self.from_right, add=add),
        )

    def runs(self) -> list[Scope]:
        """The right operand's variables, gathered where neighbours play the same part."""
        runs: list[Scope] = []
        parts = [(v in self.shared, v in self.summed) for v in self.in_right]
        for index, v in enumerate(self.in_right):
            if index and parts[index] == parts[index - 1]:
                runs[-1] += (v,)
            else:
                runs.append((v,))
        return runs


@lru_cache(maxsize=8192)
def _arrangement(
    axes: tuple[int, ...], count: int, shape: tuple[int, ...], add: np.ufunc
) -> Arrangement:
    """Of `count` axes, sums out all but these, and puts them in this order and shape."""
    remaining = sorted(axes)
    order = (*map(remaining.index, axes), len(axes))
    if alone := tuple([axis for axis in range(count) if axis not in axes]):
        return lambda array: add.reduce(array, alone).transpose(order).reshape(shape)
    if remaining != list(axes):
        return lambda array: array.transpose(order).reshape(shape)
    return methodcaller("reshape", shape)


def fastest_product(roles: Roles) -> tuple[Product, Scope]:
    """The function, and the order of the variables in its result."""
    if not roles.summed:
        return _broadcast(roles)
    if not roles.left.batched:
        in_place = roles.right.batched and roles.summed in roles.runs()
        return _strided_matrices(roles) if in_place else _stacked_matrices(roles)
    m, k, n = map(roles.size, (roles.from_left, roles.summed, roles.from_right))
    return (
        _matrices_by_case(roles) if m * k * n > _DENSE * (m * k + k * n + m * n) else _einsum(roles)
    )


def _broadcast(
    roles: Roles, times: np.ufunc = np.multiply, add: np.ufunc = np.add
) -> tuple[Product, Scope]:
    groups, scope = [roles.from_left, *roles.runs()], roles.from_left + roles.in_right
    left, right = (roles.arrange(side, *groups, add=add) for side in (roles.left, roles.right))
    shape = (*roles.shape(scope), -1)
    return lambda a, b: times(left(a), right(b), order="C").reshape(shape), scope


def _stacked_matrices(roles: Roles) -> tuple[Product, Scope]:
    left = roles.arrange(roles.left, roles.shared, roles.from_left, roles.summed, merged=True)
    right = roles.arrange(roles.right, roles.shared, roles.summed, roles.from_right, merged=True)
    shape = (*roles.shape(roles.stacked), -1)
    return lambda a, b: (left(a) @ right(b)).reshape(shape), roles.stacked


def _strided_matrices(roles: Roles) -> tuple[Product, Scope]:
    runs = roles.runs()
    last = runs.pop() if runs[-1][0] in roles.from_right else ()
    runs.remove(roles.summed)
    left = roles.arrange(roles.left, *runs, roles.from_left, roles.summed, merged=True)
    right = roles.arrange(roles.right, *runs, roles.summed, last, merged=True)
    scope = sum(runs, ()) + roles.from_left + last
    shape = (*roles.shape(scope), -1)

    def product(a: Array, b: Array) -> Array:
        matrices = np.ascontiguousarray(left(a))
        result: Array = np.matmul(matrices, right(b), order="C")
        return result.reshape(shape)

    return product, scope


def _einsum(roles: Roles) -> tuple[Product, Scope]:
    groups = [roles.from_left, *roles.runs()]
    left, right = roles.arrange(roles.left, *groups), roles.arrange(roles.right, *groups)
    # Such a table is refused before it runs, if it has more axes than there are letters.
    axes = (ascii_letters * len(groups))[: len(groups) + 1]
    kept = "".join(
        a for a, group in zip(axes, [*groups, ()], strict=True) if not {*group} & {*roles.summed}
    )
    formula = f"{axes},{axes}->{kept}"
    scope = tuple(v for v in roles.from_left + roles.in_right if v not in roles.summed)
    shape = (*roles.shape(scope), -1)
    return lambda a, b: np.einsum(formula, left(a), right(b)).reshape(shape), scope


def _matrices_by_case(roles: Roles) -> tuple[Product, Scope]:
    (left, right), shape = roles.stacks(), (*roles.shape(roles.stacked), -1)

    def product(a: Array, b: Array) -> Array:
        first, second = (np.ascontiguousarray(x.transpose(3, 0, 1, 2)) for x in (left(a), right(b)))
        return np.ascontiguousarray((first @ second).transpose(1, 2, 3, 0)).reshape(shape)

    return product, roles.stacked


def product_of_logs(roles: Roles, scope: Scope, add: np.ufunc) -> Product:
    """`add` is np.logaddexp, or np.maximum."""
    if not roles.summed:
        return _broadcast(roles, np.add, add)[0]
    (first, second), shape = roles.stacks(add), (*roles.shape(roles.stacked), -1)
    order, terms = (*map(roles.stacked.index, scope), len(scope)), roles.size(roles.stacked)
    terms *= roles.size(roles.summed)
    if terms < _MANY_TERMS and not roles.right.batched:
        # So small a product costs little but its calls, and is arranged once for the fewest.
        groups = [roles.summed, *((v,) for v in scope)]
        left, right = (roles.arrange(side, *groups, add=add) for side in (roles.left, roles.right))
        return lambda a, b: _reduced(np.add(left(a), right(b), order="C"), add)

    def product(left: Array, right: Array) -> Array:
        a, b = first(left), second(right)
        total: Array
        if add is np.logaddexp and (shifted := _by_matrices(a, b)) is not None:
            total = shifted
        elif terms * b.shape[3] <= ALL_TERMS_UP_TO:
            # With the summed axis first, each pass over it adds whole blocks.
            a, b = a.transpose(2, 0, 1, 3), b.transpose(1, 0, 2, 3)
            total = _reduced(np.add(a[:, :, :, None], b[:, :, None], order="C"), add)
        else:
            total = a[:, :, 0, None] + b[:, None, 0]
            for k in range(1, b.shape[1]):
                total = add(total, a[:, :, k, None] + b[:, None, k])
        return total.reshape(shape).transpose(order)

    return product


def _by_matrices(a: Array, b: Array) -> Array | None:
    """Where both, scaled along the summed axis, are within range, BLAS can do the sums."""
    if a.shape[3] > 1 or a.size * b.shape[2] * b.shape[3] < _MANY_TERMS:
        return None
    scaled, peaks = [], []
    for logs, axis in ((a, 2), (b, 1)):
        peaks.append(logs.max(axis=axis, keepdims=True, initial=_LOWEST))
        scaled.append(logs - peaks[-1])
        if (
            scaled[-1].min() < _IN_RANGE
            and scaled[-1].min(where=logs > -np.inf, initial=0) < _IN_RANGE
        ):
            return None
    sums = np.exp(scaled[0][..., 0]) @ np.exp(scaled[1]).reshape(*b.shape[:2], -1)
    return np.asarray(np.log(sums).reshape(*a.shape[:2], *b.shape[2:]) + peaks[0] + peaks[1])


def _reduced(terms: Array, add: np.ufunc) -> Array:
    if add is np.maximum or terms.size < _FEW_TERMS:
        return np.asarray(add.reduce(terms, 0))
    peak = np.maximum.reduce(terms, 0, initial=_LOWEST)
    terms -= peak
    return np.asarray(np.log(np.add.reduce(np.exp(terms, out=terms), 0)) + peak)
