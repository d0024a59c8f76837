"""A quick screening of which inputs matter.

It varies the uncertain inputs, or else those given with --vary.
"""

from functools import cached_property
from typing import Annotated

import numpy as np

from hra.analyses.variation.global_sensitivity import GlobalAnalysis, GlobalExperiment, Indices
from hra.base.parameters import Ask
from hra.blocks.wording import fixed, formatted
from networks.model import Array

_LEVELS = 4


class Morris(GlobalExperiment):
    method = "morris"
    usual_samples = 50
    further_evaluations = 1
    index_names = {
        "mu_star": "mu_star",
        "mu_star_error": "mu_star_conf",
        "mu": "mu",
        "sigma": "sigma",
    }

    @cached_property
    def _design(self) -> Array:
        from SALib.sample.morris import sample

        rng = np.random.default_rng(self.seed)
        return np.asarray(sample(self.problem, self.samples, _LEVELS, seed=rng))

    @cached_property
    def _spans(self) -> list[float]:
        """For each column, the share of its input's distribution that the levels span.

        A tail has no end, so there the levels are the middles of equally likely bands.
        """
        return [1.0 if source.is_range else (_LEVELS - 1) / _LEVELS for source in self.owners]

    def evaluate(self, batch: int) -> Array:
        return self.response.at(0.5 + (self._design[self.rows(batch)] - 0.5) * self._spans)

    def indices(self, results: Array, scale: float, seed: int) -> dict[str, Indices]:
        """In the target's own units, for a rise of the input through its whole distribution."""
        from SALib.analyze.morris import analyze

        scaled = self.by_input(
            analyze(self.problem, self._design, results, num_levels=_LEVELS, seed=seed)
        )
        indices = {}
        columns = zip(self.owners, self._spans, self.response.order.mirrored, strict=True)
        for source, span, is_mirrored in columns:
            effects = {k: v and v * (scale / span) for k, v in scaled[source.name].items()}
            if source.dimensions > 1:
                # A group has no one direction, so its effects have no sign.
                effects.update(mu=None, sigma=None)
            elif is_mirrored and effects["mu"]:
                effects["mu"] = -effects["mu"]
            indices[source.name] = effects
        return indices


class MorrisAnalysis(GlobalAnalysis):
    name = "morris"
    title = "Morris screening"
    begin = Morris
    headings = ("μ*", "±", "μ", "σ")
    meaning = (
        "μ* is the mean size of an input's effect from its 12.5th to its 87.5th percentile, "
        "μ the signed mean, and σ a sign of curvature or interaction."
    )

    class Parameters(GlobalAnalysis.Parameters):
        samples: Annotated[int, Ask("Samples", "How many trajectories.")] = Morris.usual_samples

    def cell(self, index: float | None) -> str:
        return fixed(None) if index is None else formatted(index, ".3g")
