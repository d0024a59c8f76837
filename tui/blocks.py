"""The document model on a terminal. A command draws only the figures that no table repeats."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from hra.blocks import Block, Density, Heading, Note, Paragraph, Radar, Table, paged
from tui.drawings import Drawable, Drawing
from tui.text import plain

_WIDEST_LABEL = 18
_COLD, _HOT = (30, 30, 34), (180, 85, 0)


def renderables(blocks: Iterable[Block], all_figures: bool = False) -> Iterator[RenderableType]:
    previous: Block | None = None
    for block in paged(blocks):
        if isinstance(block, Paragraph) and block.method:
            continue
        is_drawn = isinstance(block, Drawable if all_figures else Radar | Density)
        if not is_drawn and not isinstance(block, Heading | Paragraph | Note | Table):
            continue
        if previous and not (
            isinstance(block, Paragraph | Note) and isinstance(previous, Heading | Paragraph | Note)
        ):
            yield Text()
        previous = block
        if isinstance(block, Table):
            yield plain(block.caption, "bold")
            yield _Fitted(block)
        elif isinstance(block, Drawable):
            yield plain(block.caption, "bold")
            yield Drawing(block)
        elif isinstance(block, Note):
            yield plain(f"Note: {block.text}", "italic")
        elif isinstance(block, Heading | Paragraph):
            yield plain(block.text, "bold underline" if isinstance(block, Heading) else "")


class _Fitted:
    """Numbers that do not fit side by side go on below, so that names stay whole."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RichTable]:
        own = self._table
        widths = [
            max(map(cell_len, [*name.split(), *cells]), default=0) + 2
            for name, *cells in zip(own.header, *own.rows, strict=False)
        ]
        room = (
            options.max_width + 2 - sum(min(each, _WIDEST_LABEL) for each in widths[: own.labels])
        )
        numbers = widths[own.labels :]
        is_wide = len(numbers) > 2 and sum(numbers) > room >= 2 * max(numbers)
        for part in replace(own, at_once=room // max(numbers)).parts() if is_wide else [own]:
            yield _table(part)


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
