"""A PSA's result as the sum over its cut sets, for any HEPs and their dependence."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hra.base.errors import NeedsInputError
from hra.base.names import listing
from hra.failures.dependence import Combination, OwnDependences, floored, joint_hep
from hra.failures.own_dependence import left_open
from hra.failures.psa_lines import Substitution
from hra.methods.elementwise import greatest, least
from hra.psa.kinds import BasicEvents, CutSets


class HumanActions(NamedTuple):
    failing: frozenset[str]
    succeeding: frozenset[str]


@dataclass(frozen=True)
class Gathered:
    """For each set of human actions: its cut sets' count, and their sum without those actions."""

    weights: dict[HumanActions, float]
    counts: dict[HumanActions, int]
    substituted: int


def gather(
    cut_sets: CutSets, basic: BasicEvents, rules: Sequence[Substitution], human: Collection[str]
) -> Gathered:
    terms, substituted = defaultdict[HumanActions, list[float]](list), 0
    chance = {name: line.probability for name, line in basic.events.items()}
    for numbers in cut_sets.sets:
        failing = {cut_sets.names[n - 1] for n in numbers if n > 0}
        succeeding = {cut_sets.names[-n - 1] for n in numbers if n < 0}
        swapped = _substituted(failing, rules) if rules else failing
        substituted += swapped != failing
        if missing := sorted(n for n in swapped | succeeding if n not in chance and n not in human):
            raise NeedsInputError(
                f"{basic.source.file} has no probability for {listing(missing)}. "
                "Import the .BEI file that goes with these cut sets."
            )
        weight = math.prod(chance[n] for n in sorted(swapped) if n not in human)
        weight *= math.prod(1 - chance[n] for n in sorted(succeeding) if n not in human)
        actions = (frozenset(n for n in names if n in human) for names in (swapped, succeeding))
        terms[HumanActions(*actions)].append(weight)
    weights = {actions: math.fsum(parts) for actions, parts in terms.items()}
    return Gathered(weights, {actions: len(parts) for actions, parts in terms.items()}, substituted)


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
    `joint` and `part` also take HEPs that are arrays, with one for each case.
    """

    gathered: Gathered
    heps: Mapping[str, float]
    confirmed: Collection[str] = ()
    dependences: OwnDependences = field(default_factory=dict)
    assessed: Sequence[Combination] = ()
    floor: float = 0.0
    nests: bool = True

    def joint(self, failing: frozenset[str]) -> float:
        """Assessed combinations hold inside a longer one too.

        An action that is in several takes the strongest of its dependences.
        """
        actions = sorted(name for name in failing if name in self.confirmed)
        alone = [self.heps[name] for name in actions]
        inside = [group for group in self.assessed if failing.issuperset(group.events)]
        exact = [
            group
            for group in inside
            if len(group.events) == len(actions) and not left_open(group, self.dependences)
        ]
        nested = inside if exact and self.nests else ()
        factors = dict(zip(actions, alone, strict=True))
        for combination in exact or inside:
            for term in joint_hep(combination, self.heps, self.dependences, 0, nested).terms:
                factors[term.event] = greatest(factors[term.event], term.conditional)
        # Orders that form a ring leave no error first, and yet one is.
        joint = least(math.prod(factors.values()), greatest(*alone or [1.0]))
        if len(actions) > 1:
            joint = floored(joint, alone, self.floor)
        return joint * math.prod(self.heps[name] for name in sorted(failing.difference(actions)))

    def part(self, actions: HumanActions) -> float:
        succeeding = math.prod(1 - self.heps[name] for name in sorted(actions.succeeding))
        return self.gathered.weights[actions] * self.joint(actions.failing) * succeeding

    def total(self, failing: str | None = None) -> float:
        """Of all cut sets, or of those in which that action fails."""
        return math.fsum(
            self.part(actions)
            for actions in self.gathered.weights
            if failing is None or failing in actions.failing
        )

    def total_with(
        self,
        heps: Mapping[str, float],
        joints: Sequence[Combination],
        own: OwnDependences,
        floor: float,
    ) -> float:
        """Of a varied register."""
        return replace(self, assessed=joints, dependences=own, floor=floor).with_heps(heps).total()

    def with_heps(self, heps: Mapping[str, float]) -> "Quantifier":
        return replace(self, heps={**self.heps, **heps})
