"""What counts once in a test: a person, or a crew."""

import shlex
from typing import NoReturn

import pandas as pd

from hra.base.errors import HraError
from hra.base.names import fold
from hra.evidence.data import Data, column_for
from hra.evidence.inputs import is_numeric
from hra.experiments.design import Design
from hra.experiments.people import hidden_crews, hidden_people, names_in, refuse_restarted_ids
from hra.experiments.sheets import CREWS, KeyColumns


def crew_column(data: Data, design: Design, columns: KeyColumns) -> str | None:
    column = column_for(data, design.unit, CREWS)
    if design.unit and column == columns.group:
        raise HraError(f"{column} holds the groups, so it cannot be the `unit` as well.")
    return None if column in columns else column


def refuse_hidden_people(
    data: Data, design: Design, columns: KeyColumns, keys: pd.DataFrame, others: list[str]
) -> None:
    """Where each row would count as another person, one of the `others` may say that it is not."""
    is_by_row = not columns.person or (fold(columns.person) == "id" and keys["person"].is_unique)
    if design.person or design.unit or design.paired is False or not is_by_row:
        return
    if column := hidden_people(data, others, keys):
        raise HraError(
            f"{data.origin}: "
            f"the values of {column} repeat as ids do, so the rows may not be independent. "
            f"Give --person {shlex.quote(column)} if it names people or crews, "
            "or --independent if each row is another person."
        )


def units_of(
    data: Data, design: Design, columns: KeyColumns, keys: pd.DataFrame
) -> tuple[str | None, "pd.Series[str]"]:
    """The column of crews, if they are what counts, and each row's person or crew."""
    crew = crew_column(data, design, columns)
    stated = list(map(data.require, design.columns))
    others = [name for name in data.columns if name not in (*columns, *stated)]
    if not stated and len(numeric := [n for n in others if is_numeric(data.cells[n])]) == 1:
        others.remove(numeric[0])
    refuse_hidden_people(data, design, columns, keys, others)
    may_have_crews = columns.person and not design.unit and not crew
    if may_have_crews and (column := hidden_crews(data, others, keys)):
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
        refuse_restarted_ids(units, keys["group"], crew or columns.person or "")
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
