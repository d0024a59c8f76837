"""The public network: a stated one, with a method for each question that it answers."""

from collections.abc import Mapping

from hra.analyses import (
    decide,
    diagnose,
    explain,
    improve,
    infer,
    information,
    joint,
    sampling,
    scenarios,
    sensitivity,
    sweep,
    uncertainty,
)
from hra.analyses.inputs import input_sensitivity
from hra.analyses.live import LiveFilter
from hra.analyses.morris import Morris
from hra.analyses.sobol import Sobol
from hra.analyses.variation.experiment import measure_of
from hra.analyses.variation.global_sensitivity import GlobalSensitivity
from hra.analyses.variation.inputs import Inputs, Values, inputs_of
from hra.base.errors import HraError
from hra.model.findings import Evidence, Targets
from hra.model.network import StatedNetwork
from hra.network.exporting import to_pgmpy
from networks.engine.execute import Progress
from networks.query import Mode


class Network(StatedNetwork):
    """Never changes: an edit returns a new network.

    Evidence maps a node to a state, a likelihood for each state, or `hra.do(state)`. A state of a
    decision fixes it. `slices` overrides the network's own length. A `target` is NODE=STATE, and
    sweeps, bands, Sobol and Morris also take `utility`.
    """

    # Each is its analysis's own function, so no call stands between.
    cost = infer.cost
    expected_utility = infer.expected_utility
    infer_many = infer.infer_many
    infer = infer.infer
    diagnose = diagnose.diagnose
    joint = joint.joint
    explain = explain.explain
    sample = sampling.sample
    compare = scenarios.compare
    derivatives = sensitivity.derivatives
    sensitivity = sensitivity.sensitivity
    input_sensitivity = input_sensitivity
    improvements = improve.improvements
    sweep = sweep.sweep
    uncertainty = uncertainty.uncertainty
    measure = measure_of
    decide = decide.decide
    value_of_information = information.value_of_information
    to_pgmpy = to_pgmpy

    def live(self, evidence: Evidence | None = None, targets: Targets = None) -> LiveFilter:
        """A filter that takes one slice at a time. `evidence` is on static nodes."""
        return LiveFilter(self.engine, self.names(1), evidence, targets)

    def global_sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        method: str = "sobol",
        vary: Mapping[str, Values] | None = None,
        samples: int | None = None,
        seed: int = 1,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> GlobalSensitivity:
        """Sobol or Morris, over the ranges in `vary`, or else over the uncertain inputs."""
        if method not in (Sobol.method, Morris.method):
            raise HraError(f"There is no method {method}. Choose sobol or morris.")
        experiment = Sobol if method == Sobol.method else Morris
        measure = self.measure(target, evidence, slices, mode)
        samples = experiment.usual_samples if samples is None else samples
        return experiment(self.inputs, measure, vary or {}, samples, seed).run(progress)

    @property
    def inputs(self) -> Inputs:
        """The comparisons, weights, R, anchors and table entries, by name."""
        return inputs_of(self)

    @property
    def is_uncertain(self) -> bool:
        """Whether any input has a spread: stated, between experts, or from a table's data."""
        recipes = (table.recipe for table in self.spec.tables())
        if not (self.judgments or any(r.uncertainty or r.learned or r.learnt for r in recipes)):
            return False
        return any(
            table.recipe.learned or table.recipe.learnt or any(self.inputs.spreads(table).values())
            for table in self.inputs.tables.values()
        )
