"""Blocks as a piece of HTML for a notebook. All text is escaped, and nothing is loaded."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from hra.base.python_spelling import in_python
from hra.blocks.document import Block, Figure, Heading, Note, Paragraph, Table

_MOST_ROWS = 60
# A border shows on a dark theme as on a light one.
_NOTE = "border-left:4px solid #b5482a;padding-left:8px"


def html_of(title: str, blocks: Iterable[Block]) -> str:
    """Notes come first, so that no number is read without them."""
    blocks = sorted(blocks, key=lambda block: not isinstance(block, Note))
    parts = [part for block in blocks for part in _parts(block)]
    if figures := [block.caption for block in blocks if isinstance(block, Figure)]:
        parts.append(f"<p><code>plot()</code> draws: {escape(figures[0])}</p>")
    # These classes keep a notebook from reading what lies between two $ as a formula.
    opening = f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>'
    return "\n".join([opening, *parts, "</div>"])


def _parts(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"<p><b>{escape(block.text)}</b></p>"
        case Note():
            yield f'<p style="{_NOTE}">{escape(in_python(block.text))}</p>'
        case Paragraph() if not block.method:
            yield f"<p>{escape(in_python(block.text))}</p>"
        case Table() if block.rows:
            yield f'<table><caption style="text-align:left">{escape(block.caption)}</caption>'
            yield f"<thead>{_row('th', block.header, block.labels)}</thead><tbody>"
            yield from (_row("td", row, block.labels) for row in block.rows[:_MOST_ROWS])
            yield "</tbody></table>"
            if (rest := len(block.rows) - _MOST_ROWS) > 0:
                yield f"<p>{rest:,} more row(s) are left out. See <code>frame()</code>.</p>"


def _row(tag: str, cells: Sequence[str], labels: int) -> str:
    sides = ["left"] * labels + ["right"] * len(cells)
    texts = (
        f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=False)
    )
    return f"<tr>{''.join(texts)}</tr>"
