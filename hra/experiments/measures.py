"""An experiment's numbers: which columns are measures, and whose they are."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.base.files import PathLike, TableLike
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.results import Shown
from hra.evidence.data import Data, name_key, plainest_spellings
from hra.evidence.inputs import is_numeric
from hra.experiments.arguments import TablePath
from hra.experiments.design import Design
from hra.experiments.joining import read_experiment
from hra.experiments.people import names_in, people_in
from hra.experiments.sheets import KeyColumns, key_columns
from hra.tables.frames import as_path
from hra.tables.id_columns import like_ids, numbers_the_rows
from hra.tables.layout import as_option, in_column
from hra.tables.writing import write_rows
from networks.model import Array

MOST_MEASURES = 1000
_ID_HEADINGS = ("id", "index", "no", "nr", "number", "row", "column1", "unnamed0", "seed")


@dataclass(frozen=True)
class Measures(Shown):
    """`keys` has the columns person, scenario and group, empty where unknown, and any of text."""

    keys: pd.DataFrame
    values: pd.DataFrame
    source: Source
    is_simulated: bool
    notes: tuple[str, ...]

    def by_person(self) -> "Measures":
        """Several rows of one person are not independent, so they are averaged."""
        keys = [self.keys["person"], self.keys["group"]]
        if not self.keys.duplicated(["person", "group"]).any():
            return self
        means = self.values.groupby(keys, sort=False).mean()
        note = f"Each person's rows are averaged: {len(self.keys):,} rows make {len(means):,}."
        people = means.index.to_frame(index=False).assign(scenario="")
        values = means.reset_index(drop=True)
        return replace(self, keys=people, values=values, notes=(*self.notes, note))

    def write(self, path: PathLike, *inputs: PathLike, replace: bool = False) -> Path:
        keys = self.keys.loc[:, (self.keys != "").any()]
        keys = keys.assign(simulated="yes") if self.is_simulated else keys
        whole = pd.concat([keys, self.values], axis=1)
        rows = whole.astype(object).where(whole.notna(), None).to_numpy().tolist()
        return write_rows(path, "Measures", list(whole.columns), rows, inputs, replace)


@public
def read_measures(path: TableLike, design: Design | None = None) -> Measures:
    """An experiment's table, or its sheets joined, with a column for each measure.

    >>> table = pd.DataFrame({"participant": ["a", "b", "c"], "seconds": [41.5, 38.0, 52.5]})
    >>> hra.read_measures(table).frame()["seconds"].tolist()
    [41.5, 38.0, 52.5]
    """
    design = design or Design()
    data = read_experiment(path, design)
    measures = measures_in(data, design, stated_columns(data, design))
    keys, values = (frame.reset_index(drop=True) for frame in (measures.keys, measures.values))
    return replace(measures, keys=keys, values=values)


def write_joined(
    table: TablePath,
    output: Annotated[Path, Ask(help="A .csv or .xlsx file.")],
    average: Annotated[bool, Ask(help="One row for each participant.")] = False,
    design: Design | None = None,
) -> list[str]:
    """It returns what was done, and then the notes."""
    measures = read_measures(table, design)
    measures = measures.by_person() if average else measures
    rows, columns = measures.values.shape
    done = f"Wrote {measures.write(output, as_path(table))}: {rows:,} rows of {columns:,} measures."
    return [done, *measures.notes]


def stated_columns(data: Data, design: Design) -> KeyColumns:
    """It refuses a column that the design names and the table lacks."""
    for name in ("group", "person", "scenario", "unit"):
        if column := getattr(design, name):
            data.require(column, f"Check `{name}`.")
    return key_columns(data, design)


def keys_in(data: Data, design: Design, columns: KeyColumns, notes: list[str]) -> pd.DataFrame:
    scenarios = names_in(data, columns.scenario)
    people = people_in(data, columns.person, scenarios, design, notes)
    # NA may be a group, so only an empty cell has none.
    spelling = plainest_spellings(cells := data.text_or_blanks(columns.group))
    groups = [spelling[cell] for cell in cells]
    return pd.DataFrame({"person": people, "scenario": scenarios, "group": groups})


def measures_in(
    data: Data, design: Design, columns: KeyColumns, crew: str | None = None
) -> Measures:
    """Each row has its position in `data` as its index."""
    notes = list(data.notes)
    keys = keys_in(data, design, columns, notes)
    skipped = list(map(data.require, design.skip_columns))
    others = [name for name in data.columns if name not in (*columns, crew, *skipped)]
    numeric = [name for name in others if is_numeric(data.cells[name])]
    chosen = list(dict.fromkeys(map(data.require, design.columns)))
    if not chosen:
        chosen = _without_ids(data, numeric, notes)
        if text := [name for name in others if name not in numeric]:
            notes.append(f"No measures, as they do not hold plain numbers: {listing(text)}.")
    if not 0 < len(chosen) <= MOST_MEASURES:
        raise HraError(
            f"{data.origin} has {len(chosen):,} columns of numbers, not 1 to {MOST_MEASURES:,}. "
            f"{' '.join(data.notes)}"
        )
    labels = [name for name in others if name not in (*numeric, *keys, *chosen)]
    keys = keys.join(pd.DataFrame({name: data.cells[name] for name in labels}, keys.index))
    for name in chosen:
        data.refuse_merged(name)
    values = pd.DataFrame({name: data.measures(name) for name in chosen})
    if design.baseline:
        keys, values = _by_baseline(keys, values, design, notes)
    if design.normalise:
        values = _normalised(keys, values, notes)
    return Measures(keys, values, data.sources[0], data.is_simulated, tuple(notes))


def _is_dense_or_long(values: Array) -> bool:
    """As ids are. That a column is in order says little, since results are often sorted."""
    return bool(np.ptp(values) < 2 * len(np.unique(values)) or values.min() >= 10_000)


def _without_ids(data: Data, numeric: list[str], notes: list[str]) -> list[str]:
    """A column that counts the rows is no measure. One that may hold other ids is asked about."""
    counters = []
    for name in numeric if len(numeric) > 1 else ():
        cells, is_headed = data.cells[name], fold(name) in _ID_HEADINGS
        if data.layout.is_measure(name) or not all(map(str.isdecimal, cells)):
            continue
        values = data.numbers(name)
        if numbers_the_rows(values) or (is_headed and (np.diff(values) == 1).all()):
            counters.append(name)
        elif is_headed or (_is_dense_or_long(values) and like_ids({name: values})):
            raise HraError(
                f"{data.origin}: {name} may hold ids, and no measure. "
                f"Give {as_option('--person', [name])} if it names the participants, "
                f"{as_option('--skip-columns', [name])} to leave it out, "
                f"or {data.layout.declaring_real([in_column(name, 'all')])} if it is a measure."
            )
    if counters:
        notes.append(
            f"No measures, as they count the rows: {listing(counters)}. --columns takes them."
        )
    return [name for name in numeric if name not in counters]


def _by_baseline(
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


def _normalised(keys: pd.DataFrame, values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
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
