"""Saaty's scale from 1/9 to 9, in figures and in words."""

import math
import re
from functools import lru_cache

from hra.base.errors import HraError
from hra.base.numbers import to_number

# From "the first matters extremely more" to "the second does".
SCALE = (*map(float, range(9, 0, -1)), *(1 / k for k in range(2, 10)))

WORDS = {
    2: "slightly",
    3: "moderately",
    4: "moderately to strongly",
    5: "strongly",
    6: "strongly to very strongly",
    7: "very strongly",
    8: "very strongly to extremely",
    9: "extremely",
}
_LIKE_A_DATE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d\d?[-/.]\d\d?[-/.]\d+|\d\d?[-. ]+[^\W\d]{3,}\.?|[^\W\d]{3}-\d\d?"
)


def read_ratio(value: str | float) -> float:
    """`3`, `1/3`, or a rounded reciprocal such as `0.33` or `0.14`."""
    text = str(value).strip().removeprefix("=").removeprefix("'")
    if _LIKE_A_DATE.fullmatch(text):
        raise HraError(
            f"{text} is a date: a spreadsheet turns a typed 1/3 into one. Type =1/3 or 0.33."
        )
    parts = [to_number(part.strip()) for part in re.split("[/:⁄]", text)]
    numbers = [part for part in parts if part and part > 0]
    ratio = math.nan
    if len(numbers) == len(parts) == 2:
        ratio = numbers[0] / numbers[1]
    elif len(numbers) == len(parts) == 1:
        ratio = _unrounded(numbers[0])
    if not 1 / 9 <= ratio <= 9:
        raise HraError(f"{text} is not a comparison. Give 1 to 9, or 1/2 to 1/9 for the reverse.")
    return ratio


@lru_cache(maxsize=1024)
def _unrounded(number: float) -> float:
    """1/k, if the number is that rounded or cut to two decimals or more."""
    for k in range(3, 10):
        for digits in range(2, 17):
            cut = math.floor(10**digits / k)
            if number in (cut / 10**digits, math.floor(10**digits / k + 0.5) / 10**digits):
                return 1 / k
    return number


def ratio_text(ratio: float) -> str:
    return f"{ratio:.3g}" if ratio >= 1 else f"1/{1 / ratio:.3g}"


def in_words(first: str, second: str, ratio: float) -> str:
    if ratio < 1:
        first, second, ratio = second, first, 1 / ratio
    if round(ratio) == 1:
        return f"{first} and {second} matter equally"
    return f"{first} matters {WORDS[min(round(ratio), 9)]} more than {second}"
