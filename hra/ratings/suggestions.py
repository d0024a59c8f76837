"""Suggestions for a study's reports. None is stored until a person accepts it."""

import random
from collections.abc import Sequence
from functools import partial
from itertools import islice

from event_reports.consensus import CONSENSUS
from event_reports.records import ADVERSE, Mark, Rating, Report
from event_reports.suggestions import MOST_RATED, MOST_TEXTS, from_arrays, to_arrays, words_to_learn
from event_reports.suggestions import Suggester as Suggester
from event_reports.suggestions import Suggestion as Suggestion
from hra.base.errors import HraError
from hra.base.public import public
from hra.ratings.importing.rating_table import to_grade
from hra.ratings.kinds import REPORT
from hra.ratings.marks import writer
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.store.saved import saved
from hra.store.store import Store
from networks.engine.execute import Progress
from networks.inference import without_collection


@public
class Suggestions:
    def __init__(self, store: Store, reports: Reports, ratings: Ratings) -> None:
        self._store, self._reports, self._ratings = store, reports, ratings

    def learn(
        self, rater: str | None = None, seed: int = 1, progress: Progress | None = None
    ) -> Suggester:
        """From one rater; or else from the consensus, or from all on which the raters agree."""
        if not 0 <= seed < 2**32:
            raise HraError(f"Give a seed from 0 to {2**32 - 1:,}.")
        with self._store.snapshot():
            ids, taxonomy = self._store.keys(REPORT), self._ratings.taxonomy
            suggester: Suggester = saved(
                self._store,
                f"suggestions {rater!r} {seed}",
                partial(self._learn, rater, seed, progress),
                partial(to_arrays, ids=ids),
                partial(from_arrays, ids=ids, taxonomy=taxonomy, seed=seed),
            )
        return suggester

    def _learn(self, rater: str | None, seed: int, progress: Progress | None) -> Suggester:
        with without_collection():
            raters = list(self._ratings.raters())
            if rater or CONSENSUS in raters or len(raters) == 1:
                events = self._ratings.by_event(self._ratings.choose_rater(rater))
            else:
                events = self._ratings.pooled(raters) if raters else {}
            revisions, ids = self._reports.revisions(), self._store.keys(REPORT)
            ratings = {revisions.get(e, [e])[-1]: r for e, r in events.items() if r.marks}
            rated = self._sample([id_ for id_ in ids if id_ in ratings], MOST_RATED, seed)
            others = [id_ for id_ in ids if id_ not in ratings]
            reports = [*rated, *self._sample(others, MOST_TEXTS - len(rated), seed)]
            taxonomy = self._ratings.taxonomy
        if not any(map(words_to_learn, reports)):
            raise HraError("No report has a text to read. Import some.")
        return Suggester(reports, ratings, taxonomy, seed, progress)

    def _sample(self, ids: Sequence[str], most: int, seed: int) -> list[Report]:
        """Of those with text. The order of import plays no part."""
        shuffled = random.Random(seed).sample(sorted(ids), len(ids))
        reports = filter(words_to_learn, map(self._reports.get, shuffled))
        return list(islice(reports, most))

    def probabilities(
        self, suggester: Suggester, ids: Sequence[str], progress: Progress | None = None
    ) -> dict[str, dict[str, float]]:
        """For each of these reports that has a text, that each factor is adverse."""
        reports = list(filter(words_to_learn, map(self._reports.get, ids)))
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
