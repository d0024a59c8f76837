"""The questions that vary a network's inputs, or its evidence."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from hra.analyses.queries import Queries
from hra.analyses.results import Improvements
from hra.analyses.variation.scenarios import ScenarioComparison, compare_scenarios
from hra.base.errors import HraError
from hra.model.findings import Evidence
from networks.engine.execute import Progress
from networks.improvement import rank_improvements
from networks.query import Mode

# These load scipy, which the first screen does without.
if TYPE_CHECKING:
    from hra.analyses.variation.experiment import Measure
    from hra.analyses.variation.global_sensitivity import GlobalSensitivity
    from hra.analyses.variation.inputs import Inputs
    from hra.analyses.variation.judgment_sensitivity import InputSensitivity
    from hra.analyses.variation.sweeps import Sweep, Values
    from hra.analyses.variation.uncertainty import Uncertainty

BASELINE = "no evidence"
USUAL_SAMPLES = {"uncertainty": 2000, "sobol": 1024, "morris": 50}
USUAL_POINTS = 11


class Variations(Queries):
    """A `target` is NODE=STATE. Sweeps, bands, Sobol and Morris also take `utility`."""

    @cached_property
    def inputs(self) -> "Inputs":
        """The comparisons, weights, R, anchors and table entries, by name."""
        from hra.analyses.variation.inputs import Inputs

        return Inputs(self.spec, self.judgments, self.model)

    @property
    def is_uncertain(self) -> bool:
        """Whether any input has a spread: stated, between experts, or from a table's data."""
        from hra.analyses.variation.sources import spreads_of

        recipes = (table.recipe for table in self.spec.tables())
        if not (self.judgments or any(each.uncertainty or each.learned for each in recipes)):
            return False
        return any(
            table.recipe.learned or any(spreads_of(self.inputs, table).values())
            for table in self.inputs.tables.values()
        )

    def measure(
        self,
        target: str,
        evidence: Evidence | None,
        slices: int | None,
        mode: Mode,
        over_time: bool = False,
    ) -> "Measure":
        from hra.analyses.variation.experiment import Measure

        with self.posed(evidence, slices) as posed:
            return Measure(posed, target, mode, over_time)

    def input_sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> "InputSensitivity":
        """For each comparison, weight, R, anchor and prior: the derivative, and a tornado."""
        from hra.analyses.variation.judgment_sensitivity import input_sensitivity

        with self.posed(evidence, slices, progress) as posed:
            return input_sensitivity(self.inputs, posed, target, progress)

    def sweep(
        self,
        target: str,
        vary: "Mapping[str, Values]",
        evidence: Evidence | None = None,
        points: int = USUAL_POINTS,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> "Sweep":
        """`vary` gives one input or two their (low, high), their values, or None for the usual."""
        from hra.analyses.variation.sweeps import Sweeping

        return Sweeping(
            self.inputs, self.measure(target, evidence, slices, mode), vary, points
        ).run(progress)

    def uncertainty(
        self,
        target: str,
        evidence: Evidence | None = None,
        samples: int = USUAL_SAMPLES["uncertainty"],
        seed: int = 1,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> "Uncertainty":
        """The target's mean and percentiles at every slice, as the uncertain inputs vary."""
        from hra.analyses.variation.uncertainty import MonteCarlo

        measure = self.measure(target, evidence, slices, mode, over_time=True)
        return MonteCarlo(self.inputs, measure, samples, seed).run(progress)

    def global_sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        method: str = "sobol",
        vary: "Mapping[str, Values] | None" = None,
        samples: int | None = None,
        seed: int = 1,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> "GlobalSensitivity":
        """Sobol or Morris, over the ranges in `vary`, or else over the uncertain inputs."""
        from hra.analyses.variation.global_sensitivity import GlobalAnalysis

        measure = self.measure(target, evidence, slices, mode)
        return GlobalAnalysis(self.inputs, measure, method, vary or {}, samples, seed).run(progress)

    def improvements(
        self,
        target: str,
        evidence: Evidence | None = None,
        factors: Iterable[str] | None = None,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> Improvements:
        """What to fix first: each cause of the failure `target`, by the probability it removes."""
        with self.posed(evidence, slices, progress) as q:
            instance, state, target = q.names.target(target)
            nodes = list(dict.fromkeys(each.node for each in q.names.targets(factors or ())))
            found = rank_improvements(
                q.engine, q.observed, instance, state, q.names.slices, nodes, progress
            )
        return Improvements(*q.asked, target, found)

    def compare(
        self,
        target: str,
        scenarios: Mapping[str, Evidence] | None = None,
        slices: int | None = None,
        mode: Mode = "smooth",
    ) -> ScenarioComparison:
        """The target in each scenario. Without any: no evidence, and then the saved cases."""
        if not scenarios and not self.spec.cases:
            raise HraError("There are no scenarios. Name some, or save cases in the network.")
        saved: dict[str, Evidence] = {BASELINE: {}}
        saved.update((name, case.evidence) for name, case in self.spec.cases.items())
        return compare_scenarios(self, scenarios or saved, target, slices, mode)
