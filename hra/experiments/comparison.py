"""Groups compared on every measure of an experiment."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from event_reports.grid import listing
from event_reports.records import Record, Source
from event_reports.shares import holm
from hra.errors import HraError
from hra.evidence.data import value_key
from hra.experiments.measures import Design, Measures, read_measures
from hra.experiments.statistics import hedges_g, welch_anova, welch_difference
from hra.files import PathLike
from hra.validation import validated
from networks.model import Array

MOST_GROUPS, ALPHA = 12, 0.05
LINKED_FROM, _FEWEST_PAIRS = 0.4, 8


class Measure(Record):
    """`difference` and Hedges' `g` are of the second group less the first, where there are two.

    `shares` place each mean between the measure's least and greatest value. Without a test,
    `untested` says why.
    """

    means: dict[str, float]
    counts: dict[str, int]
    shares: dict[str, float]
    difference: float | None = None
    difference_interval: tuple[float, float] | None = None
    g: float | None = None
    g_interval: tuple[float, float] | None = None
    p: float | None = None
    p_adjusted: float | None = None
    untested: str = ""

    @property
    def is_supported(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


class Link(Record):
    first: str
    second: str
    r: float
    count: int


class GroupComparison(Record):
    """`groups` has the number of people in each. It is `paired` if all were in both of two."""

    source: Source
    design: Design
    simulated: bool
    groups: dict[str, int]
    paired: bool
    measures: dict[str, Measure]
    correlations: tuple[Link, ...]
    notes: tuple[str, ...]

    @property
    def supported(self) -> list[str]:
        return [name for name, each in self.measures.items() if each.is_supported]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json") | {"supported": self.supported}


def compare_groups(table: PathLike, group: str, **design: Any) -> GroupComparison:
    """`design` takes the fields of `hra.Design`."""
    own = validated(Design, design | {"group": group})
    found = read_measures(table, own).by_person()
    names, notes = _groups(found, own), list(found.notes)
    if lost := int((found.keys["group"] == "").sum()):
        notes.append(f"{lost:,} row(s) name no group, and are left out.")
    keys = found.keys[found.keys["group"].isin(names)]
    values, repeats = found.values.loc[keys.index], keys["person"].duplicated(keep=False)
    paired = len(names) == 2 and bool(repeats.all())
    if paired:
        notes.append(
            "The same names stand in both groups. Welch's test takes them for different people; if "
            "they are the same, its p is too large wherever their two results go together."
        )
    elif repeats.any():
        notes.append(
            f"{listing(dict.fromkeys(keys['person'][repeats]), 5)} stand in several groups, and "
            "count as different people."
        )
    measures = {str(name): _measure(values[name], keys["group"], names) for name in values}
    if partly := [n for n, m in measures.items() if m.p is not None and min(m.counts.values()) < 2]:
        notes.append(
            f"In {listing(partly)}, a group with fewer than two values is no part of the test."
        )
    tested = {name: each.p for name, each in measures.items() if each.p is not None}
    for name, adjusted in holm(tested).items():
        measures[name] = measures[name].model_copy(update={"p_adjusted": adjusted})
    return GroupComparison(
        source=found.source,
        design=own,
        simulated=found.is_simulated,
        groups={name: int((keys["group"] == name).sum()) for name in names},
        paired=paired,
        measures=measures,
        correlations=_links(values),
        notes=tuple(notes),
    )


def _groups(found: Measures, design: Design) -> list[str]:
    known = {value_key(name): name for name in sorted(set(found.keys["group"]) - {""})}
    if lacking := [name for name in design.groups if value_key(name) not in known]:
        raise HraError(f"There is no group {lacking[0]}. There are {listing(known.values())}.")
    names = list(dict.fromkeys(known[value_key(name)] for name in design.groups or known.values()))
    if not 2 <= len(names) <= MOST_GROUPS:
        raise HraError(
            f"{design.group} has {len(names):,} group(s): {listing(names, 6)}. A comparison takes "
            f"2 to {MOST_GROUPS}."
        )
    return names


def _measure(values: "pd.Series[float]", groups: "pd.Series[str]", names: list[str]) -> Measure:
    every: dict[str, Array] = {
        name: np.array(values[groups == name].dropna(), float) for name in names
    }
    means = {name: float(own.mean()) for name, own in every.items() if len(own)}
    low, span = values.min(), values.max() - values.min()
    found: dict[str, Any] = {
        "means": means,
        "counts": {name: len(own) for name, own in every.items()},
        "shares": {name: (mean - low) / span for name, mean in means.items() if span},
    }
    usable = [own for own in every.values() if len(own) > 1]
    varies = [bool(np.ptp(own) > 1e-12 * np.abs(own).max()) for own in usable]
    if len(usable) < 2:
        return Measure(**found, untested="fewer than two groups have two values")
    if not (any(varies) if len(usable) == 2 else all(varies)):
        return Measure(**found, untested="it does not vary within a group")
    if len(usable) > 2:
        return Measure(**found, p=welch_anova(usable))
    found["p"], interval = welch_difference(*usable)
    if len(names) == 2:
        found["g"], found["g_interval"] = hedges_g(*usable)
        found |= {
            "difference": usable[1].mean() - usable[0].mean(),
            "difference_interval": interval,
        }
    return Measure(**found)


def _links(values: pd.DataFrame) -> tuple[Link, ...]:
    """Pearson's r over all groups, each pair on the people who have both."""
    r, known = values.corr(min_periods=_FEWEST_PAIRS).to_numpy(), values.notna().to_numpy(float)
    counts, names = known.T @ known, list(values.columns)
    links = (
        Link(first=names[i], second=names[j], r=r[i, j], count=int(counts[i, j]))
        for i, j in combinations(range(len(names)), 2)
        if abs(r[i, j]) >= LINKED_FROM
    )
    return tuple(sorted(links, key=lambda each: -abs(each.r)))
