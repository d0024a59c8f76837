"""Sign-off: a named revision, and what has moved since."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.failures.assessment import Assessment
from hra.failures.corrections import EDITION, NESTED, RULED, UNNAMED, corrections
from hra.failures.joint_figures import Joint
from hra.failures.kinds import COMBINATION, FAILURE, FREEZE, Freeze
from hra.failures.renamings import new_ids, under_new_ids, with_earlier_name
from hra.psa.register import Failures
from hra.store.history import Action, history
from hra.store.inputs import document
from hra.store.reads import Place
from hra.store.store import Change, Store, now

# The numbers of the actions that wrote at each place.
_Writes = dict[Place, set[int]]
_Places = Mapping[str, Iterable[Place]]


@dataclass(frozen=True)
class Move(Shown):
    """None is no HEP. `actions` are those since the freeze that touched the event's inputs.

    `corrections` are the changes of the rules since then that move it. `was` is the name that it
    was signed under, if that is another.
    """

    event: str
    before: float | None
    after: float | None
    actions: tuple[Action, ...]
    corrections: tuple[str, ...] = ()
    was: str = ""

    @property
    def title(self) -> str:
        return with_earlier_name(self.event, self.was)


@public
class Freezes:
    def __init__(self, store: Store, failures: Failures, refresh: Callable[[], None]) -> None:
        self._store, self._failures, self._refresh_results = store, failures, refresh

    def all(self) -> dict[str, Freeze]:
        """Oldest first. One that a merge brought in may be older than the study's own."""
        return dict(sorted(self._store.all(FREEZE).items(), key=lambda named: named[1].time))

    def get(self, name: str) -> Freeze:
        if (freeze := self._store.get(FREEZE, name)) is None:
            known = choices(name, self.all()) if self.all() else "The study has not been frozen."
            raise HraError(f"No revision is frozen as {name}. {known}")
        return freeze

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

        def sign(change: Change) -> Freeze:
            if not name or name.casefold() in map(str.casefold, self.all()):
                raise HraError(f"A frozen revision needs a new name, and {name!r} is none.")
            self._store.require_known_kinds()
            self._refresh_results()
            frozen = Freeze(
                preparer=(preparer or self._store.author).strip(),
                checker=checker.strip(),
                approver=approver.strip(),
                time=now(),
                content=self._store.content_hash(),
                heps={event.id: event.hep for event in self._failures.all()}
                | {name: joint.hep for name, joint in self._joints().items()},
                edition=EDITION,
            )
            change.put(FREEZE, name, frozen)
            return frozen

        return self._store.rehearsed(f"Freeze the study as {name}", reason, sign)

    def revision(self, name: str) -> int:
        self.get(name)
        return max(n for address, n in self._store.touching(FREEZE.name) if address.key == name)

    def current(self) -> str | None:
        """The latest one, if the study is still as it was then."""
        latest = list(self.all().items())[-1:]
        return next((name for name, f in latest if f.content == self._store.content_hash()), None)

    def store_of(self, name: str) -> Store:
        store = self._store.as_of(self.revision(name))
        if store.content_hash() != self.get(name).content:
            store.close()
            raise HraError(f"{name} was frozen in another copy of the study. Print it from that.")
        return store

    def moves(self, name: Annotated[str, Ask(help="Of a frozen revision.")]) -> list[Move]:
        """Every single or joint HEP that is not what it was."""
        with self._store.snapshot():
            signed, since = self.get(name), self.revision(name)
            ids, floor = new_ids(self._store, since, signed.heps), self._failures.settings.floor
            signed_as = {under_new_ids(key, ids): key for key in signed.heps}
            before = {key: signed.heps[then] for key, then in signed_as.items()}
            register, joints = {each.id: each for each in self._failures.all()}, self._joints()
            places: dict[str, Iterable[Place]] = {}
            after = {id_: event.hep if event.of_record else None for id_, event in register.items()}
            after |= {key: joint.hep for key, joint in joints.items()}
            later = {a.number: a for a in history(self._store, self._store.revision - since)}
            writes = self._writes_since(since)
            moves = []
            for key in before | after:
                old, new = before.get(key), after.get(key)
                if old is not None and new is not None and math.isclose(old, new, rel_tol=1e-9):
                    continue
                events = key.split(" > ")
                for id_ in (id_ for id_ in events if id_ in register and id_ not in places):
                    places[id_] = self._places_of(register[id_])
                actions = _causes([later[n] for n in sorted(_behind(events, places, writes))])
                corrected = [
                    cause
                    for id_ in events
                    if id_ in register and id_ in before
                    for cause in corrections(register[id_], signed.edition, floor)
                ]
                terms = joints[key].terms if key in joints else ()
                if signed.edition == 1 and any(term.assessed_in for term in terms):
                    corrected.append(NESTED)
                if signed.edition < 4 and any(term.copy for term in terms):
                    corrected.append(RULED)
                if not (corrected or actions):
                    corrected.append(UNNAMED)
                was = "" if signed_as.get(key, key) == key else signed_as[key]
                moves.append(Move(key, old, new, actions, tuple(dict.fromkeys(corrected)), was))
        return moves

    def _writes_since(self, revision: int) -> _Writes:
        writes: _Writes = defaultdict(set)
        for name in self._store.declared.kinds:
            for (kind, scope, key), number in self._store.touching(name, revision):
                for place in (Place(kind), Place(kind, scope), Place(kind, scope, key)):
                    writes[place].add(number)
        return writes

    def _places_of(self, assessment: Assessment) -> Iterable[Place]:
        """Those that its HEP reads, beside the event's own."""
        with self._store.recording() as reads:
            self._failures.assess(assessment.event)
            if assessment.event.psa:
                self._failures.psa_line(assessment.id)
        return reads.places

    def respread(self, name: str) -> list[str]:
        """Of a study that is as it was frozen: the events that were signed with another
        distribution than the PSA's, or than that of their steps."""
        signed = self.get(name)
        if signed.edition == EDITION:
            return []
        then, ids = self._failures.as_signed(signed), []
        for event in (e for e in self._failures.events() if e.psa or e.method == "steps"):
            assessments = self._failures.assess(event), then.get(event.id)
            new, old = (a.distribution if a.of_record else None for a in assessments)
            if new and old and new.mean == old.mean and new.percentile(95) != old.percentile(95):
                ids.append(event.id)
        return ids

    def _joints(self) -> dict[str, Joint]:
        assessed, joints = self._failures.combinations(), {}
        # Only if an event has no HEP need they be taken one by one.
        with suppress(NeedsInputError):
            names = (combination.name for combination in assessed)
            return dict(zip(names, self._failures.joints(assessed), strict=True))
        for combination in assessed:
            with suppress(NeedsInputError):
                joints[combination.name] = self._failures.joint(combination)
        return joints


def _behind(events: list[str], read: _Places, writes: _Writes) -> set[int]:
    """The actions that wrote what these events' HEPs read, or a combination among them."""
    places = [document(FAILURE, id_) for id_ in events]
    places += (place for id_ in events for place in read.get(id_, ()))
    if len(events) > 1:
        combined = (place for place in writes if place.kind == COMBINATION.name and place.key)
        places += [place for place in combined if {*str(place.key).split(" > ")} <= {*events}]
    return {number for place in places for number in writes.get(place, ())}


def _causes(actions: list[Action]) -> tuple[Action, ...]:
    """Without an action and its undo, unless those are all that there is."""
    return tuple([action for action in actions if not (action.undone or action.undoes)] or actions)
