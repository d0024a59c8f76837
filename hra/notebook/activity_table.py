"""Reads a list of test, maintenance and calibration activities."""

import re
from string import ascii_uppercase
from typing import get_args

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.numbers import doubtful_numbers, to_number
from hra.base.records import Source
from hra.base.validation import validated
from hra.notebook.kinds import Activity, ActivityKind
from hra.tables.grid import Grid, HeadedGrid

_HEADINGS = {
    "id": ("id", "activityid", "activity"),
    "description": ("description", "title"),
    "kind": ("kind", "type", "activitytype"),
    "trains": ("trains", "train", "trainsaffected"),
    "every": ("every", "doneevery", "interval", "frequency", "activityinterval"),
    "tested_every": ("testedevery", "testinterval"),
    "check": ("check", "checks"),
}
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_UNITS = {
    "h": "hour",
    "hr": "hour",
    "d": "day",
    "wk": "week",
    "mo": "month",
    "y": "year",
    "yr": "year",
}
_PERIODS = {
    "daily": "1 day", "weekly": "1 week", "monthly": "1 month", "quarterly": "3 months",
    "yearly": "1 year", "annual": "1 year", "annually": "1 year",
}  # fmt: skip
_KINDS = {"surveillance": "test", "testing": "test", "surveillancetest": "test"}
_UNIT_IN_HEADING = re.compile(r"(?:in)?(hour|day|week|month|year)s?$")
_NO_CHECK = ("", "no", "none", "n", "na", "false", "0")
_MOST_TRAINS = 100


def find_header(grid: Grid) -> int | None:
    return grid.find(
        lambda cells: all({*_HEADINGS[k]} & {*map(fold, cells)} for k in ("id", "kind"))
    )


def read_activities(grid: Grid, source: Source, notes: list[str]) -> dict[str, Activity]:
    if (index := find_header(grid)) is None:
        raise HraError(
            f"{grid.origin} is no list of activities. Head its columns id, description, kind and "
            "trains, and any others as you like."
        )
    table = HeadedGrid(grid, index)
    columns, units = _columns(table)
    if "trains" not in columns:
        raise HraError(f"{grid.origin} has no column trains. Say which each activity touches.")
    others = {i: name for i, name in enumerate(table.header) if i not in columns.values()}
    if len({*map(fold, others.values())}) < len(others):
        raise HraError(f"{grid.place(table.header_row)} has one heading twice. Keep one.")
    table.take_literally(columns["id"])
    activities: dict[str, Activity] = {}
    spelt: set[str] = set()
    for row in table.rows(allow_short=not grid.delimiter):
        cells = {key: row.cells[column] for key, column in columns.items()}
        with naming(grid.place(row)):
            if not fold(id_ := cells.pop("id")) or id_.casefold() in spelt:
                raise HraError(
                    f"{f'{id_} has a second row' if id_ else 'it has no id'}. Give each its own id."
                )
            facts = {name: row.cells[i] for i, name in others.items() if row.cells[i]}
            if "" in facts:
                raise HraError(f"it has {facts['']} under no heading. Give it one.")
            stated = {
                "description": cells.get("description", ""),
                "kind": _kind(cells["kind"]),
                "trains": _trains(cells["trains"]),
                "check": "" if fold(cells.get("check", "")) in _NO_CHECK else cells["check"],
            }
            days = {
                k: _days(cells.get(k, ""), units.get(k), grid) for k in ("every", "tested_every")
            }
            activities[id_] = validated(
                Activity, stated | days | {"facts": facts, "source": source}
            )
            spelt.add(id_.casefold())
    if not activities:
        raise HraError(f"{grid.origin} has headings but no activities. Add a row for each.")
    notes += table.notes
    return activities


def _columns(table: HeadedGrid) -> tuple[dict[str, int], dict[str, str]]:
    """Where each field stands, and the unit that its heading gives."""
    columns, units = {}, {}
    bare = [_UNIT_IN_HEADING.sub("", fold(heading)) for heading in table.header]
    for key, names in _HEADINGS.items():
        if name := next((name for name in names if name in bare), None):
            if bare.count(name) > 1:
                raise HraError(f"{table.grid.origin} has two columns for {key}. Keep one.")
            columns[key] = bare.index(name)
            if unit := _UNIT_IN_HEADING.search(fold(table.header[columns[key]])):
                units[key] = unit[1]
    return columns, units


def _kind(text: str) -> str:
    if (kind := _KINDS.get(fold(text), fold(text))) not in get_args(ActivityKind):
        raise HraError(
            f"its kind is {text or 'empty'}. Give one of: {listing(get_args(ActivityKind))}."
        )
    return kind


def _trains(text: str) -> tuple[str, ...]:
    """Their names, or their number. Whatever may hide several under one name is refused."""
    is_named = text.casefold().startswith("train")
    text = re.sub(r"(?i)\btrains?\b", "", text).strip()
    if not is_named and text.isdecimal() and 0 < int(text) <= _MOST_TRAINS:
        return tuple(str(number + 1) for number in range(int(text)))
    names = [name.strip() for name in re.split(r"(?i)[;,/&+\n]|\band\b", text) if name.strip()]
    for name in names:
        is_run = len(name) > 1 and name.upper() in ascii_uppercase
        is_vague = fold(name) in ("all", "both", "several", "multiple", "common", "each", "0")
        if is_run or is_vague or not name.isalnum():
            raise HraError(f"its trains are {text}. Name each, as in A; B, or give their number.")
    return tuple(dict.fromkeys(names))


def _days(text: str, unit_of_column: str | None, grid: Grid) -> float | None:
    if not fold(text) or fold(text) in ("none", "never", "na"):
        return None
    match = re.fullmatch(r"(.*?)\s*([^\W\d]*)", _PERIODS.get(fold(text), text).lower(), re.DOTALL)
    figure, word = match.groups() if match else ("", "")
    unit = word.removesuffix("s") or unit_of_column or ""
    number, days = to_number(figure), _DAYS.get(_UNITS.get(unit, unit))
    if not (number and days) or doubtful_numbers(grid.delimiter, [figure]):
        raise HraError(
            f"{text} is no interval. Give it with its unit, as in 92 days or 18 months, "
            "or put the unit in the heading."
        )
    return round(number * days, 6)
