"""Writes tables as CSV that a spreadsheet opens without running anything, or as a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.numbers import to_number
from hra.tables.workbook_writing import CONTENTS, Cell, Worksheet, write_workbook

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@lru_cache(maxsize=4096)
def _inert(cell: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula. A control
    character, which would act on a terminal or end a cell, gives way to a mark."""
    cell = _CONTROLS.sub("\ufffd", cell.replace("\r\n", "\n").replace("\r", "\n"))
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and to_number(cell) is None
    return f"'{cell}" if is_formula else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([_inert(c) if isinstance(c, str) else c for c in row] for row in rows)
    return stream.getvalue()


def csv_bytes(text: str) -> bytes:
    """Excel takes a file for UTF-8 only by its mark. Plain ASCII needs none."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def write_csv(
    path: PathLike,
    text: str,
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
    repeatable: bool = True,
) -> None:
    if Path(path).suffix.lower() != ".csv":
        raise HraError(f"{Path(path).name}: this is written as CSV. End the name with .csv.")
    write_file(path, csv_bytes(text), inputs, replace, repeatable)


def write_rows(
    path: PathLike,
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
) -> Path:
    return write_sheets(Path(path), [Worksheet(title, header, rows)], inputs, replace)


def write_sheets(
    path: Path, sheets: Sequence[Worksheet], inputs: Iterable[PathLike], replace: bool = False
) -> Path:
    """The file's name says which format. CSV holds only the first sheet."""
    if path.suffix.lower() == ".csv":
        write_csv(path, csv_text([sheets[0].header, *sheets[0].rows]), inputs, replace)
        return path
    if path.suffix.lower() != ".xlsx":
        raise HraError(f"{path.name}: a table is written as .csv or .xlsx. End its name so.")
    if len(sheets) > 1:
        listed = [(sheet.name, sheet.title) for sheet in sheets]
        sheets = [Worksheet(CONTENTS, ("Sheet", "Table"), listed), *sheets]
    return write_workbook(path, sheets, inputs, replace)
