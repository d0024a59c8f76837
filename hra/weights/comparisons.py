"""One expert's answers."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import isclose
from typing import Annotated, Self

from pydantic import Field

from hra.base.public import public
from hra.base.records import Record, Source

# Two items, and how many times the first matters more.
Triple = tuple[str, str, float]


@public
class Comparison(Record):
    """`a` matters `value` times as much as `b`.

    >>> hra.Comparison(a="training", b="stress", value=3).value
    3.0
    """

    a: str
    b: str
    value: Annotated[float, Field(ge=1 / 9, le=9)]
    comment: str = ""


@public
class Comparisons(Record):
    """`remarks` are on pairs that were left unanswered: the two items, and the text.

    >>> pair = hra.Comparison(a="time", b="training", value=3)
    >>> answers = hra.Comparisons(expert="Ana", items=("time", "training"), pairs=(pair,))
    >>> answers.value("time", "training")
    3.0
    """

    expert: str
    items: tuple[str, ...]
    pairs: tuple[Comparison, ...] = ()
    remarks: tuple[tuple[str, str, str], ...] = ()
    source: Source | None = None
    synthetic: bool = False

    @property
    def origin(self) -> str:
        """What to call them in a message."""
        return self.source.file if self.source else self.expert

    @property
    def triples(self) -> tuple[Triple, ...]:
        return tuple((pair.a, pair.b, pair.value) for pair in self.pairs)

    def value(self, a: str, b: str) -> float | None:
        for pair in self.pairs:
            if {pair.a, pair.b} == {a, b}:
                return pair.value if pair.a == a else 1 / pair.value
        return None

    def differing_from(self, other: Self) -> list[Comparison]:
        """The answers to which the other has another answer."""
        return [p for p in self.pairs if not isclose(other.value(p.a, p.b) or p.value, p.value)]

    def renamed(self, names: Mapping[str, str]) -> Self:
        pairs = tuple(
            pair.model_copy(update={"a": names.get(pair.a, pair.a), "b": names.get(pair.b, pair.b)})
            for pair in self.pairs
        )
        items = tuple(names.get(item, item) for item in self.items)
        remarks = tuple((names.get(a, a), names.get(b, b), text) for a, b, text in self.remarks)
        return self.model_copy(update={"items": items, "pairs": pairs, "remarks": remarks})

    def with_answer(self, a: str, b: str, value: float | None) -> Self:
        """None withdraws the answer."""
        pairs = [pair for pair in self.pairs if {pair.a, pair.b} != {a, b}]
        if value is not None:
            pairs.append(Comparison(a=a, b=b, value=value))
        items = tuple(dict.fromkeys((*self.items, a, b)))
        pairs.sort(key=lambda pair: sorted((items.index(pair.a), items.index(pair.b))))
        return self.model_copy(update={"items": items, "pairs": tuple(pairs)})


class Expert(Record):
    """How much their answers count, beside a usual expert's 1."""

    weight: Annotated[float, Field(ge=0.001, le=1000)]
    reason: str


def question_order(items: Sequence[str]) -> list[tuple[str, str]]:
    """Neighbours first: those n − 1 answers connect all items, and so give the first weights."""
    pairs = sorted(combinations(range(len(items)), 2), key=lambda pair: pair[1] - pair[0])
    return [(items[i], items[j]) for i, j in pairs]
