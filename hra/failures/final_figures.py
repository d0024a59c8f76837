"""A cited figure that holds a time and a dependence already, and how to take them out of it."""

from dataclasses import dataclass

from hra.base.numbers import printed_number
from hra.failures.events import FailureEvent
from hra.methods.cited import CitedValue
from hra.methods.dependence_levels import Level, conditional


@dataclass(frozen=True)
class Held:
    """`late` is the probability of running out of time. A `level` of None is not known."""

    level: Level | None
    late: float

    @property
    def least(self) -> float:
        """Of an event that could not fail otherwise."""
        return conditional(self.late, self.level or "zero")

    def taken_from(self, figure: float) -> float:
        return max(0.0, (figure - self.least) / (1 - self.least)) if self.least < 1 else figure

    def hides(self, figure: float) -> bool:
        """Whether the figure, as it is rounded, is all this and says nothing of the rest."""
        return self.least > 0 and figure - self.least <= printed_number(repr(figure))[1] / 2

    def fits(self, figure: float) -> bool:
        """No figure that holds it lies below this least one, which may be cut to two digits."""
        return figure >= min(self.least, float(f"{self.least:.2g}"))


def stated(event: FailureEvent) -> Held:
    return Held(event.level, event.running_out)


def claimed(event: FailureEvent, value: CitedValue) -> Held:
    late = event.running_out if value.held_time is None else value.held_time
    return Held(value.held_dependence or event.level, late)


def held(event: FailureEvent, value: CitedValue) -> Held:
    """What the figure is said to hold, without what it is too low to hold."""
    said = claimed(event, value)
    options = (said, Held(said.level, 0.0), Held("zero", said.late), Held("zero", 0.0))
    return next(each for each in options if each.fits(value.mean))


def is_stuck(event: FailureEvent, value: CitedValue) -> bool:
    """Whether the event states less than the figure holds, and that cannot be taken out of it."""
    inside, now = held(event, value), stated(event)
    return inside != now and inside.hides(value.mean) and now.least <= max(value.mean, inside.least)
