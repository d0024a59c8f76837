"""One decision's policy, in full and as a few rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hra.base.errors import HraError
from networks.decisions.reading import RecentOutlook, unseen
from networks.decisions.solving import Outlook
from networks.model import Array

Rows = NDArray[np.intp]
# A longer policy lists only the situations that can arise.
MOST_SITUATIONS = 10_000
EARLIER = "earlier"

Belief = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Situation:
    """`utilities` is the expected total for each option, where the situation can arise."""

    given: dict[str, str]
    choice: str
    probability: float
    utilities: dict[str, float] | None

    def as_rule(self) -> "PolicyRule":
        when: dict[str, tuple[str, ...]] = {node: (state,) for node, state in self.given.items()}
        return PolicyRule(when, self.choice, self.probability, self.utilities)


@dataclass(frozen=True)
class PolicyRule:
    """Holds whenever each node named is in one of its states, whatever else is known."""

    when: dict[str, tuple[str, ...]]
    choice: str
    probability: float
    utilities: dict[str, float] | None


@dataclass(frozen=True, eq=False)
class Policy:
    """Iterating gives its situations. `given` is what the decision observes, and what it has to
    remember."""

    options: tuple[str, ...]
    given: dict[str, tuple[str, ...]]
    _outlook: Outlook = field(repr=False)

    @property
    def is_open(self) -> bool:
        """Whether the decision is still to be made."""
        return self._outlook.utilities is not None

    @property
    def possible(self) -> int:
        return int(np.count_nonzero(self._outlook.probabilities))

    def __iter__(self) -> Iterator[Situation]:
        chances = self._outlook.probabilities.ravel()
        return self._situations(np.flatnonzero(chances + (chances.size <= MOST_SITUATIONS)))

    def _situations(self, rows: Rows) -> Iterator[Situation]:
        chances = self._outlook.probabilities.ravel()
        choices, utilities = self._outlook.choices.ravel(), self._utilities
        for row, index in zip(rows.tolist(), self._states_of(rows).tolist(), strict=True):
            given = {
                name: axis[i] for (name, axis), i in zip(self.given.items(), index, strict=True)
            }
            worth = utilities[row].tolist() if utilities is not None and chances[row] else None
            by_option = dict(zip(self.options, worth, strict=True)) if worth else None
            yield Situation(given, self.options[choices[row]], float(chances[row]), by_option)

    @property
    def _utilities(self) -> Array | None:
        utilities = self._outlook.utilities
        return None if utilities is None else utilities.reshape(-1, len(self.options))

    def _states_of(self, rows: Rows) -> Rows:
        shape = (1, *self._outlook.choices.shape)
        return np.column_stack(np.unravel_index(rows, shape))[:, 1:]

    def _merged(self, when: dict[str, tuple[str, ...]], rows: Rows) -> PolicyRule:
        chances, utilities = self._outlook.probabilities.ravel()[rows], self._utilities
        by_option = None
        if utilities is not None:
            mean = (chances / chances.sum()) @ utilities[rows]
            by_option = dict(zip(self.options, mean.tolist(), strict=True))
        choice = self.options[self._outlook.choices.flat[rows[0]]]
        return PolicyRule(when, choice, min(1.0, float(chances.sum())), by_option)

    def utilities(self) -> dict[str, float] | None:
        """For each option: the expected total if it were taken in every situation."""
        return self._merged({}, np.flatnonzero(self._outlook.probabilities)).utilities

    def rules(self) -> list[PolicyRule]:
        """The situations that can arise, gathered into the leaves of a decision tree."""
        names, states = list(self.given), list(self.given.values())
        choices, rules = self._outlook.choices.ravel(), []
        waiting: list[tuple[dict[str, tuple[str, ...]], Rows]] = [
            ({}, np.flatnonzero(self._outlook.probabilities))
        ]
        while waiting:
            when, rows = waiting.pop()
            if (choices[rows] == choices[rows[0]]).all():
                rules.append(self._merged(when, rows))
                continue
            seen = self._states_of(rows)
            axis = self._next_to_ask(seen, choices[rows])
            # States that all lead to one choice share a rule.
            groups: dict[tuple[str, int], list[int]] = {}
            for state in np.unique(seen[:, axis]).tolist():
                made = np.unique(choices[rows[seen[:, axis] == state]])
                key = ("choice", int(made[0])) if len(made) == 1 else ("state", state)
                groups.setdefault(key, []).append(state)
            for group in reversed(groups.values()):
                condition = {names[axis]: tuple(states[axis][i] for i in group)}
                waiting.append((when | condition, rows[np.isin(seen[:, axis], group)]))
        return rules

    def _next_to_ask(self, seen: Rows, choices: Rows) -> int:
        return _most_telling(seen, choices, len(self.options))

    def _choice(self, known: Mapping[str, str]) -> str | None:
        """None while it depends on something that is not `known`."""
        axes = [
            states.index(known[node]) if node in known else slice(None)
            for node, states in self.given.items()
        ]
        arises = self._outlook.probabilities[*axes, ...] > 0
        if not arises.any():
            raise HraError(unseen([node for node in self.given if node in known]))
        choice, *others = np.unique(self._outlook.choices[*axes, ...][arises]).tolist()
        return None if others else self.options[choice]


@dataclass(frozen=True)
class BeliefSituation(Situation):
    """`belief` is in each node that the decision does not see, as the mean over the pasts."""

    belief: Belief


@dataclass(frozen=True)
class BeliefRule(PolicyRule):
    belief: Belief


@dataclass(frozen=True, eq=False)
class BeliefPolicy(Policy):
    """One that remembers too much to list. `given` has the last few things seen and done, and
    then, where the rest of the past can matter, the option that it leads to."""

    _outlook: RecentOutlook = field(repr=False)
    hidden: dict[str, tuple[str, ...]]

    def __iter__(self) -> Iterator[BeliefSituation]:
        rows = np.flatnonzero(self._outlook.probabilities)
        for row, situation in zip(rows[:, None], self._situations(rows), strict=True):
            yield BeliefSituation(**vars(situation), belief=self._belief(row))

    def shares(self) -> dict[str, float]:
        """The probability that each option is taken."""
        choices, chances = self._outlook.choices.ravel(), self._outlook.probabilities.ravel()
        totals = np.bincount(choices, chances, len(self.options)).clip(0, 1)
        return dict(zip(self.options, totals.tolist(), strict=True))

    def _merged(self, when: dict[str, tuple[str, ...]], rows: Rows) -> BeliefRule:
        return BeliefRule(**vars(super()._merged(when, rows)), belief=self._belief(rows))

    def _belief(self, rows: Rows) -> Belief:
        chances, belief = self._outlook.probabilities.ravel()[rows], {}
        for (node, states), own in zip(
            self.hidden.items(), self._outlook.beliefs.values(), strict=True
        ):
            mean = (chances / chances.sum()) @ own.reshape(-1, len(states))[rows]
            belief[node] = dict(zip(states, mean.tolist(), strict=True))
        return belief

    def _next_to_ask(self, seen: Rows, choices: Rows) -> int:
        """The latest first, as a person would look back, and the rest of the past last."""
        varying = np.flatnonzero(np.ptp(seen[:, : len(self._outlook.parents)], axis=0))
        return int(varying[-1]) if len(varying) else len(self._outlook.parents)


def _most_telling(seen: Rows, choices: Rows, options: int) -> int:
    """The column whose states leave the choices least mixed; of equals, the latest."""

    def mixture(axis: int) -> float:
        cells = seen[:, axis] * options + choices
        counts = np.bincount(cells, minlength=(cells.max() // options + 1) * options)
        counts = counts.reshape(-1, options)
        totals = counts.sum(axis=1)
        return -float(((counts**2).sum(axis=1)[totals > 0] / totals[totals > 0]).sum())

    varying: list[int] = np.flatnonzero(np.ptp(seen, axis=0)).tolist()
    return min(reversed(varying), key=mixture)
