"""The ratings of a study."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import chain, compress
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from event_reports import consensus
from event_reports.consensus import CONSENSUS, FAILURE, Decision, Disagreement, consensus_of
from event_reports.grades import Grades, pooled
from event_reports.records import Mark as Mark
from event_reports.records import Rating as Rating
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.progress import counted_off
from hra.base.public import public
from hra.ratings.grade_reader import GradeReader
from hra.ratings.importing.rating_table import to_failure, to_grade
from hra.ratings.importing.ratings import RatingsImported, import_ratings
from hra.ratings.kinds import DECISION, EXCLUSION, PANEL, RATING, TAXONOMY
from hra.ratings.marks import is_derived, marked, put_rating, rater_name, writer
from hra.ratings.reports import Reports
from hra.ratings.sources.codes import CODERS, CREDITS, NRC_RATER
from hra.store.kinds import THE_ONE
from hra.store.reads import Cache
from hra.store.store import Store
from hra.tables.layout import Layout

# An event, its raters' ratings, and the decisions on it.
Case = tuple[str, list[Rating], dict[str, Decision]]

ReportId = Annotated[str, Ask("Report", "Its id.")]
Rater = Annotated[
    str | None,
    Ask(
        "Rater",
        "Whose ratings.",
        empty="the consensus, or the only one",
        choose=lambda at: at.study.ratings.raters(),
    ),
]
Writer = Annotated[
    str | None, Ask("Rater", "Whose rating.", empty="a blind copy's rater, or the author")
]
_TAG = Ask(
    "Failure",
    "perception, comprehension, projection, unspecified, none, or clear.",
    read=lambda text: None if text == "clear" else text,
)
_TABLE = Ask("Table", "An id column, then a column for each factor.", metavar="TABLE")
_IMPORTED_AS = Ask("Rater", "Whose ratings.", empty="the table's rater column, or the file's stem")
_REVERSE = Ask("Reverse", "Columns in which 5 is the worst.", metavar="COL,COL", commas=True)
_RATED = Ask(
    "One factor",
    "Where each column is one rater's: what they rate.",
    suggest=lambda at: at.study.taxonomy.get().ids,
)
_RATERS = Ask("Raters", "Those columns.", metavar="COL,COL", commas=True, empty="all with grades")
_ID_COLUMN = Ask("Id column", "The id column, if several could be.", flag="--id", metavar="COL")
IdColumn = Annotated[str | None, _ID_COLUMN]
RatedFactor = Annotated[str | None, _RATED]
RaterColumns = Annotated[Sequence[str], _RATERS]

# They are public here, and declared in a package that knows nothing of that.
public(Mark)
public(Rating)


@public
class Ratings:
    def __init__(self, store: Store, reports: Reports) -> None:
        self._store, self._reports = store, reports
        self._reader = GradeReader(store, reports)
        self._decided = Cache[dict[str, dict[str, Decision]]](store)

    @property
    def taxonomy(self) -> Taxonomy:
        return self._store.require(TAXONOMY, THE_ONE)

    def raters(self) -> dict[str, int]:
        """Each rater, and how many reports they have rated."""
        counts = self._store.scopes(RATING)
        if is_derived(self._store, CONSENSUS) and (begun := self.begun(CONSENSUS)):
            counts[CONSENSUS] = len(begun)
        return counts

    def panel(self) -> list[str]:
        """Whose consensus is formed: as convened, or else everyone but a source's own coders."""
        everyone = [name for name in self._store.scopes(RATING) if name != CONSENSUS]
        convened = self._store.get(PANEL, THE_ONE)
        if convened and convened.raters is not None:
            return [name for name in convened.raters if name in everyone]
        people = [name for name in everyone if name not in CODERS]
        return people if len(people) > 1 else everyone

    def _behind(self, rater: str) -> list[str]:
        return [rater, *self.panel()] if is_derived(self._store, rater) else [rater]

    def apart_from(self, rater: str) -> list[str]:
        """The raters whose work is no part of that rater's ratings, as a panel's is of its
        consensus."""
        behind = self._behind(rater)
        return [name for name in self._store.scopes(RATING) if name not in behind]

    def begun(self, rater: str) -> set[str]:
        """The reports that have any rating by the rater."""
        return {id_ for name in self._behind(rater) for id_ in self._store.keys(RATING, name)}

    def choose_rater(self, rater: str | None = None) -> str:
        """The named one, else the consensus, else the only one."""
        raters, rater = self.raters(), rater and rater_name(rater)
        if not raters:
            raise HraError("The study has no ratings. Rate some reports, or import ratings.")
        if rater == CONSENSUS and rater not in raters:
            raise HraError("There is no consensus yet. Form it with: hra team convene")
        if rater and rater not in raters:
            raise HraError(f"There are no ratings by {rater}. {choices(rater, raters)}")
        if not rater and CONSENSUS not in raters and len(raters) > 1:
            raise HraError(
                f"The study has several raters. Name one with --rater: {listing(raters, 30)}."
            )
        return rater or (CONSENSUS if CONSENSUS in raters else next(iter(raters)))

    def get(self, report: str, rater: str) -> Rating:
        if not is_derived(self._store, rater):
            return self._store.get(RATING, report, rater) or Rating(rater=rater, report=report)
        event, ratings, decisions = self.case(report)
        given = self._of_event(event, CONSENSUS, self._reports.revisions())
        return consensus_of(event, ratings, self.taxonomy.ids, decisions, given)

    def by(self, rater: str) -> dict[str, Rating]:
        """As they were given, by report."""
        if is_derived(self._store, rater):
            return self.pooled()
        return self._store.all(RATING, rater)

    def values(self, rater: str, item: str | None) -> dict[str, object]:
        """By report: a factor's grade, the `failure`, or for None how many factors are rated."""
        if is_derived(self._store, rater):
            return {
                id_: consensus.values_of([rating], item).get(rater) if item else len(rating.marks)
                for id_, rating in self.pooled().items()
            }
        path = {None: "$.marks", FAILURE: "$.failure"}.get(item, f'$.marks."{item}".grade')
        value = "json_extract(body, ?)" if item else "(SELECT count(*) FROM json_each(body, ?))"
        return dict(self._store.query_scope(RATING, rater, f"key, {value}", path))

    def parsed_once(self) -> AbstractContextManager[None]:
        """For work that reads every rating several times."""
        return self._store.keeping(RATING)

    def by_event(self, rater: str) -> dict[str, Rating]:
        """What statistics count: each event in scope once, with each factor's latest mark."""
        return self.pooled() if is_derived(self._store, rater) else self._events(rater)

    def grades(self, rater: str | None, events: Sequence[str] | None = None) -> Grades:
        """The grades and tags of `by_event`, or of these events only. It is much quicker.

        Without a rater they are those of the consensus that everyone would form.
        """
        with self._store.snapshot():
            events = self.rated_events(rater) if events is None else events
            if rater and not is_derived(self._store, rater):
                return self._reader.read(rater, events)
            return self._pooled_grades(self._pool(rater), events)[0]

    def rated_events(self, rater: str | None) -> list[str]:
        """The events of `grades`."""
        if rater and not is_derived(self._store, rater):
            return self._reader.events([rater])
        given, rated = map(self._reader.events, ([CONSENSUS], self._pool(rater)))
        return list(dict.fromkeys(given + rated))

    def _pool(self, rater: str | None) -> list[str]:
        return self.panel() if rater else list(self._store.scopes(RATING))

    def _pooled_grades(
        self, raters: Sequence[str], events: Sequence[str]
    ) -> tuple[Grades, NDArray[np.bool_]]:
        panel = {rater: self._reader.read(rater, events) for rater in raters}
        decisions = self._decided.get(None, self._decisions)
        return pooled(panel, self._reader.read(CONSENSUS, events), decisions)

    def _decisions(self) -> dict[str, dict[str, Decision]]:
        return {event: self._store.all(DECISION, event) for event in self._store.scopes(DECISION)}

    def _events(self, rater: str) -> dict[str, Rating]:
        ratings, excluded = self._store.all(RATING, rater), self._reports.excluded()
        for event, ids in self._reports.revisions().items():
            if of_event := [ratings.pop(id_) for id_ in ids if id_ in ratings]:
                ratings[event] = _combined(of_event)
        return {event: ratings[event] for event in sorted(ratings) if event not in excluded}

    def _of_event(
        self, event: str, rater: str, revisions: Mapping[str, list[str]]
    ) -> Rating | None:
        ratings = (self._store.get(RATING, id_, rater) for id_ in revisions.get(event, [event]))
        given = list(filter(None, ratings))
        return _combined(given) if given else None

    def case(self, report: str) -> Case:
        event, revisions = self._reports.event_of(report), self._reports.revisions()
        ratings = (self._of_event(event, rater, revisions) for rater in self.panel())
        return event, list(filter(None, ratings)), self._store.all(DECISION, event)

    def cases(self, raters: Sequence[str] | None = None) -> Iterator[Case]:
        """Each event in scope that one of the panel has rated."""
        by_rater = [self._events(rater) for rater in raters or self.panel()]
        decided = self._store.scopes(DECISION)
        for event in counted_off(sorted(set(chain.from_iterable(by_rater)))):
            ratings = [events[event] for events in by_rater if event in events]
            yield event, ratings, self._store.all(DECISION, event) if event in decided else {}

    def disputes(self, report: str | None = None) -> Iterator[list[Disagreement]]:
        """Those of each event, or of this report's. Settled ones too."""
        items = (*self.taxonomy.ids, FAILURE)
        for event, ratings, decisions in [self.case(report)] if report else self.cases():
            yield list(consensus.disagreements(event, ratings, items, decisions))

    def open_disputes(self) -> Counter[str]:
        """How many disagreements are open, for each event that has any."""
        with self._store.snapshot():
            panel = self.panel()
            events = self._reader.events(panel)
            counts = self._pooled_grades(panel, events)[1].sum(axis=1).tolist()
        return Counter(dict(compress(zip(events, counts, strict=True), counts)))

    def open_count(self) -> int:
        """Of all events together."""
        return self.open_disputes().total()

    def pooled(self, raters: Sequence[str] | None = None) -> dict[str, Rating]:
        """The consensus of the panel, or of these raters, as it stands."""
        factors, given = self.taxonomy.ids, self._events(CONSENSUS)
        return given | {
            event: consensus_of(event, ratings, factors, decisions, given.get(event))
            for event, ratings, decisions in self.cases(raters)
        }

    def fingerprint(self, rater: str) -> str:
        """Of all that `by_event` rests on."""
        hashes = [self._store.scope_hash(RATING, name) for name in self._behind(rater)]
        hashes += [*self._store.keys(EXCLUSION), *self.taxonomy.ids]
        if is_derived(self._store, rater):
            decided = self._store.scopes(DECISION)
            hashes += [event + self._store.scope_hash(DECISION, event) for event in decided]
        return hashlib.sha256("\0".join(sorted(hashes)).encode()).hexdigest()

    def cautions(self, rater: str) -> tuple[str, ...]:
        """What a reader of a statistic of these ratings should know."""
        notes = [CREDITS[rater]] if rater == NRC_RATER else []
        if count := len(self._store.keys(EXCLUSION)):
            notes.append(f"{count:,} event(s) are out of scope, and left out.")
        if is_derived(self._store, rater) and (count := self.open_count()):
            notes.append(f"{count:,} disagreement(s) are open, and count as not yet rated.")
        return tuple(notes)

    def next_unrated(self, rater: str, ids: Sequence[str], after: int) -> int | None:
        """The position of the next report in scope that the rater has not begun, wrapping round."""
        passed = self.begun(rater) | self._reports.out_of_scope()
        order = chain(range(after + 1, len(ids)), range(min(after + 1, len(ids))))
        return next((i for i in order if ids[i] not in passed), None)

    def rate(
        self,
        report: str,
        factor: str,
        grade: int | str | None,
        quote: str | None = None,
        rater: str | None = None,
        reason: str = "",
    ) -> Rating:
        """1 to 5; 0 is not mentioned, None not yet rated. An old quotation that fits stays."""
        rater, factor = writer(self._store, rater), self.taxonomy.require(factor).id
        with self._store.action("", reason) as change:
            text, rating = self._reports.get(report), self.get(report, rater)
            marks = dict(rating.marks)
            old = marks.pop(factor, None)
            change.summary = f"Clear {factor} of {report} for {rater}"
            if grade is not None:
                mark = marks[factor] = marked(text, to_grade(grade), quote, old)
                quoted = ", with a quotation" if mark.quote else ""
                change.summary = f"Rate {factor} of {report} as {mark.grade} for {rater}{quoted}"
            rating = rating.model_copy(update={"marks": marks})
            put_rating(change, rating, self.taxonomy)
        return rating

    def tag(
        self,
        report: ReportId,
        failure: Annotated[str | None, _TAG],
        rater: Writer = None,
        reason: str = "",
    ) -> Rating:
        """Where awareness failed: perception, comprehension, projection, unspecified or none."""
        rater, tag = writer(self._store, rater), None if failure is None else to_failure(failure)
        with self._store.action(f"Tag {report} as {tag or 'untagged'} for {rater}", reason):
            self.add(rating := self.get(report, rater).model_copy(update={"failure": tag}))
        return rating

    def finish(self, report: str, rater: str | None = None, reason: str = "") -> None:
        """Marks every factor that is not yet rated as not mentioned."""
        rater = writer(self._store, rater)
        summary = f"Mark the other factors of {report} as not mentioned for {rater}"
        with self._store.action(summary, reason):
            rating = self.get(report, rater)
            marks = dict.fromkeys(self.taxonomy.ids, Mark(grade=0)) | rating.marks
            self.add(rating.model_copy(update={"marks": marks}))

    def add(self, rating: Rating, reason: str = "") -> None:
        """Stores a whole rating, in place of any that its rater gave the report before."""
        rater = writer(self._store, rating.rater)
        with self._store.action(f"Rate {rating.report} for {rater}", reason) as change:
            report, taxonomy = self._reports.get(rating.report), self.taxonomy
            marks = {
                taxonomy.require(f).id: marked(report, m.grade, m.quote, m)
                for f, m in rating.marks.items()
            }
            put_rating(change, rating.model_copy(update={"marks": marks, "rater": rater}), taxonomy)

    def import_table(
        self,
        path: Annotated[TableLike, _TABLE],
        rater: Annotated[str | None, _IMPORTED_AS] = None,
        reverse: Annotated[Collection[str], _REVERSE] = (),
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        id_column: IdColumn = None,
        layout: Layout | None = None,
        factor: RatedFactor = None,
        raters: RaterColumns = (),
    ) -> RatingsImported:
        """A blank cell leaves an earlier grade as it is. `reverse` names columns with 5 worst."""
        return import_ratings(
            self._store,
            path,
            rater,
            reverse,
            encoding,
            sheet,
            reason,
            id_column,
            None,
            layout,
            factor,
            raters,
        )


def _combined(ratings: Sequence[Rating]) -> Rating:
    """Of one rater's ratings of an event's reports, the earliest first."""
    marks = {factor: mark for rating in ratings for factor, mark in rating.marks.items()}
    failure = next((rating.failure for rating in reversed(ratings) if rating.failure), None)
    return ratings[-1].model_copy(update={"marks": marks, "failure": failure})
