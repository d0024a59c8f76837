"""Which columns a model may learn from, and their numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hra.base.records import Record
from hra.evidence.data import Data, Indices, Texts, is_blank, same_spelling, value_key
from networks.model import Array

_MOST_CATEGORIES = 40
_LIKE_NUMBER = re.compile(r"[-+−(]?[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[-)]?")
_MOST_MISSING = 0.3
_COPY_AGREES, _COPY_CORRELATES = 0.98, 0.999


class Input(Record):
    """A column of numbers, or one category of a column of text, with its range in training."""

    column: str
    category: str | None = None
    low: float = 0
    high: float = 1

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column}={self.category}"


def is_numeric(cells: Texts) -> bool:
    """By the most of its cells, so that a slip of the pen is reported and not made a category."""
    counts = Counter(cell for cell in cells if not is_blank(cell))
    return 2 * sum(n for cell, n in counts.items() if _LIKE_NUMBER.fullmatch(cell)) > counts.total()


def inputs_of(data: Data, columns: Sequence[str]) -> Iterator[Input]:
    for column in columns:
        cells = data.text(column)
        if is_numeric(cells):
            yield Input(column=column)
        else:
            categories = sorted(set(same_spelling(cells)) - {""})
            yield from (Input(column=column, category=category) for category in categories)


def encode(data: Data, inputs: Sequence[Input], refuses_codes: bool = True) -> Array:
    """NaN where a cell is empty, and infinite where its category is one that training never saw."""
    values = np.empty((len(data), len(inputs)))
    for column in dict.fromkeys(input_.column for input_ in inputs):
        data.require(column, "The generator needs it.")
        places = {
            value_key(e.category or ""): i for i, e in enumerate(inputs) if e.column == column
        }
        if "" in places:
            numbers = data.measures(column, True) if refuses_codes else data.numbers(column)
            values[:, places[""]] = numbers
            continue
        cells = np.array(["" if is_blank(c) else value_key(c) for c in data.text(column)], object)
        other = [np.nan if cell == "" else 0 if cell in places else np.inf for cell in cells]
        for category, index in places.items():
            values[:, index] = np.where(cells == category, 1.0, other)
    return values


def why_unusable(data: Data, column: str, labels: NDArray[Any], people: Indices) -> str | None:
    """`labels` are positions of classes, or else columns of numbers."""
    cells = same_spelling(data.text(column))
    kinds, codes = np.unique(cells, return_inverse=True)
    if len(set(kinds) - {""}) < 2:
        return "does not vary"
    if labels.ndim == 1 and _copies(codes, labels):
        return "copies the label"
    if (cells == "").mean() > _MOST_MISSING:
        return f"is empty in {(cells == '').mean():.0%} of the rows"
    if not is_numeric(cells):
        if len(kinds) == len(set(people)) == len(set(zip(codes, people, strict=True))):
            return "names the person or the row"
        return "is free text" if len(kinds) > _MOST_CATEGORIES else None
    numbers = data.numbers(column)
    if _counts(numbers, data.lines, people) and not data.layout.is_measure(column):
        return "is a row counter"
    known = ~np.isnan(numbers)
    for output in labels.reshape(len(labels), -1)[known].T:
        if output.std() and abs(np.corrcoef(numbers[known], output)[0, 1]) > _COPY_CORRELATES:
            return "copies the label"
    return None


def _copies(codes: Indices, labels: Indices) -> bool:
    """Few values, from which the label can be read off almost without fault."""
    table = np.zeros((codes.max() + 1, labels.max() + 1))
    if len(table) > min(2 * table.shape[1] + 1, len(labels) / 3):
        return False
    np.add.at(table, (codes, labels), 1)
    faults, by_guessing = len(labels) - table.max(1).sum(), len(labels) - table.sum(0).max()
    return bool(faults <= min((1 - _COPY_AGREES) * len(labels), by_guessing / 10))


def _counts(numbers: Array, lines: Indices, people: Indices) -> bool:
    """Whole numbers that only go one way down the file, or up by one within each person."""
    if (numbers % 1 != 0).any() or len(numbers) < 10:
        return False
    steps = np.diff(numbers[np.argsort(lines, kind="stable")])
    is_shuffled = len(set(numbers)) == len(numbers) > 0.9 * np.ptp(numbers)
    within = np.diff(numbers)[np.diff(people) == 0]
    by_person = len(within) >= len(numbers) / 2 and (within == 1).mean() > 0.8
    return bool((steps > 0).all() or (steps < 0).all() or is_shuffled or by_person)
