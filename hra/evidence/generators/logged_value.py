"""Cut-points on a logged column, such as an alarm rate."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.evidence.calibration import read_cuts
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Rule, SettingValues
from hra.evidence.settings import Bound, ColumnName
from networks.model import Array

_STATISTICS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda values: values.mean(0),
    "max": lambda values: values.max(0),
    "min": lambda values: values.min(0),
    "sum": lambda values: values.sum(0),
    "last": lambda values: values[-1],
}


class LoggedValue(Logistic):
    name = "logged-value"
    description = "Cut-points on a logged column: an alarm rate, procedure steps, time left"

    class Settings(Record):
        column: ColumnName = Field(
            "", description="The logged value, if there are several columns."
        )
        cuts: str = Field("", description="Cut-points in rising order, as 5,10.")
        classes: Annotated[str, Ask(separator=",")] = Field(
            "", description="From the lowest up, as good,nominal,poor."
        )
        statistic: Literal["mean", "max", "min", "sum", "last"] = Field(
            "mean", description="What a slice's values are reduced to."
        )
        bound: Bound = 10.0

    def rule(self, settings: SettingValues, data: Data) -> Rule:
        columns = [name for name in data.columns if name != data.find("slice")]
        if not settings["column"] and len(columns) != 1:
            raise HraError(f"Name the logged column with --set column=NAME: {listing(columns)}.")

        cuts, classes = read_cuts(settings["cuts"], settings["classes"])

        def judge(value: Array) -> tuple[int, Array]:
            # A mean of equal values may fall short of them in its last digit.
            verdict = int(np.searchsorted(cuts, float(f"{value[0]:.14g}"), side="right"))
            return verdict, np.eye(len(classes))[verdict]

        column = data.require(settings["column"] or columns[0])
        pool, adds_up = _STATISTICS[settings["statistic"]], settings["statistic"] == "sum"
        return Rule(classes, lambda cases: cases.values, judge, pool, (column,), adds_up=adds_up)
