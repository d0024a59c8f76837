"""A human failure event, as the register holds it."""

import math
from statistics import NormalDist
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from hra.base.records import Record, optional
from hra.failures.dependence import Dependence, Level, conditional
from hra.failures.psa import BasicEvent
from hra.failures.timeline import Timeline
from hra.methods.spar_h import Worksheet
from hra.model.spec import Number, Value

Method = Literal["network", "spar_h", "steps", "value"]
EventType = Literal["before", "causing", "after"]

METHODS: tuple[Method, ...] = get_args(Method)
METHOD_NAMES = {
    "network": "network",
    "spar_h": "SPAR-H",
    "steps": "sum of steps",
    "value": "cited value",
}

Probability = Annotated[Number, Field(ge=0, le=1)]
ErrorFactor = Annotated[Number, Field(ge=1, le=1e6)]


class Cited(Record):
    """A figure from elsewhere. With `median_factor` it is a median, with that error factor."""

    hep: Probability
    source: str = ""
    median_factor: ErrorFactor | None = None

    @property
    def mean(self) -> float:
        sigma = math.log(self.median_factor or 1) / NormalDist().inv_cdf(0.95)
        return min(self.hep * math.exp(sigma**2 / 2), 1.0)


class CitedValue(Cited):
    """A `final` one holds a dependence and a probability of running out of time already.

    Those are the event's own, unless the `held` ones say otherwise.
    """

    final: bool = False
    held_dependence: Level | None = optional()
    held_time: Probability | None = optional()


class Task(Cited):
    description: str


class Recovery(Task):
    """`hep` is the probability that it fails too."""

    dependence: Level = "zero"

    @property
    def failing(self) -> float:
        return conditional(self.mean, self.dependence)


class Step(Task):
    recoveries: tuple[Recovery, ...] = ()

    @property
    def unrecovered(self) -> float:
        return self.mean * math.prod(each.failing for each in self.recoveries)


class NetworkUse(Record):
    """`fails` is P(the action fails) in each state of the node, at the slice when it is due."""

    network: str
    node: str
    slice: Annotated[int, Field(ge=0)] | None = None
    scenario: str = ""
    evidence: dict[str, Value] = {}
    fails: dict[str, Probability]
    source: str = ""

    @property
    def instance(self) -> str:
        return self.node if self.slice is None else f"{self.node}@{self.slice}"


class FailureEvent(Record):
    """`type` is its place beside the initiating event, and `method` the one of record.

    Without an `error_factor` its distribution is the constrained non-informative one. `psa` is
    the PSA's line for a figure that came from there. `as_imported` has the file's text for each
    imported field that was changed.
    """

    id: Annotated[str, Field(min_length=1, max_length=200)]
    description: str = ""
    type: EventType | None = None
    cues: str = ""
    procedures: str = ""
    assumptions: str = ""
    reports: tuple[str, ...] = ()
    timeline: Timeline | None = None
    network: NetworkUse | None = None
    spar_h: Worksheet | None = None
    steps: tuple[Step, ...] = ()
    value: CitedValue | None = None
    method: Method | None = None
    error_factor: ErrorFactor | None = None
    dependence: Dependence | None = None
    synthetic: bool = False
    psa: BasicEvent | None = optional()
    as_imported: dict[str, str] = optional({})

    @model_validator(mode="after")
    def _has_its_method(self) -> Self:
        if self.method not in self.methods and (self.method or self.methods):
            have = " or ".join(self.methods) or "it none, or fill that method in"
            raise ValueError(f"say which method is of record: give {have}")
        return self

    @property
    def methods(self) -> list[Method]:
        return [each for each in METHODS if getattr(self, each)]

    @property
    def level(self) -> Level | None:
        """Of its own dependence. None is one that a PSA's figure holds, and is not known."""
        return self.dependence.level if self.dependence else "zero"

    @property
    def running_out(self) -> float:
        """The probability of running out of time, unless the analyst counts time as a factor."""
        timeline = self.timeline
        return timeline.running_out if timeline and timeline.counts != "factor" else 0.0


class Settings(Record):
    """The floors on a single and a joint HEP, and the draws for a network's mean."""

    floor: Probability = 1e-5
    joint_floor: Probability = 1e-5
    samples: Annotated[int, Field(ge=100, le=1_000_000)] = 2000
    seed: Annotated[int, Field(ge=0)] = 1
