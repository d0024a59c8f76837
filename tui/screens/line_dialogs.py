"""Asks how a table's lines are to be filtered or sorted."""

from functools import partial

from tui.lines import filtered
from tui.screens.fields import Field, Values
from tui.screens.form import Form
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.line_table import LineTable


def ask_filter(tab: StepTab, table: LineTable) -> None:
    def preview(values: Values) -> str:
        passing = filtered(table.lines.values(), table.columns, values["filter"])
        return f"{len(passing):,} of {len(table.lines):,} lines"

    words = [column.word for column in table.columns if column.word]
    hint = (
        "Words that a line must have, or with - before them must not. * stands for any letters. "
        f"Compare {', '.join(words)} as in {words[1]}>1e-3 or {words[1]}<5%. Empty shows all."
    )
    fields = [Field("filter", "Show only", table.filter, hint)]
    tab.app.push_screen(
        Form(
            "Filter",
            fields,
            lambda values: table.narrow(values["filter"]),
            preview=preview,
            live=False,
        )
    )


def ask_sort(tab: StepTab, table: LineTable) -> None:
    actions: Actions = {column.title: partial(table.sort_by, column) for column in table.columns}
    actions["The usual order"] = partial(table.sort_by, None)
    tab.menu("Sort by which column? The same again turns it round", actions)
