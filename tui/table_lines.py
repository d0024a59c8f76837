"""A table as lines of a terminal. Rich's own table takes a second for each 1,500 rows."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat, zip_longest

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from hra.blocks import Table
from tui.canvas import blend
from tui.text import printable, width_of

_GAP = "  "
_COLD, _HOT = (30, 30, 34), (180, 85, 0)
_BOLD = Style(bold=True)


def table_segments(table: Table, console: Console, width: int) -> Iterator[Segment]:
    """A cell that is too long is folded. That never hides a digit, as an ellipsis would."""
    header, *rows = ([*map(printable, row)] for row in (table.header, *table.rows))
    columns = zip_longest(header, *rows, fillvalue="")
    wanted = [max(map(width_of, "\n".join(column).split("\n"))) for column in columns]
    widths = _narrowed(wanted, width - len(_GAP) * (len(wanted) - 1))

    def folded(row: Sequence[str]) -> list[list[str]]:
        return [
            _cell_lines(text, room, index < table.labels, console)
            for index, (text, room) in enumerate(zip(chain(row, repeat("")), widths, strict=False))
        ]

    blanks = [" " * room for room in widths]
    # A heading of fewer lines than the others stands at their foot.
    upside_down = _filled([cell[::-1] for cell in folded(header)], blanks)
    for line in upside_down[::-1]:
        yield Segment(_GAP.join(line), _BOLD)
        yield Segment.line()
    yield Segment("─" * len(_GAP.join(blanks)))
    yield Segment.line()
    for row, shades in zip(rows, table.shades(), strict=True):
        for line in _filled(folded(row), blanks):
            yield from _shaded(line, shades) if any(shades) else [Segment(_GAP.join(line))]
            yield Segment.line()


def _narrowed(wanted: Sequence[int], room: int) -> list[int]:
    """The narrowest columns keep their width, and the others share what is left."""
    widths = list(wanted)
    for placed, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], max(2, room // (len(wanted) - placed)))
        room -= widths[index]
    return widths


def _cell_lines(text: str, width: int, is_label: bool, console: Console) -> list[str]:
    if (spare := width - width_of(text)) >= 0 and "\n" not in text:
        return [text + " " * spare if is_label else " " * spare + text]
    lines = (line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold"))
    return [_cell_lines(line, width, is_label, console)[0] for line in lines]


def _filled(cells: Sequence[list[str]], blanks: Sequence[str]) -> list[list[str]]:
    return [
        [blank if part is None else part for part, blank in zip(line, blanks, strict=True)]
        for line in zip_longest(*cells)
    ]


def _shaded(line: Sequence[str], shades: Sequence[float]) -> Iterator[Segment]:
    for index, (text, shade) in enumerate(zip_longest(line, shades)):
        if index:
            yield Segment(_GAP)
        yield Segment(
            text, Style.parse(f"#ffffff on {blend(_COLD, _HOT, shade)}") if shade else None
        )
