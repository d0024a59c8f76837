"""Attention from the eyes: dilation, its rate and the share of fixations, without the blinks."""

from dataclasses import replace

import numpy as np

from hra.base.names import fold
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Cases, Rule, Settings, Windows
from hra.evidence.windows import baseline_of, graded_rule, signal_columns, windows_of
from networks.model import Array

NAMES = ("dilation", "dilation rate", "fixations")
_STEP_SECONDS, _SMOOTHING_SECONDS = 1.0, 0.1
_LEAST_SEEN = 0.3
_STILL = 0.005
# A pupil 10% wider than at the baseline scores 1; so do twice the rate, and 0.2 more fixation.
_UNITS = np.array([np.log(1.1), np.log(2), 0.2])


class PupilAttention(Logistic):
    name = "pupil-attention"
    description = "Attention from pupil size and fixations (Tobii or a time series), without blinks"
    defaults = {"column": "", "window": 2.0, "baseline": 3600.0, "blink_margin": 0.1, "bound": 3.0}

    def windows(self, run: Data, settings: Settings) -> Windows:
        """Each eye is held against its own baseline, so that losing one is no change."""
        columns = signal_columns(
            run, settings, ("pupildiam", "pupilsize", "pupil", "diameter"), "pupil sizes"
        )
        sided = [name for name in columns if "left" in fold(name) or "right" in fold(name)]
        eyes = [
            _eye(run, name, settings)
            for name in (columns if settings["column"] else sided or columns[:1])
        ]
        values = _mean(np.stack([each.values for each in eyes], axis=-1))
        return replace(eyes[0], values=values, columns=tuple(each.columns[0] for each in eyes))

    def rule(self, settings: Settings, data: Data) -> Rule:
        def score(cases: Cases) -> Array:
            return -_mean(cases.values / _UNITS)

        return graded_rule(score, settings["bound"])


def _mean(values: Array) -> Array:
    """Over the last axis, of those that are known."""
    known = (~np.isnan(values)).sum(-1)
    return np.where(known, np.nansum(values, -1) / np.maximum(known, 1), np.nan)


def _eye(run: Data, column: str, settings: Settings) -> Windows:
    time, size, interval = run.seconds(), run.numbers(column), run.interval
    for side in ("left", "right"):
        if side in fold(column) and (validity := run.find(f"Validity {side}")):
            size[[fold(cell) not in ("valid", "0", "1") for cell in run.cells[validity]]] = np.nan
    movement = run.find("Eye movement type")
    fixated = (
        np.array([fold(c) == "fixation" for c in run.cells[movement]], dtype=float)
        if movement
        else None
    )
    length = max(settings["window"], 2 * interval)

    def features(rows: slice, end: float) -> tuple[float, float, float] | None:
        own, values = time[rows], size[rows]
        # The lid hides part of the pupil just before and after a blink.
        lost = np.concatenate([[-np.inf], own[~(values > 0)], [np.inf]])
        after = np.searchsorted(lost, own)
        clear = (
            np.minimum(lost[after] - own, own - lost[after - 1]) > settings["blink_margin"] + 1e-6
        )
        due = min(length, end - time[0]) / (interval or np.inf)
        if (
            clear.sum() < max(2, _LEAST_SEEN * due)
            or own[clear][-1] < end - max(_STEP_SECONDS, interval) - 1e-4
        ):
            return None
        _, bins = np.unique((own[clear] - own[0] + 1e-6) // _SMOOTHING_SECONDS, return_inverse=True)
        when, level = (
            np.bincount(bins, each[clear]) / np.bincount(bins) for each in (own - own[0], values)
        )
        adjacent = np.diff(when) < 2 * max(_SMOOTHING_SECONDS, interval)
        if not adjacent.any():
            return None
        rate = np.abs(np.diff(level) / np.diff(when))[adjacent].mean()
        return (
            values[clear].mean(),
            rate,
            np.nan if fixated is None else fixated[rows][clear].mean(),
        )

    found = windows_of(run, length, _STEP_SECONDS, NAMES, [column], features)
    baseline = baseline_of(found, settings["baseline"])
    floor = baseline[:, :1] * [0, _STILL]
    ratios = np.log((found.values[:, :2] + floor) / (baseline[:, :2] + floor))
    return replace(found, values=np.column_stack([ratios, found.values[:, 2] - baseline[:, 2]]))
