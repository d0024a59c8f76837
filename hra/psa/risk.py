"""What the HEPs do to a PSA's result: the totals, the importances, and the combinations."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from hra.base.names import listing
from hra.failures.own_dependence import is_chained, left_open
from hra.failures.psa_lines import Conditions
from hra.psa.cut_sets import HumanActions, Quantifier
from hra.psa.kinds import BasicEvents, CutSets

APPROXIMATE = (
    "These figures are approximate: they add up the imported cut sets, "
    "and lack any that the PSA had cut off. Quantify the PSA again before you rely on a large rise."
)

CombinationState = Literal["to confirm", "to assess", "assessed", "dependent already"]


@dataclass(frozen=True)
class Importance:
    event: str
    hep: float
    confirmed: bool
    cut_sets: int
    fussell_vesely: float
    risk_achievement_worth: float


@dataclass(frozen=True)
class FailingTogether:
    """Actions that fail together. `ceiling` is their part of the result under complete dependence,
    in the worst order unless that is assessed, as a share of the result as it stands."""

    events: tuple[str, ...]
    state: CombinationState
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
    combinations: tuple[FailingTogether, ...]
    notes: tuple[str, ...]
    approximate: bool = field(default=True, init=False)

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {
            "importances": [*map(vars, self.importances)],
            "combinations": [*map(vars, self.combinations)],
            "approximate": True,
        }


def risk_of(
    quantifier: Quantifier,
    cut_sets: CutSets,
    basic: BasicEvents,
    ids: Sequence[str],
    doubts: Sequence[str],
) -> Risk:
    """`ids` are the register's events."""
    psa_figures = {name: line.probability for name, line in basic.events.items()}
    total, notes = quantifier.total(), list(doubts)
    if unpriced := sorted(name for name in quantifier.confirmed if name not in psa_figures):
        notes.append(f"The PSA has no probability for {listing(unpriced)}: the register's is used.")
    if cut_sets.conditions != Conditions():
        notes.append(f"The PSA's probabilities are those for {cut_sets.conditions}.")
    if count := quantifier.gathered.substituted:
        notes.append(f"The substitutions were made here in {count:,} cut set(s) that lacked them.")
    if total > (unfloored := replace(quantifier, floor=0).total()):
        notes.append(
            f"The joint floor makes {1 - unfloored / total:.2%} of the result. "
            "Where it binds, raising one HEP changes little, so that action's RAW is low."
        )
    if absent := [id_ for id_ in ids if id_ not in quantifier.confirmed]:
        notes.append(f"In no cut set: {listing(absent)}.")
    return Risk(
        cut_sets.end_state,
        len(cut_sets.sets),
        Quantifier(quantifier.gathered, {**quantifier.heps, **psa_figures}).total(),
        total,
        _importances(quantifier, total or math.inf),
        _combinations(quantifier, total or math.inf),
        tuple(notes),
    )


def _importances(quantifier: Quantifier, total: float) -> tuple[Importance, ...]:
    counts = Counter[str]()
    for actions, count in quantifier.gathered.counts.items():
        counts.update(dict.fromkeys(actions.failing | actions.succeeding, count))
    importances = (
        Importance(
            name,
            quantifier.heps[name],
            name in quantifier.confirmed,
            count,
            quantifier.total(name) / total,
            quantifier.with_heps({name: 1.0}).total() / total,
        )
        for name, count in counts.items()
    )
    return tuple(sorted(importances, key=lambda ranked: (-ranked.fussell_vesely, ranked.event)))


def _combinations(quantifier: Quantifier, total: float) -> tuple[FailingTogether, ...]:
    groups = defaultdict[frozenset[str], list[HumanActions]](list)
    for actions in quantifier.gathered.weights:
        if len(actions.failing) > 1:
            groups[actions.failing].append(actions)
    dependences = quantifier.dependences
    orders = {
        frozenset(assessed.events): assessed.events
        for assessed in quantifier.assessed
        if not left_open(assessed, dependences)
    }
    combinations = []
    for failing, group in groups.items():
        later = {n for n in failing if n in dependences and dependences[n].after & failing}
        state: CombinationState = "to assess"
        if any(name not in quantifier.confirmed for name in failing):
            state = "to confirm"
        elif failing in orders:
            state = "assessed"
        elif is_chained(failing, dependences):
            state = "dependent already"
        joint, share = quantifier.joint(failing), math.fsum(map(quantifier.part, group)) / total
        first = orders[failing][:1] if failing in orders else (failing - later or failing)
        highest = max(joint, *(quantifier.heps[name] for name in first))
        if state == "dependent already":
            highest = joint
        combinations.append(
            FailingTogether(
                orders.get(failing, tuple(sorted(failing, key=lambda n: (n in later, n)))),
                state,
                sum(quantifier.gathered.counts[actions] for actions in group),
                joint,
                joint > replace(quantifier, floor=0).joint(failing),
                share,
                share * highest / joint if joint else 0.0,
            )
        )
    return tuple(sorted(combinations, key=lambda ranked: (-ranked.share, ranked.events)))
