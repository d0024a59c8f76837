"""What a reviewer would list, and what has moved since a sign-off."""

from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, formatted, rounded, scientific
from hra.failures.kinds import Freeze
from hra.study.checks import Check
from hra.study.freezes import Move

_MOST_CAUSES = 6


def recheck_text(check: Check) -> str:
    if (largest := check.largest_difference) is None:
        return "No probability was worked out again by pgmpy."
    count = sum(each.peer is not None for each in check.recomputed)
    return (
        f"pgmpy has worked out {counted(count, 'result')} again from the same tables. The largest "
        f"difference is {largest:.1e}."
    )


def check_blocks(check: Check) -> Iterator[Block]:
    if check.findings:
        rows = [(each.kind, each.where, each.text) for each in check.findings]
        yield Table("What a reviewer should look at", ("Kind", "Where", "Finding"), rows, labels=3)
    else:
        yield Paragraph("The checks find nothing that a reviewer should look at.")
    yield Paragraph(recheck_text(check))
    again = [
        (
            e.what,
            formatted(e.ours, ".10e"),
            formatted(e.peer, ".10e"),
            formatted(e.difference or 0, ".1e"),
        )
        for e in check.recomputed
        if e.peer is not None
    ]
    if again:
        yield Table("Worked out again", ("Result", "hra", "pgmpy", "Difference"), again)
    for each in (each for each in check.recomputed if each.peer is None):
        yield Paragraph(f"Not worked out again: {each.what}, as {each.why_not}.")


def freeze_table(freezes: Mapping[str, Freeze]) -> Table:
    rows = [
        (name, e.time[:10], e.preparer, e.checker or "–", e.approver or "–")
        for name, e in freezes.items()
    ]
    return Table(
        "Frozen revisions",
        ("Name", "Date", "Prepared by", "Checked by", "Approved by"),
        rows,
        labels=5,
    )


def signed_move_blocks(name: str, moves: Sequence[Move]) -> Iterator[Block]:
    if not moves:
        yield Paragraph(f"No HEP has moved since {name}.")
        return
    rows, last = list[tuple[str, ...]](), ""
    for move in moves:
        causes = [
            f"{a.summary} (action {a.number}, {a.author})" + f": {a.reason}" * bool(a.reason)
            for a in move.actions[-_MOST_CAUSES:]
        ]
        earlier = [f"{len(move.actions) - _MOST_CAUSES} earlier actions"] * (
            len(move.actions) > _MOST_CAUSES
        )
        why = "\n".join([*move.corrections, *earlier, *causes])
        change = "–"
        if move.before and move.after is not None:
            change = rounded(rise := move.after / move.before - 1, f"{100 * rise:+,.4g}%")
        same = bool(rows) and why == last
        figures, last = map(scientific, (move.before, move.after)), why
        rows.append((move.event, "As above." if same else why, *figures, change))
    yield Table(
        f"HEPs that have moved since {name}",
        ("Event", "Why", "Then", "Now", "Change"),
        rows,
        labels=2,
    )
