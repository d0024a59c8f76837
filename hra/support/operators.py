"""Simulated operators. How they behave is assumed, and was measured on nobody."""

import numpy as np

from hra.support.process import NO_FAULT
from hra.support.results import Crew
from hra.support.run import Moment, Run

_SLIP, _SLIP_UNDER_LOAD = 0.05, 0.3
_TRIM = 0.1


class Operator:
    def __init__(self, crew: Crew, seed: int) -> None:
        # A stream of its own keeps the plant's noise the same, whatever the operator does.
        self._random = random = np.random.default_rng([seed, 1])
        self.delay = crew.delay * random.lognormal(0, 0.6)
        self.scatter = crew.scatter * random.uniform(0.5, 1.5)
        self.workload = min(1.0, crew.workload * random.uniform(0, 2))
        self._trusts = random.random() < crew.trust
        self._slips = random.random() < _SLIP + _SLIP_UNDER_LOAD * self.workload
        self._readiness, self._believed, self._is_helped = 0.0, NO_FAULT, False

    def work(self, run: Run) -> Run:
        while not run.is_over:
            self._respond(run, run.step())
        return run

    def _respond(self, run: Run, now: Moment) -> None:
        self._is_helped |= now.intervention in ("supervisor", "automation")
        heeds = bool(now.advice) and (self._trusts or self._is_helped)
        if run.is_automated or not (now.alarms or heeds):
            return
        if now.intervention == "automation" and self._trusts:
            run.automate()
            return
        haste = 1 + (self._believed != NO_FAULT) + (now.intervention == "check") + self._is_helped
        slowed = self.delay * (1 + self.workload * len(now.unacknowledged) / 2)
        self._readiness += haste * run.process.seconds / slowed
        if self._readiness < 1:
            return
        self._readiness = 0
        if now.unacknowledged:
            run.acknowledge()
        if now.advice and (heeds or now.intervention == "check"):
            self._set(run, now.advice.fault, now.advice.setting)
        elif (fault := self._diagnosis(run, now)) != NO_FAULT:
            self._set(run, fault, self._by_procedure(run, now, fault))

    def _diagnosis(self, run: Run, now: Moment) -> str:
        others = [name for name in run.process.faults if name != now.fault]
        if self._believed == NO_FAULT:
            return str(self._random.choice(others)) if self._slips and others else now.fault
        return now.fault if self._random.random() < 0.5 else self._believed

    def _by_procedure(self, run: Run, now: Moment, fault: str) -> float:
        """Its value at first, and then a nudge against the deviation at each look."""
        procedure, process = run.process.faults[fault], run.process
        if fault != self._believed:
            return procedure.value
        held = procedure.variables[0]
        off = process.variables[held].deviation(now.readings[held])
        nudge = _TRIM * process.controls[procedure.control].span * float(np.clip(off, -2, 2))
        return run.settings[procedure.control] - procedure.direction * nudge

    def _set(self, run: Run, fault: str, value: float) -> None:
        process = run.process
        if self._believed not in (fault, NO_FAULT):
            run.act(process.faults[self._believed].control, None)
        control, self._believed = process.controls[process.faults[fault].control], fault
        run.follow(fault, control.clip(self._random.normal(value, self.scatter * control.span)))
