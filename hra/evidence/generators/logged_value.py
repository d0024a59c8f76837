"""Cut-points on a logged column, such as an alarm rate."""

from collections.abc import Callable

import numpy as np

from hra.base.errors import HraError
from hra.base.names import listing
from hra.evidence.cuts import read_cuts
from hra.evidence.data import Data
from hra.evidence.linear import Logistic
from hra.evidence.protocol import Rule, Settings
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
    defaults = {"column": "", "cuts": "", "classes": "", "statistic": "mean", "bound": 10.0}

    def rule(self, settings: Settings, data: Data) -> Rule:
        columns = [name for name in data.columns if name != data.find("slice")]
        if not settings["column"] and len(columns) != 1:
            raise HraError(f"Name the logged column with --set column=NAME: {listing(columns)}.")
        if settings["statistic"] not in _STATISTICS:
            raise HraError(f"The statistic of a slice is one of {listing(_STATISTICS)}.")
        cuts, classes = read_cuts(settings["cuts"], settings["classes"])

        def judge(value: Array) -> tuple[int, Array]:
            # A mean of equal values may fall short of them in its last digit.
            found = int(np.searchsorted(cuts, float(f"{value[0]:.14g}"), side="right"))
            return found, np.eye(len(classes))[found]

        column = data.require(settings["column"] or columns[0])
        return Rule(
            classes,
            lambda cases: cases.values,
            judge,
            _STATISTICS[settings["statistic"]],
            (column,),
            adds_up=settings["statistic"] == "sum",
        )
