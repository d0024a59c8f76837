"""Figures in characters, at whatever width there is."""

import math
from collections.abc import Iterator
from itertools import cycle

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text

from hra.blocks import Density, Heat, Intervals, Lines, Radar, Spans, Timelines
from tui.canvas import COLOURS, MARKS, Canvas, Point, blend
from tui.labels import Labels
from tui.plots import bars, curves, legend, packed, timelines
from tui.text import fitted, one_line, plain

_SHADES = " ·░▒▓█"
_COLD, _NONE, _HOT = (33, 102, 172), (235, 235, 235), (178, 24, 43)
_WIDEST, _CURVE_ROWS = 100, 12
Drawable = Lines | Spans | Intervals | Timelines | Heat | Radar | Density


class Drawing:
    def __init__(self, figure: Drawable) -> None:
        self._figure = figure

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        figure, width = self._figure, max(10, min(options.max_width, _WIDEST))
        if isinstance(figure, Lines):
            yield from curves(figure, width, _CURVE_ROWS)
            yield from packed(legend(figure, width), width)
        elif isinstance(figure, Spans | Intervals):
            yield from bars(figure, width)
        elif isinstance(figure, Timelines):
            yield from timelines(figure, width)
        elif isinstance(figure, Heat):
            yield from _heat(figure, width)
        elif isinstance(figure, Radar):
            yield from _radar(figure, width)
        else:
            yield from _density(figure, width)


def _heat(figure: Heat, width: int) -> Iterator[Text]:
    """Columns go by their numbers where their names do not fit."""
    room = min(max(map(cell_len, figure.rows)) + 4, width // 3)
    cell = min(12, (width - room) // len(figure.columns))
    if cell < 1:
        yield Text("It is too wide for the screen. Press x to export it.", "dim")
        return
    is_named = all(cell_len(name) < cell for name in figure.columns)
    heads = figure.columns if is_named else [str(n + 1)[-cell:] for n in range(len(figure.columns))]
    yield Text(" " * room) + Text().join(fitted(name, cell, "center") for name in heads)
    labels = Labels(figure.rows)
    for number, (name, row) in enumerate(zip(figure.rows, figure.values, strict=True), 1):
        lead = f"{number} " if figure.rows == figure.columns else ""
        line = fitted(lead + labels.cut(name, room - len(lead)), room)
        for value in row:
            colour = blend(_NONE, _HOT if value < 0 else _COLD, min(1, abs(value)))
            ink = "#ffffff" if abs(value) > 0.6 else "#000000"
            line.append(_heat_text(value, cell).center(cell), f"{ink} on {colour}")
        yield line
    if not is_named and figure.rows != figure.columns:
        yield plain("  ".join(f"{n} {name}" for n, name in enumerate(figure.columns, 1)), "dim")


def _heat_text(value: float, room: int) -> str:
    if room > 3:
        return f"{value:.2f}".replace("0.", ".").replace("1.00", "1")
    if abs(value) > 0.3:
        return "+" if value > 0 else "-"
    return " "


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

    def at(end: Point, value: float) -> Point:
        return width / 2 + across * end[0] * value, height / 2 * (1 + end[1] * value)

    rim = [(math.sin(n * math.pi / 30), math.cos(n * math.pi / 30)) for n in range(61)]
    canvas.line([at(end, 0.99) for end in rim], "dim", 3)
    canvas.write(*at((0, 0), 0), "+", "dim")
    styled = list(zip(figure.series.items(), cycle(COLOURS), cycle(MARKS)))
    for (_, values), colour, _ in styled:
        points = list(map(at, ends, values))
        canvas.line([*points, points[0]], colour)
    for (_, values), colour, mark in styled:
        for point in map(at, ends, values):
            canvas.write(*point, mark, colour)
    labels = Labels(figure.spokes)
    for name, row, end in zip(figure.spokes, rows, ends, strict=True):
        label = one_line(labels.cut(name, room))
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
        peaks = (max(max(row[x : x + step]) for row in rows[y : y + 2 * step]) for x in columns)
        shades = (_SHADES[round(math.sqrt(peak / top) * (len(_SHADES) - 1))] for peak in peaks)
        yield Text.assemble("│", ("".join(shades), COLOURS[0]), "│")
    yield Text(f"└{'─' * len(columns)}┘")
    yield Text(f"{figure.size[0]:g} × {figure.size[1]:g} {figure.unit}; █ is the most", "dim")
