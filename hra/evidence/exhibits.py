"""Tables and plots, as a fitted generator keeps them for its card."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from hra.base.records import Record

# The heading of a column that names people.
WHO = "Who"


class Exhibit(Record):
    """A table for the card or the report. If it is a `plot`, its first column is the x axis."""

    caption: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str | int | float | None, ...], ...] = ()
    plot: bool = False
    quantity: str = ""

    def without_names(self) -> Self:
        kept = [n for n, heading in enumerate(self.header) if heading != WHO]
        header, *rows = (tuple(row[n] for n in kept) for row in (self.header, *self.rows))
        return self.model_copy(update={"header": header, "rows": tuple(rows)})


def _plain_cells(column: Any) -> list[Any]:
    cells = (None if cell != cell else cell for cell in np.asarray(column, dtype=object).tolist())
    return [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]


def exhibit(
    caption: str, columns: Mapping[str, Any], plot: bool = False, quantity: str = ""
) -> Exhibit:
    """From columns of text or numbers. NaN is an empty cell."""
    rows = tuple(zip(*map(_plain_cells, columns.values()), strict=True))
    return Exhibit(caption=caption, header=tuple(columns), rows=rows, plot=plot, quantity=quantity)
