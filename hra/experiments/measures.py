"""An experiment's numbers: which columns are measures, and whose they are."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.records import Source
from hra.evidence.data import Data, plainest_spellings
from hra.evidence.inputs import is_numeric
from hra.experiments.arguments import TablePath
from hra.experiments.design import Design
from hra.experiments.joining import read_experiment
from hra.experiments.people import names_in, people_in
from hra.experiments.scaling import by_baseline, normalised
from hra.experiments.sheets import KeyColumns, key_columns
from hra.tables.id_columns import like_ids, numbers_the_rows
from hra.tables.layout import as_option, in_column
from hra.tables.writing import write_rows
from networks.model import Array

MOST_MEASURES = 1000
_ID_HEADINGS = ("id", "index", "no", "nr", "number", "row", "column1", "unnamed0", "seed")


@dataclass(frozen=True)
class Measures:
    """`keys` has the columns person, scenario and group, which are empty where unknown, and any of
    text."""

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
        return replace(
            self, keys=people, values=means.reset_index(drop=True), notes=(*self.notes, note)
        )

    def write(self, path: PathLike, *inputs: PathLike, replace: bool = False) -> Path:
        keys = self.keys.loc[:, (self.keys != "").any()]
        whole = pd.concat(
            [keys.assign(simulated="yes") if self.is_simulated else keys, self.values], axis=1
        )
        rows = whole.astype(object).where(whole.notna(), None).to_numpy().tolist()
        return write_rows(path, "Measures", list(whole.columns), rows, inputs, replace)


def read_measures(path: PathLike, design: Design | None = None) -> Measures:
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
    done = f"Wrote {measures.write(output, table)}: {rows:,} rows of {columns:,} measures."
    return [done, *measures.notes]


def stated_columns(data: Data, design: Design) -> KeyColumns:
    """It refuses a column that the design names and the table lacks."""
    for name in ("group", "person", "scenario", "unit"):
        if column := getattr(design, name):
            data.require(column, f"Check `{name}`.")
    return key_columns(data, design)


def keys_in(data: Data, design: Design, columns: KeyColumns, notes: list[str]) -> pd.DataFrame:
    scenarios = names_in(data, columns.scenario)
    return pd.DataFrame(
        {
            "person": people_in(data, columns.person, scenarios, design, notes),
            "scenario": scenarios,
            "group": _groups_in(data, columns.group),
        }
    )


def _groups_in(data: Data, column: str | None) -> list[str]:
    """In their plainest spelling. NA may be a group, so only an empty cell has none."""
    cells = data.cells[column] if column else [""] * len(data)
    spelling = plainest_spellings(cells)
    return [spelling[cell] for cell in cells]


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
        keys, values = by_baseline(keys, values, design, notes)
    if design.normalise:
        values = normalised(keys, values, notes)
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
