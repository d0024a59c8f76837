"""What a reviewer would list, and what has moved since a sign-off."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, formatted, rounded, scientific
from hra.failures.kinds import Freeze
from hra.study.checks import Check
from hra.study.freezes import Move

_MOST_CAUSES = 6


def recheck_text(check: Check) -> str:
    counts = Counter(figure.by for figure in check.recomputed if figure.peer is not None)
    sentences = ["No probability was worked out again by pgmpy."]
    if count := counts["pgmpy"]:
        sentences = [f"pgmpy has worked out {counted(count, 'result')} again from the same tables."]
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
    again = [
        (
            f.what,
            formatted(f.ours, ".10e"),
            formatted(f.peer, ".10e"),
            formatted(f.difference or 0, ".1e"),
        )
        for f in check.recomputed
        if f.peer is not None and f.by == "pgmpy"
    ]
    if again:
        yield Table("Worked out again", ("Result", "hra", "pgmpy", "Difference"), again)
    for figure in check.recomputed:
        if figure.peer is None:
            yield Paragraph(f"Not worked out again: {figure.what}, as {figure.why_not}.")
    if given := [figure.what for figure in check.recomputed if figure.given]:
        yield Paragraph(
            "These hold a figure that no rule gives, such as a mean over a network's uncertain "
            f"inputs, and that figure was taken as it stands: {'; '.join(given)}."
        )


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
