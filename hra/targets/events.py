"""An event's HEP from a network, as a function of the beliefs of its runs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from hra.failures.assessment import Assessment
from hra.failures.stages import stages_of
from hra.methods.elementwise import greatest
from hra.methods.network_use import NetworkUse, alternatives
from hra.methods.outcome import Outcome
from hra.model.findings import Finding
from hra.network.network import Network
from hra.targets.inputs import fails_input
from hra.targets.runs import Run, Tables
from networks.model import Array, Instance

Beliefs = Mapping[Run, Mapping[Instance, Array]]
RunOf = Callable[[Outcome, tuple[Finding, ...]], Run]


class NetworkPart:
    """What one method of an event takes from the network.

    Its figure is the highest of its `alternatives`, and each of those a mean over its crews.
    """

    def __init__(
        self, assessment: Assessment, method: str, use: NetworkUse, network: Network, run_of: RunOf
    ) -> None:
        answer = assessment.answers[method]
        self.outcome, self.nodes, self.above = answer.outcome, list(answer.nodes), answer.above
        self.scenarios = alternatives(network, use)
        self.alternatives = [
            [run_of(self.outcome, crew.findings) for crew in scenario.by_crew().values()]
            for scenario in self.scenarios
        ]
        self.runs = [run for crews in self.alternatives for run in crews]
        self.instance, self.fails = self.runs[0].asked(self.outcome)
        for run in self.runs:
            run.want(self.instance)
        # Where the node is the failure itself, it is no cause, and its P(fail) are inputs.
        is_failure = method == "network"
        self.causes = self.above - {self.instance.node} if is_failure else self.above
        states = answer.nodes[self.instance] if is_failure else ()
        self.inputs = [fails_input(assessment.id, state) for state in states]

    def figure(self, beliefs: Beliefs, tables: Tables) -> Any:
        """One for each case, or one for all."""
        return greatest(*self._figures(beliefs, tables))

    def of_record(self, beliefs: Beliefs) -> list[Run]:
        """The crews of the alternative that is the highest."""
        return self.alternatives[int(np.argmax([*self._figures(beliefs, {})]))]

    def _figures(self, beliefs: Beliefs, tables: Tables) -> Iterator[Array]:
        fails = self.fails
        if self.inputs:
            columns = (
                tables[name, "initial"][:, 0] if (name, "initial") in tables else stated
                for name, stated in zip(self.inputs, self.fails, strict=True)
            )
            fails = np.column_stack(np.broadcast_arrays(*columns))
        for crews in self.alternatives:
            yield np.mean([(beliefs[run][self.instance] * fails).sum(axis=1) for run in crews], 0)


class NetworkEvent:
    """`parts` go by method, and so do the figures from which it works out its HEP."""

    def __init__(
        self, assessment: Assessment, use: NetworkUse, network: Network, run_of: RunOf
    ) -> None:
        self.id, self.assessment, self.use, self.network = assessment.id, assessment, use, network
        self.parts = {
            method: NetworkPart(assessment, method, use, network, run_of)
            for method in assessment.answers
        }
        parts = self.parts.values()
        self.runs = list(dict.fromkeys(run for part in parts for run in part.runs))
        self.inputs = [name for part in parts for name in part.inputs]
        self.above = {node for part in parts for node in part.above}
        self.causes = {node for part in parts for node in part.causes}
        event = assessment.event
        is_factor = assessment.contexts[event.method or ""].time_is_factor
        self._stages = stages_of(event, None, is_factor, assessment.floor, assessment.as_copy)

    def figures(self, beliefs: Beliefs, tables: Tables) -> dict[str, Any]:
        return {method: part.figure(beliefs, tables) for method, part in self.parts.items()}

    def hep(self, figures: Mapping[str, Any]) -> Any:
        return self._stages(self.assessment.figure_from(figures))
