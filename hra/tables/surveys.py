"""What the exports of Qualtrics, Google Forms and Microsoft Forms hold besides the answers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hra.base.names import fold
from hra.tables.grid import Grid, HeadedGrid

_QUALTRICS = {
    "startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished",
    "recordeddate", "responseid", "responseset", "recipientlastname", "recipientfirstname",
    "recipientemail", "externalreference", "externaldatareference", "locationlatitude",
    "locationlongitude", "locationaccuracy", "distributionchannel", "userlanguage",
    "qrecaptchascore",
}  # fmt: skip
_PAGE_TIMES = ("firstclick", "lastclick", "pagesubmit", "clickcount")
_FORMS = {"id", "starttime", "completiontime", "email", "name", "lastmodifiedtime", "totalpoints"}
_STAMP = re.compile(r"\d[-/.]\d.*\d:\d\d|^R_\w{8}")
_IMPORT_ID = ('{"ImportId"', "{'ImportId'")


def with_questions(grid: Grid) -> Grid:
    """Qualtrics has a row of the questions' texts under its headings, and one of JSON."""
    start = _headings_at(grid)
    header, *below = grid.rows[start : start + 3]
    marks = [row for row in below if any(cell.startswith(_IMPORT_ID) for cell in row.cells)]
    texts = [row for row in below[:1] if row not in marks]
    # No answer is Start Date or Response ID.
    if not (marks or (texts and len({*map(fold, texts[0].cells)} & _QUALTRICS) > 1)):
        return grid
    questions = dict(zip(header.cells, texts[0].cells, strict=False)) if texts else {}
    preamble = [*texts, *marks]
    rows = [header, *grid.rows[start + 1 + len(preamble) :]]
    return replace(grid, rows=rows, preamble=preamble, questions=questions)


def _headings_at(grid: Grid) -> int:
    """Below any titles that someone has put above them."""
    return grid.find(lambda cells: len({*map(fold, cells)} & _QUALTRICS) > 1) or 0


def bookkeeping_in(grid: Grid, header: Sequence[str]) -> list[int]:
    """The columns that the service fills in itself."""
    names = [{fold(heading), fold(grid.questions.get(heading, ""))} for heading in header]
    every = set[str]().union(*names)
    if {"starttime", "completiontime"} <= every:
        return [column for column, own in enumerate(names) if own & _FORMS]
    if "responseid" not in every or len(every & _QUALTRICS) < 3:
        return []
    return [
        column
        for column, own in enumerate(names)
        if own & _QUALTRICS or any(name.endswith(_PAGE_TIMES) for name in own)
    ]


def responses_in(table: HeadedGrid) -> list[int]:
    """The lines that the service has stamped with a time or an id, as it does no row of totals."""
    is_google = fold(table.header[0]) == "timestamp"
    columns = bookkeeping_in(table.grid, table.header) or [0] * is_google
    rows = table.rows(allow_short=True) if columns else ()
    return [row.line for row in rows if any(_STAMP.search(row.cells[i]) for i in columns)]
