"""The document model on a terminal. A command draws only the figures that no table repeats."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.text import Text

from hra.blocks import Block, Density, Heading, Note, Paragraph, Radar, Table, Timelines, paged
from tui.drawings import Drawable, Drawing
from tui.table_lines import table_segments
from tui.text import plain, width_of

_WIDEST_LABEL = 18


def renderables(blocks: Iterable[Block], all_figures: bool = False) -> Iterator[RenderableType]:
    previous: Block | None = None
    for block in paged(blocks):
        if isinstance(block, Paragraph) and block.method:
            continue
        is_drawn = isinstance(block, Drawable if all_figures else Radar | Density | Timelines)
        if not is_drawn and not isinstance(block, Heading | Paragraph | Note | Table):
            continue
        is_text = isinstance(block, Paragraph | Note)
        runs_on = is_text and isinstance(previous, Heading | Paragraph | Note)
        if previous and not runs_on:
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
        self._by_width: dict[int, list[Segment]] = {}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> list[Segment]:
        """A pane asks once for its height, and again for its lines."""
        if options.max_width not in self._by_width:
            self._by_width = {options.max_width: list(self._laid_out(console, options))}
        return self._by_width[options.max_width]

    def _laid_out(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        table = self._table
        widths = [
            max(map(width_of, [*name.split(), *cells]), default=0) + 2
            for name, *cells in zip(table.header, *table.rows, strict=False)
        ]
        labels, numbers = widths[: table.labels], widths[table.labels :]
        room = options.max_width + 2 - sum(min(width, _WIDEST_LABEL) for width in labels)
        is_wide = len(numbers) > 2 and sum(numbers) > room >= 2 * max(numbers)
        for part in replace(table, at_once=room // max(numbers)).parts() if is_wide else [table]:
            yield from table_segments(part, console, options.max_width)
