"""Text cells, as every reader here receives them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.base.remedies import option_text
from hra.tables.layout import TableLayout, code_key, word_key
from hra.tables.ranges import Range, lettered, lettered_columns, letters

HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    def cell(self, column: int | None) -> str:
        """Empty for a column that the table does not have."""
        return "" if column is None else self.cells[column]


@dataclass(frozen=True)
class Grid:
    """One sheet: its rows that are not empty, with their line numbers and stripped cells.

    `delimiter` is empty for a workbook, whose numbers always come with a decimal point.
    `skipped` are the rows that the layout leaves out. `merged` has, by line and column, the line
    and column of the merged cell that covers a cell. Those below it hold its text already.

    `margin` columns lie to its left. `row_numbers` are a spreadsheet's, where those differ from the
    lines. `preamble` are a survey's rows under its headings, which give its `questions`.
    `former` has the file's own heading of each column that the layout has named. Where no sheet
    of a workbook seemed to fit, there are `other_sheets` to try.
    """

    origin: str
    rows: Sequence[Row]
    delimiter: str = ""
    layout: TableLayout = field(default_factory=TableLayout)
    skipped: Sequence[Row] = ()
    merged: Mapping[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    margin: int = 0
    row_numbers: Mapping[int, int] = field(default_factory=dict)
    preamble: Sequence[Row] = ()
    questions: Mapping[str, str] = field(default_factory=dict)
    former: Mapping[str, str] = field(default_factory=dict)
    other_sheets: Sequence[str] = ()
    is_frame: bool = False
    # A DataFrame's, by line.
    index_labels: Mapping[int, object] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        origin: str,
        numbered: Iterable[tuple[int, Iterable[str]]],
        delimiter: str = "",
        is_frame: bool = False,
    ) -> "Grid":
        """From all its rows, each with its line."""
        rows = [Row(line, [cell.strip() for cell in cells]) for line, cells in numbered]
        first = rows[0].line if rows else 1
        numbers = {row.line: n for n, row in enumerate(rows, first) if n != row.line}
        filled = [row for row in rows if any(row.cells)]
        # A table need not start in the first column.
        margin = min((next(i for i, c in enumerate(row.cells) if c) for row in filled), default=0)
        filled = [Row(row.line, row.cells[margin:]) for row in filled] if margin else filled
        return cls(origin, filled, delimiter, margin=margin, row_numbers=numbers, is_frame=is_frame)

    @property
    def unit(self) -> str:
        is_text = self.delimiter and not self.is_frame
        return "column" if self.layout.transposed else "line" if is_text else "row"

    @property
    def sheet_offers(self) -> str:
        offers = " or ".join(option_text("--sheet", title) for title in self.other_sheets[:5])
        return f" For another sheet, give {offers}." if offers else ""

    def row_number(self, row: Row) -> int:
        return self.row_numbers.get(row.line, row.line)

    def range_of(self, first: Row, last: Row, left: int, right: int) -> Range:
        top, bottom = self.row_number(first), self.row_number(last)
        return Range(top, left + self.margin, bottom, right + self.margin)

    @property
    def extent(self) -> Range:
        right = max(i for row in self.rows for i, cell in enumerate(row.cells) if cell)
        return self.range_of(self.rows[0], self.rows[-1], 0, right)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the layout says of its rows and columns, for a result to repeat."""
        layout = self.layout
        listed = {
            "Skipped, as asked": [str(row.line) for row in self.skipped],
            "Kept as cases, as asked": list(map(str, sorted(layout.kept))),
            "Taken as Qualtrics's questions, and no cases": [str(r.line) for r in self.preamble],
        }
        notes = [
            f"{what}: {self.origin}, {self.unit}(s) {listing(lines, 40)}."
            for what, lines in listed.items()
            if lines
        ]
        shape = layout.common.with_(missing=(), keep_values=(), scale=(), sheet=None, encoding=None)
        if options := str(TableLayout(area=layout.area, common=shape)):
            notes.append(f"Read as asked: {self.origin}, with {options}.")
        return tuple(notes)

    def place(self, row: Row, column: str = "") -> str:
        where = f"{self.origin}, {self.unit} {row.line}{at_index(self.index_labels, row.line)}"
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
        if self.layout.headings or self.preamble:
            return 0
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


def at_index(labels: Mapping[int, object], *lines: int) -> str:
    """To follow the numbers of rows, which count a DataFrame's headings as its user does not."""
    own = (labels[line] for line in lines if line in labels)
    texts = [repr(label) if isinstance(label, str) else str(label) for label in own]
    return f" (at index {listing(texts)})" if texts else ""


def columns_named(grid: Grid, header: Sequence[str], text: str, parameter: str) -> list[int]:
    """By a heading, or else by letters such as C or C:H, or by a heading with * in it."""
    for same in (str.__eq__, lambda a, b: bool(fold(a)) and fold(a) == fold(b)):
        if "*" in text and same is not str.__eq__:
            break
        if len(columns := [i for i, heading in enumerate(header) if same(heading, text)]) > 1:
            own = listing(letters(column + grid.margin) for column in columns)
            raise HraError(f"{grid.origin} has several columns {text}. Name one of: {own}.")
        if columns:
            return columns
    width = max(len(row.cells) for row in grid.rows[:HEADER_SEARCH_ROWS])
    columns = [column - grid.margin for column in lettered_columns(text)]
    if columns and min(columns) >= 0 and max(columns) < width:
        return columns
    pattern = text.casefold().replace("[", "[[]").replace("?", "[?]")
    if columns := [
        i for i, name in enumerate(header) if name and fnmatchcase(name.casefold(), pattern)
    ]:
        return columns
    raise HraError(
        f"{grid.origin} has no column {text}; it has {listing(header)}. Correct `{parameter}`."
    )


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
        self._words = self._words_by_column(words) if (words := grid.layout.words) else {}

    def _words_by_column(self, words: Mapping[str | float, str]) -> dict[int, dict[str, str]]:
        """A column is on the scale if it has two of its words, or mostly one."""
        by_column = {}
        for column in range(len(self.header)):
            counts = Counter(row.cells[column] for row in self._body if len(row.cells) > column)
            counts.pop("", 0)
            meanings = {cell: words[key] for cell in counts if (key := word_key(cell)) in words}
            others = (
                n for cell, n in counts.items() if cell not in meanings and to_number(cell) is None
            )
            is_mostly = sum(map(counts.__getitem__, meanings)) > sum(others)
            if len({*map(word_key, meanings)}) > 1 or is_mostly:
                by_column[column] = meanings
        return by_column

    @property
    def on_the_scale(self) -> list[int]:
        """The columns whose words are read as their values."""
        return list(self._words)

    @property
    def worded_lines(self) -> list[int]:
        """Those that answer in a word of the scale, as no total does."""
        words = [
            (column, cell)
            for column, own in self._words.items()
            for cell in own
            if to_number(cell) is None
        ]
        rows = self._body if words else ()
        return [r.line for r in rows if any(r.cells[i : i + 1] == [word] for i, word in words)]

    def take_literally(self, *columns: int) -> None:
        """In a column of ids or of times, 99 is no code for a missing value."""
        for column in columns:
            self._codes.pop(column, None)
            self._words.pop(column, None)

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
        if scale := layout.common.scale:
            where = listing((self.header[column] for column in self._words), width=30)
            notes.append(f"Read on the scale {listing(scale, 20)}: {where or 'no column'}.")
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
                        f"{len(matches)} columns are headed {name}. Give each its own name, or to "
                        f"keep the first give {self.dropping(matches[1:])}."
                    )
                if matches:
                    return matches[0]
        return None

    def dropping(self, columns: Iterable[int]) -> str:
        """The option that leaves these out too."""
        return self.grid.layout.dropping(
            lettered([column + self.grid.margin for column in columns])
        )

    def require(self, name: str, remedy: str) -> int:
        """By its heading, or else by its letter."""
        index, lettered_ = self.column(name), [c - self.grid.margin for c in lettered_columns(name)]
        if (
            index is None
            and len(name) < 3
            and len(lettered_) == 1
            and lettered_[0] in range(len(self.header))
        ):
            return lettered_[0]
        if index is None:
            raise HraError(
                f"{self.grid.origin} has no column {name}; it has {listing(self.header)}. {remedy}"
                + self.grid.sheet_offers
            )
        return index

    def rows(self, allow_short: bool = False) -> Iterator[Row]:
        """The rows, each as wide as the header. A lost cell would shift all those after it."""
        width = len(self.header)
        for row in self._body:
            if row.cells == self.header_row.cells:
                continue
            if any(row.cells[width:]) or (len(row.cells) < width and not allow_short):
                raise self._misfit(row)
            self._refuse_second_header(row)
            cells = self._cells(row)
            for column, codes in self._codes.items():
                if code_key(cells[column]) in codes:
                    cells[column] = ""
            for column, meanings in self._words.items():
                cells[column] = meanings.get(cells[column], cells[column])
            yield Row(row.line, cells)

    def _misfit(self, row: Row) -> HraError:
        grid, width = self.grid, len(self.header)
        filled = max(i for i, cell in enumerate(row.cells, 1) if cell)
        count = len(row.cells) if len(row.cells) < width else filled
        fault = f"{grid.place(row)} has {count} cells under {width} headings."
        if grid.layout.transposed:
            widest = max(i for r in self._body for i, cell in enumerate(r.cells, 1) if cell)
            dropping = self.dropping(range(width, widest))
            return HraError(f"{fault} If the rest is no part of the table, give {dropping}.")
        remedy = "Give every column a heading."
        if mark := grid.delimiter:
            remedy = f"Give every column a cell, and quote any text that holds {mark!r}."
        return HraError(
            f"{fault} {remedy} If it is no data, give {grid.layout.skipping([row.line])}."
            + self._range_remedy(row)
        )

    def _range_remedy(self, row: Row) -> str:
        """Where something may stand beside the table, or from this row on below it."""
        grid, right = self.grid, len(self.header) - 1
        if grid.layout.prefix or not self.header_row.line:
            return ""
        if len(row.cells) > len(self.header) and not grid.delimiter:
            area = grid.range_of(self.header_row, self._body[-1], 0, right)
            return f" If that is beside the table, give --range {area}."
        position = self._body.index(row)
        if not position or any(len(r.cells) == len(self.header) for r in self._body[position:]):
            return ""
        area = grid.range_of(self.header_row, self._body[position - 1], 0, right)
        return f" If the table ends above it, give --range {area}."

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
