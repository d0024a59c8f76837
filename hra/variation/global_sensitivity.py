"""Sobol indices and Morris's elementary effects, through SALib."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hra.errors import HraError
from hra.model.results import Result
from hra.variation.experiment import Experiment, Measure
from hra.variation.inputs import Inputs
from hra.variation.methods import USUAL_SAMPLES
from hra.variation.sources import changes_from, ranged_sources, stated_sources
from hra.variation.sweeps import Values, checked_values
from hra.variation.uncertainty import NOTHING_UNCERTAIN, drawing_notes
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
        groups = [each.name for each in self._sources for _ in range(each.dimensions)]
        if len(groups) > _MOST_DIMENSIONS:
            raise HraError(
                f"The uncertain inputs have {len(groups):,} dimensions, and the limit is "
                f"{_MOST_DIMENSIONS:,}. Name fewer with --vary."
            )
        cases = samples * (len(self._sources) + (2 if method == "sobol" else 1))
        super().__init__(inputs, measure, cases, len(groups))
        self._method, self._samples, self._seed = method, samples, seed
        self._problem: dict[str, Any] = {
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
            # The levels are the middles of equally likely bands, as a tail has no end.
            uniforms = (uniforms * (_LEVELS - 1) + 0.5) / _LEVELS
        changes, crossed = changes_from(self.inputs, self._sources, uniforms)
        return np.column_stack([self.measured(changes), crossed])

    def outcome(self, values: Array) -> GlobalSensitivity:
        from SALib.analyze import morris, sobol

        results = values[:, 0]
        if np.ptp(results) <= 1e-12 * np.abs(results).max():
            raise HraError(f"{self.measure.text} does not move with these inputs. Vary others.")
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
        indices = {
            each.name: {
                key: float(own[i]) if np.isfinite(own[i]) else None for key, own in columns.items()
            }
            for i, each in enumerate(self._sources)
        }
        # A group has no one direction, so its effects have no sign.
        for each in self._sources if self._method == "morris" else ():
            indices[each.name].update({"mu": None, "sigma": None} if each.dimensions > 1 else {})
        ranked = sorted(indices.items(), key=lambda item: -(next(iter(item[1].values())) or 0))
        return GlobalSensitivity(
            *self.measure.posed.asked,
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
