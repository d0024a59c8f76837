"""A network's figure for an event, as a function of the network's tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from hra.analyses.variation.experiment import Measure
from hra.methods.outcome import Outcome
from hra.model.scenarios import Scenario
from hra.network.network import Network
from networks.model import Array, TableKey


class MeanOfCrews(Measure):
    """Each crew has its own findings, and all share the tables."""

    def __init__(self, crews: Sequence[Measure]) -> None:
        vars(self).update(vars(crews[0]))
        self._crews = crews
        self.reach = set.union(*(crew.reach for crew in crews))
        self.curved = set.union(*(crew.curved for crew in crews))

    def __call__(self, tables: Mapping[TableKey, Array], cases: int = 1) -> Array:
        return np.asarray(np.mean([crew(tables, cases) for crew in self._crews], axis=0))


def failure_measure(network: Network, outcome: Outcome, scenario: Scenario) -> Measure:
    crews = []
    for run in scenario.by_crew().values():
        with network.query(run.findings, None) as plain:
            query, instance, fails = outcome.posed(plain)
            target = f"{instance}={query.names.states(instance)[0]}"
            crews.append(measure := Measure(query, target, "smooth", worth=fails.tolist()))
            if len({node.slice for node in outcome.nodes(plain.names)} - {None}) > 1:
                # One table then stands in it at several slices.
                measure.curved |= {n for n, node in network.nodes.items() if node.dynamic}
    return crews[0] if len(crews) == 1 else MeanOfCrews(crews)
