"""The mean of a result over its uncertain inputs, to well within 1%.

Most of the mean of a wide input lies in a tail that plain draws hardly reach. So an input in which
the result is linear is taken at its mean, and each other is drawn most where it makes the result
large, and weighted back.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from hra.analyses.variation.measured import Cases, Measured
from hra.analyses.variation.response import MIDDLE, Response, even_points
from hra.analyses.variation.sources import Source
from networks.model import Array

# Of the standard error, so that 1% is five of them.
_TOLERANCE = 0.002
_DOUBTFUL_ERROR = 0.003
_TRUSTED_SAMPLES = 4096
# The mean may take this many times the samples of the percentiles.
_MOST_EFFORT = 128
_SETS, _FIRST_ROWS = 16, 32
# Standard deviations of a normal: where the result is tried, and the cells of a density.
_KNOTS = np.arange(-6.5, 7)
_CLOSER = special.ndtr(np.linspace(-2, 2, 9))
_EDGES = np.linspace(-7.5, 7.5, 1001)
_CELLS = special.ndtr(_EDGES)
_CELLS[[0, -1]] = 0, 1
_MIDDLES, CELL_SHARES = (_EDGES[1:] + _EDGES[:-1]) / 2, np.diff(_CELLS)
# An input is drawn plainly if it moves the result by less than this share.
_WEAK = 0.1
_MOST_TILTED = 64
# The shares of the draws in which no input is tilted, one is, and all are. The first two suit a
# result that adds its inputs and bound the weights, and the last suits one that multiplies them.
_NONE, _ONE, _ALL = 0.05, 0.2, 0.75
# The share of a tilted input's draws that stay plain.
_PLAIN = 0.02


@dataclass(frozen=True)
class Mean:
    """For each slice. `relative_error` is the target's, and no `samples` means that it is exact."""

    values: Array
    errors: Array
    relative_error: float
    samples: int

    @property
    def is_settled(self) -> bool:
        # Few draws can miss a rare large weight and look too sure, so they must do better.
        return self.relative_error <= _TOLERANCE * min(1, (self.samples / _TRUSTED_SAMPLES) ** 0.5)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.relative_error <= _DOUBTFUL_ERROR:
            return ()
        return (
            f"After {self.samples:,} draws the mean still has a sampling error of "
            f"{self.relative_error:.2%}, so it may be more than 1% off. Ask for more samples.",
        )


class Tilt(NamedTuple):
    """How one place of the design is drawn. Its `density` follows the result at the `knots`."""

    place: int
    knots: Array
    density: Array


class Weighted(NamedTuple):
    """Each tilted input's density has a known mean of 1, and so serves among the `controls`."""

    batches: Iterable[Cases]
    weights: Array
    controls: Array


def linear_sources(response: Response) -> list[Source]:
    """Those that are taken at their mean."""
    curved = response.measure.curved | response.inputs.above_fits

    def is_linear(source: Source) -> bool:
        tables = [response.inputs.tables[name] for name in source.tables]
        is_typed_range = source.is_range and all(table.recipe.table for table in tables)
        return (source.keeps_mean or is_typed_range) and not response.nodes_of(source) & curved

    return [*filter(is_linear, response.bearing)]


class Design:
    """Where the inputs are drawn for the mean of a response, in independent sets."""

    def __init__(self, response: Response, seed: int) -> None:
        self.response, self.seed = response, seed
        linear = linear_sources(response)
        names = {source.name for source in linear}
        self._sources = [s for s in response.bearing if s.name not in names or s.is_range]
        self._free = {*response.columns_of(self._sources)} - {*response.columns_of(linear)}
        self._is_exact = len(linear) == len(response.bearing)
        self.middle = np.full(len(response.owners), MIDDLE)

    def mean(self, samples: int) -> Mean:
        """Of the response's own measure, beside percentiles of that many samples."""
        response, measure = self.response, self.response.measure
        if self._is_exact:
            values = measure.of(response.cases(self.middle[None], self._sources))[0]
            return Mean(values, np.zeros_like(values), 0.0, 0)
        scale = self._stated or max(response.order.effects) or 1.0
        return self.drawn_mean(measure, scale, _MOST_EFFORT * samples)

    def drawn_mean(self, measure: Measured, scale: float, most_samples: int) -> Mean:
        """Doubles the draws until the error is within the tolerance, or `most_samples` are used.

        Results are held as multiples of `scale`, as the square of a very small one would be 0.
        """
        sums, rows = _Sums(measure, scale, len(self.tilts) + 1), 0
        step = max(1, self.response.batch // _SETS)
        while True:
            until = max(2 * rows, _FIRST_ROWS, 4 * len(self.tilts))
            for start in range(rows, until, step):
                sums.add(self.weighted(range(start, min(start + step, until))))
            rows, mean = until, sums.mean()
            if mean.is_settled or 2 * mean.samples > most_samples:
                return mean

    @cached_property
    def _stated(self) -> float:
        measure = self.response.measure
        return abs(float(measure({})[0, measure.position]))

    @cached_property
    def places(self) -> list[int]:
        """Those of the design that are drawn."""
        return [i for i, column in enumerate(self.response.order.columns) if column in self._free]

    @cached_property
    def tilts(self) -> list[Tilt]:
        """For each strong input, a density that follows the result as that number alone moves."""
        effects = self.response.order.effects
        places = [i for i in self.places if effects[i] > _WEAK * self._stated][:_MOST_TILTED]
        if not places:
            return []

        def results(knots: Array) -> Array:
            probed = self.response.probe(self.middle, *self.levels(places, knots))
            return np.abs(probed[..., self.response.measure.position])

        knots = np.tile(_KNOTS, (len(places), 1))
        profiles = results(knots)
        # A second look, where the first puts the mean.
        densities = map(density_for, knots, profiles)
        closer = np.array([np.interp(_CLOSER, _cumulative(d), _EDGES) for d in densities])
        knots, profiles = np.hstack([knots, closer]), np.hstack([profiles, results(closer)])
        return [*map(Tilt, places, knots, map(density_for, knots, profiles))]

    def levels(self, places: list[int], knots: Array) -> tuple[list[int], Array]:
        """The uniform numbers that those places drive, and their values at the knots."""
        order = self.response.order
        signs = np.where([[order.mirrored[place]] for place in places], -1, 1)
        return [order.columns[place] for place in places], special.ndtr(signs * knots)

    def weighted(self, rows: range) -> Weighted:
        count = len(self.tilts)
        points = even_points(rows, len(self.places) + 1, self.seed, _SETS)
        points = points.reshape(_SETS * len(rows), -1)
        design = np.tile(self.middle, (len(points), 1))
        design[:, self.places] = points[:, 1:]
        tilts_all, tilts_one = points[:, 0] < _ALL, (points[:, 0] - _ALL) / _ONE * count // 1
        ratios = np.ones((len(design), count))
        for i, (place, _, density) in enumerate(self.tilts):
            tilted = np.interp(design[:, place], _cumulative(density), _CELLS)
            design[:, place] = np.where(tilts_all | (tilts_one == i), tilted, design[:, place])
            ratios[:, i] = density[np.searchsorted(_CELLS[1:-1], design[:, place])]
        together = ratios.prod(axis=1, keepdims=True)
        singly = ratios.mean(axis=1, keepdims=True) if count else 1
        weights = 1 / (_NONE + _ONE * singly + _ALL * together)
        controls = weights * np.column_stack([np.ones(len(design)), ratios]) - 1
        batches = self.response.in_batches(self.response.order.uniforms(design), self._sources)
        return Weighted(batches, weights, controls)

    def plain(self, rows: range) -> Cases:
        """Unweighted draws, as percentiles need them."""
        response = self.response
        return response.cases(response.order.uniforms(response.even_design(rows, self.seed)))

    def notes(self, samples: int) -> tuple[str, ...]:
        """Of that many plain draws."""
        response = self.response
        designs = (response.even_design(rows, self.seed) for rows in response.batches(samples))
        return response.notes(np.concatenate([*map(response.crossed, designs)]))


class _Sums:
    """Of weighted draws in independent sets, whose spread gives the error."""

    def __init__(self, measure: Measured, scale: float, controls: int) -> None:
        self._measure, self._position, self._scale = measure, measure.position, scale
        width = measure.width
        self._controls, self._results = np.zeros((_SETS, controls)), np.zeros((_SETS, width))
        self._squares, self._products = np.zeros((controls, controls)), np.zeros((controls, width))
        self._magnitude, self._rows = 0.0, 0

    def add(self, draws: Weighted) -> None:
        rows, controls = len(draws.weights) // _SETS, draws.controls
        values = np.vstack([*map(self._measure.of, draws.batches)])
        results = draws.weights * (values / self._scale)
        self._controls += controls.reshape(_SETS, rows, -1).sum(axis=1)
        self._results += results.reshape(_SETS, rows, -1).sum(axis=1)
        self._squares += controls.T @ controls
        self._products += controls.T @ results
        self._magnitude += float(np.abs(results[:, self._position]).sum())
        self._rows += rows

    def mean(self) -> Mean:
        count = self._rows * _SETS
        controls, results = self._controls / self._rows, self._results / self._rows
        centre = controls.mean(axis=0)
        slopes = np.linalg.lstsq(
            self._squares / count - np.outer(centre, centre),
            self._products / count - np.outer(centre, results.mean(axis=0)),
            rcond=1e-8,
        )[0]
        estimates = results - controls @ slopes
        errors = estimates.std(axis=0, ddof=1) / np.sqrt(_SETS)
        relative = float(errors[self._position]) / (self._magnitude / count or 1.0)
        values = np.clip(estimates.mean(axis=0) * self._scale, *self._measure.limits)
        return Mean(values, errors * self._scale, relative, count)


def density_for(knots: Array, results: Array) -> Array:
    """In each cell, as a multiple of the plain density."""
    order = np.argsort(knots)
    knots, results = knots[order], np.maximum(results[order] / (results.max() or 1), 1e-30)
    # Straight in the logarithm suits a lognormal. A little of the straight line covers a step.
    density = np.exp(np.interp(_MIDDLES, knots, np.log(results)))
    density += np.interp(_MIDDLES, knots, results) / 20
    return np.asarray(_PLAIN + (1 - _PLAIN) * density / (density @ CELL_SHARES))


def _cumulative(density: Array) -> Array:
    return np.concatenate([[0], np.cumsum(density * CELL_SHARES)])
