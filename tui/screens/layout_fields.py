"""The fields of every form that reads a table."""

import hra
from tui.screens.form import Field, Values

LAYOUT = (
    Field("skip_rows", "Skip rows", hint="Lines to leave out, as 2,3. NAME:2 is of one sheet."),
    Field("keep_rows", "Keep rows", hint="Lines that are cases, though they look like totals."),
    Field("missing", "Missing", hint="Codes for a missing value, as -99,999 or age:99."),
    Field("keep_values", "Keep values", hint="Real values, though they look like such codes."),
)


def layout_of(values: Values) -> hra.Layout:
    return hra.Layout(*(values[field.key] for field in LAYOUT))
