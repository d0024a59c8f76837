"""Dates as people write them, to `2020-01-31`, `2020-01` or `2020`."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Literal

from event_reports.errors import ReportsError

DateOrder = Literal["dmy", "mdy", "ymd"]

_MONTHS = "january february march april may june july august september october november december"
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?))?[月日.]?|(\d\d)(\d\d)?)?")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")


class AmbiguousDateError(ReportsError):
    """It can be read in several orders."""


def read_dates(
    cells: Sequence[str],
    place: Callable[[int], str],
    order: DateOrder | None = None,
    century_from: int | None = None,
) -> list[str]:
    """One column. Day and month are told apart by the column as a whole, or else by `order`.

    Years of two digits lie in the hundred that begin with `century_from`.
    """
    texts = [_TIME.sub("", cell).casefold() for cell in cells]
    # Those who write points and those who write slashes seldom share an order.
    pointed = order or _order_of([text if "." in text else "" for text in texts], place)
    others = order or _order_of(["" if "." in text else text for text in texts], place)
    dates = []
    for index, text in enumerate(texts):
        try:
            parts = _parts(text, pointed if "." in text else others, century_from) if text else ()
            dates.append(_iso(*parts) if text else "")
        except _CenturyError:
            raise ReportsError(
                f"{place(index)}: {cells[index]!r} does not say its century. If no such year lies "
                f"before {date.today().year - 99}, give --century-from {date.today().year - 99}."
            ) from None
        except ValueError:
            raise ReportsError(
                f"{place(index)}: {cells[index]!r} is not a date that can be read. "
                "Write it as 2020-01-31 or 2020-01, or leave it empty."
            ) from None
    return dates


def _order_of(texts: Sequence[str], place: Callable[[int], str]) -> DateOrder:
    matches = [(i, match) for i, text in enumerate(texts) if (match := _YEAR_LAST.fullmatch(text))]
    if matches and all(_may_be_year_first(match) for _, match in matches):
        raise AmbiguousDateError(
            f"{place(matches[0][0])}: {matches[0][1][0]} can have its year first or last. "
            "Say which with --date-order ymd, dmy or mdy."
        )
    for _, match in matches:
        if max(int(match[1]), int(match[3])) > 12:
            return "dmy" if int(match[1]) > 12 else "mdy"
    for index, match in matches:
        if int(match[1]) != int(match[3]):
            raise AmbiguousDateError(
                f"{place(index)}: {match[0]} can be day first or month first. "
                "Say which with --date-order dmy or mdy."
            )
    return "dmy"


def _may_be_year_first(match: re.Match[str]) -> bool:
    try:
        day = datetime.strptime(f"{match[1]} {match[3]} {match[4]}", "%y %m %d")
    except ValueError:
        return False
    return day.year <= date.today().year


class _CenturyError(ValueError):
    pass


def full_year(digits: str, century_from: int | None = None) -> int:
    if century_from and len(digits) == 2:
        return century_from + (int(digits) - century_from) % 100
    year = int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year
    # 65 is hardly 2065, and 20-01-31 may have its year first.
    if len(digits) < 4 and year > date.today().year:
        raise _CenturyError(digits)
    return year


def _parts(text: str, order: DateOrder, century_from: int | None) -> tuple[int, ...]:
    if match := _YEAR_FIRST.fullmatch(text):
        return tuple(int(part) for part in match.groups() if part)
    if match := _MONTH_YEAR.fullmatch(text):
        return int(match[2]), int(match[1])
    if match := _YEAR_LAST.fullmatch(text):
        if order == "ymd":
            return full_year(match[1], century_from), int(match[3]), int(match[4])
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        return full_year(match[4], century_from), int(month), int(day)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _WEEKDAY.sub("", text))
    (word,) = re.findall(r"[^\W\d]+", text)
    (number,) = (i for i, name in enumerate(_MONTHS.split(), 1) if name.startswith(word))
    match re.findall(r"\d+", text):
        case [year] if len(year) == 4:
            return int(year), number
        case [year, day] if len(year) == 4:
            return int(year), number, int(day)
        case [day, year]:
            return full_year(year, century_from), number, int(day)
    raise ValueError(text)


def _iso(*parts: int) -> str:
    year, month, day = (*parts, 1, 1)[:3]
    if not 1900 <= year <= 2200:
        raise ValueError(year)
    return date(year, month, day).isoformat()[: 1 + 3 * len(parts)]
