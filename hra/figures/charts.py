"""The marks of each common kind of chart."""

import math
from collections.abc import Iterable, Sequence

from hra.blocks.document import Diagram, Heat, Intervals, Lines, Spans, Timelines
from hra.blocks.wording import breadth, fixed
from hra.figures.diagram import network_plot
from hra.figures.marks import (
    DASHED,
    DOTTED,
    Axis,
    Band,
    Bar,
    Cells,
    Line,
    Mark,
    Marker,
    Plot,
    Rule,
    Stretches,
    Text,
)
from hra.figures.style import COLOURS, GREY, INK, LIGHT, MARKERS, WARM, WIDTH, short

Common = Lines | Spans | Intervals | Timelines | Heat | Diagram


def plot_of(block: Common) -> Plot:
    match block:
        case Diagram():
            return network_plot(block)
        case Heat():
            return _heat(block)
        case Lines():
            return _lines(block)
        case Spans():
            return _spans(block)
        case Intervals():
            return _intervals(block)
        case Timelines():
            return _timelines(block)


def _rows(labels: Iterable[str]) -> Axis:
    names = [*labels]
    return Axis(limits=(len(names) - 0.4, -0.6), names=names)


def _heat(block: Heat) -> Plot:
    rows, columns = len(block.rows), len(block.columns)
    marks: list[Mark] = [Cells(block.values, block.quantity)]
    marks += (
        Text((j, i), fixed(value, 2), 6.5, "white" if abs(value) > 0.6 else "black")
        for i, row in enumerate(block.values if columns <= 14 and rows <= 28 else ())
        for j, value in enumerate(row)
    )

    def axis(names: Sequence[str], limits: tuple[float, float], most: int) -> Axis:
        if max(rows, columns) > 40:
            return Axis(limits=limits, is_whole=True)
        return Axis(limits=limits, names=[short(name, most) for name in names])

    x, y = axis(block.columns, (-0.5, columns - 0.5), 20), axis(block.rows, (rows - 0.5, -0.5), 26)
    return Plot((min(WIDTH, 2.6 + 0.6 * columns), min(8.0, 1.3 + 0.24 * rows)), x, y, marks)


def _lines(block: Lines) -> Plot:
    x = block.x or range(block.start, block.start + len(next(iter(block.series.values()))))
    marks: list[Mark] = []
    if block.band:
        marks.append(Band(x, *block.band[1:], LIGHT, block.band[0]))
    for index, (name, values) in enumerate(block.series.items()):
        label = short(name, 32) or " "
        if index and not block.peers:
            marks.append(Line(x, values, GREY, 1.2, (DASHED, DOTTED)[(index - 1) % 2], None, label))
        else:
            marker = Marker(MARKERS[index % len(MARKERS)], 3.5) if len(values) <= 40 else None
            marks.append(Line(x, values, COLOURS[index % len(COLOURS)], 1.2, (), marker, label))
    if block.level is not None:
        marks.append(Rule("y", block.level, GREY, 0.6, DOTTED))
    columns = 3 if sum(sorted(map(breadth, block.series))[-3:]) <= 60 else 2
    return Plot((WIDTH, 2.7), _along(block, x), _upward(block), marks, columns)


def _along(block: Lines, x: Sequence[float]) -> Axis:
    label = short(block.x_label, 80)
    if block.x is None or (block.linear and not any(tick % 1 for tick in x)):
        return Axis(label, is_whole=True)
    is_log = not block.linear and 0 < min(x) * 50 <= max(x)
    return Axis(label, is_log=is_log, format=".3g" if is_log else "")


def _upward(block: Lines) -> Axis:
    every = [v for values in (*block.series.values(), *(block.band or ())[1:]) for v in values]
    every = [*filter(math.isfinite, every)] or [0]
    is_log = block.level is None and not block.linear and 0 < min(every) < max(every) / 100
    limits = (0, max(every) * 1.1 or 1) if min(every) >= 0 and not is_log else None
    return Axis(short(block.y_label, 36), limits, is_log, format=".3g")


def _intervals(block: Intervals) -> Plot:
    labels, lows, means, highs = zip(*block.rows, strict=True)
    marks: list[Mark] = [
        Stretches(lows, highs, LIGHT, 3, "5th to 95th percentile"),
        Line(means, range(len(labels)), INK, marker=Marker("o", 4.5), label="mean"),
    ]
    # A logarithmic axis has no place for a zero.
    least = max(min(lows), min(means) * 1e-4) or min(filter(None, (*lows, *means)), default=1e-6)
    x = Axis(short(block.x_label, 56), (least / 2, 1), True, format=".0e", has_grid=True)
    return Plot((WIDTH, 0.8 + 0.21 * len(labels)), x, _rows(map(short, labels)), marks)


def _timelines(block: Timelines) -> Plot:
    labels, cues, decided, done, closes = zip(*block.rows, strict=True)
    stroke = Marker("|", 13, edge=2)
    marks: list[Mark] = [
        Stretches(cues, closes, GREY, 0.8),
        Stretches(cues, decided, LIGHT, 9, "deciding, from the cue"),
        Stretches(decided, done, INK, 9, "acting"),
        Line(closes, range(len(labels)), WARM, marker=stroke, label="the window closes"),
    ]
    x = Axis("Minutes from the initiating event", (0, 1.03 * max(*done, *closes) or 1))
    return Plot((WIDTH, 0.9 + 0.25 * len(labels)), x, _rows(map(short, labels)), marks, 3)


def _bar_label(label: str) -> str:
    """A finding in words is long. Wide letters leave the axis's own label less room."""
    return short(label, 52 if breadth(label) == len(label) else 40)


def _spans(block: Spans) -> Plot:
    labels, starts, ends = zip(*block.spans, strict=True)
    rows, marks = range(len(labels)), list[Mark]()
    if block.plain:
        marks += (Bar(row, starts[row], ends[row], LIGHT) for row in rows)
    elif block.baseline is None:
        marks += (Line((starts[row], ends[row]), (row, row), LIGHT, 3) for row in rows)
        marks.append(Line(starts, rows, INK, marker=Marker("o", 5, True), label="without"))
        marks.append(Line(ends, rows, INK, marker=Marker("o", 5), label="with"))
    else:
        for row, (_, start, end) in enumerate(block.spans):
            middle = min(max(block.baseline, start), end)
            marks += Bar(row, start, middle, LIGHT), Bar(row, middle, end, WARM)
    if block.baseline is not None:
        label = "" if block.plain else f"baseline {block.baseline:.3g}"
        marks.append(Rule("x", block.baseline, "black", 0.8, label=label))
    top = 1.05 * max(*starts, *ends)
    limits = 0, (top if block.plain else min(1.02, top)) or 1
    x = Axis(short(block.x_label, 56), limits, format=".3g")
    return Plot((WIDTH, 0.8 + 0.21 * len(labels)), x, _rows(map(_bar_label, labels)), marks)
