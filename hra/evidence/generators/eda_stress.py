"""Stress from skin conductance: its level and its variance, against the person's baseline."""

import re
from dataclasses import replace

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Rule, SettingValues, Windows
from hra.evidence.settings import Bound, ColumnName, Seconds
from hra.evidence.windows import baseline_of, graded_rule, signal_columns, windows_of

_WORDS = ("conductance", "skinconductance", "skinresistance", "eda", "gsr", "electrodermal")
# As a unit, and not as the letters of a name such as Bohm.
_RESISTANCE = re.compile(r"resistance|ω|(?<![^\W\d_])(?:k|m|kilo|mega?)?ohm", re.IGNORECASE)
_STEP_SECONDS = 1.0
# So that the deviation of a very quiet baseline does not make every ripple large.
_QUIET = 0.002
# A level a quarter above the baseline scores 1, and so does twice its deviation.
_UNITS = np.log([1.25, 2])


class EdaStress(Logistic):
    name = "eda-stress"
    description = "Stress from skin conductance (E4, Shimmer or a time series), against a baseline"

    class Settings(Record):
        column: ColumnName = Field("", description="The signal, if its heading does not show it.")
        window: Seconds = Field(10.0, description="The seconds that one level is taken over.")
        baseline: Seconds = Field(300.0, description="The seconds of rest that it begins with.")
        bound: Bound = 3.0

    def windows(self, run: Data, settings: SettingValues) -> Windows:
        time, interval = run.seconds(), run.interval
        column, *others = signal_columns(run, settings, _WORDS, "skin conductance")
        if others:
            raise HraError(f"Choose one of {listing([column, *others])} with --set column=NAME.")
        signal = run.numbers(column)
        # A sensor that has lost the skin reads 0.
        signal[~(signal > 0)] = np.nan
        words = re.sub(r"(?<=[A-Za-z])(?=[kKM]?Ohm)", " ", column)
        signal = 1 / signal if _RESISTANCE.search(words) else signal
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
        return replace(windows, values=np.log((windows.values + floor) / (baseline + floor)))

    def rule(self, settings: SettingValues, data: Data) -> Rule:
        return graded_rule(lambda cases: (cases.values / _UNITS).mean(1), settings["bound"])
