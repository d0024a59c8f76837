"""What a reviewer would list, and what has moved since a sign-off."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, formatted, relative_change, scientific
from hra.failures.kinds import Freeze
from hra.study.checks import Check
from hra.study.freezes import Move

_MOST_CAUSES = 6


def recheck_text(check: Check) -> str:
    counts = Counter(figure.by for figure in check.recomputed if figure.peer is not None)
    sentences = []
    if count := counts["pgmpy"]:
        sentences = [f"pgmpy has worked out {counted(count, 'result')} again from the same tables."]
    elif not counts or any(figure.by == "pgmpy" for figure in check.recomputed):
        sentences = ["No probability was worked out again by pgmpy."]
    if count := counts["its derivation"]:
        heps = counted(count, "single or joint HEP was", "single and joint HEPs were")
        sentences.append(f"{heps} worked out again from the leaves of the derivation.")
    if check.largest_difference is not None:
        sentences.append(f"The largest difference is {check.largest_difference:.1e}.")
    return " ".join(sentences)


def check_blocks(check: Check) -> Iterator[Block]:
    if check.findings:
        rows = [(finding.kind, finding.where, finding.text) for finding in check.findings]
        yield Table("What a reviewer should look at", ("Kind", "Where", "Finding"), rows, labels=3)
    else:
        yield Paragraph("The checks find nothing that a reviewer should look at.")
    yield Paragraph(recheck_text(check))
    again = []
    for figure in check.recomputed:
        if figure.peer is not None and figure.by == "pgmpy":
            both = formatted(figure.ours, ".10e"), formatted(figure.peer, ".10e")
            again.append((figure.what, *both, formatted(figure.difference or 0, ".1e")))
    if again:
        yield Table("Worked out again", ("Result", "hra", "pgmpy", "Difference"), again)
    for figure in check.recomputed:
        if figure.peer is None:
            yield Paragraph(f"Not worked out again: {figure.what}, as {figure.why_not}.")
    if given := [figure.what for figure in check.recomputed if figure.given]:
        yield Paragraph(
            "These hold a figure that no rule gives, such as a mean over a network's uncertain "
            f"inputs, and that figure was taken as it stands ({'; '.join(given)})."
        )


def freeze_table(freezes: Mapping[str, Freeze]) -> Table:
    rows = [
        (name, freeze.time[:10], freeze.preparer, freeze.checker or "–", freeze.approver or "–")
        for name, freeze in freezes.items()
    ]
    header = ("Name", "Date", "Prepared by", "Checked by", "Approved by")
    return Table("Frozen revisions", header, rows, labels=5)


def _causes(move: Move) -> Iterator[str]:
    yield from move.corrections
    if earlier := len(move.actions[:-_MOST_CAUSES]):
        yield f"{earlier} earlier actions"
    for action in move.actions[-_MOST_CAUSES:]:
        cause = f"{action.summary} (action {action.number}, {action.author})"
        yield f"{cause}: {action.reason}" if action.reason else cause


def signed_move_blocks(name: str, moves: Sequence[Move]) -> Iterator[Block]:
    if not moves:
        yield Paragraph(f"No HEP has moved since {name}.")
        return
    rows, above = [], None
    for move in moves:
        why, change = "\n".join(_causes(move)), "–"
        if move.before and move.after is not None:
            change = relative_change(move.before, move.after)
        figures = scientific(move.before), scientific(move.after)
        rows.append((move.title, "As above." if why == above else why, *figures, change))
        above = why
    header = ("Event", "Why", "Then", "Now", "Change")
    yield Table(f"HEPs that have moved since {name}", header, rows, labels=2)
