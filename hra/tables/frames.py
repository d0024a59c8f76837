"""A DataFrame in the place of a table's file. It is read as the CSV file that it would make."""

import csv
import hashlib
import io
import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from datetime import date, time, timedelta
from numbers import Number
from pathlib import Path
from typing import Any

from hra.base.errors import HraError
from hra.base.files import HeldFile, InputFile, PathLike, TableLike
from hra.base.frames import DataFrame, is_frame
from hra.tables.grid import Grid

FRAME = "DataFrame"
# What pandas calls a column that had no heading.
_UNNAMED = re.compile(r"Unnamed: \d+")


def as_path(table: TableLike) -> Path:
    """That of a DataFrame holds its content. It is named by `attrs["name"]`, or by its hash."""
    if not is_frame(table):
        return table if isinstance(table, Path) else Path(table)
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(_rows(table))
    content = stream.getvalue().encode(errors="replace")
    if name := re.sub(r"[/\\:\s]+", " ", str(table.attrs.get("name") or "")).strip():
        path = HeldFile(f"{name}.{FRAME}")
    else:
        path = HeldFile(f"{FRAME} {hashlib.sha256(content).hexdigest()[:8]}")
    path.content, path.index = content, table.index
    return path


def as_paths(tables: Iterable[TableLike]) -> list[Path]:
    """pandas hands a frame's name on to those that are made from it, so two may share one."""
    paths, contents = list(map(as_path, tables)), dict[Path, bytes]()
    for path in paths:
        if isinstance(path, HeldFile) and contents.setdefault(path, path.content) != path.content:
            raise HraError(f'Two DataFrames are named {path.stem}. Change one\'s attrs["name"].')
    return paths


def is_unnamed(path: PathLike) -> bool:
    return isinstance(path, HeldFile) and not path.suffix


def require_named(path: PathLike, whose: str) -> None:
    """A file's name says whose it is. A hash would make another person of each correction."""
    if is_unnamed(path):
        raise HraError(f'The DataFrame names no {whose}. Name one with frame.attrs["name"] = NAME.')


def frame_grid(file: InputFile) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), len(file.content)))
    rows = list(csv.reader(io.StringIO(file.content.decode(), newline="")))
    index = file.path.index if isinstance(file.path, HeldFile) else ()
    # From the end, since there may be no row of headings.
    labels = dict(enumerate(index, len(rows) - len(index) + 1))
    grid = Grid.of(file.path.name, enumerate(rows, 1), ",", is_frame=True)
    return replace(grid, index_labels=labels)


def _rows(frame: DataFrame) -> Iterable[Iterable[str]]:
    import pandas as pd

    if frame.columns.nlevels > 1:
        raise HraError(
            "The DataFrame has several rows of headings. Give each column one name, "
            'as with frame.columns = [" ".join(map(str, parts)) for parts in frame.columns].'
        )
    columns = [*_labels(frame), *frame.items()]
    rows = zip(*(_texts(name, pd.Series(cells)) for name, cells in columns), strict=True)
    # The numbers that pandas gives to columns are no headings, unless the rows have labels.
    if frame.columns.identical(pd.RangeIndex(len(columns))):
        return rows
    headings = _texts("headings", pd.Series([name for name, _ in columns], dtype=object))
    return [["" if _UNNAMED.fullmatch(name) else name for name in headings], *rows]


def _labels(frame: DataFrame) -> Iterable[tuple[Hashable, Any]]:
    """The levels of the index that say something. Unnamed whole numbers only count the rows."""
    import pandas as pd

    index = frame.index
    is_matrix = not isinstance(frame.columns, pd.RangeIndex) and {*index} == {*frame.columns}
    for level in map(index.get_level_values, range(index.nlevels)):
        if level.name is not None:
            copies = (cells for name, cells in frame.items() if name == level.name)
            if not any(level.equals(pd.Index(cells)) for cells in copies):
                yield level.name, level
        elif level.dtype.kind in "Mm":
            yield "time", level
        elif is_matrix or level.inferred_type != "integer":
            yield "", level


def _texts(name: Hashable, column: Any) -> list[str]:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        names = ["", *_texts(name, column.cat.categories.to_series())]
        return [names[code + 1] for code in column.cat.codes.tolist()]
    if pd.api.types.is_datetime64_dtype(column) and not (column > column.dt.normalize()).any():
        column = column.dt.date
    # As a float of Python's, a narrow 0.1 would be 0.10000000149.
    is_narrow = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) < 8
    cells = zip(column.array if is_narrow else column.tolist(), column.isna(), strict=True)
    return ["" if is_missing else _text(name, value) for value, is_missing in cells]


def _text(name: Hashable, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        # As a bare number, it would be taken in whatever unit its column has.
        minutes, rest = divmod(abs(value), timedelta(minutes=1))
        seconds = f"{rest.seconds:02}.{rest.microseconds:06}".removesuffix(".000000")
        return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"
    if isinstance(value, Number):
        # One gap makes floats of a column of whole numbers.
        return str(value).removesuffix(".0")
    if isinstance(value, Iterable):
        raise HraError(
            f"The DataFrame has a {type(value).__name__} in a cell under {name}. "
            "Give one number or text in each cell."
        )
    return str(value)
