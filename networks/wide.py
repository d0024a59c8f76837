"""A table over so many parents that it is held as each parent's own effect, and never built."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import gcd, prod

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Positions = NDArray[np.intp]

# A larger table is not built if its recipe can do without.
LARGEST_BUILT = 50_000
# Remainders by small numbers need only small tables, and together they tell a large sum.
_LARGEST_MODULUS, _MOST_MODULI = 64, 3
LARGEST_SUM = 250_000


@dataclass(frozen=True, eq=False)
class Chain:
    """The `leak` and each parent draw an effect, and the effects combine in any order.

    `effects` have a row for each state of a parent. Two effects give the one that `combined` has
    in their row and column.
    """

    leak: Array
    effects: tuple[Array, ...]
    combined: Positions

    def _combining(self) -> Array:
        return np.asarray(np.eye(len(self.combined))[self.combined])

    def step(self, axis: int) -> Array:
        """With the axes (so far, parent, with that parent). It only adds, so no digit is lost."""
        return np.asarray(self.effects[axis][..., None, :, :] @ self._combining())

    def effect_slopes(self, step_slopes: Array) -> Array:
        """From the derivatives for the entries of a `step`."""
        return np.asarray(np.einsum("jxk,jmk->xm", step_slopes, self._combining()))

    def outcomes(self, rows: Positions) -> Array:
        """For each row, which has a state of every parent."""
        so_far = np.tile(self.leak, (len(rows), 1))
        for axis in range(len(self.effects)):
            so_far = np.einsum("rj,jrk->rk", so_far, self.step(axis)[:, rows[:, axis]])
        return so_far


def strongest(leak: Array, effects: Sequence[Array]) -> Chain:
    """The effect that is listed first prevails."""
    order = np.arange(leak.shape[-1])
    return Chain(leak, tuple(effects), np.minimum.outer(order, order))


def summing(terms: Sequence[Positions]) -> tuple[tuple[Chain, ...], Positions]:
    """Chains that add up a whole number for each parent's state, and the sum for their outcomes."""
    largest = sum(int(term.max()) for term in terms)
    moduli = _moduli(largest + 1)
    chains = []
    for modulus in moduli:
        order, certain = np.arange(modulus), np.eye(modulus)
        effects = tuple(certain[term % modulus] for term in terms)
        chains.append(Chain(certain[0], effects, np.add.outer(order, order) % modulus))
    sums, possible = np.zeros(moduli, np.intp), np.arange(largest + 1)
    sums[tuple(possible % modulus for modulus in moduli)] = possible
    return tuple(chains), sums


def _moduli(count: int) -> tuple[int, ...]:
    """A few neighbouring numbers with no common factor, whose remainders tell so many apart."""
    for how_many in range(1, _MOST_MODULI + 1):
        for first in range(2, _LARGEST_MODULUS + 1 if how_many == _MOST_MODULI else 33):
            moduli = tuple(range(first, first + how_many))
            if prod(moduli) >= count and (how_many == 1 or gcd(first, moduli[-1]) == 1):
                return moduli
    raise ValueError(f"{count} passes the largest sum")


@dataclass(frozen=True, eq=False)
class WideTable:
    """`end` is the node's table given each chain's outcome, and then the parents in `direct`.

    The chains run over the first parents. With `by_effects` there is one chain, and its effects
    are the numbers that can vary. Otherwise those are in `end`. `are_stated` says that the effects
    are a recipe's own numbers. `alone` has a row for each state of each parent, which ranks those
    states as the table's rows do.
    """

    chains: tuple[Chain, ...]
    end: Array
    alone: tuple[Array, ...] = ()
    direct: tuple[int, ...] = ()
    by_effects: bool = False
    are_stated: bool = False

    @property
    def numbers(self) -> Array:
        """They stand for the table wherever tables vary. Each row sums to 1."""
        if not self.by_effects:
            return self.end
        (chain,) = self.chains
        parts = [*chain.effects, chain.leak[..., None, :]]
        cases = np.broadcast_shapes(*(part.shape[:-2] for part in parts))
        return np.concatenate([np.broadcast_to(p, cases + p.shape[-2:]) for p in parts], axis=-2)

    def with_numbers(self, numbers: Array) -> "WideTable":
        """They may have a leading axis of cases."""
        if not self.by_effects:
            return replace(self, end=numbers)
        (chain,) = self.chains
        ends = np.cumsum([effect.shape[-2] for effect in chain.effects])
        *effects, leak = np.split(numbers, ends, axis=-2)
        return replace(self, chains=(Chain(leak[..., 0, :], tuple(effects), chain.combined),))

    def rows(self, rows: Positions) -> Array:
        """Some rows of the table. Each is given as the position of every parent's state."""
        outcomes = [chain.outcomes(rows) for chain in self.chains]
        values = np.empty((len(rows), self.end.shape[-1]))
        for i, row in enumerate(rows):
            left = self.end
            for outcome in outcomes:
                possible = np.flatnonzero(outcome[i])
                left = np.tensordot(outcome[i, possible], left[possible], 1)
            values[i] = left[tuple(row[list(self.direct)])]
        return values
