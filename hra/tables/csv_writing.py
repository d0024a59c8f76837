"""CSV that a spreadsheet opens without running anything."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.numbers import to_number


@lru_cache(maxsize=4096)
def as_text(cell: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and to_number(cell) is None
    return f"'{cell}" if is_formula else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([as_text(c) if isinstance(c, str) else c for c in row] for row in rows)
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
