"""The lines of a table on the screen, and how they are filtered and sorted."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hra.base import HraError, number_in

_COMPARISON = re.compile(r"([a-z]+)(<=|>=|<|>)(.+)")
_SPACED_SIGN = re.compile(r"\s*(<=|>=|<|>)\s*(?=[\d.])")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Column(NamedTuple):
    """One of numbers has a `word` to compare it by. Without a `width` it takes what is left.

    It is shown in a table that is at least `shown_from` wide.
    """

    title: str
    width: int = 0
    word: str = ""
    shown_from: int = 0


class Cell(NamedTuple):
    text: str
    number: float | None = None


class Line(NamedTuple):
    """A filter also finds it by its `unseen` text."""

    key: str
    cells: Sequence[Cell]
    unseen: str = ""


def filtered(lines: Iterable[Line], columns: Sequence[Column], text: str) -> list[Line]:
    """Those that meet every term: a word, one with - before it, or a comparison."""
    tests = [_test(term, columns) for term in _SPACED_SIGN.sub(r"\1", text.casefold()).split()]
    return [line for line in lines if all(test(line) for test in tests)]


def _test(term: str, columns: Sequence[Column]) -> Callable[[Line], bool]:
    if comparison := _COMPARISON.fullmatch(term):
        word, sign, typed = comparison.groups()
        places = {column.word: place for place, column in enumerate(columns) if column.word}
        if word not in places:
            raise HraError(f"{word} cannot be compared here. Use {' or '.join(places)}.")
        limit = number_in(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)

        def compares(line: Line) -> bool:
            number = line.cells[places[word]].number
            return number is not None and _OPERATORS[sign](number, limit)

        return compares
    is_left_out = term.startswith("-") and len(term) > 1
    wanted = term[1:] if is_left_out else term

    def holds(line: Line) -> bool:
        text = " ".join([*(cell.text for cell in line.cells), line.unseen]).casefold()
        if "*" not in wanted:
            return (wanted in text) != is_left_out
        return any(fnmatchcase(word.rstrip(","), wanted) for word in text.split()) != is_left_out

    return holds


def in_order(lines: Iterable[Line], place: int, column: Column, is_reversed: bool) -> list[Line]:
    """Numbers go from the largest, and a line without one is always last."""
    if not column.word:
        return sorted(
            lines, key=lambda line: line.cells[place].text.casefold(), reverse=is_reversed
        )

    def rank(line: Line) -> tuple[bool, float]:
        number = line.cells[place].number
        return number is None, (number or 0) * (1 if is_reversed else -1)

    return sorted(lines, key=rank)
