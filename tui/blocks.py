"""The document model on a terminal. Figures are left to the screens that have room for them."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from hra.report.document import Block, Density, Heading, Note, Paragraph, Radar, Table, paged
from tui.drawings import Drawing
from tui.text import plain

_COLD, _HOT = (30, 30, 34), (180, 85, 0)


def renderables(blocks: Iterable[Block]) -> Iterator[RenderableType]:
    previous: Block | None = None
    for block in paged(blocks):
        if isinstance(block, Paragraph) and block.method:
            continue
        if not isinstance(block, Heading | Paragraph | Note | Table | Radar | Density):
            continue
        if previous and not (
            isinstance(block, Paragraph | Note) and isinstance(previous, Heading | Paragraph | Note)
        ):
            yield Text()
        previous = block
        if isinstance(block, Table):
            yield plain(block.caption, "bold")
            yield _table(block)
        elif isinstance(block, Radar | Density):
            yield plain(block.caption, "bold")
            yield Drawing(block)
        elif isinstance(block, Note):
            yield plain(f"Note: {block.text}", "italic")
        else:
            yield plain(block.text, "bold underline" if isinstance(block, Heading) else "")


def _table(block: Table) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(block.header):
        # Folding never hides a digit, as an ellipsis would.
        table.add_column(
            plain(name), justify="left" if index < block.labels else "right", overflow="fold"
        )
    for row, shades in zip(block.rows, block.shades(), strict=True):
        table.add_row(*map(_cell, row, shades))
    return table


def _cell(text: str, shade: float) -> Text:
    if not shade:
        return plain(text)
    red, green, blue = (round(a + shade * (b - a)) for a, b in zip(_COLD, _HOT, strict=True))
    return plain(text, f"#ffffff on #{red:02x}{green:02x}{blue:02x}")
