"""A human failure event, as the register holds it."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from hra.base.records import Record, optional
from hra.failures.dependence import Dependence
from hra.failures.psa_documents import BasicEvent
from hra.methods.cited import CitedValue
from hra.methods.dependence_levels import Level
from hra.methods.derivation import ErrorFactor, Probability
from hra.methods.inference import NetworkUse
from hra.methods.spar_h.worksheet import Worksheet
from hra.methods.steps import Step
from hra.methods.timeline import Timeline

Method = Literal["network", "spar_h", "steps", "value"]
EventType = Literal["before", "causing", "after"]

METHODS: tuple[Method, ...] = get_args(Method)
METHOD_NAMES = {
    "network": "network",
    "spar_h": "SPAR-H",
    "steps": "sum of steps",
    "value": "cited value",
}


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
