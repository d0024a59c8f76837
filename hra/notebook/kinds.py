"""The list of activities before an initiator, and the rules that screen them."""

from typing import Literal

from hra.base.records import Record, Source
from hra.methods.latent import Days
from hra.store.kinds import Kind

ActivityKind = Literal["test", "maintenance", "calibration"]


class Activity(Record):
    """`check` is the one straight after the work. `facts` are the list's other columns."""

    description: str = ""
    kind: ActivityKind
    trains: tuple[str, ...] = ()
    every: Days | None = None
    tested_every: Days | None = None
    check: str = ""
    facts: dict[str, str] = {}
    source: Source | None = None
    synthetic: bool = False


class ScreeningRule(Record):
    """It screens out the activities for which all of `when` holds."""

    when: dict[str, str]
    reason: str
    several_trains: bool = False


ACTIVITY = Kind("activity", Activity, synthetic="activities")
SCREENING_RULE = Kind("screening rule", ScreeningRule)
