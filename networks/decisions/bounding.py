"""The best policy over many stages, between two bounds.

Each stage has some beliefs as its points. The plans that are best at those give a policy, and its
exact worth. Interpolation between them gives a worth that no policy can pass. Each round adds the
beliefs where the interpolation costs most, until the two meet or the effort is spent. Effort is
counted and not timed, and nothing is drawn, so the same question always has the same answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from networks.decisions.interpolation import Mixtures, best_mixtures
from networks.decisions.plans import Plans, after, courses, met, planned, rewards
from networks.decisions.rows import distinct, summed
from networks.decisions.stages import Stage
from networks.engine.execute import Progress
from networks.model import Array

# In entries of arrays, for up to 100 stages. More stages get more, up to five times this.
EFFORT = 4_500_000_000
# Bounds that are closer than this share of the utility differ by rounding.
ROUNDING = 1e-11
# And these are close enough, once a quarter of the effort is spent.
_CLOSE = 1e-5
_FIRST_POINTS, _GROWTH, _MOST_ROUNDS = 16, 1.5, 14
# The weight of the first decision's other options, whose utilities are shown too.
_ASIDE = 0.5
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Solution:
    """The policy of `plans` is worth exactly `utility`. No policy is worth over `bound` more, and
    that holds for each option of the first open decision too."""

    stages: Sequence[Stage]
    plans: Sequence[Plans]
    bound: float
    effort: int

    @property
    def utility(self) -> float:
        return float(self.plans[0].worths[0, 0])


def solved(stages: Sequence[Stage], progress: Progress | None = None) -> Solution:
    effort = EFFORT * min(max(len(stages) / 100, 1), 5)
    ceiling, count = _Ceiling(stages), float(_FIRST_POINTS)
    plans = planned(stages, ceiling.points)
    ceiling.lower(plans)
    for _ in range(_MOST_ROUNDS):
        if progress:
            progress(min(99, int(100 * ceiling.effort / effort)), 100)
        before, has_grown = ceiling.effort, ceiling.grow(plans, round(count))
        # A plan costs far less than a point, so the policy's own beliefs get plans too.
        beliefs = met(stages, plans, round(3 * count), apart=True)
        plans = planned(stages, [*map(np.vstack, zip(ceiling.points, beliefs, strict=True))])
        ceiling.lower(plans)
        solution = Solution(stages, plans, ceiling.above(plans), ceiling.effort)
        is_close = solution.bound <= _CLOSE * abs(solution.utility) and ceiling.effort > effort / 4
        # The next round would cost up to twice as much as this one.
        is_spent = 3 * ceiling.effort - 2 * before > effort
        if is_close or is_spent or not (solution.bound and has_grown):
            break
        count *= _GROWTH
    return solution


class _Ceiling:
    """For each stage: its points, and at each an upper bound on what each option is worth."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages, self.effort = stages, 0
        self._first = next((k for k, stage in enumerate(stages) if stage.is_open), 0)
        self.points = [np.eye(len(stage.states)) for stage in stages]
        self._worths = [np.full((len(s.states), len(s.moves)), np.inf) for s in stages]
        self._least = [np.zeros(1)]
        for stage in reversed(stages):
            worst = rewards(stage) + (stage.moves.sum(axis=1) @ self._least[-1]).T
            self._least.append(worst.min(axis=1))
        self._least.reverse()

    def _at(self, k: int, beliefs: Array, worths: Array) -> tuple[Array, Mixtures]:
        """The bounds at these beliefs of a stage, if its points have these `worths`."""
        points = self.points[k] if k < len(self.points) else np.ones((1, 1))
        flat = beliefs.reshape(-1, beliefs.shape[-1])
        mixtures = best_mixtures(flat, points, worths)
        self.effort += mixtures.effort
        bounds = mixtures.bounds(flat, points, worths, self._least[k])
        return bounds.reshape(beliefs.shape[:-1]), mixtures

    def _best(self, k: int) -> Array:
        return self._worths[k].max(axis=1) if k < len(self._worths) else np.zeros(1)

    def lower(self, plans: Sequence[Plans]) -> None:
        """From the last stage to the first. An option that is known to be worse is left alone."""
        for k, stage in reversed(list(enumerate(self._stages))):
            points, worths = self.points[k], self._worths[k]
            self.effort += len(points) * stage.moves.size // 2
            matters = (worths > plans[k].at(points)[:, None]) | (k == self._first)
            bounds = self._at(k + 1, after(stage, points)[matters], self._best(k + 1))[0]
            bounds = bounds.sum(axis=1) + (points @ rewards(stage))[matters]
            worths[matters] = np.minimum(worths[matters], bounds)

    def grow(self, plans: Sequence[Plans], count: int) -> bool:
        """Follows the options that promise most, and adds at most `count` points to each stage.
        The weight of a belief that is not added goes to the points that it is a mixture of."""
        weights, has_grown = np.ones(1), False
        for k in range(1, len(self._stages)):
            points = self.points[k]
            weights, beliefs = _beside(points, self._reached(k - 1, plans[k - 1], weights))
            bounds, mixtures = self._at(k, beliefs, self._best(k))
            floors, chances = plans[k].at(beliefs), beliefs.sum(axis=1)
            # Up to the first choice, the other options' bounds may be open where the best's is not.
            is_open = (bounds - floors > ROUNDING / 100 * np.abs(floors)) | (k <= self._first)
            wanted = np.flatnonzero(is_open)
            # What the mixing itself adds, by the plans; and a little of all that is open.
            costs = (mixtures.of(plans[k].at(points)) - floors).clip(0) + (bounds - floors) / 1000
            # Many small costs add up, so an evenly spread few of those get in too.
            costs /= (np.arange(len(costs)) + k) * _GOLDEN % 1 + 1e-3
            added = wanted[np.argsort(-costs[wanted], kind="stable")[:count]]
            passed = mixtures.weights.copy()
            passed[added] = 0
            weights += np.bincount(mixtures.points.ravel(), passed.ravel(), len(points))
            weights = np.concatenate([weights, chances[added]])
            unknown = np.full((len(added), len(self._stages[k].moves)), np.inf)
            self.points[k] = np.vstack([points, beliefs[added] / chances[added, None]])
            self._worths[k] = np.vstack([self._worths[k], unknown])
            has_grown |= bool(len(added))
        return has_grown

    def _reached(self, k: int, plans: Plans, weights: Array) -> Array:
        """The next stage's beliefs, each times its weight. A new point follows its best plan."""
        stage, points = self._stages[k], self.points[k]
        options, is_new = self._worths[k].argmax(axis=1), np.isinf(self._best(k))
        options[is_new] = plans.options[plans.best(points[is_new])]
        taken = np.eye(len(stage.moves))[options]
        taken = weights[:, None] * (taken.clip(_ASIDE) if k == self._first else taken)
        beliefs = after(stage, points)[taken > 0] * taken[taken > 0][:, None, None]
        return np.asarray(beliefs.reshape(-1, beliefs.shape[-1]))

    def above(self, plans: Sequence[Plans]) -> float:
        """The most by which it lies above their policy, or above an option of its first choice."""
        stages, first = self._stages, self._first
        course = next(islice(courses(stages, plans), first, None))
        options = course.utilities(stages[first], plans[first], plans[first + 1]).sum(axis=0)
        pairs = [(self._best(0)[0], plans[0].worths[0, 0])]
        for option, worths in zip(options, self._worths[first].T, strict=True):
            for k in reversed(range(first)):
                points, stage = self.points[k], stages[k]
                ahead = self._at(k + 1, after(stage, points), worths)[0].sum(axis=2)
                worths = (points @ rewards(stage) + ahead)[:, 0]
            pairs.append((worths[0], option))
        gaps = (upper - lower for upper, lower in pairs if upper - lower > ROUNDING * abs(lower))
        return float(max(gaps, default=0))


def _beside(points: Array, beliefs: Array) -> tuple[Array, Array]:
    """The weight of the beliefs that are at each point, and the other beliefs, each once."""
    beliefs = beliefs[beliefs.sum(axis=1) > 1e-200]
    every = np.vstack([points, beliefs / beliefs.sum(axis=1, keepdims=True)])
    firsts, kinds = distinct(every.round(13))
    merged, is_known = summed(beliefs, kinds[len(points) :], len(firsts)), firsts < len(points)
    weights = np.zeros(len(points))
    weights[firsts[is_known]] = merged[is_known].sum(axis=1)
    return weights, merged[~is_known]
