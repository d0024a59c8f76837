"""Placing reports in a study: as new ones, duplicates, or later revisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import count

from event_reports.records import Report
from event_reports.sources import document, ler_form
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.results import Shown
from hra.ratings.kinds import RATING, REPORT, TAXONOMY
from hra.ratings.sources import asrs, findings, ler
from hra.ratings.sources.codes import rating_from_codes
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store
from networks.engine.execute import Progress

_REVISION_SIMILARITY = 0.6
# In each of these an id names one event.
_DATABASES = ({asrs.FORMAT}, {ler.FORMAT, ler_form.FORMAT}, {findings.FORMAT})


@dataclass(frozen=True)
class ReportsImported(Shown):
    """`added` includes `revisions`, and the `completed` reports that had only ratings before.

    `coded` counts the ratings that came from a source's own codes.
    """

    added: int = 0
    duplicates: int = 0
    revisions: int = 0
    completed: int = 0
    without_text: int = 0
    without_date: int = 0
    coded: int = 0
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = {
            "duplicate(s) skipped": self.duplicates,
            "kept as later revision(s) of an event": self.revisions,
            "had only ratings before": self.completed,
            "without text": self.without_text,
            "without a date": self.without_date,
            "rated from their source's codes": self.coded,
        }
        counts = (f"{number:,} {text}" for text, number in parts.items() if number)
        return "; ".join([f"{self.added:,} report(s) added", *counts]) + "."


def is_placeholder(report: Report) -> bool:
    """Made for an id that a table of ratings named."""
    return not (report.text or report.title or report.source)


def wording(report: Report) -> tuple[str, ...]:
    return " ".join(report.title.split()), report.date, " ".join(report.text.split())


class Placing:
    def __init__(self, store: Store, change: Change) -> None:
        self._store, self._change = store, change
        self.tally: Counter[str] = Counter()

    def add(self, reports: Sequence[Report], codes: bool, progress: Progress | None) -> None:
        code_map = self._store.require(TAXONOMY, THE_ONE).code_map if codes else {}
        for done, report in enumerate(reports):
            if progress and done % 200 == 0:
                progress(done, len(reports))
            stored = self._place(report)
            rating = rating_from_codes(stored, code_map) if codes and stored.codes else None
            is_new = rating and not self._store.hash(RATING, stored.id, rating.rater)
            if rating and is_new and (rating.marks or rating.failure):
                self.tally["coded"] += self._change.put(RATING, stored.id, rating, rating.rater)

    @cached_property
    def _documents(self) -> dict[tuple[str, ...], Report]:
        ids = self._store.query("SELECT id FROM catalogue WHERE format = ?", document.FORMAT)
        reports = (self._store.require(REPORT, id_) for (id_,) in ids)
        return {wording(report): report for report in reports}

    def _place(self, report: Report) -> Report:
        """Stores the report unless it is there already, and returns it as the study has it."""
        # A document's id is only its file's name, and a copy may have another.
        is_document = report.format == document.FORMAT
        if is_document and (twin := self._documents.get(wording(report))):
            self.tally["duplicates"] += 1
            return twin
        first = known = self._store.get(REPORT, report.id)
        if first and is_placeholder(first):
            self.tally["completed"] += 1
        elif first:
            for number in count(2):
                if known is None:
                    break
                if (wording(known), known.codes) == (wording(report), report.codes):
                    self.tally["duplicates"] += 1
                    return known
                id_ = f"{first.id} ({number})"
                known = self._store.get(REPORT, id_)
            _require_same_event(first, report)
            report = report.model_copy(update={"id": id_, "revises": first.revises or first.id})
            self.tally["revisions"] += 1
        self.tally.update(
            added=1, without_text=int(not report.text), without_date=int(not report.date)
        )
        self._change.put(REPORT, report.id, report)
        if is_document:
            self._documents[wording(report)] = report
        return report


def _require_same_event(first: Report, later: Report) -> None:
    """Two home-made tables may just both count from 1."""
    if any({first.format, later.format} <= formats for formats in _DATABASES):
        return
    old, new = (f"{report.title} {report.text}".split()[:2000] for report in (first, later))
    if SequenceMatcher(None, old, new).ratio() < _REVISION_SIMILARITY:
        origin = f"{later.source.file}: " if later.source else ""
        raise HraError(
            f"{origin}the id {first.id} already names a different report "
            f"({listing([first.title or first.text])}). Give each its own id, or use --prefix."
        )
