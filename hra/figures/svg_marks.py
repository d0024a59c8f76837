"""Writes a plot's marks as SVG."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from hra.figures import marks, svg
from hra.figures.marks import Arrow, Band, Bar, Cells, Line, Marker, Rule, Shape, Stretches, Text
from hra.figures.node_positions import Point
from hra.figures.scales import Scale
from hra.figures.style import INK, RED_TO_BLUE

# From the middle of a line of text down to its baseline, in sizes of the text.
TO_BASELINE = 0.33
_HEAD_LENGTH, _HEAD_BREADTH = 4.2, 2.1
_CORNERS: dict[str, Sequence[Point]] = {
    "s": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
    "^": ((0, -1), (1, 1), (-1, 1)),
    "v": ((0, 1), (1, -1), (-1, -1)),
    "<": ((-1, 0), (1, -1), (1, 1)),
    ">": ((1, 0), (-1, -1), (-1, 1)),
    "D": ((0, -1.4), (1.4, 0), (0, 1.4), (-1.4, 0)),
    "p": ((0, -1), (0.95, -0.31), (0.59, 0.81), (-0.59, 0.81), (-0.95, -0.31)),
    "|": ((0, -1), (0, 1)),
}


@dataclass(frozen=True)
class Frame:
    """The part of the sheet that lies between the axes."""

    x: Scale
    y: Scale
    left: float
    top: float
    right: float
    bottom: float

    def across(self, value: float) -> float:
        """What lies beyond the axis is put at its end."""
        return self.left + _clipped(self.x.share(value)) * (self.right - self.left)

    def up(self, value: float) -> float:
        return self.bottom - _clipped(self.y.share(value)) * (self.bottom - self.top)

    def at(self, point: Point) -> Point:
        return self.across(point[0]), self.up(point[1])


def _clipped(share: float) -> float:
    return min(max(share, 0), 1)


def drawn(mark: marks.Mark, frame: Frame) -> Iterator[str]:
    match mark:
        case Line():
            yield from _line(mark, frame)
        case Stretches():
            for row, (start, end) in enumerate(zip(mark.starts, mark.ends, strict=True)):
                if not math.isnan(start + end):
                    way = svg.through(frame.at((start, row)), frame.at((end, row)))
                    yield svg.stroke(way, mark.colour, mark.width)
        case Rule():
            yield from _rule(mark, frame)
        case Band():
            for run in _runs(zip(mark.x, mark.low, mark.high, strict=True)):
                edge = [(x, low) for x, low, _ in run] + [(x, high) for x, _, high in run[::-1]]
                yield band(svg.through(*map(frame.at, edge)), mark.colour)
        case Bar() if not math.isnan(mark.start + mark.end):
            half = marks.BAR_HEIGHT / 2
            corners = (
                *frame.at((mark.start, mark.row - half)),
                *frame.at((mark.end, mark.row + half)),
            )
            yield svg.area(svg.box(*corners), mark.colour)
        case Cells():
            yield from _cells(mark, frame)
        case Text():
            x, y = frame.at(mark.centre)
            style = f'text-anchor="middle" font-size="{mark.size:g}" fill="{mark.colour}"'
            yield svg.text(x, y + TO_BASELINE * mark.size, mark.text, style)
        case Shape():
            edge_style = f'stroke="{INK}" stroke-width="{marks.SHAPE_WIDTH}"'
            yield svg.area(_way(mark.outline, frame), mark.fill, edge_style)
        case Arrow():
            yield svg.stroke(_way(mark.way, frame), INK, marks.ARROW_WIDTH, mark.dashes)
            *_, before, tip = (frame.at(point) for step in mark.way for point in step)
            yield _head(before, tip)


def band(way: str, colour: str) -> str:
    return svg.area(way, colour, f'fill-opacity="{marks.BAND_OPACITY}"')


def marker(kind: Marker, centre: Point, colour: str) -> str:
    (x, y), radius = centre, kind.size / 2
    fill = "white" if kind.is_hollow else colour
    edge = f'stroke="{colour}" stroke-width="{kind.edge}"'
    if kind.shape == "o":
        return f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius}" fill="{fill}" {edge}/>'
    corners = ((x + radius * right, y + radius * down) for right, down in _CORNERS[kind.shape])
    return svg.area(svg.through(*corners), fill, edge)


def _runs(rows: Iterable[tuple[float, ...]]) -> list[list[tuple[float, ...]]]:
    """A value that is missing leaves a gap."""
    runs = groupby(rows, lambda row: all(map(math.isfinite, row)))
    return [[*run] for is_whole, run in runs if is_whole]


def _line(line: Line, frame: Frame) -> Iterator[str]:
    for run in _runs(zip(line.x, line.y, strict=True)):
        if line.width:
            way = svg.through(*(frame.at((x, y)) for x, y in run))
            yield svg.stroke(way, line.colour, line.width, line.dashes)
        for x, y in run:
            if line.marker and frame.x.holds(x) and frame.y.holds(y):
                yield marker(line.marker, frame.at((x, y)), line.colour)


def _rule(rule: Rule, frame: Frame) -> Iterator[str]:
    if rule.axis == "x" and frame.x.holds(rule.value):
        x = frame.across(rule.value)
        way = svg.through((x, frame.top), (x, frame.bottom))
    elif rule.axis == "y" and frame.y.holds(rule.value):
        y = frame.up(rule.value)
        way = svg.through((frame.left, y), (frame.right, y))
    else:
        return
    yield svg.stroke(way, rule.colour, rule.width, rule.dashes)


def _cells(cells: Cells, frame: Frame) -> Iterator[str]:
    for i, row in enumerate(cells.values):
        for j, value in enumerate(row):
            if not math.isnan(value):
                corners = *frame.at((j - 0.5, i - 0.5)), *frame.at((j + 0.5, i + 0.5))
                yield svg.area(svg.box(*corners), _colour_of(value))


def _colour_of(value: float) -> str:
    place = _clipped((value + 1) / 2) * (len(RED_TO_BLUE) - 1)
    below = min(int(place), len(RED_TO_BLUE) - 2)
    low, high = (bytes.fromhex(colour[1:]) for colour in RED_TO_BLUE[below : below + 2])
    mixed = (round(a + (place - below) * (b - a)) for a, b in zip(low, high, strict=True))
    return f"#{bytes(mixed).hex()}"


def _way(outline: marks.Outline, frame: Frame) -> str:
    letters = ["M", *("L" if len(step) == 1 else "C" for step in outline[1:])]
    steps = zip(letters, outline, strict=True)
    return "".join(letter + svg.coordinates(map(frame.at, step)) for letter, step in steps)


def _head(before: Point, tip: Point) -> str:
    length = math.dist(before, tip) or 1
    (x, y), dx, dy = tip, (tip[0] - before[0]) / length, (tip[1] - before[1]) / length
    x, y = x - _HEAD_LENGTH * dx, y - _HEAD_LENGTH * dy
    barbs = ((x + side * dy, y - side * dx) for side in (_HEAD_BREADTH, -_HEAD_BREADTH))
    return svg.area(svg.through(tip, *barbs), INK)
