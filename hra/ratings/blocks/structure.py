"""Arcs proposed from a factor analysis."""

from collections.abc import Iterator

from event_reports.proposals import Arc
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.ratings.kinds import Verdict
from hra.ratings.structure import Proposal


def arc_text(arc: Arc, verdict: Verdict | None) -> str:
    ends = verdict or arc
    return f"{ends.parent} → {ends.child}"


def evidence_text(arc: Arc, verdict: Verdict | None) -> str:
    changed = (
        f" (when judged: {verdict.evidence})"
        if verdict and verdict.evidence != arc.evidence
        else ""
    )
    return arc.evidence + "; the direction is a judgment" * (arc.kind == "link") + changed


def verdict_text(verdict: Verdict | None) -> str:
    if verdict is None:
        return "open"
    return ("accepted" if verdict.accepted else "rejected") + f": {verdict.reason}" * bool(
        verdict.reason
    )


def proposal_blocks(found: Proposal) -> Iterator[Block]:
    yield Paragraph(
        "A factor is proposed as the common cause of the variables that load on it, and each "
        "variable as a cause of the outcome, sa. Correlation does not show cause: each arc is the "
        "analyst's to accept."
    )
    yield from map(Note, found.notes)
    rows = [
        (str(number), arc_text(arc, verdict), evidence_text(arc, verdict), verdict_text(verdict))
        for number, (arc, verdict) in enumerate(found.arcs, 1)
    ]
    header = ("No.", "Arc", "Evidence", "Verdict")
    yield Table(f"Arcs proposed from {found.source}", header, rows, labels=4)
    for each in found.lapsed:
        yield Note(f"{each.parent} → {each.child} was accepted, and is no longer proposed.")
