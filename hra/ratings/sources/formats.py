"""Readers of event reports. Those of tables each recognise their own header in a grid."""

from event_reports.dates import DateOrder
from event_reports.records import Report
from hra.ratings.sources import asrs, findings, ler, plain
from hra.tables.grid import Grid


def format_of(grid: Grid, text_column: str | None = None) -> str:
    """Naming a text column makes any table a plain one."""
    known = (each for each in (asrs, ler, findings) if each.find_header(grid) is not None)
    return str(next(known, plain).FORMAT) if text_column is None else plain.FORMAT


def holds_reports(grid: Grid, text_column: str | None = None) -> bool:
    has_text = plain.find_header(grid, text_column) is not None
    return len(grid.rows) > 1 and (has_text or format_of(grid, text_column) != plain.FORMAT)


def read_reports(
    grid: Grid, columns: plain.Columns, date_order: DateOrder | None = None
) -> tuple[str, list[Report]]:
    """The name of the format, and its reports."""
    if columns.text is None:
        if (index := asrs.find_header(grid)) is not None:
            return asrs.FORMAT, asrs.read(grid, index)
        for source in (ler, findings):
            if (index := source.find_header(grid)) is not None:
                return source.FORMAT, source.read(grid, index, date_order)
    return plain.FORMAT, plain.read(grid, columns, date_order)
