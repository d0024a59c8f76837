"""Sign-off: a named revision, and what has moved since."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices
from hra.base.parameters import Ask
from hra.evidence.attached import with_attached
from hra.failures.corrections import EDITION, NESTED, UNNAMED, corrections
from hra.failures.dependence import Joint, key_of
from hra.failures.kinds import COMBINATION, FAILURE, FAILURE_SETTINGS, FREEZE, Freeze
from hra.network.kinds import NETWORK
from hra.network.networks import Networks
from hra.psa.kinds import BASIC_EVENTS
from hra.psa.register import Failures
from hra.store.kinds import THE_ONE, Address
from hra.store.store import Action, Store, now
from hra.study.analyses import Analyses
from hra.weights.kinds import COMPARISONS, EXPERT, SETUP, stored_judgment


@dataclass(frozen=True)
class Move:
    """None is no HEP. `actions` are those since the freeze that touched the event's inputs.

    `corrections` are the changes of the rules since then that move it.
    """

    event: str
    before: float | None
    after: float | None
    actions: tuple[Action, ...]
    corrections: tuple[str, ...] = ()


class Freezes:
    def __init__(self, store: Store, analyses: Analyses, failures: Failures) -> None:
        self._store, self._analyses, self._failures = store, analyses, failures

    def all(self) -> dict[str, Freeze]:
        """Oldest first. One that a merge brought in may be older than the study's own."""
        return dict(sorted(self._store.all(FREEZE).items(), key=lambda named: named[1].time))

    def get(self, name: str) -> Freeze:
        if (found := self._store.get(FREEZE, name)) is None:
            known = choices(name, self.all()) if self.all() else "The study has not been frozen."
            raise HraError(f"No revision is frozen as {name}. {known}")
        return found

    def freeze(
        self,
        name: Annotated[str, Ask("Name", 'Of the revision, as "Issue 1".')],
        preparer: Annotated[
            str | None, Ask("Prepared by", "Who prepared it.", empty="the author")
        ] = None,
        checker: Annotated[str, Ask("Checked by", "Who checked it.")] = "",
        approver: Annotated[str, Ask("Approved by", "Who approved it.")] = "",
        reason: str = "",
    ) -> Freeze:
        """Results that are out of date are recorded again first. The preparer is by default the
        author."""
        name = name.strip()
        with self._store.action(f"Freeze the study as {name}", reason) as change:
            if not name or name.casefold() in map(str.casefold, self.all()):
                raise HraError(f"A frozen revision needs a new name, and {name!r} is none.")
            self._analyses.refresh()
            frozen = Freeze(
                preparer=(preparer or self._store.author).strip(),
                checker=checker.strip(),
                approver=approver.strip(),
                time=now(),
                content=self._store.content_hash(),
                heps={each.id: each.hep for each in self._failures.all()}
                | {name: joint.hep for name, joint in self._joints().items()},
                edition=EDITION,
            )
            change.put(FREEZE, name, frozen)
        return frozen

    def revision(self, name: str) -> int:
        self.get(name)
        return max(number for place, number in self._store.touching([FREEZE]) if place.key == name)

    def current(self) -> str | None:
        """The latest one, if the study is still as it was then."""
        latest = list(self.all().items())[-1:]
        return next((n for n, each in latest if each.content == self._store.content_hash()), None)

    def store_of(self, name: str) -> Store:
        store = self._store.as_of(self.revision(name))
        if store.content_hash() != self.get(name).content:
            store.close()
            raise HraError(f"{name} was frozen in another copy of the study. Print it from that.")
        return store

    def moves(self, name: str) -> list[Move]:
        """Every single or joint HEP that is not what it was."""
        with self._store.snapshot():
            signed, since = self.get(name), self.revision(name)
            before, floor = signed.heps, self._failures.settings.floor
            register = {each.id: each for each in self._failures.all()}
            after = {id_: each.hep if each.of_record else None for id_, each in register.items()}
            joints = self._joints()
            after |= {name: joint.hep for name, joint in joints.items()}
            nested = {n for n, joint in joints.items() if any(t.assessed_in for t in joint.terms)}
            writes = self._store.touching(_INPUTS, since)
            actions = {
                each.number: each for each in self._store.history(self._store.revision - since)
            }
            moves = []
            for id_ in before | after:
                old, new = before.get(id_), after.get(id_)
                if old is not None and new is not None and math.isclose(old, new, rel_tol=1e-9):
                    continue
                events = id_.split(" > ")
                own = {place for each in events for place in self._addresses(each)}
                own.add(Address(COMBINATION.name, "", key_of(events)))
                numbers = sorted({n for place, n in writes if place in own or place[:2] in own})
                causes = (
                    actions[n] for n in numbers if not (actions[n].undone or actions[n].undoes)
                )
                touched = tuple(causes) or tuple(map(actions.__getitem__, numbers))
                corrected = dict.fromkeys(
                    cause
                    for each in events
                    if each in register and each in before
                    for cause in corrections(register[each], signed.edition, floor)
                )
                if signed.edition == 1 and id_ in nested:
                    corrected[NESTED] = None
                unnamed = () if touched else (UNNAMED,)
                moves.append(Move(id_, old, new, touched, tuple(corrected) or unnamed))
        return moves

    def respread(self, name: str) -> list[str]:
        """Of a study that is as it was frozen: the events that were signed with another
        distribution in place of the PSA's."""
        signed = self.get(name)
        if signed.edition > 1:
            return []
        then, ids = self._failures.as_signed(signed), []
        for event in (each for each in self._failures.events() if each.psa):
            assessments = self._failures.assess(event), then.get(event.id)
            now, was = (each.distribution if each.of_record else None for each in assessments)
            if now and was and now.mean == was.mean and now.percentile(95) != was.percentile(95):
                ids.append(event.id)
        return ids

    def _joints(self) -> dict[str, Joint]:
        failures, found = self._failures, {}
        for each in failures.combinations():
            with suppress(NeedsInputError):
                found[each.name] = failures.joint(each)
        return found

    def _addresses(self, id_: str) -> set[tuple[str, ...]]:
        """A kind and a scope alone stand for all that scope's documents."""
        own: set[tuple[str, ...]] = {
            Address(FAILURE.name, "", id_),
            Address(FAILURE_SETTINGS.name, "", THE_ONE),
        }
        event = self._store.get(FAILURE, id_)
        if event and event.value and event.value.hep == 0:
            own.add(Address(BASIC_EVENTS.name, "", THE_ONE))
        if event and (use := event.network):
            own.add(Address(NETWORK.name, "", use.network))
            for name in Networks(self._store, with_attached).judgments_of(use.network):
                own |= {(COMPARISONS.name, name), Address(SETUP.name, "", name)}
                panel = stored_judgment(self._store, name).panel
                own |= {Address(EXPERT.name, "", each.expert) for each in panel}
        return own


_INPUTS = (
    FAILURE,
    COMBINATION,
    FAILURE_SETTINGS,
    NETWORK,
    COMPARISONS,
    SETUP,
    EXPERT,
    BASIC_EVENTS,
)
