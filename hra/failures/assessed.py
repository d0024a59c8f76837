"""The events of a study, and their HEPs. No HEP is stored: each is worked out when asked for."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, filterfalse, islice, pairwise
from typing import Self

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.progress import counted_off
from hra.base.results import Shown
from hra.failures.assessment import Assessment, assess, surely_has_hep
from hra.failures.copies import Copy, Rules
from hra.failures.corrections import as_signed
from hra.failures.dependence import Combination, Dependence, OwnDependences, Screening, key_of
from hra.failures.events import FailureEvent, Settings
from hra.failures.joint_figures import Joint, joints_in
from hra.failures.joints import Dependences
from hra.failures.kinds import (
    COMBINATION,
    DRAWS,
    FAILURE,
    FLOOR,
    JOINT_FLOOR,
    METHOD,
    SCREENING,
    Freeze,
    stored_settings,
)
from hra.failures.order import Times
from hra.failures.own_dependence import own_dependences
from hra.failures.psa_lines import BasicEvent
from hra.failures.recordings import HepMove, hep_moves
from hra.failures.stored import StoredEvents
from hra.methods.derivation import Derivation, with_level
from hra.methods.inference import NetworkResult, all_fail, answer_of
from hra.methods.kinds import VALUE_CHECK
from hra.methods.lookup import lookup_of
from hra.methods.network_use import NetworkUse
from hra.methods.outcome import Outcome
from hra.methods.protocol import Lookup
from hra.methods.registry import is_own
from hra.network.network import Network
from hra.network.networks import Networks
from hra.store.kinds import THE_ONE
from hra.store.reads import Cache
from hra.store.store import Change, Store
from networks.model import reachable

# Up to this many events, looking each group of them up is quicker than reading all combinations.
_MOST_LOOKED_UP = 7
_MOST_PAIRS = 45


@dataclass(frozen=True)
class Pair(Shown):
    """Of two events on one network: each HEP and the joint one, at the stated inputs."""

    events: tuple[str, str]
    heps: tuple[float, float]
    joint: float


class AssessedEvents(ABC):
    def __init__(self, store: Store, networks: Networks) -> None:
        self._store, self._networks = store, networks
        self._models = Cache[Network](store)
        self._answers = Cache[NetworkResult](store)
        self._dependences = Cache[OwnDependences](store)
        self._assessments = Cache[Assessment](store)
        self._quick, self._joints = Cache[Assessment](store), Cache[Joint](store)
        self._combinations = Cache[dict[str, Combination]](store)
        self.stored = StoredEvents(store, self.psa_line, self.require_reason)
        self.signed: Freeze | None = None

    @abstractmethod
    def psa_line(self, id_: str) -> BasicEvent | None:
        """The line that the study's copy of the PSA has for it."""

    @abstractmethod
    def require_reason(self, change: Change, id_: str) -> None:
        """Before a change of an event that may be approved."""

    @abstractmethod
    def psa_rules(self) -> Rules:
        """The PSA's rules that put a dependent copy in an event's place."""

    @abstractmethod
    def copies_named(self, id_: str) -> tuple[Copy, ...]:
        """What those rules say of this event, if it is such a copy."""

    def rules(self) -> Rules:
        rules = self.psa_rules()
        if self.signed and self.signed.edition < 4:
            # What was signed then took each copy as an event of its own.
            rules = copy(rules)
            rules.copies = {}
        return rules

    def as_signed(self, freeze: Freeze) -> Self:
        """With that revision's own figures, also where the rules have been corrected since."""
        register = copy(self)
        register.signed, register._assessments = freeze, Cache[Assessment](self._store)
        register._quick = Cache[Assessment](self._store)
        register._joints = Cache[Joint](self._store)
        if freeze.edition == 1:
            register.stored = StoredEvents(self._store, lambda _: None, self.require_reason)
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

    def _answer(
        self, use: NetworkUse, outcome: Outcome | None, has_band: bool = True
    ) -> NetworkResult:
        draws = self._store.read(DRAWS) if has_band else None

        def answer() -> NetworkResult:
            return answer_of(self._network(use.network), use, outcome, draws)

        return self._answers.get((repr(use), outcome, draws), answer)

    def lookup(self, has_band: bool = True) -> Lookup:
        """The study, as a method reads it."""
        return lookup_of(self._store, self._network, partial(self._answer, has_band=has_band))

    def _network(self, name: str | None) -> Network:
        return self._models.get(name, partial(self._networks.get, name))

    def assess(
        self, event: FailureEvent, floor: float | None = None, has_band: bool = True
    ) -> Assessment:
        """Of an event that need not be in the register. Without a band, a network is not drawn."""
        with self._store.snapshot():
            usual = self._store.read(FLOOR)
            floor = usual if floor is None else floor
            for name in filterfalse(is_own, event.worksheets):
                self._store.read(METHOD, name)
            as_copy = partial(self._as_copy, event.id, event.dependence)
            assessment = assess(event, floor, self.lookup(has_band), as_copy)
            signed = self.signed
            is_signed = signed and event.id in signed.heps and floor == usual
            if signed and is_signed and event == self.stored.get(event.id):
                return as_signed(assessment, signed.heps[event.id], signed.edition, usual)
            return assessment

    def assess_quickly(self, event: FailureEvent) -> Assessment:
        """Without a network's draws or the floor. It finds the same problems."""
        return assess(event, 0, self.lookup(has_band=False), lambda: None)

    def _any_assessment(self, event: FailureEvent) -> Assessment:
        """Of one in the register, for its problems: whichever is the less work."""
        if event.has_plugins:
            return self.assess_quickly(event)
        if not event.network:
            return self.get(event.id)
        return self._quick.get(event.id, lambda: self.assess_quickly(self.event(event.id)))

    def _as_copy(self, id_: str, link: Dependence | None) -> Derivation | None:
        """Its level, applied to its parent's present HEP."""
        trees = []
        for stated in self.copies_named(id_):
            level = link.level if link and len(stated.parents) == 1 else None
            heps = {parent: self._present_hep(parent) for parent in stated.parents}
            if None in heps.values():
                continue
            names = listing(heps)
            parents = Derivation(
                names, rule="product", parts=[Derivation(*p) for p in heps.items()]
            )
            if level:
                trees.append(with_level(f"{names} with {level} dependence", parents, level))
            else:
                implied = Derivation("What the PSA's figures imply", stated.certainty)
                label = f"{names} with the dependence that the PSA's figures imply"
                trees.append(Derivation(label, rule="union", parts=[parents, implied]))
        return max(trees, key=lambda tree: tree.figure, default=None)

    def _present_hep(self, name: str) -> float | None:
        """The register's, or else the PSA's own."""
        if self._store.hash(FAILURE, name):
            return self.get(name).hep
        line, as_copy = self.psa_line(name), self._as_copy(name, None)
        return max(line.probability, as_copy.figure if as_copy else 0) if line else None

    def get(self, id_: str) -> Assessment:
        kept = self._assessments.get(id_, lambda: self.assess(self.event(id_)))
        # A plug-in may have come or gone since.
        return self.assess(kept.event) if kept.event.has_plugins else kept

    def all(self) -> list[Assessment]:
        with self._store.snapshot():
            return [self.get(event.id) for event in counted_off(self.events())]

    def undecided(self) -> list[str]:
        """The events of which it has not been said whether they use a recording."""
        assessed = (self._any_assessment(event) for event in self.events() if event.network)
        return [a.id for a in assessed if a.network and a.network.undecided]

    def moves_from_now(self, ids: Sequence[str] | None = None) -> Callable[[], list[HepMove]]:
        """Call what it returns after a change. Without `ids`, of a network or its evidence."""

        def heps() -> dict[str, float | None]:
            with self._store.snapshot():
                usual = (e.id for e in self.events() if e.network or e.worksheets)
                assessed = map(self.get, usual if ids is None else ids)
                return {a.id: a.of_record.hep if a.of_record else None for a in assessed}

        before = heps()
        return lambda: hep_moves(before, heps())

    def without_hep(self, events: Iterable[FailureEvent] | None = None) -> dict[str, str]:
        """Why not, by id, of these events or else of all."""
        listed = self.events() if events is None else [*events]
        # A dependent copy also needs its parent's HEP.
        copies, is_plain = self.psa_rules().copies, not self.signed and self._reads_corrections()
        doubtful = [e for e in listed if e.id in copies or not (is_plain and surely_has_hep(e))]
        assessments = map(self._any_assessment, counted_off(doubtful))
        return {a.id: a.problems[a.event.method] for a in assessments if not a.of_record}

    def _reads_corrections(self) -> bool:
        """One that is damaged, or from a newer version, leaves its events without an HEP."""
        try:
            self._store.all(VALUE_CHECK)
        except HraError:
            return False
        return True

    def own_dependences(self) -> OwnDependences:
        """Of the events that state one, and of the PSA's dependent copies."""
        return self._dependences.get(
            None, lambda: own_dependences(self.events(), self.rules().theirs)
        )

    def dependent(self) -> frozenset[str]:
        """The events whose HEPs hold a dependence already."""
        return frozenset(id_ for id_, own in self.own_dependences().items() if own.level != "zero")

    def combinations(self) -> list[Combination]:
        """Those that have been assessed."""
        return list(self._combinations.get(None, lambda: self._store.all(COMBINATION)).values())

    def combination(self, events: Sequence[str]) -> Combination | None:
        """The assessment of just these errors, in whichever order."""
        return self._store.get(COMBINATION, key_of(events))

    def against_timelines(self) -> Iterator[tuple[str, str]]:
        """Each stated order or closeness that the events contradict, with where it is stated."""
        times = Times(events := self.events())
        stated = [(c.name, c.events, c.links) for c in self.combinations()]
        for event in events:
            if link := event.dependence:
                stated += ((event.id, (earlier, event.id), (link,)) for earlier in link.earlier)
        for where, order, links in stated:
            yield from ((where, text) for text in times.contradictions(order))
            for (earlier, later), link in zip(pairwise(order), links, strict=True):
                if link.close_in_time is False and times.are_close(earlier, later):
                    text = f"It says that {later} is not close in time to {earlier}, "
                    yield where, f"{text}and {times.gap_text(earlier, later)}."

    @property
    def screening(self) -> Screening | None:
        return self._store.get(SCREENING, THE_ONE)

    def dependences(self, among: Collection[str] | None = None) -> Dependences:
        """Of the whole register, or as far as they bear on these events."""
        rules = self.rules()
        if among is None:
            events, assessed = self.events(), self.combinations()
        else:
            errors = rules.errors_in(among)
            names = {*among, *errors, *(n for n in rules.copies if errors >= rules.errors_in([n]))}
            events = [self.get(n).event for n in sorted(names) if self._store.hash(FAILURE, n)]
            assessed = self._assessed_among([event.id for event in events])
        return Dependences(
            dict.fromkeys(event.id for event in events),
            own_dependences(events, rules.theirs),
            rules,
            assessed,
            Times(events),
            self.screening if among is None else None,
            self._store.read(JOINT_FLOOR),
            # In edition 1 a shorter combination did not hold inside an assessed one.
            nests=self.signed is None or self.signed.edition > 1,
        )

    def _assessed_among(self, ids: Sequence[str]) -> list[Combination]:
        if len(ids) > _MOST_LOOKED_UP:
            return self.combinations()
        groups = (group for size in range(2, len(ids) + 1) for group in combinations(ids, size))
        return list(filter(None, map(self.combination, groups)))

    def figures_for(self, dependences: Dependences, names: Iterable[str]) -> dict[str, float]:
        """The register's HEPs of these events, and the PSA's figures of all in its rules.

        No dependent copy has yet been raised with its parent.
        """
        rules = dependences.rules
        wanted = reachable(names, lambda n: (p for c in rules.copies.get(n, ()) for p in c.parents))
        ids = [name for name in wanted if name in dependences.registered]
        # A joint HEP asks for a few, in the midst of a loop that tells the progress.
        ids_in_turn = counted_off(ids) if len(ids) > _MOST_LOOKED_UP else ids
        return rules.figures | {id_: self.get(id_).own_hep for id_ in ids_in_turn}

    def joint(self, combination: Combination) -> Joint:
        """It need not have been stored."""
        with self._store.snapshot():
            events = [self.get(id_).event for id_ in combination.events]
            # A plug-in may have come or gone since, also that of a dependent copy's parent.
            if self.rules().copies or any(event.has_plugins for event in events):
                return self._joint(combination)
            key = combination.model_dump_json()
            return self._joints.get(key, partial(self._joint, combination))

    def _joint(self, combination: Combination) -> Joint:
        dependences = self.dependences(combination.events)
        heps = self.figures_for(dependences, dependences.registered)
        others = (other for other in dependences.assessed if other.key != combination.key)
        dependences = replace(dependences, assessed=[*others, combination])
        (joint,) = joints_in(dependences, [combination], heps)
        signed = self.signed.heps.get(combination.name) if self.signed else None
        if signed is None or math.isclose(signed, joint.hep, rel_tol=1e-9):
            return joint
        return replace(joint, unfloored=signed, hep=signed)

    def joints(self, assessed: Sequence[Combination]) -> list[Joint]:
        """Of many that are stored. That is quicker than each alone."""
        if self.signed:
            return list(map(self.joint, assessed))
        with self._store.snapshot():
            dependences = self.dependences()
            heps = self.figures_for(dependences, (id_ for c in assessed for id_ in c.events))
        return joints_in(dependences, assessed, heps)

    def pairs(self) -> list[Pair]:
        """Of the events that share a network and a scenario, the earlier one first."""
        answers = []
        for each in self.all():
            own = each.methods.answers
            if answer := own.get(each.event.method or "") or own.get("network"):
                answers.append((each.id, answer))
        answers.sort(key=lambda named: named[1].slice or 0)
        sharing = (
            (a, b) for a, b in combinations(answers, 2) if a[1].use.network == b[1].use.network
        )
        joined = []
        for (earlier, first), (later, second) in islice(sharing, _MOST_PAIRS):
            joint = all_fail(self._networks.get(first.use.network), [first, second])
            if joint is not None:
                joined.append(Pair((earlier, later), (first.point, second.point), joint))
        return joined
