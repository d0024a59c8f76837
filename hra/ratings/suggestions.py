"""Suggestions for a study's reports. None is stored until a person accepts it."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import islice
from operator import attrgetter

from event_reports.consensus import CONSENSUS
from event_reports.grades import Grades
from event_reports.records import ADVERSE, Mark, Rating, Report
from event_reports.suggestions import MOST_RATED, MOST_TEXTS, words_to_learn
from event_reports.suggestions import Suggester as Suggester
from event_reports.suggestions import Suggestion as Suggestion
from hra.base.errors import HraError
from hra.base.public import public
from hra.ratings.importing.rating_table import to_grade
from hra.ratings.kinds import REPORT
from hra.ratings.marks import writer
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.ratings.shelf import FileShelf
from hra.store.store import Store
from networks.engine.execute import Progress
from networks.inference import without_collection


def _drawn(ids: Iterable[str], seed: int) -> list[str]:
    """In a random order that a further id leaves as it is, so that a sample seldom changes."""
    return sorted(ids, key=lambda id_: blake2b(f"{seed} {id_}".encode(), digest_size=8).digest())


@public
class Suggestions:
    def __init__(self, store: Store, reports: Reports, ratings: Ratings) -> None:
        self._store, self._reports, self._ratings = store, reports, ratings
        self._shelves: dict[str | None, FileShelf] = {}

    def learn(
        self, rater: str | None = None, seed: int = 1, progress: Progress | None = None
    ) -> Suggester:
        """From one rater; or else from the consensus, or from all on which the raters agree."""
        if not 0 <= seed < 2**32:
            raise HraError(f"Give a seed from 0 to {2**32 - 1:,}.")
        with self._store.snapshot(), without_collection():
            raters, taxonomy = self._ratings.raters(), self._ratings.taxonomy
            if rater or CONSENSUS in raters or len(raters) == 1:
                rater = self._ratings.choose_rater(rater)
            revisions, every = self._reports.revisions(), self._store.hashes(REPORT).keys()
            latest = {revisions.get(e, [e])[-1]: e for e in self._ratings.rated_events(rater)}

            def grades_of(ids: Sequence[str]) -> Grades:
                grades = self._ratings.grades(rater, [latest[id_] for id_ in ids])
                return replace(grades, events=ids)

            rated = self._sample(
                every & latest, MOST_RATED, seed, lambda ids: grades_of(ids).marked().events
            )
            # The folds are dealt in this order. That of import plays no part.
            reports = random.Random(seed).sample(sorted(rated, key=attrgetter("id")), len(rated))
            grades = grades_of([report.id for report in reports])
            # Unrated texts make up for a lack of ratings.
            if len(reports) < MOST_RATED:
                reports += self._sample(every - set(grades.events), MOST_TEXTS - len(reports), seed)
        if not reports:
            raise HraError("No report has a text to read. Import some.")
        shelf = FileShelf(f"{self._store.path.resolve()!r} {rater!r}")
        shelf = self._shelves.setdefault(rater, shelf)
        return Suggester(reports, grades, taxonomy, seed, progress, shelf)

    def _sample(
        self,
        ids: Iterable[str],
        most: int,
        seed: int,
        sift: Callable[[Sequence[str]], Sequence[str]] = list,
    ) -> list[Report]:
        """Of those that have a text and that `sift` lets through. It reads no more than it must."""
        drawn, reports = iter(_drawn(ids, seed)), list[Report]()
        while some := list(islice(drawn, most - len(reports))):
            reports += filter(words_to_learn, self._reports.some(sift(some)))
        return reports

    def probabilities(
        self, suggester: Suggester, ids: Sequence[str], progress: Progress | None = None
    ) -> dict[str, dict[str, float]]:
        """For each of these reports that has a text, that each factor is adverse."""
        reports = list(filter(words_to_learn, self._reports.some(ids)))
        rows = suggester.probabilities(reports, progress).tolist()
        return {
            report.id: dict(zip(suggester.factors, row, strict=True))
            for report, row in zip(reports, rows, strict=True)
        }

    def queue(self, suggester: Suggester, ids: Sequence[str]) -> list[str]:
        """The same reports, with those first whose ratings would teach most."""
        first = suggester.most_instructive(self._sample(ids, MOST_TEXTS, suggester.seed))
        return list(dict.fromkeys([*first, *ids]))

    def accept(
        self,
        suggester: Suggester,
        report: str,
        factor: str,
        grade: int | str = ADVERSE,
        rater: str | None = None,
        reason: str = "",
    ) -> Rating:
        """Rates the factor 1, 2 or adverse, quoting its best sentence, and marked as suggested."""
        rater, factor = writer(self._store, rater), self._ratings.taxonomy.require(factor).id
        suggestion = suggester.suggest(self._reports.get(report)).get(factor)
        if suggestion is None:
            raise HraError(f"There is no suggestion for {factor} of {report}. Rate it yourself.")
        quote = next(iter(suggestion.sentences), "")
        mark = Mark(grade=to_grade(grade), quote=quote, suggested=suggestion.probability)
        if not mark.is_adverse:
            raise HraError(
                "A suggestion says that a factor is adverse. Accept it as 1, 2 or adverse."
            )
        summary = f"Accept the suggestion for {factor} of {report} as {mark.grade} for {rater}"
        with self._store.action(summary, reason):
            rating = self._ratings.get(report, rater)
            if (old := rating.marks.get(factor)) and old.grade:
                raise HraError(
                    f"{rater} has rated {factor} of {report} as {old.grade}. Clear that first."
                )
            rating = rating.model_copy(update={"marks": rating.marks | {factor: mark}})
            self._ratings.add(rating)
        return rating
