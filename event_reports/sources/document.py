"""A text, Markdown, Word or PDF file that is one report."""

import re
from contextlib import suppress

from event_reports.dates import AmbiguousDateError, DateOrder, read_dates
from event_reports.errors import ReportsError
from event_reports.records import Report

FORMAT = "document"

_DATE_LINE = re.compile(
    r"[\W_]*(?:event date|date(?: of (?:the )?event)?)[*_]*\s*[:\t][\s*_]*(.+)", re.I
)
_LONGEST_TITLE, _HEAD_LINES = 200, 12


def read(id_: str, text: str, order: DateOrder | None, notes: list[str]) -> Report:
    """A short first line is its title, and a line such as "Date: 2020-01-31" gives its date."""
    head = [line.strip() for line in text.splitlines() if line.strip()][:_HEAD_LINES]
    dated = [match[1] for line in head if (match := _DATE_LINE.fullmatch(line))]
    title = "" if _DATE_LINE.fullmatch(head[0]) else head[0].lstrip("# ")
    date = ""
    # An unclear date stays empty, and the import counts those.
    with suppress(ReportsError):
        try:
            date = "".join(read_dates(dated[:1], lambda _: f"{id_} has no date", order))
        except AmbiguousDateError as error:
            notes.append(str(error))
    return Report(
        id=id_, title=title if len(title) <= _LONGEST_TITLE else "", date=date, text=text.strip()
    )
