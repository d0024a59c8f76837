"""What the states of the networks' nodes would do to a target."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from hra.analyses.variation.signed import Lever
from hra.targets.changes import WhatIf
from hra.targets.events import NetworkEvent
from hra.targets.inputs import Networks
from hra.targets.runs import Change, Run
from hra.targets.total import Alone, Total
from networks.improvement import improvement_of
from networks.model import Array, Instance


def node_levers(
    networks: Networks, events: Sequence[NetworkEvent], what_if: WhatIf, total: Total | Alone
) -> dict[str, Callable[[], Lever | None]]:
    """A node that several networks have with the same states also changes in all at once."""
    places = defaultdict[str, list[str]](list)
    for name, network in networks.items():
        own = (event for event in events if event.use.network == name)
        causes = {node for event in own for node in event.causes}
        forced = (network.names().instances(n)[0].node for n in what_if.forced.get(name, ()))
        causes -= {*forced, *network.model.decisions}
        for node in (node for node in network.nodes if node in causes):
            places[node].append(name)
    makers: dict[str, Callable[[], Lever | None]] = {}
    for node, names in places.items():
        groups = {networks.named(name, node): [name] for name in names}
        if len(names) > 1 and len({frozenset(networks[n].states[node]) for n in names}) == 1:
            groups[node] = names
        for label, group in groups.items():
            below = [e for e in events if e.use.network in group and node in e.above]
            makers[label] = partial(_lever, label, node, below, total)
    return makers


def _lever(label: str, node: str, events: Sequence[NetworkEvent], total: Total | Alone) -> Lever:
    states = events[0].network.states[node]

    def after(changes: Array) -> Array:
        beliefs: dict[Run, Mapping[Instance, Array]] = {}
        for event in events:
            order = [states.index(state) for state in event.network.states[node]]
            change = Change(node, changes[:, order][:, :, order])
            beliefs |= {run: run.beliefs({}, change) for run in event.runs if run not in beliefs}
        figures = {event: event.figures(beliefs, {}) for event in events}
        target = total({event.id: event.hep(own) for event, own in figures.items()})
        # Where a floor hides which state is better, the figures below it tell.
        return np.column_stack([target, sum(sum(own.values()) for own in figures.values())])

    return Lever(*improvement_of(label, states, after))
