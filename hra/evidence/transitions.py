"""A node's transition table, from how a recording's class changes from slice to slice."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hra.base.errors import HraError
from hra.evidence.generated import Generated, Map
from hra.model.amendments import rows_where, shape_of
from hra.model.spec import PREVIOUS, SIMULATED
from hra.network.network import Network
from networks.model import Array

if TYPE_CHECKING:
    from hra.learning.tables import Learning

_SAME_LENGTH = 0.02


def transition_counts(generated: Generated) -> Array:
    """From the class of one slice (rows) to that of the next. A gap breaks the chain."""
    counts = np.zeros((len(generated.classes),) * 2)
    for first, second in pairwise(generated.slices):
        if first.likelihood and second.likelihood:
            counts[
                generated.classes.index(first.verdict), generated.classes.index(second.verdict)
            ] += 1
    return counts


def check_slice_length(network: Network, generated: Generated) -> None:
    minutes, seconds = network.spec.slice_minutes, generated.slice_seconds
    if (
        minutes
        and seconds
        and not generated.is_static
        and abs(seconds / (60 * minutes) - 1) > _SAME_LENGTH
    ):
        raise HraError(
            f"A slice of {network.name} lasts {60 * minutes:g} s, and the recording was cut into "
            f"slices of {seconds:.4g} s. Make them agree."
        )


def estimate_transition(
    network: Network,
    node: str,
    generated: Generated,
    mapping: Map = (),
    given: Mapping[str, str] | None = None,
    sample_size: float | str | None = None,
) -> "Learning":
    """Adds the counts to the rows in which the other parents are as `given`, in equal parts."""
    from hra.learning.tables import Learning, with_counts

    table, own = network.table_spec(node, transition=True), node + PREVIOUS
    if own not in table.given or own in (given or {}):
        raise HraError(
            f"{node} must depend on {own}, and its state there is for the recording to say."
        )
    check_slice_length(network, generated)
    pairs = generated.pairs(mapping, table.states)
    if len(pairs) != len(generated.classes):
        raise HraError("For a transition each class must go to one state.")
    to_states = np.eye(len(table.states))[[table.states.index(state) for _, state in pairs]]
    found = to_states.T @ transition_counts(generated) @ to_states
    if not found.any():
        raise HraError(
            "The recording has no two slices in a row with evidence. Make the slices shorter."
        )
    counts = np.zeros(shape_of(table))
    for state, row in zip(table.states, found, strict=True):
        rows = counts[rows_where(table, {**(given or {}), own: state})]
        rows[...] = row / (shared := rows.size // len(row))
    notes = [
        *generated.notes,
        "Each slice's class is taken as seen, so noise in the signal counts as change.",
        *[
            f"The counts are shared equally among {shared} combinations of the other parents. Say "
            f"which held with --given."
        ]
        * (shared > 1),
    ]
    # A file's name may be a person's, and this one goes into the report.
    source = generated.sources[-1]
    name = f"{generated.generator} on the recording {source.sha256[:8]}"
    mark = f" ({SIMULATED})" if generated.simulated else " (synthetic)" * generated.synthetic
    named = source.model_copy(update={"file": name + mark})
    network = with_counts(network, table, named, sample_size, counts, shared > 1, notes)
    network.table(node, transition=True)
    return Learning(
        network, named.file, float(found.sum()), ((node, "transition"),), 0, tuple(notes)
    )
