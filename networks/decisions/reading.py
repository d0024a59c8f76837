"""A long policy as an analyst reads it: by the last few things seen and done, and by belief."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from networks.decisions.bounding import Solution
from networks.decisions.plans import Course, courses
from networks.decisions.rows import Indices, states_at, summed
from networks.decisions.solving import Outlook
from networks.decisions.stages import Stage
from networks.errors import ImpossibleEvidenceError
from networks.model import Array, Instance, Model

_MOST_SITUATIONS, _MOST_STAGES = 32, 8
# Of the arithmetic for one decision's other options.
_MOST_ENTRIES = 20_000_000


@dataclass(frozen=True)
class RecentOutlook(Outlook):
    """Its parents are the latest that are known. Unless it `is_whole`, the arrays have a further
    axis after theirs, for the option that the rest of the past leads to.

    `beliefs` has the mean belief in each hidden node, with its states as the last axis.
    """

    is_whole: bool
    beliefs: dict[Instance, Array]


def outlooks_of(model: Model, solution: Solution) -> Iterator[tuple[Instance, RecentOutlook]]:
    stages, reached = solution.stages, list(courses(solution.stages, solution.plans))
    first = next((k for k, stage in enumerate(stages) if stage.is_open), 0)
    for k, stage in enumerate(stages):
        if stage.decision:
            start = k - 1
            while start > max(0, k - _MOST_STAGES):
                if _count(model, _known(stages[start - 1 : k])) > _MOST_SITUATIONS:
                    break
                start -= 1
            outlook = _outlook(model, solution, range(start, k), reached[start], k == first)
            yield stage.decision, outlook


def _known(stages: Sequence[Stage]) -> list[Instance]:
    """What is done and seen in these stages, in order."""
    return [
        node
        for stage in stages
        for node in ([stage.decision] if stage.decision and stage.is_open else []) + [*stage.sees]
    ]


def _count(model: Model, nodes: Sequence[Instance]) -> int:
    return prod(map(model.size, nodes))


def _outlook(
    model: Model, solution: Solution, recent: range, course: Course, is_first: bool
) -> RecentOutlook:
    stages, plans, k = solution.stages, solution.plans, recent.stop
    stage, cells = stages[k], np.zeros(len(course.plans), np.intp)
    assert stage.decision
    for j in recent:
        options, sights = stages[j].moves.shape[:2]
        cells = cells * options + plans[j].options[course.plans]
        cells = (cells[:, None] * sights + np.arange(sights)).ravel()
        course = course.onward(stages[j], plans[j])
        cells, course = cells[ways := course.arising], course.among(ways)
    parents = tuple(node for node in _known(stages[recent.start : k]) if node != stage.decision)
    count, shape = model.size(stage.decision), [*map(model.size, parents)]
    if stage.is_open:
        cells = cells * count + plans[k].options[course.plans]
    # A settled decision was the last thing seen, so each cell ends with the choice either way.
    chosen: Indices = np.broadcast_to(np.arange(count), (*shape, count))
    if is_whole := not recent.start:
        cells, made, chosen = cells // count, cells % count, np.zeros(shape, np.intp)
        chosen.flat[cells] = made
    chances = summed(course.chances, cells, chosen.size)
    totals = chances.sum(axis=1, keepdims=True)

    def means(sums: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return np.asarray(sums / totals).reshape(*chosen.shape, -1)

    utilities = None
    if stage.is_open:
        entries = len(cells) * prod(stage.moves.shape[:2]) * len(plans[k + 1].options)
        apart = is_first or entries <= _MOST_ENTRIES
        worths = course.utilities(stage, plans[k], plans[k + 1], apart)
        utilities = means(summed(worths, cells, chosen.size))
    states = states_at(stage.states, [*map(model.size, stage.held)])
    beliefs = {
        node: means(chances @ np.eye(model.size(node))[states[stage.held.index(node)]])
        for node in stage.hidden
    }
    probabilities = (totals / totals.sum()).reshape(chosen.shape)
    return RecentOutlook(parents, chosen, probabilities, utilities, is_whole, beliefs)


def choices_after(
    model: Model, solution: Solution, seen: Mapping[Instance, int]
) -> dict[Instance, int]:
    """Each decision's option, for as long as all that it has seen is given, or is certain."""
    plan, belief, choices = 0, np.ones(1), {}
    for stage, plans in zip(solution.stages, solution.plans, strict=False):
        option = int(plans.options[plan])
        if stage.decision and stage.is_open:
            choices[stage.decision] = option
        beliefs = belief @ stage.moves[option]
        states = states_at(np.arange(len(beliefs)), [*map(model.size, stage.sees)])
        fits = beliefs.any(axis=1)
        for node, own in zip(stage.sees, states, strict=True):
            fits &= own == seen.get(node, own)
        if not fits.any():
            raise ImpossibleEvidenceError(unseen(stage.sees))
        sight, *others = np.flatnonzero(fits)
        if others:
            break
        for node, own in zip(stage.sees, states, strict=True):
            if node.node in model.decisions:
                choices[node] = int(own[sight])
        plan, belief = plans.then[plan, sight], beliefs[sight] / beliefs[sight].sum()
    return choices


def unseen(nodes: Sequence[object]) -> str:
    return f"What is given for {', '.join(map(str, nodes))} cannot arise under this policy."
