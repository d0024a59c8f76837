"""Finds the cases that repeat others, so that each is worked out once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from networks.model import Array

Rows = NDArray[np.intp]

# Cases are compared in spans of about this many entries, which bounds the time and the memory.
_SPAN_ENTRIES = 1 << 22


class Repeats(NamedTuple):
    """The rows to work out, and for each case the position among those of its equal."""

    distinct: Rows
    places: Rows


def find_repeats(arrays: Sequence[Array], most: int, room: int) -> Repeats | None:
    """None if more than `most` cases differ. Cases lie on the first axis; `room` is in entries."""
    width = 8 + 3 * max(array[0].size for array in arrays)
    span = max(1, min(_SPAN_ENTRIES, room) // width)
    distinct, places, count = [], [], 0
    for start in range(0, len(arrays[0]), span):
        found = _within([array[start : start + span] for array in arrays])
        if found is None or count + len(found.distinct) > most:
            return None
        distinct.append(found.distinct + start)
        places.append(found.places + count)
        count += len(found.distinct)
    return Repeats(np.concatenate(distinct), np.concatenate(places))


def _within(arrays: Sequence[Array]) -> Repeats | None:
    """A weighted sum proposes which rows are equal, and a comparison of every entry decides."""
    cases = len(arrays[0])
    keys, used = np.zeros(cases), 0
    for index, array in enumerate(arrays):
        # Sines of whole numbers have no small relation among them, so unequal rows sum apart.
        weights = np.sin(np.arange(used + 1.0, used + array[0].size + 1))
        used += len(weights)
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            keys += array.reshape(cases, -1) @ weights
        # Measured likelihoods never repeat, and the first of them shows that.
        if index == 0 and cases > 1 and np.diff(np.sort(keys)).all():
            return None
    order = keys.argsort()
    keys = keys[order]
    starts = np.concatenate([[True], keys[1:] != keys[:-1]])
    places = np.empty(cases, np.intp)
    places[order] = starts.cumsum() - 1
    distinct = order[starts]
    equals = distinct[places]
    if all(np.array_equal(array.take(equals, axis=0), array) for array in arrays):
        return Repeats(distinct, places)
    return None
