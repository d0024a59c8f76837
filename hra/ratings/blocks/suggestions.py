"""Suggestions, and how good they are."""

from collections.abc import Iterator, Mapping

from event_reports.suggestions import Suggester, Suggestion
from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed

_USEFUL_AUC = 0.6


def quality_blocks(suggester: "Suggester") -> Iterator[Block]:
    count, quality = len(suggester.learnt_from), suggester.quality
    yield Paragraph(
        f"Suggestions start from a lexicon, and have learnt from {counted(count, 'rated report')}. "
        "None is a rating until a person accepts it."
    )
    rows = []
    for factor, q in quality.items():
        scores = map(fixed, (q.auc, q.lexicon_auc, q.brier, q.constant_brier))
        rows.append((factor, f"{q.rated:,}", f"{q.adverse:,}", *scores))
    header = ("Factor", "Rated", "Adverse", "AUC", "Lexicon alone", "Brier", "Constant's")
    yield Table(f"Quality in five-fold cross-validation (seed {suggester.seed})", header, rows)
    yield Paragraph(
        "An AUC of 0.5 is chance, and 1 is perfect. "
        "The Brier score is the mean squared error of the probability, "
        "and should be below that of a constant.",
        method=True,
    )
    if untested := [factor for factor, q in quality.items() if q.auc is None]:
        yield Note(
            f"Too few ratings test {listing(untested, 60)}. "
            "Their probabilities come mostly from the lexicon, and are not calibrated."
        )
    if weak := [f for f, q in quality.items() if q.auc is not None and q.auc < _USEFUL_AUC]:
        yield Note(f"The suggestions for {listing(weak, 60)} are little better than chance.")


def suggestion_table(report: str, suggestions: Mapping[str, Suggestion]) -> Table:
    ranked = sorted(suggestions.items(), key=lambda item: -item[1].probability)
    rows = [(factor, fixed(s.probability, 2), "\n".join(s.sentences)) for factor, s in ranked]
    return Table(f"Suggestions for {report}", ("Factor", "P(adverse)", "Sentences"), rows, labels=3)


def likeliest_table(by_report: Mapping[str, Mapping[str, float]], most: int) -> Table:
    rows = []
    for id_, chances in list(by_report.items())[:most]:
        likeliest = sorted(chances, key=lambda factor: -chances[factor])[:3]
        rows.append((id_, ", ".join(f"{factor} {chances[factor]:.2f}" for factor in likeliest)))
    shown = f"{len(rows):,} of {counted(len(by_report), 'report')}"
    caption = f"The likeliest adverse factors ({shown})"
    return Table(caption, ("Report", "P(adverse)"), rows, labels=2)
