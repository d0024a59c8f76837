"""The mean of a result over its uncertain inputs, to well within 1%.

Most of the mean of a wide input lies in a tail that plain draws hardly reach. So an input in which
the result is linear is taken at its mean, and each other is drawn most where it makes the result
large, and weighted back.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from hra.analyses.variation.response import MIDDLE, Response, even_points
from hra.analyses.variation.sources import Source
from networks.model import Array

# Of the standard error, so that 1% is five of them.
_TOLERANCE = 0.002
_TRUSTED_SAMPLES = 4096
_SETS, _FIRST_ROWS = 16, 32
# Standard deviations of a normal: where the result is tried, and the cells of a density.
_KNOTS = np.arange(-6.5, 7)
_CLOSER = special.ndtr(np.linspace(-2, 2, 9))
_EDGES = np.linspace(-7.5, 7.5, 1001)
_CELLS = special.ndtr(_EDGES)
_CELLS[[0, -1]] = 0, 1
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


def mean_of(response: Response, seed: int, most_samples: int) -> Mean:
    """Doubles the draws until the error is within the tolerance, or `most_samples` are used."""
    linear = [source for source in response.bearing if _is_linear(response, source)]
    names = {source.name for source in linear}
    drawn = [source for source in response.bearing if source.name not in names or source.is_range]
    at_middle = response.columns_of(linear)
    if len(linear) == len(response.bearing):
        values = response(np.full((1, len(response.owners)), MIDDLE), drawn)[0][0]
        return Mean(values, np.zeros_like(values), 0.0, 0)
    sums, rows = _Sums(response, drawn, at_middle), 0
    step = max(1, response.batch // _SETS)
    while True:
        until = max(2 * rows, _FIRST_ROWS, 4 * sums.tilted)
        for start in range(rows, until, step):
            sums.add(range(start, min(start + step, until)), seed)
        rows, mean = until, sums.mean()
        # Few draws can miss a rare large weight and look too sure, so they must do better.
        tolerance = _TOLERANCE * min(1, (mean.samples / _TRUSTED_SAMPLES) ** 0.5)
        if mean.relative_error <= tolerance or 2 * mean.samples > most_samples:
            return mean


def _is_linear(response: Response, source: Source) -> bool:
    tables = [response.inputs.tables[name] for name in source.tables]
    is_typed_range = source.is_range and all(table.recipe.table for table in tables)
    is_curved = response.nodes_of(source) & (response.measure.curved | response.inputs.above_fits)
    return (source.keeps_mean or is_typed_range) and not is_curved


class _Sums:
    """Weighted draws in independent sets, whose spread gives the error.

    Each tilted input's density has a known mean of 1, and serves as a control variate.
    """

    def __init__(self, response: Response, sources: Sequence[Source], at_middle: list[int]) -> None:
        self._response, self._sources, order = response, sources, response.order
        self._size = len(response.owners)
        self._position = response.measure.position
        stated = abs(float(response.measure({})[0, self._position]))
        free = {*response.columns_of(sources)} - {*at_middle}
        self._places = [i for i, column in enumerate(order.columns) if column in free]
        strong = [i for i in self._places if order.effects[i] > _WEAK * stated][:_MOST_TILTED]
        self._densities = dict(zip(strong, self._fitted(strong), strict=True))
        self.tilted = len(strong)
        # Results are held as multiples of this, as the square of a very small one would be 0.
        self._scale = stated or max(order.effects) or 1.0
        controls, width = len(strong) + 1, response.measure.width
        self._controls, self._results = np.zeros((_SETS, controls)), np.zeros((_SETS, width))
        self._squares, self._products = np.zeros((controls, controls)), np.zeros((controls, width))
        self._magnitude, self._rows = 0.0, 0

    def _fitted(self, places: list[int]) -> list[Array]:
        """For each, a density that follows the result as that number alone moves."""
        if not places:
            return []
        order, base = self._response.order, np.full(self._size, MIDDLE)
        columns = [order.columns[place] for place in places]
        signs = np.where([[order.mirrored[place]] for place in places], -1, 1)

        def results(knots: Array) -> Array:
            probed = self._response.probe(base, columns, special.ndtr(signs * knots))
            return np.abs(probed[..., self._position])

        knots = np.tile(_KNOTS, (len(places), 1))
        profiles = results(knots)
        # A second look, where the first puts the mean.
        densities = map(_density, knots, profiles)
        closer = np.array([np.interp(_CLOSER, _cumulative(d), _EDGES) for d in densities])
        return list(
            map(_density, np.hstack([knots, closer]), np.hstack([profiles, results(closer)]))
        )

    def add(self, rows: range, seed: int) -> None:
        count = self.tilted
        points = even_points(rows, len(self._places) + 1, seed, _SETS)
        points = points.reshape(_SETS * len(rows), -1)
        design = np.full((len(points), self._size), MIDDLE)
        design[:, self._places] = points[:, 1:]
        tilts_all, tilts_one = points[:, 0] < _ALL, (points[:, 0] - _ALL) / _ONE * count // 1
        ratios = np.ones((len(design), count))
        for i, (place, density) in enumerate(self._densities.items()):
            tilted = np.interp(design[:, place], _cumulative(density), _CELLS)
            design[:, place] = np.where(tilts_all | (tilts_one == i), tilted, design[:, place])
            ratios[:, i] = density[np.searchsorted(_CELLS[1:-1], design[:, place])]
        together = ratios.prod(axis=1, keepdims=True)
        singly = ratios.mean(axis=1, keepdims=True) if count else 1
        weights = 1 / (_NONE + _ONE * singly + _ALL * together)
        values = self._response(self._response.order.uniforms(design), self._sources)[0]
        results = weights * (values / self._scale)
        controls = weights * np.column_stack([np.ones(len(design)), ratios]) - 1
        self._controls += controls.reshape(_SETS, len(rows), -1).sum(axis=1)
        self._results += results.reshape(_SETS, len(rows), -1).sum(axis=1)
        self._squares += controls.T @ controls
        self._products += controls.T @ results
        self._magnitude += float(np.abs(results[:, self._position]).sum())
        self._rows += len(rows)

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
        values = np.clip(estimates.mean(axis=0) * self._scale, *self._response.measure.limits)
        return Mean(values, errors * self._scale, relative, count)


def _density(knots: Array, results: Array) -> Array:
    """In each cell, as a multiple of the plain density."""
    order = np.argsort(knots)
    knots, results = knots[order], np.maximum(results[order] / (results.max() or 1), 1e-30)
    middles = (_EDGES[1:] + _EDGES[:-1]) / 2
    # Straight in the logarithm suits a lognormal. A little of the straight line covers a step.
    density = np.exp(np.interp(middles, knots, np.log(results)))
    density += np.interp(middles, knots, results) / 20
    return np.asarray(_PLAIN + (1 - _PLAIN) * density / (density @ np.diff(_CELLS)))


def _cumulative(density: Array) -> Array:
    return np.concatenate([[0], np.cumsum(density * np.diff(_CELLS))])
