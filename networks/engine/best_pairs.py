"""The cheapest order in which to multiply a few tensors, by trying every split of every subset."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

# Writing an entry is worth this many multiplications, as in opt_einsum's cost "combo".
_WRITING = 64


@cache
def _splits(count: int) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """For each size from 2 on, the subsets as bits, and for each the left parts of its splits."""
    subsets, levels = np.arange(1 << count), []
    for size in range(2, count + 1):
        wholes = subsets[np.bitwise_count(subsets) == size]
        bits = 1 << np.nonzero(wholes[:, None] >> np.arange(count) & 1)[1].reshape(-1, size)
        choices = np.arange(1, 1 << (size - 1)) >> np.arange(size)[:, None] & 1
        levels.append((wholes, bits @ choices))
    return levels


def best_pairs(
    inputs: Sequence[Collection[str]], output: Collection[str], lengths: Mapping[str, int]
) -> list[tuple[int, int]]:
    """Each product is numbered next. Every index is in the `output` or in two of the `inputs`."""
    count, names = len(inputs), sorted(lengths)
    members = np.arange(1 << count)[:, None] >> np.arange(count) & 1
    held = members @ np.array([[name in each for name in names] for each in inputs]) > 0
    # Read backward, each subset's row is that of the rest.
    kept = held & (held[::-1] | [name in output for name in names])
    logs = np.log([lengths[name] for name in names])
    writing = _WRITING * np.rint(np.exp(kept @ logs))
    cost, half = np.zeros(1 << count), np.zeros(1 << count, int)
    for wholes, lefts in _splits(count):
        rights = wholes[:, None] ^ lefts
        costs = cost[lefts] + cost[rights] + np.rint(np.exp((kept[lefts] | kept[rights]) @ logs))
        best = np.arange(len(wholes)), costs.argmin(axis=1)
        cost[wholes], half[wholes] = costs[best] + writing[wholes], lefts[best]
    pairs: list[tuple[int, int]] = []

    def number(subset: int) -> int:
        if not (left := int(half[subset])):
            return subset.bit_length() - 1
        pairs.append((number(left), number(subset ^ left)))
        return count + len(pairs) - 1

    number((1 << count) - 1)
    return pairs
