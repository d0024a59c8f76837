"""Suggestions, and how good they are."""

from collections.abc import Iterator, Mapping

from event_reports.suggestions import Suggester, Suggestion
from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed

_USEFUL_AUC = 0.6


def quality_blocks(suggester: "Suggester") -> Iterator[Block]:
    count, every = len(suggester.learnt_from), suggester.quality
    yield Paragraph(
        f"Suggestions start from a lexicon, and have learnt from {counted(count, 'rated report')}. "
        "None is a rating until a person accepts it."
    )
    rows = [
        (
            factor,
            f"{q.rated:,}",
            f"{q.adverse:,}",
            *map(fixed, (q.auc, q.lexicon_auc, q.brier, q.constant_brier)),
        )
        for factor, q in every.items()
    ]
    header = ("Factor", "Rated", "Adverse", "AUC", "Lexicon alone", "Brier", "Constant's")
    yield Table(f"Quality in five-fold cross-validation (seed {suggester.seed})", header, rows)
    yield Paragraph(
        "An AUC of 0.5 is chance, and 1 is perfect. The Brier score is the mean squared error of "
        "the probability, and should be below that of a constant.",
        method=True,
    )
    if untested := [factor for factor, each in every.items() if each.auc is None]:
        yield Note(
            f"Too few ratings test {listing(untested, 60)}. Their probabilities come mostly from "
            "the lexicon, and are not calibrated."
        )
    if weak := [f for f, each in every.items() if each.auc is not None and each.auc < _USEFUL_AUC]:
        yield Note(f"The suggestions for {listing(weak, 60)} are little better than chance.")


def suggestion_table(report: str, found: "Mapping[str, Suggestion]") -> Table:
    ranked = sorted(found.items(), key=lambda item: -item[1].probability)
    rows = [(f, fixed(each.probability, 2), "\n".join(each.sentences)) for f, each in ranked]
    return Table(f"Suggestions for {report}", ("Factor", "P(adverse)", "Sentences"), rows, labels=3)


def likeliest_table(found: Mapping[str, Mapping[str, float]], most: int) -> Table:
    rows = [
        (id_, ", ".join(f"{f} {own[f]:.2f}" for f in sorted(own, key=lambda f: -own[f])[:3]))
        for id_, own in list(found.items())[:most]
    ]
    caption = f"The likeliest adverse factors ({len(rows):,} of {counted(len(found), 'report')})"
    return Table(caption, ("Report", "P(adverse)"), rows, labels=2)
