"""Writing workbooks. Text is only ever written as text, so no cell is a formula or a link."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file

Cell = str | float | None

# The first sheet of an export.
CONTENTS = "Contents of the export"

_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_576
_CUT = " […] (cut to fit the cell)"
_WIDEST = 70


@dataclass(frozen=True)
class Worksheet:
    """`title` stands above the header, and then a label with a cell that is `asked`.

    `choices` are all that may be typed into a column.
    """

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    choices: Mapping[int, Sequence[str | int]] = field(default_factory=dict)
    prompts: Mapping[int, str] = field(default_factory=dict)
    asked: tuple[str, str] | None = None


def write_workbook(
    path: PathLike,
    sheets: Iterable[Worksheet],
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
) -> Path:
    from xlsxwriter import Workbook

    if Path(path).suffix.lower() != ".xlsx":
        raise HraError(
            f"{Path(path).name}: this is written as a workbook. End the name with .xlsx."
        )
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        strong = book.add_format({"bold": True})
        wrapped = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        top = book.add_format({"valign": "top"})
        pages: dict[str, Any] = {}
        for sheet in sheets:
            if len(sheet.rows) > _MOST_ROWS - 3:
                raise HraError(f"{sheet.name} has more rows than a sheet can hold. Use --json.")
            name = re.sub(r"[\[\]:*?/\\'\x00-\x1f\ufffe\uffff]", " ", sheet.name)[:31].strip()
            page, first = _new_page(book, name, pages), 2 if sheet.title else 0
            if sheet.title:
                page.write_string(0, 0, sheet.title[:_LONGEST_CELL], strong)
            if sheet.asked:
                page.write_string(1, 0, sheet.asked[0], strong)
                page.write_string(1, 1, sheet.asked[1], book.add_format({"border": 1}))
                first += 1
            page.freeze_panes(first + 1, 1)
            for column, heading in enumerate(sheet.header):
                page.write_string(first, column, heading, bold)
                lengths = (len(c) for row in sheet.rows[:200] if isinstance(c := row[column], str))
                longest = max(lengths, default=0)
                page.set_column(column, column, min(max(longest, len(heading), 9) + 2, _WIDEST))
            for number, row in enumerate(sheet.rows, first + 1):
                for column, cell in enumerate(row):
                    if isinstance(cell, str) and cell:
                        page.write_string(number, column, _fitted(cell), wrapped)
                    elif cell is not None and cell != "":
                        page.write_number(number, column, cell, top)
            for column, choices in sheet.choices.items():
                rule = {"validate": "list", "source": list(choices)}
                rule["input_message"] = sheet.prompts.get(column, "")[:255]
                page.data_validation(first + 1, column, first + len(sheet.rows), column, rule)
    return write_file(path, stream.getvalue(), inputs, replace)


def _new_page(book: Any, name: str, pages: dict[str, Any]) -> Any:
    """XlsxWriter looks for a namesake among all its sheets, of which a plant has thousands."""
    key = name.lower()
    book.worksheets = lambda: [pages[key]] if key in pages else []
    try:
        page = book.add_worksheet(name)
    finally:
        del book.worksheets
    return pages.setdefault(page.name.lower(), page)


def _fitted(text: str) -> str:
    # A cell's limit is in UTF-16 units.
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
