"""Cells and columns as a spreadsheet names them, such as B3:F7."""

import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

from hra.base.errors import HraError

_RANGE = re.compile(r"([A-Z]{0,3})(\d{0,9}):([A-Z]{0,3})(\d{0,9}|\*)")
_COLUMNS = re.compile(r"([A-Z]{1,3})(?::([A-Z]{1,3}))?")
_OPEN = sys.maxsize
_ENDS = {"": _OPEN, "*": _OPEN - 1}


class Range(NamedTuple):
    """Rows count from 1 and columns from 0. The last of each belongs to it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def ends_at_a_gap(self) -> bool:
        return self.bottom == _ENDS["*"]

    def open_below(self) -> "Range":
        return self._replace(bottom=_OPEN)

    def to_the_gap(self) -> "Range":
        return self if self.bottom == _OPEN else self._replace(bottom=_ENDS["*"])

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def __str__(self) -> str:
        right = "" if self.right == _OPEN else letters(self.right)
        bottom = next((mark for mark, end in _ENDS.items() if end == self.bottom), self.bottom)
        return f"{letters(self.left)}{self.top}:{right}{bottom}"


def letters(column: int) -> str:
    before, last = divmod(column, len(ascii_uppercase))
    return (letters(before - 1) if before else "") + ascii_uppercase[last]


def column_number(text: str) -> int:
    return sum((ascii_uppercase.index(c) + 1) * 26**i for i, c in enumerate(text[::-1])) - 1


def read_range(text: str) -> Range:
    """An end that is left out is open, as in B3:F, B3: or 3:20. B3:F* ends at an empty row."""
    if match := _RANGE.fullmatch(re.sub(r"[\s$]", "", text).upper()):
        left, top, right, bottom = match.groups()
        area = Range(
            int(top or 1),
            column_number(left or "A"),
            _ENDS.get(bottom) or int(bottom),
            column_number(right) if right else _OPEN,
        )
        if 0 < area.top <= area.bottom and area.left <= area.right:
            return area
    raise HraError(f"{text} is no range. Write it from its top left cell, as B3:F7.")


def lettered_columns(text: str) -> range:
    """Of C or of C:H. It is empty for any other text."""
    if not (match := _COLUMNS.fullmatch(text.strip())):
        return range(0)
    return range(column_number(match[1]), column_number(match[2] or match[1]) + 1)


def runs_in(numbers: Sequence[int]) -> list[Sequence[int]]:
    """Each stretch in which they go up by one."""
    starts = [i for i, number in enumerate(numbers) if not i or numbers[i - 1] != number - 1]
    return [numbers[start:end] for start, end in pairwise([*starts, len(numbers)])]


def lettered(columns: Sequence[int]) -> list[str]:
    """The reverse of `lettered_columns`."""
    return [":".join(dict.fromkeys(map(letters, (r[0], r[-1])))) for r in runs_in(columns)]
