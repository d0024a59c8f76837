"""Writes tables as CSV or as a workbook, as the file's name says."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.tables.csv_writing import csv_text, write_csv
from hra.tables.workbook_writing import CONTENTS, Cell, Worksheet, write_workbook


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
    """CSV holds only the first."""
    if path.suffix.lower() == ".csv":
        write_csv(path, csv_text([sheets[0].header, *sheets[0].rows]), inputs, replace)
        return path
    if path.suffix.lower() != ".xlsx":
        raise HraError(f"{path.name}: a table is written as .csv or .xlsx. End its name so.")
    if len(sheets) > 1:
        listed = [(sheet.name, sheet.title) for sheet in sheets]
        sheets = [Worksheet(CONTENTS, ("Sheet", "Table"), listed), *sheets]
    return write_workbook(path, sheets, inputs, replace)
