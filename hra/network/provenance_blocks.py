"""Where a table's numbers come from, and what has changed them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, fixed, formatted, given, probability
from hra.judgments.blocks import judgment_blocks
from hra.model.amendments import given_text
from hra.network.differences import NetworkDifferences
from hra.network.table_blocks import learning_blocks
from hra.network.tracing import Trace

if TYPE_CHECKING:
    from hra.learning.arcs import ArcSuggestions
    from hra.learning.tables import Learning


def trace_blocks(trace: Trace) -> Iterator[Block]:
    condition = f" | {given_text(trace.given)}" * bool(trace.given)
    yield Paragraph(
        f"In the table {trace.table}, P({trace.state}{condition}) = {trace.probability:.6g}."
    )
    yield from map(Paragraph, trace.steps)
    if trace.terms:
        yield Table(
            "Each parent's part",
            ("Parent", "State", "Weight w", trace.meaning),
            [(t.parent, t.state, fixed(t.weight, 6), fixed(t.value, 6)) for t in trace.terms],
            labels=2,
        )
    if trace.judgment:
        yield Paragraph(f"Those weights come from the judgment {trace.judgment.name}.")
        yield from judgment_blocks(trace.judgment, brief=True)
    elif len(trace.terms) > 1:
        yield Paragraph("Those weights were typed in, and rest on no comparisons.")


def difference_blocks(found: NetworkDifferences) -> Iterator[Block]:
    rows = []
    for title, pair, text in (
        (f"P({found.target})", found.probabilities, probability),
        ("Expected utility", found.expected_utilities, amount),
    ):
        first, second = pair
        if pair != (None, None):
            change = "–" if first is None or second is None else _change(second - first)
            rows.append((title, *("–" if each is None else text(each) for each in pair), change))
    if rows:
        header = ("Result", *found.names, "Change")
        yield Table(f"The result, given {given(found.evidence)}", header, rows)
    if not found.differences:
        yield Paragraph(f"{found.names[0]} and {found.names[1]} do not differ.")
    else:
        yield Table(
            f"From {found.names[0]} to {found.names[1]}",
            ("Where", "What differs", "Largest change", "Effect alone"),
            [
                (d.where, d.what, _change(d.largest, ""), _change(d.effect))
                for d in found.differences
            ],
            labels=2,
        )
        yield Paragraph(
            "The largest change is that of any entry. A table's effect alone is the change in the "
            "target's probability when only that table is exchanged, with any decisions made as "
            "before. The effects need not add up.",
        )
    yield from map(Note, found.notes)


def _change(value: float | None, sign: str = "+") -> str:
    if value is None:
        return "–"
    return "0" if abs(value) < 1e-15 else formatted(value, f"{sign}.4g")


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
