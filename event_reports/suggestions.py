"""For each factor, the probability that a report shows it as adverse, and the sentences why.

The score is a ridge regression on TF-IDF that starts from a lexicon, and not from nothing. Texts
without ratings help too: their topics spread each cue to the words that keep it company.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from event_reports.correlation import Array
from event_reports.records import ASRS, Rating, Report, sentences_of
from event_reports.shown import Shown
from event_reports.taxonomy import Taxonomy

Progress = Callable[[int, int], None]

MOST_RATED, MOST_TEXTS = 4000, 6000
FOLDS, FEWEST_OF_A_KIND = 5, 5
# These were chosen by training on ASRS reports of 2020 and testing on 2021, and the reverse.
_STEM, _TOPICS, _RIDGE, _SPREAD, _SPREAD_RIDGE = 6, 40, 4.0, 1.5, 2.0
_START, _CUE_WEIGHT, _CUE_VARIANCE = 0.2, 0.1, 0.02
# What is believed of the step from a score to log odds before any rating, and how firmly.
_USUAL_SHARE, _USUAL_SLOPE, _DOUBT = 0.25, 8.0, np.array([1.5, 2.5])
_SENTENCES, _TELLING = 3, 0.02
_BLOCK = 2000

# Scripts without spaces are read a sign at a time.
_SIGNS = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_SIGNS}]|[^\W{_SIGNS}]+")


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


def _plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _terms(plain: str) -> list[str]:
    stems = [word[:_STEM] for word in plain.split()]
    return [*stems, *map(" ".join, pairwise(stems)), ""]


class _Space:
    """Texts as TF-IDF, as topics, and as the strength of each factor's cues."""

    def __init__(self, texts: Iterable[str], taxonomy: Taxonomy, seed: int) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.utils.extmath import randomized_svd

        self._cues = [
            [_plain(cue)[: -1 if cue.rstrip().endswith("*") else None] for cue in factor.cues]
            for factor in taxonomy.factors
        ]
        plain = list(map(_plain, texts))
        fewest = min(2, len(plain))
        self._vectors = TfidfVectorizer(analyzer=_terms, sublinear_tf=True, min_df=fewest)
        words = self._vectors.fit_transform(plain)
        # The first direction is little but the mean.
        self._axes = randomized_svd(words, _TOPICS + 1, random_state=seed)[2][1:].T
        topics = words @ self._axes
        self._middle = topics.mean(axis=0)
        topics -= self._middle
        self.scatter: Array = topics.T @ topics
        self._spread = _SPREAD * np.linalg.solve(
            self.scatter + _SPREAD_RIDGE * np.eye(len(self.scatter)), topics.T @ self._hits(plain)
        )

    def _hits(self, plain: Sequence[str]) -> Array:
        counts = [
            [sum(np.log1p(n) for cue in cues if (n := text.count(cue))) for cues in self._cues]
            for text in plain
        ]
        return np.asarray(np.log1p(counts), float).reshape(len(plain), len(self._cues))

    def place(self, texts: Iterable[str]) -> tuple[Any, Array, Array, Array]:
        """Their words, their topics, their cues, and their cues with the topics' share."""
        plain = list(map(_plain, texts))
        words, hits = self._vectors.transform(plain), self._hits(plain)
        topics = words @ self._axes - self._middle
        return words, topics, hits, hits + topics @ self._spread


class Suggester(Shown):
    """It learns from `ratings`, which are by report id, and from the texts of all `reports`.

    >>> suggester = study.suggestions.learn()
    >>> quality = suggester.frame()[["factor", "auc"]]
    """

    _headline = ("quality",)

    def __init__(
        self,
        reports: Sequence[Report],
        ratings: Mapping[str, Rating],
        taxonomy: Taxonomy,
        seed: int = 1,
        progress: Progress | None = None,
    ) -> None:
        self.factors, self.seed = taxonomy.ids, seed
        self._space = _Space(map(words_to_learn, reports), taxonomy, seed)
        rated = [r for r in reports if r.id in ratings and ratings[r.id].marks]
        self.learnt_from = tuple(report.id for report in rated)
        marks = [ratings[id_].marks for id_ in self.learnt_from]
        labels = np.array(
            [[m[f].is_adverse if f in m else np.nan for f in self.factors] for m in marks], float
        ).reshape(len(rated), len(self.factors))
        self._fit(list(map(words_to_learn, rated)), labels, progress)

    def _fit(self, texts: Sequence[str], labels: Array, progress: Progress | None) -> None:
        words, topics, hits, cues = self._space.place(texts or [""])
        duals, held_out = np.zeros((len(cues), len(self.factors))), labels * np.nan
        self._lines = np.tile([_START, _CUE_WEIGHT], (len(self.factors), 1))
        self._odds = np.zeros((len(self.factors), 2))
        self.quality: dict[str, Quality] = {}
        kernel = (words @ words.T).toarray() + topics @ topics.T + _RIDGE * np.eye(len(cues))
        rows, inverse = np.empty(0, int), np.empty((0, 0))
        for j, factor in enumerate(self.factors):
            if progress:
                progress(j, len(self.factors))
            if not np.array_equal(known := np.flatnonzero(np.isfinite(labels[:, j])), rows):
                rows, inverse = known, np.linalg.inv(kernel[np.ix_(known, known)])
            adverse, line = labels[rows, j], np.column_stack([np.ones(len(rows)), cues[rows, j]])
            variances = np.array([1.0, _CUE_VARIANCE])
            duals[rows, j], errors = _regress(
                inverse, line, variances, adverse - line @ self._lines[j], self._folds(adverse)
            )
            self._lines[j] += variances * (duals[rows, j] @ line)
            scores = adverse - errors
            self._odds[j] = _calibrate(scores, adverse)
            held_out[rows, j] = _probability(scores, self._odds[j])
            self.quality[factor] = _quality(scores, held_out[rows, j], hits[rows, j], adverse)
        self._by_word, self._by_topic = words.T @ duals, topics.T @ duals
        self._held_out = dict(zip(self.learnt_from, held_out, strict=True))
        self._rated_topics = topics[: len(texts)]

    def _folds(self, adverse: Array) -> list[Any]:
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


def _regress(
    inverse: Array, line: Array, variances: Array, targets: Array, folds: Sequence[Any]
) -> tuple[Array, Array]:
    """The dual weights, and each target's error when its fold is left out, both exactly.

    The columns of `line` join the kernel, whose inverse is given, by Woodbury's identity.
    """
    moved = inverse @ line
    middle = np.linalg.inv(np.diag(1 / variances) + line.T @ moved)
    duals, errors = inverse @ targets - moved @ middle @ (moved.T @ targets), targets.copy()
    for fold in folds:
        block = inverse[np.ix_(fold, fold)] - moved[fold] @ middle @ moved[fold].T
        errors[fold] = np.linalg.solve(block, duals[fold])
    return duals, errors


def _probability(scores: Array, odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-odds[0] - odds[1] * (scores - _USUAL_SHARE))))


def _calibrate(scores: Array, adverse: Array) -> Array:
    """Platt's scaling, drawn towards usual values where ratings are few."""
    from scipy.optimize import minimize

    usual = np.array([np.log(_USUAL_SHARE / (1 - _USUAL_SHARE)), _USUAL_SLOPE])

    def cost(odds: Array) -> float:
        logits = odds[0] + odds[1] * (scores - _USUAL_SHARE)
        misfit = (np.logaddexp(0, logits) - adverse * logits).sum()
        return float(misfit + (((odds - usual) / _DOUBT) ** 2).sum() / 2)

    return np.asarray(minimize(cost, usual, bounds=[(None, None), (0.1, None)]).x)


def _quality(scores: Array, probabilities: Array, hits: Array, adverse: Array) -> Quality:
    from sklearn.metrics import roc_auc_score

    count = int(adverse.sum())
    if min(count, len(adverse) - count) < FEWEST_OF_A_KIND:
        return Quality(len(adverse), count, None, None, None, None)
    brier = float(((probabilities - adverse) ** 2).mean())
    auc, lexicon_auc = float(roc_auc_score(adverse, scores)), float(roc_auc_score(adverse, hits))
    return Quality(len(adverse), count, auc, lexicon_auc, brier, float(adverse.var()))
