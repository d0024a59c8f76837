"""An experiment's numbers: which columns are measures, normalised, and averaged by person."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from event_reports.grid import fold, listing
from event_reports.records import Record, Source
from hra.errors import HraError
from hra.evidence.data import SCENARIOS, column_for, name_key, same_spelling
from hra.evidence.inputs import is_numeric
from hra.experiments.joining import PARTICIPANTS, names_in, people_in, read_experiment
from hra.files import PathLike

MOST_MEASURES = 1000
_COUNTERS = ("id", "index", "no", "number", "row", "column1", "unnamed0", "seed")


class Design(Record):
    """How a table is read. `person` and `scenario` are columns, by default found by their headings.

    `baseline` is a scenario, or the word that marks the columns of a baseline, as in
    pupil_baseline.
    `normalise` scales each measure from 0 to 1 within each scenario.
    """

    group: str | None = None
    person: str | None = None
    scenario: str | None = None
    columns: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    baseline: str | None = None
    normalise: bool = False
    sheets: str | None = None
    encoding: str | None = None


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
        own = means.index.to_frame(index=False).assign(scenario="")
        return replace(
            self, keys=own, values=means.reset_index(drop=True), notes=(*self.notes, note)
        )

    def write(self, path: PathLike, *inputs: PathLike) -> Path:
        from hra.report.exports import write_rows

        keys = self.keys.loc[:, (self.keys != "").any()]
        whole = pd.concat(
            [keys.assign(simulated="yes") if self.is_simulated else keys, self.values], axis=1
        )
        rows = whole.astype(object).where(whole.notna(), None).to_numpy().tolist()
        return write_rows(path, "Measures", list(whole.columns), rows, inputs)


def read_measures(path: PathLike, design: Design | None = None) -> Measures:
    own = design or Design()
    data = read_experiment(path, own.sheets, own.encoding, own.person, own.scenario, own.group)
    group = data.require(own.group, "Check --group.") if own.group else data.find("group")
    person = column_for(data, own.person, [p for p in PARTICIPANTS if fold(p) != fold(group or "")])
    scenario = column_for(data, own.scenario, SCENARIOS)
    if data.find(group or "") == person:
        person = None
    if own.normalise and group and group == scenario:
        raise HraError(
            f"Normalising within each {group} would remove the differences between them. Name "
            "another column with --scenario, or do not normalise."
        )
    notes = list(data.notes)
    keys = pd.DataFrame(
        {
            "person": people_in(data, person, notes),
            "scenario": names_in(data, scenario),
            "group": same_spelling(data.cells[group]) if group else "",
        }
    )
    others = [name for name in data.columns if name not in (group, person, scenario)]
    numeric = [n for n in others if is_numeric(data.cells[n]) and fold(n) not in _COUNTERS]
    columns = list(dict.fromkeys(map(data.require, own.columns))) or numeric
    if not 0 < len(columns) <= MOST_MEASURES:
        raise HraError(
            f"{data.origin} has {len(columns):,} columns of numbers, not 1 to {MOST_MEASURES:,}. "
            f"{' '.join(data.notes)}"
        )
    labels = [
        name for name in others if name not in numeric and name not in keys and name not in columns
    ]
    keys = keys.join(pd.DataFrame({name: data.cells[name] for name in labels}, keys.index))
    if not own.columns and (rest := [name for name in others if name not in numeric]):
        notes.append(f"No measures, as they do not hold plain numbers: {listing(rest)}.")
    values = pd.DataFrame({name: data.measures(name) for name in columns})
    if own.baseline:
        keys, values = _by_baseline(keys, values, own.baseline, notes)
    if own.normalise:
        within = values.groupby(keys["scenario"])
        low = within.transform("min")
        values = (values - low) / (within.transform("max") - low).replace(0, np.nan)
        notes.append(
            "Each measure runs from 0 to 1 within each scenario, or is empty if it is constant "
            "there."
        )
    return Measures(keys, values, data.sources[0], data.is_simulated, tuple(notes))


def _by_baseline(
    keys: pd.DataFrame, values: pd.DataFrame, baseline: str, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As ratios. Nothing can be divided by a baseline of 0 or less."""
    is_base = keys["scenario"].map(name_key) == name_key(baseline)
    if is_base.any():
        bases = (
            values[is_base]
            .groupby(keys["person"])
            .mean()
            .reindex(keys["person"])
            .reset_index(drop=True)
        )
        notes.append(f"Each measure is divided by the same person's in {baseline}.")
        ratios = values / bases.where(bases > 0)
        return keys[~is_base].reset_index(drop=True), ratios[~is_base].reset_index(drop=True)
    parts = {name: re.split(r"[\W_]+", name.casefold().strip()) for name in values.columns}
    found = {
        tuple(p[:-1]): name for name, p in parts.items() if p[-1] == baseline.casefold() and p[:-1]
    }
    if not found:
        raise HraError(f"No scenario is called {baseline}, and no column ends in that word.")
    divided = {
        n: found[tuple(p[:-1])] for n, p in parts.items() if found.get(tuple(p[:-1]), n) != n
    }
    notes.append(f"Divided by their baseline columns: {listing(divided, 4)}.")
    scaled = {
        name: values[name] / values[base].where(values[base] > 0) for name, base in divided.items()
    }
    return keys, values.assign(**scaled).drop(columns=list(found.values()))
