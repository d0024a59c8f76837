"""The missing values of a factor analysis, treated in the three ways that SPSS offers."""

from dataclasses import replace
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from event_reports.correlation import Array, correlate
from event_reports.errors import ReportsError
from event_reports.variables import Variables

Gaps = Literal["pairwise", "listwise", "mean"]

FEWEST_CASES = 3


class Treated(NamedTuple):
    """`data` has only what was observed, and `values` are what is correlated."""

    data: Variables
    values: Array
    cells_filled: int = 0
    cases_dropped: int = 0


def complete_cases(values: Array) -> Array:
    return values[~np.isnan(values).any(axis=1)]


def with_means(values: Array) -> Array:
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def without_incomplete_cases(data: Variables) -> Variables:
    is_complete = np.asarray(~np.isnan(data.values).any(axis=1))
    kept, cases = int(is_complete.sum()), len(is_complete)
    if kept < FEWEST_CASES:
        raise ReportsError(
            f"Only {kept} of the {cases:,} cases have every variable. "
            "Choose fewer variables with --columns. "
            "To fill each missing value with its variable's mean, give --gaps mean."
        )
    note = (
        f"Listwise deletion, as asked: {cases - kept:,} of {cases:,} cases lack a value and are "
        f"dropped. The result is of the other {kept:,}."
    )
    return replace(
        data,
        values=data.values[is_complete],
        case_ids=tuple(compress(data.case_ids, is_complete)),
        notes=(*data.notes, note),
    )


def filled_with_means(data: Variables) -> Treated:
    missing = np.isnan(data.values).sum(axis=0)
    filled, cells, cases = int(missing.sum()), data.values.size, len(data.values)
    note = (
        f"Mean substitution, as asked: {filled:,} of {cells:,} cells ({filled / cells:.1%}) "
        "are missing and are filled with their variable's mean."
    )
    if filled:
        note += (
            f" The most are in {data.names[missing.argmax()]}: {missing.max():,} of {cases:,}. "
            "Filling tends to weaken correlations, and the tests count a filled cell as observed: "
            f"they take N as {cases:,}, though some pairs share only "
            f"{correlate(data.values)[1].min():,} cases. "
            "The descriptives and alpha use no filled cell."
        )
    return Treated(replace(data, notes=(*data.notes, note)), with_means(data.values), filled)
