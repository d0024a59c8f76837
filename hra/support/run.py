"""One run of the process, step by step, with the support system beside it. The person decides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from hra.base.errors import HraError
from hra.base.names import choices
from hra.base.results import Shown
from hra.evidence.fitted import Fitted
from hra.support.agents import Agent, History, corrected
from hra.support.diagram import Advice, Diagram
from hra.support.monitor import THRESHOLD, Features, Intervention, Monitor, intervention
from hra.support.process import NO_FAULT, Environment

MOST_STEPS = 100_000
# By the id of its environment, which a run keeps alive.
_latest: "WeakValueDictionary[int, Run]" = WeakValueDictionary()


@dataclass(frozen=True)
class Moment(Shown):
    """`settings` are the controls in manual, and `actions` what was done since the last moment.

    `fault`, `failed` and `error` are the simulator's truth, which the support system never sees.
    """

    time: float
    readings: dict[str, float]
    settings: dict[str, float]
    alarms: tuple[str, ...]
    unacknowledged: tuple[str, ...]
    actions: tuple[str, ...]
    advice: Advice | None
    risk: float | None
    intervention: Intervention
    fault: str
    failed: str
    error: float


@dataclass(frozen=True)
class Support:
    """The parts that are switched on."""

    diagram: Diagram
    agents: Mapping[str, Agent]
    monitor: Fitted | None = None


class Run:
    """It has the environment to itself until it is over."""

    def __init__(
        self, environment: Environment, fault: str, seed: int, support: Support | None = None
    ) -> None:
        self.process, self.support = environment.process, support
        self._environment = environment
        environment.reset(seed=seed, options={"fault": self.process.fault(fault)})
        _latest[id(environment)] = self
        self.settings: dict[str, float] = {}
        self.moments: list[Moment] = []
        self.features: list[tuple[float, ...]] = []
        self.history = History(self.process)
        self.is_over = self.is_automated = False
        self._features, self._acknowledged = Features(self.process), set[str]()
        self._actions: list[str] = []
        self._filter = support.diagram.start() if support else None
        self._monitor = Monitor(support.monitor) if support and support.monitor else None
        self._at_risk_since: float | None = None
        self._departs = False

    @property
    def advice(self) -> Advice | None:
        return self.moments[-1].advice if self.moments else None

    @property
    def unacknowledged(self) -> tuple[str, ...]:
        alarms = self.moments[-1].alarms if self.moments else ()
        return tuple(alarm for alarm in alarms if alarm not in self._acknowledged)

    def act_on(self, settings: Mapping[str, float | None]) -> None:
        """All of them, or none if one is wrong."""
        for control, value in settings.items():
            if (limits := self.process.controls.get(control)) is None:
                known = choices(control, self.process.controls)
                raise HraError(f"There is no control {control}. {known}")
            if value is not None and not limits.low <= value <= limits.high:
                raise HraError(
                    f"{control} runs from {limits.low:g} to {limits.high:g}, not to {value:g}."
                )
        for control, value in settings.items():
            self._set(control, value)

    def act(self, control: str, value: float | None) -> None:
        """Sets a control by hand, or with None gives it back to the plant. It ends automation."""
        self.act_on({control: value})

    def _set(self, control: str, value: float | None) -> None:
        if value is None:
            self.settings.pop(control, None)
        else:
            self.settings[control] = value
        self.is_automated = False
        self._actions.append(f"{control}={'auto' if value is None else format(value, '.4g')}")
        if (advice := self.advice) and value is not None:
            is_first = control in self.process.faults[advice.fault].first
            is_advised = control == advice.control and advice.low <= value <= advice.high
            self._departs = not (is_advised or is_first)

    def follow(self, fault: str, value: float) -> None:
        self.is_automated = False
        wanted = self.process.faults[fault].settings(value)
        self.act_on({name: new for name, new in wanted.items() if self.settings.get(name) != new})

    def acknowledge(self) -> None:
        self._acknowledged = set(self.moments[-1].alarms if self.moments else ())
        self._actions.append("acknowledge")

    def automate(self) -> None:
        """Accepts the offer: the advice is carried out at each step, until the person acts."""
        if not self.moments or self.moments[-1].intervention != "automation":
            raise HraError("Automation is not on offer. It comes when failure looks likely.")
        self.is_automated, self._departs = True, False
        self._actions.append("automate")

    def step(self) -> Moment:
        process = self.process
        if self.is_over:
            raise HraError("The run is over. Start another.")
        if _latest.get(id(self._environment)) is not self:
            raise HraError("A later run has reset the plant. Give each run its own hra.Simulator.")
        if self.is_automated and (advice := self.advice):
            self.settings |= process.faults[advice.fault].settings(advice.setting)
        observed, reward, ended, cut, info = self._environment.step(process.action(self.settings))
        values = list(map(float, observed))
        if len(values) != len(process.variables) or not all(map(math.isfinite, [*values, reward])):
            raise HraError(f"{process.name} must give a finite number for each of its variables.")
        readings = dict(zip(process.variables, values, strict=True))
        time, alarms = (len(self.moments) + 1) * process.seconds, process.alarms(readings)
        self.is_over = ended or cut or len(self.moments) >= MOST_STEPS
        self._acknowledged &= set(alarms)
        unheeded = tuple(alarm for alarm in alarms if alarm not in self._acknowledged)
        actions, self._actions = tuple(self._actions), []
        self.history.add(readings, self.settings)
        self.features.append(self._features.add(readings, len(alarms), len(unheeded), len(actions)))
        advice = self._advise(readings)
        risk = self._monitor.step(self.features[-1], bool(alarms)) if self._monitor else None
        if (risk or 0) >= THRESHOLD:
            self._at_risk_since = self._at_risk_since or time
        else:
            self._at_risk_since = None
        at_risk_for = self._at_risk_since and time - self._at_risk_since
        moment = Moment(
            time, readings, dict(self.settings), alarms, unheeded, actions, advice, risk,
            intervention(bool(advice), bool(advice) and self._departs, at_risk_for),
            info.get("fault", NO_FAULT), info.get("failed", ""), -float(reward),
        )  # fmt: skip
        self.moments.append(moment)
        return moment

    def _advise(self, readings: Mapping[str, float]) -> Advice | None:
        if not self.support or not self._filter:
            return None
        advice = self.support.diagram.step(self._filter, readings, self.settings)
        if not advice or not (agent := self.support.agents.get(advice.fault)):
            return advice
        value = corrected(self.process, advice.fault, agent(self.history.seen_in(advice.fault)))
        return replace(advice, value=value) if advice.low <= value <= advice.high else advice
