"""What counts once in a test: a person, or a crew."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NoReturn

import pandas as pd
from pandas.api.types import is_numeric_dtype

from hra.base.errors import HraError
from hra.base.names import fold
from hra.base.numbers import to_number
from hra.evidence.data import Data, column_for, is_blank, label_key
from hra.evidence.inputs import is_numeric
from hra.experiments.design import Design
from hra.experiments.labels import is_plain
from hra.experiments.people import names_in
from hra.experiments.sheets import CREWS, KeyColumns

_MANY = 5


def crew_column(data: Data, design: Design, columns: KeyColumns) -> str | None:
    column = column_for(data, design.unit, CREWS)
    if design.unit and column == columns.group:
        raise HraError(f"{column} holds the groups, so it cannot be the `unit` as well.")
    return None if column in columns else column


def refuse_hidden_people(
    data: Data, design: Design, columns: KeyColumns, keys: pd.DataFrame, others: list[str]
) -> None:
    """Where each row would count as another person, one of the `others` may say that it is not.

    `keys` has each row's person, scenario and group, and the index of its row in `data`.
    """
    is_by_row = not columns.person or (fold(columns.person) == "id" and keys["person"].is_unique)
    if design.person or design.unit or design.paired is False or not is_by_row:
        return
    for column in others:
        labels = _labels(data, column, keys)
        if labels is not None and (_is_nested(labels) or _is_crossed(labels)):
            raise HraError(
                f"{data.origin}: "
                f"the values of {column} repeat as ids do, so the rows may not be independent. "
                f"Give --person {shlex.quote(column)} if it names people or crews, "
                "or --independent if each row is another person."
            )


def units_of(
    data: Data, design: Design, columns: KeyColumns, crew: str | None, keys: pd.DataFrame
) -> tuple[str | None, "pd.Series[str]"]:
    """The column of crews, if they are what counts, and each row's person or crew."""
    stated = list(map(data.require, design.columns))
    others = [name for name in data.columns if name not in (*columns, *stated)]
    if not stated and len(numeric := [n for n in others if is_numeric(data.cells[n])]) == 1:
        others.remove(numeric[0])
    refuse_hidden_people(data, design, columns, keys, others)
    may_have_crews = columns.person and not design.unit and not crew
    for column in others if may_have_crews else ():
        if (labels := _labels(data, column, keys)) is not None:
            people = labels.drop_duplicates(["person", "group", "label"])
            if not people.duplicated(["person", "group"]).any() and _is_nested(people):
                _ask_unit(f"{column} puts the people of each group together", column, columns)
    crews = pd.Series(names_in(data, crew))[keys.index]
    if crew and (design.unit or _count_as_crews(crew, crews, keys, design, columns)):
        if (crews == "").any():
            raise HraError(
                f"{data.place(crews.index[crews == ''][0])}: {crew} is empty. Fill it in."
            )
        units = crews
    else:
        crew, units = None, keys["person"]
    if design.paired is None:
        _refuse_restarted_ids(units, keys["group"], crew or columns.person or "")
    return crew, units


def _count_as_crews(
    column: str, crews: "pd.Series[str]", keys: pd.DataFrame, design: Design, columns: KeyColumns
) -> bool:
    """They do where whole crews are put into groups. Where a crew is in several, it asks."""
    members = keys[["person", "group"]].assign(crew=crews)[crews != ""].drop_duplicates()
    if not columns.person or not members.duplicated(["crew", "group"]).any():
        return False
    placed = members.drop_duplicates(["crew", "group"])
    if placed.value_counts("group").min() < 2:
        _ask_unit(f"A group has only one {column}, which cannot be tested", column, columns)
    if placed["crew"].duplicated().any() and design.paired is not False:
        _ask_unit(f"{column} puts people together", column, columns)
    return True


def _ask_unit(cause: str, crew: str, columns: KeyColumns) -> NoReturn:
    raise HraError(
        f"{cause}. People who were measured together are not independent. "
        f"Give --unit {shlex.quote(crew)} to count each of those once, "
        f"or --unit {shlex.quote(columns.person or '')} if each person was measured alone."
    )


def _refuse_restarted_ids(people: Iterable[str], groups: Iterable[str], column: str) -> None:
    """Ids that count from 1 in groups of different sizes may just number each group's people."""
    numbers: dict[str, set[float | None]] = defaultdict(set)
    for person, group in zip(people, groups, strict=True):
        numbers[group].add(to_number(person))
    count_from_one = all(ids == set(range(1, len(ids) + 1)) for ids in numbers.values())
    if count_from_one and len({len(ids) for ids in numbers.values()}) > 1:
        raise HraError(
            f"{column} counts from 1 in each group, and the groups differ in size. "
            "Give --independent if the groups hold different people, "
            "or --paired if a number is the same person in all."
        )


def _labels(data: Data, column: str, keys: pd.DataFrame) -> pd.DataFrame | None:
    """The rows with their labels, which are whole numbers or text, if most rows have one."""
    cells = data.cells[column][keys.index]
    counts = Counter(cells)
    filled = [cell for cell in counts if not is_blank(cell)]
    filled_rows = sum(counts[cell] for cell in filled)
    if not 2 < len(filled) < len(cells) or 5 * filled_rows < 4 * len(cells):
        return None
    known: dict[str, str | int]
    if is_numeric(cells):
        if not all(map(str.isdecimal, filled)) or max(map(len, filled)) > 15:
            return None
        known = {cell: int(cell) for cell in filled}
    else:
        known = {cell: label_key(cell) for cell in filled}
    labels = pd.Series(cells, keys.index).map(known)
    return keys[["person", "scenario", "group"]].assign(label=labels).dropna(subset="label")


def _is_nested(rows: pd.DataFrame) -> bool:
    """Each label stays in one group, each group has several, and most labels repeat."""
    sizes, labels = rows["label"].value_counts(), rows.drop_duplicates(["label", "group"])
    per_group = labels["group"].value_counts()
    if len(labels) > len(sizes) or len(per_group) < 2 or per_group.min() < 2:
        return False
    if not is_numeric_dtype(rows["label"]):
        return bool(2 * (sizes > 1).sum() > len(sizes))
    # Measures repeat too, but hardly have two of these three marks.
    is_counted = sizes.index.max() - sizes.index.min() + 1 == len(sizes)
    is_in_blocks = (rows["label"].diff() != 0).sum() == len(sizes)
    is_even = sizes.min() == sizes.max()
    return bool(sizes.min() > 1 and sum([is_counted, is_in_blocks, is_even]) > 1)


def _is_crossed(rows: pd.DataFrame) -> bool:
    """Labels come back in other groups or scenarios, and are too many or too even for grades."""
    sizes = rows["label"].value_counts()
    per_occasion = rows.value_counts(["label", "group", "scenario"])
    is_once, is_even = per_occasion.max() == 1, per_occasion.min() == per_occasion.max()
    repeating = int((sizes > 1).sum())
    if is_numeric_dtype(rows["label"]):
        is_whole = rows.groupby("group")["label"].nunique().max() == len(sizes)
        are_ids = (sizes.index > 0).all() and len(sizes) >= _MANY
        is_many = len(sizes) >= _MANY - 1 if is_once else are_ids
        return bool(is_even and is_whole and is_many and 4 * repeating >= 3 * len(sizes))
    have_digits = all(any(map(str.isdigit, label)) for label in sizes.index)
    if not have_digits and all(map(is_plain, sizes.index)):
        return False
    if is_once:
        return repeating > 1
    return 2 * repeating > len(sizes) and (len(sizes) >= _MANY or have_digits or bool(is_even))
