"""The public network: a stated one, with a method for each question that it answers."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from hra.analyses.decisions import Decision, InformationValues, decide
from hra.analyses.joint_results import Explanation, Joint, Samples
from hra.analyses.live import LiveFilter
from hra.analyses.results import Beliefs, Diagnosis, Improvements, ManyBeliefs, Sensitivity
from hra.analyses.variation.methods import BASELINE, USUAL_POINTS, USUAL_SAMPLES
from hra.analyses.variation.scenarios import ScenarioComparison, compare_scenarios
from hra.base.errors import HraError
from hra.base.names import listing
from hra.model.findings import Evidence, combine
from hra.model.network import StatedNetwork
from hra.model.query import Query, under_policy
from hra.model.spec import table_name
from hra.network.exporting import to_pgmpy
from networks import joint
from networks.decisions.information import values_of_information
from networks.decisions.solving import expected_utilities, made_before
from networks.diagnosis import rank_causes
from networks.engine.budget import Cost, OverBudgetError
from networks.engine.execute import Progress
from networks.improvement import rank_improvements
from networks.inference import Engine
from networks.model import Array
from networks.query import Mode
from networks.sensitivity import TargetSensitivity, mutual_information

# These load scipy, which the first screen does without.
if TYPE_CHECKING:
    from hra.analyses.variation.experiment import Measure
    from hra.analyses.variation.global_sensitivity import GlobalSensitivity
    from hra.analyses.variation.inputs import Inputs
    from hra.analyses.variation.judgment_sensitivity import InputSensitivity
    from hra.analyses.variation.sweeps import Sweep, Values
    from hra.analyses.variation.uncertainty import Uncertainty

Targets = str | Iterable[str] | None


class Network(StatedNetwork):
    """Evidence maps a node to a state, a likelihood for each state, or `hra.do(state)`."""

    def infer(
        self,
        evidence: Evidence | None = None,
        targets: Targets = None,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> Beliefs:
        """Exact posteriors, and the probability of the evidence."""
        with self.query(evidence, slices, progress) as q:
            answer = q.engine.posteriors(
                q.observed, q.names.targets(targets), q.names.slices, mode, progress=progress
            )
        return Beliefs(*q.asked, mode, self._states, answer.values, float(answer.log_evidence[0]))

    def cost(
        self,
        evidence: Evidence | None = None,
        targets: Targets = None,
        slices: int | None = None,
        mode: Mode = "smooth",
    ) -> Cost:
        """The memory that `infer` would need, without running it."""
        try:
            with self.query(evidence, slices) as q:
                return q.engine.cost(q.observed, q.names.targets(targets), q.names.slices, mode)
        except OverBudgetError as error:
            return error.cost

    def expected_utility(
        self, evidence: Evidence | None = None, slices: int | None = None
    ) -> float:
        """Under the policy that `infer` assumes."""
        with self.query(evidence, slices) as q:
            q.engine.require_possible(q.observed, q.names.slices)
            return float(expected_utilities(q.engine, q.observed, q.names.slices, {})[0])

    def infer_many(
        self,
        evidence: Mapping[str, Any],
        targets: Targets = None,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> ManyBeliefs:
        """Each node's evidence is cases × states, or one state (or None) for each case."""
        import pandas as pd

        from hra.model.cases import read_cases

        arrays, shared, index = read_cases(self.names(slices), evidence)
        with self.query(shared, slices, progress) as q:
            for instance, likelihood in q.observed.items():
                combine(arrays, instance, likelihood)
            answer = q.engine.posteriors(
                arrays, q.names.targets(targets), q.names.slices, mode, progress=progress
            )
        log_evidence = pd.Series(np.asarray(answer.log_evidence), index=index, name="log_evidence")
        return ManyBeliefs(*q.asked, mode, self._states, answer.values, log_evidence)

    def diagnose(
        self, evidence: Evidence, slices: int | None = None, progress: Progress | None = None
    ) -> Diagnosis:
        """Every state of each ancestor of a finding, unless its state is known, by its rise."""
        with self.query(evidence, slices, progress) as q:
            return Diagnosis(*q.asked, rank_causes(q.engine, q.observed, q.names.slices, progress))

    def sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        intervene: bool = False,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> Sensitivity:
        """How P(`NODE=STATE`) moves as each node is observed in, or forced into, each state."""
        with self.query(evidence, slices, progress) as q:
            instance, state, target = q.names.target(target)
            found = TargetSensitivity(
                q.engine, q.observed, instance, state, q.names.slices, progress
            )

        def information() -> dict[str, float]:
            bits = mutual_information(q.engine, q.observed, instance, q.names.slices)
            return {str(each): bits[each] for each in sorted(bits, key=lambda each: -bits[each])}

        swings = found.swings(intervene)
        return Sensitivity(
            *q.asked, target, intervene, found.baseline, swings, found.parameters, information
        )

    def derivatives(
        self, target: str, evidence: Evidence | None = None, slices: int | None = None
    ) -> dict[str, Array]:
        """Of P(`NODE=STATE`), for every entry of every table, in the shape of `table(node)`.

        The rest of the entry's row changes in proportion. A transition is named NODE:transition.
        """
        with self.query(evidence, slices) as q:
            instance, state, _ = q.names.target(target)
            found = TargetSensitivity(q.engine, q.observed, instance, state, q.names.slices)
        return {table_name(*key): values for key, values in found.derivatives().items()}

    def live(self, evidence: Evidence | None = None, targets: Targets = None) -> LiveFilter:
        """A filter that takes one slice at a time. `evidence` is on static nodes."""
        return LiveFilter(self._engine, self.names(1), evidence, targets)

    def joint(
        self,
        targets: str | Iterable[str],
        evidence: Evidence | None = None,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> Joint:
        """The posterior of every combination of the targets' states."""
        with self.query(evidence, slices, progress) as q:
            if not (instances := q.names.targets(targets)):
                raise HraError("A joint posterior needs nodes. Name some.")
            values = joint.joint_posterior(
                q.engine, q.observed, instances, q.names.slices, progress
            )
        return Joint(*q.asked, {str(each): q.names.states(each) for each in instances}, values)

    def explain(
        self,
        evidence: Evidence | None = None,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> Explanation:
        """The most probable explanation: the likeliest states of all nodes together."""
        with self.query(evidence, slices, progress) as q:
            found, logarithm = joint.most_probable(q.engine, q.observed, q.names.slices, progress)
        states = {str(each): q.names.states(each)[i] for each, i in found.items()}
        return Explanation(*q.asked, states, logarithm)

    def sample(
        self,
        count: int,
        evidence: Evidence | None = None,
        seed: int = 1,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> Samples:
        """Independent draws of all nodes from the exact posterior."""
        if count < 1 or seed < 0:
            raise HraError("Sampling needs a count of 1 or more, and a seed of 0 or more.")
        with self.query(evidence, slices, progress) as q:
            drawn = joint.sample(q.engine, q.observed, q.names.slices, count, seed, progress)
        columns = {str(each): (q.names.states(each), states) for each, states in drawn.items()}
        return Samples(*q.asked, seed, count, columns)

    def _deciding(
        self,
        evidence: Evidence | None,
        slices: int | None,
        limited: bool,
        progress: Progress | None,
    ) -> Query:
        if not self.model.utilities:
            raise HraError(
                "The network has no utility node, so there is nothing to decide by. Add one."
            )
        names = self.names(slices)
        findings = names.findings(evidence)
        observed, forced = names.separate(findings)
        engine = self._forcing(forced)
        made = made_before(engine, observed, names.slices, limited, progress)
        engine = Engine(engine.model.with_rules(made), engine.budget)
        policy = (
            f"the best policy for {listing(map(str, made))}, decided before the evidence"
            if made
            else None
        )
        with under_policy(policy):
            engine.require_possible(observed, names.slices)
        return Query(names, findings, observed, engine, policy)

    def decide(
        self,
        evidence: Evidence | None = None,
        slices: int | None = None,
        limited_memory: bool = False,
        progress: Progress | None = None,
    ) -> Decision:
        """The best policy, its expected utility, and that of each option.

        With `limited_memory` a decision sees only its parents, and the result is a local optimum.
        """
        return decide(
            self._deciding(evidence, slices, limited_memory, progress), limited_memory, progress
        )

    def value_of_information(
        self,
        nodes: Targets = None,
        evidence: Evidence | None = None,
        before: str | None = None,
        slices: int | None = None,
        limited_memory: bool = False,
        progress: Progress | None = None,
    ) -> InformationValues:
        """What learning each node adds, `before` a decision or else as early as it can be known."""
        q = self._deciding(evidence, slices, limited_memory, progress)
        values = values_of_information(
            q.engine,
            q.observed,
            q.names.slices,
            limited_memory,
            None if nodes is None else q.names.targets(nodes),
            q.names.instance(before) if before else None,
            progress,
        )
        return InformationValues(*q.asked, limited_memory, values)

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

        with self.query(evidence, slices) as query:
            return Measure(query, target, mode, over_time)

    def input_sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        slices: int | None = None,
        progress: Progress | None = None,
    ) -> "InputSensitivity":
        """For each comparison, weight, R, anchor and prior: the derivative, and a tornado."""
        from hra.analyses.variation.judgment_sensitivity import input_sensitivity

        with self.query(evidence, slices, progress) as query:
            return input_sensitivity(self.inputs, query, target, progress)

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
        with self.query(evidence, slices, progress) as q:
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

    def to_pgmpy(self) -> Any:
        """A pgmpy DiscreteBayesianNetwork. A dynamic one is unrolled, with names as stress@3."""
        return to_pgmpy(self)
