"""The attributes of IDHEAS-ECA's performance-influencing factors, and their values."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.methods.second_hand import TableValue, shipped_rows

Mode = Literal["detection", "understanding", "decision", "action", "interteam"]
MODES: tuple[Mode, ...] = get_args(Mode)
# The level of an attribute that has no levels, and of one that is not there.
PRESENT, ABSENT = "yes", "none"
_ABSENT_WORDS = (ABSENT, "no", "0", "absent")
_BASE_TABLES = ("B-1", "B-2", "B-3")
_FOOTNOTE = "Its last digit may be a footnote's mark."
_PLACEHOLDER = "The report is said to give 1.1 and 1.2 as placeholders."
_OVERLAP = "The bands of its levels overlap."


@dataclass(frozen=True)
class Entry:
    """An attribute at one level, for one failure mode. A base one is a probability."""

    label: str
    table: str
    is_base: bool
    tabled: TableValue


@cache
def entries() -> dict[str, dict[Mode, dict[str, Entry]]]:
    """By code, failure mode and level."""
    table: dict[str, dict[Mode, dict[str, Entry]]] = {}
    for row in shipped_rows(__package__, "attributes.csv"):
        code, level, is_base = row["code"], row["level"], row["table"] in _BASE_TABLES
        place = f"NUREG-2256, table {row['table']}, {code}{f' level {level}' if level else ''}"
        for mode in filter(row.get, MODES):
            key, value = f"idheas_eca/{code}{f'.{level}' if level else ''}/{mode}", float(row[mode])
            least, most = (0, 1) if is_base else (1, 1e3)
            tabled = TableValue(key, value, f"{place}, {mode}", least, most, _doubt(code, value))
            by_level = table.setdefault(code, {}).setdefault(mode, {})
            by_level[level or PRESENT] = Entry(row["label"], row["table"], is_base, tabled)
    return table


def _doubt(code: str, value: float) -> str:
    if code in ("HSI10", "MF9", "MF10"):
        return _FOOTNOTE
    if code in ("C1", "C11"):
        return _OVERLAP
    return _PLACEHOLDER if value in (1.1, 1.2) else ""


def usual_base(mode: Mode) -> TableValue:
    """Where no base factor raises it."""
    value = 1e-4 if mode in ("detection", "action") else 1e-3
    return TableValue(f"idheas_eca/lowest/{mode}", value, f"NUREG-2256, lowest HEP of {mode}")


def code_named(text: str) -> str:
    codes = {code.casefold(): code for code in entries()}
    if (code := codes.get(text.strip().casefold())) is None:
        raise HraError(f"there is no attribute {text}. {choices(text, entries())}")
    return code


def entry_of(code: str, mode: Mode, level: str) -> Entry | None:
    """None is an attribute that is absent."""
    if (levels := entries()[code].get(mode)) is None:
        raise HraError(f"{code} does not apply to {mode}. It is for {listing(entries()[code])}.")
    if level.casefold() in _ABSENT_WORDS:
        return None
    if entry := levels.get(level.casefold() or PRESENT):
        return entry
    if PRESENT in levels:
        raise HraError(f"{code} has no levels. Leave its level out, or give {PRESENT} or {ABSENT}.")
    stated = f"has no level {level}" if level else "needs its level"
    raise HraError(f"{code} {stated}. Choose from: {listing(levels)}.")
