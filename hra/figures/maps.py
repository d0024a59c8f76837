"""Figures that fill a plane: the radar plot, the correlation graph and the gaze map."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path

from hra.blocks.document import Density, Radar, Web
from hra.figures.style import COLOURS, GREY, INK, MARKERS, WARM, WIDTH, short
from networks.model import Array

# It gives the axes for a figure of this size in inches, which may be bare of ticks and margins.
Canvas = Callable[[tuple[float, float], bool], Axes]


def _ring(names: Sequence[str], canvas: Canvas) -> tuple[Axes, Array]:
    """The names clockwise from the top, and a point on the unit circle for each."""
    axes = canvas((WIDTH, WIDTH), True)
    axes.set(xlim=(-2.1, 2.1), ylim=(-2.1, 2.1))
    axes.set_axis_off()
    angles = math.pi / 2 - 2 * math.pi * np.arange(len(names)) / len(names)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    for name, angle, (x, y) in zip(names, np.degrees(angles), points, strict=True):
        is_left = x < -1e-9
        axes.text(
            *(1.06 * x, 1.06 * y, short(name, 28)),
            rotation=angle + 180 if is_left else angle,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            size=7,
        )
    return axes, points


def draw_radar(block: Radar, canvas: Canvas) -> Axes:
    axes, points = _ring(block.spokes, canvas)
    for x, y in points:
        axes.plot([0, x], [0, y], color="#dddddd", lw=0.5)
    for radius in (0.25, 0.5, 0.75, 1):
        axes.add_patch(Circle((0, 0), radius, fill=False, color="#cccccc", lw=0.5))
        axes.text(0.015, radius - 0.01, f"{radius:g}", color=GREY, size=6, va="top")
    for index, (label, values) in enumerate(block.series.items()):
        x, y = (points * np.array(values)[:, None])[[*range(len(points)), 0]].T
        colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
        axes.plot(
            x, y, color=colour, marker=marker, ms=3, lw=1.1, label=f"\u200b{short(label, 24)}"
        )
        axes.fill(x, y, color=colour, alpha=0.08)
    axes.legend(frameon=False, loc="upper left")
    return axes


def draw_web(block: Web, canvas: Canvas) -> Axes:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    names = list(dict.fromkeys(name for link in block.links for name in link[:2]))
    linked = np.zeros((len(names), len(names)))
    for first, second, _ in block.links:
        linked[names.index(first), names.index(second)] = 1
    # This order keeps linked names near each other.
    names = [names[i] for i in reverse_cuthill_mckee(csr_array(linked + linked.T))]
    axes, points = _ring(names, canvas)
    for first, second, r in block.links:
        a, b = points[names.index(first)], points[names.index(second)]
        curve = Path([a, (a + b) / 4, b], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        colour, dashes = (INK, "-") if r > 0 else (WARM, "--")
        axes.add_patch(
            PathPatch(curve, fill=False, color=colour, ls=dashes, lw=2.2 * r**2, alpha=0.7)
        )
    axes.plot(*points.T, "o", color=INK, ms=3)
    keys = [Line2D([], [], color=INK), Line2D([], [], color=WARM, ls="--")]
    axes.legend(keys, ["rise together", "move apart"], frameon=False, loc="upper left")
    return axes


def draw_density(block: Density, canvas: Canvas) -> Axes:
    rows, columns = len(block.shares), len(block.shares[0])
    axes = canvas((WIDTH, min(7.0, 0.6 + 4.7 * rows / columns)), False)
    axes.set(xlabel=f"x, {block.unit}", ylabel=f"y, {block.unit}")
    extent = (0, block.size[0], block.size[1], 0)
    image = axes.imshow(
        100 * np.array(block.shares),
        "inferno",
        extent=extent,
        aspect="auto",
        vmin=0,
        interpolation="bicubic",
    )
    axes.figure.colorbar(image, aspect=30, label="% of the gaze time in a cell")
    return axes
