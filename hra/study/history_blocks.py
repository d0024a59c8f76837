"""The history and the state of a study, what has moved in it, and the copies merged into it."""

from collections.abc import Iterator, Sequence

from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import (
    amount,
    counted,
    fixed,
    formatted,
    probability,
    relative_change,
    scientific,
)
from hra.store.history import MOST_DOCUMENTS, Action, Difference
from hra.study.kinds import Merge
from hra.study.moved import Figures, Moved
from hra.study.status import StepStatus

_SIGNED = ("HEP", "Joint HEP", "PSA", "Review")


def history_table(actions: Sequence[Action], caption: str = "Actions") -> Table:
    rows = []
    for action in actions:
        text = f"{action.summary} (undone)" if action.undone else action.summary
        if action.reason:
            text += f". Reason: {action.reason}"
        time = action.time[:16].replace("T", "\u00a0")
        rows.append((str(action.number), time, action.author, text))
    return Table(caption, ("No.", "Time (UTC)", "Author", "Action"), rows, labels=4)


def status_table(steps: Sequence[StepStatus], caption: str = "State of the study") -> Table:
    rows = [(step.name, step.state, f"{step.summary}. {step.next}".strip()) for step in steps]
    return Table(caption, ("Step", "State", "Detail"), rows, labels=3)


def difference_table(differences: Sequence[Difference], documents: int) -> Table:
    rows, above = [], ""
    for change in differences:
        document = "" if change.document == above else change.document
        rows.append((document, change.field, change.before or "–", change.after or "–"))
        above = change.document
    caption = "What it changed"
    if documents > MOST_DOCUMENTS:
        caption += f", in the first {MOST_DOCUMENTS} of {documents:,} documents"
    return Table(caption, ("Document", "Field", "Before", "After"), rows, labels=4)


def _figure(kind: str, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "–"
    if "HEP" in kind or kind == "PSA":
        return scientific(value)
    if kind == "Consistency":
        return fixed(value, 4)
    return probability(value) if 0 <= value <= 1 else amount(value)


def figure_table(figures: Figures) -> Table:
    rows = [(kind, name, _figure(kind, value)) for (kind, name), value in figures.items()]
    return Table("Results", ("Kind", "Of", "Value"), rows, labels=2)


def move_texts(move: Moved) -> tuple[str, str, str]:
    """Before, after and the change, with the digits that it takes to tell the two apart."""
    old, new, change = move.before, move.after, ""
    texts = _figure(move.kind, old), _figure(move.kind, new)
    if isinstance(old, float) and isinstance(new, float):
        for digits in range(3, 12):
            if texts[0] == texts[1]:
                texts = formatted(old, f".{digits}e"), formatted(new, f".{digits}e")
        if old > 1e-300 and move.kind != "Consistency":
            change = relative_change(old, new)
    return *texts, change


def _move_table(caption: str, moves: Sequence[Moved]) -> Table:
    header = ("Kind", "Of", "Before", "After", "Change")
    rows = [(move.kind, move.name, *move_texts(move)) for move in moves]
    return Table(caption, header, rows, labels=2)


def _cause_blocks(moves: Sequence[Moved]) -> Iterator[Block]:
    """Those that have the same causes stand together."""
    names: dict[tuple[str, ...], dict[str, None]] = {}
    for move in moves:
        if move.causes:
            names.setdefault(move.causes, {})[move.name] = None
    for causes, moved in names.items():
        yield Paragraph(f"Behind {listing(moved, 6, 200)}: {' '.join(causes)}")


def move_blocks(moves: Sequence[Moved], actions: Sequence[Action]) -> Iterator[Block]:
    signed = [move for move in moves if move.kind in _SIGNED]
    others = [move for move in moves if move.kind not in _SIGNED]
    if signed:
        yield _move_table("What has moved", signed)
        yield from _cause_blocks(signed)
    if others:
        yield _move_table("What else has moved" if signed else "What has moved", others)
    if not signed:
        yield from _cause_blocks(others)
    if not moves:
        yield Paragraph("No result, weight, table or review has moved.")
    if any(move.kind == "Table" for move in moves):
        yield Paragraph("A table stands for its entry that moved most.")
    caption = "By these actions: the last 50" if len(actions) > 50 else "By these actions"
    yield history_table(actions[-50:], caption)


def _brought_in(merge: Merge) -> str:
    parts = [f"{count:,} rated by {rater}" for rater, count in merge.ratings.items()]
    if merge.reports:
        parts.append(counted(merge.reports, "report"))
    if merge.others:
        parts.append(listing(merge.others, 6))
    return "; ".join(parts) or "nothing new"


def merge_blocks(merges: Sequence[Merge]) -> Iterator[Block]:
    rows = []
    for merge in merges:
        authors = listing(dict.fromkeys(action.author for action in merge.actions))
        file, sha256 = merge.source.file, merge.source.sha256
        rows.append((file, sha256[:16], authors, _brought_in(merge), f"{len(merge.actions):,}"))
    header = ("Copy", "SHA-256 begins", "Authors", "Brought in", "Actions")
    yield Table("Copies that were merged", header, rows, labels=4)
    yield from (Note(f"{merge.source.file}: {note}") for merge in merges for note in merge.notes)
