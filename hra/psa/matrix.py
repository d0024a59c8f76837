"""Cut sets as a sparse matrix: a row for each, and columns for an event's failure and success."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import NeedsInputError
from hra.base.names import listing
from hra.psa.kinds import Branch, CutSets
from networks.model import Array

Numbers = NDArray[np.intp]
# SAPHIRE writes these in place of an event.
CONSTANTS = {"<TRUE>": 1.0, "<PASS>": 1.0, "<FALSE>": 0.0}
# For files that mark none. A wrong guess does no harm: with any event taken out as a factor, the
# min-cut upper bound is still a bound.
_LIKE_AN_INITIATOR = re.compile(r"%.*|IE([-_].*)?", re.IGNORECASE)


def sums_by(labels: Numbers, values: Array, count: int = 0) -> Array:
    """For each label from 0, and for at least that `count` of them."""
    return np.asarray(np.bincount(labels, values, count), float)


class Actions(NamedTuple):
    """Those events of a cut set that are followed one by one, such as the human actions."""

    failing: frozenset[str]
    succeeding: frozenset[str]


class Matrix:
    """An entry is twice an event's place in `names`, and one more for its success.

    A sequence's initiating event comes first in each of its rows. The `header` has no sets.
    """

    def __init__(self, cut_sets: CutSets) -> None:
        self.header = cut_sets.model_copy(update={"sets": ()})
        whole = Branch(end_state=cut_sets.end_state, count=len(cut_sets.sets))
        self.branches = cut_sets.branches or (whole,)
        self.names = list(dict.fromkeys([*cut_sets.names, *filter(None, cut_sets.trees.values())]))
        self.place = {name: place for place, name in enumerate(self.names)}
        self.branch = np.repeat(np.arange(len(self.branches)), [b.count for b in self.branches])
        sizes = np.fromiter(map(len, cut_sets.sets), np.intp, len(cut_sets.sets))
        signed = np.fromiter(chain.from_iterable(cut_sets.sets), np.intp, int(sizes.sum()))
        # Two numbers may have come to one name, by a renaming.
        places = np.array([0, *(self.place[name] for name in cut_sets.names)], np.intp)
        entries = 2 * places[np.abs(signed)] + (signed < 0)
        of_branch = [self.place.get(cut_sets.trees.get(b.tree, ""), -1) for b in self.branches]
        initiator = np.array(of_branch, np.intp)[self.branch]
        rows, has_one = np.repeat(np.arange(len(sizes)), sizes), initiator >= 0
        has_one[rows[entries == 2 * initiator[rows]]] = False
        starts = np.cumsum(sizes) - sizes
        self.entries = np.insert(entries, starts[has_one], 2 * initiator[has_one])
        self.rows = np.insert(rows, starts[has_one], np.flatnonzero(has_one))
        self.starts = np.concatenate([[0], np.cumsum(sizes + has_one)])
        self._of_sequence = initiator

    def __len__(self) -> int:
        return len(self.starts) - 1

    def _marks(self, names: Collection[str]) -> NDArray[np.bool_]:
        return np.array([name in names for name in self.names], bool)

    def events(self, row: int) -> list[str]:
        """A success has a / before it."""
        entries = self.entries[self.starts[row] : self.starts[row + 1]].tolist()
        return [("/" if entry % 2 else "") + self.names[entry // 2] for entry in entries]

    def products(self, figures: Mapping[str, float], without: Collection[str] = ()) -> Array:
        failing = np.array([1.0 if name in without else figures[name] for name in self.names])
        succeeding = np.where(self._marks(without), 1.0, 1 - failing)
        chances = np.column_stack([failing, succeeding]).ravel()[self.entries]
        # The last 1 serves for any empty row at the end.
        products = np.multiply.reduceat(np.append(chances, 1.0), self.starts[:-1])
        return np.where(np.diff(self.starts) > 0, products, 1.0)

    def holding(self, name: str) -> NDArray[np.bool_]:
        """The rows in which it fails."""
        holds = np.zeros(len(self), bool)
        holds[self.rows[self.entries == 2 * self.place.get(name, -1)]] = True
        return holds

    def initiators(self, initiating: Collection[str]) -> Numbers:
        """For each row the place of its first initiating event, or −1."""
        found = np.full(len(self), -1, np.intp)
        chosen = np.flatnonzero(
            self._marks(initiating)[self.entries // 2] & (self.entries % 2 == 0)
        )
        found[self.rows[chosen[::-1]]] = self.entries[chosen[::-1]] // 2
        return np.where(self._of_sequence >= 0, self._of_sequence, found)

    def grouped(self, followed: Collection[str]) -> tuple[Numbers, list[Actions]]:
        """Each row's group, and the followed events of each group."""
        chosen, width = self._marks(followed)[self.entries // 2], 2 * len(self.names) + 1
        rows, entries = np.divmod(np.sort(self.rows[chosen] * width + self.entries[chosen]), width)
        turns = np.arange(len(rows)) - np.searchsorted(rows, rows)
        # Rows share a code as long as their entries agree, so no two groups can be confused.
        codes, used = np.zeros(len(self), np.intp), 1
        for turn in range(int(turns.max(initial=-1)) + 1):
            own = turns == turn
            longer, inverse = np.unique(
                codes[rows[own]] * width + entries[own], return_inverse=True
            )
            codes[rows[own]], used = used + inverse, used + len(longer)
        _, firsts, group = np.unique(codes, return_index=True, return_inverse=True)
        ends = zip(np.searchsorted(rows, firsts), np.searchsorted(rows, firsts + 1), strict=True)
        return group, [self._actions(entries[start:stop].tolist()) for start, stop in ends]

    def _actions(self, entries: list[int]) -> Actions:
        failing = frozenset(self.names[entry // 2] for entry in entries if entry % 2 == 0)
        return Actions(failing, frozenset(self.names[entry // 2] for entry in entries if entry % 2))


@dataclass(frozen=True)
class Gathered:
    """The cut sets by their `actions`. `weights` are each row's product without those, and `sums`
    and `counts` are each group's. `figures` are the PSA's own."""

    matrix: Matrix
    figures: Mapping[str, float]
    group: Numbers
    actions: list[Actions]
    weights: Array
    sums: Array
    counts: Numbers
    initiators: Numbers


def gather(
    matrix: Matrix,
    stated: Mapping[str, float],
    followed: Collection[str],
    initiating: Collection[str],
    origin: str,
) -> Gathered:
    figures = CONSTANTS | dict(stated)
    if missing := sorted(n for n in matrix.names if n not in figures and n not in followed):
        raise unpriced(origin, missing)
    group, actions = matrix.grouped(followed)
    weights = matrix.products(figures, without=followed)
    sums, counts = sums_by(group, weights), np.bincount(group)
    initiators = matrix.initiators({*initiating, *matrix.header.initiating})
    if (initiators < 0).any():
        by_name = matrix.initiators({*filter(_LIKE_AN_INITIATOR.fullmatch, matrix.names)})
        initiators = np.where(initiators < 0, by_name, initiators)
    return Gathered(matrix, figures, group, actions, weights, sums, counts, initiators)


def unpriced(origin: str, names: Collection[str]) -> NeedsInputError:
    return NeedsInputError(
        f"{origin} has no probability for {listing(names)}. "
        "Import the basic events that go with these cut sets."
    )
