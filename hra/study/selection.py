"""Narrowing the reports down by all that is known of them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from event_reports.consensus import FAILURE
from event_reports.records import ADVERSE, LEVELS, Grade
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import fold
from hra.ratings.importing.rating_table import to_failure, to_grade
from hra.ratings.marks import spelling

if TYPE_CHECKING:
    from hra.study.study import Study

STATUSES = ("unrated", "partly rated", "rated", "disputed", "out of scope", "revised")


@dataclass(frozen=True)
class Filter:
    """Every part that is set must hold. A rating is as `training=1-2`, or `failure=perception`.

    Ratings and the status are those of `rater`, or else of anyone.
    """

    words: str = ""
    since: str = ""
    until: str = ""
    source: str = ""
    ratings: tuple[str, ...] = ()
    status: str = ""
    rater: str | None = None

    def __str__(self) -> str:
        """All but the words and the rater."""
        named = {"since": self.since, "until": self.until, "from": self.source}
        parts = [f"{name} {value}" for name, value in named.items() if value]
        return ", ".join(filter(None, [*parts, *self.ratings, self.status]))


def select(study: "Study", wanted: Filter) -> list[str]:
    with study.snapshot():
        ids = study.reports.search(wanted.words, wanted.since, wanted.until, wanted.source)
        if not (wanted.ratings or wanted.status):
            return ids
        raters = list(study.ratings.raters())
        if wanted.rater:
            raters = [spelling(wanted.rater, raters)]
        if tests := [_test(text, study.ratings.taxonomy) for text in wanted.ratings]:
            by_each = ([_having(study, [rater], *test) for test in tests] for rater in raters)
            found = set[str]().union(*(set.intersection(*own) for own in by_each))
            ids = [id_ for id_ in ids if id_ in found]
        if wanted.status:
            found, keep = _with_status(study, wanted.status, raters)
            ids = [id_ for id_ in ids if (id_ in found) == keep]
        return ids


def _having(
    study: "Study", raters: list[str], item: str | None, values: Collection[object]
) -> set[str]:
    every = [study.ratings.values(rater, item) for rater in raters]
    for ids in study.reports.revisions().values() if item else ():
        # As in statistics, an event has its latest grade.
        for own in every:
            latest = next((own[id_] for id_ in reversed(ids) if own.get(id_) is not None), None)
            own.update(dict.fromkeys(ids, latest))
    return {id_ for own in every for id_, value in own.items() if value in values}


def _with_status(study: "Study", status: str, raters: list[str]) -> tuple[set[str], bool]:
    """The reports that have it, or else those that have not."""
    revisions, size = study.reports.revisions(), len(study.ratings.taxonomy.ids)

    def whole(events: set[str]) -> set[str]:
        return {id_ for event in events for id_ in revisions.get(event, [event])}

    match next((each for each in STATUSES if fold(each) == fold(status)), None):
        case "unrated":
            begun = {id_ for each in raters for id_ in study.ratings.begun(each)}
            return begun | study.reports.out_of_scope(), False
        case "partly rated":
            return _having(study, raters, None, range(size)), True
        case "rated":
            return _having(study, raters, None, [size]), True
        case "disputed":
            return whole({each.report for each in study.team.disagreements() if each.is_open}), True
        case "out of scope":
            return study.reports.out_of_scope(), True
        case "revised":
            return whole(set(revisions)), True
    raise HraError(f"There is no status {status}. Choose from: {', '.join(STATUSES)}.")


def _test(text: str, taxonomy: Taxonomy) -> tuple[str, Collection[object]]:
    """The factor or `failure`, and the values that pass."""
    name, _, value = (each.strip() for each in text.partition("="))
    if fold(name) == FAILURE:
        return FAILURE, [to_failure(value)] if value else [*LEVELS, "unspecified"]
    factor = taxonomy.require(name).id
    grades: set[Grade] = set()
    for part in re.split(r"\s*[,|]\s*", value or ADVERSE):
        if ends := re.fullmatch(r"([0-5])\s*[-–]\s*([0-5])", part):
            low, high = sorted(map(int, ends.groups()))
            grades.update(map(to_grade, range(low, high + 1)))
        else:
            grades.add(to_grade(part))
    if ADVERSE in grades or {1, 2} <= grades:
        grades.update((1, 2, ADVERSE))
    return factor, grades
