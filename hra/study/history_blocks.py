from collections.abc import Iterator, Sequence

from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import amount, fixed, formatted, probability, scientific
from hra.store.store import Action
from hra.study.changes import MOST_DOCUMENTS, Difference, Figures, Moved
from hra.study.status import Step


def history_table(actions: Sequence[Action], caption: str = "Actions") -> Table:
    rows = [
        (
            str(action.number),
            action.time[:16].replace("T", "\u00a0"),
            action.author,
            action.summary
            + " (undone)" * action.undone
            + (f". Reason: {action.reason}" if action.reason else ""),
        )
        for action in actions
    ]
    return Table(caption, ("No.", "Time (UTC)", "Author", "Action"), rows, labels=4)


def status_table(steps: Sequence[Step], caption: str = "State of the study") -> Table:
    rows = [(step.name, step.state, f"{step.summary}. {step.next}".strip()) for step in steps]
    return Table(caption, ("Step", "State", "Detail"), rows, labels=3)


def difference_table(differences: Sequence[Difference], documents: int) -> Table:
    names = [each.document for each in differences]
    rows = [
        (
            each.document * (not row or names[row - 1] != each.document),
            each.field,
            each.before or "–",
            each.after or "–",
        )
        for row, each in enumerate(differences)
    ]
    cut = f", in the first {MOST_DOCUMENTS} of {documents:,} documents" * (
        documents > MOST_DOCUMENTS
    )
    return Table(f"What it changed{cut}", ("Document", "Field", "Before", "After"), rows, labels=4)


def _figure(kind: str, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "–"
    if "HEP" in kind or kind == "PSA":
        return scientific(value)
    return (
        fixed(value, 4)
        if kind == "Consistency"
        else probability(value)
        if 0 <= value <= 1
        else amount(value)
    )


def figure_table(figures: Figures) -> Table:
    rows = [(kind, name, _figure(kind, value)) for (kind, name), value in figures.items()]
    return Table("Results", ("Kind", "Of", "Value"), rows, labels=2)


def move_blocks(moves: Sequence[Moved], actions: Sequence[Action]) -> Iterator[Block]:
    def ratio(each: Moved) -> str:
        old, new = each.before, each.after
        return (
            fixed(new / old)
            if isinstance(old, float) and isinstance(new, float) and old > 1e-300
            else ""
        )

    def both(each: Moved) -> list[str]:
        """With the digits that it takes to tell them apart."""
        values = (each.before, each.after)
        texts = [_figure(each.kind, value) for value in values]
        for digits in range(3, 12):
            if texts[0] == texts[1]:
                texts = [
                    formatted(v, f".{digits}e") if isinstance(v, float) else "" for v in values
                ]
        return texts

    rows = [(m.kind, m.name, *both(m), ratio(m)) for m in moves]
    if rows:
        yield Table("What has moved", ("Kind", "Of", "Before", "After", "Ratio"), rows, labels=2)
    else:
        yield Paragraph("No result, weight, table or review has moved.")
    for cause in dict.fromkeys(each.cause for each in moves if each.cause):
        names = "; ".join(each.name for each in moves if each.cause == cause)
        yield Paragraph(f"A correction of the rules has moved {names}. {cause}")
    if any(each.kind == "Table" for each in moves):
        yield Paragraph("A table stands for its entry that moved most.")
    yield history_table(actions[-50:], "By these actions" + ": the last 50" * (len(actions) > 50))
