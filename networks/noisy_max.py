"""Noisy-MAX: causes that act alone, of which the strongest effect prevails."""

from collections.abc import Sequence

import numpy as np

from networks.model import Array
from networks.wide import WideTable, strongest


def noisy_max_table(links: Sequence[Array], leak: Array) -> Array:
    """A link has a row for each state of its parent: the effect of that cause alone.

    States run from the strongest effect to absent. The table has the axes (parents, node).
    """
    table = leak
    for axis, link in enumerate(links):
        so_far, alone = table[..., None, :], link.reshape((1,) * axis + link.shape)
        # As a sum of products: differences of tail sums would lose a small probability's digits.
        table = so_far * (alone + _weaker(alone)) + _weaker(so_far) * alone
    return table


def noisy_max_wide(links: Sequence[Array], leak: Array) -> WideTable:
    """The same, without building the table."""
    chain, same = strongest(leak, links), np.eye(len(leak))
    return WideTable((chain,), same, chain.effects, by_effects=True, are_stated=True)


def _weaker(rows: Array) -> Array:
    """For each state, the probability of those after it."""
    tails = np.cumsum(rows[..., :0:-1], axis=-1)[..., ::-1]
    return np.concatenate([tails, np.zeros_like(rows[..., :1])], axis=-1)
