"""The questions that a network answers."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np

from hra.analyses.decisions import Decision, InformationValues, decide
from hra.analyses.joint_results import Explanation, Joint, Samples
from hra.analyses.live import LiveFilter
from hra.analyses.results import Beliefs, Diagnosis, ManyBeliefs, Sensitivity
from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.model.findings import Evidence, Finding, Names, combine
from hra.model.posing import Assumption, Posed, memory_budget, settled
from hra.model.spec import NetworkSpec, table_name
from hra.weights.judgment import Judgment
from networks import joint
from networks.decisions.information import values_of_information
from networks.decisions.solving import expected_utilities, made_before
from networks.diagnosis import rank_causes
from networks.engine.budget import Cost, OverBudgetError
from networks.engine.execute import Progress
from networks.errors import ImpossibleEvidenceError
from networks.inference import Engine
from networks.model import Array, Instance, Model, check_slices
from networks.query import Mode
from networks.sensitivity import TargetSensitivity, mutual_information

Targets = str | Iterable[str] | None
_ENGINES_KEPT = 8


class Queries:
    """Evidence maps a node to a state, a likelihood for each state, or `hra.do(state)`.

    A state of a decision fixes it. `slices` overrides the network's own length.
    """

    spec: NetworkSpec
    judgments: dict[str, Judgment]
    _labels: Mapping[str, str]
    _assumption: Assumption = "saved"
    _gigabytes: float | None = None

    @cached_property
    def model(self) -> Model:
        raise NotImplementedError

    def assuming(self, policy: Assumption) -> Self:
        """How a diagram's decisions are made in every query but `decide`.

        `saved` takes the network's own policy where it has one, and else the best.
        """
        if policy not in get_args(Assumption):
            raise HraError(f"There is no policy {policy}. {choices(policy, get_args(Assumption))}")
        network = copy(self)
        network._assumption = policy
        return network

    def with_memory(self, gigabytes: float) -> Self:
        """With this memory budget, in place of HRA_MEMORY_GB or else 1 GB."""
        memory_budget(gigabytes)
        network = copy(self)
        network._gigabytes = gigabytes
        vars(network).pop("_engines", None)
        vars(network).pop("_engine", None)
        return network

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.model, memory_budget(self._gigabytes))

    @cached_property
    def _engines(self) -> dict[object, tuple[Engine, str | None]]:
        return {}

    @cached_property
    def _states(self) -> dict[str, tuple[str, ...]]:
        return {name: node.states for name, node in self.model.nodes.items()}

    def names(self, slices: int | None = None) -> Names:
        count = self.model.slices if slices is None else check_slices(slices)
        return Names(self.model, count, self._labels)

    def findings(self, evidence: Evidence | None, slices: int | None = None) -> tuple[Finding, ...]:
        """The evidence, checked against the nodes and their states."""
        return self.names(slices).findings(evidence)

    def _forcing(self, forced: Mapping[Instance, int]) -> Engine:
        return Engine(self.model.forcing(forced), self._engine.budget)

    @contextmanager
    def posed(
        self, evidence: Evidence | None, slices: int | None, progress: Progress | None = None
    ) -> Iterator[Posed]:
        names = self.names(slices)
        findings = names.findings(evidence)
        observed, forced = names.separate(findings)
        engine, policy = self._engine, None
        if forced or self.model.decisions:
            key = (names.slices, self._assumption, frozenset(forced.items()))
            if (found := self._engines.get(key)) is None:
                found = settled(self._forcing(forced), names.slices, self._assumption, progress)
                if len(self._engines) >= _ENGINES_KEPT:
                    self._engines.clear()
                self._engines[key] = found
            engine, policy = found
            if observed and policy and "best" in policy:
                policy += ", chosen before the findings were known"
        with _under(policy):
            yield Posed(names, findings, observed, engine, policy)

    def infer(
        self,
        evidence: Evidence | None = None,
        targets: Targets = None,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> Beliefs:
        """Exact posteriors, and the probability of the evidence."""
        with self.posed(evidence, slices, progress) as q:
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
            with self.posed(evidence, slices) as q:
                return q.engine.cost(q.observed, q.names.targets(targets), q.names.slices, mode)
        except OverBudgetError as error:
            return error.cost

    def expected_utility(
        self, evidence: Evidence | None = None, slices: int | None = None
    ) -> float:
        """Under the policy that `infer` assumes."""
        with self.posed(evidence, slices) as q:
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
        with self.posed(shared, slices, progress) as q:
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
        with self.posed(evidence, slices, progress) as q:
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
        with self.posed(evidence, slices, progress) as q:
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
        with self.posed(evidence, slices) as q:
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
        with self.posed(evidence, slices, progress) as q:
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
        with self.posed(evidence, slices, progress) as q:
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
        with self.posed(evidence, slices, progress) as q:
            drawn = joint.sample(q.engine, q.observed, q.names.slices, count, seed, progress)
        columns = {str(each): (q.names.states(each), states) for each, states in drawn.items()}
        return Samples(*q.asked, seed, count, columns)

    def _deciding(
        self,
        evidence: Evidence | None,
        slices: int | None,
        limited: bool,
        progress: Progress | None,
    ) -> Posed:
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
        with _under(policy):
            engine.require_possible(observed, names.slices)
        return Posed(names, findings, observed, engine, policy)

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


@contextmanager
def _under(policy: str | None) -> Iterator[None]:
    try:
        yield
    except ImpossibleEvidenceError as error:
        if policy is None:
            raise
        raise ImpossibleEvidenceError(
            f"{error} This assumes {policy}; give a decision as evidence to depart from it."
        ) from None
