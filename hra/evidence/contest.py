"""A paper's model against the linear one. The better on other people gives the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from hra.evidence.data import Indices
from hra.evidence.linear import LINEAR_WINNER, fit_linear, predict_linear
from hra.evidence.protocol import Cases, Generator, Learnt, Training
from hra.evidence.validation import as_stored, fit_as_stored, pooled, predicted
from networks.model import Array

PAPER, LINEAR = "the paper's model", "the linear model"
# The headline figure of these predictions, on the cases that have a weight.
Figure = Callable[[Array, Array], float]


@dataclass(frozen=True)
class Contest:
    """`paper` and `linear` are the pooled predictions of each, for the cases held out."""

    generator: Generator
    training: Training
    folds: Sequence[Indices]
    paper: Array
    linear: Array
    figure: Figure

    @property
    def linear_wins(self) -> bool:
        return self._is_better(self.linear, self.paper, np.ones(len(self.paper)))

    def linear_wins_without(self) -> list[bool]:
        """For each fold, by validation on the other folds, with models that never saw it.

        A model that was fitted without two folds serves each of them, in judging for the other.
        """
        count, training = len(self.folds), self.training
        if count < 3:
            return [False] * count
        inner = np.zeros((2, count, *self.paper.shape))
        pairs = list(combinations(range(count), 2))
        for number, pair in enumerate(pairs):
            training.progress(number / len(pairs))
            held = np.sort(np.concatenate([self.folds[fold] for fold in pair]))
            for side, learn in enumerate((self._by_the_paper, by_linear)):
                predictions = pooled(replace(training, progress=bool, is_brief=True), [held], learn)
                for outer, judged in (pair, pair[::-1]):
                    inner[side, outer, self.folds[judged]] = predictions[self.folds[judged]]
        others = (~np.isin(np.arange(len(self.paper)), fold) for fold in self.folds)
        return [
            self._is_better(inner[1, number], inner[0, number], weights.astype(float))
            for number, weights in enumerate(others)
        ]

    def _by_the_paper(self, rest: Training, cases: Cases) -> Array:
        parameters = fit_as_stored(self.generator, rest)
        return predicted(self.generator, parameters, cases, len(rest.classes))

    def _is_better(self, linear: Array, paper: Array, weights: Array) -> bool:
        return bool(self.figure(linear, weights) > self.figure(paper, weights))


def by_linear(training: Training, cases: Cases) -> Array:
    return predict_linear(fit_linear(training), cases)


def with_linear_winner(parameters: Learnt, training: Training) -> Learnt:
    """The paper's model stays beside it, for the card."""
    return parameters | {LINEAR_WINNER: as_stored(fit_linear(training), LINEAR)}
