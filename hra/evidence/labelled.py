"""From a labelled table or recordings to the cases that a generator learns from."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.evidence.cases import cases_of
from hra.evidence.data import PLACES, Data, name_key, runs_of, same_spelling, texts
from hra.evidence.inputs import Input, encode, inputs_of, is_numeric, why_unusable
from hra.evidence.protocol import Cases, Generator, Regressor, SettingValues, Training
from hra.tables.id_columns import like_ids
from hra.tables.layout import as_option, in_column
from networks.model import Array

MOST_CLASSES, FEWEST_PEOPLE, MOST_INPUTS = 20, 3, 1000
# The inputs, their values, and why each other one is left out.
_Chosen = tuple[list[Input], Array, dict[str, str]]


@dataclass(frozen=True)
class Labelled:
    training: Training
    inputs: tuple[Input, ...]
    person: str
    left_out: dict[str, str]
    notes: list[str]


def labelled(
    generator: Generator,
    parts: Sequence[Data],
    target: str,
    person: str,
    ignore: Sequence[str],
    settings: SettingValues,
    origin: str,
) -> Labelled:
    if isinstance(generator, Regressor):
        parts = [generator.with_target(part, target) for part in parts]
    target = parts[0].require(target, "Name the column of labels with `target`.")
    person = parts[0].require(person, "Name the column of people with `person`.")
    if target == person:
        raise HraError("The target and the person are one column. Name two.")
    runs = []
    for part in parts:
        # A recording of one person stays whole, though only some of it says whose it is.
        runs += runs_of(part, person if len(set(part.text(person)) - {""}) > 1 else None)
    run_cases = cases_of(generator, runs, settings, origin)
    rows = run_cases.cases.rows
    outputs = generator.outputs(rows, target, settings) if isinstance(generator, Regressor) else []
    who = texts(list(map(name_key, rows.text(person))))
    if outputs:
        labels: NDArray[Any] = np.column_stack(list(map(rows.measures, outputs)))
        known = ~np.isnan(labels).any(1)
    else:
        both = same_spelling(np.concatenate([rows.text(target), run_cases.first.text(target)]))
        labels, at_first = np.split(both, 2)
        known = (labels != "") & (labels == at_first)
    known &= who != ""
    # What is said of each file, with its hash, is said once.
    notes = list(dict.fromkeys(re.sub(r" \(SHA-256 \w+\)", "", note) for note in rows.notes))
    if unknown := (~known).sum():
        notes.append(f"{unknown:,} case(s) have no person or no one label, and are left out.")
    if not known.any():
        raise HraError(f"No case of {origin} has both a person and a label in {target}.")
    cases, labels = run_cases.cases.take(known), labels[known]
    people = np.unique(who[known], return_inverse=True)[1]
    classes = tuple(outputs or _classes(labels, target))
    codes = labels if outputs else np.array([classes.index(label) for label in labels])
    training = Training(cases, codes, classes, people, target, settings, 0, bool)
    if run_cases.is_windowed:
        inputs, values, left_out = _from_features(cases, ignore)
    else:
        inputs, values, left_out = _from_columns(generator, training, parts, person, ignore)
    if not 0 < len(inputs) <= MOST_INPUTS:
        why = listing((f"{name} {reason}" for name, reason in left_out.items()), 6)
        raise HraError(
            f"{origin} has {len(inputs):,} inputs to learn from, not 1 to {MOST_INPUTS:,}. {why}"
        )
    whole = np.asarray(~np.isnan(values).any(1))
    if lacking := (~whole).sum():
        gaps = Counter({i.column: n for i, n in zip(inputs, np.isnan(values).sum(0), strict=True)})
        worst = listing((name for name, n in gaps.most_common(3) if n), 3)
        notes.append(f"{lacking:,} case(s) lack a value, most often of {worst}, and are left out.")
    cases = replace(cases, names=tuple(input_.name for input_ in inputs), values=values)
    training = replace(training, cases=cases).take(whole)
    _check(training, notes)
    ends = zip(inputs, values[whole].min(0).tolist(), values[whole].max(0).tolist(), strict=True)
    ranged = tuple(i if i.category else Input(column=i.column, low=a, high=b) for i, a, b in ends)
    return Labelled(training, ranged, person, left_out, notes)


def _from_features(cases: Cases, ignore: Sequence[str]) -> _Chosen:
    if unknown := [name for name in ignore if name not in cases.names]:
        known = listing(cases.names, 20)
        raise HraError(f"There is no feature {unknown[0]} to ignore. There are {known}.")
    left_out = dict.fromkeys(ignore, "is ignored")
    is_empty = [np.isnan(feature).all() for feature in cases.values.T]
    left_out |= dict.fromkeys(compress(cases.names, is_empty), "has no values")
    inputs = [Input(column=name) for name in cases.names if name not in left_out]
    return inputs, cases.values[:, [name not in left_out for name in cases.names]], left_out


def _from_columns(
    generator: Generator,
    training: Training,
    parts: Sequence[Data],
    person: str,
    ignore: Sequence[str],
) -> _Chosen:
    rows, target = training.cases.rows, training.target
    outputs = training.classes if isinstance(generator, Regressor) else ()
    left_out = {rows.require(name, "Check `ignore`."): "is ignored" for name in ignore}
    clocks = rows.bookkeeping - {*PLACES, target, person, *left_out}
    left_out |= dict.fromkeys(sorted(clocks), "is a clock")
    for part in parts:
        _refuse_false_clocks(part, person, [*ignore, target])
    columns = [c for c in rows.columns if c not in (target, person, *left_out, *outputs)]
    if stated := training.settings.get("column"):
        named = {rows.require(name.strip()) for name in stated.split(",")}
        columns = [column for column in columns if column in named]
    for column in columns:
        if isinstance(generator, Regressor) and generator.repeats_outputs(column):
            left_out[column] = "copies the label"
        elif column == "slice" and not rows.layout.is_measure(column):
            left_out[column] = "numbers the slices"
        elif reason := why_unusable(rows, column, training.labels, training.people):
            left_out[column] = reason
    columns = [column for column in columns if column not in left_out]
    numeric = {column: rows.measures(column) for column in columns if is_numeric(rows.text(column))}
    if not stated:
        _refuse_ids(rows, numeric, ignore)
    inputs = list(inputs_of(rows, columns))
    return inputs, encode(rows, inputs), left_out


def _refuse_false_clocks(part: Data, person: str, unused: Sequence[str]) -> None:
    """A column headed "time" or "seconds" may as well be how long a task took."""
    people = texts(list(map(name_key, part.text(person))))
    for column in {*part.guessed_clocks} - set(map(part.find, unused)):
        times = part.loose_numbers(column)
        # The rows of a clock may be shuffled, but then its readings recur or are evenly spaced.
        gaps = np.diff(np.unique(times))
        is_even = len(gaps) > 0 and np.isclose(gaps, np.median(gaps)).mean() > 0.8
        order = np.argsort(people, kind="stable")
        steps = np.diff(times[order])[people[order][1:] == people[order][:-1]]
        steps = steps if len(steps) >= len(times) / 2 else np.diff(times)
        if not is_even and min((steps > 0).sum(), (steps < 0).sum()) > len(steps) / 4:
            raise HraError(
                f"{part.origin}: {column} is headed as a clock, but goes up and down. "
                "If it is a measure to learn from, give --time none. "
                f"If it is a clock, give --time {column}."
            )


def _refuse_ids(rows: Data, numeric: Mapping[str, Array], ignore: Sequence[str]) -> None:
    order = np.argsort(rows.lines, kind="stable")
    alike = like_ids({name: values[order] for name, values in numeric.items()})
    if ids := [name for name in alike if not rows.layout.is_measure(name)]:
        raise HraError(
            f"{rows.origin}: {listing(ids)} may hold ids, and not measures. "
            f"To leave out ids, give {as_option('--ignore', [*ignore, *ids])}. To learn from them, "
            f"give {rows.layout.declaring_real(in_column(name, 'all') for name in ids)}."
        )


def _classes(labels: NDArray[Any], target: str) -> list[str]:
    names = sorted(set(labels), key=lambda name: (to_number(name) or 0, name.casefold()))
    if not 2 <= len(names) <= MOST_CLASSES:
        raise HraError(
            f"{target} has {len(names):,} different label(s): {listing(names, 5)}. "
            f"A classifier needs 2 to {MOST_CLASSES}."
        )
    return names


def _check(training: Training, notes: list[str]) -> None:
    gaps = " ".join(notes)
    if (count := len(set(training.people))) < FEWEST_PEOPLE:
        raise HraError(
            f"The cases are of {count} people, and holding people out needs {FEWEST_PEOPLE} or "
            f"more. Check `person`. {gaps}".strip()
        )
    if training.labels.ndim > 1:
        if not training.labels.std(0).all():
            raise HraError(f"A column that is to be predicted does not vary. {gaps}".strip())
        return
    for index, name in enumerate(training.classes):
        if not len(rows := np.flatnonzero(training.labels == index)):
            raise HraError(f"No whole case of the class {name} is left. {gaps}")
        if len(rows) == 1:
            raise HraError(
                f"{training.cases.rows.place(rows[0])} alone has the label {name}. "
                "Correct it, or empty the cell."
            )
        if len(set(training.people[rows])) == 1:
            notes.append(
                f"Only one person has the class {name}, so it is never recognised when held out."
            )
    if count < 10:
        notes.append(f"With only {count} people, the intervals are themselves rough.")
