"""From an event's method to its HEP of record: time, the floor, and then its own dependence."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hra.errors import INPUT_ERRORS, HraError, NeedsInputError
from hra.failures import spar_h
from hra.failures.dependence import conditional
from hra.failures.distribution import Distribution
from hra.failures.events import METHOD_NAMES, FailureEvent, Method, NetworkUse
from hra.failures.from_network import NetworkResult

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def is_time_node(name: str) -> bool:
    return "time" in map(str.lower, _WORDS.findall(name))


@dataclass(frozen=True)
class Stage:
    what: str
    hep: float


@dataclass(frozen=True)
class Estimate:
    """By one method. Each stage holds those before it."""

    stages: tuple[Stage, ...]
    floor_binds: bool
    network: NetworkResult | None = None

    @property
    def hep(self) -> float:
        return self.stages[-1].hep


@dataclass(frozen=True)
class Assessment:
    """`problems` say why a method gives no estimate."""

    event: FailureEvent
    estimates: dict[Method, Estimate]
    problems: dict[Method | None, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def of_record(self) -> Estimate | None:
        return self.estimates.get(self.event.method) if self.event.method else None

    @property
    def hep(self) -> float:
        if self.of_record is None:
            raise NeedsInputError(f"{self.id} has no HEP. {self.problems[self.event.method]}")
        return self.of_record.hep

    @property
    def distribution(self) -> Distribution:
        event = self.event
        cited = event.value.median_factor if event.value and event.method == "value" else None
        return Distribution(self.hep, event.error_factor or cited)

    def to_dict(self) -> dict[str, Any]:
        found = self.of_record
        return {
            "id": self.id,
            "method": self.event.method,
            "hep": found and found.hep,
            "distribution": found and self.distribution.to_dict(),
            "floor_binds": found and found.floor_binds,
            "stages": {m: [vars(s) for s in each.stages] for m, each in self.estimates.items()},
            "notes": [*self.problems.values(), *self.notes],
            "event": self.event.model_dump(exclude_defaults=True),
        }


def assess(
    event: FailureEvent, floor: float, ask: Callable[[NetworkUse], NetworkResult]
) -> Assessment:
    estimates: dict[Method, Estimate] = {}
    problems: dict[Method | None, str] = {} if event.method else {None: "Give it a method."}
    for method in event.methods:
        try:
            found = ask(event.network) if event.network and method == "network" else None
            estimates[method] = _estimate(event, method, floor, found)
        except INPUT_ERRORS as error:
            problems[method] = str(error)
    notes = []
    if estimate := estimates.get(event.method) if event.method else None:
        notes += [f"The floor of {floor:g} binds."] * estimate.floor_binds
        if event.timeline and (late := event.timeline.running_out) > estimate.hep:
            notes.append(
                f"Its timeline runs out with probability {late:.3g}, which is above its HEP. Check "
                "its available time, or let time count as a probability."
            )
        notes += (
            [f"In its network: {c}" for c in estimate.network.cautions] if estimate.network else []
        )
    if (sheet := event.spar_h) and not math.isclose(sheet.hep(), sheet.hep(rule=True)):
        notes.append(
            f"Its worksheet gives {sheet.hep():.4g} without SPAR-H's rule for three or more "
            f"negative "
            f"factors{', as imported' * bool(sheet.origin)}. The rule would give "
            f"{sheet.hep(rule=True):.4g}."
        )
    return Assessment(event, estimates, problems, tuple(notes))


def _estimate(
    event: FailureEvent, method: Method, floor: float, found: NetworkResult | None
) -> Estimate:
    is_final = False
    if found:
        hep = found.mean
    elif event.spar_h and method == "spar_h":
        hep = event.spar_h.hep()
    elif event.value and method == "value":
        hep, is_final = event.value.mean, event.value.final
    else:
        hep = min(math.fsum(step.unrecovered for step in event.steps), 1.0)
    how = "By SPAR-H" if method == "spar_h" else f"By the {METHOD_NAMES[method]}"
    if found and found.band:
        how += f": the mean of {found.band.samples:,} draws, ±{found.band.error:.1e}"
    stages = [Stage(how, hep)]
    if (timeline := event.timeline) and timeline.margin < 0:
        stages.append(Stage(f"The time is {-timeline.margin:g} minutes short", 1.0))
    elif timeline and not is_final and _time_is_added(event, method, found):
        late = timeline.running_out
        stages.append(
            Stage(f"Or out of time, with probability {late:.4g}", hep + late - hep * late)
        )
    if binds := stages[-1].hep < floor:
        stages.append(Stage("Raised to the floor", floor))
    if event.dependence and not is_final:
        if (level := event.dependence.level) is None:
            raise HraError("Give its dependence a level, or answer the four questions.")
        stages.append(Stage(f"With {level} dependence", conditional(stages[-1].hep, level)))
    return Estimate(tuple(stages), binds, found)


def _time_is_added(event: FailureEvent, method: Method, found: NetworkResult | None) -> bool:
    """Time counts once: as a factor where the method has one, unless the analyst says otherwise."""
    counts = event.timeline.counts if event.timeline else None
    parts = event.spar_h.parts.values() if event.spar_h and method == "spar_h" else ()
    nodes = [own for node, own in (found.above if found else {}).items() if is_time_node(node)]
    if counts is None:
        return not (parts or nodes)
    is_set = any(not part.of("time").is_nominal for part in parts) or any(
        states != {spar_h.NOMINAL} for states in nodes
    )
    if counts == "probability" and is_set:
        raise HraError(
            "Time would count twice. Set the method's available time to nominal, or let time count "
            "as a factor."
        )
    return counts == "probability"
