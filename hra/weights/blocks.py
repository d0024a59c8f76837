"""A panel's answers, their weights, and where the experts differ."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from hra.base.errors import HraError
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import fixed, formatted, percent, rounded
from hra.weights.comparisons import Expert
from hra.weights.hierarchy import groups_text
from hra.weights.judgment import Judgment
from hra.weights.panel import Priorities, Weights
from hra.weights.scale import ratio_text

METHOD = (
    "Pairs are compared on Saaty's scale: 1 equally, 3 moderately, 5 strongly, "
    "7 very strongly and 9 extremely more important. Weights are the principal eigenvector, "
    "and in a hierarchy an item's weight is multiplied by its group's. "
    "A panel is combined by a weighted geometric mean, "
    "of its judgments or of its experts' weights. "
    "Consensus is the share of the weight that an expert puts where the panel does, on average. "
    "Weights with a consistency ratio (CR) above 0.10 are used only with a recorded reason."
)
_EXPERTS_AT_ONCE = 4


def _ratio(value: float | None) -> str:
    return rounded(value, ratio_text(value)) if value else "–"


def _weight_table(caption: str, weights: Weights) -> Table:
    columns: list[tuple[str, Priorities | None]] = [("Weight", weights)]
    if len(weights.experts) > 1:
        columns = [("Combined", weights), *weights.experts.items()]
    rows = [
        (item, *(fixed(p.weights[item] if p else None, 4) for _, p in columns))
        for item in weights.weights
    ]
    if not weights.levels:
        rows.append(("λ max", *(fixed(p.lambda_max if p else None, 4) for _, p in columns)))
    title = "Highest CR" if weights.levels else "CR"
    rows.append((title, *(fixed(p.consistency_ratio if p else None) for _, p in columns)))
    if len({*weights.trust.values()}) > 1:
        rows.append(("Counts", "", *(formatted(w, "g") for w in weights.trust.values())))
    header = ("Item", *(name for name, _ in columns))
    return Table(caption, header, rows, at_once=_EXPERTS_AT_ONCE + 1)


def _panel_blocks(weights: Weights) -> Iterator[Block]:
    if weights.consensus is not None:
        ranks = "" if weights.kendall_w is None else f"; Kendall's W {fixed(weights.kendall_w, 2)}"
        yield Paragraph(f"Consensus {percent(weights.consensus, 0)}{ranks}.")
    if weights.otherwise:
        other = "weights" if weights.aggregate == "judgments" else "judgments"
        yield Table(
            "Both ways to combine the experts",
            ("Item", f"Their {weights.aggregate} (used)", f"Their {other}"),
            [(i, fixed(w, 4), fixed(weights.otherwise[i], 4)) for i, w in weights.weights.items()],
        )
    if weights.differences:
        yield Table(
            "Where an expert is three times or more from the others, on A over B",
            ("Expert", "A", "B", "Says", "The others"),
            [(d.expert, d.a, d.b, _ratio(d.own), _ratio(d.others)) for d in weights.differences],
            labels=3,
        )


def weight_blocks(weights: Weights, brief: bool = False) -> Iterator[Block]:
    is_panel = len(weights.experts) > 1
    how = f", with the experts' {weights.aggregate} combined" if is_panel else ""
    yield _weight_table(f"Weights and consistency{how}", weights)
    for group, level in weights.levels.items():
        if len(level.weights) > 1:
            yield _weight_table(f"Within {group}" if group else "At the top level", level)
    yield from map(Note, weights.notes)
    if is_panel and not brief:
        yield from _panel_blocks(weights)


def judgment_blocks(judgment: Judgment, brief: bool = False) -> Iterator[Block]:
    """A `brief` one leaves out what does not enter the weights."""
    panel = judgment.panel
    if any(answers.synthetic for answers in panel):
        yield Paragraph("These judgments are synthetic and model-labelled.")
    if judgment.groups:
        yield Paragraph(f"Groups. {groups_text(judgment.groups)}.")
    try:
        weights = judgment.weights()
    except HraError as error:
        yield Note(f"No weights yet. {error}")
    else:
        yield from weight_blocks(weights, brief)
        if judgment.reason:
            yield Note(f"Used despite its inconsistency, for this reason: {judgment.reason}")
    if not panel:
        return
    pairs = [pair for members in judgment.levels.values() for pair in combinations(members, 2)]
    header = judgment.experts
    cells = [[_ratio(answers.value(a, b)) for a, b in pairs] for answers in panel]
    if len(panel) > 1 and judgment.setup.aggregate == "judgments":
        header.append("Mean")
        cells.append([fixed(judgment.combined(a, b), 4) for a, b in pairs])
    rows = [(*pair, *row) for pair, *row in zip(pairs, *cells, strict=True)]
    caption = "How many times A matters more than B"
    yield Table(caption, ("A", "B", *header), rows, labels=2, at_once=_EXPERTS_AT_ONCE + 1)
    asked = set(map(frozenset, pairs))
    if idle := sum(frozenset((p.a, p.b)) not in asked for answers in panel for p in answers.pairs):
        yield Note(f"{idle} answer(s) are to pairs that are no longer asked, and do not count.")
    comments = [(c.expert, p.a, p.b, p.comment) for c in panel for p in c.pairs if p.comment]
    comments += [(answers.expert, *remark) for answers in panel for remark in answers.remarks]
    if comments and not brief:
        yield Table("The experts' comments", ("Expert", "A", "B", "Comment"), comments, labels=4)
    if files := [
        f"{s.file} (SHA-256 {s.sha256[:16]}…{s.read_with})" for c in panel if (s := c.source)
    ]:
        yield Paragraph(f"Imported from {', '.join(files)}.", method=True)


def expert_blocks(experts: Mapping[str, Expert]) -> Iterator[Block]:
    if experts:
        rows = [(name, e.reason, formatted(e.weight, "g")) for name, e in experts.items()]
        yield Table("Experts whose weight is not 1", ("Expert", "Why", "Weight"), rows, labels=2)
