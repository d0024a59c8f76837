"""Results of the US NRC's search of licensee event reports."""

import html
import re

from event_reports.dates import DateOrder, read_dates
from event_reports.records import Report
from hra.base.errors import HraError
from hra.tables.grid import Grid, HeadedGrid, Row

FORMAT = "NRC LER search"

# Abstracts hold a bare "<" (as in "</= 200 F"), so an HTML parser would swallow their text.
_BREAK = re.compile(r"\s*<(?:br|/?p)\s*/?>\s*", re.IGNORECASE)
_STYLE = re.compile(
    r"</?(?:strong|b|i|em|u|sub|sup|mark|(?:span|font)(?: [^<>]*)?)>", re.IGNORECASE
)
_ENTITY = re.compile(r"&#?\w+;")


def find_header(grid: Grid) -> int | None:
    return grid.find_headings("LER Number", "Title")


def _plain(markup: str) -> str:
    text = _BREAK.sub("\n", _STYLE.sub("", markup))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).replace("\xa0", " ").strip()


def nrc_dates(
    grid: Grid, rows: list[Row], cells: list[str], heading: str, order: DateOrder | None
) -> list[str]:
    # The NRC writes 01/31/2020. Points mean that a European spreadsheet has saved it since.
    order = order or (None if any(re.search(r"\d\.\d+\.", cell) for cell in cells) else "mdy")
    return read_dates(cells, lambda i: grid.place(rows[i], heading), order)


def read(grid: Grid, header_index: int, date_order: DateOrder | None) -> list[Report]:
    table = HeadedGrid(grid, header_index)
    remedy = "Export the search again with all its columns."
    number, title, date = (table.require(n, remedy) for n in ("LER Number", "Title", "Event Date"))
    columns = {name: table.column(name) for name in ("Plant Name", "Report Date", "Accession #")}
    rows = list(table.rows())
    dates = nrc_dates(grid, rows, [row.cells[date] for row in rows], "Event Date", date_order)
    cells = [row.cell(columns["Report Date"]) for row in rows]
    issued = nrc_dates(grid, rows, cells, "Report Date", date_order)
    reports = []
    for row, when, written in zip(rows, dates, issued, strict=True):
        if not row.cells[number]:
            raise HraError(f"{grid.place(row, 'LER Number')} is empty. Fill it or delete the row.")
        heading, *rest = re.split(r"(?i)</strong>|\bAbstract:", row.cells[title], maxsplit=1)
        reports.append(
            Report(
                id=row.cells[number],
                title=" ".join(_plain(heading).split()),
                date=when,
                issued=written,
                text=_plain("".join(rest)).removeprefix("Abstract:").strip(),
                details={name: row.cell(i) for name, i in columns.items() if row.cell(i)},
            )
        )
    return reports
