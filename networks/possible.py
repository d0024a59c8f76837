"""The states that the zeros in the tables leave possible, whatever is found."""

from collections.abc import Container, Sequence

import numpy as np

from networks.model import Instance, Model

Possible = dict[Instance, tuple[int, ...]]


def possible_states(
    model: Model, instances: Sequence[Instance], slices: int, replaced: Container[object]
) -> Possible:
    """For the instances that cannot take every state. Parents come before their children.

    Nothing is assumed of a table that is `replaced`.
    """
    possible: Possible = {}
    for instance in instances:
        table = model.table_of(instance)
        if np.count_nonzero(table) == table.size or model.table_key(instance) in replaced:
            continue
        for axis, parent in enumerate(model.parents_of(instance, slices)):
            if parent in possible:
                table = table.take(possible[parent], axis)
        reached = table.reshape(-1, table.shape[-1]).max(axis=0).tolist()
        if not all(reached):
            possible[instance] = tuple(state for state, can in enumerate(reached) if can)
    return possible
