"""Readers of event reports. Those of tables each recognise their own header in a grid."""

from event_reports.dates import DateOrder
from event_reports.records import Report
from hra.ratings.sources import asrs, findings, ler, plain
from hra.tables.grid import Grid

_EXPORTS = (asrs, ler, findings)


def format_of(grid: Grid, text_column: str | None = None) -> str:
    """Naming a text column makes any table a plain one."""
    fitting = (export.FORMAT for export in _EXPORTS if export.find_header(grid) is not None)
    return next(fitting, plain.FORMAT) if text_column is None else plain.FORMAT


def holds_reports(grid: Grid, text_column: str | None = None) -> bool:
    has_text = plain.find_header(grid, text_column) is not None
    return len(grid.rows) > 1 and (has_text or format_of(grid, text_column) != plain.FORMAT)


def read_reports(
    grid: Grid, columns: plain.Columns, date_order: DateOrder | None = None
) -> tuple[str, list[Report]]:
    """The name of the format, and its reports."""
    for export in _EXPORTS if columns.text is None else ():
        if (index := export.find_header(grid)) is not None:
            return export.FORMAT, export.read(grid, index, date_order)
    return plain.FORMAT, plain.read(grid, columns, date_order)
