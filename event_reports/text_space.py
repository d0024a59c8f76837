"""Texts as TF-IDF, as topics, and as the strength of each factor's cues."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from event_reports.correlation import Array
from event_reports.taxonomy import Taxonomy

# These were chosen by training on ASRS reports of 2020 and testing on 2021, and the reverse.
_STEM, _TOPICS, _SPREAD, _SPREAD_RIDGE = 6, 40, 1.5, 2.0
_UNKNOWN = -1

# Scripts without spaces are read a sign at a time.
_SIGNS = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_SIGNS}]|[^\W{_SIGNS}]+")


class Placed(NamedTuple):
    """A row for each text. `cues` are its `hits` with the topics' share."""

    words: Any
    topics: Array
    hits: Array
    cues: Array


def _plain(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _terms(plain: str) -> list[str]:
    stems = [word[:_STEM] for word in plain.split()]
    return [*stems, *map(" ".join, pairwise(stems)), ""]


def _disguised(term: str, secret: bytes) -> int:
    return int.from_bytes(blake2b(term.encode(), digest_size=8, key=secret).digest())


class _Columns(dict[str, int]):
    """Of the terms. One that is not here may be among the `disguised` ones."""

    disguised: Mapping[int, int] = {}
    secret = b""

    def __missing__(self, term: str) -> int:
        if not self.disguised:
            return _UNKNOWN
        return self.setdefault(term, self.disguised.get(_disguised(term, self.secret), _UNKNOWN))


class TextSpace:
    """`arrays` are what it has learnt."""

    def __init__(self, taxonomy: Taxonomy, columns: _Columns, arrays: dict[str, Array]) -> None:
        self._columns, self.arrays = columns, arrays
        self._cues = [
            [_plain(cue)[: -1 if cue.rstrip().endswith("*") else None] for cue in factor.cues]
            for factor in taxonomy.factors
        ]

    @classmethod
    def learnt(
        cls, texts: Iterable[str], taxonomy: Taxonomy, seed: int
    ) -> tuple["TextSpace", Placed]:
        """With the places of those texts."""
        from sklearn.utils.extmath import randomized_svd

        plain = list(map(_plain, texts))
        counts = Counter(chain.from_iterable(set(_terms(text)) for text in plain))
        terms = sorted(term for term, count in counts.items() if count >= min(2, len(plain)))
        rarity = np.log((1 + len(plain)) / (1 + np.array([counts[term] for term in terms]))) + 1
        columns = _Columns(zip(terms, range(len(terms)), strict=True))
        space = cls(taxonomy, columns, {"rarity": rarity})
        words, hits = space._words(plain), space._hits(plain)
        # The first direction is little but the mean.
        axes = np.ascontiguousarray(randomized_svd(words, _TOPICS + 1, random_state=seed)[2][1:].T)
        topics = words @ axes
        topics -= (middle := topics.mean(axis=0))
        scatter = topics.T @ topics
        ridge = _SPREAD_RIDGE * np.eye(len(scatter))
        spread = _SPREAD * np.linalg.solve(scatter + ridge, topics.T @ hits)
        space.arrays |= {"axes": axes, "middle": middle, "scatter": scatter, "spread": spread}
        return space, Placed(words, topics, hits, hits + topics @ spread)

    def to_arrays(self, secret: bytes) -> dict[str, Any]:
        """They hold no word."""
        terms = np.array([_disguised(term, secret) for term in self._columns], np.uint64)
        return self.arrays | {"terms": terms}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Any], secret: bytes, taxonomy: Taxonomy
    ) -> "TextSpace":
        columns, terms = _Columns(), arrays["terms"].tolist()
        columns.disguised, columns.secret = dict(zip(terms, range(len(terms)), strict=True)), secret
        return cls(taxonomy, columns, dict(arrays))

    def _words(self, plain: Sequence[str]) -> Any:
        """Each row has length 1, and a term counts by the logarithm of how often it stands."""
        from scipy.sparse import csr_matrix

        listed, ends, rarity = array("i"), [], self.arrays["rarity"]
        for text in plain:
            listed.extend(map(self._columns.__getitem__, _terms(text)))
            ends.append(len(listed))
        columns = np.array(listed, np.intp)
        rows = np.repeat(np.arange(len(plain)), np.diff([0, *ends]))
        known = columns != _UNKNOWN
        entries = np.ones(known.sum()), (rows[known], columns[known])
        words = csr_matrix(entries, (len(plain), len(rarity)))
        words.data = (1 + np.log(words.data)) * rarity[words.indices]
        rows = np.repeat(np.arange(len(plain)), np.diff(words.indptr))
        words.data /= np.sqrt(np.bincount(rows, words.data**2))[rows]
        return words

    def _hits(self, plain: Sequence[str]) -> Array:
        counts = [
            [sum(math.log1p(n) for n in map(text.count, cues) if n) for cues in self._cues]
            for text in plain
        ]
        return np.asarray(np.log1p(counts), float).reshape(len(plain), len(self._cues))

    def place(self, texts: Iterable[str]) -> Placed:
        plain = list(map(_plain, texts))
        words, hits = self._words(plain), self._hits(plain)
        topics = words @ self.arrays["axes"] - self.arrays["middle"]
        return Placed(words, topics, hits, hits + topics @ self.arrays["spread"])
