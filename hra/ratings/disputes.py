"""How many disagreements each event has open, without making a `Rating` of each rating."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, compress

from event_reports.consensus import FAILURE, Decision, Value, agreed, disagreements
from event_reports.records import Rating
from hra.ratings.kinds import DECISION, RATING
from hra.ratings.reports import Reports
from hra.store.reads import Cache
from hra.store.store import Store

# An event, its raters' ratings, and the decisions on it.
Case = tuple[str, list[Rating], dict[str, Decision]]
# For each item, a rating's grade or tag.
_Values = Sequence[Value | None]


def path_of(item: str) -> str:
    """Of a factor's grade, or of the `failure`, in a stored rating."""
    return "$.failure" if item == FAILURE else f'$.marks."{item}".grade'


@cache
def _is_disputed(values: tuple[Value | None, ...]) -> bool:
    given = [value for value in values if value is not None]
    return bool(given) and agreed(given) is None


class OpenDisputes:
    def __init__(self, store: Store, reports: Reports, case: Callable[[str], Case]) -> None:
        self._store, self._reports, self._case = store, reports, case
        self._of_one = Cache[int](store)
        self._by_hash: dict[tuple[str, ...], dict[str | None, _Values]] = {}

    def count(self, panel: Sequence[str], items: tuple[str, ...]) -> Counter[str]:
        """By event in scope. One without any is left out."""
        with self._store.snapshot():
            revisions, excluded = self._reports.revisions(), self._reports.out_of_scope()
            hashes = [self._store.hashes(RATING, rater) for rater in panel]
            rated = set[str]().union(*hashes) - excluded
            # Those with several reports, or with a decision, are worked out in full.
            special = {id_: event for event, ids in revisions.items() for id_ in ids}
            special |= {event: event for event in self._store.scopes(DECISION)}
            counts = self._of_plain([*(rated - special.keys())], hashes, items)
            for event in {special[id_] for id_ in rated & special.keys()}:
                counts[event] = self._of_one.get(
                    (event, items), partial(self._in_full, event, items)
                )
        return +counts

    def _in_full(self, event: str, items: Sequence[str]) -> int:
        _, ratings, decisions = self._case(event)
        return sum(dispute.is_open for dispute in disagreements(event, ratings, items, decisions))

    def _of_plain(
        self, events: list[str], hashes: Sequence[Mapping[str, str]], items: tuple[str, ...]
    ) -> Counter[str]:
        values = self._by_hash.setdefault(items, {None: [None] * len(items)})
        by_rater = [list(map(own.get, events)) for own in hashes]
        unread = [h for h in chain.from_iterable(by_rater) if h and h not in values]
        values.update(self._store.extracted(unread, list(map(path_of, items))))
        counts = Counter[str]()
        columns = (zip(*map(values.__getitem__, own), strict=True) for own in by_rater)
        for of_item in zip(*columns, strict=True):
            counts.update(compress(events, map(_is_disputed, zip(*of_item, strict=True))))
        return counts
