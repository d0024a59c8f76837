"""What the study already knows of some errors, as a combination for the analyst to accept."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from hra.base.names import fold
from hra.failures.dependence import Combination, Dependence
from hra.failures.events import FailureEvent
from hra.failures.joints import Dependences
from hra.methods.dependence_levels import LEVELS, certainty_of

# The PSA rounds its figures.
_ROUNDING = 1e-3


class Proposals:
    """Whatever nothing tells of takes the answer that gives more dependence."""

    def __init__(
        self, dependences: Dependences, events: Iterable[FailureEvent], heps: Mapping[str, float]
    ) -> None:
        self._dependences, self._heps = dependences, heps
        self._events = {event.id: event for event in events}
        self._assessed: dict[tuple[str, str], tuple[Combination, Dependence]] = {}
        for combination in sorted(dependences.assessed, key=lambda c: (len(c.events), c.name)):
            for pair, link in zip(pairwise(combination.events), combination.links, strict=True):
                if link.level:
                    self._assessed.setdefault(pair, (combination, link))

    def of(self, errors: Iterable[str]) -> Combination:
        dependences, errors = self._dependences, frozenset(errors)
        inside = dependences.formula(errors, self._heps).inside
        # A failure that is certain tells nothing of the crew, so no other is proposed to follow it.
        heps = {error: self._heps[error] if self._heps[error] < 1 else -1 for error in errors}
        return self.in_order(dependences.order_of(errors, heps, inside, by_cues=True))

    def in_order(self, order: Iterable[str]) -> Combination:
        events = tuple(order)
        links = (
            self._link(*pair).model_copy(update={"position": position, "after": ""})
            for position, pair in enumerate(pairwise(events), 2)
        )
        return Combination(events=events, links=tuple(links))

    def _link(self, earlier: str, later: str) -> Dependence:
        if (earlier, later) in self._assessed:
            combination, link = self._assessed[earlier, later]
            return link.model_copy(update={"reason": link.reason or f"as in {combination.name}"})
        own = self._events[later].dependence
        if own and own.level and earlier in own.earlier:
            return own.model_copy(update={"reason": own.reason or f"as {later} itself states"})
        for name, options in self._dependences.rules.copies.items():
            for copy in options:
                if copy.parents == (later,) and earlier in copy.after and copy.certainty:
                    certainty = copy.at(self._dependences.stated_levels.get(name)).certainty
                    level = next(n for n in LEVELS if certainty_of(n) >= certainty - _ROUNDING * 2)
                    return Dependence(stated=level, reason=f"no lower than the PSA's {name}")
        return self._by_questions(earlier, later)

    def _by_questions(self, earlier: str, later: str) -> Dependence:
        times, grounds = self._dependences.times, []
        is_apart = times.is_pre_initiator(earlier) != times.is_pre_initiator(later)
        if is_apart:
            grounds.append("one is before the initiating event")
        elif times.gap(earlier, later) is not None:
            grounds.append(times.gap_text(earlier, later))
        cues = {fold(self._events[event].cues) for event in (earlier, later)}
        has_own_cues = len(cues) == 2 and all(cues)
        if has_own_cues:
            grounds.append("their cues differ")
        grounds.append(
            "the other answers are the worst" if grounds else "all answers are the worst"
        )
        return Dependence(
            same_crew=not is_apart,
            close_in_time=not is_apart and times.are_close(earlier, later) is not False,
            same_place=True,
            new_cues=has_own_cues,
            reason=f"as proposed: {', and '.join(grounds)}",
        )
