"""The numbers that a figure draws, as a table."""

import math
from collections.abc import Iterable, Sequence
from itertools import count

from hra.blocks.document import Density, Figure, Heat, Intervals, Lines, Radar, Spans, Table, Web
from hra.blocks.wording import rounded


def numbers_of(figure: Figure) -> Table | None:
    """A diagram has none."""
    rows: Iterable[Sequence[str | float]]
    match figure:
        case Lines():
            series = dict(figure.series)
            if figure.band:
                _, series["band, low"], series["band, high"] = figure.band
            header = [figure.x_label, *series]
            rows = zip(figure.x or count(figure.start), *series.values(), strict=False)
        case Spans():
            header, rows = [figure.x_label, "from", "to"], figure.spans
        case Intervals():
            header, rows = [figure.x_label, "5%", "mean", "95%"], figure.rows
        case Heat():
            header = [figure.quantity, *figure.columns]
            rows = [(name, *row) for name, row in zip(figure.rows, figure.values, strict=True)]
        case Radar():
            header = ["Measure", *figure.series]
            rows = zip(figure.spokes, *figure.series.values(), strict=True)
        case Web():
            header, rows = ["Measure", "With", "r"], figure.links
        case Density():
            header, rows = [str(n + 1) for n in range(len(figure.shares[0]))], figure.shares
        case _:
            return None
    return Table(figure.caption, header, [[*map(_cell, row)] for row in rows])


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return rounded(value, "") if math.isfinite(value) else ""
