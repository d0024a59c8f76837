"""Text cells, as every reader here receives them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.tables.layout import TableLayout, code_key

HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        """Empty for a column that the table does not have."""
        return "" if column is None else self.cells[column]


def trimmed_rows(numbered: Iterable[tuple[int, Iterable[str]]]) -> list[Row]:
    rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in numbered)
    filled = [row for row in rows if any(row.cells)]
    # A table need not start in the first column.
    margin = min((next(i for i, c in enumerate(row.cells) if c) for row in filled), default=0)
    return [Row(row.line, row.cells[margin:]) for row in filled] if margin else filled


@dataclass(frozen=True)
class Grid:
    """One sheet: its rows that are not empty, with their line numbers and stripped cells.

    `delimiter` is empty for a workbook, whose numbers always come with a decimal point.
    `skipped` are the rows that the layout leaves out. `merged` has, by line and column, the line
    and column of the merged cell that covers a cell. Those below it hold its text already.
    """

    origin: str
    rows: Sequence[Row]
    delimiter: str = ""
    layout: TableLayout = field(default_factory=TableLayout)
    skipped: Sequence[Row] = ()
    merged: Mapping[tuple[int, int], tuple[int, int]] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        return "line" if self.delimiter else "row"

    def laid_out(self, layout: TableLayout) -> "Grid":
        if not layout.skipped and not layout.kept:
            return replace(self, layout=layout)
        if (last := max(layout.skipped | layout.kept)) > self.rows[-1].line:
            raise HraError(
                f"{self.origin} ends at {self.unit} {self.rows[-1].line}, "
                f"so it has no {self.unit} {last} to skip or keep."
            )
        rows = [row for row in self.rows if row.line not in layout.skipped]
        if not rows:
            raise HraError(f"--skip-rows leaves nothing of {self.origin}.")
        skipped = [row for row in self.rows if row.line in layout.skipped]
        return replace(self, rows=rows, layout=layout, skipped=skipped)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the layout says of its rows, for a result to repeat."""
        listed = {
            "Skipped": [str(row.line) for row in self.skipped],
            "Kept as cases": list(map(str, sorted(self.layout.kept))),
        }
        return tuple(
            f"{what}, as asked: {self.origin}, {self.unit}(s) {listing(lines, 40)}."
            for what, lines in listed.items()
            if lines
        )

    def place(self, row: Row, column: str = "") -> str:
        where = f"{self.origin}, {self.unit} {row.line}"
        return f"{where}, column {column}" if column else where

    def find(self, is_header: Callable[[Sequence[str]], bool]) -> int | None:
        """The first row that can be the header. Titles above it are passed over."""
        top = self.rows[:HEADER_SEARCH_ROWS]
        return next((i for i, row in enumerate(top) if is_header(row.cells)), None)

    def find_headings(self, *headings: str) -> int | None:
        """The first row that has all of these, in any case and spacing."""
        wanted = set(map(fold, headings))
        return self.find(lambda cells: wanted <= set(map(fold, cells)))

    def find_widest(self) -> int | None:
        """The header of a table whose names are not known: the first row that is about full."""
        top = self.rows[:HEADER_SEARCH_ROWS]
        widths = [sum(map(bool, row.cells)) for row in top]
        # One overfull row is a fault to report, and must not hide the header.
        full = sorted(widths)[-2:][0] if len(widths) > 3 else max(widths, default=0)
        words = [sum(any(map(str.isalpha, cell)) for cell in row.cells) for row in top]
        for index, row in enumerate(top):
            # The corner above the rows' names may be empty.
            has_corner = not row.cells[0] and widths[index] > 1
            if widths[index] >= (full - 1 if has_corner else full):
                # Nor may several overfull rows hide it: figures below a wide row of words are data.
                above = (i for i in range(index) if words[i] > max(full / 2, words[index]))
                return max(above, default=index)
        return None


class HeadedGrid:
    """A grid under one of its rows."""

    def __init__(self, grid: Grid, header_index: int, header: Sequence[str] | None = None) -> None:
        self.grid = grid
        self.header_row = grid.rows[header_index]
        names = list(header or self.header_row.cells)
        while not names[-1]:
            names.pop()
        self.header = tuple(names)
        self._body = grid.rows[header_index + 1 :]
        self._codes = {
            column: codes
            for column, name in enumerate(self.header)
            if (codes := grid.layout.missing_in(name))
        }

    def take_literally(self, *columns: int) -> None:
        """In a column of ids or of times, 99 is no code for a missing value."""
        for column in columns:
            self._codes.pop(column, None)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the layout left out, kept or read as missing, for a result to repeat."""
        notes, layout = list(self.grid.notes), self.grid.layout
        if layout.missing:
            emptied = Counter(
                self.header[column]
                for row in self._body
                for column, cell in enumerate(row.cells)
                if code_key(cell) in self._codes.get(column, ())
            )
            where = listing(f"{name} ({count:,})" for name, count in emptied.items())
            notes.append(
                f"Read as missing, as asked: {listing(layout.missing)}, "
                f"in {where or 'no cell'} of {self.grid.origin}."
            )
        if layout.real:
            notes.append(f"Read as real values, as asked: {listing(layout.real)}.")
        return tuple(notes)

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that there is."""
        for name in names:
            for same in (str.__eq__, lambda a, b: bool(fold(a)) and fold(a) == fold(b)):
                matches = [i for i, heading in enumerate(self.header) if same(heading, name)]
                if len(matches) > 1:
                    raise HraError(
                        f"{self.grid.place(self.header_row)}: "
                        f"{len(matches)} columns are headed {name}. Give each its own name."
                    )
                if matches:
                    return matches[0]
        return None

    def require(self, name: str, remedy: str) -> int:
        index = self.column(name)
        if index is None:
            raise HraError(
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
                remedy = "Give every column a heading."
                if mark := self.grid.delimiter:
                    remedy = f"Give every column a cell, and quote any text that holds {mark!r}."
                filled = max(i for i, cell in enumerate(row.cells, 1) if cell)
                count = len(row.cells) if len(row.cells) < width else filled
                raise HraError(
                    f"{self.grid.place(row)} has {count} cells under {width} headings. "
                    f"{remedy} If it is no data, give {self.grid.layout.skipping([row.line])}."
                )
            self._refuse_second_header(row)
            cells = self._cells(row)
            for column, codes in self._codes.items():
                if code_key(cells[column]) in codes:
                    cells[column] = ""
            yield Row(row.line, cells)

    def _refuse_second_header(self, row: Row) -> None:
        for column in range(len(self.header)) if self.grid.merged else ():
            first = self.grid.merged.get((row.line, column))
            if first and first[0] <= self.header_row.line:
                layout, lines = self.grid.layout, (self.header_row.line, row.line)
                raise HraError(
                    f"{self.grid.origin}: the headings span rows {lines[0]} and {lines[1]}. "
                    "Keep the row that names each column, "
                    f"with {layout.skipping(lines[:1])} or {layout.skipping(lines[1:])}."
                )

    def merged_lines(self, column: int) -> frozenset[int]:
        """Those whose cell in this column repeats a merged cell from a row above."""
        seen, repeats = set(), set()
        for row in self._body if self.grid.merged else ():
            first = self.grid.merged.get((row.line, column), (row.line, column))
            if first in seen:
                repeats.add(row.line)
            seen.add(first)
        return frozenset(repeats)

    def rows_as_written(self) -> list[Row]:
        """With those that are skipped, and with their codes for missing values."""
        below = [row for row in self.grid.skipped if row.line > self.header_row.line]
        rows = (row for row in sorted([*self._body, *below]) if row.cells != self.header_row.cells)
        return [Row(row.line, self._cells(row)) for row in rows]

    def _cells(self, row: Row) -> list[str]:
        width = len(self.header)
        cells = [*row.cells[:width], *[""] * (width - len(row.cells))]
        # A merged cell that is alone in its row is a heading or a footnote.
        if self.grid.merged and sum(map(bool, cells)) > 1:
            for column in range(width):
                first = self.grid.merged.get((row.line, column))
                # Under a heading that is merged too, the two columns are one.
                if first and any(self.header_row.cells[column : column + 1]):
                    cells[column] = cells[first[1]]
        return cells
