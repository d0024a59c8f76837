"""The cut sets of some events, the sequences' results, and their initiating events."""

from collections.abc import Iterator, Mapping, Sequence

from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, formatted, scientific
from hra.psa.dependence_blocks import MOST_RANKED, first_of, share_text, timeline_blocks
from hra.psa.listing import Occurrences, SequenceResult
from hra.psa.quantified import TreeInitiator

_MOST_SUMMED = 8


def occurrence_blocks(found: Occurrences, has_timelines: bool = True) -> Iterator[Block]:
    def share(value: float) -> str:
        return share_text(value / found.total) if found.total else "–"

    def summed(what: str, sums: Mapping[str, float]) -> Iterator[Block]:
        rows = [
            (f"{name} {found.descriptions.get(name, '')}".strip(), scientific(value), share(value))
            for name, value in list(sums.items())[:_MOST_SUMMED]
        ]
        if rows:
            caption = f"By {what}{first_of(len(sums), _MOST_SUMMED)}"
            yield Table(caption, (what.capitalize(), "Value", "Of the total"), rows)

    if has_timelines:
        yield from timeline_blocks(found.events, found.spans)
    names = listing(found.events, 8, 200)
    if not found.count:
        yield Paragraph(f"No cut set holds {names}.")
        return
    yield Paragraph(
        f"{counted(found.count, 'cut set holds', 'cut sets hold')} {names}: "
        f"{scientific(found.value)}, which is {share(found.value)} of the total."
    )
    yield from summed("initiator", found.initiators)
    yield from summed("sequence", found.sequences)
    rows = []
    for cut_set in found.largest:
        events = (
            f"{event} {found.descriptions.get(event.removeprefix('/'), '')}".strip()
            for event in cut_set.events
        )
        heading = [f"In {cut_set.sequence}"] if cut_set.sequence else []
        rows.append(("\n".join([*heading, *(f"· {e}" for e in events)]), scientific(cut_set.value)))
    caption = f"The largest cut sets{first_of(found.count, len(rows))}"
    yield Table(caption, ("Events; / marks a success", "Value"), rows)


def sequence_blocks(results: Sequence[SequenceResult], most: int = MOST_RANKED) -> Iterator[Block]:
    is_reported = any(result.reported is not None for result in results)
    rows = [
        (
            f"{r.tree}: {r.sequence}" if r.tree else r.sequence or r.end_state,
            r.end_state,
            f"{r.cut_sets:,}",
            *([scientific(r.reported)] if is_reported else []),
            *map(scientific, (r.bound_before, r.before, r.upper_bound, r.total)),
        )
        for r in results[:most]
    ]
    header = (
        *("Sequence", "End state", "Cut sets"),
        *(["The PSA reports"] if is_reported else []),
        *("Bound, PSA's figures", "Sum, PSA's figures", "Bound, register's", "Sum, register's"),
    )
    yield Table(f"The result by sequence{first_of(len(results), most)}", header, rows, labels=2)
    yield Paragraph(
        "The bound is the initiating event's frequency times the min-cut upper bound of what "
        "follows it. The total is the sum of the last column.",
        method=True,
    )
    if compared := [(r, r.reported) for r in results if r.reported]:
        gaps = {
            "upper bounds": max(abs(r.bound_before / theirs - 1) for r, theirs in compared),
            "sums": max(abs(r.before / theirs - 1) for r, theirs in compared),
        }
        nearer = min(gaps, key=gaps.__getitem__)
        yield Paragraph(
            f"With the PSA's own figures, our {nearer} are within "
            f"{formatted(gaps[nearer], '.2%')} of each result that it reports."
        )


def initiator_blocks(trees: Sequence[TreeInitiator]) -> Iterator[Block]:
    rows = [
        (t.tree, t.initiator or f"none; proposed: {t.proposed or 'none'}", scientific(t.frequency))
        for t in trees
    ]
    if rows:
        header = ("Event tree", "Initiating event", "Frequency")
        yield Table("The initiating event of each event tree", header, rows, labels=2)
    else:
        yield Paragraph("The cut sets hold their own initiating events.")
