"""The study's dependence as rules for a PSA: each swaps some errors for one dependent event."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from hra.base.errors import NeedsInputError
from hra.base.names import listing
from hra.failures.copies import Rules
from hra.failures.joint_figures import chances_of
from hra.failures.joints import Dependences, Formula
from hra.failures.psa_lines import Substitution

Names = frozenset[str]
# With its ending, a name then fits SAPHIRE's 48 characters.
_STEM = 37


@dataclass(frozen=True)
class DependentEvent:
    """`ratio` is what its rule multiplies a cut set by."""

    rule: Substitution
    probability: float
    description: str
    ratio: float

    @property
    def name(self) -> str:
        return self.rule.added

    def applied(self, names: Names) -> Names:
        return names.difference(self.rule.parents) | {self.name}


class Export:
    """`spelt` are the sets of followed events that fail together in the study's cut sets, and
    `heps` the figures that the PSA will have for single events."""

    def __init__(
        self, dependences: Dependences, heps: Mapping[str, float], spelt: Iterable[Names]
    ) -> None:
        self._dependences, self._rules, self.heps = dependences, dependences.rules, heps
        self._spelt = {self.bearing(names) for names in spelt}
        self._assessed = {frozenset(combination.events) for combination in dependences.assessed}
        self._targets: dict[Names, tuple[Formula, float]] = {}

    def bearing(self, names: Names) -> Names:
        """Those that dependence may touch, without the dependent events of an earlier export."""
        rules, registered = self._rules, self._dependences.registered
        return frozenset(
            n for n in rules.without_ours(names) if n in registered or n in rules.names
        )

    def _priced(self, family: Iterable[Names]) -> list[Names]:
        """From the shortest. It also works out what each must come to."""
        priced = sorted(
            (
                names
                for names in {*family}
                if names and self.heps.keys() >= self._rules.applied(names) | names
            ),
            key=lambda names: (len(names), sorted(names)),
        )
        new = [names for names in priced if names not in self._targets]
        try:
            formulas = [self._dependences.formula(names, self.heps) for names in new]
            chances = chances_of(formulas, self.heps, self._dependences.floor)
        except KeyError as error:
            raise NeedsInputError(f"The study has no probability for {error.args[0]}.") from None
        self._targets |= zip(new, zip(formulas, chances, strict=True), strict=True)
        return priced

    def _as_modelled(self) -> set[Names]:
        """As a model's logic gives them, before any rule."""
        ruled = (frozenset(rule.events) for rule in self._rules.theirs)
        return {*map(self._rules.errors_in, self._spelt), *self._assessed, *ruled}

    def _gives(self, names: Names, after: Names, made: Mapping[str, DependentEvent]) -> bool:
        chances = (made[n].probability if n in made else self.heps.get(n, math.nan) for n in after)
        return math.isclose(math.prod(chances), self._targets[names][1], rel_tol=1e-9)

    def in_one_chain(self) -> list[DependentEvent]:
        """For SAPHIRE, ahead of the PSA's own rules: the first that fits a cut set is made.

        They hold for cut sets that have been through the PSA's rules already, too.
        """
        theirs, made = self._rules.theirs, dict[str, DependentEvent]()
        later = Rules([rule for rule in theirs if rule.chain != theirs[0].chain], {})
        index = _Index()

        def result(names: Names) -> Names:
            if first := min(index.fitting(names), key=_turn, default=None):
                return later.applied(first.applied(names), again=True)
            return self._rules.applied(names, again=True)

        family = self._as_modelled()
        family |= {*self._spelt, *map(self._rules.applied, family)}
        for names in self._priced(family):
            if names in self._assessed or not self._gives(names, result(names), made):
                event = self._event(names)
                if later.applied(event.applied(names), again=True) != event.applied(names):
                    event = self._event(names, keeps=False)
                made[event.name] = event
                index.add(event)
        return sorted(made.values(), key=_turn)

    def all_at_once(self) -> list[DependentEvent] | None:
        """For Open-PSA, where every substitution that fits is made. None if they would overlap."""
        made, index = dict[str, DependentEvent](), _Index()
        named, deleted = set[str](), set[str]()
        for names in self._priced(self._as_modelled()):
            after = names
            for event in index.fitting(names):
                after = event.applied(after)
            if self._gives(names, after, made):
                continue
            event = self._event(names)
            is_overlapping = names & deleted or named.intersection(event.rule.parents)
            if is_overlapping or not all(name in self._dependences.registered for name in names):
                return None
            made[event.name] = event
            index.add(event)
            named |= names
            deleted.update(event.rule.parents)
        return list(made.values())

    def one_each(self) -> dict[Names, DependentEvent]:
        """For each set in the cut sets, or assessed, that is not the product of its events."""
        family = self._priced(self._spelt or self._assessed)
        return {names: self._event(names) for names in family if not self._gives(names, names, {})}

    def _event(self, names: Names, keeps: bool = True) -> DependentEvent:
        """The first error stays in the cut set, and the event stands for those after it."""
        formula, chance = self._targets[names]
        plain = [u.errors[0].event for u in formula.units if not (u.copy or u.errors[0].level)]
        firsts = [name for name in (formula.order[:1] or plain) if name in plain and name in names]
        kept = {*names.intersection(formula.others)}
        if first := max(firsts, key=lambda name: (self.heps[name], name), default=None):
            kept.add(first)
        rest = math.prod(self.heps[name] for name in kept)
        if not (keeps and rest and chance <= rest * (1 + 1e-12) and names - kept):
            kept, rest = set(), 1.0
        events = (*sorted(kept), *_in_order(names - kept, formula.order, self._rules.errors_of))
        deleted = events[len(kept) :]
        digest = hashlib.sha256(repr((sorted(kept), sorted(deleted))).encode()).hexdigest()
        added = f"{deleted[-1][:_STEM].rstrip('-')}-DEP-{digest[:6].upper()}"
        rule = Substitution(
            events=events, deleted=deleted[0], also_deleted=deleted[1:], added=added, is_ours=True
        )
        description = listing(deleted, 8) + (f" after {listing(sorted(kept), 8)}" if kept else "")
        alone = math.prod(self.heps[name] for name in names)
        ratio = chance / alone if alone else math.inf
        return DependentEvent(
            rule, min(chance / rest, 1.0), f"{description}: {_why(formula)}", ratio
        )


class _Index:
    def __init__(self) -> None:
        self._by_event = defaultdict[str, list[DependentEvent]](list)

    def add(self, event: DependentEvent) -> None:
        self._by_event[event.rule.events[0]].append(event)

    def fitting(self, names: Names) -> list[DependentEvent]:
        listed = (event for name in sorted(names) for event in self._by_event.get(name, ()))
        return [event for event in listed if names.issuperset(event.rule.events)]


def _turn(event: DependentEvent) -> tuple[int, float, str]:
    """The longest first, and of those the one that raises a cut set most."""
    return -len(event.rule.events), -event.ratio, event.name


def _in_order(
    names: Collection[str], order: tuple[str, ...], errors_of: Callable[[str], tuple[str, ...]]
) -> list[str]:
    def place(name: str) -> int:
        return next((order.index(e) for e in (name, *errors_of(name)) if e in order), len(order))

    return sorted(sorted(names), key=place)


def _why(formula: Formula) -> str:
    levels = ", ".join(error.level for error in formula.errors if error.level)
    if formula.state in ("assessed", "screened"):
        return f"{formula.state} ({levels or 'own dependence'})"
    if levels:
        return f"from assessments of some of them ({levels})"
    return "by the PSA's rule or the joint floor"
