"""Windows over a recording, and a person's baseline. Both use only the past."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.evidence.data import Data
from hra.evidence.protocol import Cases, Rule, SettingValues, Windows
from networks.model import Array

MOST_WINDOWS = 1_000_000
# Clocks in Unix milliseconds are exact to about a microsecond.
TOLERANCE = 1e-5
_NOMINAL_WITHIN = 0.5
# A shorter departure is a response, or the sensor settling, and no change of state.
_SETTLING_SECONDS = 60


def windows_of(
    run: Data,
    length: float,
    step: float,
    names: Sequence[str],
    columns: Sequence[str],
    features: Callable[[slice, float], Sequence[float] | None],
) -> Windows:
    """`features` gets a window's rows and its end, and gives None if too much is missing."""
    time = run.seconds()
    elapsed = time - time[0]
    count = int((run.end - time[0] + TOLERANCE) // step)
    if count > MOST_WINDOWS:
        raise HraError(
            f"{run.origin} spans {elapsed[-1]:,.0f} seconds, "
            f"which is over {MOST_WINDOWS:,} windows. Check the unit of its times, or split it."
        )
    ends = step * np.arange(1, count + 1)
    first = np.searchsorted(elapsed, ends - length - TOLERANCE)
    stop = np.searchsorted(elapsed, ends - TOLERANCE)
    values = np.full((count, len(names)), np.nan)
    for index in np.flatnonzero(stop > first):
        computed = features(slice(first[index], stop[index]), time[0] + ends[index])
        if computed is not None:
            values[index] = computed
    last = np.maximum(stop - 1, 0)
    return Windows(
        tuple(names), values, np.minimum(first, last), last, time[0] + ends, tuple(columns)
    )


def baseline_of(windows: Windows, seconds: float, departure: float) -> Array:
    """For each window and feature, the median of the rest so far. It stands once the rest is over.

    The rest is the first `seconds` with a signal. It is over sooner if the first feature moves away
    by more than the log ratio `departure` and stays there, or that state would become the baseline.
    """
    import pandas as pd

    step = windows.end[1] - windows.end[0] if len(windows.end) > 1 else 1
    rest = pd.DataFrame(windows.values).dropna(subset=0).head(max(1, round(seconds / step)))
    medians = rest.expanding().median()
    lately = rest[0].rolling(max(1, round(min(seconds / 5, _SETTLING_SECONDS) / step))).median()
    has_left = np.abs(np.log(lately / medians[0])) > departure
    is_rest = np.cumsum(has_left) == 0
    return np.asarray(medians[is_rest].reindex(range(len(windows.end))).ffill())


def signal_columns(
    run: Data, settings: SettingValues, words: Sequence[str], what: str
) -> list[str]:
    """Those that the setting names, or whose heading has one of the words, or the only one."""
    if settings["column"]:
        return [run.require(name.strip()) for name in settings["column"].split(",")]
    for word in words:
        if columns := [name for name in run.columns if _has(name, word)]:
            return columns
    if [fold(name) for name in run.columns] in (["value"], ["signal"]):
        return run.columns
    raise HraError(
        f"{run.origin} has no column of {what}; it has {listing(run.columns)}. "
        "Name it with --set column=NAME."
    )


def _has(heading: str, word: str) -> bool:
    """From the start of one of its words, since "speed avg" has the letters of eda too."""
    starts = re.finditer(r"(?<![^\W\d_])[^\W\d_]|(?<=[a-z])[A-Z]|[A-Z](?=[a-z])", heading)
    return any(fold(heading[start.start() :]).startswith(word) for start in starts)


def graded_rule(score: Callable[[Cases], Array], bound: float) -> Rule:
    """A score of 0 is the baseline, and says nothing. Above it speaks for poor, below for good."""

    def judge(pooled: Array) -> tuple[int, Array]:
        verdict = 1 - int(np.sign(pooled[0])) if abs(pooled[0]) > _NOMINAL_WITHIN else 1
        return verdict, bound ** (np.tanh(pooled[0]) * np.array([0.5, 0, -0.5]))

    return Rule(("poor", "nominal", "good"), lambda cases: score(cases)[:, None], judge)
