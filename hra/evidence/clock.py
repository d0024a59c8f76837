"""Columns of times as seconds, and moments on their clock."""

import re
import unicodedata
from datetime import UTC, datetime

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.numbers import to_number
from hra.evidence.data import Data, Mask, is_blank, plain_numbers
from networks.model import Array

_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
}
_TIME = {"time", "timestamp", "datetime", "t", "elapsed", "seconds", "second", "minutes", "minute"}
_QUALIFIERS = {"recording", "unix", "date", "in", "stamp", "utc", "sim", "simulation", "clock"}
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
DAY = 86_400
# Unix time in seconds lies below this for three thousand years, and in milliseconds above it.
_LARGEST_SECONDS = 1e11


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold())


def is_time(heading: str) -> bool:
    """So `time (ms)` is, and `time left` is not."""
    words = set(_words(heading))
    return bool(words & _TIME) and words <= _TIME | _QUALIFIERS | _UNITS.keys() and heading != "T"


def read_moment(text: str) -> float | None:
    """Seconds, a clock time such as 09:30:00, or an ISO date and time: UTC if it names no zone."""
    if (number := to_number(text)) is not None:
        return number
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _moments(data: Data, column: str) -> Array:
    cells = data.text(column)
    plain = None if data.doubtful else plain_numbers(cells)
    if plain is not None and not np.isnan(plain).any():
        return plain
    moments = {cell: read_moment(cell) for cell in set(cells)}
    for row, cell in enumerate(cells):
        if moments[cell] is None or cell in data.doubtful:
            what = "The time is missing" if is_blank(cell) else f"{cell[:40]} is no clear time"
            raise HraError(
                f"{data.place(row)}, column {column}: {what}. "
                "Give seconds, 09:30:00 or 2024-01-31 09:30:00. "
                f"If the row is no sample, give {data.layout.skipping([int(data.lines[row])])}."
            )
    return np.array([moments[cell] for cell in cells], dtype=float)


def seconds_of(data: Data, column: str, unit: str = "") -> Array:
    cells, seconds = data.text(column), _moments(data, column)
    if _CLOCK.fullmatch(cells[0]):
        midnights = np.diff(seconds, prepend=seconds[0]) < -DAY * 0.75
        return np.asarray(seconds + DAY * midnights.cumsum())
    if to_number(cells[0]) is None:
        return seconds
    stated = [
        _UNITS[word]
        for word in _words(f"{unit} {column} {data.former.get(column, '')}")
        if word in _UNITS
    ]
    scale = stated[0] if stated else 1.0
    while not stated and abs(seconds[0]) * scale > _LARGEST_SECONDS:
        scale /= 1000
    return seconds * scale


def within(data: Data, start: str | None, end: str | None) -> Mask:
    """The rows from one moment up to another. Either may be left open."""
    inside = np.ones(len(data), dtype=bool)
    for text, keeps in ((start, np.greater_equal), (end, np.less)):
        if text:
            inside &= keeps(data.seconds(), moment_in(data, text))
    return inside


def moment_in(data: Data, text: str) -> float:
    """On the recording's clock: a marker, seconds from its first sample, or a date and time."""
    marked = [time for name, time in data.markers if fold(name) == fold(text)]
    if marked:
        return marked[0]
    if (moment := read_moment(text)) is None:
        known = listing(dict.fromkeys(name for name, _ in data.markers)) or "none"
        raise HraError(
            f"{text} is no time and no marker of {data.origin}. "
            f"Give seconds from its start, or 2024-01-31 09:30:00. Its markers: {known}."
        )
    first = float(data.seconds()[0])
    if ":" in text and moment < DAY:
        moment += max(first, 0) // DAY * DAY
        # A recording may run over midnight.
        return moment + DAY if moment < first - DAY * 0.75 else moment
    return moment if ":" in text or moment > 1e8 else first + moment
