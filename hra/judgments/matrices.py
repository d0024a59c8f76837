"""Finds the matrices of comparisons on a sheet, among their sums, weights and workings."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.ratings.taxonomy_files import shipped
from hra.tables.grid import Grid
from hra.tables.layout import code_key, word_key
from hra.tables.ranges import Range, letters
from hra.weights.scale import SCALE

_MOST_CELLS, _MOST_ITEMS, _FURTHEST_NAME = 500_000, 40, 3
_MOST_WORKINGS = 4
_DASHES = re.compile(r"[-–—]+")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for two spellings of one item."""
    stem, marker, _ = name.partition("@-1")
    factor = shipped().find(stem)
    # Folded alone, T<5 and T>5 would be one item.
    signs = "".join(sign for sign in stem if sign in "<>≤≥+")
    return (fold(factor.id if factor else stem) + signs + marker) or name


def is_unanswered(cell: str) -> bool:
    return cell in ("", "?") or _DASHES.fullmatch(cell) is not None


@lru_cache(maxsize=4096)
def _ratio(cell: str) -> float | None:
    parts = [to_number(part.strip()) for part in re.split("[/:⁄]", cell.lstrip("='"))]
    numbers = [part for part in parts if part and part > 0]
    if len(numbers) != len(parts) or len(parts) > 2:
        return None
    return numbers[0] / numbers[1] if numbers[1:] else numbers[0]


def _are_on_the_scale(cells: Sequence[str]) -> bool:
    ratios = [_ratio(cell) or 0 for cell in cells if not is_unanswered(cell)]
    return bool(ratios) and all(any(abs(r - s) < 0.01 for s in SCALE) for r in ratios)


@dataclass(frozen=True)
class Matrix:
    """`area` has its names too. Its `cells` begin in the row `top` and the column `left`.

    `doubt` says why it may lack an item.
    """

    grid: Grid
    area: Range
    top: int
    left: int
    items: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    doubt: str

    def place(self, row: int, column: int) -> str:
        number = self.grid.row_number(self.grid.rows[self.top + row])
        return f"{self.grid.origin}, cell {letters(self.grid.margin + self.left + column)}{number}"

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.items))

    @cached_property
    def logarithms(self) -> dict[tuple[str, str], float]:
        """Of each pair's ratio, in one order whatever that of its rows."""
        keys, logs = [*map(name_key, self.items)], {}
        for a, row in zip(keys, self.cells, strict=True):
            for b, ratio in zip(keys, map(_ratio, row), strict=True):
                if ratio and a != b and (ratio >= 1 or (min(a, b), max(a, b)) not in logs):
                    logs[min(a, b), max(a, b)] = math.log(ratio) * (1 if a < b else -1)
        return logs


def matrices_in(grid: Grid) -> list[Matrix]:
    """Each is known by its diagonal of ones, or by the same names above it and beside it."""
    if sum(len(row.cells) for row in grid.rows) > _MOST_CELLS:
        raise HraError(f"{grid.origin} has over {_MOST_CELLS:,} cells. Name the matrix's `range`.")
    return list(_Search(grid).matrices())


class _Search:
    def __init__(self, grid: Grid) -> None:
        words, missing = grid.layout.words, grid.layout.missing_in("")

        def meaning(cell: str) -> str:
            return "" if code_key(cell) in missing else words.get(word_key(cell), cell)

        self._grid = grid
        self._rows = [[*map(meaning, r.cells)] if words or missing else r.cells for r in grid.rows]

    def _cell(self, row: int, column: int) -> str:
        cells = self._rows[row] if 0 <= row < len(self._rows) else ()
        return cells[column] if 0 <= column < len(cells) else ""

    def matrices(self) -> Iterator[Matrix]:
        tried = set[tuple[int, int]]()
        for top, cells in enumerate(self._rows):
            for left, cell in enumerate(cells):
                if (top, left) in tried or not (_is_one(cell) or self._is_named(top, left, 0)):
                    continue
                size = 1
                while size < _MOST_ITEMS and self._extends(top, left, size):
                    size += 1
                tried.update((top + k, left + k) for k in range(size))
                if size > 1 and (matrix := self._matrix(top, left, size)):
                    tried.update((top + i, left + j) for i in range(size) for j in range(size))
                    yield matrix

    def _label_column(self, top: int, left: int) -> int | None:
        """The nearest to the left that is filled, if it holds a name."""
        for column in range(left - 1, max(left - 1 - _FURTHEST_NAME, -1), -1):
            if cell := self._cell(top, column):
                return column if _is_name(cell) else None
        return None

    def _is_named(self, top: int, left: int, k: int) -> bool:
        """Whether item k has one name above the matrix and beside it."""
        if not _is_name(above := self._cell(top - 1, left + k)):
            return False
        column = self._label_column(top, left)
        return column is not None and name_key(above) == name_key(self._cell(top + k, column))

    def _border(self, top: int, left: int, size: int, k: int) -> tuple[list[str], list[str]]:
        """What item k would have in the others' rows, and in its own."""
        column = [self._cell(top + i, left + k) for i in range(size)]
        return column, [self._cell(top + k, left + i) for i in range(size)]

    def _extends(self, top: int, left: int, size: int) -> bool:
        if self._is_named(top, left, size):
            return True
        column, row = self._border(top, left, size, size)
        # The weights sum to 1, and each is about 1 over its column's sum, just as in a matrix.
        if size > 1 and self._are_sums(top, left, row):
            return False
        if _is_one(self._cell(top + size, left + size)):
            return 2 * sum(map(bool, map(_ratio, (*column, *row)))) >= size
        return size > 1 and _reciprocals(column, row) == size and _are_on_the_scale(column)

    def _are_sums(self, top: int, left: int, row: Sequence[str]) -> bool:
        columns = (
            [self._cell(top + i, left + j) for i in range(len(row))] for j in range(len(row))
        )
        sums = (sum(_ratio(cell) or _is_one(cell) for cell in column) for column in columns)
        return all(
            math.isclose(_ratio(c) or 0, s, rel_tol=0.04) for c, s in zip(row, sums, strict=True)
        )

    def _matrix(self, top: int, left: int, size: int) -> Matrix | None:
        span, grid = range(size), self._grid
        cells = tuple(tuple(self._cell(top + i, left + j) for j in span) for i in span)
        label = self._label_column(top, left)
        beside = [] if label is None else [self._cell(top + i, label) for i in span]
        above = [self._cell(top - 1, left + j) for j in span]
        has_beside, has_above = _are_names(beside), _are_names(above)
        is_named = all(self._is_named(top, left, k) for k in span)
        if not _are_comparisons(cells, is_named, has_beside or has_above):
            return None
        if not (is_named or has_beside) and self._lies_among_cases(top, left, size):
            return None
        names = beside if has_beside else above if has_above else []
        first = grid.rows[top - has_above]
        start = label if has_beside and label is not None else left
        area = grid.range_of(first, grid.rows[top + size - 1], start, left + size - 1)
        items = tuple(names or (f"item {k + 1}" for k in span))
        doubt = self._doubt(top, left, size)
        if has_beside and has_above and not is_named and _are_shuffled(beside, above):
            doubt = "its rows and its columns name the items in different orders"
        elif has_beside and has_above and not grid.layout.area and _differ_in_part(beside, above):
            doubt = f"it has the columns {listing(above, 20)} and the rows {listing(beside, 20)}"
        return Matrix(grid, area, top, left, items, cells, doubt)

    def _lies_among_cases(self, top: int, left: int, size: int) -> bool:
        """Its columns go on in figures, further than any workings would."""
        rows, figures = self._grid.rows, 0
        for start, step in ((top - 1, -1), (top + size, 1)):
            for row in range(start, start + step * _MOST_ITEMS, step):
                cells = [cell for k in range(size) if (cell := self._cell(row, left + k))]
                is_apart = (
                    not 0 <= row < len(rows) or abs(rows[row].line - rows[row - step].line) > 1
                )
                if is_apart or any(map(_is_name, cells)):
                    break
                figures += bool(cells)
        return figures > size + _MOST_WORKINGS

    def _doubt(self, top: int, left: int, size: int) -> str:
        for k in (size, -1):
            column, row = self._border(top, left, size, k)
            # Scores from which the ratios were worked out stand alike on both sides.
            if column == row and {*column} != {"1"}:
                continue
            for what, cells in (("column", column), ("row", row)):
                is_count = cells == [str(number + 1) for number in range(size)] and k < 0
                is_sums = what == "row" and (self._are_sums(top, left, cells) or {*cells} == {"1"})
                if _are_on_the_scale(cells) and all(cells) and not (is_count or is_sums):
                    return f"the {what} {'after' if k > 0 else 'before'} it holds comparisons too"
        return ""


def _is_one(cell: str) -> bool:
    return bool(cell) and (_ratio(cell) == 1 or _DASHES.fullmatch(cell) is not None)


@lru_cache(maxsize=4096)
def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and to_number(cell) is None


def _are_names(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_is_name, cells)) and len({*map(name_key, cells)}) == len(cells)


def _are_shuffled(beside: Sequence[str], above: Sequence[str]) -> bool:
    places = {name_key(name): place for place, name in enumerate(above)}
    return any(places.get(name_key(name), place) != place for place, name in enumerate(beside))


def _differ_in_part(beside: Sequence[str], above: Sequence[str]) -> bool:
    """Columns may all be headed by codes or by shortened names, but hardly just one of them."""
    pairs = zip(map(name_key, beside), map(name_key, above), strict=True)
    likeness = [SequenceMatcher(None, a[: len(b)], b[: len(a)]).ratio() for a, b in pairs]
    return min(likeness) < 0.5 and 2 * likeness.count(1) > len(likeness)


def _reciprocals(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = zip(map(_ratio, first), map(_ratio, second), strict=True)
    return sum(abs(a * b - 1) < 0.12 for a, b in pairs if a and b)


def _are_comparisons(cells: Sequence[Sequence[str]], is_named: bool, has_names: bool) -> bool:
    """A slip must not hide a matrix, so most of each kind of cell suffices."""
    size = len(cells)
    pairs = [(cells[i][j], cells[j][i]) for j in range(size) for i in range(j)]
    upper, lower = zip(*pairs, strict=True)
    answers = [cell for cell in (*upper, *lower) if not is_unanswered(cell)]
    ones = sum(_is_one(cells[k][k]) or not cells[k][k] for k in range(size))
    if 2 * ones < size or 2 * sum(map(bool, map(_ratio, answers))) < max(len(answers), 1):
        return False
    both = sum(bool(_ratio(a) and _ratio(b)) for a, b in pairs)
    is_reciprocal = 2 * _reciprocals(upper, lower) >= both
    if is_named:
        return is_reciprocal or _are_on_the_scale(answers)
    is_whole = all(_ratio(a) or _ratio(b) for a, b in pairs)
    is_telling = has_names or any(_ratio(cell) != 1 for cell in answers)
    is_large = size > 2 or (has_names and _reciprocals(upper, lower) == 1 and _ratio(upper[0]) != 1)
    return is_large and is_whole and is_reciprocal and is_telling
