"""Where raters differ, and the rating that stands once they have settled it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from event_reports.records import ADVERSE, FAILURES, LEVELS, Failure, Grade, Mark, Rating, Record
from event_reports.shown import Shown

CONSENSUS = "consensus"
# Stands beside the factors for the tag that says where awareness failed.
FAILURE = "failure"

Value = Grade | Failure
_SEVERITY: dict[Value, float] = {1: 1, ADVERSE: 1.5, 2: 2, 3: 3, 0: 3, 4: 4, 5: 5}
# A value that says less than these does not contradict them.
_VAGUE: dict[Value, tuple[Value, ...]] = {ADVERSE: (1, 2), "unspecified": LEVELS}


class Decision(Shown, Record):
    """It holds for as long as the raters' values are `originals`."""

    value: Value
    reason: str
    originals: dict[str, Value]
    by: str
    quote: str = ""


@dataclass(frozen=True)
class Disagreement(Shown):
    """`item` is a factor, or `failure`. A decision is outdated if a rater has changed since."""

    report: str
    item: str
    values: dict[str, Value]
    quotes: dict[str, str]
    decision: Decision | None

    @property
    def is_open(self) -> bool:
        return is_open(self.values, self.decision)

    @property
    def gap(self) -> tuple[bool, float]:
        """Whether they differ on its being adverse, and by how many grades."""
        severities = [_SEVERITY.get(value, 3) for value in self.values.values()]
        return min(severities) <= 2 < max(severities), max(severities) - min(severities)

    def to_dict(self) -> dict[str, object]:
        decision = self.decision and self.decision.model_dump()
        return vars(self) | {"decision": decision, "open": self.is_open}


def values_of(ratings: Iterable[Rating], item: str) -> dict[str, Value]:
    if item == FAILURE:
        return {r.rater: r.failure for r in ratings if r.failure}
    return {r.rater: r.marks[item].grade for r in ratings if item in r.marks}


def agreed(values: Iterable[Value]) -> Value | None:
    distinct = set(values)
    if len(distinct) < 2:
        return next(iter(distinct), None)
    for vague, exact in _VAGUE.items():
        if distinct & set(exact):
            distinct.discard(vague)
    return distinct.pop() if len(distinct) == 1 else None


def _holds(decision: Decision | None, values: Mapping[str, Value]) -> bool:
    return bool(values) and decision is not None and decision.originals == values


def is_open(values: Mapping[str, Value], decision: Decision | None) -> bool:
    """Of one item, with the raters' values. Raters who have come to agree need no decision."""
    return bool(values) and agreed(values.values()) is None and not _holds(decision, values)


def value_of_record(
    values: Mapping[str, Value], decision: Decision | None, given: Value | None
) -> Value | None:
    """What was decided, or else what all who rated it say. An open disagreement stays unrated.

    `given` is a consensus that was reached elsewhere, and stands where nothing is decided here.
    """
    if decision and _holds(decision, values):
        return decision.value
    if decision and is_open(values, decision):
        return None
    return agreed(values.values()) if given is None else given


def disagreements(
    report: str, ratings: Sequence[Rating], items: Sequence[str], decisions: Mapping[str, Decision]
) -> Iterator[Disagreement]:
    """Of one event, settled ones too."""
    for item in items if len(ratings) > 1 or decisions else ():
        values, decision = values_of(ratings, item), decisions.get(item)
        if is_open(values, decision) or _holds(decision, values):
            quotes = {r.rater: m.quote for r in ratings if (m := r.marks.get(item)) and m.quote}
            yield Disagreement(report, item, values, quotes, decision)


def consensus_of(
    report: str,
    ratings: Sequence[Rating],
    factors: Sequence[str],
    decisions: Mapping[str, Decision],
    given: Rating | None = None,
) -> Rating:
    """Each item's `value_of_record`, with the quotation that goes with it."""
    marks: dict[str, Mark] = {}
    failure = None
    for item in (*factors, FAILURE):
        values, decision = values_of(ratings, item), decisions.get(item)
        stated = values_of([given], item).get(given.rater) if given else None
        if (value := value_of_record(values, decision, stated)) is None:
            continue
        if item == FAILURE:
            failure = next((tag for tag in FAILURES if tag == value), None)
        elif decision and _holds(decision, values):
            marks[item] = Mark(grade=cast(Grade, value), quote=decision.quote)
        else:
            speakers = [given] if given and stated is not None else ratings
            marks[item] = _common([r.marks[item] for r in speakers if item in r.marks], value)
    synthetic = any(rating.synthetic for rating in ratings)
    return Rating(rater=CONSENSUS, report=report, marks=marks, failure=failure, synthetic=synthetic)


def _common(marks: Sequence[Mark], grade: Value) -> Mark:
    """With the first quotation and the first suggestion that any of them has."""
    quote, suggested = "", None
    for mark in reversed(marks):
        quote = mark.quote or quote
        suggested = suggested if mark.suggested is None else mark.suggested
    if (marks[0].grade, marks[0].quote, marks[0].suggested) == (grade, quote, suggested):
        return marks[0]
    return Mark(grade=cast(Grade, grade), quote=quote, suggested=suggested)
