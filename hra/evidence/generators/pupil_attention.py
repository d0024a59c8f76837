"""Attention from the eyes: dilation, its rate and the share of fixations, without the blinks."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from hra.base.names import fold
from hra.base.records import Record
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Rule, SettingValues, Windows
from hra.evidence.settings import Bound, ColumnName, Seconds
from hra.evidence.windows import baseline_of, graded_rule, signal_columns, windows_of
from networks.model import Array

NAMES = ("dilation", "dilation rate", "fixations")
_WORDS = ("pupildiam", "pupilsize", "pupil", "diameter")
_STEP_SECONDS, _SMOOTHING_SECONDS = 1.0, 0.1
_LEAST_SEEN = 0.3
_STILL = 0.005
# A pupil 10% wider than at the baseline scores 1; so do twice the rate, and 0.2 more fixation.
_UNITS = np.array([np.log(1.1), np.log(2), 0.2])


class PupilAttention(Logistic):
    name = "pupil-attention"
    description = "Attention from pupil size and fixations (Tobii or a time series), without blinks"

    class Settings(Record):
        column: ColumnName = Field(
            "", description="The pupil sizes, if their headings do not show them."
        )
        window: Seconds = Field(2.0, description="The seconds that one size is taken over.")
        baseline: Seconds = Field(60.0, description="The seconds of rest that it begins with.")
        blink_margin: float = Field(0.1, ge=0, description="The seconds left out around a blink.")
        bound: Bound = 3.0

    def windows(self, run: Data, settings: SettingValues) -> Windows:
        """Each eye is held against its own baseline, so that losing one is no change."""
        columns = signal_columns(run, settings, _WORDS, "pupil sizes")
        if not settings["column"]:
            sided = [name for name in columns if "left" in fold(name) or "right" in fold(name)]
            columns = sided or columns[:1]
        eyes = [_eye(run, name, settings) for name in columns]
        values = _mean(np.stack([eye.values for eye in eyes], axis=-1))
        return replace(eyes[0], values=values, columns=tuple(columns))

    def rule(self, settings: SettingValues, data: Data) -> Rule:
        return graded_rule(lambda cases: -_mean(cases.values / _UNITS), settings["bound"])


def _mean(values: Array) -> Array:
    """Over the last axis, of those that are known."""
    known = (~np.isnan(values)).sum(-1)
    return np.where(known, np.nansum(values, -1) / np.maximum(known, 1), np.nan)


def _eye(run: Data, column: str, settings: SettingValues) -> Windows:
    time, size, interval = run.seconds(), run.numbers(column), run.interval
    for side in ("left", "right"):
        if side in fold(column) and (validity := run.find(f"Validity {side}")):
            size[[fold(cell) not in ("valid", "0", "1") for cell in run.cells[validity]]] = np.nan
    fixated = np.full(len(run), np.nan)
    if movement := run.find("Eye movement type"):
        fixated[:] = [fold(cell) == "fixation" for cell in run.cells[movement]]
    length, margin = max(settings["window"], 2 * interval), settings["blink_margin"] + 1e-6

    def features(rows: slice, end: float) -> tuple[float, float, float] | None:
        times, values = time[rows], size[rows]
        # The lid hides part of the pupil just before and after a blink.
        lost = np.concatenate([[-np.inf], times[~(values > 0)], [np.inf]])
        after = np.searchsorted(lost, times)
        clear = np.minimum(lost[after] - times, times - lost[after - 1]) > margin
        due = min(length, end - time[0]) / (interval or np.inf)
        recent = end - max(_STEP_SECONDS, interval) - 1e-4
        if clear.sum() < max(2, _LEAST_SEEN * due) or times[clear][-1] < recent:
            return None
        elapsed, values = times[clear] - times[0], values[clear]
        _, bins = np.unique((elapsed + 1e-6) // _SMOOTHING_SECONDS, return_inverse=True)
        when, level = (np.bincount(bins, part) / np.bincount(bins) for part in (elapsed, values))
        adjacent = np.diff(when) < 2 * max(_SMOOTHING_SECONDS, interval)
        if not adjacent.any():
            return None
        rate = np.abs(np.diff(level) / np.diff(when))[adjacent].mean()
        return values.mean(), rate, fixated[rows][clear].mean()

    windows = windows_of(run, length, _STEP_SECONDS, NAMES, [column], features)
    baseline = baseline_of(windows, settings["baseline"], _UNITS[0])
    floor = baseline[:, :1] * [0, _STILL]
    ratios = np.log((windows.values[:, :2] + floor) / (baseline[:, :2] + floor))
    fixations = windows.values[:, 2] - baseline[:, 2]
    return replace(windows, values=np.column_stack([ratios, fixations]))
