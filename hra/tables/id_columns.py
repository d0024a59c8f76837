"""Tells columns that number the cases from columns that measure them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# With fewer, a measure may well rise from row to row, or never repeat.
FEWEST_IDS = 10


def numbers_the_rows(values: Array) -> bool:
    """It goes up by one from row to row, and so says nothing but their order."""
    return len(values) >= FEWEST_IDS and bool((np.diff(values) == 1).all())


def like_ids(columns: Mapping[str, Array]) -> list[str]:
    """Columns of whole numbers that are in order, or that are the only ones to never repeat."""
    ordered, unique = [], []
    for position, (name, column) in enumerate(columns.items()):
        values, is_first = column[~np.isnan(column)], position == 0
        distinct, counts = np.unique(values, return_counts=True)
        # A few long numbers that only rise are ids too.
        rises = len(values) >= 6 and (np.diff(values) > 0).all() and values[0] >= 100
        is_enough = len(distinct) >= FEWEST_IDS or (rises and is_first)
        if not is_enough or (values % 1).any():
            continue
        steps = np.diff(values)
        # In a long table each id comes equally often.
        is_even = (counts == np.median(counts)).mean() >= 0.9
        is_dense = np.ptp(distinct) < 1.2 * len(distinct)
        if (steps >= 0).all() or (steps <= 0).all() or (is_even and is_dense):
            ordered.append(name)
        elif (counts == counts[0]).all() and (is_first or _are_dealt(distinct)):
            unique.append(name)
    finely_measured = sum(len(np.unique(values)) > 2 * FEWEST_IDS for values in columns.values())
    is_alone = finely_measured <= len(ordered) + len(unique) and 3 * len(unique) < len(columns)
    return [
        name
        for name in columns
        if name in ordered or (name in unique and (is_alone or _are_serials(columns[name])))
    ]


def _are_dealt(distinct: Array) -> bool:
    """Whether they fill their range evenly, or so closely that a measure would have repeated."""
    first, third = np.quantile(distinct, [0.25, 0.75])
    is_flat = len(distinct) >= 3 * FEWEST_IDS and third - first > 0.4 * np.ptp(distinct)
    return bool(is_flat or len(distinct) ** 2 > 10 * np.ptp(distinct) or _are_serials(distinct))


def _are_serials(values: Array) -> bool:
    """Staff numbers and the like: long, and all of one length."""
    lengths = np.floor(np.log10(np.maximum(values[~np.isnan(values)], 1)))
    return bool(lengths.min() == lengths.max() >= 4 and len(lengths) >= 2 * FEWEST_IDS)
