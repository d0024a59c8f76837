"""An event's HEP from a network, as a function of the beliefs of its runs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from hra.failures.assessment import Assessment
from hra.failures.stages import stages_of
from hra.methods.elementwise import greatest
from hra.methods.network_use import NetworkUse, alternatives
from hra.model.findings import Finding
from hra.network.network import Network
from hra.targets.inputs import fails_input
from hra.targets.runs import Run, Tables
from networks.model import Array, Instance

Beliefs = Mapping[Run, Mapping[Instance, Array]]


class NetworkEvent:
    """Its figure is the highest of its `alternatives`, and each of those a mean over its crews."""

    def __init__(
        self,
        assessment: Assessment,
        use: NetworkUse,
        network: Network,
        run_of: Callable[[tuple[Finding, ...]], Run],
    ) -> None:
        self.id, self.use, self.network, names = assessment.id, use, network, network.names()
        self.instance = names.instance(use.instance)
        self.states = names.states(self.instance)
        self.fails = np.array([use.fails[state] for state in self.states])
        self.scenarios = alternatives(network, use)
        self.alternatives = [
            [run_of(crew.findings) for crew in scenario.by_crew().values()]
            for scenario in self.scenarios
        ]
        self.runs = [run for crews in self.alternatives for run in crews]
        for run in self.runs:
            if self.instance not in run.wanted:
                run.wanted.append(self.instance)
        is_factor = assessment.contexts["network"].time_is_factor
        self.hep = stages_of(assessment.event, use, is_factor, assessment.floor, assessment.as_copy)
        self.above = {i.node for i in names.model.ancestors([self.instance], names.slices)}
        self.inputs = [fails_input(self.id, state) for state in self.states]

    def figure(self, beliefs: Beliefs, tables: Tables) -> Any:
        """One for each case, or one for all."""
        return greatest(*self._figures(beliefs, tables))

    def of_record(self, beliefs: Beliefs) -> list[Run]:
        """The crews of the alternative that is the highest."""
        return self.alternatives[int(np.argmax([*self._figures(beliefs, {})]))]

    def _figures(self, beliefs: Beliefs, tables: Tables) -> Iterator[Array]:
        columns = (
            tables[name, "initial"][:, 0] if (name, "initial") in tables else stated
            for name, stated in zip(self.inputs, self.fails, strict=True)
        )
        fails = np.column_stack(np.broadcast_arrays(*columns))
        for crews in self.alternatives:
            yield np.mean([(beliefs[run][self.instance] * fails).sum(axis=1) for run in crews], 0)
