"""What is likelier, given that an event fails: each node's states, weighed by the HEP in them."""

import numpy as np

from hra.targets.events import Beliefs, NetworkEvent, NetworkPart
from networks.diagnosis import Cause, Factor, factor_of
from networks.model import Array, Instance


def causes_of(
    event: NetworkEvent, beliefs: Beliefs
) -> tuple[tuple[Cause, ...], tuple[Factor, ...]]:
    """Every state by its rise, and each node's adverse state."""
    names, parts = event.network.names(), event.parts
    followed = [node for part in parts.values() for node in part.nodes]
    above = names.model.ancestors(followed, names.slices)
    nodes = [node for node in names.model.instances(names.slices) if node in above]
    given = {method: _given_each_state(part, beliefs, nodes) for method, part in parts.items()}
    causes, by_node = list[Cause](), dict[str, dict[Instance, tuple[Array, Array]]]()
    for node in nodes:
        before = next(iter(given.values()))[node][0]
        weights = before * event.hep({method: own[node][1] for method, own in given.items()})
        if np.count_nonzero(before) > 1 and weights.any():
            after = weights / weights.sum()
            by_node.setdefault(node.node, {})[node] = before, after
            rows = zip(names.states(node), before.tolist(), after.tolist(), strict=True)
            causes += (Cause(str(node), *row) for row in rows)
    factors = (
        factor_of(list(own), names.model.nodes[name].states, *np.stack(list(own.values()), axis=1))
        for name, own in by_node.items()
    )
    return (
        tuple(sorted(causes, key=lambda cause: -cause.points)),
        tuple(sorted(filter(None, factors), key=lambda factor: -factor.points)),
    )


def _given_each_state(
    part: NetworkPart, beliefs: Beliefs, nodes: list[Instance]
) -> dict[Instance, tuple[Array, Array]]:
    """The probability of each state, and the part's figure in it, over all crews."""
    crews = [run.with_failure(part.instance, part.fails, nodes) for run in part.of_record(beliefs)]
    given = {}
    for node in nodes:
        alone, together = np.mean([crew[node] for crew in crews], axis=0)
        given[node] = alone, np.divide(together, alone, out=np.zeros_like(alone), where=alone > 0)
    return given
