"""Texts cut into words, and the terms and cues among those. All texts are worked on at once."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from event_reports.correlation import Array

Numbers = NDArray[np.int64]

_STEM = 6
# Scripts without spaces are read a sign at a time.
_SIGN = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
# It ends each text. It is a term too, so that no text is without one.
_END = ""
_AFTER_ANY_ENDING = "\U0010ffff"


class _Spaced(dict[int, str]):
    """For `str.translate`: each character, as it must be for spaces alone to part the words."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        kept = sign if sign.isalnum() or sign == "_" else " "
        return self.setdefault(code, f" {sign} " if _SIGN.match(sign) else kept)


_SPACED = _Spaced()


def words_in(text: str) -> list[str]:
    return text.casefold().translate(_SPACED).split()


def runs_in(ordered: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct numbers, and how often each stands."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return ordered[starts], np.diff(starts, append=len(ordered))


class Cue(NamedTuple):
    """The words in a row. The last may have any ending if the cue `is_open`."""

    words: list[str]
    is_open: bool

    @classmethod
    def of(cls, text: str) -> "Cue":
        return cls(words_in(text), text.rstrip().endswith("*"))


class Wording:
    """Of several texts: each word in turn, as its place among the `distinct` ones, and its text."""

    def __init__(self, texts: Iterable[str]) -> None:
        met = defaultdict[str, int](count(1).__next__, {_END: 0})
        words = chain.from_iterable((*words_in(text), _END) for text in texts)
        as_met = np.fromiter(map(met.__getitem__, words), np.int64)
        self.distinct = sorted(met)
        self.words = np.argsort([met[word] for word in self.distinct])[as_met]
        ends = np.flatnonzero(self.words == 0)
        self.size = len(ends)
        self.texts = np.repeat(np.arange(self.size), np.diff(ends, prepend=-1))

    def stems(self) -> list[str]:
        return list(dict.fromkeys(word[:_STEM] for word in self.distinct))

    def terms(self, stems: Mapping[str, int]) -> tuple[Numbers, Numbers, Numbers]:
        """Each term, a text that has it, and how often; in that order.

        A term is the number of one of the `stems`, or a larger one for two of them in a row.
        """
        known = np.array([stems.get(word[:_STEM], -1) for word in self.distinct])[self.words]
        first, second = known[:-1], known[1:]
        singles = (known * self.size + self.texts)[known >= 0]
        pairs = (first * len(stems) + second) * self.size + self.texts[:-1]
        both = np.concatenate([singles, pairs[(first > 0) & (second > 0)]])
        both.sort()
        entries, counts = runs_in(both)
        terms, texts = np.divmod(entries, max(self.size, 1))
        return terms, texts, counts

    def _span(self, word: str, is_open: bool) -> range:
        """Of the distinct words that fit."""
        beyond = word + (_AFTER_ANY_ENDING if is_open else "\0")
        return range(bisect_left(self.distinct, word), bisect_left(self.distinct, beyond))

    def hits(self, cues: Sequence[Sequence[Cue]]) -> Array:
        """Texts × factors: how strongly each factor's cues show. Repeats count ever less."""
        present, may_begin = [], np.zeros(len(self.distinct), bool)
        for factor, own in enumerate(cues):
            for words, is_open in own:
                spans = [self._span(w, is_open and n == len(words)) for n, w in enumerate(words, 1)]
                if spans and all(spans):
                    present.append((factor, spans))
                    may_begin[spans[0]] = True
        starts, hits = np.flatnonzero(may_begin[self.words]), np.zeros((self.size, len(cues)))
        for factor, spans in present:
            places = starts
            for step, span in enumerate(spans):
                words_there = self.words[places + step]
                places = places[(span.start <= words_there) & (words_there < span.stop)]
            texts, counts = runs_in(self.texts[places])
            hits[texts, factor] += np.log1p(counts)
        return np.log1p(hits)
