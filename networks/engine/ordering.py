"""Which tensors to multiply first. Several heuristics propose, and the cheapest wins."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations
from math import prod
from typing import NamedTuple

from networks.engine.best_pairs import best_pairs

Scope = tuple[int, ...]
Pairs = list[tuple[int, int]]
# Two operands to multiply, and the variables to keep. The result is numbered next.
Pairing = tuple[int, int, frozenset[int]]

# Costs are in multiplications; calling NumPy at all is worth about this many.
STEP_OVERHEAD = 3000
TYPICAL_CHUNK, _TYPICAL_CHUNKS = 256, 5
_EXHAUSTIVE_UP_TO = 10
_WORTH_A_SEARCH, _HOPELESS = 1.5, 10**12
# A dear contraction is worth more tries at an order, each costing about this much an operand.
_RETRY_COST, _MOST_RETRIES, _RETRY_OPERANDS = 300_000, 24, 20_000
_CASE, _CASE_WEIGHTS = -1 << 62, (4, 0, 32, 0)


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
    operands: tuple[Operand, ...], keep: frozenset[int], stride: int = 0, backward: bool = False
) -> tuple[Pairing, ...]:
    """With a `stride`, variables are numbered that many to a slice. If the contraction will also
    run `backward`, that counts in its cost."""
    sizes = {v: n for scope, shape, _ in operands for v, n in zip(scope, shape, strict=True)}
    if len(operands) == 2:
        return ((0, 1, keep.intersection(sizes)),)

    def greedy(
        by_fill: bool, stride: int = 0, seed: int = 0, cases: int = 0
    ) -> tuple[int, tuple[Pairing, ...]]:
        order = _elimination_order(operands, keep, sizes, by_fill, stride, seed, cases)
        return _costed(operands, _pairs_from_order(operands, order, sizes), keep, sizes, backward)

    proposals = [greedy(True), *([greedy(True, stride)] if stride else [])]
    passes = 3 if backward else 1
    if min(proposals)[0] < _WORTH_A_SEARCH * STEP_OVERHEAD * passes * len(operands):
        return min(proposals)[1]
    proposals.append(greedy(False))
    is_mixed = len({operand.batched for operand in operands}) == 2
    if len(operands) <= _EXHAUSTIVE_UP_TO and all(operand.scope for operand in operands):
        pairs = _exhaustive_pairs(operands, keep, sizes)
        proposals.append(_costed(operands, pairs, keep, sizes, backward))
    best = min(proposals)
    reuse = _TYPICAL_CHUNKS if any(operand.batched for operand in operands) else 1
    for seed in range(min(_MOST_RETRIES, _RETRY_OPERANDS // len(operands))):
        if not (seed + 1) * len(operands) * _RETRY_COST < reuse * best[0] < _HOPELESS:
            break
        cases = _CASE_WEIGHTS[seed % len(_CASE_WEIGHTS)] if is_mixed else 0
        best = min(best, greedy(True, seed=seed + (not cases), cases=cases))
    return best[1]


def _costed(
    operands: Sequence[Operand],
    pairs: Pairs,
    keep: frozenset[int],
    sizes: dict[int, int],
    backward: bool,
) -> tuple[int, tuple[Pairing, ...]]:
    def step(joint: int, result: int, *sides: tuple[int, bool]) -> int:
        (left, left_batched), (right, right_batched) = sides
        moved = result + left * (left_batched >= right_batched)
        moved += right * (right_batched >= left_batched)
        return step_cost(joint, moved, left_batched, right_batched)

    size_of = sizes.__getitem__
    scopes = [frozenset(operand.scope) for operand in operands]
    entries = [prod(operand.shape) for operand in operands]
    # How many batched operands each product holds.
    batched = [int(operand.batched) for operand in operands]
    uses, all_batched = Counter(chain(*scopes, keep)), sum(batched)
    cost, path = 0, []
    for left, right in pairs:
        for v in scopes[left] & scopes[right]:
            uses[v] -= 1
        joint = scopes[left] | scopes[right]
        kept = frozenset([v for v in joint if uses[v] > 1])
        work, size = prod(map(size_of, joint)), prod(map(size_of, kept))
        first, second = (entries[left], batched[left] > 0), (entries[right], batched[right] > 0)
        cost += step(work, size, first, second)
        scopes.append(kept)
        entries.append(size)
        batched.append(batched[left] + batched[right])
        if backward:
            above = size, batched[-1] < all_batched
            cost += step(work, first[0], above, second) + step(work, second[0], above, first)
        path.append((left, right, kept))
    return cost, tuple(path)


def _elimination_order(
    operands: Sequence[Operand],
    keep: frozenset[int],
    sizes: dict[int, int],
    by_fill: bool,
    stride: int,
    seed: int,
    cases: int,
) -> list[int]:
    """Greedy: the fewest new edges first, or else the smallest table first.

    A `stride` finishes each slice before the next, and a `seed` shakes the scores. With `cases`,
    the batch counts as a variable of that many states, so that constants tend to meet first.
    """
    shake = random.Random(seed).random if seed else float
    if cases:
        sizes, keep = {**sizes, _CASE: cases}, keep | {_CASE}
    size_of = sizes.__getitem__
    neighbours: dict[int, set[int]] = {v: set() for v in sizes}
    for operand in operands:
        scope = (*operand.scope, _CASE) if cases and operand.batched else operand.scope
        for v in scope:
            neighbours[v].update(scope)
    for v, around in neighbours.items():
        around.discard(v)

    def score(v: int) -> tuple[int, float, int]:
        around, stage = neighbours[v], v // stride if stride else 0
        # A hub cannot be eliminated yet, and counting its missing edges is quadratic.
        if len(around) > 40:
            return stage, 1 << 62, len(around)
        pairs = combinations(around, 2) if by_fill else ()
        fill = sum([sizes[a] * sizes[b] for a, b in pairs if b not in neighbours[a]])
        return stage, fill * (1 + shake()), prod(map(size_of, around))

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
        buckets[min([rank[v] for v in scopes[index] if v in rank], default=-1)].append(index)

    for index in range(len(operands)):
        file(index)
    for position, bucket in enumerate(buckets):
        if not bucket:
            continue
        if len(bucket) > 1:
            bucket.sort(key=lambda i: prod(map(sizes.__getitem__, scopes[i])))
        current, *others = bucket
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
