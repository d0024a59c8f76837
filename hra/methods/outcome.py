"""What an HEP asks of a network: how likely the action is to fail in each state of some nodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hra.model.findings import Names
from hra.model.query import Query
from networks.inference import Engine
from networks.model import Array, Instance
from networks.outcome import with_outcome


class Posed(NamedTuple):
    """The figure is the mean of `fails` over the states of this one node of the `query`."""

    query: Query
    instance: Instance
    fails: Array


@dataclass(frozen=True)
class Outcome:
    """`fails` runs through the states of the `instances`, with those of the last the fastest."""

    instances: tuple[str, ...]
    fails: tuple[float, ...]

    def nodes(self, names: Names) -> list[Instance]:
        return [names.instance(instance) for instance in self.instances]

    def posed(self, query: Query) -> Posed:
        names, fails = query.names, np.array(self.fails)
        nodes = self.nodes(names)
        if len(nodes) == 1:
            return Posed(query, nodes[0], fails)
        chances = fails.reshape([len(names.states(node)) for node in nodes])
        model, instance = with_outcome(query.engine.model, nodes, chances)
        extended = query._replace(
            names=Names(model, names.slices, names.labels),
            engine=Engine(model, query.engine.budget),
        )
        return Posed(extended, instance, np.array([1.0, 0.0]))
