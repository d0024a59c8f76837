"""Stress from skin conductance: how it has risen and stirred, and whether it stays high."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field
from scipy.special import expit, logit

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.evidence.adverse import is_named_adverse
from hra.evidence.data import HEART_RATE, Data, column_for
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Cases, Learnt, Rule, SettingValues, Training, Windows
from hra.evidence.settings import Bound, ColumnName, Seconds
from hra.evidence.windows import TOLERANCE, baseline_of, graded_rule, signal_columns, windows_of
from networks.model import Array

if TYPE_CHECKING:
    import pandas as pd

_WORDS = ("conductance", "skinconductance", "skinresistance", "eda", "gsr", "electrodermal")
# As a unit, and not as the letters of a name such as Bohm.
_RESISTANCE = re.compile(r"resistance|ω|(?<![^\W\d_])(?:k|m|kilo|mega?)?ohm", re.IGNORECASE)
_MICROSIEMENS = re.compile(r"(?<![^\W\d_])(?:[µμu]S|(?i:microsiemens))(?![^\W\d_])")
# Less is a sensor off the skin: in microsiemens (Kleckner and others, 2018), and of the baseline.
_LEAST_CONTACT, _LEAST_SHARE = 0.05, 0.1
_STEP_SECONDS = 1.0
# So that the deviation of a very quiet baseline does not make every ripple large.
_QUIET = 0.002
# A level a quarter above the baseline scores 1, and so does twice its deviation.
_UNITS = np.log([1.25, 2])
_HELD, _LONG = "held", 2400
# By this share in 30 seconds, a level begins to count as sinking.
_SINKING = 0.005
# The least log-likelihood ratio for stress while a high level holds: at first, and at most.
_LEAST_AT_ONCE, _LEAST_IN_THE_END = 0.05, np.log(2)


def _each_second(run: Data, values: Array, count: int) -> "pd.Series[float]":
    """The logarithm of its median. A slower signal's sample stands until the next is due."""
    import pandas as pd

    seconds = ((run.seconds() - run.seconds()[0] + TOLERANCE) // _STEP_SECONDS).astype(int)
    medians = pd.Series(np.log(values)).groupby(seconds).median().reindex(range(count))
    return medians.ffill(limit=max(1, int(run.interval)))


def _last(seconds: int, series: "pd.Series[float]") -> "pd.api.typing.Rolling[pd.Series[float]]":
    return series.rolling(seconds, min_periods=1)


def _stirring(logs: "pd.Series[float]", seconds: int) -> "pd.Series[float]":
    """The logarithm of the mean of its small rises."""
    rises = _last(5, logs).median().diff(2).clip(0, 0.1)
    return (_last(seconds, rises).mean() + 0.0005).transform("log")


def _changes(logs: "pd.Series[float]") -> dict[str, "pd.Series[float]"]:
    """Each is of ratios, so that the sensor's gain and the skin's own level do not matter."""
    level, stirring = _last(10, logs).median(), _stirring(logs, 20)
    return {
        "rise": ((level - _last(180, level).min()) / 0.15).transform("tanh"),
        "slope": (level.diff(30) / 0.03).transform("tanh"),
        "activity": stirring - _last(600, stirring).mean(),
    }


def _at_rest(series: "pd.Series[float]", rest: int) -> "pd.Series[float]":
    return series.head(rest).expanding().median().reindex(series.index).ffill()


def _held(logs: "pd.Series[float]", above_baseline: Array, rest: int) -> "pd.Series[float]":
    """From 0 to 1 as a level that is not sinking lies from a tenth to a quarter above the baseline.
    It goes on to 2 as the signal stirs far more than in the `rest`, or has held for 40 minutes."""
    import pandas as pd

    is_high = ((_last(60, pd.Series(above_baseline)).median() - 0.1) / (_UNITS[0] - 0.1)).clip(0, 1)
    # A recovery falls most of the time, as a step does not, and ends lower, as responses do not.
    usually = _last(120, _last(10, logs).median().diff(30)).median()
    in_all = _last(60, logs).median().diff(120) / 5
    now = is_high * (2 + np.fmax(usually.fillna(0), in_all.fillna(0)) / _SINKING).clip(0, 1)
    stirring = _stirring(logs, 120)
    lively = ((stirring - _at_rest(stirring, rest) - 0.4) / 0.6).clip(0, 1)
    held: pd.Series[float] = now * (1 + np.fmax(lively, (_last(_LONG, now).sum() / _LONG) ** 4))
    return held


def _racing(rate: "pd.Series[float]", rest: int) -> "pd.Series[float]":
    """From 0 to 2 as the heart has beaten from 20% to 50% faster than at rest for three minutes."""
    above = _last(180, rate).min() - _at_rest(rate, rest)
    faster: pd.Series[float] = (above.transform("expm1") - 0.2) / 0.15
    return faster.clip(0, 2).fillna(0)


def _least_for_stress(parameters: Learnt, cases: Cases) -> Array:
    held = cases.values[:, parameters["held"]]
    return np.asarray(
        np.interp(held, [0, 0.01, 1, 2], [-30, -2, _LEAST_AT_ONCE, _LEAST_IN_THE_END])
    )


class EdaStress(Logistic):
    name = "eda-stress"
    description = "Stress from skin conductance (E4, Shimmer or a time series), and heart rate"
    shipped = "eda_stress.json"

    class Settings(Record):
        column: ColumnName = Field("", description="The signal, if its heading does not show it.")
        window: Seconds = Field(10.0, description="The seconds that one level is taken over.")
        baseline: Seconds = Field(300.0, description="The seconds of rest that it begins with.")
        bound: Bound = Field(3.0, description="The largest likelihood ratio, unless you train it.")
        untrained: Literal["no", "yes"] = Field("no", description="Whether to use the plain rule.")

    def windows(self, run: Data, settings: SettingValues) -> Windows:
        signal, column = self._conductance(run, settings)
        windows = self._against_baseline(run, signal, column, settings)
        count = len(windows.end)
        logs = _each_second(run, signal, count)
        rest = max(1, round(settings["baseline"]))
        features = _changes(logs) | {_HELD: _held(logs, windows.values[:, 0], rest)}
        if np.isnan(windows.values[:rest, 0]).all():
            # The rest was not recorded, so any steady level may be one of stress.
            features[_HELD] = features[_HELD].fillna(0).clip(lower=1)
        features["heart rate"] = 0 * logs
        if heart := column_for(run, None, HEART_RATE):
            beats = run.numbers(heart)
            rate = _each_second(run, np.where(beats > 0, beats, np.nan), count)
            features["heart rate"] = (rate - _last(600, rate).median()).clip(-0.3, 0.3)
            features[_HELD] = features[_HELD].clip(lower=_racing(rate, rest))
        # A change that cannot be seen, as at the start or without that sensor, is none.
        changes = np.nan_to_num(np.column_stack(list(features.values())))
        changes[np.isnan(windows.values[:, 0])] = np.nan
        values = np.hstack([windows.values, changes])
        return replace(windows, names=(*windows.names, *features), values=values)

    def _conductance(self, run: Data, settings: SettingValues) -> tuple[Array, str]:
        column, *others = signal_columns(run, settings, _WORDS, "skin conductance")
        if others:
            raise HraError(f"Choose one of {listing([column, *others])} with --set column=NAME.")
        signal = run.numbers(column)
        # A sensor that has lost the skin reads 0.
        signal[~(signal > 0)] = np.nan
        if run.sources[0].format == "Empatica E4" or _MICROSIEMENS.search(column):
            signal[signal < _LEAST_CONTACT] = np.nan
        words = re.sub(r"(?<=[A-Za-z])(?=[kKM]?Ohm)", " ", column)
        return 1 / signal if _RESISTANCE.search(words) else signal, column

    def _against_baseline(
        self, run: Data, signal: Array, column: str, settings: SettingValues
    ) -> Windows:
        time, interval = run.seconds(), run.interval
        length = max(settings["window"], 2 * interval)
        recent = max(_STEP_SECONDS, interval)

        def features(rows: slice, end: float) -> tuple[float, float] | None:
            known = ~np.isnan(signal[rows])
            values, due = signal[rows][known], min(length, end - time[0]) / (interval or np.inf)
            if len(values) < max(2, due / 2) or time[rows][known][-1] < end - recent - 1e-4:
                return None
            return values.mean(), values.std(ddof=1)

        windows = windows_of(run, length, _STEP_SECONDS, ("level", "deviation"), [column], features)
        baseline = baseline_of(windows, settings["baseline"], _UNITS[0])
        floor = baseline[:, :1] * [0, _QUIET]
        ratios = (windows.values + floor) / (baseline + floor)
        ratios[ratios[:, 0] < _LEAST_SHARE] = np.nan
        return replace(windows, values=np.log(ratios))

    def fit(self, training: Training) -> Learnt:
        """Short laboratory tasks cannot teach what a level means that stays high."""
        names, adverse = training.cases.names, list(map(is_named_adverse, training.classes))
        if _HELD not in names or len(names) == 1 or sorted(adverse) != [False, True]:
            return super().fit(training)
        held, stress = names.index(_HELD), adverse.index(True)
        others = replace(training.cases, values=np.delete(training.values, held, axis=1))
        usual = float(logit((training.labels == stress).mean()))
        floor = {"held": held, "stress": stress, "usual": usual}
        return super().fit(replace(training, cases=others)) | floor

    def predict(self, parameters: Learnt, cases: Cases) -> Array:
        if "held" not in parameters:
            return super().predict(parameters, cases)
        others = replace(cases, values=np.delete(cases.values, parameters["held"], axis=1))
        stress = super().predict(parameters, others)[:, parameters["stress"]]
        least = _least_for_stress(parameters, cases)
        stress = np.maximum(stress, expit(parameters["usual"] + least))
        return np.column_stack(
            [1 - stress, stress] if parameters["stress"] else [stress, 1 - stress]
        )

    def guarded(self, parameters: Learnt, cases: Cases, logs: Array) -> Array:
        """Calibration must not undo the rule for a level that holds."""
        if "held" in parameters:
            stress, rest = logs[:, parameters["stress"]], logs[:, 1 - parameters["stress"]]
            np.maximum(stress, rest + _least_for_stress(parameters, cases), out=stress)
        return logs

    def rule(self, settings: SettingValues, data: Data) -> Rule:
        return graded_rule(lambda cases: (cases.values[:, :2] / _UNITS).mean(1), settings["bound"])
