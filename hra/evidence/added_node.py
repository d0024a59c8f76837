"""The node that attaching makes for a generator's classes."""

import numpy as np

from hra.evidence.generated import Generated, Map, Pairs
from hra.model.spec import PREVIOUS
from hra.network.network import Network


def state_shares(generated: Generated, pairs: Pairs) -> dict[str, float]:
    """A class that goes to several states is shared equally among them."""
    shares: dict[str, float] = {}
    for name, state in pairs:
        part = generated.shares[generated.classes.index(name)] / sum(n == name for n, _ in pairs)
        shares[state] = shares.get(state, 0) + part
    return {state: share / sum(shares.values()) for state, share in shares.items()}


def with_added_node(model: Network, node: str, generated: Generated, mapping: Map) -> Network:
    shares = state_shares(generated, generated.pairs(mapping))
    model = model.add_node(node, list(shares), "static" if generated.is_static else "dynamic")
    if not generated.is_static and not model.spec.slice_minutes and generated.slice_seconds:
        model = model.set_slices(model.slices, generated.slice_seconds / 60)
    remembers = generated.accumulates and not generated.is_static
    if remembers:
        model = model.add_arc(node + PREVIOUS, node)
    model = model.set_recipe(node, {"table": list(shares.values()), "illustrative": True})
    if not remembers:
        return model
    # Such a generator's class is the outcome of the whole run, and so stays what it is.
    stays = {"table": np.eye(len(shares)), "illustrative": True}
    return model.set_recipe(node, stays, transition=True)
