"""Draws a network: where its file placed the nodes, if they fit there, and else in rows."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch, Polygon
from matplotlib.path import Path

from hra.base.names import fold
from hra.blocks.document import Diagram, DiagramNode
from hra.blocks.wording import breadth
from hra.figures.node_positions import Point, layered
from hra.figures.style import INK, Canvas
from networks.model import Array

_SHADE = "#d9e4f1"
# In inches.
_CHARACTER, _LINE, _PADDING, _GAP, _ROW_GAP = 0.075, 0.14, 0.16, 0.22, 0.46
_PIXEL, _LARGEST_PIXEL = 1 / 110, 1 / 45
_LARGEST_SHEET = 40
_BENDS = (0, 0.2, -0.2, 0.35, -0.35, 0.55, -0.55)
_DASHED = (0, (2.5, 1.5))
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


def draw_network(block: Diagram, canvas: Canvas) -> Axes:
    nodes = block.nodes
    captions, at, routes, (left, right, bottom, top) = _laid_out(nodes)
    tallest = max(caption.height for caption in captions.values())
    axes = canvas((right - left, top - bottom), True)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    shapes = {name: _node(axes, nodes[name], captions[name], at[name]) for name in at}

    centres = np.array(list(at.values()))
    halves = np.array([(captions[name].width, captions[name].height) for name in at]) / 2 + 0.03

    def direct(parent: str, child: str, bends: Sequence[float], **style: Any) -> None:
        bend = min(
            bends, key=lambda curve: _nodes_hit(at[parent], at[child], curve, centres, halves)
        )
        ends = {"patchA": shapes[parent], "patchB": shapes[child], "shrinkA": 0, "shrinkB": 0}
        curve = f"arc3,rad={bend}"
        _arrow(axes, posA=at[parent], posB=at[child], connectionstyle=curve, **ends, **style)

    for child, node in nodes.items():
        caption = captions[child]
        if routes:
            entering = sorted(node.parents, key=lambda parent: routes[parent, child][-2][0])
            for index, parent in enumerate(entering):
                offset = ((index + 0.5) / len(entering) - 0.5) * (caption.width - 0.3)
                _arrow(axes, path=_route(routes[parent, child], offset, tallest, caption.height))
        else:
            for parent in node.parents:
                direct(parent, child, _BENDS)
        for parent in node.previous:
            if parent != child:
                direct(parent, child, _BENDS[3:], linestyle=_DASHED)
                continue
            x, y = at[child][0] + caption.width / 2 - 0.03, at[child][1]
            loop = [(x, y + 0.08), (x + 0.3, y + 0.3), (x + 0.3, y - 0.3), (x, y - 0.08)]
            _arrow(axes, path=Path(loop, [Path.MOVETO, *[Path.CURVE4] * 3]), linestyle=_DASHED)
    return axes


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


def _nodes_hit(start: Point, end: Point, bend: float, centres: Array, halves: Array) -> int:
    """An arc that ran under a node would read as two arcs, into it and out of it."""
    a, b, t = np.array(start), np.array(end), np.linspace(0, 1, 40)[:, None, None]
    control = (a + b) / 2 + bend * np.array([b[1] - a[1], a[0] - b[0]])
    curve = (1 - t) ** 2 * a + 2 * t * (1 - t) * control + t**2 * b
    return int((np.abs(curve - centres) < halves).all(axis=2).any(axis=0).sum())


def _node(axes: Axes, node: DiagramNode, caption: _Caption, centre: Point) -> Patch:
    (x, y), across, up = centre, caption.width / 2, caption.height / 2
    style: dict[str, Any] = {"fc": _SHADE if node.repeats else "white", "ec": INK, "zorder": 2}
    shape: Patch
    if node.kind not in _HEXAGONS:
        rounding = "square,pad=0" if node.kind == "decision" else "round,pad=0,rounding_size=0.15"
        shape = FancyBboxPatch((x - across, y - up), 2 * across, 2 * up, rounding, **style)
    else:
        half = [(across - 0.13, up), (across, 0), (across - 0.13, -up)]
        shape = Polygon([(x + s * dx, y + s * dy) for s in (1, -1) for dx, dy in half], **style)
    centred: dict[str, Any] = {"ha": "center", "va": "center_baseline"}
    line = y + up - _PADDING / 2
    for lines, scale, colour in ((caption.name, 1, "black"), (caption.label, 0.8, "#555555")):
        for text in lines:
            middle = line - scale * _LINE / 2
            axes.text(x, middle, text, size=8.5 * scale, color=colour, zorder=3, **centred)
            line -= scale * _LINE
    return axes.add_patch(shape)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, max_lines=2, placeholder="…")


def _arrow(axes: Axes, **options: Any) -> None:
    axes.add_patch(
        FancyArrowPatch(arrowstyle="-|>", mutation_scale=8, color=INK, lw=0.7, zorder=1, **options)
    )


def _route(points: list[Point], offset: float, row_height: float, last_height: float) -> Path:
    """Straight through each row, and curving between rows. It ends `offset` from the centre."""
    points = [*points[:-1], (points[-1][0] + offset, points[-1][1])]
    vertices, codes, bend = [points[0]], [Path.MOVETO], _ROW_GAP * 0.45
    for (x0, y0), (x1, y1) in pairwise(points):
        top, foot = y0 - row_height / 2, y1 + row_height / 2 + 0.07
        vertices += [(x0, top), (x0, top - bend), (x1, foot + bend), (x1, foot)]
        codes += [Path.LINETO, *[Path.CURVE4] * 3]
    return Path(
        [*vertices, (points[-1][0], points[-1][1] + last_height / 2)], [*codes, Path.LINETO]
    )
