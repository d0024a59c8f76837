"""Sobol indices and Morris's elementary effects, through SALib."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hra.analyses.results import Result
from hra.analyses.variation.experiment import Experiment, Measure
from hra.analyses.variation.inputs import Inputs
from hra.analyses.variation.methods import USUAL_SAMPLES
from hra.analyses.variation.response import Response
from hra.analyses.variation.sources import Source, ranged_sources, stated_sources
from hra.analyses.variation.sweeps import Values, checked_values
from hra.analyses.variation.uncertainty import NOTHING_UNCERTAIN, drawing_notes
from hra.base.errors import HraError
from networks.model import Array
from networks.query import Mode

_LEVELS = 4
_MOST_DIMENSIONS = 5000
# Our names for SALib's. The first ranks the inputs.
_INDICES = {
    "sobol": {"total": "ST", "total_error": "ST_conf", "first": "S1", "first_error": "S1_conf"},
    "morris": {"mu_star": "mu_star", "mu_star_error": "mu_star_conf", "mu": "mu", "sigma": "sigma"},
}


@dataclass(frozen=True, eq=False)
class GlobalSensitivity(Result):
    """`indices[input]` has `total` and `first` for Sobol, and `mu_star`, `mu` and `sigma` for
    Morris. An `_error` is half of a 95% interval. The inputs that matter most come first."""

    target: str
    mode: Mode
    method: str
    samples: int
    evaluations: int
    seed: int
    indices: dict[str, dict[str, float | None]]
    varied: dict[str, str]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        own = {k: v for k, v in vars(self).items() if k not in Result.__dataclass_fields__}
        return super().to_dict() | own


class GlobalAnalysis(Experiment[GlobalSensitivity]):
    """An input with several dimensions, such as a table's weights, is one of SALib's groups."""

    def __init__(
        self,
        inputs: Inputs,
        measure: Measure,
        method: str,
        vary: Mapping[str, Values],
        samples: int | None,
        seed: int,
    ) -> None:
        if method not in _INDICES:
            raise HraError(f"There is no method {method}. Choose sobol or morris.")
        samples = USUAL_SAMPLES[method] if samples is None else samples
        ranges = {name: checked_values(inputs[name], values) for name, values in vary.items()}
        ends = {name: (min(values), max(values)) for name, values in ranges.items()}
        self._sources = ranged_sources(inputs, ends) or stated_sources(inputs)[0]
        if not self._sources:
            raise HraError(f"{NOTHING_UNCERTAIN} Or give ranges with --vary.")
        if samples < 4 or seed < 0 or (method == "sobol" and samples & (samples - 1)):
            count = "a power of 2, such as 1024," if method == "sobol" else "4 or more"
            raise HraError(f"Give {count} as the samples, and a seed of 0 or more.")
        dimensions = sum(each.dimensions for each in self._sources)
        if dimensions > _MOST_DIMENSIONS:
            raise HraError(
                f"The uncertain inputs have {dimensions:,} dimensions, and the limit is "
                f"{_MOST_DIMENSIONS:,}. Name fewer with --vary."
            )
        cases = samples * (len(self._sources) + (2 if method == "sobol" else 1))
        super().__init__(inputs, measure, cases, dimensions)
        self._method, self._samples, self._seed = method, samples, seed
        self._response = Response(inputs, measure, self._sources)

    @cached_property
    def _owners(self) -> list[Source]:
        """Of each column of the design."""
        return [self._response.owners[column] for column in self._response.order.columns]

    @cached_property
    def _problem(self) -> dict[str, Any]:
        groups = [each.name for each in self._owners]
        return {
            "num_vars": len(groups),
            "names": [f"x{i}" for i in range(len(groups))],
            "bounds": [[0, 1]] * len(groups),
            "groups": groups if len(set(groups)) < len(groups) else None,
        }

    @cached_property
    def _design(self) -> Array:
        from SALib.sample import morris, sobol
        from scipy.stats import qmc

        rng, size = np.random.default_rng(self._seed), self._problem["num_vars"]
        if self._method == "sobol" and len(self._sources) == 1 < size:
            # SALib analyses a single group as one input, but samples it as many.
            a, b = np.hsplit(qmc.Sobol(2 * size, seed=rng).random(self._samples), 2)
            return np.stack([a, b, b], axis=1).reshape(-1, size)
        if self._method == "sobol":
            return np.asarray(
                sobol.sample(self._problem, self._samples, calc_second_order=False, seed=rng)
            )
        return np.asarray(morris.sample(self._problem, self._samples, _LEVELS, seed=rng))

    def evaluate(self, block: int) -> Array:
        uniforms = self._design[self.rows(block)]
        if self._method == "morris":
            uniforms = 0.5 + (uniforms - 0.5) * [_span(each) for each in self._owners]
        return np.column_stack(self._response(self._response.order.uniforms(uniforms)))

    def outcome(self, values: Array) -> GlobalSensitivity:
        from SALib.analyze import morris, sobol

        scale = np.abs(values[:, 0]).max()
        if np.ptp(values[:, 0]) <= 1e-12 * scale:
            raise HraError(f"{self.measure.text} does not move with these inputs. Vary others.")
        # The square of a very small result would be 0.
        results = values[:, 0] / scale
        # SALib takes a seed of 0 for none.
        seed = self._seed + 1
        if self._method == "sobol":
            found = sobol.analyze(self._problem, results, calc_second_order=False, seed=seed)
        else:
            found = morris.analyze(
                self._problem, self._design, results, num_levels=_LEVELS, seed=seed
            )
        columns = {
            ours: np.ma.filled(found[theirs], np.nan)
            for ours, theirs in _INDICES[self._method].items()
        }
        sources = {each.name: each for each in self._owners}
        indices = {
            name: {
                key: float(own[i]) if np.isfinite(own[i]) else None for key, own in columns.items()
            }
            for i, name in enumerate(sources)
        }
        if self._method == "morris":
            names = (each.name for each in self._owners)
            mirrored = dict(zip(names, self._response.order.mirrored, strict=True))
            for name, source in sources.items():
                indices[name] = _effects(indices[name], source, scale, mirrored[name])
        ranked = sorted(indices.items(), key=lambda item: -(next(iter(item[1].values())) or 0))
        return GlobalSensitivity(
            *self.measure.query.asked,
            self.measure.text,
            self.measure.mode,
            self._method,
            self._samples,
            self.cases,
            self._seed,
            dict(ranked),
            {each.name: each.distribution for each in self._sources},
            drawing_notes(self._sources, values[:, -1]),
        )


def _span(source: Source) -> float:
    """The share of an input's distribution that Morris's levels span.

    A tail has no end, so there the levels are the middles of equally likely bands.
    """
    return 1.0 if source.is_range else (_LEVELS - 1) / _LEVELS


def _effects(
    indices: dict[str, float | None], source: Source, scale: float, is_mirrored: bool
) -> dict[str, float | None]:
    """In the target's own units, for a rise of the input through its whole distribution."""
    factor = float(scale) / _span(source)
    effects = {key: value and value * factor for key, value in indices.items()}
    if source.dimensions > 1:
        # A group has no one direction, so its effects have no sign.
        return effects | {"mu": None, "sigma": None}
    if is_mirrored and effects["mu"]:
        effects["mu"] = -effects["mu"]
    return effects
