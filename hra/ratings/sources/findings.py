"""The US NRC's inspection findings: a title each, and the inspectors' cross-cutting code."""

import re

from event_reports.dates import DateOrder
from event_reports.records import Report
from hra.base.errors import HraError
from hra.base.names import fold
from hra.ratings.sources.ler import nrc_dates
from hra.ratings.sources.plain import content_id
from hra.tables.grid import Grid, HeadedGrid

FORMAT = "NRC inspection findings"
ASPECT = "Cross-cutting aspect"

_CODE = re.compile(r"([HPSX])\.(\d+)\s*(\([a-z]\))?[\s:-]*(.*)", re.IGNORECASE | re.DOTALL)


def find_header(grid: Grid) -> int | None:
    return grid.find_headings("Title", ASPECT)


def _codes(cell: str) -> tuple[str, ...]:
    if not (match := _CODE.fullmatch(cell)):
        return ()
    area, number, letter, name = match.groups("")
    return (" ".join([f"{ASPECT}: {area.upper()}.{number}{letter.lower()}", *name.split()]),)


def read(grid: Grid, header_index: int, date_order: DateOrder | None) -> list[Report]:
    table = HeadedGrid(grid, header_index)
    title, aspect = (table.require(name, "Export it again.") for name in ("Title", ASPECT))
    rows = list(table.rows())
    date = next((i for i, name in enumerate(table.header) if "date" in fold(name)), None)
    # The cell holds the finding's date, and under it that of the inspection report.
    cells = ["".join(row.cell(date).splitlines()[:1]) for row in rows]
    dates = nrc_dates(grid, rows, cells, table.header[date or 0], date_order)
    names = [name.strip("_ ").replace("_", " ") for name in table.header]
    reports = []
    for row, when in zip(rows, dates, strict=True):
        values, codes = [" ".join(cell.split()) for cell in row.cells], _codes(row.cells[aspect])
        if not values[title]:
            raise HraError(f"{grid.place(row, 'Title')} is empty. Fill it or delete the row.")
        taken = (title, aspect) if codes else (title,)
        details = {names[i]: v for i, v in enumerate(values) if v and names[i] and i not in taken}
        id_ = f"F-{content_id(values[title], *codes, *sorted(details.values()))}"
        words = values[title]
        reports.append(
            Report(id=id_, title=words, date=when, text=words, details=details, codes=codes)
        )
    return reports
