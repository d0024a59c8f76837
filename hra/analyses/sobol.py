"""The share of the target's variance that each input causes.

It varies the uncertain inputs, or else those given with --vary.
"""

from functools import cached_property
from typing import Annotated

import numpy as np

from hra.analyses.parameter_types import AnalysisParameters, Smoothing, Target, Vary
from hra.analyses.variation.global_sensitivity import (
    FEWEST_SAMPLES,
    GlobalAnalysis,
    GlobalExperiment,
    Indices,
)
from hra.analyses.variation.inputs import inputs_of
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.blocks.wording import fixed
from hra.model.network import StatedNetwork
from networks.model import Array


class Sobol(GlobalExperiment):
    method = "sobol"
    usual_samples = 1024
    further_evaluations = 2
    index_names = {"total": "ST", "total_error": "ST_conf", "first": "S1", "first_error": "S1_conf"}

    def check_samples(self) -> None:
        if self.samples < FEWEST_SAMPLES or self.samples.bit_count() > 1 or self.seed < 0:
            raise HraError(
                "Give a power of 2, such as 1024, as the samples, and a seed of 0 or more."
            )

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
    example = "plant.hra --target sa@9=lost"
    headings = ("Total", "±", "First order", "±")
    meaning = (
        "The first-order index is the share of the variance that an input causes alone, "
        "and the total adds its interactions."
    )

    class Parameters(AnalysisParameters):
        vary: Annotated[Vary, Ask(empty="the uncertain inputs")] = {}
        samples: Annotated[int, Ask("Samples", "A power of 2.")] = Sobol.usual_samples
        seed: int = 1
        target: Target = ""
        mode: Smoothing = "smooth"

    def experiment(self, network: StatedNetwork, parameters: Parameters) -> Sobol:
        inputs, measure = inputs_of(network), self.measure(network, parameters)
        return Sobol(inputs, measure, parameters.vary, parameters.samples, parameters.seed)

    def cell(self, index: float | None) -> str:
        return fixed(index)
