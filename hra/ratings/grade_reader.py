"""Reads the grades of stored ratings as a table. Making a `Rating` of each takes far longer."""

import json
import re
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from itertools import filterfalse

from event_reports.grades import CODES, Grades, row_of
from event_reports.records import ADVERSE, FAILURES
from hra.ratings.kinds import RATING, TAXONOMY
from hra.ratings.reports import Reports
from hra.store.kinds import THE_ONE, Address
from hra.store.store import Store
from networks.stopping import stop_if_asked

_TEXT = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SPELLINGS = {None: 0, b"false": 0, b"true": 1}
_SPELLINGS |= {json.dumps(value).encode(): code for value, code in CODES.items()}


@cache
def _as_written(factors: Sequence[str]) -> re.Pattern[bytes]:
    """A rating just as this version writes it, with a group for each entry of its row."""
    mark = rf'\{{"grade":([0-5]|"{ADVERSE}"),"quote":(?:""|{_TEXT}),"suggested":[^,}}]++\}}'
    marks = "".join(rf'(?:"{re.escape(factor)}":{mark},?+|)' for factor in factors)
    tags = "|".join(map(json.dumps, (None, *FAILURES)))
    source = (
        rf'\{{"file":{_TEXT},"sha256":{_TEXT},"format":{_TEXT}'
        rf'(?:,"layout":{_TEXT}|)(?:,"folder":{_TEXT}|)\}}'
    )
    return re.compile(
        rf'\{{"rater":{_TEXT},"report":{_TEXT},"marks":\{{{marks}\}},"failure":({tags}),'
        rf'"source":(?:null|{source}),"synthetic":(true|false)\}}'.encode()
    )


class GradeReader:
    """It reads each version of a rating once."""

    def __init__(self, store: Store, reports: Reports) -> None:
        self._store, self._reports = store, reports
        self._by_hash: dict[Sequence[str], dict[str | None, bytes]] = {}

    def events(self, raters: Sequence[str]) -> list[str]:
        """Those in scope that any of them has rated, in order."""
        # A set would lose the order of import, which makes sorting quick.
        rated: dict[str, str] = {}
        for rater in raters:
            rated |= self._store.hashes(RATING, rater)
        for event, ids in self._reports.revisions().items():
            if [rated.pop(id_) for id_ in ids if id_ in rated]:
                rated[event] = event
        for event in self._reports.excluded():
            rated.pop(event, None)
        return sorted(rated)

    def read(self, rater: str, events: Sequence[str]) -> Grades:
        """An event with several reports has each item's latest value."""
        grades, revisions = self._of_reports(rater, events), self._reports.revisions()
        revised = [
            (row, id_)
            for row, event in enumerate(events if revisions else ())
            for id_ in revisions.get(event, ())
        ]
        in_turn = self._of_reports(rater, [id_ for _, id_ in revised])
        for (row, _), items, flag in zip(revised, in_turn.items, in_turn.synthetic, strict=True):
            if items.any():
                grades.items[row, items > 0], grades.synthetic[row] = items[items > 0], flag
        return grades

    def _of_reports(self, rater: str, ids: Sequence[str]) -> Grades:
        factors = self._store.require(TAXONOMY, THE_ONE).ids
        hashes = list(map(self._store.hashes(RATING, rater).get, ids))
        rows = self._by_hash.setdefault(factors, {None: bytes(len(factors) + 2)})
        unread = {h: id_ for id_, h in zip(ids, hashes, strict=True) if h and h not in rows}
        as_written, code_of = _as_written(factors).fullmatch, _SPELLINGS.__getitem__
        for body in self._store.session.bytes_of([*unread]):
            if match := as_written(body):
                rows[sha256(body).hexdigest()] = bytes(map(code_of, match.groups()))
        # A damaged one has another hash. It is refused here, like one of a newer version.
        for hash_ in filterfalse(rows.__contains__, unread):
            address = Address(RATING.name, rater, unread[hash_])
            rows[hash_] = row_of(self._store.version(RATING, address, hash_), factors)
            stop_if_asked()
        return Grades.of_rows(ids, factors, b"".join(map(rows.__getitem__, hashes)))
