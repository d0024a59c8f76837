"""Text cells, as every reader here receives them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from event_reports.errors import ReportsError

HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True)
class Grid:
    """One sheet: its rows that are not empty, with their line numbers and stripped cells.

    `delimiter` is empty for a workbook, whose numbers always come with a decimal point.
    """

    origin: str
    rows: Sequence[Row]
    delimiter: str = ""

    def place(self, row: Row, column: str = "") -> str:
        where = f"{self.origin}, {'line' if self.delimiter else 'row'} {row.line}"
        return f"{where}, column {column}" if column else where

    def find(self, is_header: Callable[[Sequence[str]], bool]) -> int | None:
        """The first row that can be the header. Titles above it are passed over."""
        top = self.rows[:HEADER_SEARCH_ROWS]
        return next((i for i, row in enumerate(top) if is_header(row.cells)), None)

    def find_widest(self) -> int | None:
        """The header of a table whose names are not known: the first row that is about full."""
        top = self.rows[:HEADER_SEARCH_ROWS]
        widths = [sum(map(bool, row.cells)) for row in top]
        # One overfull row is a fault to report, and must not hide the header.
        full = sorted(widths)[-2:][0] if len(widths) > 3 else max(widths, default=0)
        words = [sum(any(map(str.isalpha, cell)) for cell in row.cells) for row in top]
        for index, row in enumerate(top):
            if widths[index] + (not row.cells[0] and widths[index] > 1) >= full:
                # Nor must several: figures below a wide row of words are data.
                above = (i for i in range(index) if words[i] > max(full / 2, words[index]))
                return max(above, default=index)
        return None


class Table:
    """A grid under one of its rows."""

    def __init__(self, grid: Grid, header_index: int, header: Sequence[str] | None = None) -> None:
        self.grid = grid
        self.header_row = grid.rows[header_index]
        names = list(header or self.header_row.cells)
        while not names[-1]:
            names.pop()
        self.header = tuple(names)
        self._body = grid.rows[header_index + 1 :]

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that there is."""
        for name in names:
            for same in (str.__eq__, lambda a, b: bool(fold(a)) and fold(a) == fold(b)):
                found = [i for i, each in enumerate(self.header) if same(each, name)]
                if len(found) > 1:
                    raise ReportsError(
                        f"{self.grid.place(self.header_row)}: {len(found)} columns are headed "
                        f"{name}. Give each its own name."
                    )
                if found:
                    return found[0]
        return None

    def require(self, name: str, remedy: str) -> int:
        index = self.column(name)
        if index is None:
            raise ReportsError(
                f"{self.grid.origin} has no column {name}; it has {listing(self.header)}. {remedy}"
            )
        return index

    def rows(self, allow_short: bool = False) -> Iterator[Row]:
        """The rows, each as wide as the header. A lost cell would shift all those after it."""
        width = len(self.header)
        for row in self._body:
            if row.cells == self.header_row.cells:
                continue
            if any(row.cells[width:]) or (len(row.cells) < width and not allow_short):
                remedy = (
                    "Give every column a cell, and quote any text that holds "
                    f"{self.grid.delimiter!r}."
                    if self.grid.delimiter
                    else "Give every column a heading."
                )
                count = len(row.cells) if len(row.cells) < width else _filled_width(row.cells)
                raise ReportsError(
                    f"{self.grid.place(row)} has {count} cells under {width} headings. {remedy}"
                )
            yield Row(row.line, [*row.cells[:width], *[""] * (width - len(row.cells))])


def _filled_width(cells: Sequence[str]) -> int:
    return max(i for i, cell in enumerate(cells) if cell) + 1


def listing(names: Iterable[str], most: int = 12, width: int = 60) -> str:
    shown = [name if len(name) <= width else f"{name[: width - 1]}…" for name in names if name]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more
