"""Agreement among raters, and their consensus."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from event_reports.agreement import RESAMPLES
from event_reports.agreement import Agreement as Agreement
from event_reports.consensus import Disagreement
from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, interval, percent
from hra.ratings.blocks.ratings import grade_text, shortened

_VIEWS = {
    "grade": "Agreement on the grade, where both gave one",
    "adverse": "Agreement on whether the factor was adverse",
    "mentioned": "Agreement on whether the report mentions the factor",
}
_TENTATIVE = 0.667


def agreement_blocks(agreement: Agreement) -> Iterator[Block]:
    yield Paragraph(
        f"{listing(agreement.raters, 30)}: "
        f"{counted(agreement.events, 'event')} rated by two or more. "
        f"Kappa has {agreement.weighting} weights, and Krippendorff's alpha is ordinal."
    )
    yield Paragraph(
        "These are the raters' own ratings, before any consensus. "
        "With more than two raters, kappa pools all pairs. "
        f"Intervals are 95% percentiles of {RESAMPLES:,} resamples of the events "
        f"(seed {agreement.seed}). A dash stands where the ratings or the resamples never vary.",
        method=True,
    )
    yield from map(Note, agreement.notes)
    low: dict[str, None] = {}
    has_grades = any(views["grade"].n for views in agreement.factors.values())
    for view in _VIEWS if has_grades else ["adverse"]:
        rows = []
        for factor, views in agreement.factors.items():
            if not (concord := views[view]).n:
                continue
            row = [factor, f"{concord.n:,}", percent(concord.same, 0)]
            for estimate in (concord.kappa, concord.alpha):
                row += [fixed(estimate.value), interval(estimate.low, estimate.high)]
            rows.append(tuple(row))
            alpha = concord.alpha.value
            if view != "mentioned" and alpha is not None and alpha < _TENTATIVE:
                low[factor] = None
        yield Table(_VIEWS[view], ("Factor", "N", "Same", "Kappa", "95%", "Alpha", "95%"), rows)
    if low:
        yield Note(
            f"Alpha is below {_TENTATIVE} for {listing(low, 60)}. Go over what their levels mean."
        )
    if len(agreement.pairs) > 1:
        pairs = [(*pair, *map(fixed, kappas.values())) for pair, kappas in agreement.pairs.items()]
        header = ("Rater", "With", "Grade", "Adverse", "Mentioned")
        yield Table("Kappa of each pair, over all factors", header, pairs, labels=2)


def values_text(values: Mapping[str, object]) -> str:
    return "; ".join(f"{rater}: {grade_text(value)}" for rater, value in values.items())


def queue_table(waiting: Sequence[Disagreement]) -> Table:
    rows = []
    for dispute in waiting:
        changed = " (changed since decided)" if dispute.decision else ""
        rows.append((dispute.report, dispute.item, values_text(dispute.values) + changed))
    return Table("Open disagreements", ("Event", "Factor", "Ratings"), rows, labels=3)


def decision_table(settled: Sequence[Disagreement]) -> Table:
    rows = []
    for dispute in settled:
        if made := dispute.decision:
            values = (values_text(made.originals), grade_text(made.value))
            rows.append((dispute.report, dispute.item, *values, made.reason, made.by))
    header = ("Event", "Factor", "Original ratings", "Decision", "Reason", "By")
    return Table("Decisions of the consensus meeting", header, rows, labels=6)


def consensus_blocks(
    every: Sequence[Disagreement], panel: Sequence[str], is_convened: bool, whole: bool = False
) -> Iterator[Block]:
    waiting, settled = [d for d in every if d.is_open], [d for d in every if not d.is_open]
    counts = ", ".join(f"{item} {n:,}" for item, n in Counter(d.item for d in every).most_common())
    by_factor = f" By factor: {counts}." if every else ""
    yield Paragraph(
        f"{listing(panel, 30)}: {counted(len(every), 'disagreement')}, "
        f"{len(settled):,} settled and {len(waiting):,} open.{by_factor}"
    )
    yield Paragraph(
        "The consensus takes each decision, and otherwise what all who rated a factor say, "
        "even if that is one rater. An open disagreement counts as not yet rated.",
        method=True,
    )
    if not is_convened:
        yield Note(
            "No consensus is formed yet. The first decision forms it, as does hra team convene."
        )
    for table in (decision_table(settled), queue_table(waiting)):
        if table.rows:
            yield table if whole else shortened(table)
