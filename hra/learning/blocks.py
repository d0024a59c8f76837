"""What data did to the tables, and the arcs that it speaks for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import fixed
from hra.network.table_blocks import learning_blocks

if TYPE_CHECKING:
    from hra.learning.arcs import ArcSuggestions
    from hra.learning.tables import Learning


def learned_blocks(learning: "Learning") -> Iterator[Block]:
    network = learning.network
    yield Paragraph(
        f"{learning.cases:,.0f} case(s) from {learning.source} update {len(learning.tables)} "
        "table(s)."
    )
    for node, which in learning.tables:
        yield from learning_blocks(network, network.table_spec(node, which == "transition"))
    yield from map(Note, learning.notes)


def arc_blocks(found: "ArcSuggestions") -> Iterator[Block]:
    if not found.arcs:
        yield Paragraph(f"{found.source} speaks for no further arc.")
    for caption, arcs in (
        (f"Arcs that {found.source} speaks for", found.arcs),
        ("Arcs of the network that it does not support", found.unsupported),
    ):
        rows = [
            (
                each.parent,
                each.child,
                "required" if each.required else "fits as well reversed" * each.reversible,
                fixed(each.gain, 1, "+"),
            )
            for each in arcs
        ]
        if rows:
            yield Table(caption, ("From", "To", "Remark", "Gain in BIC"), rows, labels=3)
    yield from map(Note, found.notes)
