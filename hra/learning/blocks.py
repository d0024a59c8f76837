"""What data did to the tables, and the arcs that it speaks for."""

from collections.abc import Iterator

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import fixed
from hra.learning.arcs import ArcSuggestions, SuggestedArc
from hra.learning.tables import Learning
from hra.network.table_blocks import learning_blocks


def learned_blocks(learning: Learning) -> Iterator[Block]:
    cases, tables = f"{learning.cases:,.0f}", learning.table_specs
    yield Paragraph(f"{cases} case(s) from {learning.source} update {len(tables)} table(s).")
    for table in tables:
        yield from learning_blocks(learning.network, table)
    yield from map(Note, learning.notes)


def arc_blocks(suggestions: ArcSuggestions) -> Iterator[Block]:
    if not suggestions.arcs:
        yield Paragraph(f"{suggestions.source} speaks for no further arc.")
    for caption, arcs in (
        (f"Arcs that {suggestions.source} speaks for", suggestions.arcs),
        ("Arcs of the network that it does not support", suggestions.unsupported),
    ):
        if rows := [(arc.parent, arc.child, _remark(arc), fixed(arc.gain, 1, "+")) for arc in arcs]:
            yield Table(caption, ("From", "To", "Remark", "Gain in BIC"), rows, labels=3)
    yield from map(Note, suggestions.notes)


def _remark(arc: SuggestedArc) -> str:
    if arc.required:
        return "required"
    return "fits as well reversed" if arc.reversible else ""
