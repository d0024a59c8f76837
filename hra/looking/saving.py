"""Saves how a file was read, without what holds for that file alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hra.base.files import PathLike
from hra.base.names import listing
from hra.base.parameters import Parameter
from hra.looking.looks import Look, look
from hra.looking.trials import DATA
from hra.tables.layout import Layout
from hra.tables.ranges import read_range

_OF_THE_TABLE = (
    "factor", "matrix", "panel", "triangle", "choices", "highest", "date_order", "century_from",
)  # fmt: skip


def is_saved(parameter: Parameter) -> bool:
    """Whether a reader's own option says how a table is laid out."""
    names_columns = parameter.ask.metavar.startswith("COL") and not parameter.is_mapping
    return parameter.name not in vars(Layout()) and (
        names_columns or parameter.name in _OF_THE_TABLE
    )


def save_layout(
    output: PathLike, table: PathLike, layout: Layout, options: Mapping[str, Any]
) -> list[str]:
    """The next file has its totals in other lines, and more or fewer rows. It says what it did."""
    seen = look(table, "table", layout=layout)
    cases = [row for row in seen.rows if seen.role_of(row) == DATA]
    first = cases[0].line if cases else 0
    above = [entry for entry in layout.skip_rows if _last_line(entry) < first]
    own = [*(entry for entry in layout.skip_rows if entry not in above), *layout.keep_rows]
    lasting = layout.with_(skip_rows=above, keep_rows=())
    notes = [f"The lines {listing(own)} are this file's own, and are not saved."] if own else []
    if len(layout.range) == 1 and cases and "panel" not in options and not layout.transpose:
        lasting = lasting.with_(range=_growing(layout.range[0], seen))
    return [f"Wrote {lasting.save(Path(output), **options)}.", *notes]


def _last_line(entry: str) -> float:
    last = entry.replace("–", "-").rpartition("-")[2].strip()
    return int(last) if last.isdecimal() and ":" not in entry else float("inf")


def _growing(entry: str, seen: Look) -> str:
    """It ends at the first empty row, unless there is one inside it."""
    sheet, mark, cells = entry.rpartition("!")
    area = read_range(cells)
    inside = [n for row in seen.rows if area.top <= (n := seen.number_of(row)) <= area.bottom]
    has_gap = inside[-1] - inside[0] >= len(inside)
    return f"{sheet}{mark}{area.open_below() if has_gap else area.to_the_gap()}"
