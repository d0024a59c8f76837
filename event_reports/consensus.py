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
    items = (*factors, FAILURE)
    disputed = {d.item: d for d in disagreements(report, ratings, items, decisions)}
    marks: dict[str, Mark] = {}
    failure = None
    for item in items:
        value, quote, suggested = None, "", None
        if (dispute := disputed.get(item)) and dispute.decision:
            if not dispute.is_open:
                value, quote = dispute.decision.value, dispute.decision.quote
        else:
            speakers = [given] if given and values_of([given], item) else ratings
            value = agreed(values_of(speakers, item).values())
            agreeing = [rating.marks[item] for rating in speakers if item in rating.marks]
            quote = next((mark.quote for mark in agreeing if mark.quote), "")
            suggested = next((m.suggested for m in agreeing if m.suggested is not None), None)
        if item == FAILURE:
            failure = next((tag for tag in FAILURES if tag == value), None)
        elif value is not None:
            marks[item] = Mark(grade=cast(Grade, value), quote=quote, suggested=suggested)
    synthetic = any(rating.synthetic for rating in ratings)
    return Rating(rater=CONSENSUS, report=report, marks=marks, failure=failure, synthetic=synthetic)
