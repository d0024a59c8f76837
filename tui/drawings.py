"""Figures in characters, at whatever width there is."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text

from hra.report.document import Density, Radar
from tui.text import one_line

COLOURS = ("dark_orange", "dodger_blue1", "green3", "magenta", "yellow3", "cyan")
_DOTS = ((1, 8), (2, 16), (4, 32), (64, 128))
_SHADES = " ·░▒▓█"
_MARKS = "●○▲□◆×+*#%&@"
_Point = tuple[float, float]


class Canvas:
    """Points are in cells, from the top left. Lines have eight dots to a cell."""

    def __init__(self, width: int, height: int) -> None:
        self._cells = [[(" ", "")] * width for _ in range(height)]

    def _holds(self, x: float, y: float) -> bool:
        return 0 <= y < len(self._cells) and 0 <= x < len(self._cells[0])

    def dot(self, x: float, y: float, style: str) -> None:
        if self._holds(x, y):
            before = ord(self._cells[int(y)][int(x)][0] or " ") - 0x2800
            dots = _DOTS[int(y % 1 * 4)][int(x % 1 * 2)] | before * (0 < before < 256)
            self._cells[int(y)][int(x)] = chr(0x2800 + dots), style

    def line(self, points: Sequence[_Point], style: str, gap: int = 1) -> None:
        drawn = 0
        for (x, y), (to_x, to_y) in pairwise(points):
            count = max(1, round(max(2 * abs(to_x - x), 4 * abs(to_y - y))))
            for step in range(count):
                if not (drawn := drawn + 1) % gap:
                    self.dot(x + (to_x - x) * step / count, y + (to_y - y) * step / count, style)

    def write(self, x: float, y: float, text: str, style: str = "") -> None:
        for character in text:
            if (
                (width := cell_len(character))
                and self._holds(x, y)
                and self._holds(x + width - 1, y)
            ):
                own = [(character, style), ("", style)][:width]
                self._cells[int(y)][int(x) : int(x) + width] = own
            x += width

    def lines(self) -> Iterator[Text]:
        for row in self._cells:
            line = Text.assemble(*row, no_wrap=True)
            line.rstrip()
            yield line


class Drawing:
    def __init__(self, figure: Radar | Density) -> None:
        self._figure = figure

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        own, width = self._figure, min(options.max_width, 100)
        return _radar(own, width) if isinstance(own, Radar) else _density(own, width)


def _radar(figure: Radar, width: int) -> Iterator[Text]:
    """Each spoke's name has a line of its own, at the side to which it points."""
    count = len(figure.spokes)
    right = (count + 1) // 2
    height = max(right, 15)
    across = max(4, min(height, width // 2 - 22))
    canvas, room = Canvas(width, height), max(1, width // 2 - across - 1)
    rows = [
        round((n + 0.5) * height / right - 0.5)
        if n < right
        else round((count - n - 0.5) * height / (count - right) - 0.5)
        for n in range(count)
    ]
    ups = [(row + 0.5) / height * 2 - 1 for row in rows]
    ends = [(math.sqrt(1 - up**2) * (1 if n < right else -1), up) for n, up in enumerate(ups)]

    def at(end: _Point, value: float) -> _Point:
        return width / 2 + across * end[0] * value, height / 2 * (1 + end[1] * value)

    rim = [(math.sin(n * math.pi / 30), math.cos(n * math.pi / 30)) for n in range(61)]
    canvas.line([at(end, 0.99) for end in rim], "dim", 3)
    canvas.write(*at((0, 0), 0), "+", "dim")
    styled = list(zip(figure.series.items(), cycle(COLOURS), cycle(_MARKS)))
    for (_, values), colour, _ in styled:
        points = list(map(at, ends, values))
        canvas.line([*points, points[0]], colour)
    for (_, values), colour, mark in styled:
        for point in map(at, ends, values):
            canvas.write(*point, mark, colour)
    for name, row, end in zip(figure.spokes, rows, ends, strict=True):
        label = one_line(name)
        label.truncate(room, overflow="ellipsis")
        x = at(end, 1)[0]
        canvas.write(x + 1.5 if end[0] > 0 else x - 1 - label.cell_len, row, label.plain)
    yield from canvas.lines()
    keys = (one_line(f"{mark} {name}", colour) for (name, _), colour, mark in styled)
    yield Text("  ").join([*keys, Text("+ least, rim greatest", "dim")])


def _density(figure: Density, width: int) -> Iterator[Text]:
    rows, top = figure.shares, max(map(max, figure.shares))
    step = -(-len(rows[0]) // max(1, width - 2))
    columns = range(0, len(rows[0]), step)
    yield Text(f"┌{'─' * len(columns)}┐")
    for y in range(0, len(rows), 2 * step):
        own = (max(max(row[x : x + step]) for row in rows[y : y + 2 * step]) for x in columns)
        shades = (_SHADES[round(math.sqrt(each / top) * (len(_SHADES) - 1))] for each in own)
        yield Text.assemble("│", ("".join(shades), COLOURS[0]), "│")
    yield Text(f"└{'─' * len(columns)}┘")
    yield Text(f"{figure.size[0]:g} × {figure.size[1]:g} {figure.unit}; █ is the most", "dim")
