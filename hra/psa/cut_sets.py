"""What the HEPs do to a PSA's result. It is the sum over the cut sets, and so approximate."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from hra.base.errors import NeedsInputError
from hra.base.names import listing
from hra.failures.dependence import (
    Combination,
    OwnDependences,
    floored,
    joint_hep,
)
from hra.failures.own_dependence import is_chained, left_open
from hra.failures.psa_documents import BasicEvents, CutSets, Substitution

APPROXIMATE = (
    "These figures are approximate: they add up the imported cut sets, and lack any that the PSA "
    "had cut off. Quantify the PSA again before you rely on a large rise."
)

State = Literal["to confirm", "to assess", "assessed", "dependent already"]


class Actions(NamedTuple):
    failing: frozenset[str]
    succeeding: frozenset[str]


@dataclass(frozen=True)
class Gathered:
    """For each set of human actions: its cut sets' count, and their sum without those actions."""

    weights: dict[Actions, float]
    counts: dict[Actions, int]
    substituted: int


def gather(
    cut_sets: CutSets, basic: BasicEvents, rules: Sequence[Substitution], human: Collection[str]
) -> Gathered:
    terms, substituted = defaultdict[Actions, list[float]](list), 0
    chance = {name: each.probability for name, each in basic.events.items()}
    for numbers in cut_sets.sets:
        failing = {cut_sets.names[n - 1] for n in numbers if n > 0}
        succeeding = {cut_sets.names[-n - 1] for n in numbers if n < 0}
        swapped = _substituted(failing, rules) if rules else failing
        substituted += swapped != failing
        if missing := sorted(n for n in swapped | succeeding if n not in chance and n not in human):
            raise NeedsInputError(
                f"{basic.source.file} has no probability for {listing(missing)}. Import the .BEI "
                "file that goes with these cut sets."
            )
        weight = math.prod(chance[n] for n in sorted(swapped) if n not in human)
        weight *= math.prod(1 - chance[n] for n in sorted(succeeding) if n not in human)
        own = (frozenset(n for n in names if n in human) for names in (swapped, succeeding))
        terms[Actions(*own)].append(weight)
    weights = {actions: math.fsum(own) for actions, own in terms.items()}
    return Gathered(weights, {actions: len(own) for actions, own in terms.items()}, substituted)


def _substituted(failing: set[str], rules: Sequence[Substitution]) -> set[str]:
    """A cut set that has a chain's dependent event has been through that chain already."""
    done = {rule.chain for rule in rules if rule.added in failing}
    for rule in rules:
        if rule.chain not in done and failing.issuperset(rule.events):
            failing = failing - {rule.deleted} | {rule.added}
            done.add(rule.chain)
    return failing


@dataclass(frozen=True)
class Quantifier:
    """`confirmed` are the actions in the register. The other `heps` are the PSA's own figures.

    Unless it `nests`, an assessed combination takes no level from a shorter one inside it.
    """

    gathered: Gathered
    heps: Mapping[str, float]
    confirmed: Collection[str] = ()
    own: OwnDependences = field(default_factory=dict)
    assessed: Sequence[Combination] = ()
    floor: float = 0.0
    nests: bool = True

    def joint(self, failing: frozenset[str]) -> float:
        """Assessed combinations hold inside a longer one too.

        An action that is in several takes the strongest of its dependences.
        """
        actions = sorted(name for name in failing if name in self.confirmed)
        alone = [self.heps[name] for name in actions]
        inside = [each for each in self.assessed if failing.issuperset(each.events)]
        exact = [
            each
            for each in inside
            if len(each.events) == len(actions) and not left_open(each, self.own)
        ]
        factors = dict(zip(actions, alone, strict=True))
        for each in exact or inside:
            for term in joint_hep(
                each, self.heps, self.own, 0, inside if exact and self.nests else ()
            ).terms:
                factors[term.event] = max(factors[term.event], term.conditional)
        # Orders that form a ring leave no error first, and yet one is.
        found = min(math.prod(factors.values()), max(alone, default=1))
        if len(actions) > 1:
            found = floored(found, alone, self.floor)
        return found * math.prod(self.heps[name] for name in sorted(failing.difference(actions)))

    def part(self, actions: Actions) -> float:
        succeeding = math.prod(1 - self.heps[name] for name in sorted(actions.succeeding))
        return self.gathered.weights[actions] * self.joint(actions.failing) * succeeding

    def total(self, failing: str | None = None) -> float:
        """Of all cut sets, or of those in which that action fails."""
        own = (each for each in self.gathered.weights if failing is None or failing in each.failing)
        return math.fsum(map(self.part, own))

    def with_heps(self, heps: Mapping[str, float]) -> "Quantifier":
        return replace(self, heps={**self.heps, **heps})


@dataclass(frozen=True)
class Importance:
    event: str
    hep: float
    confirmed: bool
    cut_sets: int
    fussell_vesely: float
    risk_achievement_worth: float


@dataclass(frozen=True)
class Found:
    """Actions that fail together. `ceiling` is their part of the result under complete dependence,
    in the worst order unless that is assessed, as a share of the result as it stands."""

    events: tuple[str, ...]
    state: State
    cut_sets: int
    joint: float
    floor_binds: bool
    share: float
    ceiling: float


@dataclass(frozen=True)
class Risk:
    """`before` has the PSA's own probabilities. `total` has the register's HEPs, the assessed
    dependence and the joint floor."""

    end_state: str
    cut_sets: int
    before: float
    total: float
    importances: tuple[Importance, ...]
    combinations: tuple[Found, ...]
    notes: tuple[str, ...]
    approximate: bool = field(default=True, init=False)

    def to_dict(self) -> dict[str, object]:
        listed = {
            key: [vars(e) for e in getattr(self, key)] for key in ("importances", "combinations")
        }
        return vars(self) | listed | {"approximate": True}


def importances(now: Quantifier) -> list[Importance]:
    total, counts = now.total() or math.inf, defaultdict[str, int](int)
    for actions, count in now.gathered.counts.items():
        for name in actions.failing | actions.succeeding:
            counts[name] += count
    found = (
        Importance(
            name,
            now.heps[name],
            name in now.confirmed,
            count,
            now.total(name) / total,
            now.with_heps({name: 1.0}).total() / total,
        )
        for name, count in counts.items()
    )
    return sorted(found, key=lambda each: (-each.fussell_vesely, each.event))


def combinations(now: Quantifier) -> list[Found]:
    total, groups = now.total() or math.inf, defaultdict[frozenset[str], list[Actions]](list)
    for actions in (each for each in now.gathered.weights if len(each.failing) > 1):
        groups[actions.failing].append(actions)
    orders = {frozenset(e.events): e.events for e in now.assessed if not left_open(e, now.own)}
    found = []
    for failing, own in groups.items():
        later = {n for n in failing if n in now.own and not now.own[n].after.isdisjoint(failing)}
        state: State = "to assess"
        if any(name not in now.confirmed for name in failing):
            state = "to confirm"
        elif failing in orders:
            state = "assessed"
        elif is_chained(failing, now.own):
            state = "dependent already"
        joint, share = now.joint(failing), math.fsum(map(now.part, own)) / total
        first = orders[failing][:1] if failing in orders else (failing - later or failing)
        highest = max(joint, *(now.heps[name] for name in first))
        if state == "dependent already":
            highest = joint
        found.append(
            Found(
                orders.get(failing, tuple(sorted(failing, key=lambda n: (n in later, n)))),
                state,
                sum(now.gathered.counts[each] for each in own),
                joint,
                joint > replace(now, floor=0).joint(failing),
                share,
                share * highest / joint if joint else 0.0,
            )
        )
    return sorted(found, key=lambda each: (-each.share, each.events))
