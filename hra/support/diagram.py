"""The influence diagram at work: from readings to a fault, a procedure step and an interval.

Its names tie it to the process. A chance node named after a variable takes that reading, and one
named CONTROL_set whether that control has been set. The decisions are `diagnosis`, `step`, and
CONTROL_value for each fault's control. All else is the analyst's to change.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.network.network import Network
from hra.support.process import NO_FAULT, Process
from networks.inference import Engine
from networks.live import Filter
from networks.model import Array, Instance, Model, Node

DIAGNOSIS, STEP = "diagnosis", "step"
_RANGE = re.compile(r"below (\S+)|from (\S+)|(\S+) to (\S+)")


def value_node(control: str) -> str:
    return f"{control}_value"


def set_node(control: str) -> str:
    return f"{control}_set"


def read_range(node: str, state: str) -> tuple[float, float]:
    if match := _RANGE.fullmatch(" ".join(state.casefold().split())):
        below, above, first, last = match.groups()
        low = -math.inf if below else to_number(above or first)
        high = math.inf if above else to_number(below or last)
        if low is not None and high is not None and low < high:
            return low, high
    raise HraError(f"{node} has the state {state}. Name a range: below 1, 1 to 2, or from 2.")


def _cuts(node: str, states: Sequence[str]) -> list[float]:
    lows, highs = zip(*(read_range(node, state) for state in states), strict=True)
    if [*lows, math.inf] != [-math.inf, *highs]:
        raise HraError(f"The states of {node} must cover all values once, from the lowest up.")
    return list(lows[1:])


@dataclass(frozen=True)
class Advice:
    """`belief` is the probability of the fault that is named, and `reason` the readings that speak
    most for it. `value` is the agent's, and is there only if it lies inside the interval."""

    fault: str
    step: str
    low: float
    high: float
    belief: float | None
    reason: str
    control: str
    value: float | None = None

    @property
    def setting(self) -> float:
        return (self.low + self.high) / 2 if self.value is None else self.value


class Diagram:
    """Since no decision is a parent of a chance node, each slice's best choice stands alone."""

    def __init__(self, network: Network, process: Process) -> None:
        self.network, self.process, nodes = network, process, network.model.every
        minutes = network.spec.slice_minutes
        if minutes and not math.isclose(60 * minutes, process.seconds, rel_tol=0.02):
            raise HraError(f"A slice of {network.name} must last {process.seconds:g} s.")
        values = (value_node(fault.control) for fault in process.faults.values())
        self._decisions = list(dict.fromkeys([DIAGNOSIS, STEP, *values]))
        if lacking := [n for n in self._decisions if n not in network.model.decisions]:
            raise HraError(
                f"{network.name} is no support diagram: it lacks the decision {listing(lacking)}. "
                "Start from the template decision-support."
            )
        for state in nodes[DIAGNOSIS].states:
            process.fault(state)
        chance = [node for node in nodes.values() if node.kind == "chance"]
        for node in chance:
            if acts := [p for p in (*node.parents, *node.previous) if nodes[p].kind != "chance"]:
                raise HraError(f"Remove the arc {acts[0]} → {node.name}: advice may go unheeded.")
        names = {node.name for node in chance if node.timing == "dynamic"}
        self._cuts = {n: _cuts(n, nodes[n].states) for n in process.variables if n in names}
        self.unread = tuple(n for n, v in process.variables.items() if v.cuts and n not in names)
        self._set = {c: set_node(c) for c in process.controls if set_node(c) in names}
        if wrong := [n for n in self._set.values() if nodes[n].states != ("no", "yes")]:
            raise HraError(f"{wrong[0]} must have the states no, yes.")
        self._intervals = {f.control: self._ranges(f.control) for f in process.faults.values()}
        self._has_fault = "fault" in names
        worths = [self._worth(name) for name in self._decisions]
        self._engine = Engine(Model([*(n for n in chance if n.timing != "terminal"), *worths], 2))
        wanted = [*self._decisions, "fault"] if self._has_fault else self._decisions
        self._targets = [Instance(name, 0) for name in wanted]
        self._fresh = Filter(self._engine)

    def _ranges(self, control: str) -> list[tuple[float, float]]:
        name, limits = value_node(control), self.process.controls[control]
        ranges = [read_range(name, state) for state in self.network.nodes[name].states]
        if any(low < limits.low or high > limits.high for low, high in ranges):
            raise HraError(f"Each state of {name} must lie from {limits.low:g} to {limits.high:g}.")
        return ranges

    def _worth(self, decision: str) -> Node:
        """A chance node whose posterior for each option rises in line with its expected utility."""
        nodes = self.network.model.every
        utilities = [n for n in nodes.values() if n.kind == "utility" and decision in n.parents]
        parents = list(dict.fromkeys(p for n in utilities for p in n.parents if p != decision))
        is_plain = all(nodes[p].kind == "chance" for p in parents)
        has_sums = any(node.kind == "sum" for node in nodes.values())
        looks_back = any(self.network.nodes[node.name].transition for node in utilities)
        if not utilities or not is_plain or has_sums or looks_back:
            raise HraError(
                f"{decision} needs a utility node, "
                "whose other parents are chance nodes of the same slice. Utilities simply add up."
            )
        axes = [*parents, decision]
        total = np.zeros([len(nodes[name].states) for name in axes])
        for node in utilities:
            sizes = [len(nodes[parent].states) for parent in node.parents]
            table = self.network.table(node.name).reshape(sizes)
            order = sorted(range(len(node.parents)), key=lambda i: axes.index(node.parents[i]))
            shape = [n if a in node.parents else 1 for a, n in zip(axes, total.shape, strict=True)]
            total += table.transpose(order).reshape(shape)
        shares = (total - total.min()) / (np.ptp(total) or 1) / (total.shape[-1] + 1)
        table = np.concatenate([shares, 1 - shares.sum(-1, keepdims=True)], axis=-1)
        states = tuple(map(str, range(table.shape[-1])))
        return Node(decision, states, table, tuple(parents), "dynamic")

    def start(self) -> Filter:
        return copy(self._fresh)

    def step(
        self, beliefs: Filter, readings: Mapping[str, float], settings: Mapping[str, float]
    ) -> Advice | None:
        nodes = self.network.nodes
        seen = {name: bisect_right(cuts, readings[name]) for name, cuts in self._cuts.items()}
        for control, name in self._set.items():
            seen[name] = int(settings.get(control, -math.inf) > self.process.controls[control].low)
        findings = {
            Instance(name, 0): np.eye(len(nodes[name].states))[[state]]
            for name, state in seen.items()
        }
        values, _ = beliefs.step(findings, {}, self._targets)
        best = {n: int(v[:-1].argmax()) for n, v in zip(self._decisions, values, strict=False)}
        if (fault := nodes[DIAGNOSIS].states[best[DIAGNOSIS]]) == NO_FAULT:
            return None
        control = self.process.faults[fault].control
        is_known = self._has_fault and fault in nodes["fault"].states
        return Advice(
            fault,
            nodes[STEP].states[best[STEP]],
            *self._intervals[control][best[value_node(control)]],
            float(values[-1][nodes["fault"].states.index(fault)]) if is_known else None,
            self._reason(fault, seen) if is_known else "",
            control,
        )

    def _reason(self, fault: str, seen: Mapping[str, int]) -> str:
        nodes, ratios = self.network.model.every, {}
        states = nodes["fault"].states
        for name in self._cuts:
            if nodes[name].parents == ("fault",) and NO_FAULT in states:
                column: Array = nodes[name].values("initial")[:, seen[name]]
                usual = column[states.index(NO_FAULT)] + 1e-12
                ratios[name] = column[states.index(fault)] / usual
        telling = [n for n in sorted(ratios, key=ratios.__getitem__)[::-1] if ratios[n] > 2][:2]
        return ", ".join(f"{name} {nodes[name].states[seen[name]]}" for name in telling)
