"""Numbers in text cells, with either decimal mark."""

import math
import re
from collections.abc import Iterable

from hra.base.errors import HraError

MISSING = frozenset({"", ".", "na", "n/a", "nan", "#n/a", "#null!"})

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Both marks, or a mark that is never decimal, leave no doubt.
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+"
    r"|([\xa0\u202f'’])\d{3}(?:\2\d{3})*(?:[.,]\d+)?)"
)


def to_number(cell: str) -> float | None:
    """A point or a comma is the decimal mark. Anything but a finite number gives None."""
    text = cell.replace("−", "-")
    if not _NUMBER.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            return None
        text = text.replace(grouped[1] or grouped[2], "")
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def number_in(text: str) -> float:
    if (number := to_number(text.strip())) is None:
        raise HraError(f"{text} is not a number. Type one, such as 0.5.")
    return number


def whole_number_in(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise HraError(f"{text} is not a whole number. Type one, such as 3.") from None


def is_doubtful_count(cell: str) -> bool:
    """A count has no decimals, so 1.000 may as well be a thousand, whatever the separator."""
    return bool(_LIKE_THOUSANDS.fullmatch(cell))


def doubtful_numbers(delimiter: str, cells: Iterable[str]) -> set[str]:
    """Cells such as 1,234, where the table does not settle whether the mark is decimal."""
    distinct = set(cells)
    unclear = {c for c in distinct if c[-4:-3] in (".", ",") and _LIKE_THOUSANDS.fullmatch(c)}
    decimal = {
        mark
        for mark in (".," if unclear else ())
        if any(mark in c and c not in unclear and to_number(c) is not None for c in distinct)
    }
    if not decimal and delimiter != ";":
        decimal = {"."}
    return {cell for cell in unclear if {cell[-4]} != decimal}


def printed_number(text: str) -> tuple[float, float]:
    """A cell's number and the unit of its last digit, or NaN for both."""
    text = text.removesuffix("%").rstrip()
    if (number := to_number(text)) is None or abs(number) > 1e100:
        return math.nan, math.nan
    digits, _, power = text.casefold().replace(",", ".").partition("e")
    exponent = float(power or 0) - len(digits.partition(".")[2])
    return number, max(10.0 ** min(max(exponent, -50), 100), abs(number) * 1e-9)
