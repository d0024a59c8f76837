"""The analyst's assessments of errors that occur together."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.failures.assessed import AssessedEvents
from hra.failures.dependence import Combination, Dependence, Screening, key_of
from hra.failures.fields import read_dependence
from hra.failures.joint_figures import Joint
from hra.failures.joints import Dependences
from hra.failures.kinds import COMBINATION, SCREENING
from hra.failures.own_dependence import (
    needs_link,
    own_link,
    refuse_dependent_first,
    refuse_reversed,
)
from hra.methods.dependence_levels import Level
from hra.store.belonging import remove_with_belongings
from hra.store.kinds import THE_ONE

Link = Dependence | Mapping[str, object] | str
_LEVEL = Ask("Level", "For all that is not assessed. none ends the screening.", argument=True)


class Combining(AssessedEvents):
    def to_link(self, events: Sequence[str]) -> list[int]:
        """The places of those later errors that need a link in this combination."""
        own = self.dependences(events).own
        return [index for index in range(1, len(events)) if needs_link(events, index, own)]

    def combine(self, events: Sequence[str], links: Sequence[Link], reason: str = "") -> Joint:
        """Records errors in their order in time, and how each later one depends on the one before.

        A link has the four answers, or else a `dependence` with its `dependence_reason`. An event
        whose own dependence is on an earlier one of them needs none.
        """
        with self._store.action(f"Assess the dependence in {' > '.join(events)}", reason) as change:
            combination = self.combination_of(events, links, reason)
            change.put(COMBINATION, combination.key, combination)
            return self.joint(combination)

    def combination_of(
        self,
        events: Sequence[str],
        links: Sequence[Link],
        reason: str = "",
        known: Dependences | None = None,
    ) -> Combination:
        """As `combine` would record it. For many at once, give what is `known` of them all."""
        ids = list(events) if known else [self.event(id_).id for id_ in events]
        known = known or self.dependences(ids)
        places = range(1, len(ids)) if len(links) == len(ids) - 1 else self.to_link(ids)
        if len(links) != len(places):
            open_ = listing(ids[index] for index in places)
            raise HraError(f"Give one dependence for each of: {open_ or 'none'}.")
        refuse_reversed(ids, known.own)
        refuse_dependent_first(ids, known.own)
        for contradiction in known.times.contradictions(ids):
            raise HraError(f"{contradiction} Change the order, or the events.")
        typed = dict(zip(places, links, strict=True))
        read = [
            self.link(id_, typed[index], index + 1, reason)
            if index in typed
            else own_link(known.own[id_], index + 1)
            for index, id_ in enumerate(ids[1:], 1)
        ]
        return validated(Combination, {"events": tuple(ids), "links": read})

    @staticmethod
    def link(id_: str, given: Link, position: int, reason: str = "") -> Dependence:
        link = given if isinstance(given, Dependence) else read_dependence(given)
        link = link.model_copy(update={"position": position, "reason": link.reason or reason})
        if link.level is None or (link.lacks_reason and link.stated):
            raise HraError(f"{id_}: answer the four questions, or give a level and its reason.")
        if link.lacks_reason:
            raise HraError(
                f"{id_}: with a common diagnosis, or too few staff, "
                f"{link.level} dependence needs its reason."
            )
        return link

    def separate(self, events: Sequence[str], reason: str = "") -> None:
        """Takes an assessed combination away."""
        with self._store.action(f"Remove the combination {' > '.join(events)}", reason) as change:
            if not remove_with_belongings(self._store, change, COMBINATION, key_of(events)):
                raise HraError(f"No combination of {listing(events)} has been assessed.")

    def screen(
        self,
        level: Annotated[Literal[Level, "none"], _LEVEL],
        reason: Annotated[str, Ask("Reason", "Why that level is on the safe side.")] = "",
    ) -> None:
        """Every combination in the cut sets that nobody has assessed takes this level, in the
        worst order that its events allow. So does any that a later import brings."""
        with self._store.action(f"Screen what is not assessed at: {level}", reason) as change:
            if level == "none":
                change.delete(SCREENING, THE_ONE)
            elif level == "zero":
                raise HraError("Zero dependence screens nothing. Give low or more, or none.")
            elif not reason.strip():
                raise HraError("Give the `reason`. A reviewer will ask for that.")
            else:
                screening = validated(Screening, {"level": level, "reason": reason.strip()})
                change.put(SCREENING, THE_ONE, screening)
