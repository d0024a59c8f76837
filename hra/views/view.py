"""How one kind of result is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

import pandas as pd

from hra.blocks.document import Block, Table
from hra.blocks.wording import probability
from hra.views.rows import Row, rows_of

Blocks = Callable[[Any], Iterable[Block]]
Rows = Callable[[Any], Iterable[Row] | pd.DataFrame]

_MOST_ROWS = 20


@dataclass(frozen=True)
class View:
    """`blocks` are those of its command and its report. Without them, its main table is shown.

    The first of `tables` is the main one. Without any, that is one row of its own fields.
    `figures` come before those among its blocks. `together` are the figures of a list of them.
    """

    blocks: Blocks | None = None
    tables: Mapping[str, Rows] = field(default_factory=dict)
    figures: Blocks = lambda _: ()
    together: Blocks | None = None


def listed(name: str, key: str = "name") -> dict[str, Rows]:
    """A table of the records that a result has under this name."""

    def rows(result: Any) -> Iterable[Row] | pd.DataFrame:
        stated = (vars(base).get("__annotations__", {}) for base in type(result).__mro__)
        annotation = next((each[name] for each in stated if name in each), None)
        return rows_of(getattr(result, name), key) or empty(annotation)

    return {name: rows}


def empty(annotation: Any) -> pd.DataFrame:
    """With the columns that such a list or dict of records has, so that a script can go on."""
    kind = next((each for each in reversed(get_args(annotation)) if each is not ...), None)
    names = getattr(kind, "__dataclass_fields__", None) or getattr(kind, "model_fields", ())
    return pd.DataFrame(columns=list(names))


def alone(blocks: Callable[[list[Any]], Iterable[Block]]) -> Blocks:
    """For one result, from the blocks of several."""
    return lambda result: blocks([result])


def framed(rows: Iterable[Row] | pd.DataFrame) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    frame = pd.DataFrame([dict(row) for row in rows])
    # A figure that no row has is still a column of numbers.
    return frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], float))


def table_of(caption: str, frame: pd.DataFrame) -> Table:
    """Of its first rows, and of the columns in which these say something."""

    def text(value: Any) -> str:
        if isinstance(value, float) and not pd.isna(value):
            return probability(value) if 0 < value < 1 else f"{value:.6g}"
        return "" if pd.isna(value) is True else str(value)

    if len(frame) > _MOST_ROWS:
        caption += f" (the first {_MOST_ROWS} of {len(frame):,} rows; frame() has all)"
    top = frame.head(_MOST_ROWS).reset_index(drop=frame.index.name is None, allow_duplicates=True)
    columns = [[str(name), *map(text, cells.tolist())] for name, cells in top.items()]
    header, *rows = [*zip(*(cells for cells in columns if any(cells[1:])), strict=True)] or [()]
    return Table(caption, header, rows, labels=len(header))
