"""In which order errors can occur, as their timelines and their stated dependences tell."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from hra.failures.events import FailureEvent

# SPAR-H says "seconds to a few minutes". A wider gap errs toward more dependence.
CLOSE_MINUTES = 15
_TURNS = {"before": 0, "causing": 1, "after": 2}


class Span(NamedTuple):
    """In minutes from the initiating event: its cue, when it is done, and when it is too late."""

    cue: float
    decided: float
    done: float
    closes: float


class Times:
    def __init__(self, events: Iterable[FailureEvent]) -> None:
        self.spans: dict[str, Span] = {}
        self._turns: dict[str, int] = {}
        for event in events:
            if timeline := event.timeline:
                cue, closes = timeline.delay.minutes, timeline.window.minutes
                decided = cue + timeline.decide.minutes
                self.spans[event.id] = Span(cue, decided, cue + timeline.required, closes)
            if event.type:
                self._turns[event.id] = _TURNS[event.type]

    def why_before(self, first: str, second: str) -> str:
        """Why the first must come before the second, if it must."""
        if self._turns.get(first, 2) < self._turns.get(second, 0):
            return f"their types put {first} earlier than {second}"
        one, other = self.spans.get(first), self.spans.get(second)
        if one and other and one.cue < one.closes <= other.cue:
            return (
                f"{second} is cued at minute {other.cue:g}, "
                f"and the window of {first} has closed by minute {one.closes:g}"
            )
        return ""

    def contradictions(self, order: Sequence[str]) -> Iterator[str]:
        reasons = (self.why_before(later, earlier) for earlier, later in combinations(order, 2))
        for reason in filter(None, reasons):
            yield f"The order {' > '.join(order)} contradicts the events: {reason}."

    def gap(self, earlier: str, later: str) -> float | None:
        """The minutes from when the one is done to the cue of the other."""
        one, other = self.spans.get(earlier), self.spans.get(later)
        return other.cue - one.done if one and other else None

    def are_close(self, earlier: str, later: str) -> bool | None:
        """None unless both have a timeline."""
        return None if (gap := self.gap(earlier, later)) is None else gap <= CLOSE_MINUTES

    def gap_text(self, earlier: str, later: str) -> str:
        if (gap := self.gap(earlier, later) or 0) > 0:
            return f"it is cued {gap:g} minutes after the other is done"
        return "their timelines overlap"

    def is_pre_initiator(self, event: str) -> bool:
        return self._turns.get(event) == _TURNS["before"]


def ordered(
    errors: Iterable[str],
    heps: Mapping[str, float],
    precedes: Callable[[str, str], bool],
    spans: Mapping[str, Span] | None = None,
) -> tuple[str, ...]:
    """Of those that may come next, the likeliest, which gives the highest joint HEP.

    With `spans`, those that have a timeline keep the order of their cues among themselves.
    """
    waiting, order = sorted(errors, key=lambda error: (-heps[error], error)), []
    while waiting:
        free = [
            e for e in waiting if not any(o != e and precedes(o, e) for o in waiting)
        ] or waiting
        if spans and free[0] in spans:
            free = sorted(filter(spans.__contains__, free), key=lambda error: spans[error].cue)
        order.append(free[0])
        waiting.remove(free[0])
    return tuple(order)
