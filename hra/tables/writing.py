"""Writes tables as CSV that a spreadsheet opens without running anything, or as a workbook."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.numbers import to_number
from hra.tables.workbook_writing import CONTENTS, Cell, Worksheet, write_workbook


@lru_cache(maxsize=4096)
def _inert(cell: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and to_number(cell) is None
    return f"'{cell}" if is_formula else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([_inert(c) if isinstance(c, str) else c for c in row] for row in rows)
    return stream.getvalue()


def write_csv(
    path: PathLike,
    text: str,
    inputs: Iterable[PathLike] = (),
    replace: bool = False,
    repeatable: bool = True,
) -> None:
    if Path(path).suffix.lower() != ".csv":
        raise HraError(f"{Path(path).name}: this is written as CSV. End the name with .csv.")
    write_file(path, text.encode(), inputs, replace, repeatable)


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
