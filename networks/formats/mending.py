"""Rows that a file means as probabilities, though they do not sum to 1."""

import numpy as np

from networks.formats.document import Document, Entry, FileTable
from networks.model import ROW_TOLERANCE, Array

_DECIMALS = (2, 3, 4)


def _rows_of(entry: Entry, table: FileTable | None) -> Array | None:
    """A view of them, if the table has the shape for it. Another check names any other fault."""
    if (
        table is None
        or table.form != "table"
        or not entry.states
        or table.values.size % len(entry.states)
    ):
        return None
    table.values = np.array(table.values, order="C")
    return table.values.reshape(-1, len(entry.states))


def _are_off(rows: Array) -> np.ndarray:
    return np.asarray((abs(rows.sum(1) - 1) > ROW_TOLERANCE) & (rows >= 0).all(1) & rows.any(1))


def mend_rounding(document: Document) -> None:
    """Where the rounding of its printed digits explains a row's gap, as in three times 0.333."""
    mended = []
    for entry in document.nodes.values():
        for table in (entry.table, entry.transition):
            if (rows := _rows_of(entry, table)) is None or not (are_off := _are_off(rows)).any():
                continue
            gaps, are_rounded = abs(rows.sum(1) - 1), np.zeros(len(rows), dtype=bool)
            for decimals in _DECIMALS:
                # One decimal, as in 0.5 and 0.4, is a slip and no rounding.
                has_them = (abs(rows.round(decimals) - rows) < 1e-12).all(1)
                needs_them = (abs(rows.round(decimals - 1) - rows) > 1e-12).any(1)
                most = np.count_nonzero(rows, axis=1) * 0.5 * 10.0**-decimals
                are_rounded |= are_off & has_them & needs_them & (gaps < most - 1e-12)
            rows[are_rounded] /= rows[are_rounded].sum(1, keepdims=True)
            mended += [entry.name] if are_rounded.any() else []
    document.note("Rows that miss 1 only by their rounding are scaled to it", mended)


def scale_weights(document: Document) -> None:
    """Hugin takes a row as counts or weights, and divides it by its sum."""
    scaled, filled = [], []
    for entry in document.nodes.values():
        if (rows := _rows_of(entry, entry.table)) is None:
            continue
        # Unequal fractions, such as 0.5 and 0.4, are probabilities with a slip.
        are_weights = (rows % 1 == 0).all(1) | (rows == rows[:, :1]).all(1) | (rows > 1).any()
        if not (are_off := _are_off(rows) & are_weights).any():
            continue
        entry.table.assumed = "rows of counts or weights, divided by their sums"
        scaled.append(entry.name)
        rows[are_off] /= rows[are_off].sum(1, keepdims=True)
        if (are_empty := ~rows.any(1)).any():
            rows[are_empty] = 1 / len(entry.states)
            entry.table.assumed += "; those that count nothing are uniform"
            filled.append(entry.name)
    document.note(
        "Rows are taken as counts or weights, and divided by their sums, as in Hugin", scaled
    )
    document.note("In a row that counts no case, the states are taken as equally likely", filled)
