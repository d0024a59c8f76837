"""The actions that fail together in the cut sets, by what is at stake in assessing them."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hra.base.results import Shown
from hra.failures.dependence import Combination
from hra.failures.joint_figures import Joint
from hra.failures.joints import Formula, State
from hra.methods.dependence_levels import Level
from hra.psa.quantifier import Quantifier

CombinationState = Literal["to confirm", State]
# From the furthest from done.
_STATES: tuple[CombinationState, ...] = (
    "to confirm", "to assess", "screened", "dependent already", "assessed",
)  # fmt: skip


@dataclass(frozen=True)
class FailingTogether(Shown):
    """`ceiling` is their part of the result under complete dependence, as a share of the result as
    it stands. It is in the worst order that their events allow, unless theirs is assessed.

    `levels` are those that the later errors take, where they are assessed or screened.
    """

    events: tuple[str, ...]
    state: CombinationState
    cut_sets: int
    joint: float
    floor_binds: bool
    share: float
    ceiling: float
    levels: tuple[Level, ...] = ()

    @property
    def is_open(self) -> bool:
        return self.state in _STATES[:3]

    @property
    def stake(self) -> float:
        """The most that assessing them could add to the result, as a share of it."""
        return self.ceiling - self.share if self.is_open else 0.0

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"stake": self.stake}


class Proposed(NamedTuple):
    """A combination for the analyst to accept, and the joint HEP that it would give."""

    combination: Combination
    joint: Joint


def most_added(queue: Sequence[FailingTogether]) -> float:
    """By whatever assessment of those that are open, as a share of the result.

    A level in one of them also holds in a longer combination that is settled.
    """
    by_first = defaultdict[str, list[frozenset[str]]](list)
    for together in queue:
        if together.is_open:
            by_first[together.events[0]].append(frozenset(together.events))
    exposed = (
        t
        for t in queue
        if t.is_open or any(o.issubset(t.events) for e in t.events for o in by_first.get(e, ()))
    )
    return math.fsum(together.ceiling - together.share for together in exposed)


class _Group(NamedTuple):
    """`rest` is its cut sets' sum without the actions, and `joint` the chance that all fail."""

    formula: Formula
    cut_sets: int
    rest: float
    joint: float
    floor_binds: bool


def queue_of(quantifier: Quantifier, human: Collection[str]) -> tuple[FailingTogether, ...]:
    """What is open comes first, by its stake, and then the rest by its share."""
    gathered, rules, heps = quantifier.gathered, quantifier.dependences.rules, quantifier.heps
    by_errors = defaultdict[frozenset[str], list[_Group]](list)
    worked, rests = quantifier.worked, (gathered.sums * quantifier.successes).tolist()
    joints, floored = worked.joint[:, 0].tolist(), (worked.joint > worked.unfloored)[:, 0].tolist()
    for formula, count, rest, joint, floor_binds in zip(
        quantifier.formulas, gathered.counts.tolist(), rests, joints, floored, strict=True
    ):
        names = [error.event for error in formula.errors]
        for name in formula.others:
            if any(event in human for event in (name, *rules.errors_of(name))):
                names.append(name)
                joint *= heps[name]
            else:
                rest *= heps[name]
        if len(errors := rules.errors_in(names)) > 1:
            by_errors[errors].append(_Group(formula, count, rest, joint, floor_binds))
    total = quantifier.total() or math.inf
    queue = (_together(quantifier, errors, groups, total) for errors, groups in by_errors.items())
    return tuple(sorted(queue, key=lambda t: (not t.is_open, -t.stake, -t.share, t.events)))


def _together(
    quantifier: Quantifier, errors: frozenset[str], groups: Sequence[_Group], total: float
) -> FailingTogether:
    dependences, heps = quantifier.dependences, quantifier.heps

    def state_of(formula: Formula) -> CombinationState:
        is_whole = dependences.rules.errors_in([error.event for error in formula.errors]) == errors
        return formula.state if is_whole else "to confirm"

    state = min((state_of(group.formula) for group in groups), key=_STATES.index)
    largest = max(groups, key=lambda group: group.rest * group.joint)
    formula = largest.formula
    order, levels = formula.order, tuple[Level, ...]()
    if state in ("assessed", "screened"):
        taken = {error.event: error.level or error.held for error in formula.errors}
        levels = tuple(taken[event] for event in order[1:])
    else:
        priced = {error: heps.get(error, 0.0) for error in errors}
        order = dependences.order_of(errors, priced, formula.inside)
    highest = heps.get(order[0], 0.0)
    return FailingTogether(
        order,
        state,
        sum(group.cut_sets for group in groups),
        largest.joint,
        largest.floor_binds,
        math.fsum(group.rest * group.joint for group in groups) / total,
        math.fsum(group.rest * max(group.joint, highest) for group in groups) / total,
        levels,
    )
