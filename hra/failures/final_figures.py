"""A cited figure that holds a time and a dependence already, and how to take them out of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from hra.base.numbers import printed_number
from hra.failures.events import FailureEvent
from hra.methods.cited import CitedValue
from hra.methods.dependence_levels import Level, conditional
from hra.methods.derivation import Derivation, with_level


@dataclass(frozen=True)
class Held:
    """`late` is the probability of running out of time. A `level` of None is not known."""

    level: Level | None
    late: float

    @property
    def least(self) -> float:
        """Of an event that could not fail otherwise."""
        return conditional(self.late, self.level or "zero")

    def taken_from(self, figure: Derivation) -> Derivation:
        late = Derivation("Out of time", self.late)
        least = with_level("What it holds", late, self.level or "zero")
        label = f"Without {self}, which it holds"
        return Derivation(label, rule="without", parts=[figure, least], stage="held")

    def hides(self, figure: float) -> bool:
        """Whether the figure, as it is rounded, is all this and says nothing of the rest."""
        return self.least > 0 and figure - self.least <= printed_number(repr(figure))[1] / 2

    def fits(self, figure: float) -> bool:
        """No figure that holds it lies below this least one, which may be cut to two digits."""
        return figure >= min(self.least, float(f"{self.least:.2g}"))

    def __str__(self) -> str:
        parts = []
        if self.level not in (None, "zero"):
            parts.append(f"{self.level} dependence")
        if self.late:
            parts.append(f"a chance of {self.late:.4g} of running out of time")
        return " and ".join(parts)


def stated(event: FailureEvent) -> Held:
    return Held(event.level, event.running_out)


def claimed(event: FailureEvent, value: CitedValue) -> Held:
    late = event.running_out if value.held_time is None else value.held_time
    return Held(value.held_dependence or event.level, late)


def held(event: FailureEvent, value: CitedValue) -> Held:
    """What the figure is said to hold, without what it is too low to hold."""
    claim = claimed(event, value)
    options = (claim, Held(claim.level, 0.0), Held("zero", claim.late), Held("zero", 0.0))
    return next(option for option in options if option.fits(value.mean))


def is_stuck(event: FailureEvent, value: CitedValue) -> bool:
    """Whether the event states less than the figure holds, and that cannot be taken out of it."""
    inside, now = held(event, value), stated(event)
    return inside != now and inside.hides(value.mean) and now.least <= max(value.mean, inside.least)


def notes(event: FailureEvent, value: CitedValue) -> Iterator[str]:
    claim, figure = claimed(event, value), f"Its cited value of {value.mean:.4g}"
    if is_stuck(event, value):
        yield (
            f"{figure} holds {claim}, and says nothing of the HEP without that, so it stays. "
            "Give the figure for what the event now states."
        )
    is_short = event.timeline and event.timeline.margin < 0
    if claim != held(event, value) and not is_short:
        yield f"{figure} is too low to hold {claim}, so what it cannot hold is applied to it."
