"""One step of a plan: multiply two tensors and sum or maximise variables out, or choose.

Every array has its variables' axes first and the batch axis last, of length 1 where it is the
same for all cases.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from math import prod

import numpy as np

from networks.engine.ordering import Operand, Scope, step_cost
from networks.engine.products import Product, Roles, fastest_product, product_of_logs
from networks.model import Array

_ROUNDING = 1e-13
# An operand's shape, and whether it is batched.
_Form = tuple[tuple[int, ...], bool]
_on_logs = lru_cache(maxsize=8192)(product_of_logs)


@dataclass(frozen=True, slots=True, eq=False)
class Kernel:
    """`terms` is the number of products that are added into one entry."""

    multiply: Product
    on_logs: Callable[[np.ufunc], Product]
    result: Operand
    size: int
    terms: int
    cost: int


@dataclass(frozen=True, slots=True, eq=False)
class Choice:
    """From the worth of each option in each situation, to a policy that takes the best.

    Worth comes as gains and losses, on the axis that `order` puts after the options. Among
    options that differ only by rounding, the present one stays, or else the first is taken.
    """

    order: tuple[int, ...]
    result: Operand
    size: int
    cost: int

    def choose(self, worth: Array, present: Array, logs: bool) -> Array:
        worth = worth.transpose(*self.order, -1)[..., 0]
        if logs:
            peak = worth.max(axis=(-2, -1), keepdims=True)
            worth, present = np.exp(worth - np.where(np.isinf(peak), 0, peak)), np.exp(present)
        net, doubt = worth[..., 0] - worth[..., 1], _ROUNDING * worth.sum(axis=-1)
        best = net + doubt >= (net - doubt).max(axis=-1, keepdims=True)
        chosen = (best * (1 + present[..., 0])).argmax(axis=-1)
        policy: Array = np.eye(net.shape[-1])[chosen][..., None]
        return np.log(policy) if logs else policy


@lru_cache(maxsize=8192)
def kernel_for(left: Operand, right: Operand, keep: frozenset[int]) -> Kernel:
    """Products that differ only in the numbers of their variables are worked out once."""
    variables = left.scope + right.scope
    place = variables.index
    alike = _kernel(
        left[1:],
        tuple(map(place, right.scope)),
        right[1:],
        frozenset(map(place, keep.intersection(variables))),
    )
    places, shape, batched = alike.result
    result = Operand(tuple([variables[i] for i in places]), shape, batched)
    return Kernel(alike.multiply, alike.on_logs, result, alike.size, alike.terms, alike.cost)


@lru_cache(maxsize=8192)
def _kernel(first: _Form, places: Scope, second: _Form, keep: frozenset[int]) -> Kernel:
    left, right = Operand(tuple(range(len(first[0]))), *first), Operand(places, *second)
    roles = Roles(left, right, keep)
    multiply, scope = fastest_product(roles)
    size = roles.size(scope)
    moved = size + roles.size(right.scope)
    if left.batched == right.batched:
        moved += roles.size(left.scope)
    return Kernel(
        multiply,
        partial(_on_logs, roles, scope),
        Operand(scope, roles.shape(scope), left.batched or right.batched),
        size,
        prod(roles.sizes.values()) // size,
        step_cost(size * roles.size(roles.summed), moved, left.batched, right.batched),
    )
