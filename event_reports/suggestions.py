"""For each factor, the probability that a report shows it as adverse, and the sentences why.

The score is a ridge regression on TF-IDF that starts from a lexicon, and not from nothing. Texts
without ratings help too: their topics spread each cue to the words that keep it company.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from math import isnan
from typing import Any

import numpy as np

from event_reports.correlation import Array
from event_reports.records import ASRS, Rating, Report, sentences_of
from event_reports.shown import Shown
from event_reports.taxonomy import Taxonomy
from event_reports.text_space import Placed, TextSpace

Progress = Callable[[int, int], None]

MOST_RATED, MOST_TEXTS = 4000, 6000
FOLDS, FEWEST_OF_A_KIND = 5, 5
# These were chosen by training on ASRS reports of 2020 and testing on 2021, and the reverse.
_RIDGE, _START, _CUE_WEIGHT, _CUE_VARIANCE = 4.0, 0.2, 0.1, 0.02
# What is believed of the step from a score to log odds before any rating, and how firmly.
_USUAL_SHARE, _USUAL_SLOPE, _DOUBT = 0.25, 8.0, np.array([1.5, 2.5])
_SENTENCES, _TELLING = 3, 0.02
_BLOCK = 2000
_LEARNT = ("_lines", "_odds", "_by_word", "_by_topic", "_rated_topics")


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
        ratings: Mapping[str, Rating],
        taxonomy: Taxonomy,
        seed: int = 1,
        progress: Progress | None = None,
    ) -> None:
        self.factors, self.seed = taxonomy.ids, seed
        self._space, placed = TextSpace.learnt(map(words_to_learn, reports), taxonomy, seed)
        rated = [row for row, r in enumerate(reports) if r.id in ratings and ratings[r.id].marks]
        self.learnt_from = tuple(reports[row].id for row in rated)
        marks = [ratings[id_].marks for id_ in self.learnt_from]
        labels = np.array(
            [[m[f].is_adverse if f in m else np.nan for f in self.factors] for m in marks], float
        ).reshape(len(rated), len(self.factors))
        self._fit(Placed(*(part[rated or [0]] for part in placed)), labels, progress)

    def _fit(self, placed: Placed, labels: Array, progress: Progress | None) -> None:
        words, topics, hits, cues = placed
        duals, held_out = np.zeros((len(cues), len(self.factors))), labels * np.nan
        self._lines = np.tile([_START, _CUE_WEIGHT], (len(self.factors), 1))
        self._odds = np.zeros((len(self.factors), 2))
        self.quality: dict[str, Quality] = {}
        kernel = (words @ words.T).toarray() + topics @ topics.T + _RIDGE * np.eye(len(cues))
        whole = _inverse(kernel)
        rows, inverse = np.arange(len(whole)), whole
        for j, factor in enumerate(self.factors):
            if progress:
                progress(j, len(self.factors))
            if not np.array_equal(known := np.flatnonzero(np.isfinite(labels[:, j])), rows):
                rows, inverse = known, _inverse_among(kernel, whole, known)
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
        self._rated_topics = topics[: len(labels)]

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
            gains = ((moves @ self._space.arrays["scatter"]) * moves).sum(axis=1) / spreads
            best = int(np.where(waiting, gains, -1).argmax())
            doubt = doubt - np.outer(moves[best], moves[best]) / spreads[best]
            waiting[best] = False
            order.append(reports[best].id)
        return order


def to_arrays(suggester: Suggester, secret: bytes, ids: Sequence[str]) -> dict[str, Any]:
    """They hold no word, and a report only as its place among the `ids`."""
    places = {id_: place for place, id_ in enumerate(ids)}
    qualities = [astuple(quality) for quality in suggester.quality.values()]
    return {
        **suggester._space.to_arrays(secret),
        **{name: getattr(suggester, name) for name in _LEARNT},
        "learnt from": np.array([places[id_] for id_ in suggester.learnt_from], int),
        "held out": np.array([*suggester._held_out.values()]),
        "quality": np.array(qualities, float),
    }


def from_arrays(
    arrays: Mapping[str, Any], secret: bytes, ids: Sequence[str], taxonomy: Taxonomy, seed: int
) -> Suggester:
    suggester = Suggester.__new__(Suggester)
    vars(suggester).update({name: arrays[name] for name in _LEARNT})
    suggester.factors, suggester.seed = taxonomy.ids, seed
    suggester._space = TextSpace.from_arrays(arrays, secret, taxonomy)
    suggester.learnt_from = tuple(ids[place] for place in arrays["learnt from"])
    suggester._held_out = dict(zip(suggester.learnt_from, arrays["held out"], strict=True))
    suggester.quality = {
        factor: Quality(int(rated), int(adverse), *(None if isnan(s) else s for s in scores))
        for factor, (rated, adverse, *scores) in zip(
            taxonomy.ids, arrays["quality"].tolist(), strict=True
        )
    }
    return suggester


def _inverse(kernel: Array) -> Array:
    """By Cholesky's method, which takes a third of the usual time."""
    from scipy.linalg.lapack import dpotri

    if not len(kernel):
        return kernel
    lower = dpotri(np.linalg.cholesky(kernel), lower=True)[0]
    return np.asarray(lower + np.tril(lower, -1).T)


def _inverse_among(kernel: Array, whole: Array, rows: Any) -> Array:
    """Where few reports are left out, it follows more cheaply from that of the `whole` kernel."""
    if 3 * len(rows) < 2 * len(kernel):
        return _inverse(kernel[np.ix_(rows, rows)])
    others = np.setdiff1d(np.arange(len(kernel)), rows)
    root = np.linalg.cholesky(whole[np.ix_(others, others)])
    taken = np.linalg.solve(root, whole[np.ix_(others, rows)])
    return np.asarray(whole[rows][:, rows] - taken.T @ taken)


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
