"""Draws a network: where its file placed the nodes, if they fit there, and else in rows."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hra.base.names import fold
from hra.blocks.document import Diagram, DiagramNode
from hra.blocks.wording import breadth
from hra.figures.marks import Arrow, Axis, Dashes, Mark, Outline, Plot, Shape, Text
from hra.figures.node_positions import Point, layered
from hra.figures.style import TEXT_SIZE
from networks.model import Array

_SHADE = "#d9e4f1"
# In inches.
_CHARACTER, _LINE, _PADDING, _GAP, _ROW_GAP = 0.075, 0.14, 0.16, 0.22, 0.46
_PIXEL, _LARGEST_PIXEL = 1 / 110, 1 / 45
_LARGEST_SHEET = 40
_BENDS = (0, 0.2, -0.2, 0.35, -0.35, 0.55, -0.55)
_DASHED = (2.5, 1.5)
_ROUNDING, _POINT_OF_A_HEXAGON = 0.15, 0.13
_HEXAGONS = ("utility", "sum")


@dataclass(frozen=True)
class _Caption:
    """A node's name, and under it the label if that says more."""

    name: list[str]
    label: list[str]
    width: float

    @classmethod
    def of(cls, name: str, node: DiagramNode) -> "_Caption":
        lines = _wrapped(name, 22) or [name]
        label = _wrapped(node.label, 26) if fold(node.label) != fold(name) else []
        longest = max([*map(breadth, lines), *(0.8 * breadth(line) for line in label)])
        return cls(lines, label, (0.4 if node.kind in _HEXAGONS else 0.25) + _CHARACTER * longest)

    @property
    def height(self) -> float:
        return _PADDING + _LINE * (len(self.name) + 0.8 * len(self.label))


class _Sheet(NamedTuple):
    """Where a diagram's nodes and arcs lie, and its edges."""

    captions: dict[str, _Caption]
    at: dict[str, Point]
    routes: dict[tuple[str, str], list[Point]]
    edges: tuple[float, float, float, float]


def size_of(nodes: Mapping[str, DiagramNode]) -> tuple[float, float]:
    """Its width and its height, in inches."""
    left, right, bottom, top = _laid_out(nodes).edges
    return right - left, top - bottom


def _laid_out(nodes: Mapping[str, DiagramNode]) -> _Sheet:
    captions = {name: _Caption.of(name, node) for name, node in nodes.items()}
    tallest = max(caption.height for caption in captions.values())
    at, routes = _as_saved(nodes, captions), {}
    if not at:
        widths = {name: caption.width for name, caption in captions.items()}
        grid, arcs = layered({name: node.parents for name, node in nodes.items()}, widths, _GAP)
        row = tallest + _ROW_GAP
        at = {name: (x, -y * row) for name, (x, y) in grid.items()}
        routes = {arc: [(x, -y * row) for x, y in way] for arc, way in arcs.items()}
    xs = [x for way in routes.values() for x, _ in way]
    xs += [at[name][0] + side * captions[name].width / 2 for name in at for side in (-1, 1)]
    ys, margin = [y for _, y in at.values()], tallest / 2 + 0.25
    edges = min(xs) - 0.3, max(xs) + 0.4, min(ys) - margin, max(ys) + margin
    return _Sheet(captions, at, routes, edges)


def network_plot(block: Diagram) -> Plot:
    nodes = block.nodes
    captions, at, routes, (left, right, bottom, top) = _laid_out(nodes)
    tallest = max(caption.height for caption in captions.values())
    centres = np.array(list(at.values()))
    halves = np.array([(captions[name].width, captions[name].height) for name in at]) / 2 + 0.03
    marks: list[Mark] = []

    def direct(parent: str, child: str, bends: Sequence[float], dashes: Dashes = ()) -> Arrow:
        arcs = (_arc(at[parent], at[child], bend) for bend in bends)
        arc = min(arcs, key=lambda arc: _nodes_hit(arc, centres, halves))
        start, end = (_corners(nodes[name], captions[name], at[name]) for name in (parent, child))
        return Arrow(_between(arc, start, end), dashes)

    for child, node in nodes.items():
        caption = captions[child]
        if routes:
            entering = sorted(node.parents, key=lambda parent: routes[parent, child][-2][0])
            for index, parent in enumerate(entering):
                offset = ((index + 0.5) / len(entering) - 0.5) * (caption.width - 0.3)
                marks.append(Arrow(_route(routes[parent, child], offset, tallest, caption.height)))
        else:
            marks += (direct(parent, child, _BENDS) for parent in node.parents)
        for parent in node.previous:
            if parent != child:
                marks.append(direct(parent, child, _BENDS[3:], _DASHED))
                continue
            x, y = at[child][0] + caption.width / 2 - 0.03, at[child][1]
            loop = [(x + 0.3, y + 0.3), (x + 0.3, y - 0.3), (x, y - 0.08)]
            marks.append(Arrow([[(x, y + 0.08)], loop], _DASHED))
    marks += (mark for name in at for mark in _node(nodes[name], captions[name], at[name]))
    x_axis, y_axis = Axis(limits=(left, right)), Axis(limits=(bottom, top))
    return Plot((right - left, top - bottom), x_axis, y_axis, marks, is_bare=True)


def _as_saved(nodes: Mapping[str, DiagramNode], captions: dict[str, _Caption]) -> dict[str, Point]:
    """Spread until no two nodes touch."""
    saved = {name: n.position for name, n in nodes.items() if n.position}
    if len(saved) < len(nodes):
        return {}
    centres = np.array(list(saved.values()))
    sizes = np.array([(captions[name].width, captions[name].height) for name in saved]) + 0.16
    scale = _PIXEL
    for index in range(1, len(saved)):
        apart = np.maximum(np.abs(centres[:index] - centres[index]), 1e-9)
        scale = max(scale, ((sizes[:index] + sizes[index]) / 2 / apart).min(axis=1).max())
    fits = scale <= _LARGEST_PIXEL and np.ptp(centres, axis=0).max() * scale < _LARGEST_SHEET
    return {name: (x * scale, -y * scale) for name, (x, y) in saved.items()} if fits else {}


def _arc(start: Point, end: Point, bend: float) -> Array:
    """The start, the control point and the end of a quadratic curve."""
    a, b = np.array(start), np.array(end)
    return np.array([a, (a + b) / 2 + bend * np.array([b[1] - a[1], a[0] - b[0]]), b])


def _along(arc: Array, s: Array | float, t: Array | float) -> Array:
    """The point at `s`, if `t` is the same. Or else the control point of the piece between them."""
    return np.asarray((1 - s) * (1 - t) * arc[0] + (s + t - 2 * s * t) * arc[1] + s * t * arc[2])


def _nodes_hit(arc: Array, centres: Array, halves: Array) -> int:
    """An arc that ran under a node would read as two arcs, into it and out of it."""
    t = np.linspace(0, 1, 40)[:, None, None]
    return int((np.abs(_along(arc, t, t) - centres) < halves).all(axis=2).any(axis=0).sum())


def _between(arc: Array, first: Sequence[Point], second: Sequence[Point]) -> Outline:
    """The piece of it that lies outside the two nodes that have these corners."""
    t = np.linspace(0, 1, 2000)[:, None]
    points = _along(arc, t, t)
    free = t[~(_within(points, first) | _within(points, second)), 0]
    low, high = (free[0], free[-1]) if len(free) > 1 else (0, 1)
    start, control, end = _along(arc, low, low), _along(arc, low, high), _along(arc, high, high)
    cubic = (start + 2 * control) / 3, (end + 2 * control) / 3, end
    return [[(start[0], start[1])], [(x, y) for x, y in cubic]]


def _within(points: Array, corners: Sequence[Point]) -> NDArray[np.bool_]:
    """The corners run clockwise."""
    sides, away = np.roll(corners, -1, axis=0) - corners, points[:, None] - np.array(corners)
    return np.asarray((sides[:, 0] * away[..., 1] <= sides[:, 1] * away[..., 0]).all(axis=1))


def _corners(node: DiagramNode, caption: _Caption, centre: Point) -> list[Point]:
    """Clockwise. A rounded corner has three: its start, its middle and its end."""
    across, up = caption.width / 2, caption.height / 2
    if node.kind in _HEXAGONS:
        quarter = [(across - _POINT_OF_A_HEXAGON, up), (across, 0.0)]
    elif node.kind == "decision":
        quarter = [(across, up)]
    else:
        cut = _ROUNDING / 4
        quarter = [(across - _ROUNDING, up), (across - cut, up - cut), (across, up - _ROUNDING)]
    half = [*quarter, *((dx, -dy) for dx, dy in reversed(quarter))]
    return [(centre[0] + s * dx, centre[1] + s * dy) for s in (1, -1) for dx, dy in half]


def _outline(node: DiagramNode, corners: Sequence[Point]) -> Outline:
    if node.kind in (*_HEXAGONS, "decision"):
        return [[corner] for corner in (*corners, corners[0])]
    steps: list[list[Point]] = []
    for start, middle, end in np.reshape(corners, (4, 3, 2)):
        controls = ((4 * middle - other) / 3 for other in (end, start))
        steps += [(start[0], start[1])], [(x, y) for x, y in (*controls, end)]
    return [*steps, [corners[0]]]


def _node(node: DiagramNode, caption: _Caption, centre: Point) -> Iterator[Mark]:
    outline = _outline(node, _corners(node, caption, centre))
    yield Shape(outline, _SHADE if node.repeats else "white")
    line = centre[1] + caption.height / 2 - _PADDING / 2
    for lines, scale, colour in ((caption.name, 1, "black"), (caption.label, 0.8, "#555555")):
        for text in lines:
            yield Text((centre[0], line - scale * _LINE / 2), text, TEXT_SIZE * scale, colour)
            line -= scale * _LINE


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, max_lines=2, placeholder="…")


def _route(points: list[Point], offset: float, row_height: float, last_height: float) -> Outline:
    """Straight through each row, and curving between rows. It ends `offset` from the centre."""
    points = [*points[:-1], (points[-1][0] + offset, points[-1][1])]
    steps, bend = [[points[0]]], _ROW_GAP * 0.45
    for (x0, y0), (x1, y1) in pairwise(points):
        top, foot = y0 - row_height / 2, y1 + row_height / 2 + 0.07
        steps += [(x0, top)], [(x0, top - bend), (x1, foot + bend), (x1, foot)]
    return [*steps, [(points[-1][0], points[-1][1] + last_height / 2)]]
