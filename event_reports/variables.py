"""Ratings or any table, turned into the numbers that a factor analysis reads."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from event_reports.correlation import (
    Array,
    correlate,
    is_positive_definite,
    variables_to_drop,
    varies,
)
from event_reports.errors import ReportsError
from event_reports.grades import CODES, Codes, decoded
from event_reports.names import listing
from event_reports.records import ADVERSE, Grade

Coding = Literal["grades", "adverse", "zero"]

JOINT_GRADES_NEEDED = 30
CODINGS: dict[Coding, str] = {
    "grades": "grades 1 to 5, with not mentioned as missing",
    "adverse": "adverse (grade 1 or 2, or a source's code) against not",
    "zero": "grades 1 to 5 with not mentioned as 0, which ranks it below very poor",
}
NUMBERS: dict[Coding, dict[Grade, float]] = {
    "grades": {1: 1, 2: 2, 3: 3, 4: 4, 5: 5},
    "adverse": {ADVERSE: 1, 0: 0, 1: 1, 2: 1, 3: 0, 4: 0, 5: 0},
    "zero": {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 5},
}

_MOST_STAND_INS = 20_000_000


@dataclass(frozen=True)
class Variables:
    """Cases × variables, NaN where missing. `coding` is None for plain numbers.

    Where only a correlation matrix is known, the cases are `stand_ins` that have it exactly.
    """

    names: tuple[str, ...]
    values: Array
    coding: Coding | None = None
    reason: str = ""
    notes: tuple[str, ...] = ()
    case_ids: tuple[str, ...] = ()
    stand_ins: bool = False


def with_correlations(names: tuple[str, ...], matrix: Array, cases: int) -> Variables:
    """All that an analysis takes from cases follows from these and their number, but for the
    descriptives and the scores."""
    if not len(names) < cases <= _MOST_STAND_INS // len(names):
        raise ReportsError(
            f"A matrix of {len(names)} variables is of {len(names) + 1} to "
            f"{_MOST_STAND_INS // len(names):,} cases. Correct `cases`."
        )
    if dropped := variables_to_drop(matrix):
        kept = ",".join(name for i, name in enumerate(names) if i not in dropped)
        remedy = (
            "" if re.search(r'["$`\\!]', kept) else f' To leave that out, give --columns "{kept}".'
        )
        raise ReportsError(
            "The correlation matrix is not positive definite, so no cases could have it. "
            f"That lies in {listing(names[i] for i in dropped)}.{remedy}"
        )
    # Cosines of whole periods have a mean of 0, equal variances and no correlation.
    waves = np.cos(np.pi * np.outer(np.arange(cases) + 0.5, np.arange(1, len(names) + 1)) / cases)
    values = waves / waves.std(axis=0, ddof=1) @ np.linalg.cholesky(matrix).T
    return Variables(names, values, stand_ins=True)


def code_ratings(
    ratings: Sequence[Mapping[str, Grade]], factors: Sequence[str], coding: Coding | None
) -> Variables:
    codes = [[CODES[marks.get(factor)] for factor in factors] for marks in ratings]
    return code_grades(np.array(codes, np.uint8).reshape(-1, len(factors)), factors, coding)


def code_grades(codes: Codes, factors: Sequence[str], coding: Coding | None) -> Variables:
    def coded(how: Coding) -> Array:
        return decoded(codes, NUMBERS[how])

    ungraded = (codes == CODES[ADVERSE]).any()
    if coding is None:
        obstacle = "some ratings are adverse without a grade" if ungraded else ""
        obstacle = obstacle or _obstacle_to_grades(coded("grades"), coded("adverse"), factors)
        coding = "adverse" if obstacle else "grades"
        reason = obstacle or f"every pair has {JOINT_GRADES_NEEDED} joint grades or more"
    elif coding not in CODINGS:
        raise ReportsError(f"There is no coding {coding}. Choose grades, adverse or zero.")
    elif ungraded and coding != "adverse":
        raise ReportsError(
            f"Some ratings are adverse without a grade, which the coding {coding} cannot hold. "
            "Use --coding adverse."
        )
    else:
        reason = "it was asked for"
    return Variables(tuple(factors), coded(coding), coding, reason)


def _obstacle_to_grades(grades: Array, adverse: Array, factors: Sequence[str]) -> str:
    used = varies(grades) | varies(adverse)
    names = list(compress(factors, used))
    if len(names) < 2:
        return "fewer than two factors vary"
    matrix, counts = correlate(grades[:, used])
    apart = counts + np.diag(np.full(len(names), len(grades)))
    if apart.min() < JOINT_GRADES_NEEDED:
        a, b = np.unravel_index(apart.argmin(), apart.shape)
        return (
            f"{names[a]} and {names[b]} are both graded in only {counts[a, b]} reports, "
            f"and grades need {JOINT_GRADES_NEEDED} for every pair"
        )
    varying = varies(grades[:, used])
    if not is_positive_definite(matrix[np.ix_(varying, varying)]):
        return "the pairwise correlations of the grades are not positive definite"
    return ""
