"""The dialogs that import reports."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import hra
from hra import ratings
from hra.base import Parameters
from hra.ratings import Preview, ReportPaths, ReportReading, ReportsImported
from tui.screens.busy import Progress
from tui.screens.fields import Field, Values, field_of
from tui.screens.step_tab import StepTab

_NO_COLUMN = "(none)"
_PARTS = ("text", "id", "title", "date")


def import_reports(tab: StepTab) -> None:
    """Known formats go straight in. A plain table first shows its columns, to be mapped."""

    def submit(files: ReportPaths, how: ReportReading, progress: Progress) -> Callable[[], None]:
        """Gives what is to be shown next."""
        # The import says what is wrong with a file, or skips it.
        with suppress(*hra.INPUT_ERRORS):
            if (preview := hra.preview_reports(files[0], how)).samples:
                return partial(_map_columns, tab, preview, files, how)
        return partial(_tell, tab, tab.study.reports.import_as(files, how, progress=progress))

    tab.call("Import reports", submit, lambda show: show(), without=_PARTS)


def _tell(tab: StepTab, result: ReportsImported) -> None:
    if result.notes:
        tab.page("Reports imported", ratings.imported_report_blocks(result))
    else:
        tab.tell(result)


def _map_columns(tab: StepTab, preview: Preview, files: ReportPaths, how: ReportReading) -> None:
    shown = {name: f"{name}: {value[:60]}" for name, value in preview.samples.items()}
    longest = max(preview.samples, key=lambda name: len(preview.samples[name]))
    usual = preview.columns._asdict() | {"text": preview.columns.text or longest}
    hint = "Each column is shown with its first value. The others are kept as details."
    fields = []
    for part in _PARTS:
        options = [*shown.values()] if part == "text" else [_NO_COLUMN, *shown.values()]
        chosen = shown.get(usual[part], _NO_COLUMN)
        fields.append(Field(part, part.capitalize(), chosen, hint, "choice", options))
    (order,) = (p for p in Parameters(ReportReading) if p.name == "date_order")
    fields.append(field_of(order, order.text(how.date_order)))

    def submit(values: Values) -> ReportsImported:
        headings = {text: name for name, text in shown.items()}
        columns: dict[str, Any] = {part: headings.get(values[part], "") for part in _PARTS}
        mapped = replace(how, date_order=order.read(values[order.name]), **columns)
        return tab.study.reports.import_as(files, mapped, progress=values.progress)

    tab.ask(f"The columns of {preview.file}", fields, submit, partial(_tell, tab), slow=True)
