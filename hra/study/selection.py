"""Narrowing the reports down by all that is known of them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from event_reports.consensus import FAILURE
from event_reports.records import ADVERSE, LEVELS, Grade
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import fold
from hra.base.parameters import Ask
from hra.base.public import public
from hra.ratings.importing.rating_table import to_failure, to_grade
from hra.ratings.marks import spelling
from hra.study.features import Features

STATUSES = ("unrated", "partly rated", "rated", "disputed", "out of scope", "revised")
_WORDS = Ask("Search", 'Only reports with these words or "phrases".', flag="--search")
_STATUS = Ask("Status", f"One of: {', '.join(STATUSES)}.", choose=("", *STATUSES))
_RATINGS = Ask(
    "Ratings",
    "As training=1-2, training=adverse or failure=perception.",
    flag="--rating",
    metavar="FACTOR=GRADES",
    separator=";",
    read=tuple,
)


@public
@dataclass(frozen=True)
class Filter:
    """Every part that is set must hold. A rating is as `training=1-2`, or `failure=perception`.

    Ratings and the status are those of `rater`, or else of anyone.

    >>> study.select(hra.Filter(words="tube rupture"))[0]
    'SYN-001'
    """

    words: Annotated[str, _WORDS] = ""
    since: Annotated[str, Ask("Since", "From this date, as 2020 or 2020-03.")] = ""
    until: Annotated[str, Ask("Until", "Up to this date.")] = ""
    source: Annotated[str, Ask("Source", "From this format or file, as ASRS.")] = ""
    ratings: Annotated[tuple[str, ...], _RATINGS] = ()
    status: Annotated[str, _STATUS] = ""
    rater: Annotated[str | None, Ask("Rater", "Whose ratings and status.", empty="anyone's")] = None

    def __str__(self) -> str:
        """All but the words and the rater."""
        named = {"since": self.since, "until": self.until, "from": self.source}
        parts = [f"{name} {value}" for name, value in named.items() if value]
        return ", ".join(filter(None, [*parts, *self.ratings, self.status]))


def select(study: Features, wanted: Filter) -> list[str]:
    with study.snapshot():
        ids = study.reports.search(wanted.words, wanted.since, wanted.until, wanted.source)
        if not (wanted.ratings or wanted.status):
            return ids
        raters = list(study.ratings.raters())
        if wanted.rater:
            raters = [spelling(wanted.rater, raters)]
        if tests := [_test(text, study.ratings.taxonomy) for text in wanted.ratings]:
            # One rater's ratings must pass all the tests.
            by_rater = ([_having(study, [rater], *test) for test in tests] for rater in raters)
            passing = set[str]().union(*(set.intersection(*by_test) for by_test in by_rater))
            ids = [id_ for id_ in ids if id_ in passing]
        if wanted.status:
            listed, are_wanted = _with_status(study, wanted.status, raters)
            ids = [id_ for id_ in ids if (id_ in listed) == are_wanted]
        return ids


def _having(
    study: Features, raters: list[str], item: str | None, values: Collection[object]
) -> set[str]:
    by_rater = [study.ratings.values(rater, item) for rater in raters]
    for ids in study.reports.revisions().values() if item else ():
        # As in statistics, an event has its latest grade.
        for rated in by_rater:
            latest = next((rated[id_] for id_ in reversed(ids) if rated.get(id_) is not None), None)
            rated.update(dict.fromkeys(ids, latest))
    return {id_ for rated in by_rater for id_, value in rated.items() if value in values}


def _with_status(study: Features, status: str, raters: list[str]) -> tuple[set[str], bool]:
    """The reports that have it, or else those that have not."""
    revisions, size = study.reports.revisions(), len(study.ratings.taxonomy.ids)

    def whole(events: set[str]) -> set[str]:
        return {id_ for event in events for id_ in revisions.get(event, [event])}

    match {fold(known): known for known in STATUSES}.get(fold(status)):
        case "unrated":
            begun = {id_ for rater in raters for id_ in study.ratings.begun(rater)}
            return begun | study.reports.out_of_scope(), False
        case "partly rated":
            return _having(study, raters, None, range(size)), True
        case "rated":
            return _having(study, raters, None, [size]), True
        case "disputed":
            return whole(set(study.ratings.open_disputes())), True
        case "out of scope":
            return study.reports.out_of_scope(), True
        case "revised":
            return whole(set(revisions)), True
    raise HraError(f"There is no status {status}. Choose from: {', '.join(STATUSES)}.")


def _test(text: str, taxonomy: Taxonomy) -> tuple[str, Collection[object]]:
    """The factor or `failure`, and the values that pass."""
    name, _, value = map(str.strip, text.partition("="))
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
