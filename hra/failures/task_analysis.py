"""An event's hierarchical task analysis, and the times that its steps give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import Field

from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.methods.spelling import NoItems, Spelling
from hra.methods.timeline import FROM_STEPS, TIMES, Amount, Time, Timeline

Phase = Literal["decide", "act"]
PHASES: tuple[Phase, ...] = ("decide", "act")
_MINUTES = Ask("Minutes", "A median. A group takes as long as its steps, unless you state more.")
_PHASE = Ask("It is to", "Whether its time is to decide or to act.", empty="as its group, or act")
_ALONGSIDE = Ask("Alongside", "It starts with the step before it, and not after that.")


class TaskStep(Record):
    what: Annotated[str, Field(min_length=1), Ask("What", "What is done.")]
    who: Annotated[str, Ask("Who", "Empty means the same as for its group.")] = ""
    where: Annotated[str, Ask("Where", "Empty means the same as for its group.")] = ""
    minutes: Annotated[Amount | None, _MINUTES] = None
    source: Annotated[str, Ask("  source", "Of that time. Empty means that of its group.")] = ""
    phase: Annotated[Phase | None, _PHASE] = None
    alongside: Annotated[bool, _ALONGSIDE] = False
    procedure: Annotated[str, Ask("Procedure", "The procedure and its step.")] = ""
    error: Annotated[str, Ask("Can go wrong", "What can go wrong in it.")] = ""
    recovery: Annotated[str, Ask("Recovered by", "How that would be noticed and put right.")] = ""
    steps: Annotated[tuple["TaskStep", ...], NoItems, Ask("Step")] = optional(())


TaskSteps = Annotated[tuple[TaskStep, ...], Ask("Step")]


@dataclass(frozen=True)
class Scheduled:
    """A step with what it takes from its groups. Its minutes run from the cue.

    It `is_timed` if it, or a group that it is in, states minutes.
    """

    number: str
    step: TaskStep
    who: str
    where: str
    source: str
    phase: Phase
    is_timed: bool
    start: float
    end: float

    @property
    def name(self) -> str:
        return f"{self.number} {self.step.what}"


def schedule(steps: Sequence[TaskStep], group: Scheduled | None = None) -> list[Scheduled]:
    """Each group before its steps. A step waits for all those before it, unless it is alongside."""
    scheduled: list[Scheduled] = []
    start = end = group.start if group else 0.0
    for position, step in enumerate(steps, 1):
        start = start if step.alongside else end
        own = Scheduled(
            f"{group.number}.{position}" if group else str(position),
            step,
            step.who or (group.who if group else ""),
            step.where or (group.where if group else ""),
            step.source or (group.source if group else ""),
            step.phase or (group.phase if group else "act"),
            step.minutes is not None or bool(group and group.is_timed),
            start,
            start + (step.minutes or 0),
        )
        inner = schedule(step.steps, own)
        done = max(each.end for each in (own, *inner))
        scheduled += [replace(own, end=done), *inner]
        end = max(end, done)
    return scheduled


def minutes_of(steps: Sequence[TaskStep]) -> dict[Phase, float]:
    """A minute in which anybody decides is one to decide, and any other is one to act."""
    scheduled, deciding, reached = schedule(steps), 0.0, 0.0
    for start, end in sorted(_deciding(scheduled)):
        deciding += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    total = max((each.end for each in scheduled), default=0.0)
    return {"decide": round(deciding, 9), "act": round(total - deciding, 9) + 0.0}


def _deciding(scheduled: Sequence[Scheduled]) -> Iterator[tuple[float, float]]:
    for each in scheduled:
        if each.phase == "decide":
            # A group's own time is what it states beyond its steps.
            inner = (s.end for s in scheduled if s.number.startswith(f"{each.number}."))
            yield max(inner, default=each.start), each.end


def with_step_times(timeline: Timeline, steps: Sequence[TaskStep]) -> Timeline:
    minutes = minutes_of(steps)
    times = {str(p): Time(minutes=minutes[p], source=FROM_STEPS) for p in timeline.from_steps}
    return timeline.model_copy(update=times)


def time_fault(timeline: Timeline | None, steps: Sequence[TaskStep]) -> str:
    """Why the timeline and the steps cannot stand together, if they cannot."""
    if timeline is None:
        return ""
    if timeline.from_steps and not steps:
        return f"its timeline needs {', '.join(timeline.from_steps)} too, or a task analysis."
    untimed = [each.name for each in schedule(steps) if not (each.is_timed or each.step.steps)]
    if timeline.from_steps and untimed:
        return f"its timeline comes from its steps, so give the minutes of {listing(untimed, 3)}."
    if round((total := sum(minutes_of(steps).values())) - timeline.required, 9) > 0:
        stated = " and ".join(phase for phase in PHASES if phase not in timeline.from_steps)
        return (
            f"its steps take {total:g} minutes, and its timeline allows {timeline.required:g}. "
            f"Clear {stated} in the timeline, so that the steps give it, or state more."
        )
    return ""


def unsourced(steps: Sequence[TaskStep]) -> Iterator[str]:
    for each in schedule(steps):
        if each.step.minutes and not each.source:
            yield f"the source of the minutes of {each.step.what}"


def clashes(steps: Sequence[TaskStep]) -> Iterator[str]:
    """One person cannot do two steps at once."""
    single = [each for each in schedule(steps) if each.who and not each.step.steps]
    for first, second in combinations(single, 2):
        overlap = min(first.end, second.end) - max(first.start, second.start)
        if fold(first.who) == fold(second.who) and overlap > 1e-9:
            yield f"{first.who} does the steps {first.number} and {second.number} at the same time."


class TimelineSpelling(Spelling[Timeline]):
    """A time that the steps give is no field of its own."""

    def _dumped(self, sheet: Timeline) -> Any:
        stated = super()._dumped(sheet).items()
        return {key: value for key, value in stated if key not in TIMES.keys() & sheet.from_steps}
