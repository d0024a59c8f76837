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
        return self.decision is None or self.decision.originals != self.values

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


def disagreements(
    report: str, ratings: Sequence[Rating], items: Sequence[str], decisions: Mapping[str, Decision]
) -> Iterator[Disagreement]:
    """Of one event, settled ones too. Raters who have come to agree need no decision."""
    for item in items if len(ratings) > 1 or decisions else ():
        values, decision = values_of(ratings, item), decisions.get(item)
        common = agreed(values.values())
        holds = decision is not None and decision.originals == values
        if values and (common is None or holds):
            quotes = {r.rater: m.quote for r in ratings if (m := r.marks.get(item)) and m.quote}
            yield Disagreement(report, item, values, quotes, decision)


def consensus_of(
    report: str,
    ratings: Sequence[Rating],
    factors: Sequence[str],
    decisions: Mapping[str, Decision],
    given: Rating | None = None,
) -> Rating:
    """What was decided, or else what all who rated it say. An open disagreement stays unrated.

    `given` is a consensus that was reached elsewhere, and stands where nothing is decided here.
    """
    marks: dict[str, Mark] = {}
    failure = None
    disputed = {d.item: d for d in disagreements(report, ratings, list(decisions), decisions)}
    for item in (*factors, FAILURE):
        speakers = [given] if given and values_of([given], item) else ratings
        if (dispute := disputed.get(item)) and dispute.decision:
            if dispute.is_open:
                continue
            value: Value | None = dispute.decision.value
            if item != FAILURE:
                marks[item] = Mark(grade=cast(Grade, value), quote=dispute.decision.quote)
        elif item == FAILURE:
            value = agreed(values_of(speakers, item).values())
        elif mark := _common([rating.marks[item] for rating in speakers if item in rating.marks]):
            marks[item] = mark
        if item == FAILURE:
            failure = next((tag for tag in FAILURES if tag == value), None)
    synthetic = any(rating.synthetic for rating in ratings)
    return Rating(rater=CONSENSUS, report=report, marks=marks, failure=failure, synthetic=synthetic)


def _common(marks: Sequence[Mark]) -> Mark | None:
    """With the first quotation and the first suggestion that any of them has."""
    if (grade := agreed([mark.grade for mark in marks])) is None:
        return None
    quote, suggested = "", None
    for mark in reversed(marks):
        quote = mark.quote or quote
        suggested = suggested if mark.suggested is None else mark.suggested
    if (marks[0].grade, marks[0].quote, marks[0].suggested) == (grade, quote, suggested):
        return marks[0]
    return Mark(grade=cast(Grade, grade), quote=quote, suggested=suggested)
