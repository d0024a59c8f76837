"""A node's transition table, from how a recording's class changes from slice to slice."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hra.base.errors import HraError
from hra.base.public import public
from hra.evidence.generated import Generated, Map
from hra.model.amendments import rows_where
from hra.model.spec import PREVIOUS, SIMULATED
from hra.network.network import Network

if TYPE_CHECKING:
    from hra.learning.tables import Learning

_SAME_LENGTH = 0.02
_NOISE_COUNTS = "Each slice's class is taken as seen, so noise in the signal counts as change."


def check_slice_length(network: Network, generated: Generated) -> None:
    minutes, seconds = network.spec.slice_minutes, generated.slice_seconds
    if generated.is_static or not minutes or not seconds:
        return
    if abs(seconds / (60 * minutes) - 1) > _SAME_LENGTH:
        raise HraError(
            f"A slice of {network.name} lasts {60 * minutes:g} s, "
            f"and the recording was cut into slices of {seconds:.4g} s. Make them agree."
        )


@public
def estimate_transition(
    network: Network,
    node: str,
    generated: Generated,
    mapping: Map = (),
    given: Mapping[str, str] | None = None,
    sample_size: float | str | None = None,
) -> "Learning":
    """Adds the counts to the rows in which the other parents are as `given`, in equal parts.

    >>> model = hra.read_network("decision-support/model.yaml")
    >>> files = "decision-support/fitted.json", "decision-support/upset.csv"
    >>> generated = hra.generate(*files, hra.Slicing(count=10))
    >>> learning = hra.estimate_transition(model, "course", generated)
    """
    from hra.learning.tables import Learning, with_counts

    table, before = network.table_spec(node, transition=True), node + PREVIOUS
    if before not in table.given or before in (given or {}):
        raise HraError(
            f"{node} must depend on {before}, and its state there is for the recording to say."
        )
    check_slice_length(network, generated)
    pairs = generated.pairs(mapping, table.states)
    if len(pairs) != len(generated.classes):
        raise HraError("For a transition each class must go to one state.")
    state_of = {name: table.states.index(state) for name, state in pairs}
    changes = np.zeros((len(table.states),) * 2)
    for first, second in pairwise(generated.slices):
        # A gap breaks the chain.
        if first.likelihood and second.likelihood:
            changes[state_of[first.verdict], state_of[second.verdict]] += 1
    if not changes.any():
        raise HraError(
            "The recording has no two slices in a row with evidence. Make the slices shorter."
        )
    counts = np.zeros(table.shape)
    for state, row in zip(table.states, changes, strict=True):
        rows = counts[rows_where(table, {**(given or {}), before: state})]
        rows[...] = row / (shared := rows.size // len(row))
    notes = [*generated.notes, _NOISE_COUNTS]
    if shared > 1:
        notes.append(
            f"The counts are shared equally among {shared} combinations of the other parents. "
            "Say which held with --given."
        )
    # A file's name may be a person's, and this one goes into the report.
    source = generated.sources[-1]
    name = f"{generated.generator} on the recording {source.sha256[:8]}"
    if generated.simulated or generated.synthetic:
        name += f" ({SIMULATED if generated.simulated else 'synthetic'})"
    named = source.model_copy(update={"file": name})
    network = with_counts(network, table, named, sample_size, counts, shared > 1, notes)
    network.table(node, transition=True)
    return Learning(network, name, float(changes.sum()), ((node, "transition"),), 0, tuple(notes))
