"""The time that an action has, and the time that it takes. All times are in minutes."""

import math
from typing import Annotated, Literal

from pydantic import Field

from hra.base.records import Record, optional
from hra.model.spec import Number

TIMES = {
    "window": "System window",
    "delay": "Delay to the cue",
    "decide": "Time to decide",
    "act": "Time to act",
}

Amount = Annotated[Number, Field(ge=0)]


class Time(Record):
    minutes: Amount
    source: str = ""


class Timeline(Record):
    """The times are medians, and each sigma is that of a logarithm.

    Time `counts` once: as a factor of the method, or as a probability beside it. None is the
    first in SPAR-H, and the second elsewhere. `reason` says why a SPAR-H level of time stands
    though these times contradict it.
    """

    window: Time
    delay: Time
    decide: Time
    act: Time
    required_sigma: Amount = 0
    available_sigma: Amount = 0
    counts: Literal["factor", "probability"] | None = None
    reason: str = optional("")

    @property
    def available(self) -> float:
        return self.window.minutes - self.delay.minutes

    @property
    def required(self) -> float:
        return self.decide.minutes + self.act.minutes

    @property
    def margin(self) -> float:
        # 0.3 − 0.1 − 0.2 is no shortage of time.
        return round(self.available - self.required, 9) + 0.0

    @property
    def running_out(self) -> float:
        """The probability that the time required passes the time available."""
        sigma = math.hypot(self.required_sigma, self.available_sigma)
        if not sigma or self.available <= 0 or not self.required:
            return float(self.margin < 0)
        return math.erfc(math.log(self.available / self.required) / sigma / math.sqrt(2)) / 2
