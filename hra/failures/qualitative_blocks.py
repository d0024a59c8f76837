"""An event's qualitative analysis on its sheet: its facts, its steps and its timeline."""

from collections.abc import Iterator

from hra.blocks.document import Block, Paragraph, Table, Timelines
from hra.blocks.wording import formatted
from hra.failures.events import OWN_PARTS, FailureEvent
from hra.failures.fields import spellings
from hra.failures.task_analysis import Scheduled, schedule

_MOST_DRAWN = 30


def qualitative_facts(event: FailureEvent) -> dict[str, str]:
    fields = spellings()["qualitative"].fields
    facts = {
        fields[key].parameter.label: getattr(event, key)
        for key in OWN_PARTS["qualitative"].model_fields
        if key != "feasible"
    }
    verdict = {True: "Feasible.", False: "Not feasible.", None: ""}[event.feasible]
    return facts | {"Feasibility": f"{verdict} {event.feasibility}".strip()}


def task_blocks(event: FailureEvent) -> Iterator[Block]:
    if not (scheduled := schedule(event.task_analysis)):
        return
    rows = [
        (
            each.name + (f" ({each.step.procedure})" if each.step.procedure else ""),
            "; ".join(filter(None, [each.who, each.where])),
            each.step.source,
            formatted(each.end - each.start, "g") if each.end > each.start else "",
        )
        for each in scheduled
    ]
    yield Table(
        f"{event.id}: task analysis", ("Step", "Who; where", "Source of time", "Minutes"), rows, 3
    )
    errors = [
        (each.name, each.step.error, each.step.recovery or "None is credited")
        for each in scheduled
        if each.step.error or each.step.recovery
    ]
    if errors:
        header = ("Step", "What can go wrong", "How it is recovered")
        yield Table(f"{event.id}: what can go wrong", header, errors, labels=3)


def timeline_blocks(event: FailureEvent) -> Iterator[Block]:
    if (timeline := event.timeline) is None:
        return
    times = (time for total in timeline.derivation().parts for time in total.parts)
    rows = [(time.label, time.basis.source or "", formatted(time.figure, "g")) for time in times]
    yield Table(f"{event.id}: timeline", ("Time", "Source", "Minutes"), rows, labels=2)
    cue, closes = timeline.delay.minutes, timeline.window.minutes
    bars = [("In all", cue, cue + timeline.decide.minutes, cue + timeline.required, closes)]
    for each in _drawn(schedule(event.task_analysis)):
        start, end = cue + each.start, cue + each.end
        bars.append((each.name, start, end if each.phase == "decide" else start, end, closes))
    yield Timelines(f"{event.id}: from the cue until the window closes", bars)
    yield Paragraph(str(timeline))
    if timeline.reason:
        yield Paragraph(f"Why the level of time stands beside it: {timeline.reason}")


def _drawn(scheduled: list[Scheduled]) -> list[Scheduled]:
    """The finest level that fits."""
    timed = [each for each in scheduled if each.end > each.start]
    groups = {each.number.rpartition(".")[0] for each in timed}
    for depth in range(max((each.number.count(".") for each in timed), default=0), -1, -1):
        shown = [
            each
            for each in timed
            if each.number.count(".") == depth
            or (each.number.count(".") < depth and each.number not in groups)
        ]
        if len(shown) <= _MOST_DRAWN:
            return shown
    return []
