"""The operator-failure HMM on a run's logs, and the intervention that follows from it."""

import math
from collections import deque
from collections.abc import Mapping
from copy import copy
from typing import Literal

import numpy as np

from hra.base.errors import HraError
from hra.evidence.calibration import Calibration
from hra.evidence.fitted import Fitted
from hra.evidence.generators.operator_failure import by_class, hidden_model, state_likelihoods
from hra.evidence.linear import scaled
from hra.evidence.protocol import Learnt
from hra.support.process import Process
from networks.inference import Engine
from networks.live import Filter
from networks.model import Instance

FEATURES = ("deviation", "trend", "alarms", "unacknowledged", "alarm time", "actions")
THRESHOLD, ESCALATES_AFTER = 0.5, 30
Intervention = Literal["nothing", "advice", "check", "supervisor", "automation"]
SAYINGS: dict[Intervention, str] = {
    "nothing": "Nothing to do",
    "advice": "Advice",
    "check": "Check your action: it departs from the advice",
    "supervisor": "The supervisor is alerted",
    "automation": "Automation is offered",
}
_RECENT = 6


class Features:
    """What the process, alarm and action logs say at each step."""

    def __init__(self, process: Process) -> None:
        held = (fault.variables[0] for fault in process.faults.values())
        self._held = {name: process.variables[name] for name in held}
        self._deviations: deque[float] = deque(maxlen=_RECENT)
        self._actions: deque[int] = deque(maxlen=_RECENT)
        self._standing = 0

    def add(
        self, readings: Mapping[str, float], alarms: int, unacknowledged: int, actions: int
    ) -> tuple[float, ...]:
        now = max(abs(variable.deviation(readings[name])) for name, variable in self._held.items())
        self._deviations.append(now)
        self._actions.append(actions)
        self._standing = self._standing + 1 if alarms else 0
        counts = (alarms, unacknowledged, self._standing, sum(self._actions))
        return now, now - self._deviations[0], *map(math.log1p, counts)


class Monitor:
    """The calibrated probability that the standing alarms end in failure, from the past alone."""

    def __init__(self, fitted: Fitted) -> None:
        if not isinstance(fitted.calibration, Calibration):
            raise HraError("The support system's monitor is no HMM. Train the system again.")
        self._hmm: Learnt = dict(fitted.parameters)
        self._calibration = fitted.calibration
        self._columns = [FEATURES.index(feature.column) for feature in fitted.inputs]
        self._fresh = Filter(Engine(hidden_model(self._hmm, 2)))
        self._filter = copy(self._fresh)

    def step(self, features: tuple[float, ...], is_alarmed: bool) -> float | None:
        if not is_alarmed:
            self._filter = copy(self._fresh)
            return None
        hmm, state = self._hmm, Instance("state", 0)
        scores = scaled(hmm, np.array([features])[:, self._columns]) @ hmm["projection"]
        (beliefs,), _ = self._filter.step({state: state_likelihoods(hmm, scores)}, {}, [state])
        calibrated = self._calibration.log_posteriors(by_class(hmm, beliefs[None]))
        return float(np.exp(calibrated[0, hmm["failure"]]))


def intervention(is_advised: bool, departs: bool, at_risk_for: float | None) -> Intervention:
    """`at_risk_for` is how many seconds the risk has been high."""
    if at_risk_for is not None:
        return "automation" if is_advised and at_risk_for >= ESCALATES_AFTER else "supervisor"
    return "check" if departs else "advice" if is_advised else "nothing"
