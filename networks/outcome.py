"""An event whose probability hangs on several nodes at once, as a node of its own."""

from collections.abc import Sequence

import numpy as np

from networks.model import Array, Instance, Model, Node, Rule, Timing

STATES = ("occurs", "does not occur")


def with_outcome(
    model: Model, parents: Sequence[Instance], chances: Array
) -> tuple[Model, Instance]:
    """`chances` has an axis for each parent. The parents may be at any slices."""
    name = "(outcome)"
    while name in model.every:
        name = f"({name})"
    nodes = [model.nodes[node] for node in dict.fromkeys(parent.node for parent in parents)]
    timing: Timing = "static" if all(node.timing == "static" for node in nodes) else "terminal"
    # Arcs cannot name a slice, so a rule takes the place of this table.
    unused = np.full((*(len(node.states) for node in nodes), len(STATES)), 0.5)
    outcome = Node(name, STATES, unused, tuple(node.name for node in nodes), timing)
    rule = Rule(tuple(parents), np.stack([chances, 1 - chances], axis=-1))
    extended = Model([*model.every.values(), outcome], model.slices)
    return extended.with_rules({**model.rules, Instance(name): rule}), Instance(name)
