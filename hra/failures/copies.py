"""The PSA's substitution rules, and the dependent copies that they put in an error's place."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hra.failures.psa_lines import Substitution, is_same_figure
from hra.methods.dependence_levels import Level, certainty_of
from hra.methods.elementwise import greatest
from networks.model import reachable


@dataclass(frozen=True)
class Copy:
    """It stands for its `parents` where the errors that it comes `after` fail too.

    With that `certainty` it fails whatever they would do, which is how THERP's levels act.
    """

    name: str
    parents: tuple[str, ...]
    after: tuple[str, ...]
    certainty: float

    def least(self, heps: Mapping[str, Any]) -> Any:
        """Of a figure for each parent, or an array of them."""
        return self.certainty + (1 - self.certainty) * math.prod(heps[p] for p in self.parents)

    def at(self, level: Level | None) -> "Copy":
        """A level that is stated takes the place of the one that the PSA's figures imply."""
        is_stated = level is not None and len(self.parents) == 1
        return replace(self, certainty=certainty_of(level)) if level and is_stated else self


class Rules:
    """`figures` are the PSA's own. Its `copies` come after those that they are copies of."""

    def __init__(self, rules: Sequence[Substitution], figures: Mapping[str, float]) -> None:
        self.theirs = tuple(rule for rule in rules if not rule.is_ours)
        self.ours = {rule.added: rule.parents for rule in rules if rule.is_ours}
        self.names = {name for rule in rules for name in (*rule.events, rule.added)}
        self.figures = {name: figures[name] for name in sorted(self.names) if name in figures}
        self._by_event = defaultdict[str, list[int]](list)
        self._chains = defaultdict[str, set[int]](set)
        copies: dict[str, tuple[Copy, ...]] = {}

        def parents_of(name: str) -> Iterable[str]:
            return (parent for copy in copies.get(name, ()) for parent in copy.parents)

        for position, rule in enumerate(self.theirs):
            self._by_event[rule.events[0]].append(position)
            self._chains[rule.added].add(rule.chain)
            copy = _copy_in(rule, figures)
            if copy and rule.added not in reachable(rule.parents, parents_of):
                copies[rule.added] = (*copies.get(rule.added, ()), copy)
        self.copies = dict(sorted(copies.items(), key=lambda c: len(reachable(c[:1], parents_of))))
        self.fingerprint = repr((self.theirs, self.ours, self.figures))

    def applied(self, failing: frozenset[str], again: bool = False) -> frozenset[str]:
        """Of each chain, the first rule that fits.

        A cut set that has a chain's dependent event has been through that chain, and only a PSA
        would put it through `again`.
        """
        done = set() if again else {c for name in failing for c in self._chains.get(name, ())}
        passed = -1
        while fitting := [
            position
            for name in failing
            for position in self._by_event.get(name, ())
            if position > passed
            and self.theirs[position].chain not in done
            and failing.issuperset(self.theirs[position].events)
        ]:
            rule = self.theirs[passed := min(fitting)]
            failing = failing.difference(rule.parents) | {rule.added}
            done.add(rule.chain)
        return failing

    def without_ours(self, failing: frozenset[str]) -> frozenset[str]:
        """The dependent events that hra exported give way to what the study says today."""
        named = reachable(failing, lambda name: self.ours.get(name, ()))
        return frozenset(named.difference(self.ours))

    def copy_among(self, name: str, failing: Collection[str] = ()) -> Copy | None:
        """One event may be the copy in several rules. The other errors tell which it is here."""
        options = self.copies.get(name, ())
        fitting = (copy for copy in options if all(other in failing for other in copy.after))
        return next(fitting, options[0] if options else None)

    def errors_of(self, name: str, failing: Collection[str] = ()) -> tuple[str, ...]:
        """Those that it stands for, which is itself unless it is a copy."""
        if (copy := self.copy_among(name, failing)) is None:
            return (name,)
        return tuple(error for parent in copy.parents for error in self.errors_of(parent))

    def errors_in(self, names: Collection[str]) -> frozenset[str]:
        if self.copies.keys().isdisjoint(names):
            return frozenset(names)
        return frozenset(error for name in names for error in self.errors_of(name, names))

    def followed(self, heps: Mapping[str, Any], levels: Mapping[str, Level]) -> dict[str, Any]:
        """No copy is below its level applied to its parent. `levels` are those that are stated."""
        heps = dict(heps)
        for name, options in self.copies.items():
            known = [copy for copy in options if heps.keys() >= {name, *copy.parents}]
            if known:
                heps[name] = greatest(
                    heps[name], *(c.at(levels.get(name)).least(heps) for c in known)
                )
        return heps

    def following(self, names: Iterable[str]) -> set[str]:
        """These, and the copies that move with them."""
        moving = set(names)
        for name, options in self.copies.items():
            if any(moving.intersection(copy.parents) for copy in options):
                moving.add(name)
        return moving


def _copy_in(rule: Substitution, figures: Mapping[str, float]) -> Copy | None:
    """A rule that lowers a figure credits something else, and is no dependence."""
    after = tuple(name for name in rule.events if name not in rule.parents)
    if not figures.keys() >= {rule.added, *rule.parents}:
        return Copy(rule.added, rule.parents, after, 0.0)
    alone, dependent = math.prod(figures[name] for name in rule.parents), figures[rule.added]
    if dependent < alone and not is_same_figure(dependent, alone):
        return None
    certainty = max(0.0, (dependent - alone) / (1 - alone)) if alone < 1 else 0.0
    return Copy(rule.added, rule.parents, after, min(certainty, 1.0))
