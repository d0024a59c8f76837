"""A result as a function of uniform numbers, and an order for those that needs no name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hra.analyses.variation.experiment import batch_size
from hra.analyses.variation.inputs import Inputs
from hra.analyses.variation.measured import Cases, Measured
from hra.analyses.variation.sources import OUTSIDE, STAND_IN, Source, changes_from
from hra.base.names import listing
from hra.model.spec import table_name
from networks.model import Array

MIDDLE = 0.5
# Effects that are closer than this differ by rounding alone.
_SAME = 1e-10
# Telling like inputs apart may take this many evaluations.
_MOST_PROBES = 2000
_LEAST_SHARE = 1e-100
# Tables of this mean size are quickest one case at a time, which stays in the processor's cache.
_LARGE_TABLE = 5000
_GOLDEN = (5**0.5 - 1) / 2


def even_points(rows: range, dimensions: int, seed: int, sets: int = 1) -> Array:
    """Sets × rows × dimensions: Richtmyer's sequence, shifted at random for each set, and folded.

    Each point is uniform, and a set covers the cube far more evenly than random points do.
    """
    shifts = np.random.default_rng(seed).random((dimensions, sets)).T
    steps = np.outer(rows, _prime_roots(dimensions))
    return np.asarray(np.abs(2 * ((steps + shifts[:, None]) % 1) - 1))


@cache
def _prime_roots(count: int) -> Array:
    is_prime = np.arange(20 * count + 2) > 1
    for factor in range(2, isqrt(len(is_prime)) + 1):
        is_prime[factor * factor :: factor] = False
    return np.sqrt(np.flatnonzero(is_prime)[:count]) % 1


@dataclass(frozen=True)
class Order:
    """Which uniform number each column of a design drives, and whether it runs the other way.

    `effects` are how far each moves the result on its own, and the largest comes first. The numbers
    of each of the `ties` move it alike, and the `idle` ones not at all.
    """

    columns: list[int]
    mirrored: list[bool]
    effects: list[float]
    ties: list[list[int]]
    idle: list[int]

    def uniforms(self, design: Array) -> Array:
        uniforms = np.empty_like(design)
        uniforms[:, self.columns] = np.where(self.mirrored, 1 - design, design)
        return uniforms


class Response:
    """`owners` has the source of each uniform number. One that cannot bear on it is not drawn."""

    def __init__(self, inputs: Inputs, measure: Measured, sources: Sequence[Source]) -> None:
        self.inputs, self.measure, self.sources = inputs, measure, sources
        sizes = [inputs.stated(table).size for table in inputs.tables.values()]
        self.batch = 1 if sum(sizes) > _LARGE_TABLE * len(sizes) else batch_size(inputs, measure)
        self.owners = [source for source in sources for _ in range(source.dimensions)]
        self._columns = defaultdict[str, list[int]](list)
        for column, owner in enumerate(self.owners):
            self._columns[owner.name].append(column)
        self.bearing = [source for source in sources if self.nodes_of(source) & measure.reach]

    def nodes_of(self, source: Source) -> set[str]:
        return {self.inputs.tables[name].node for name in source.tables}

    def columns_of(self, sources: Sequence[Source]) -> list[int]:
        return sorted({column for source in sources for column in self._columns[source.name]})

    def cases(
        self, uniforms: Array, sources: Sequence[Source] | None = None, is_probe: bool = False
    ) -> Cases:
        """Only `sources` are drawn, if given.

        In a probe, a table whose numbers are all in the middle is as stated: the median of a wide
        input can be so small that it hides what the others do.
        """
        sources = self.bearing if sources is None else sources
        changes, crossed = changes_from(self.inputs, sources, uniforms[:, self.columns_of(sources)])
        tables = self.inputs.build(changes)
        by_table = defaultdict[str, list[Source]](list)
        for source in sources if is_probe else ():
            for name in source.tables:
                by_table[name].append(source)
        for key, values in tables.items():
            name = table_name(*key)
            stated = self.inputs.stated(self.inputs.tables[name])
            # What is possible stays so in the farthest tail, or a finding would fail there.
            if values.min() < _LEAST_SHARE:
                np.maximum(values, stated * _LEAST_SHARE, out=values)
            if is_probe:
                columns = self.columns_of(by_table[name])
                values[(uniforms[:, columns] == MIDDLE).all(axis=1)] = stated
        return Cases(tables, crossed)

    def in_batches(
        self, uniforms: Array, sources: Sequence[Source] | None = None
    ) -> Iterator[Cases]:
        """Each batch is built when it is asked for."""
        for rows in self.batches(len(uniforms)):
            yield self.cases(uniforms[rows.start : rows.stop], sources)

    def batches(self, count: int) -> list[range]:
        return [range(count)[start : start + self.batch] for start in range(0, count, self.batch)]

    def even_design(self, rows: range, seed: int) -> Array:
        return np.asarray(even_points(rows, len(self.owners), seed)[0])

    def at(self, design: Array) -> Array:
        """A row for each of the design's: the result by slice, and whether anchors crossed."""
        batches = self.in_batches(self.order.uniforms(design))
        return np.vstack([np.column_stack([self.measure.of(c), c.crossed]) for c in batches])

    def crossed(self, design: Array) -> Array:
        """The last column of `at`, without inference."""
        tables = self.inputs.tables
        anchors = [
            source
            for source in self.bearing
            if source.dimensions == 1 and any(tables[t].recipe.anchored for t in source.tables)
        ]
        if not anchors:
            return np.zeros(len(design))
        uniforms = self.order.uniforms(design)[:, self.columns_of(anchors)]
        return changes_from(self.inputs, anchors, uniforms)[1]

    def notes(self, crossed: Array) -> tuple[str, ...]:
        """What a reader should know of how the inputs were drawn."""
        sources = [s for s in self.sources if not self.inputs.distributions.keys() & s.tables]
        notes = [f"{s.name} is {s.distribution}." for s in sources if OUTSIDE in s.distribution]
        if wide := [source.name for source in sources if STAND_IN in source.distribution]:
            notes.append(
                f"The error factor of {listing(wide)} would pass a probability of 1, "
                "so a wide beta with the same mean stands in. "
                "For a narrower spread, give a range or a sample size."
            )
        if crossed.any():
            notes.append(
                f"In {crossed.mean():.1%} of the draws a table's anchors crossed, "
                "and the worse was raised to the better, which errs toward a higher risk."
            )
        return (*notes, *self.inputs.remarks)

    def probe(self, base: Array, columns: Sequence[int], levels: ArrayLike) -> Array:
        """Columns × levels × slices, as each number alone leaves `base` for each level."""
        parts = [self.measure.of(cases) for cases in self.probes(base, columns, levels)]
        return np.concatenate(parts).reshape(len(columns), np.shape(levels)[-1], -1)

    def probes(self, base: Array, columns: Sequence[int], levels: ArrayLike) -> Iterator[Cases]:
        count = np.shape(levels)[-1]
        moved = np.repeat(columns, count)
        values = np.broadcast_to(levels, (len(columns), count)).ravel()
        for start in range(0, len(moved), self.batch):
            some = slice(start, start + self.batch)
            uniforms = np.tile(base, (len(moved[some]), 1))
            uniforms[np.arange(len(uniforms)), moved[some]] = values[some]
            yield self.cases(uniforms, is_probe=True)

    def tails(self, columns: Sequence[int]) -> Array:
        """For each, the low and the high level at which its effect is taken."""
        tails = np.array([self.owners[column].tail for column in columns])
        return np.column_stack([tails, 1 - tails])

    @cached_property
    def order(self) -> Order:
        """By what each number does to the result, which no name and no place in a file changes."""
        count, bearing = len(self.owners), self.columns_of(self.bearing)
        ranking = _Ranking(self, bearing)
        columns = ranking.run() + sorted({*range(count)} - {*bearing})
        mirrored, effects = ranking.mirrored[columns].tolist(), ranking.effects[columns].tolist()
        return Order(columns, mirrored, effects, ranking.ties, ranking.idle)


class _Ranking:
    """Numbers that act alike alone are told apart by how they act beside those already placed.

    Where that fails too they can be exchanged, and any of them may go first.
    """

    def __init__(self, response: Response, columns: list[int]) -> None:
        count = len(response.owners)
        self._response, self._base = response, np.full(count, MIDDLE)
        self._groups, self._placed = [columns] if columns else [], 0
        self.mirrored: NDArray[np.bool_] = np.zeros(count, bool)
        self.effects, self.ties, self.idle = np.zeros(count), list[list[int]](), list[int]()

    def run(self) -> list[int]:
        self._split(is_first=True)
        self.ties = [group for group in self._groups if len(group) > 1]
        spent, chosen_from = 0, list[int]()
        while tied := [group for group in self._groups if len(group) > 1]:
            spent += 2 * sum(map(len, tied))
            if spent > _MOST_PROBES:
                break
            if self._split(is_first=False):
                continue
            # If taking one out of a group told nothing of the rest, their order does not matter.
            group, place = tied[0], self._groups.index(tied[0])
            parts = (
                [[column] for column in group] if group == chosen_from else [group[:1], group[1:]]
            )
            self._groups[place : place + 1], chosen_from = parts, group[1:]
        return [column for group in self._groups for column in group]

    def _split(self, is_first: bool) -> bool:
        for group in self._groups:
            if not is_first and len(group) == 1 and self._base[group[0]] == MIDDLE:
                self._placed += 1
                level = 0.6 + 0.35 * (self._placed * _GOLDEN % 1)
                self._base[group[0]] = 1 - level if self.mirrored[group[0]] else level
        columns = [c for group in self._groups if is_first or len(group) > 1 for c in group]
        if not columns:
            return False
        values = self._response.probe(self._base, columns, self._response.tails(columns))
        target = values[..., self._response.measure.position]
        low, high = (target + values.mean(axis=-1) / 10).T
        moves = np.abs(high - low) > _SAME * np.abs(high)
        self.mirrored[columns] = np.where(moves, high < low, self.mirrored[columns])
        if is_first:
            self.effects[columns] = np.ptp(target, axis=1)
            self.idle = np.array(columns)[~moves].tolist()
        # The sum tells apart numbers that move the result equally far, but from other starts.
        sizes = np.where(moves, np.abs(high - low) + np.abs(high + low) / 100, 0)
        size_of, before = dict(zip(columns, sizes.tolist(), strict=True)), len(self._groups)
        self._groups = [part for group in self._groups for part in _by_size(group, size_of)]
        return len(self._groups) > before


def _by_size(group: list[int], size_of: dict[int, float]) -> list[list[int]]:
    if len(group) == 1:
        return [group]
    first, *others = sorted(group, key=size_of.__getitem__, reverse=True)
    parts = [[first]]
    for column in others:
        if size_of[column] >= size_of[parts[-1][-1]] * (1 - _SAME):
            parts[-1].append(column)
        else:
            parts.append([column])
    return [sorted(part) for part in parts]
