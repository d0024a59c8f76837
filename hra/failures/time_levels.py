"""A level of time in a worksheet must agree with the timeline, or a reason must say why not."""

from contextlib import suppress

from hra.base.errors import HraError
from hra.failures.events import FailureEvent
from hra.methods.protocol import Contradiction
from hra.methods.registry import require_method


def contradictions(event: FailureEvent) -> list[Contradiction]:
    """With a negative margin the HEP is 1, whatever the level."""
    timeline, contradicted = event.timeline, list[Contradiction]()
    if timeline and timeline.margin >= 0 and timeline.counts != "probability":
        for name in event.methods:
            # The assessment says why a worksheet cannot be read.
            with suppress(HraError):
                contradicted += require_method(name).contradictions(event.part(name), timeline)
    return contradicted


def unanswered(event: FailureEvent) -> list[Contradiction]:
    """Those that no reason answers."""
    return [] if event.timeline and event.timeline.reason else contradictions(event)


def unearned(event: FailureEvent) -> list[str]:
    """For each level that lowers the HEP against the timeline, what to do about it."""
    remedy = "Choose the level that the timeline gives, or say in time_reason why this one stands."
    return [f"{event.id}: {c.text} {remedy}" for c in unanswered(event) if c.takes_credit]


def without_stale_reason(old: FailureEvent | None, event: FailureEvent) -> FailureEvent:
    """A reason answers the times and the levels that it was given for."""
    if not (old and old.timeline and event.timeline):
        return event
    if set(contradictions(event)) == set(contradictions(old)):
        return event
    return event.model_copy(update={"timeline": event.timeline.model_copy(update={"reason": ""})})
