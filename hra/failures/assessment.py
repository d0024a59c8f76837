"""From an event's method to its HEP of record: time, the floor, and then its own dependence."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hra.base.errors import INPUT_ERRORS, HraError, NeedsInputError
from hra.base.names import listing
from hra.failures import final_figures, imported, time_levels
from hra.failures.distribution import Distribution
from hra.failures.events import METHOD_NAMES, FailureEvent, Method
from hra.failures.psa_documents import is_same_figure
from hra.failures.unused import Unused, unused
from hra.methods.cited import CitedValue
from hra.methods.dependence_levels import conditional
from hra.methods.inference import NetworkResult, NetworkUse
from hra.methods.spar_h.worksheet import Worksheet

StageKind = Literal["method", "held", "time", "floor", "switched off", "dependence", "signed"]

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def nodes_named_for_time(network: NetworkResult) -> list[str]:
    """Of those above the event. A name only prompts a question, and never moves a figure."""
    return sorted(node for node in network.above if "time" in map(str.lower, _WORDS.findall(node)))


@dataclass(frozen=True)
class Stage:
    what: str
    hep: float
    kind: StageKind = "method"


@dataclass(frozen=True)
class Estimate:
    """By one method. Each stage holds those before it."""

    stages: tuple[Stage, ...]
    network: NetworkResult | None = None

    @property
    def hep(self) -> float:
        return self.stages[-1].hep

    @property
    def floor_binds(self) -> bool:
        return self.has("floor")

    def has(self, kind: StageKind) -> bool:
        return any(stage.kind == kind for stage in self.stages)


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
        event, psa = self.event, self.event.psa
        cited = event.value.median_factor if event.value and event.method == "value" else None
        factor = event.error_factor or cited
        is_unchanged = psa and is_same_figure(self.hep, psa.probability)
        return Distribution(
            self.hep, factor, psa if psa and is_unchanged and factor == psa.error_factor else None
        )

    @property
    def unused(self) -> tuple[Unused, ...]:
        """The fields that do not reach the HEP of record or its distribution, and why."""
        if self.of_record is None or self.event.method is None:
            return ()
        is_factor, network = time_is_factor(self.event, self.event.method), self.of_record.network
        return unused(self.event, self.distribution, is_factor, network.idle if network else ())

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
            "unused": [asdict(each) for each in self.unused],
            "event": self.event.model_dump(exclude_defaults=True),
        }


def assess(
    event: FailureEvent, floor: float, ask: Callable[[NetworkUse], NetworkResult]
) -> Assessment:
    estimates: dict[Method, Estimate] = {}
    problems: dict[Method | None, str] = {} if event.method else {None: "Give it a method."}
    for method in event.methods:
        try:
            network = ask(event.network) if event.network and method == "network" else None
            estimates[method] = Estimate(tuple(_stages(event, method, floor, network)), network)
        except INPUT_ERRORS as error:
            problems[method] = str(error)
    notes: list[str] = []
    if event.method in estimates:
        notes += _notes(event, estimates[event.method], floor)
    if event.spar_h:
        notes += _worksheet_notes(event, event.spar_h)
    if changes := imported.changes(event):
        notes.append(f"Changed since its import: {'; '.join(changes)}.")
    return Assessment(event, estimates, problems, tuple(notes))


def time_is_factor(event: FailureEvent, method: Method) -> bool:
    """Time counts once. Unless the analyst says otherwise, only SPAR-H holds it as a factor."""
    counts = event.timeline.counts if event.timeline else None
    return counts == "factor" if counts else method == "spar_h"


def _by_method(event: FailureEvent, method: Method, network: NetworkResult | None) -> Stage:
    how = f"By the {METHOD_NAMES[method]}"
    if network:
        if band := network.band:
            how += f": {band.how}"
        return Stage(how, network.mean)
    if event.spar_h and method == "spar_h":
        is_rated = any(not part.of("time").is_nominal for part in event.spar_h.parts.values())
        if is_rated and not time_is_factor(event, method):
            raise HraError(
                "Time would count twice. Set the method's available time to nominal, or let time "
                "count as a factor."
            )
        return Stage("By SPAR-H", event.spar_h.hep())
    if event.value and method == "value":
        return Stage(how, event.value.mean)
    return Stage(how, min(math.fsum(step.unrecovered for step in event.steps), 1.0))


def _stages(
    event: FailureEvent, method: Method, floor: float, network: NetworkResult | None
) -> Iterator[Stage]:
    yield (stage := _by_method(event, method, network))
    value = event.value if method == "value" else None
    is_final = False
    if value and value.final:
        held = final_figures.held(event, value)
        is_final = held == final_figures.stated(event) or final_figures.is_stuck(event, value)
        if not is_final and (alone := held.taken_from(stage.hep)) != stage.hep:
            yield (stage := Stage(f"Without {_held_text(held)}, which it holds", alone, "held"))
    if (timeline := event.timeline) and timeline.margin < 0:
        yield (stage := Stage(f"The time is {-timeline.margin:g} minutes short", 1.0, "time"))
    elif timeline and not is_final and not time_is_factor(event, method):
        late = timeline.running_out
        what = f"Or out of time, with probability {late:.4g}"
        yield (stage := Stage(what, stage.hep + late - stage.hep * late, "time"))
    if stage.hep < floor:
        if value and value.hep == stage.hep == 0 and event.psa and event.psa.probability == 0:
            yield Stage("Switched off in the PSA, so no floor applies", 0.0, "switched off")
        else:
            yield (stage := Stage("Raised to the floor", floor, "floor"))
    if event.dependence and not is_final:
        if level := event.dependence.level:
            yield Stage(f"With {level} dependence", conditional(stage.hep, level), "dependence")
        elif not (value and value.final):
            raise HraError("Give its dependence a level, or answer the four questions.")


def _held_text(held: final_figures.Held) -> str:
    parts = []
    if held.level not in (None, "zero"):
        parts.append(f"{held.level} dependence")
    if held.late:
        parts.append(f"a chance of {held.late:.4g} of running out of time")
    return " and ".join(parts)


def _notes(event: FailureEvent, estimate: Estimate, floor: float) -> Iterator[str]:
    if estimate.floor_binds:
        yield f"The floor of {floor:g} binds."
    if estimate.has("switched off"):
        yield "The PSA has it switched off, so no floor applies."
    if event.value and event.value.final and event.method == "value":
        yield from _final_notes(event, event.value)
    if (timeline := event.timeline) and (late := timeline.running_out) > estimate.hep:
        yield (
            f"Its timeline runs out with probability {late:.3g}, which is above its HEP. Check "
            "its available time, or let time count as a probability."
        )
    if network := estimate.network:
        yield from (f"In its network: {caution}" for caution in network.cautions)
        is_open = timeline and timeline.counts is None and timeline.running_out
        if is_open and (nodes := nodes_named_for_time(network)):
            yield (
                f"The chance of running out of time is added. If {listing(nodes)} holds it "
                "already, set time_counts to factor."
            )


def _final_notes(event: FailureEvent, value: CitedValue) -> Iterator[str]:
    claimed = final_figures.claimed(event, value)
    if final_figures.is_stuck(event, value):
        yield (
            f"Its cited value of {value.mean:.4g} holds {_held_text(claimed)}, and says nothing of "
            "the HEP without that, so it stays. Give the figure for what the event now states."
        )
    is_short = event.timeline and event.timeline.margin < 0
    if claimed != final_figures.held(event, value) and not is_short:
        yield (
            f"Its cited value of {value.mean:.4g} is too low to hold {_held_text(claimed)}, so "
            "what it cannot hold is applied to it."
        )


def _worksheet_notes(event: FailureEvent, sheet: Worksheet) -> Iterator[str]:
    if not math.isclose(sheet.hep(), ruled := sheet.hep(rule=True)):
        policy = ", which is its file's policy" if sheet.origin else ""
        yield (
            f"Its worksheet gives {sheet.hep():.4g} without SPAR-H's rule for three or more "
            f"negative factors{policy}. The rule would give {ruled:.4g}."
        )
    for name, result in sheet.results().items():
        if result.with_two_negatives > result.hep:
            yield (
                f"By SPAR-H's rule for three negative factors its {name} is {result.hep:.4g}, "
                f"which is lower than the {result.with_two_negatives:.4g} that its two worst "
                "factors would give without the others."
            )
    yield from (each.text for each in time_levels.unanswered(event))
