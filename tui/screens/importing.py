"""The dialogs that import reports and ratings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast, get_args

import hra
from hra.base import split_names
from hra.ratings import (
    DateOrder,
    Preview,
    RatingsImported,
    Reading,
    ReportsImported,
    imported_rating_blocks,
    imported_report_blocks,
)
from tui.screens.form import ENCODING, SHEET, Field, Form, Values
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.step_tab import StepTab

_NO_COLUMN, _DETECT = "(none)", "detect"
_PARTS = ("text", "id", "title", "date")


def import_reports(tab: StepTab) -> None:
    """Known formats go straight in. A plain table first shows its columns, to be mapped."""
    fields = [
        Field(
            "files",
            "Files or folders",
            kind="path",
            hint="Exports, tables, PDF, Word or text. Separate several with ; or use *.",
        ),
        Field("prefix", "Id prefix", hint="Keeps apart two tables that use the same ids."),
        Field("codes", "Source's codes", kind="choice", options=("as a rater", "leave out")),
        Field("unreadable", "Unreadable files", kind="choice", options=("stop", "skip")),
        _date_order(None),
        SHEET,
        ENCODING,
        *LAYOUT,
    ]

    def submit(values: Values) -> ReportsImported | Callable[[], Form]:
        paths = values.paths("files")
        how = Reading(
            prefix=values["prefix"],
            encoding=values.optional("encoding"),
            sheet=values.optional("sheet"),
            date_order=_order_in(values),
            layout=layout_of(values),
        )

        def run(how: Reading, own: Values) -> ReportsImported:
            return tab.study.reports.import_files(
                *paths,
                id_column=how.id,
                title_column=how.title,
                date_column=how.date,
                text_column=how.text,
                date_order=how.date_order,
                prefix=how.prefix,
                codes=values["codes"] == "as a rater",
                encoding=how.encoding,
                sheet=how.sheet,
                skip_unreadable=values["unreadable"] == "skip",
                progress=own.progress,
                layout=how.layout,
            )

        found = _plain_table(paths[0], how)
        return partial(_mapping, found, how, run, finish) if found else run(how, values)

    def finish(result: ReportsImported | Callable[[], Form]) -> None:
        tab.workspace.changed()
        if callable(result):
            tab.app.push_screen(result())
        elif result.notes:
            tab.page("Reports imported", imported_report_blocks(result))
        else:
            tab.tell(result)

    tab.ask("Import reports", fields, submit, finish, slow=True)


def _date_order(order: DateOrder | None) -> Field:
    hint = "For dates such as 01/02/2020."
    return Field(
        "order", "Date order", order or "", hint, "choice", (_DETECT, *get_args(DateOrder))
    )


def _order_in(values: Values) -> DateOrder | None:
    return None if values["order"] == _DETECT else cast(DateOrder, values["order"])


def _plain_table(path: Path, how: Reading) -> Preview | None:
    try:
        found = hra.preview_reports(path, how)
    except hra.INPUT_ERRORS:
        # The import says why, or skips the file.
        return None
    return found if found.samples else None


def _mapping(
    found: Preview,
    how: Reading,
    run: Callable[[Reading, Values], ReportsImported],
    finish: Callable[[ReportsImported], None],
) -> Form:
    shown = {f"{name}: {value[:60]}": name for name, value in found.samples.items()}
    longest = max(found.samples, key=lambda name: len(found.samples[name]))
    usual = found.columns._replace(text=found.columns.text or longest)
    fields = [
        Field(
            part,
            part.capitalize(),
            next(
                (text for text, name in shown.items() if name == getattr(usual, part)), _NO_COLUMN
            ),
            "Each column is shown with its first value. The others are kept as details.",
            "choice",
            [*[_NO_COLUMN] * (part != "text"), *shown],
        )
        for part in _PARTS
    ]
    fields.append(_date_order(how.date_order))

    def reading(values: Values) -> Reading:
        text, id_, title, date = (shown.get(values[part], "") for part in _PARTS)
        return replace(how, id=id_, title=title, date=date, text=text, date_order=_order_in(values))

    title = f"The columns of {found.file}"
    return Form(title, fields, lambda values: run(reading(values), values), finish, slow=True)


def import_ratings(tab: StepTab, then: Callable[[str], object]) -> None:
    """`then` gets the rater."""
    fields = [
        Field("file", "Table", kind="path", hint="An id column, then a column for each factor."),
        Field("rater", "Rater", hint="Empty takes the table's rater column, or the file's name."),
        Field(
            "reverse",
            "Reverse",
            hint="Factors whose column has 5 for the worst, as: complexity, stress",
        ),
        Field("id", "Id column", hint="Needed only where several columns could hold the ids."),
        SHEET,
        ENCODING,
        *LAYOUT,
    ]

    def submit(values: Values) -> RatingsImported:
        options = (values.optional("encoding"), values.optional("sheet"))
        return tab.study.ratings.import_table(
            values.path("file"),
            values.optional("rater"),
            split_names(values["reverse"]),
            *options,
            id_column=values.optional("id"),
            layout=layout_of(values),
        )

    def show(result: RatingsImported) -> None:
        then(result.raters[0])
        tab.page("Ratings imported", imported_rating_blocks(result))

    tab.ask("Import ratings", fields, submit, show, slow=True)
