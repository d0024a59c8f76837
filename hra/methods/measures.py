"""A network's figure for an event, as a function of the network's tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from hra.analyses.variation.experiment import Measure
from hra.analyses.variation.measured import Cases
from hra.methods.outcome import Outcome
from hra.model.query import Query
from hra.model.scenarios import Scenario
from hra.network.network import Network
from networks.model import Array, Instance, TableKey
from networks.open_findings import OpenFindings


class CrewMeasure(Measure):
    """Events often differ only in what they find of a few `own` nodes, in their slice and in
    their `fails`. On the same cases, one inference for each state of those then serves them all.

    That takes the network's own engine. With another, `own` is None.
    """

    def __init__(
        self, query: Query, instance: Instance, fails: Array, own: set[Instance] | None
    ) -> None:
        target = f"{instance}={query.names.states(instance)[0]}"
        super().__init__(query, target, "smooth", worth=fails.tolist())
        self._open = None
        if own is not None:
            self._open = OpenFindings(query.engine, query.observed, own, instance, query.slices)

    def of(self, cases: Cases) -> Array:
        beliefs = self._open and self._open.beliefs(cases.tables, len(cases), cases.known)
        return super().of(cases) if beliefs is None else (beliefs @ self._worth)[:, None]


class MeanOfCrews(Measure):
    """Each crew has its own findings, and all share the tables."""

    def __init__(self, crews: Sequence[Measure]) -> None:
        vars(self).update(vars(crews[0]))
        self._crews = crews
        self.reach = set.union(*(crew.reach for crew in crews))
        self.curved = set.union(*(crew.curved for crew in crews))

    def __call__(self, tables: Mapping[TableKey, Array], cases: int = 1) -> Array:
        return np.asarray(np.mean([crew(tables, cases) for crew in self._crews], axis=0))

    def of(self, cases: Cases) -> Array:
        return np.asarray(np.mean([crew.of(cases) for crew in self._crews], axis=0))


def failure_measure(network: Network, outcome: Outcome, scenario: Scenario) -> Measure:
    crews = []
    for run in scenario.by_crew().values():
        with network.query(run.findings, None) as plain:
            query, instance, fails = outcome.posed(plain)
            own = {query.names.instance(finding.node) for finding in run.typed}
            is_usual = query.engine is network.engine
            crews.append(measure := CrewMeasure(query, instance, fails, own if is_usual else None))
            if len({node.slice for node in outcome.nodes(plain.names)} - {None}) > 1:
                # One table then stands in it at several slices.
                measure.curved |= {n for n, node in network.nodes.items() if node.dynamic}
    return crews[0] if len(crews) == 1 else MeanOfCrews(crews)
