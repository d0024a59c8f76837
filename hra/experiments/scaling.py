"""Measures as ratios to a baseline, or from 0 to 1 within each scenario."""

import re

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.data import name_key
from hra.experiments.design import Design


def by_baseline(
    keys: pd.DataFrame, values: pd.DataFrame, design: Design, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows keep their index. Nothing can be divided by a baseline of 0 or less."""
    baseline = design.baseline or ""
    is_base = keys["scenario"].map(name_key) == name_key(baseline)
    if is_base.any():
        bases = _scenario_bases(keys, values, is_base, design)
        keys, values = keys[~is_base], values[~is_base]
        if bases.isna().all(axis=None):
            raise HraError(
                f"Nobody has both a row of {baseline} and another. "
                "Name the column of participants with `person`."
            )
        notes.append(f"Each measure is divided by the same person's in {baseline}.")
    else:
        columns = _baseline_columns(list(values.columns), baseline)
        bases = pd.DataFrame({name: values[base] for name, base in columns.items()})
        values = values.drop(columns=list(set(columns.values())))
        notes.append(f"Divided by their baseline columns: {listing(columns, 4)}.")
    ratios = values[bases.columns] / bases.where(bases > 0)
    lost = (ratios.isna() & values[bases.columns].notna()).sum()
    if lost.any():
        counts = (f"{count:,} of {name}" for name, count in lost.items() if count)
        notes.append(f"Left out, as the baseline is missing or not above 0: {listing(counts)}.")
    values = values.copy()
    values[bases.columns] = ratios
    return keys, values


def _scenario_bases(
    keys: pd.DataFrame, values: pd.DataFrame, is_base: "pd.Series[bool]", design: Design
) -> pd.DataFrame:
    """For each other row: the person's baseline in that group, or else one of no group's."""
    rest = keys[~is_base]
    in_group = values[is_base].groupby([keys["person"], keys["group"]]).mean()
    wanted = pd.MultiIndex.from_frame(rest[["person", "group"]])
    bases = in_group.reindex(wanted).set_axis(rest.index)
    if design.paired is False:
        return bases
    is_common = is_base & ~keys["group"].isin({*rest["group"]} - {""})
    common = values[is_common].groupby(keys["person"]).mean()
    return bases.fillna(common.reindex(rest["person"]).set_axis(rest.index))


def _baseline_columns(columns: list[str], word: str) -> dict[str, str]:
    """pupil_baseline is the baseline of pupil and of pupil_alarm."""
    words = {name: tuple(re.findall(r"[^\W_]+", name.casefold())) for name in columns}
    bases = {w[:-1]: name for name, w in words.items() if w[1:] and w[-1] == word.casefold()}
    if not bases:
        raise HraError(f"No scenario is called {word}, and no column ends in that word.")
    divided = {
        name: base
        for name, heading in words.items()
        if name not in bases.values() and (base := bases.get(heading) or bases.get(heading[:-1]))
    }
    if not divided:
        raise HraError(
            f"No measure is headed like {listing(bases.values(), 3)}, so none would be divided. "
            f"Head them as pupil_alarm and pupil_{word}."
        )
    return divided


def normalised(keys: pd.DataFrame, values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    groups = keys.loc[keys["group"] != "", ["scenario", "group"]].drop_duplicates()
    if groups["group"].nunique() > 1 and (groups.value_counts("scenario") == 1).all():
        raise HraError(
            "Each scenario has only one group, "
            "so normalising within scenarios would remove the differences between the groups. "
            "Name another column with `scenario`, or do not normalise."
        )
    within = values.groupby(keys["scenario"])
    low = within.transform("min")
    notes.append(
        "Each measure runs from 0 to 1 within each scenario, or is empty if it is constant there."
    )
    return (values - low) / (within.transform("max") - low).replace(0, np.nan)
