"""Numbers and labels as text, the same in every place that shows them."""

import math
import re
from collections.abc import Sequence
from unicodedata import east_asian_width

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Rounded(str):
    """A number as it is shown. A workbook gets its `value`, in full."""

    value: float


def rounded(value: float, text: str) -> str:
    shown = Rounded(text)
    shown.value = float(value)
    return shown


def formatted(value: float, spec: str) -> str:
    return rounded(value, format(value, spec))


def probability(value: float) -> str:
    """Small values in scientific notation. Only a value that is 0 or 1 shows as that."""
    if value == 0 or value >= 1 - 1e-15:
        return formatted(value, ".0f")
    if value < 0.001:
        return formatted(value, ".2e")
    digits = max(4, 2 - math.floor(math.log10(value)), 1 - math.floor(math.log10(1 - value)))
    return formatted(value, f".{digits}f")


def scientific(value: float | None) -> str:
    """An HEP, as a PSA writes it. Only a value that is 0 or 1 shows as that."""
    if value is None:
        return "–"
    return probability(value) if value == 0 or 0.999 < value <= 1 else formatted(value, ".2e")


def rough(value: float) -> str:
    """Two digits, which is all that an HEP's spread supports. Nearly 1 never shows as 1."""
    return probability(value) if value == 0 or 0.95 <= value <= 1 else formatted(value, ".1e")


def rough_share(value: float) -> str:
    if 0 < value < 0.005 or 0.995 <= value < 1 - 1e-12:
        return rounded(value, "<1%" if value < 0.5 else ">99%")
    return percent(value, 0)


def in_a_row(texts: Sequence[str]) -> str:
    """As "a, b and c"."""
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def fixed(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None:
        return "–"
    # Adding 0 turns −0 into 0.
    return rounded(value, f"{round(value, digits) + 0.0:{sign}.{digits}f}")


def percent(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else formatted(value, f".{digits}%")


def relative_change(before: float, after: float, digits: int = 4) -> str:
    rise = 0.0 if math.isclose(before, after, rel_tol=1e-13) else after / before - 1
    return rounded(rise, f"{100 * rise:+,.{digits}g}%")


def interval(low: float | None, high: float | None, digits: int = 2) -> str:
    return "–" if low is None else f"{fixed(low, digits)} to {fixed(high, digits)}"


def p_value(value: float | None) -> str:
    return "–" if value is None else rounded(value, "<0.001" if value < 0.001 else f"{value:.3f}")


def counted(number: int, noun: str, plural: str = "") -> str:
    """As "1 report" and "2 reports". With a `plural`, as "1 entry has" and "2 entries have"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def brief(value: float) -> str:
    """For a chart's labels: two or three digits."""
    if 0.00995 <= value <= 0.99:
        return f"{value:.2f}" if value >= 0.0995 else f"{value:.3f}"
    return f"{value:.1e}" if 0 < value < 0.01 else probability(value)


def amount(value: float, scale: float = 0.0) -> str:
    """A utility, to seven digits. What is only rounding beside `scale` shows as 0."""
    return "0" if abs(value) <= 1e-12 * abs(scale) else formatted(value, ".7g")


def given(findings: Sequence[object]) -> str:
    if len(findings) > 4:
        return counted(len(findings), "finding")
    return "; ".join(map(str, findings)) or "no evidence"


def frequency(value: float) -> str:
    """As "about 3 crews in 100", with a count that is right to a tenth of itself."""
    if value <= 0 or value >= 1 - 1e-15:
        return "every crew" if value > 0 else "no crew"
    lead, rare = ("all but ", 1 - value) if value > 0.99 else ("", value)
    if rare < 1e-9:
        return f"{lead}fewer than 1 crew in 1,000,000,000"
    crews = (10**power for power in range(2, 12))
    among = next(n for n in crews if abs(round(rare * n) / n - rare) <= rare / 10)
    return f"{lead}about {counted(round(rare * among), 'crew')} in {among:,}"


def writable(text: str) -> str:
    """XML holds no control characters."""
    return _UNWRITABLE.sub("\ufffd", text)


def breadth(text: str) -> int:
    """Its length, with a Chinese, Japanese or Korean character as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
