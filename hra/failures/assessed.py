"""The events of a study, and their HEPs. No HEP is stored: each is worked out when asked for."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import combinations, islice
from typing import Self

from hra.failures.assessment import Assessment, assess
from hra.failures.corrections import as_signed
from hra.failures.dependence import Combination, Joint, OwnDependences, joint_hep
from hra.failures.events import FailureEvent, Settings
from hra.failures.imported import HELD, is_imported, origins, remembering
from hra.failures.kinds import COMBINATION, DRAWS, FAILURE, FLOOR, METHOD, Freeze, stored_settings
from hra.failures.own_dependence import own_dependences
from hra.failures.psa_lines import BasicEvent, Substitution
from hra.failures.recordings import HepMove, hep_moves
from hra.methods.inference import NetworkResult, all_fail, answer_of
from hra.methods.network_use import NetworkUse
from hra.network.network import Network
from hra.network.networks import Networks
from hra.ratings.reports import Reports
from hra.store.kinds import Address
from hra.store.reads import Cache
from hra.store.store import Change, Store

_MOST_PAIRS = 45


@dataclass(frozen=True)
class Pair:
    """Of two events on one network: each HEP and the joint one, at the stated inputs."""

    events: tuple[str, str]
    heps: tuple[float, float]
    joint: float


class StoredEvents:
    """Events as the study holds them, with what their history and the PSA's lines add.

    Format 1 need not say what a final figure holds, what was changed since an import, or what the
    PSA states of an event. That is found on reading, so no stored document has to change.
    """

    def __init__(self, store: Store, psa_line: Callable[[str], BasicEvent | None]) -> None:
        self._store, self._psa_line = store, psa_line
        self._replayed: dict[str, tuple[FailureEvent, FailureEvent]] = {}

    def all(self) -> list[FailureEvent]:
        return self._completed(list(self._store.all(FAILURE).values()))

    def get(self, id_: str) -> FailureEvent | None:
        stored = self._store.get(FAILURE, id_)
        return stored and self._completed([stored])[0]

    def named(self, id_: str) -> FailureEvent:
        return self._completed([self._store.named(FAILURE, id_)])[0]

    def save(self, change: Change, event: FailureEvent) -> None:
        """An event that means what it meant is not written, which would clear its review."""
        if self._with_line(event) != self.get(event.id):
            change.put(FAILURE, event.id, event)
            self._replayed[event.id] = event, event

    def _completed(self, stored: list[FailureEvent]) -> list[FailureEvent]:
        history, completed = cache(self._history), []
        for event in stored:
            if origins(event) or (event.value and event.value.final):
                if self._replayed.get(event.id, (None,))[0] != event:
                    with self._store.unrecorded():
                        self._replayed[event.id] = event, self._replay(event, history()[event.id])
                event = self._replayed[event.id][1]
            completed.append(self._with_line(event))
        return completed

    def _with_line(self, event: FailureEvent) -> FailureEvent:
        if event.psa or not is_imported(event):
            return event
        return event.model_copy(update={"psa": self._psa_line(event.id)})

    def _history(self) -> dict[str, list[str]]:
        """The hashes of each event's versions, since it last came into the register."""
        versions = defaultdict[str, list[str]](list)
        sql = "SELECT key, after FROM revisions WHERE kind = ? ORDER BY id"
        for id_, hash_ in self._store.query(sql, FAILURE.name):
            versions[id_] = [*versions[id_], hash_] if hash_ else []
        return versions

    def _replay(self, event: FailureEvent, hashes: list[str]) -> FailureEvent:
        address = Address(FAILURE.name, "", event.id)
        earlier = (self._store.version(FAILURE, address, hash_) for hash_ in hashes[:-1])
        first, *later = *earlier, event
        return reduce(partial(remembering, stated=HELD), later, remembering(None, first))


class AssessedEvents(ABC):
    def __init__(self, store: Store, reports: Reports, networks: Networks) -> None:
        self._store, self._reports, self._networks = store, reports, networks
        self._models = Cache[Network](store)
        self._answers = Cache[NetworkResult](store)
        self._dependences = Cache[OwnDependences](store)
        self._combinations = Cache[dict[str, Combination]](store)
        self.stored = StoredEvents(store, self.psa_line)
        self.signed: Freeze | None = None

    @abstractmethod
    def psa_line(self, id_: str) -> BasicEvent | None:
        """The line that the study's copy of the PSA has for it."""

    @abstractmethod
    def substitutions(self) -> tuple[Substitution, ...]:
        """The PSA's rules that put a dependent copy in an event's place."""

    def as_signed(self, freeze: Freeze) -> Self:
        """With that revision's own figures, also where the rules have been corrected since."""
        register = copy(self)
        register.signed = freeze
        if freeze.edition == 1:
            register.stored = StoredEvents(self._store, lambda _: None)
        return register

    def ids(self) -> list[str]:
        return self._store.keys(FAILURE)

    def events(self) -> list[FailureEvent]:
        return self.stored.all()

    def event(self, id_: str) -> FailureEvent:
        return self.stored.named(id_)

    @property
    def settings(self) -> Settings:
        return stored_settings(self._store)

    def _answer(self, use: NetworkUse, has_band: bool = True) -> NetworkResult:
        draws = self._store.read(DRAWS) if has_band else None

        def answer() -> NetworkResult:
            network = self._models.get(use.network, partial(self._networks.get, use.network))
            return answer_of(network, use, draws)

        return self._answers.get((repr(use), draws), answer)

    def assess(self, event: FailureEvent, floor: float | None = None) -> Assessment:
        """Of an event that need not be in the register."""
        with self._store.snapshot():
            usual = self._store.read(FLOOR)
            floor = usual if floor is None else floor
            for name in event.worksheets:
                self._store.read(METHOD, name)
            assessment = assess(event, floor, self._networks.get, self._answer)
            signed = self.signed
            is_signed = signed and event.id in signed.heps and floor == usual
            if signed and is_signed and event == self.stored.get(event.id):
                return as_signed(assessment, signed.heps[event.id], signed.edition, usual)
            return assessment

    def assess_quickly(self, event: FailureEvent) -> Assessment:
        """Without a network's draws or the floor. It finds the same problems."""
        return assess(event, 0, self._networks.get, partial(self._answer, has_band=False))

    def get(self, id_: str) -> Assessment:
        return self.assess(self.event(id_))

    def all(self) -> list[Assessment]:
        with self._store.snapshot():
            return list(map(self.assess, self.events()))

    def undecided(self) -> list[str]:
        """The events of which it has not been said whether they use a recording."""
        assessed = (self.assess_quickly(event) for event in self.events() if event.network)
        return [a.id for a in assessed if a.network and a.network.undecided]

    def moves_from_now(self) -> Callable[[], list[HepMove]]:
        """Call what it returns after a change of a network or its evidence."""

        def heps() -> dict[str, float | None]:
            with self._store.snapshot():
                assessed = (self.assess(e) for e in self.events() if e.network or e.worksheets)
                return {a.id: a.of_record.hep if a.of_record else None for a in assessed}

        before = heps()
        return lambda: hep_moves(before, heps())

    def without_hep(self, events: Iterable[FailureEvent] = ()) -> dict[str, str]:
        """Why not, by id, of these events or else of all."""
        assessments = map(self.assess_quickly, events or self.events())
        return {a.id: a.problems[a.event.method] for a in assessments if not a.of_record}

    def own_dependences(self) -> OwnDependences:
        """Of the events that state one, and of the PSA's dependent copies."""
        return self._dependences.get(
            None, lambda: own_dependences(self.events(), self.substitutions())
        )

    def dependent(self) -> frozenset[str]:
        """The events whose HEPs hold a dependence already."""
        return frozenset(id_ for id_, own in self.own_dependences().items() if own.level != "zero")

    def combinations(self) -> list[Combination]:
        """Those that have been assessed."""
        return list(self._combinations.get(None, lambda: self._store.all(COMBINATION)).values())

    @property
    def nests(self) -> bool:
        """Whether a shorter combination holds inside an assessed one. In edition 1 it did not."""
        return self.signed is None or self.signed.edition > 1

    def joint(self, combination: Combination) -> Joint:
        heps = {id_: self.get(id_).hep for id_ in combination.events}
        others = self.combinations() if len(heps) > 2 and self.nests else ()
        floor = self.settings.joint_floor
        joint = joint_hep(combination, heps, self.own_dependences(), floor, others)
        signed = self.signed.heps.get(combination.name) if self.signed else None
        if signed is None or math.isclose(signed, joint.hep, rel_tol=1e-9):
            return joint
        return replace(joint, unfloored=signed, hep=signed)

    def pairs(self) -> list[Pair]:
        """Of the events that share a network and a scenario, the earlier one first."""
        estimates = ((a.id, a.estimates.get("network")) for a in self.all())
        answers = [(id_, by.network) for id_, by in estimates if by and by.network]
        answers.sort(key=lambda named: named[1].use.slice or 0)
        sharing = (
            (a, b) for a, b in combinations(answers, 2) if a[1].use.network == b[1].use.network
        )
        joined = []
        for (earlier, first), (later, second) in islice(sharing, _MOST_PAIRS):
            joint = all_fail(self._networks.get(first.use.network), [first, second])
            if joint is not None:
                joined.append(Pair((earlier, later), (first.point, second.point), joint))
        return joined
