"""Arcs proposed from a factor analysis."""

from collections.abc import Iterator

from event_reports.proposals import Arc
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.model.spec import NetworkSpec
from hra.ratings.kinds import Verdict
from hra.ratings.structure import Proposal


def arc_text(arc: Arc, verdict: Verdict | None) -> str:
    ends = verdict or arc
    return f"{ends.parent} → {ends.child}"


def evidence_text(arc: Arc, verdict: Verdict | None) -> str:
    text = arc.evidence
    if arc.kind == "link":
        text += "; the direction is a judgment"
    if verdict and verdict.evidence != arc.evidence:
        text += f" (when judged: {verdict.evidence})"
    return text


def verdict_text(verdict: Verdict | None) -> str:
    if verdict is None:
        return "open"
    word = "accepted" if verdict.accepted else "rejected"
    return f"{word}: {verdict.reason}" if verdict.reason else word


def proposal_blocks(proposal: Proposal) -> Iterator[Block]:
    yield Paragraph(
        "A factor is proposed as the common cause of the variables that load on it, "
        "and each variable as a cause of the outcome, sa. "
        "Correlation does not show cause: each arc is the analyst's to accept."
    )
    yield from map(Note, proposal.notes)
    rows = [
        (str(number), arc_text(arc, verdict), evidence_text(arc, verdict), verdict_text(verdict))
        for number, (arc, verdict) in enumerate(proposal.arcs, 1)
    ]
    header = ("No.", "Arc", "Evidence", "Verdict")
    yield Table(f"Arcs proposed from {proposal.source}", header, rows, labels=4)
    for verdict in proposal.lapsed:
        yield Note(f"{verdict.parent} → {verdict.child} was accepted, and is no longer proposed.")


def built_blocks(spec: NetworkSpec) -> Iterator[Block]:
    """What a build has made, and on what grounds."""
    if settings := spec.from_reports:
        yield Paragraph(
            f"The tables of {', '.join(settings.factors)} are learnt from the ratings by "
            f"{settings.rater} once no question is open, allowing for their being of failures only."
        )
    if changing := [name for name, node in spec.nodes.items() if node.transition]:
        yield Paragraph(
            f"Over {spec.slices:,} slices of {spec.slice_minutes:g} minutes these change: "
            f"{', '.join(changing)}."
        )
    rows = [
        ("" if line else name, text)
        for name, node in spec.nodes.items()
        for line, text in enumerate(node.comment.splitlines())
    ]
    yield Table(f"The arcs of {spec.name}", ("Into", "On what grounds"), rows, labels=2)
