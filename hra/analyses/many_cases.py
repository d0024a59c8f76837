"""Evidence for many cases at once."""

from collections.abc import Mapping, Set, Sized
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.model.findings import Finding, Names, combine
from networks.model import Array, Instance


def read_cases(
    names: Names, evidence: Mapping[str, Any]
) -> tuple[dict[Instance, Array], tuple[Finding, ...], "pd.Index[Any]"]:
    """Likelihoods (cases × states), the findings that all cases share, and the cases' labels."""
    arrays: dict[Instance, Array] = {}
    lengths = {
        name: len(value)
        for name, value in evidence.items()
        if isinstance(value, Sized) and not isinstance(value, str)
    }
    if len(set(lengths.values())) != 1:
        counts = ", ".join(f"{name} has {count}" for name, count in lengths.items())
        raise HraError(f"Give every node the same number of cases: {counts or 'none has any'}.")
    indexes = [v.index for v in evidence.values() if isinstance(v, pd.Series | pd.DataFrame)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise HraError(
            "The inputs label their cases differently. Give them one index, or pass arrays."
        )
    for name in lengths:
        instance = names.instance(name)
        if instance.node in names.model.decisions:
            raise HraError(f"{instance} is a decision. Give one option for all cases of a call.")
        combine(arrays, instance, _column(names, instance, evidence[name]))
    shared = names.findings({k: v for k, v in evidence.items() if k not in lengths})
    return arrays, shared, indexes[0] if indexes else pd.RangeIndex(max(lengths.values()))


def _column(names: Names, instance: Instance, value: Any) -> Array:
    if isinstance(value, Mapping | Set):
        raise HraError(f"{instance}: give a list with a state or a likelihood for each case.")
    if isinstance(value, pd.DataFrame):
        order = names.label_order(instance, list(value.columns))
        return names.checked(instance, value, dimensions=2)[:, order]
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return names.checked(instance, value, dimensions=2)
    count = len(names.states(instance))
    # One row for each state, and a last that says nothing.
    hard = np.vstack([np.eye(count), np.ones(count)])
    cases = value.tolist() if hasattr(value, "tolist") else value
    with suppress(TypeError, HraError):
        seen = {
            case: count if pd.isna(case) else names.state(instance, case) for case in set(cases)
        }
        return hard.take(np.fromiter(map(seen.__getitem__, cases), np.intp, len(cases)), axis=0)
    rows = np.ones((len(value), count))
    for row, case in enumerate(value):
        try:
            if np.iterable(case) and not isinstance(case, str):
                rows[row] = names.likelihood(instance, case)
            elif not pd.isna(case):
                rows[row] = hard[names.state(instance, case)]
        except HraError as error:
            raise HraError(f"Row {row} (counted from 0): {error}") from None
    return rows
