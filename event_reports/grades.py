"""Many ratings as one table of small numbers, without their quotations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from event_reports.consensus import FAILURE, Decision, Value, is_open, value_of_record
from event_reports.records import FAILURES, Grade, Rating

Codes = NDArray[np.uint8]

# A value's code is its place here, so that of an item that is not rated is 0.
VALUES: tuple[Value | None, ...] = (None, *get_args(Grade), *FAILURES)
CODES = {value: code for code, value in enumerate(VALUES)}
_BITS = (1 << np.arange(len(VALUES))).astype(np.uint16)


def row_of(rating: Rating, factors: Sequence[str]) -> bytes:
    """The codes of its grades and of its tag, and then whether it is synthetic."""
    grades = (mark.grade if (mark := rating.marks.get(factor)) else None for factor in factors)
    return bytes([*map(CODES.__getitem__, grades), CODES[rating.failure], rating.synthetic])


def decoded(codes: Codes, numbers: Mapping[Any, float], otherwise: float = np.nan) -> NDArray[Any]:
    """Each value as its number."""
    return np.array([numbers.get(value, otherwise) for value in VALUES])[codes]


@dataclass(frozen=True, eq=False)
class Grades:
    """One rater's. `rows` has a row for each of the `events`, as `row_of` makes it."""

    events: Sequence[str]
    factors: Sequence[str]
    rows: Codes

    @classmethod
    def of_rows(cls, events: Sequence[str], factors: Sequence[str], rows: bytes) -> "Grades":
        codes = np.frombuffer(rows, np.uint8).reshape(len(events), len(factors) + 2)
        return cls(events, factors, codes.copy())

    @classmethod
    def of(cls, ratings: Mapping[str, Rating], factors: Sequence[str]) -> "Grades":
        rows = b"".join(row_of(rating, factors) for rating in ratings.values())
        return cls.of_rows(list(ratings), factors, rows)

    @property
    def items(self) -> Codes:
        """The factors' columns, and then the tag's."""
        return self.rows[:, :-1]

    @property
    def marks(self) -> Codes:
        return self.rows[:, :-2]

    @property
    def tags(self) -> Codes:
        return self.rows[:, -2]

    @property
    def synthetic(self) -> Codes:
        return self.rows[:, -1]

    def take(self, rows: Sequence[int]) -> "Grades":
        return Grades([self.events[row] for row in rows], self.factors, self.rows[list(rows)])

    def where(self, wanted: ArrayLike) -> "Grades":
        return self.take(np.flatnonzero(wanted).tolist())

    def marked(self) -> "Grades":
        """Of the events that have a mark for any factor."""
        return self.where(self.marks.any(axis=1))


def pooled(
    panel: Mapping[str, Grades], given: Grades, decisions: Mapping[str, Mapping[str, Decision]]
) -> tuple[Grades, NDArray[np.bool_]]:
    """The consensus, and which of its `items` are open disagreements.

    All have the same events. `given` is a consensus that was reached elsewhere.
    """
    result = Grades(given.events, given.factors, np.zeros_like(given.rows))
    said = np.zeros(given.items.shape, np.uint16)
    for grades in panel.values():
        said |= _BITS[grades.items]
        result.synthetic[:] |= grades.synthetic
    # Bit 0 stands for a rater who is silent.
    result.synthetic[:] |= given.synthetic & (said <= 1).all(axis=1)

    # Without a decision it matters only which values were said, and few such cases occur.
    cases = said.astype(np.intp) * len(VALUES) + given.items
    counts = np.bincount(cases.ravel())
    codes, opens = np.zeros(len(counts), np.uint8), np.zeros(len(counts), bool)
    for case in np.flatnonzero(counts).tolist():
        bits, code = divmod(case, len(VALUES))
        values = {str(v): v for bit, v in enumerate(VALUES) if v is not None and bits >> bit & 1}
        codes[case] = CODES[value_of_record(values, None, VALUES[code])]
        opens[case] = is_open(values, None)
    result.items[:], are_open = codes[cases], opens[cases]

    columns = {item: column for column, item in enumerate((*given.factors, FAILURE))}
    for row, event in enumerate(given.events if decisions else ()):
        for item, decision in decisions.get(event, {}).items():
            if item in columns:
                cell = row, columns[item]
                of_each = ((rater, VALUES[grades.rows[cell]]) for rater, grades in panel.items())
                values = {rater: value for rater, value in of_each if value is not None}
                result.rows[cell] = CODES[
                    value_of_record(values, decision, VALUES[given.rows[cell]])
                ]
                are_open[cell] = is_open(values, decision)
    return result, are_open
