"""Several raters: their copies, how well they agree, and their consensus."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from event_reports.consensus import CONSENSUS, FAILURE, Decision, Disagreement, values_of
from event_reports.records import FAILURES, LEVELS, Mark
from hra.base.errors import HraError
from hra.base.files import PathLike, TableLike, is_study, read_file
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.ratings.importing.rating_table import to_failure, to_grade
from hra.ratings.importing.ratings import import_ratings
from hra.ratings.kinds import DECISION, PANEL, RATING, Panel
from hra.ratings.marks import is_derived, marked, regraded, writer
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.ratings.sources.codes import CODERS
from hra.store.kinds import THE_ONE, Assignment
from hra.store.merging import Conflicts
from hra.store.store import Change, Store
from hra.study.copies import write_copy
from hra.study.kinds import MERGE, Merge
from hra.tables.frames import as_paths
from networks.engine.execute import Progress
from networks.inference import without_collection

if TYPE_CHECKING:
    from event_reports.agreement import Agreement

__all__ = ["FAILURE", "FAILURES", "LEVELS", "Disagreement", "Team"]

Raters = Annotated[
    Sequence[str] | None,
    Ask(
        "Raters",
        "Whose ratings.",
        flag="--rater",
        empty="all but a source's coders",
        suggest=lambda at: at.study.ratings.raters(),
    ),
]
ReportId = Annotated[str, Ask("Report", "Its id.")]
Item = Annotated[str, Ask("Factor", "A factor, or failure.", metavar="FACTOR")]
_CONFLICTS = "Where both have changed one thing: which stands, or apart for two raters of one name."


@public
class Team:
    def __init__(self, store: Store, reports: Reports, ratings: Ratings) -> None:
        self._store, self._reports, self._ratings = store, reports, ratings

    @property
    def is_convened(self) -> bool:
        return is_derived(self._store, CONSENSUS)

    @property
    def is_at_work(self) -> bool:
        """Whether a consensus is being formed here, or is still wanted among two people or more."""
        raters = self._store.scopes(RATING)
        people = raters.keys() - CODERS.keys()
        return self.is_convened or (len(people) > 1 and CONSENSUS not in people)

    def copy_for(
        self,
        rater: Annotated[str, Ask("For the rater", "Whom it is for.", flag="--rater")],
        path: Annotated[
            PathLike, Ask("File", "NAME.hra or NAME.xlsx.", flag="--output -o", output=True)
        ],
        ids: Sequence[str] | None = None,
        progress: Progress | None = None,
        replace: bool = False,
    ) -> int:
        """A study or a workbook to rate blind, with nobody else's ratings. Returns its reports.

        Without `ids` it holds the latest report of each event in scope.
        """
        with self._store.snapshot():
            rater, revisions = writer(self._store, rater), self._reports.revisions()
            superseded = {id_ for reports in revisions.values() for id_ in reports[:-1]}
            left_out = (superseded - self._ratings.begun(rater)) | self._reports.out_of_scope()
            wanted = self._reports.search() if ids is None else ids
            chosen = [id_ for id_ in wanted if id_ not in left_out]
            if not chosen:
                raise HraError("There is no report to rate. Import some, or widen the filter.")
            assignment = Assignment(rater, list(map(self._reports.get, chosen)))
            write_copy(self._store, Path(path), assignment, progress, replace)
        return len(chosen)

    def merge(
        self,
        *paths: Annotated[TableLike, Ask("Copies", "Studies or workbooks.", metavar="COPY...")],
        conflicts: Annotated[Conflicts, Ask("Conflicts", _CONFLICTS)] = "stop",
        reason: str = "",
        progress: Progress | None = None,
    ) -> list[Merge]:
        """Takes in what was done in copies or on workbooks, in one action. It only reads them."""
        from hra.study.merging import merge_copy

        if conflicts not in get_args(Conflicts):
            raise HraError(f"For conflicts, choose from: {listing(get_args(Conflicts))}.")
        files = as_paths(paths)
        names = listing((path.name for path in files), 4)
        with self._store.action(f"Merge {names}", reason) as change:
            return [
                merge_copy(self._store, change, path, conflicts, progress)
                if is_study(path)
                else self._merge_table(change, path, conflicts)
                for path in files
            ]

    def _merge_table(self, change: Change, path: PathLike, conflicts: Conflicts) -> Merge:
        imported, file = import_ratings(self._store, path, conflicts=conflicts), read_file(path)
        notes = list(imported.notes)
        if imported.replaced:
            notes.insert(0, f"It replaced {imported.replaced:,} earlier grade(s).")
        merge = Merge(
            source=Source(file=file.path.name, sha256=file.sha256),
            actions=(),
            ratings={", ".join(imported.raters): imported.changed} if imported.changed else {},
            reports=0,
            others=(f"{imported.excluded:,} out of scope",) if imported.excluded else (),
            notes=tuple(notes),
        )
        if imported.changed or imported.excluded:
            change.put(MERGE, file.sha256, merge)
        return merge

    def merges(self) -> list[Merge]:
        return list(self._store.all(MERGE).values())

    def _raters(self, raters: Sequence[str] | None) -> list[str]:
        named = list(dict.fromkeys(map(self._ratings.choose_rater, raters or ())))
        if CONSENSUS in named and self.is_convened:
            raise HraError("The consensus is made of the raters. Name only those.")
        if len(chosen := named or self._ratings.panel()) < 2:
            raise HraError(
                f"That needs two raters or more, and there is {listing(chosen) or 'none'}. "
                "Merge another rater's copy, or import their ratings."
            )
        return chosen

    def agreement(
        self,
        raters: Raters = None,
        weighting: Annotated[
            Literal["quadratic", "linear"], Ask("Weights", "Of kappa.", flag="--weights")
        ] = "quadratic",
        seed: int = 1,
    ) -> "Agreement":
        """Of the raters' own ratings, which no decision changes."""
        from event_reports.agreement import measure

        with self._store.snapshot():
            ratings = {rater: self._ratings.by_event(rater) for rater in self._raters(raters)}
            factors = self._ratings.taxonomy.ids
        return measure(ratings, factors, weighting, seed)

    def convene(self, raters: Raters = None, reason: str = "") -> list[str]:
        """Forms the rater `consensus`. Without `raters`, whoever rates later joins it too."""
        chosen = [name for name in self._raters(raters) if name != CONSENSUS]
        with self._store.action(f"Form the consensus of {listing(chosen)}", reason) as change:
            change.put(PANEL, THE_ONE, Panel(raters=tuple(chosen) if raters else None))
        return self._ratings.panel()

    def disagreements(self, report: str | None = None) -> list[Disagreement]:
        """Of one report's event, or of all. Settled ones too.

        The widest events come first, each with its disagreements together.
        """
        with self._store.snapshot(), without_collection():
            events = list(filter(None, self._ratings.disputes(report)))
        events.sort(key=lambda disputes: max(dispute.gap for dispute in disputes), reverse=True)
        return list(chain.from_iterable(events))

    def _item(self, typed: str) -> str:
        return FAILURE if fold(typed) == FAILURE else self._ratings.taxonomy.require(typed).id

    def settle(
        self,
        report: ReportId,
        item: Item,
        value: Annotated[
            int | str, Ask("Decision", "0 to 5; for failure, its level.", metavar="GRADE")
        ],
        reason: str,
        quote: Annotated[str | None, Ask("Quote", "The report's words that support it.")] = None,
    ) -> Decision:
        """Records the decision on a factor, or on `failure`, beside the raters' own values."""
        if not reason.strip():
            raise HraError("A decision needs its reason. Give one with `reason`.")
        item = self._item(item)
        with self._store.action("", reason) as change:
            if not self.is_convened:
                self.convene()
            event, ratings, _ = self._ratings.case(report)
            if not (originals := values_of(ratings, item)):
                raise HraError(f"Nobody of the panel has rated {item} of {event}. Rate it first.")
            fields = {"reason": reason.strip(), "originals": originals, "by": self._store.author}
            if item == FAILURE:
                decision = Decision.model_validate(fields | {"value": to_failure(str(value))})
            else:
                grade = to_grade(value)
                kept = [regraded(rating.marks.get(item), grade) for rating in ratings]
                fitting: Mark | None = next((mark for mark in kept if mark.quote), None)
                mark = marked(self._reports.latest(event), grade, quote, fitting)
                decision = Decision.model_validate(fields | {"value": grade, "quote": mark.quote})
            change.summary = f"Settle {item} of {event} as {decision.value}"
            change.put(DECISION, item, decision, event)
        return decision

    def reopen(self, report: ReportId, item: Item, reason: str = "") -> None:
        event = self._reports.event_of(report)
        item = self._item(item)
        with self._store.action(f"Reopen {item} of {event}", reason) as change:
            if not change.delete(DECISION, item, event):
                raise HraError(f"{item} of {event} has no decision.")
