"""Any table with a column of text."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from event_reports.dates import DateOrder, read_dates
from event_reports.records import Report
from hra.base.errors import HraError
from hra.base.remedies import option_text
from hra.tables.grid import Grid, HeadedGrid, Row

FORMAT = "table"
ID_HEADINGS = ("id", "event id", "report id")
_USUAL = (ID_HEADINGS, ("title",), ("date", "event date", "date of event"), ("text",))


class Columns(NamedTuple):
    """Headings, where they are not id, title, date and text. An empty one means no column."""

    id: str | None = None
    title: str | None = None
    date: str | None = None
    text: str | None = None


def content_id(*parts: str) -> str:
    """The same in every import, wherever the row stands."""
    content = "\0".join(" ".join(part.split()) for part in parts)
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def find_header(grid: Grid, text_column: str | None) -> int | None:
    return grid.find_headings(text_column or "text")


def table_of(grid: Grid, text_column: str | None) -> HeadedGrid:
    index = find_header(grid, text_column)
    return HeadedGrid(grid, index if index is not None else grid.find_widest() or 0)


def usual_columns(table: HeadedGrid) -> Columns:
    """Those that are found by their headings alone."""
    columns = (table.column(*names) for names in _USUAL)
    return Columns(*(None if i is None else table.header[i] for i in columns))


def read(
    grid: Grid, columns: Columns, date_order: DateOrder | None, century_from: int | None = None
) -> list[Report]:
    table = table_of(grid, columns.text)

    def column(option: str, usual: tuple[str, ...] = ()) -> int | None:
        given = getattr(columns, option)
        if not given and usual:
            return table.column(*usual) if given is None else None
        if not given and table.column(option) is None:
            lengths = [
                sum(len(c) for r in grid.rows[:200] for c in r.cells[i : i + 1])
                for i in range(len(table.header))
            ]
            longest = option_text("--text", table.header[lengths.index(max(lengths))])
            return table.require(option, f"Name the text column, as in {longest}.")
        return table.require(given or option, f"Name the {option} column with --{option}.")

    chosen = (column("text"), *map(column, Columns._fields[:3], _USUAL))
    text_at, id_at, title_at, date_at = chosen
    if id_at is not None:
        table.take_literally(id_at)
    rows = list(table.rows())
    _refuse_footer(table, rows, text_at)
    cells, heading = [row.cell(date_at) for row in rows], table.header[date_at or 0]
    dates = read_dates(cells, lambda i: grid.place(rows[i], heading), date_order, century_from)
    others = [(i, name) for i, name in enumerate(table.header) if name and i not in chosen]
    reports = []
    for row, date in zip(rows, dates, strict=True):
        id_, title, text = row.cell(id_at), row.cell(title_at), row.cell(text_at)
        if id_at is not None and not id_:
            raise HraError(
                f"{grid.place(row, table.header[id_at])} is empty. Give every report an id, "
                f"or leave out the row with {grid.layout.skipping([row.line])}."
            )
        details = {name: row.cells[i] for i, name in others if row.cells[i]}
        id_ = id_ or f"R-{content_id(title, date, text, *sorted(details.values()))}"
        reports.append(Report(id=id_, title=title, date=date, text=text, details=details))
    return reports


def _refuse_footer(table: HeadedGrid, rows: Sequence[Row], text_at: int | None) -> None:
    """A few words alone in the last row, and no text, as a count of the reports is written."""
    layout = table.grid.layout
    if len(rows) < 2 or rows[-1].line in layout.kept or rows[-1].cell(text_at):
        return
    if len(filled := [cell for cell in rows[-1].cells if cell]) == 1 and " " in filled[0]:
        line = [rows[-1].line]
        raise HraError(
            f"{table.grid.place(rows[-1])} holds only {filled[0][:60]}. If it is no report, "
            f"give {layout.skipping(line)}. If it is one, give {layout.keeping(line)}."
        )
