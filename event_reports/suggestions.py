"""For each factor, the probability that a report shows it as adverse, and the sentences why.

The score is a ridge regression on TF-IDF that starts from a lexicon, and not from nothing. Texts
without ratings help too: their topics spread each cue to the words that keep it company.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Protocol

import numpy as np

from event_reports.correlation import Array
from event_reports.grades import Grades, decoded
from event_reports.ordinal import ranks
from event_reports.records import ASRS, Rating, Report, sentences_of
from event_reports.ridge import Regression, solve
from event_reports.shown import Shown
from event_reports.taxonomy import Taxonomy
from event_reports.terms import Numbers
from event_reports.text_space import Arrays, TextSpace, learn_texts
from event_reports.variables import NUMBERS

Progress = Callable[[int, int], None]

MOST_RATED, MOST_TEXTS = 4000, 6000
FOLDS, FEWEST_OF_A_KIND = 5, 5
# These were chosen by training on ASRS reports of 2020 and testing on 2021, and the reverse.
_RIDGE, _START, _CUE_WEIGHT, _CUE_VARIANCE = 4.0, 0.2, 0.1, 0.02
# What is believed of the step from a score to log odds before any rating, and how firmly.
_USUAL_SHARE, _USUAL_SLOPE, _DOUBT = 0.25, 8.0, np.array([1.5, 2.5])
_SENTENCES, _TELLING = 3, 0.02
_BLOCK = 2000
_LEAST_SLOPE, _MOST_STEPS = 0.1, 100
_LINE, _LINE_VARIANCES = np.array([_START, _CUE_WEIGHT]), np.array([1.0, _CUE_VARIANCE])


class Shelf(Protocol):
    """Where the slow steps of learning are kept. `key` is a hash of the texts that they read."""

    def read(self, name: str, key: bytes) -> Arrays:
        """Nothing, unless it was written under that key."""

    def write(self, name: str, key: bytes, arrays: Arrays) -> None: ...


class _NoShelf:
    def read(self, name: str, key: bytes) -> Arrays:
        return {}

    def write(self, name: str, key: bytes, arrays: Arrays) -> None:
        pass


@dataclass(frozen=True)
class Suggestion:
    probability: float
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class Quality:
    """Of `rated` reports, each predicted without its own fold. `auc` is None with too few.

    The Brier score is the mean squared error; `constant_brier` is that of the share alone.
    """

    rated: int
    adverse: int
    auc: float | None
    lexicon_auc: float | None
    brier: float | None
    constant_brier: float | None


def words_to_learn(report: Report) -> str:
    """An ASRS synopsis is written by those who assign the codes, and would give them away."""
    return report.text or ("" if report.format == ASRS else report.title)


class Suggester(Shown):
    """It learns from `ratings`, which are by report id, and from the texts of all `reports`.

    >>> suggester = study.suggestions.learn()
    >>> quality = suggester.frame()[["factor", "auc"]]
    """

    _headline = ("quality",)

    def __init__(
        self,
        reports: Sequence[Report],
        ratings: Mapping[str, Rating] | Grades,
        taxonomy: Taxonomy,
        seed: int = 1,
        progress: Progress | None = None,
        shelf: Shelf | None = None,
    ) -> None:
        self.factors, self.seed, shelf = taxonomy.ids, seed, shelf or _NoShelf()
        # In this order the space is the same whichever of its texts are rated.
        ordered = sorted((words_to_learn(report), report.id) for report in reports)
        texts, cues = [text for text, _ in ordered], [factor.cues for factor in taxonomy.factors]
        key = sha256(json.dumps([texts, cues, seed]).encode()).digest()
        if not (learnt := shelf.read("texts", key)):
            shelf.write("texts", key, learnt := learn_texts(texts, taxonomy, seed))
        self._space = TextSpace(learnt, taxonomy)

        grades = ratings if isinstance(ratings, Grades) else Grades.of(ratings, self.factors)
        grades = grades.marked()
        rated = {id_: row for row, id_ in enumerate(grades.events)}
        self.learnt_from = tuple(report.id for report in reports if report.id in rated)
        labels = decoded(grades.marks[[rated[id_] for id_ in self.learnt_from]], NUMBERS["adverse"])
        places = {id_: place for place, (_, id_) in enumerate(ordered)}
        rows = np.array([places[id_] for id_ in self.learnt_from], int)

        rated_on = [(rows[np.isfinite(column)], column[np.isfinite(column)]) for column in labels.T]
        # A factor is fitted again only if its own ratings have changed.
        names = [
            f"{j} {sha256(own.tobytes() + adverse.tobytes()).hexdigest()}"
            for j, (own, adverse) in enumerate(rated_on)
        ]
        fits = dict(shelf.read("fits", key))
        if new := {n: self._posed(j, *rated_on[j]) for j, n in enumerate(names) if n not in fits}:
            solve(self._space.placed.words, [*new.values()], progress)
            fits |= {name: np.array([each.duals, each.errors]) for name, each in new.items()}
            shelf.write("fits", key, {name: fits[name] for name in names})
        self._take_up([fits[name] for name in names], rows, labels)

    def _line(self, factor: int, rows: Numbers) -> Array:
        return np.column_stack([np.ones(len(rows)), self._space.placed.cues[rows, factor]])

    def _posed(self, factor: int, rows: Numbers, adverse: Array) -> Regression:
        topics, line = self._space.placed.topics[rows], self._line(factor, rows)
        dense = np.hstack([topics, line * np.sqrt(_LINE_VARIANCES)])
        return Regression(rows, dense, topics, _RIDGE, adverse - line @ _LINE, self._folds(adverse))

    def _take_up(self, fits: Sequence[Array], rows: Numbers, labels: Array) -> None:
        words, topics, hits, _ = self._space.placed
        duals, held_out = np.zeros(hits.shape), labels * np.nan
        self._lines, self._odds = np.zeros((2, len(self.factors), 2))
        self.quality: dict[str, Quality] = {}
        for j, (weights, errors) in enumerate(fits):
            known = np.isfinite(labels[:, j])
            own, adverse = rows[known], labels[known, j]
            duals[own, j], scores = weights, adverse - errors
            self._lines[j] = _LINE + _LINE_VARIANCES * (weights @ self._line(j, own))
            self._odds[j] = _calibrate(scores, adverse)
            held_out[known, j] = chances = _probability(scores, self._odds[j])
            self.quality[self.factors[j]] = _quality(scores, chances, hits[own, j], adverse)
        self._by_word, self._by_topic = words.T @ duals.astype(words.dtype), topics.T @ duals
        self._held_out = dict(zip(self.learnt_from, held_out, strict=True))
        self._rated_topics = topics[rows]

    def _folds(self, adverse: Array) -> list[Numbers]:
        """Each with the same share of adverse reports."""
        order = np.lexsort((np.random.default_rng(self.seed).random(len(adverse)), adverse))
        return [order[start::FOLDS] for start in range(FOLDS)]

    def probabilities(self, reports: Sequence[Report], progress: Progress | None = None) -> Array:
        """Reports × factors. One that it learnt from gets the prediction made without it."""
        chances = np.empty((len(reports), len(self.factors)))
        for start in range(0, len(reports), _BLOCK):
            if progress:
                progress(start, len(reports))
            texts = map(words_to_learn, reports[start : start + _BLOCK])
            words, topics, _, cues = self._space.place(texts)
            scores = words @ self._by_word + topics @ self._by_topic
            scores += self._lines[:, 0] + self._lines[:, 1] * cues
            chances[start : start + _BLOCK] = _probability(scores, self._odds.T)
        for row, report in zip(chances, reports, strict=True):
            if (held_out := self._held_out.get(report.id)) is not None:
                np.copyto(row, held_out, where=np.isfinite(held_out))
        return chances

    def suggest(self, report: Report) -> dict[str, Suggestion]:
        """Nothing for a report without text."""
        if not (sentences := sentences_of(words_to_learn(report))):
            return {}
        words, topics, hits, _ = self._space.place(sentences)
        learnt = words @ self._by_word + topics @ self._by_topic
        # A few words make a vector as long as a whole report's, and should not count as much.
        fullness = np.minimum(1, words.getnnz(axis=1) / 40)[:, None]
        weights = learnt * fullness + np.maximum(self._lines[:, 1], _CUE_WEIGHT) * hits
        suggestions = {}
        for j, probability in enumerate(self.probabilities([report])[0].tolist()):
            best = np.argsort(-weights[:, j], kind="stable")[:_SENTENCES]
            least = max(_TELLING, weights[best[0], j] / 2)
            suggestions[self.factors[j]] = Suggestion(
                probability, tuple(sentences[i] for i in best if weights[i, j] >= least)
            )
        return suggestions

    def most_instructive(self, reports: Sequence[Report], count: int = 200) -> list[str]:
        """In turn, the report whose rating would most narrow the scores of all the others."""
        topics, known = self._space.place(map(words_to_learn, reports))[1], self._rated_topics
        # The covariance of the topics' weights, given the rated reports.
        doubt = np.linalg.inv(np.eye(known.shape[1]) / 2 + known.T @ known / _RIDGE)
        waiting, order = np.ones(len(reports), bool), []
        for _ in range(min(count, len(reports))):
            moves = topics @ doubt
            spreads = (moves * topics).sum(axis=1) + _RIDGE
            gains = ((moves @ self._space.scatter) * moves).sum(axis=1) / spreads
            best = int(np.where(waiting, gains, -1).argmax())
            doubt = doubt - np.outer(moves[best], moves[best]) / spreads[best]
            waiting[best] = False
            order.append(reports[best].id)
        return order


def _probability(scores: Array, odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-odds[0] - odds[1] * (scores - _USUAL_SHARE))))


def _calibrate(scores: Array, adverse: Array) -> Array:
    """Platt's scaling, drawn towards usual values where ratings are few."""
    usual = np.array([np.log(_USUAL_SHARE / (1 - _USUAL_SHARE)), _USUAL_SLOPE])
    line = np.array([np.ones(len(scores)), scores - _USUAL_SHARE])

    def cost(odds: Array) -> float:
        logits = odds @ line
        misfit = (np.logaddexp(0, logits) - adverse * logits).sum()
        return float(misfit + (((odds - usual) / _DOUBT) ** 2).sum() / 2)

    def cheapest(odds: Array, free: slice) -> Array:
        """By Newton's method, as loading SciPy's optimiser would take longer than all of this."""
        for _ in range(_MOST_STEPS):
            chances, step, before = _probability(scores, odds), np.zeros(2), cost(odds)
            slope = line @ (chances - adverse) + (odds - usual) / _DOUBT**2
            curve = line * chances * (1 - chances) @ line.T + np.diag(_DOUBT**-2)
            step[free] = np.linalg.solve(curve[free, free], slope[free])
            if slope @ step < 1e-9:
                return odds - step
            while cost(odds - step) > before:
                step /= 2
            odds = odds - step
        return odds

    odds = cheapest(usual, slice(2))
    # The cost is convex, so a best slope that is too low puts the answer on the bound.
    return odds if odds[1] >= _LEAST_SLOPE else cheapest(np.r_[odds[0], _LEAST_SLOPE], slice(1))


def _auc(scores: Array, adverse: Array) -> float:
    """From Mann and Whitney's statistic."""
    count = adverse.sum()
    return float((ranks(scores) @ adverse / count - (count + 1) / 2) / (len(adverse) - count))


def _quality(scores: Array, probabilities: Array, hits: Array, adverse: Array) -> Quality:
    count = int(adverse.sum())
    if min(count, len(adverse) - count) < FEWEST_OF_A_KIND:
        return Quality(len(adverse), count, None, None, None, None)
    brier = float(((probabilities - adverse) ** 2).mean())
    auc, lexicon_auc = _auc(scores, adverse), _auc(hits, adverse)
    return Quality(len(adverse), count, auc, lexicon_auc, brier, float(adverse.var()))
