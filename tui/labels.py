"""Long names, cut so that those of one list can still be told apart."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from rich.cells import cell_len
from rich.text import Text

from tui.text import fitted, shortened, unbroken

_MARK = re.compile(r"\W*")
# A combination of events: two ids or more, with nothing else.
_SEVERAL = re.compile(r"[^\s,]+(?:( > |, )[^\s,]+)+")
_WORD, _ENDING = re.compile(r"[^\W_]+"), re.compile(r"(@\d+)?( [^ ]+)?$")
_HEAD, _LEAST_ID = 3, 7


class Labels:
    """They are read only once one is too long. With `keep_ends` each ends in a slice or a state."""

    def __init__(self, labels: Iterable[str], keep_ends: bool = False) -> None:
        self._labels, self._keep_ends = labels, keep_ends

    @cached_property
    def _sorted(self) -> list[str]:
        texts = {_split(label)[1] for label in self._labels}
        return sorted(texts | {id_ for text in texts for id_ in _ids(text)[0]})

    def fitted(self, label: str, width: int) -> Text:
        """Just so wide."""
        return fitted(self.cut(label, width), width)

    def cut(self, label: str, width: int) -> str:
        if cell_len(label) <= width:
            return label
        mark, text = _split(label)
        room, (ids, between) = width - cell_len(mark), _ids(text)
        if ids and (room := room - len(between) * (len(ids) - 1)) >= _LEAST_ID * len(ids):
            cut = {}
            # What a short id leaves is for the longer ones.
            for done, id_ in enumerate(sorted(ids, key=cell_len)):
                cut[id_] = self._cut(id_, room // (len(ids) - done), shortened)
                room -= cell_len(cut[id_])
            return mark + between.join(cut[id_] for id_ in ids)
        plainly = shortened if self._keep_ends else fitted
        return mark + self._cut(text, width - cell_len(mark), plainly)

    def _cut(self, text: str, width: int, plainly: Callable[[str, int], Text]) -> str:
        usual = plainly(text, max(1, width)).plain.rstrip()
        forks = list(self._forks(text)) if cell_len(text) > width > _HEAD else []
        if all(fork < _alike(text, usual) for fork in forks):
            return usual
        kept: set[int] = set()
        for place in self._by_worth(text, forks):
            if place not in kept and cell_len(_elided(text, kept | {place})) <= width:
                kept.add(place)
        return _elided(text, kept)

    def _forks(self, text: str) -> Iterator[int]:
        """The places at which it parts from others that were like it until then."""
        every, shared = self._sorted, 0
        while shared <= len(text):
            start = bisect_left(every, text[:shared])
            end = bisect_left(every, text[:shared] + "\U0010ffff")
            if end - start < 2:
                return
            shared = min(_alike(text, every[start]), _alike(text, every[end - 1]))
            # A combination that begins with an id is not mistaken for it.
            if shared < len(text) or not _ids(every[end - 1])[0]:
                yield min(shared, len(text) - 1)
            shared += 1

    def _by_worth(self, text: str, forks: list[int]) -> Iterator[int]:
        """The places of its letters, from the most telling to the least."""
        yield from reversed(forks)
        yield from range(_HEAD)
        if self._keep_ends and (ending := _ENDING.search(text)):
            yield from range(ending.start(), len(text))
        words = [word.span() for word in _WORD.finditer(text)]
        for fork in reversed(forks):
            start, end = next((span for span in words if span[0] <= fork < span[1]), (fork, fork))
            yield from (*range(fork, end), *range(fork - 1, max(start - 2, -1), -1))
        # The rest is shared out between its beginning and what leads up to the last fork.
        for step in range(len(text)):
            yield from (step, max(0, forks[-1] - step))


def _alike(one: str, other: str) -> int:
    """How many of their first letters are the same."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _split(label: str) -> tuple[str, str]:
    """A mark before a name, as ✓, does not tell it from another."""
    text = unbroken(label)
    mark = _MARK.match(text)
    return text[: mark.end() if mark else 0], text[mark.end() if mark else 0 :]


def _ids(text: str) -> tuple[list[str], str]:
    several = _SEVERAL.fullmatch(text)
    return (text.split(several[1]), several[1]) if several else ([], "")


def _elided(text: str, kept: set[int]) -> str:
    return re.sub("\0+", "…", "".join(c if at in kept else "\0" for at, c in enumerate(text)))
