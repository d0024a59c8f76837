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


def agreement_blocks(found: Agreement) -> Iterator[Block]:
    yield Paragraph(
        f"{listing(found.raters, 30)}: {counted(found.events, 'event')} rated by two or more. "
        f"Kappa has {found.weighting} weights, and Krippendorff's alpha is ordinal."
    )
    yield Paragraph(
        "These are the raters' own ratings, before any consensus. With more than two raters, kappa "
        f"pools all pairs. Intervals are 95% percentiles of {RESAMPLES:,} resamples of the events "
        f"(seed {found.seed}). A dash stands where the ratings or the resamples never vary.",
        method=True,
    )
    yield from map(Note, found.notes)
    low: dict[str, None] = {}
    has_grades = any(views["grade"].n for views in found.factors.values())
    for view in _VIEWS if has_grades else ["adverse"]:
        every = {factor: views[view] for factor, views in found.factors.items() if views[view].n}
        rows = [
            (
                factor,
                f"{each.n:,}",
                percent(each.same, 0),
                *(
                    t
                    for e in (each.kappa, each.alpha)
                    for t in (fixed(e.value), interval(e.low, e.high))
                ),
            )
            for factor, each in every.items()
        ]
        yield Table(_VIEWS[view], ("Factor", "N", "Same", "Kappa", "95%", "Alpha", "95%"), rows)
        alphas = {factor: each.alpha.value for factor, each in every.items() if view != "mentioned"}
        low.update(dict.fromkeys(f for f, a in alphas.items() if a is not None and a < _TENTATIVE))
    if low:
        yield Note(
            f"Alpha is below {_TENTATIVE} for {listing(low, 60)}. Go over what their levels mean."
        )
    if len(found.pairs) > 1:
        pairs = [(a, b, *map(fixed, own.values())) for (a, b), own in found.pairs.items()]
        header = ("Rater", "With", "Grade", "Adverse", "Mentioned")
        yield Table("Kappa of each pair, over all factors", header, pairs, labels=2)


def said(values: Mapping[str, object]) -> str:
    return "; ".join(f"{rater}: {grade_text(value)}" for rater, value in values.items())


def queue_table(waiting: Sequence[Disagreement]) -> Table:
    rows = [
        (
            each.report,
            each.item,
            said(each.values) + " (changed since decided)" * bool(each.decision),
        )
        for each in waiting
    ]
    return Table("Open disagreements", ("Event", "Factor", "Ratings"), rows, labels=3)


def decision_table(settled: Sequence[Disagreement]) -> Table:
    rows = [
        (each.report, each.item, said(made.originals), grade_text(made.value), made.reason, made.by)
        for each in settled
        if (made := each.decision)
    ]
    header = ("Event", "Factor", "Original ratings", "Decision", "Reason", "By")
    return Table("Decisions of the consensus meeting", header, rows, labels=6)


def consensus_blocks(
    every: Sequence[Disagreement], panel: Sequence[str], is_convened: bool, whole: bool = False
) -> Iterator[Block]:
    waiting, settled = ([each for each in every if each.is_open == side] for side in (True, False))
    by_item = ", ".join(f"{item} {n:,}" for item, n in Counter(d.item for d in every).most_common())
    yield Paragraph(
        f"{listing(panel, 30)}: {counted(len(every), 'disagreement')}, {len(settled):,} settled "
        f"and "
        f"{len(waiting):,} open.{f' By factor: {by_item}.' * bool(every)}"
    )
    yield Paragraph(
        "The consensus takes each decision, and otherwise what all who rated a factor say, even "
        "if that is one rater. An open disagreement counts as not yet rated.",
        method=True,
    )
    if not is_convened:
        yield Note(
            "No consensus is formed yet. The first decision forms it, as does hra team convene."
        )
    for table in (decision_table(settled), queue_table(waiting)):
        if table.rows:
            yield table if whole else shortened(table)
