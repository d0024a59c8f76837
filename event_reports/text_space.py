"""Texts as TF-IDF, as topics, and as the strength of each factor's cues."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from event_reports.correlation import Array
from event_reports.taxonomy import Taxonomy
from event_reports.terms import Cue, Numbers, Wording, runs_in

Arrays = Mapping[str, Any]

# These were chosen by training on ASRS reports of 2020 and testing on 2021, and the reverse.
_TOPICS, _SPREAD, _SPREAD_RIDGE = 40, 1.5, 2.0
_SPARE_DIRECTIONS, _ROUNDS = 10, 10
# A direction with less than this share of the first one's variance is only rounding.
_LEAST_VARIANCE = 1e-6


class Placed(NamedTuple):
    """A row for each text. `cues` are its `hits` with the topics' share.

    `words` is sparse and in single precision, since products with it take most of the time.
    """

    words: Any
    topics: Array
    hits: Array
    cues: Array


def _cues_of(taxonomy: Taxonomy) -> list[list[Cue]]:
    return [list(map(Cue.of, factor.cues)) for factor in taxonomy.factors]


def _numbered(stems: Sequence[str]) -> dict[str, int]:
    return {stem: number for number, stem in enumerate(stems)}


def _weighed(columns: Numbers, rows: Numbers, counts: Numbers, rarity: Array, size: int) -> Any:
    """Each row has length 1, and a term counts by the logarithm of how often it stands."""
    from scipy.sparse import csc_matrix

    weights = (1 + np.log(counts)) * rarity[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    ends = np.bincount(columns, minlength=len(rarity)).cumsum()
    return csc_matrix((weights.astype(np.float32), rows, np.r_[0, ends]), (size, len(rarity)))


def _leading(words: Any, seed: int) -> Any:
    """Texts × directions: the sums of texts that are the leading right singular vectors.

    It is Halko's subspace iteration, on the side of the texts, which are far fewer than the terms.
    """
    shape = words.shape[0], _TOPICS + 1 + _SPARE_DIRECTIONS
    moved = np.random.default_rng(seed).normal(size=shape)
    for _ in range(_ROUNDS + 1):
        basis = np.linalg.qr(moved)[0]
        moved = words @ (words.T @ basis.astype(np.float32, order="C"))
        moved = moved.astype(float)
    variances, turns = np.linalg.eigh(basis.T @ moved)
    kept = np.flatnonzero(variances > _LEAST_VARIANCE * variances[-1])[::-1][: _TOPICS + 1]
    return (basis @ turns[:, kept] / np.sqrt(variances[kept])).astype(np.float32)


def learn_texts(texts: Sequence[str], taxonomy: Taxonomy, seed: int) -> Arrays:
    """What a `TextSpace` is made of. No rating plays a part in it."""
    wording = Wording(texts)
    stems = wording.stems()
    terms, rows, counts = wording.terms(_numbered(stems))
    distinct, spread = runs_in(terms)
    is_common = spread >= min(2, len(texts))
    entries = np.repeat(is_common, spread)
    rarity = np.log((1 + len(texts)) / (1 + spread[is_common])) + 1
    columns = np.repeat(np.arange(len(rarity)), spread[is_common])
    words = _weighed(columns, rows[entries], counts[entries], rarity, len(texts))
    return {
        "stems": np.array(stems),
        "terms": distinct[is_common],
        "rarity": rarity,
        **{part: getattr(words, part) for part in ("data", "indices", "indptr")},
        "hits": wording.hits(_cues_of(taxonomy)),
        # The first direction is little but the mean.
        "directions": _leading(words, seed)[:, 1:],
    }


class TextSpace:
    """`placed` are the texts that it was learnt from, and `scatter` is that of their topics."""

    def __init__(self, learnt: Arrays, taxonomy: Taxonomy) -> None:
        from scipy.sparse import csc_matrix

        self._stems, self._cues = _numbered(learnt["stems"].tolist()), _cues_of(taxonomy)
        self._terms, self._rarity, hits = learnt["terms"], learnt["rarity"], learnt["hits"]
        parts = learnt["data"], learnt["indices"], learnt["indptr"]
        words = csc_matrix(parts, (len(hits), len(self._terms)))
        self._axes = words.T @ learnt["directions"]
        topics = (words @ self._axes).astype(float)
        self._middle = topics.mean(axis=0)
        topics -= self._middle
        self.scatter = topics.T @ topics
        ridge = _SPREAD_RIDGE * np.eye(len(self.scatter))
        self._spread = _SPREAD * np.linalg.solve(self.scatter + ridge, topics.T @ hits)
        self.placed = Placed(words, topics, hits, hits + topics @ self._spread)

    def place(self, texts: Iterable[str]) -> Placed:
        wording = Wording(texts)
        terms, rows, counts = wording.terms(self._stems)
        columns = np.searchsorted(self._terms, terms).clip(max=len(self._terms) - 1)
        known = self._terms[columns] == terms
        words = _weighed(columns[known], rows[known], counts[known], self._rarity, wording.size)
        topics, hits = words @ self._axes - self._middle, wording.hits(self._cues)
        return Placed(words, topics, hits, hits + topics @ self._spread)
