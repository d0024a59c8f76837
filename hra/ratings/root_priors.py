"""The priors of factors without parents, moved until the model gives the reports' shares."""

from collections.abc import Iterable, Mapping

import numpy as np

from hra.base.errors import HraError
from hra.base.names import listing
from hra.model.spec import NetworkSpec
from hra.network.network import Network
from hra.ratings.findings import poor_state
from hra.ratings.kinds import PRIORS
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.store.store import Store

PriorRows = dict[str, tuple[float, ...]]

_MOST_ROUNDS, _CLOSE = 500, 1e-10


def priors_in_force(store: Store, spec: NetworkSpec) -> list[str]:
    settings = store.get(PRIORS, spec.name)
    tables, nodes = settings.tables if settings else {}, spec.nodes
    return [node for node in tables if node in nodes and nodes[node].table == (tables[node],)]


def are_out_of_date(store: Store, spec: NetworkSpec) -> bool:
    if not priors_in_force(store, spec):
        return False
    settings = store.require(PRIORS, spec.name)
    return settings.ratings != Ratings(store, Reports(store)).fingerprint(settings.rater)


def poor_beliefs(
    network: Network, nodes: Iterable[str], target: str, failed: bool
) -> dict[str, float]:
    """P(poor), before or given the failure. A dynamic node is taken at the failure's slice."""
    at = network.names().target(target)[0].slice
    at = network.slices - 1 if at is None else at
    names = {node: f"{node}@{at}" if network.nodes[node].dynamic else node for node in nodes}
    beliefs = network.infer([target] if failed else [], names.values()).marginals
    return {
        node: beliefs[name][poor_state(network.nodes[node]) or ""] for node, name in names.items()
    }


def with_poor(network: Network, node: str, share: float) -> tuple[float, ...]:
    """The node's prior with this much on poor, and the other states in their proportions."""
    # It loads SciPy, which the first screen does without.
    from elicitation.distributions import with_share

    poor = network.nodes[node].states.index(poor_state(network.nodes[node]))
    return tuple(with_share(network.table(node), poor, np.asarray(share)).tolist())


def with_priors(network: Network, tables: PriorRows, source: str) -> Network:
    for node, row in tables.items():
        network = network.set_recipe(node, {"table": row, "source": source})
    return network


def fitted_priors(network: Network, shares: Mapping[str, float], target: str) -> PriorRows:
    """Priors under which each root is poor in that share of failures.

    Each in turn is scaled by the odds wanted over the odds that it has, until none moves.
    """
    tables: PriorRows = {}
    for _ in range(_MOST_ROUNDS):
        largest = 0.0
        for node, share in shares.items():
            prior = poor_beliefs(network, [node], target, failed=False)[node]
            posterior = poor_beliefs(network, [node], target, failed=True)[node]
            if not 0 < posterior < 1:
                raise HraError(
                    f"Given {target}, "
                    f"{node} is poor with probability {posterior:g} whatever its prior. "
                    "Change the zeros that make it so."
                )
            poor, other = prior * share / posterior, (1 - prior) * (1 - share) / (1 - posterior)
            tables[node] = with_poor(network, node, poor / (poor + other))
            network = network.set_recipe(node, {"table": tables[node]})
            largest = max(largest, abs(posterior - share))
        if largest < _CLOSE:
            return tables
    raise HraError(f"No priors of {listing(shares)} give these shares together. Fit fewer factors.")
