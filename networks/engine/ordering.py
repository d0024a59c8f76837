"""Which tensors to multiply first. Several heuristics propose, and the cheapest wins."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import prod
from typing import NamedTuple

from networks.engine.best_pairs import best_pairs

Scope = tuple[int, ...]
Pairs = list[tuple[int, int]]
# Two operands to multiply, and the variables to keep. The result is numbered next.
Pairing = tuple[int, int, frozenset[int]]

# Costs are in multiplications; calling NumPy at all is worth about this many.
STEP_OVERHEAD = 3000
TYPICAL_CHUNK = 256
_EXHAUSTIVE_UP_TO = 10
_WORTH_A_SEARCH, _HOPELESS = 1.5, 10**12
# A dear contraction is worth more tries at an order, each costing about this much an operand.
_RETRY_COST, _MOST_RETRIES, _RETRY_OPERANDS = 300_000, 24, 20_000


class Operand(NamedTuple):
    scope: Scope
    shape: tuple[int, ...]
    batched: bool


def step_cost(joint: int, moved: int, left_batched: bool, right_batched: bool) -> int:
    """`joint` multiplications and `moved` entries read or written, for each case."""
    # With at most one batched side the step is a matrix product, which BLAS does far faster.
    work = (joint if left_batched and right_batched else joint // 8) + moved
    return STEP_OVERHEAD + work * (TYPICAL_CHUNK if left_batched or right_batched else 1)


@lru_cache(maxsize=1024)
def best_path(
    operands: tuple[Operand, ...], keep: frozenset[int], stride: int = 0
) -> tuple[Pairing, ...]:
    """With a `stride`, variables are numbered that many to a slice."""
    sizes = {v: n for scope, shape, _ in operands for v, n in zip(scope, shape, strict=True)}

    def greedy(by_fill: bool, stride: int = 0, seed: int = 0) -> tuple[int, tuple[Pairing, ...]]:
        order = _elimination_order(operands, keep, sizes, by_fill, stride, seed)
        return _costed(operands, _pairs_from_order(operands, order, sizes), keep, sizes)

    proposals = [greedy(True), greedy(False), *([greedy(True, stride)] if stride else [])]
    has_work = min(proposals)[0] > _WORTH_A_SEARCH * STEP_OVERHEAD * len(operands)
    are_few = 2 < len(operands) <= _EXHAUSTIVE_UP_TO
    if has_work and are_few and all(operand.scope for operand in operands):
        proposals.append(_costed(operands, _exhaustive_pairs(operands, keep, sizes), keep, sizes))
    best = min(proposals)
    for seed in range(1, 1 + min(_MOST_RETRIES, _RETRY_OPERANDS // len(operands))):
        if not seed * len(operands) * _RETRY_COST < best[0] < _HOPELESS:
            break
        best = min(best, greedy(True, seed=seed))
    return best[1]


def _costed(
    operands: Sequence[Operand], pairs: Pairs, keep: frozenset[int], sizes: dict[int, int]
) -> tuple[int, tuple[Pairing, ...]]:
    def size(scope: Iterable[int]) -> int:
        return prod(sizes[v] for v in scope)

    scopes = [frozenset(operand.scope) for operand in operands]
    batched = [operand.batched for operand in operands]
    uses = Counter(v for scope in scopes for v in scope)
    cost, path = 0, []
    for left, right in pairs:
        uses.subtract(scopes[left])
        uses.subtract(scopes[right])
        joint = scopes[left] | scopes[right]
        kept = frozenset(v for v in joint if uses[v] or v in keep)
        uses.update(kept)
        any_batched = batched[left] or batched[right]
        moved = size(kept) + sum(
            size(scopes[i]) for i in (left, right) if batched[i] == any_batched
        )
        cost += step_cost(size(joint), moved, batched[left], batched[right])
        scopes.append(kept)
        batched.append(any_batched)
        path.append((left, right, kept))
    return cost, tuple(path)


def _elimination_order(
    operands: Sequence[Operand],
    keep: frozenset[int],
    sizes: dict[int, int],
    by_fill: bool,
    stride: int,
    seed: int,
) -> list[int]:
    """Greedy: the fewest new edges first, or else the smallest table first.

    A `stride` finishes each slice before the next, and a `seed` shakes the scores.
    """
    shake = random.Random(seed)
    neighbours: dict[int, set[int]] = {v: set() for v in sizes}
    for operand in operands:
        for v in operand.scope:
            neighbours[v].update(u for u in operand.scope if u != v)

    def score(v: int) -> tuple[int, float, int]:
        around, stage = neighbours[v], v // stride if stride else 0
        # A hub cannot be eliminated yet, and counting its missing edges is quadratic.
        if len(around) > 40:
            return stage, 1 << 62, len(around)
        pairs = combinations(around, 2) if by_fill else ()
        fill = sum(sizes[a] * sizes[b] for a, b in pairs if b not in neighbours[a])
        return stage, fill * (1 + shake.random()) if seed else fill, prod(sizes[u] for u in around)

    scores = {v: score(v) for v in sizes if v not in keep}
    heap = sorted((value, v) for v, value in scores.items())
    order = []
    while heap:
        value, v = heapq.heappop(heap)
        if scores.get(v) != value:
            continue
        del scores[v]
        order.append(v)
        around = neighbours.pop(v)
        for u in around:
            neighbours[u] |= around
            neighbours[u] -= {u, v}
        for u in around & scores.keys():
            scores[u] = score(u)
            heapq.heappush(heap, (scores[u], u))
    return order


def _pairs_from_order(
    operands: Sequence[Operand], order: list[int], sizes: dict[int, int]
) -> Pairs:
    """Bucket elimination, each bucket multiplied from its smallest operand up."""
    rank = {v: i for i, v in enumerate(order)}
    scopes = [set(operand.scope) for operand in operands]
    buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]
    pairs: Pairs = []

    def file(index: int) -> None:
        buckets[min((rank[v] for v in scopes[index] if v in rank), default=-1)].append(index)

    for index in range(len(operands)):
        file(index)
    for position, bucket in enumerate(buckets):
        if not bucket:
            continue
        current, *others = sorted(bucket, key=lambda i: prod(sizes[v] for v in scopes[i]))
        for other in others:
            pairs.append((current, other))
            scopes.append(scopes[current] | scopes[other])
            current = len(scopes) - 1
        if position < len(order):
            scopes[current].discard(order[position])
            file(current)
    return pairs


def _exhaustive_pairs(
    operands: Sequence[Operand], keep: frozenset[int], sizes: dict[int, int]
) -> Pairs:
    def indices(variables: Iterable[int], batched: bool) -> frozenset[str]:
        return frozenset([*map(str, variables), *(["case"] if batched else [])])

    # The search sums an index that only one operand holds in a step of its own. Ours fold that
    # into the next product, so those indices are hidden from it. One index shared by all keeps
    # it from splitting the problem, which would also put a step with one operand in the path.
    uses = Counter(v for operand in operands for v in operand.scope)
    inputs = [
        indices((v for v in operand.scope if uses[v] > 1 or v in keep), operand.batched) | {"all"}
        for operand in operands
    ]
    output = indices(keep & sizes.keys(), any(operand.batched for operand in operands))
    lengths = {str(v): n for v, n in sizes.items()} | {"case": TYPICAL_CHUNK, "all": 1}
    return best_pairs(inputs, output, lengths)
