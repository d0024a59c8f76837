"""A cited figure that holds a time and a dependence already, and how to take them out of it."""

from dataclasses import dataclass

from hra.failures.dependence import Level, conditional, independent
from hra.failures.events import CitedValue, FailureEvent


@dataclass(frozen=True)
class Held:
    """`late` is the probability of running out of time. A `level` of None is not known."""

    level: Level | None
    late: float

    def taken_from(self, figure: float) -> float:
        alone = independent(figure, self.level or "zero")
        # Under a certain failure nothing is left to recover, and the figure stays.
        return alone if self.late == 1 else max(0.0, (alone - self.late) / (1 - self.late))

    def fits(self, figure: float) -> bool:
        """No figure that holds it lies below this least one, which may be cut to two digits."""
        least = conditional(self.late, self.level or "zero")
        return figure >= min(least, float(f"{least:.2g}"))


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
