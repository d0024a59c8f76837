"""What the support system has to know of a Gymnasium environment."""

from collections.abc import Mapping
from importlib import import_module
from typing import Annotated, Any, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from hra.base.errors import HraError
from hra.base.names import choices
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Record
from networks.model import Array

NO_FAULT = "none"


@public
class Variable(Record):
    """`tolerance` is a deviation that matters. With `cuts` the diagram watches it.

    >>> pressure = hra.Plant().process.variables["pressure"]
    >>> pressure.deviation(pressure.normal)
    0.0
    """

    unit: str = ""
    normal: float
    tolerance: float = Field(gt=0)
    cuts: tuple[float, ...] = ()
    low_alarms: tuple[float, ...] = ()
    high_alarms: tuple[float, ...] = ()

    def deviation(self, value: float) -> float:
        return (value - self.normal) / self.tolerance


@public
class Control(Record):
    """What an operator can set, from `low` to `high`.

    >>> hra.Control(unit="%", low=0, high=100).clip(120)
    100.0
    """

    unit: str = "%"
    low: float = 0
    high: float = 100

    @property
    def span(self) -> float:
        return self.high - self.low

    def clip(self, value: float) -> float:
        return min(max(value, self.low), self.high)


@public
class Fault(Record):
    """Its procedure sets each of the controls `first`, and then `control` to `value`.

    The first of the `variables` is the one to hold; its interval depends on the first two with
    cuts, and its agent sees them all. `direction` is 1 if raising the control raises that one, and
    -1 if it lowers it. `first` has a text and a value.

    >>> faults = hra.Plant().process.faults
    >>> isinstance(faults["nitrogen-supply"], hra.Fault)
    True
    """

    variables: tuple[str, ...] = Field(min_length=1)
    control: str
    value: float
    direction: int
    step: str
    first: dict[str, tuple[str, float]] = {}

    def settings(self, value: float) -> dict[str, float]:
        """Those that the procedure ends in."""
        return {name: first for name, (_, first) in self.first.items()} | {self.control: value}


@public
class Process(Record):
    """An observation has the `variables` in order, and an action the `controls`.

    >>> process = hra.Plant().process
    >>> "nitrogen-supply" in process.faults
    True
    """

    name: str
    seconds: float = Field(gt=0)
    variables: dict[str, Variable]
    controls: dict[str, Control]
    faults: dict[str, Fault] = Field(min_length=1)

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for name, fault in self.faults.items():
            unknown = {*fault.variables} - {*self.variables}
            if unknown := unknown | {fault.control, *fault.first} - {*self.controls}:
                raise ValueError(f"{name} names {min(unknown)}, which the process lacks")
            if not self.variables[fault.variables[0]].cuts:
                raise ValueError(f"{fault.variables[0]} needs cuts, since {name} holds it")
        return self

    def fault(self, name: str) -> str:
        if name not in (known := [*self.faults, NO_FAULT]):
            raise HraError(f"There is no fault {name}. {choices(name, known)}")
        return name

    def action(self, settings: Mapping[str, float]) -> Array:
        """A value below its range leaves a control to the plant."""
        return np.array(
            [settings.get(name, control.low - 1) for name, control in self.controls.items()]
        )

    def alarms(self, readings: Mapping[str, float]) -> tuple[str, ...]:
        alarms = []
        for name, variable in self.variables.items():
            value = readings[name]
            alarms += [f"{name} below {low:g}" for low in variable.low_alarms if value < low]
            alarms += [f"{name} above {high:g}" for high in variable.high_alarms if value > high]
        return tuple(alarms)


class Environment(Protocol):
    """A Gymnasium environment that describes itself.

    `reset` takes the option `fault`. The reward is minus the tracking error. `info` has `fault`
    from the onset on, and `failed` with the consequence once there is one.
    """

    process: Process

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]: ...

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]: ...


def load_environment(name: str | None = None) -> Environment:
    """From MODULE:CLASS, or else the built-in plant. Such a name never comes from a file."""
    module, _, attribute = (name or "hra.support.plant:Plant").partition(":")
    try:
        environment: Environment = getattr(import_module(module), attribute)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        remedy = "Give MODULE:CLASS, of a module that is installed or on PYTHONPATH."
        raise HraError(f"The environment {name} does not load: {error}. {remedy}") from None
    if not isinstance(getattr(environment, "process", None), Process):
        remedy = "give it the attribute process, a hra.Process"
        raise HraError(f"{name} must describe itself: {remedy}.")
    return environment


OwnEnvironment = Annotated[
    Environment | None,
    Ask(help="Your own; its code is run.", metavar="MODULE:CLASS", empty="the built-in plant"),
    Ask(typed=str, read=load_environment),
]
