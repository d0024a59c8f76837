"""A policy as plans. A plan is an option to take now, and a plan for each thing seen next.

What a plan is worth is linear in the belief, and exact. So the best of some plans is a lower bound.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from networks.decisions.rows import Indices, distinct, summed
from networks.decisions.stages import Stage
from networks.model import Array

_ROUNDING = 1e-14
_CHUNK_ENTRIES = 1_000_000
_MOST_APART = 1024


@dataclass(frozen=True)
class Plans:
    """Those of one stage. `then` is plans × sights, and `worths` plans × states."""

    options: Indices
    then: Indices
    worths: Array

    def best(self, beliefs: Array) -> Indices:
        """The plan for each belief."""
        step = max(1, _CHUNK_ENTRIES // len(self.worths))
        parts = (beliefs[i : i + step] @ self.worths.T for i in range(0, len(beliefs) or 1, step))
        return np.concatenate([part.argmax(axis=1) for part in parts])

    def at(self, beliefs: Array) -> Array:
        """What that plan is worth there."""
        return np.asarray((beliefs * self.worths[self.best(beliefs)]).sum(axis=1))


END = Plans(np.zeros(1, np.intp), np.zeros((1, 0), np.intp), np.zeros((1, 1)))


def after(stage: Stage, beliefs: Array) -> Array:
    """Beliefs × options × sights × next states. Each next belief sums to its probability."""
    return np.tensordot(beliefs, stage.moves, (1, 2))


def rewards(stage: Stage) -> Array:
    """States × options."""
    return np.asarray(stage.gains.sum(axis=(1, 3)).T)


def by_option(stage: Stage, beliefs: Array, later: Plans) -> Plans:
    """For each belief and then each option: the best plan that starts with that option."""
    following = after(stage, beliefs)
    then = later.best(following.reshape(-1, following.shape[-1])).reshape(following.shape[:-1])
    worths = np.empty((len(beliefs), len(stage.moves), beliefs.shape[1]))
    for option, (moves, now) in enumerate(zip(stage.moves, rewards(stage).T, strict=True)):
        worths[:, option] = now + np.tensordot(
            later.worths[then[:, option]], moves, ((1, 2), (0, 2))
        )
    options = np.tile(np.arange(len(stage.moves)), len(beliefs))
    return Plans(options, then.reshape(len(options), -1), worths.reshape(len(options), -1))


def best_plans(stage: Stage, beliefs: Array, later: Plans) -> Plans:
    """The best at each of these beliefs, each once. Of equal options the first is taken."""
    every, count = by_option(stage, beliefs, later), len(stage.moves)
    worths = np.einsum("nos,ns->no", every.worths.reshape(len(beliefs), count, -1), beliefs)
    best = worths.max(axis=1, keepdims=True)
    options = (worths >= best - _ROUNDING * np.abs(best)).argmax(axis=1)
    rows = np.arange(len(beliefs)) * count + options
    rows = rows[distinct(np.column_stack([options, every.then[rows]]))[0]]
    return Plans(every.options[rows], every.then[rows], every.worths[rows])


def planned(stages: Sequence[Stage], beliefs: Sequence[Array]) -> list[Plans]:
    """For each stage, and for the end."""
    plans = [END]
    for stage, own in zip(reversed(stages), reversed(beliefs), strict=True):
        plans.append(best_plans(stage, own, plans[-1]))
    return plans[::-1]


@dataclass(frozen=True)
class Course:
    """Ways to have come to a stage, each with the plan that it follows. `chances` has the
    probability of each way and state, and `gains` that times the utility so far."""

    plans: Indices
    chances: Array
    gains: Array

    def onward(self, stage: Stage, plans: Plans) -> "Course":
        """Each way splits by what is seen, which changes fastest."""
        options, (_, sights, _, states) = plans.options[self.plans], stage.moves.shape
        chances, gains = np.zeros((2, len(options), sights, states))
        for option, (moves, gained) in enumerate(zip(stage.moves, stage.gains, strict=True)):
            taking = options == option
            chances[taking] = np.tensordot(self.chances[taking], moves, (1, 1))
            gains[taking] = np.tensordot(self.gains[taking], moves, (1, 1))
            gains[taking] += np.tensordot(self.chances[taking], gained, (1, 1))
        then = plans.then[self.plans].ravel()
        return Course(then, chances.reshape(-1, states), gains.reshape(-1, states))

    @property
    def arising(self) -> Indices:
        return np.flatnonzero(self.chances.any(axis=1))

    def among(self, ways: Indices) -> "Course":
        return Course(self.plans[ways], self.chances[ways], self.gains[ways])

    def by_plan(self) -> "Course":
        """The ways to one plan as one."""
        plans, places = np.unique(self.plans, return_inverse=True)
        return Course(plans, *(summed(a, places, len(plans)) for a in (self.chances, self.gains)))

    def utilities(self, stage: Stage, plans: Plans, later: Plans, apart: bool = True) -> Array:
        """Ways × options: the probability times the total utility, with the policy afterwards.

        Unless they are kept `apart`, the ways to one plan go on alike after another option.
        """
        ways = self if apart else self.by_plan()
        rows = np.arange(len(self.plans)) if apart else np.searchsorted(ways.plans, self.plans)
        every = by_option(stage, ways.chances, later).worths
        every = every.reshape(len(ways.plans), len(stage.moves), -1)[rows]
        every[np.arange(len(rows)), plans.options[self.plans]] = plans.worths[self.plans]
        so_far = self.gains.sum(axis=1, keepdims=True)
        return np.asarray(so_far + np.einsum("nos,ns->no", every, self.chances))


def courses(stages: Sequence[Stage], plans: Sequence[Plans]) -> Iterator[Course]:
    """At each stage, by plan. Up to the first choice a few ways stay apart, as its other options
    would not go on alike after them."""
    course, has_chosen = Course(np.zeros(1, np.intp), np.ones((1, 1)), np.zeros((1, 1))), False
    for stage, own in zip(stages, plans, strict=False):
        yield course
        course, has_chosen = course.onward(stage, own), has_chosen or stage.is_open
        course = course.among(course.arising)
        if has_chosen or len(course.plans) > _MOST_APART:
            course = course.by_plan()


def met(stages: Sequence[Stage], plans: Sequence[Plans], most: int, apart: bool) -> list[Array]:
    """For each stage, the likeliest beliefs that the policy leads to: the mean one of each plan,
    or those kept `apart` by the plan before and what was seen since."""
    beliefs, arrived = [], None
    for stage, own, course in zip(stages, plans, courses(stages, plans), strict=False):
        chances = arrived.chances if arrived and apart else course.by_plan().chances
        totals = chances.sum(axis=1)
        likeliest = np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals))]
        beliefs.append(chances[likeliest] / totals[likeliest, None])
        arrived = course.onward(stage, own)
    return beliefs
