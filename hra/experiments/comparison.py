"""Groups compared on every measure of an experiment."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import listing
from hra.base.public import public
from hra.base.validation import validated
from hra.evidence.data import is_blank, value_key
from hra.experiments.design import Design, TableSource
from hra.experiments.joining import read_experiment
from hra.experiments.measures import measures_in, stated_columns
from hra.experiments.results import GroupComparison, Link, Measure
from hra.experiments.statistics import difference_test, tested_rows
from hra.experiments.units import crew_column, units_of
from hra.ratings.statistics import holm
from networks.model import Array

MOST_GROUPS = 12
LINKED_FROM, _FEWEST_PAIRS = 0.4, 8


@public
def compare_groups(table: TableLike, group: str, **design: Any) -> GroupComparison:
    """`design` takes the fields of `hra.Design`.

    >>> shifts = ["day"] * 3 + ["night"] * 3
    >>> table = pd.DataFrame({"shift": shifts, "seconds": [9, 11, 13, 12, 15, 18]})
    >>> hra.compare_groups(table, "shift").measures["seconds"].difference
    4.0
    """
    stated = validated(Design, design | {"group": group})
    data = read_experiment(table, stated)
    columns = stated_columns(data, stated)
    crew = crew_column(data, stated, columns)
    table_measures = measures_in(data, stated, columns, crew)
    names, notes = _groups(set(table_measures.keys["group"]), stated), list(table_measures.notes)
    if lost := int((table_measures.keys["group"] == "").sum()):
        notes.append(f"{lost:,} row(s) name no group, and are left out.")
    keys = table_measures.keys[table_measures.keys["group"].isin(names)]
    crew, units = units_of(data, stated, columns, crew, keys)
    values = _by_unit(table_measures.values.loc[keys.index], keys, units, crew, stated, notes)
    unit_of, group_of = (values.index.get_level_values(level) for level in (0, 1))
    shared = unit_of[unit_of.duplicated()].nunique()
    if shared:
        notes.append(
            f"{shared:,} of {unit_of.nunique():,} ids stand in several groups, "
            "and the tests take each for one person or crew. "
            "If the ids only start again in each group, give --independent."
        )
    elif stated.paired:
        raise HraError(
            "Nobody is in several groups, so nothing can be paired. "
            "Name the column of participants with `person`, or leave out `paired`."
        )
    measures = _measures(values, names)
    notes += _omissions(measures)
    return GroupComparison(
        source=TableSource(**vars(table_measures.source)),
        design=stated,
        simulated=table_measures.is_simulated,
        groups={name: int((group_of == name).sum()) for name in names},
        paired=bool(shared),
        measures=measures,
        correlations=_links(values.groupby(level=0).mean()),
        notes=tuple(notes),
        unit=crew or columns.person,
    )


def _groups(labels: set[str], design: Design) -> list[str]:
    known = {value_key(name): name for name in sorted(labels - {""})}
    if lacking := [name for name in design.groups if value_key(name) not in known]:
        raise HraError(f"There is no group {lacking[0]}. There are {listing(known.values())}.")
    names = list(dict.fromkeys(known[value_key(name)] for name in design.groups or known.values()))
    if not design.groups and (unclear := list(filter(is_blank, names))):
        raise HraError(
            f"In {design.group}, {unclear[0]} may be a group or stand for none. "
            f"Name those to compare with `groups`, from {listing(names)}."
        )
    if not 2 <= len(names) <= MOST_GROUPS:
        raise HraError(
            f"{design.group} has {len(names):,} group(s): {listing(names, 6)}. "
            f"A comparison takes 2 to {MOST_GROUPS}."
        )
    return names


def _by_unit(
    values: pd.DataFrame,
    keys: pd.DataFrame,
    units: "pd.Series[str]",
    crew: str | None,
    design: Design,
    notes: list[str],
) -> pd.DataFrame:
    """One row for each person or crew in each group, with those two as its index."""
    if design.paired is False:
        units = keys["group"] + "\n" + units
    people = values.groupby([units.rename("unit"), keys["group"], keys["person"]]).mean()
    if len(people) < len(values):
        notes.append(f"Each person's rows are averaged: {len(values):,} rows make {len(people):,}.")
    means = people.groupby(level=[0, 1]).mean()
    if crew:
        notes.append(
            f"Each {crew} counts once, as the mean of its people: "
            f"{len(people):,} make {len(means):,}. "
            "If each person was measured alone, name their column with --unit."
        )
    return means


def _measures(values: pd.DataFrame, names: list[str]) -> dict[str, Measure]:
    rows, units = pd.factorize(values.index.get_level_values(0))
    columns = pd.Index(names).get_indexer(values.index.get_level_values(1))
    measures = {}
    for name in values:
        matrix = np.full((len(units), len(names)), np.nan)
        matrix[rows, columns] = values[name]
        measures[str(name)] = _measure(matrix, names)
    tested = {name: measure.p for name, measure in measures.items() if measure.p is not None}
    for name, adjusted in holm(tested).items():
        measures[name] = measures[name].model_copy(update={"p_adjusted": adjusted})
    return measures


def _measure(matrix: Array, names: list[str]) -> Measure:
    tested = tested_rows(matrix)
    groups = {name: values[~np.isnan(values)] for name, values in zip(names, tested.T, strict=True)}
    means = {name: float(values.mean()) for name, values in groups.items() if len(values)}
    known = matrix[~np.isnan(matrix)]
    low, span = (known.min(), np.ptp(known)) if len(known) else (0, 0)
    outcome = vars(difference_test(tested))
    return Measure(
        means=means,
        counts={name: len(values) for name, values in groups.items()},
        shares={name: (mean - low) / span for name, mean in means.items() if span},
        incomplete=int((~np.isnan(matrix)).any(1).sum()) - len(tested),
        **(outcome if len(names) == 2 else {k: outcome[k] for k in ("test", "p", "untested")}),
    )


def _omissions(measures: dict[str, Measure]) -> list[str]:
    notes = []
    if counts := [f"{m.incomplete:,} in {name}" for name, m in measures.items() if m.incomplete]:
        notes.append(
            f"Left out of the test and the means, as they lack a value in some group: "
            f"{listing(counts)}."
        )
    if partly := [n for n, m in measures.items() if m.p is not None and min(m.counts.values()) < 2]:
        notes.append(
            f"In {listing(partly)}, a group with fewer than two values is no part of the test."
        )
    return notes


def _links(values: pd.DataFrame) -> tuple[Link, ...]:
    """Pearson's r over all groups, each pair on the people who have both."""
    r, known = values.corr(min_periods=_FEWEST_PAIRS).to_numpy(), values.notna().to_numpy(float)
    counts, names = known.T @ known, list(values.columns)
    links = (
        Link(first=names[i], second=names[j], r=r[i, j], count=int(counts[i, j]))
        for i, j in combinations(range(len(names)), 2)
        if abs(r[i, j]) >= LINKED_FROM
    )
    return tuple(sorted(links, key=lambda link: -abs(link.r)))
