"""The one model of dependence: which level each error takes among those that fail together.

An event's own dependence, a rule of the PSA's and an assessed combination all come in here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from hra.failures.copies import Copy, Rules
from hra.failures.dependence import Combination, Dependence, OwnDependences, Screening
from hra.failures.order import Times, ordered
from hra.failures.own_dependence import is_chained, left_open
from hra.methods.dependence_levels import LEVELS, Level, at_least

State = Literal["to assess", "screened", "assessed", "dependent already"]


class Error(NamedTuple):
    """Its HEP holds the level `held`, and it takes `level` here, unless that is None.

    `assessed_in` names the shorter combination that the level comes from, if it does.
    """

    event: str
    held: Level = "zero"
    level: Level | None = None
    assessed_in: str = ""


class Unit(NamedTuple):
    """Errors whose product is never below the PSA's dependent `copy` of them, if it has one."""

    errors: tuple[Error, ...]
    copy: str = ""


@dataclass(frozen=True)
class Formula:
    """The `units` hold the register's errors, and the `others` multiply as they stand.

    `order` is that which was assessed or screened, and `inside` are the assessed ones among them.
    """

    units: tuple[Unit, ...]
    others: tuple[str, ...]
    state: State
    order: tuple[str, ...] = ()
    inside: tuple[Combination, ...] = ()

    @property
    def errors(self) -> list[Error]:
        return [error for unit in self.units for error in unit.errors]


@dataclass(frozen=True)
class Dependences:
    """Unless it `nests`, an assessed combination takes no level from a shorter one inside it."""

    registered: Collection[str]
    own: OwnDependences
    rules: Rules
    assessed: Sequence[Combination]
    times: Times
    screening: Screening | None = None
    floor: float = 0.0
    nests: bool = True

    @cached_property
    def stated_levels(self) -> dict[str, Level]:
        """Of the copies whose level is known."""
        own = self.own
        return {n: level for n in self.rules.copies if n in own and (level := own[n].level)}

    @cached_property
    def _by_first_error(self) -> dict[str, list[tuple[frozenset[str], Combination]]]:
        index = defaultdict(list)
        for combination in self.assessed:
            errors = self.rules.errors_in(combination.events)
            index[min(errors)].append((errors, combination))
        return index

    def _inside(self, errors: Collection[str]) -> list[tuple[frozenset[str], Combination]]:
        listed = (entry for error in errors for entry in self._by_first_error.get(error, ()))
        return [entry for entry in listed if entry[0].issubset(errors)]

    def formula(
        self, failing: frozenset[str], heps: Mapping[str, float], shown: Combination | None = None
    ) -> Formula:
        """For the events of a cut set, as the PSA spells them. `heps` order a screened one.

        A combination that is `shown` gives the order, even where it leaves a link open.
        """
        rules = self.rules
        if not rules.names.isdisjoint(failing):
            failing = self._in_psa(failing) if shown else rules.applied(rules.without_ours(failing))
        ours = {n for n in failing if any(e in self.registered for e in (n, *rules.errors_of(n)))}
        others = tuple(sorted(failing - ours))
        inside = self._inside(rules.errors_in(ours)) if len(ours) > 1 or rules.copies else []
        copies = self._copies_that_hold(ours, failing, inside)
        members = self._members(ours, failing, copies, inside)
        events = [event for names in members.values() for event in names]
        spelt = {e: event for event in events for e in rules.errors_of(event, failing)}
        combinations = [_respelt(c, spelt, rules) for _, c in inside]
        state, deciding = self._deciding(events, members.keys(), combinations, heps)
        if shown:
            deciding = [_respelt(shown, spelt, rules)]
        levels: dict[str, Error] = {}
        for combination in deciding or combinations:
            nested = combinations if deciding and self.nests else ()
            for error in in_turn(combination, self.own, nested):
                if error.level and _is_stronger(error.level, levels.get(error.event, _NONE).level):
                    levels[error.event] = error
        units = (
            Unit(tuple(levels.get(e) or Error(e) for e in names), name if name in copies else "")
            for name, names in members.items()
        )
        order = deciding[0].events if deciding else ()
        return Formula(tuple(units), others, state, order, tuple(combinations))

    def _in_psa(self, errors: frozenset[str]) -> frozenset[str]:
        """With the PSA's dependent copies of them, but for one that has no figure."""
        rules, ruled = self.rules, self.rules.applied(errors)
        are_copies = all(name in rules.copies for name in ruled - errors)
        is_priced = all(name in rules.figures or name in self.registered for name in ruled)
        is_whole = rules.errors_in(ruled) == rules.errors_in(errors)
        return ruled if are_copies and is_priced and is_whole else errors

    def _copies_that_hold(
        self,
        names: Iterable[str],
        failing: Collection[str],
        inside: Sequence[tuple[frozenset[str], Combination]],
    ) -> dict[str, Copy]:
        """The analyst's assessment replaces the PSA's rule for the same errors."""
        copies = {n: copy for n in names if (copy := self.rules.copy_among(n, failing))}
        for errors, combination in inside if copies else ():
            if not left_open(combination, self.own):
                copies = {
                    name: copy
                    for name, copy in copies.items()
                    if name in combination.events
                    or self.rules.errors_in((*copy.parents, *copy.after)) != errors
                }
        return copies

    def _members(
        self,
        names: Iterable[str],
        failing: Collection[str],
        copies: Collection[str],
        inside: Sequence[tuple[frozenset[str], Combination]],
    ) -> dict[str, tuple[str, ...]]:
        """For each unit, the events whose HEPs its levels are applied to."""
        named = {event for _, combination in inside for event in combination.events}
        members: dict[str, tuple[str, ...]] = {}
        for name in sorted(names, key=lambda name: (name in self.rules.copies, name)):
            errors = self.rules.errors_of(name, failing)
            is_taken = any(error in taken for taken in members.values() for error in errors)
            is_known_alone = name in self.registered and not any(
                e in self.registered for e in errors
            )
            if is_taken or is_known_alone or (name in copies and name in named):
                members[name] = (name,)
            elif name in copies:
                members[name] = errors
            else:
                members |= {error: (error,) for error in errors}
        return members

    def _deciding(
        self,
        events: Sequence[str],
        units: Collection[str],
        inside: Sequence[Combination],
        heps: Mapping[str, float],
    ) -> tuple[State, list[Combination]]:
        """The combination of all these errors, if there is one."""
        whole = [c for c in inside if len(c.events) == len(events) and not left_open(c, self.own)]
        if whole:
            return "assessed", whole
        if len(units) < 2 or (self.own.keys() & units and is_chained(units, self.own)):
            return "dependent already", []
        if self.screening is None:
            return "to assess", []
        order = self.order_of(events, heps, inside)
        stated = {"stated": self.screening.level, "reason": self.screening.reason}
        links = tuple(Dependence(**stated, position=place) for place in range(2, len(order) + 1))
        return "screened", [Combination(events=order, links=links)]

    def order_of(
        self,
        errors: Iterable[str],
        heps: Mapping[str, float],
        inside: Iterable[Combination] = (),
        by_cues: bool = False,
    ) -> tuple[str, ...]:
        """The worst that all that is stated allows. `by_cues` it follows the timelines too."""
        assessed = {pair for combination in inside for pair in pairwise(combination.events)}

        def precedes(first: str, second: str) -> bool:
            return (
                (first, second) in assessed
                or first in self._earlier.get(second, ())
                or bool(self.times.why_before(first, second))
            )

        return ordered(errors, heps, precedes, self.times.spans if by_cues else None)

    @cached_property
    def _earlier(self) -> dict[str, set[str]]:
        """What each error comes after, by its own dependence or by that of its copy."""
        earlier = defaultdict[str, set[str]](set)
        for name, own in self.own.items():
            for error in {name, *self.rules.errors_of(name)}:
                earlier[error] |= own.after
        return earlier


_NONE = Error("")


def _respelt(combination: Combination, spelt: Mapping[str, str], rules: Rules) -> Combination:
    """With each error as the cut set has it: itself, or its copy."""
    if not rules.copies:
        return combination
    events = tuple(spelt.get(rules.errors_of(event)[0], event) for event in combination.events)
    return combination.model_copy(update={"events": events})


def _is_stronger(level: Level, other: Level | None) -> bool:
    return other is None or LEVELS.index(level) > LEVELS.index(other)


def _inner_levels(combination: Combination, assessed: Iterable[Combination]) -> dict[str, Error]:
    """For its later errors: the strongest level in a shorter combination of them.

    Where that has two errors in the other order, the level goes to the one that is later here.
    """
    events, levels = combination.events, dict[str, Error]()
    inside = [other for other in assessed if len(other.events) < len(events)]
    for inner in sorted(inside, key=lambda other: other.name):
        for pair, link in zip(pairwise(inner.events), inner.links, strict=True):
            later = max(pair, key=events.index)
            if link.level and _is_stronger(link.level, levels.get(later, _NONE).level or "zero"):
                levels[later] = Error(later, level=link.level, assessed_in=inner.name)
    return levels


def in_turn(
    combination: Combination, own: OwnDependences, inside: Iterable[Combination] = ()
) -> Iterator[Error]:
    """A later error takes the strongest level that applies to it, once, on its independent HEP:
    its own, the one given here, or that of a shorter combination `inside` this one."""
    inner = _inner_levels(combination, inside)
    later = zip(combination.events[1:], combination.links, strict=True)
    for position, (event, link) in enumerate(later, 2):
        level, assessed_in = at_least(link.level or "zero", position), ""
        held: Level = (own[event].level if event in own else None) or "zero"
        if event in own and (link.level is None or _is_stronger(held, level)):
            level = held
        if event in inner and _is_stronger(inner[event].level or "zero", level):
            level, assessed_in = inner[event].level or level, inner[event].assessed_in
        is_own = event in own and level == held and link.level != level
        yield Error(event, held, None if is_own else level, assessed_in)
