"""The results of trials of a support system. Reading one does not start the simulator."""

from typing import Any, Literal

from pydantic import Field

from hra.base.public import public
from hra.base.records import Record
from hra.base.results import Shown


@public
class Crew(Record):
    """What the operators are drawn about.

    >>> hra.Crew(delay=120, trust=0.5).delay
    120.0
    """

    delay: float = Field(90, gt=0, le=1e6, description="The median time to act, in seconds.")
    scatter: float = Field(0.06, ge=0, le=1, description="Of a setting, as a share of its range.")
    workload: float = Field(0.5, ge=0, le=1, description="It slows them in a flood of alarms.")
    trust: float = Field(0.7, ge=0, le=1, description="The probability of taking advice.")


class FaultFigures(Record):
    """`detected` is the share of runs in which it named this fault and never another, under every
    policy. `false_alarms` counts runs with advice before the onset. Times are under no action."""

    name: str
    detected: float
    false_alarms: int
    delay_seconds: float | None
    warning_seconds: float | None
    before_alarm: float
    error: dict[str, float]
    failures: dict[str, int]
    value_shown: float
    outside_interval: int


class Trial(Shown, Record):
    """`diagram` is the hash of the one that was tried, and `unread` the readings for which it has
    no node."""

    simulated: Literal[True] = True
    process: str
    diagram: str
    unread: tuple[str, ...]
    runs: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Evaluation(Trial):
    """`false_alarms` are among as many runs without a fault.

    >>> evaluation = hra.evaluate_support(runs=1)
    >>> by_fault = evaluation.frame().set_index("name")
    """

    agent: Literal["trained", "random"]
    scenarios: tuple[FaultFigures, ...]
    false_alarms: int
    fault_free_hours: float


class CrewCounts(Record):
    """`p` is McNemar's exact test: each crew meets the same run with and without support."""

    name: str
    failures: dict[str, int]
    intervals: dict[str, tuple[float, float]]
    saved: int
    harmed: int
    p: float
    interventions: dict[str, int]


class CrewTrial(Trial):
    """`rows` has a line for each run, under `header`.

    >>> trial = hra.simulate_crews(runs=1)
    >>> runs = trial.frame("runs")
    """

    crew: Crew
    scenarios: tuple[CrewCounts, ...]
    header: tuple[str, ...]
    rows: tuple[tuple[str | float | None, ...], ...]
