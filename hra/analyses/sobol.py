"""The share of the target's variance that each input causes.

It varies the uncertain inputs, or else those given with --vary.
"""

from functools import cached_property
from typing import Annotated

import numpy as np

from hra.analyses.variation.global_sensitivity import GlobalAnalysis, GlobalExperiment, Indices
from hra.base.parameters import Ask
from networks.model import Array


class Sobol(GlobalExperiment):
    method = "sobol"
    usual_samples = 1024
    samples_needed = "a power of 2, such as 1024,"
    further_evaluations = 2
    index_names = {"total": "ST", "total_error": "ST_conf", "first": "S1", "first_error": "S1_conf"}

    def can_use(self, samples: int) -> bool:
        return super().can_use(samples) and samples.bit_count() == 1

    @cached_property
    def _design(self) -> Array:
        from SALib.sample.sobol import sample
        from scipy.stats import qmc

        rng, size = np.random.default_rng(self.seed), len(self.owners)
        if len(self.sources) == 1 < size:
            # SALib analyses a single group as one input, but samples it as many.
            a, b = np.hsplit(qmc.Sobol(2 * size, seed=rng).random(self.samples), 2)
            return np.stack([a, b, b], axis=1).reshape(-1, size)
        return np.asarray(sample(self.problem, self.samples, calc_second_order=False, seed=rng))

    def evaluate(self, batch: int) -> Array:
        return self.response.at(self._design[self.rows(batch)])

    def indices(self, results: Array, scale: float, seed: int) -> dict[str, Indices]:
        from SALib.analyze.sobol import analyze

        return self.by_input(analyze(self.problem, results, calc_second_order=False, seed=seed))


class SobolAnalysis(GlobalAnalysis):
    name = "sobol"
    title = "Sobol indices"
    begin = Sobol
    headings = ("Total", "±", "First order", "±")
    meaning = (
        "The first-order index is the share of the variance that an input causes alone, "
        "and the total adds its interactions."
    )

    class Parameters(GlobalAnalysis.Parameters):
        samples: Annotated[int, Ask("Samples", "A power of 2.")] = Sobol.usual_samples
