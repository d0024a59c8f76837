"""Draws the document's figures."""

import io
import math
import warnings
from typing import Any, cast

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from hra.blocks import document
from hra.blocks.document import (
    Density,
    Diagram,
    Heat,
    Intervals,
    Lines,
    Radar,
    Spans,
    Timelines,
    Web,
)
from hra.blocks.wording import breadth, fixed, writable
from hra.figures.diagram import draw_network
from hra.figures.maps import draw_density, draw_radar, draw_web
from hra.figures.sheets import picture_svg, tree_svg
from hra.figures.style import (
    COLOURS,
    GREY,
    INK,
    LIGHT,
    MARKERS,
    STYLE,
    WARM,
    WIDTH,
    Canvas,
    own_canvas,
    short,
)


def to_svg(block: document.Figure) -> str:
    """Text stays text, so that the renderer can find a font for any script."""
    if isinstance(block, document.Tree):
        return tree_svg(block)
    if isinstance(block, document.Picture):
        return picture_svg(block)
    style = STYLE | {"svg.fonttype": "none", "svg.hashsalt": "hra"}
    stream = io.StringIO()
    # The user's own settings could send the labels through TeX.
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = cast(Figure, draw(block, own_canvas).figure)
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return writable(stream.getvalue())


def draw(block: document.Chart, canvas: Canvas) -> Axes:
    match block:
        case Diagram():
            return draw_network(block, canvas)
        case Heat():
            return _heat(block, canvas)
        case Radar():
            return draw_radar(block, canvas)
        case Web():
            return draw_web(block, canvas)
        case Density():
            return draw_density(block, canvas)
        case Lines():
            axes = _chart(canvas, 2.7, short(block.x_label, 80))
            _lines(axes, block)
        case Spans():
            axes = _chart(canvas, 0.8 + 0.21 * len(block.spans), short(block.x_label, 56))
            _spans(axes, block)
        case Intervals():
            axes = _chart(canvas, 0.8 + 0.21 * len(block.rows), short(block.x_label, 56))
            _intervals(axes, block)
        case Timelines():
            axes = _chart(canvas, 0.9 + 0.25 * len(block.rows), "Minutes from the initiating event")
            _timelines(axes, block)
    return axes


def _chart(canvas: Canvas, height: float, x_label: str) -> Axes:
    axes = canvas((WIDTH, height), False)
    axes.set_xlabel(x_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _legend_above(axes: Axes, columns: int = 2) -> None:
    axes.legend(frameon=False, ncols=columns, loc="lower center", bbox_to_anchor=(0.5, 1))


def _heat(block: Heat, canvas: Canvas) -> Axes:
    rows, columns = len(block.rows), len(block.columns)
    size = (min(WIDTH, 2.6 + 0.6 * columns), min(8.0, 1.3 + 0.24 * rows))
    axes = canvas(size, False)
    mesh = axes.pcolormesh(block.values, cmap="RdBu", vmin=-1, vmax=1)
    axes.figure.colorbar(mesh, aspect=30, label=block.quantity)
    axes.invert_yaxis()
    if max(rows, columns) <= 40:
        axes.set_yticks([i + 0.5 for i in range(rows)], [short(row, 26) for row in block.rows])
        labels = [short(column, 20) for column in block.columns]
        axes.set_xticks([i + 0.5 for i in range(columns)], labels, rotation=40, ha="right")
    for i, row in enumerate(block.values if columns <= 14 and rows <= 28 else ()):
        for j, value in enumerate(row):
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(
                j + 0.5, i + 0.5, fixed(value, 2), ha="center", va="center", c=colour, size=6.5
            )
    return axes


def _lines(axes: Axes, block: Lines) -> None:
    x = block.x or range(block.start, block.start + len(next(iter(block.series.values()))))
    for index, (label, values) in enumerate(block.series.items()):
        marker = MARKERS[index % len(MARKERS)] if len(values) <= 40 else ""
        style: dict[str, Any] = {"color": COLOURS[index % len(COLOURS)], "marker": marker}
        if index and not block.peers:
            style = {"color": GREY, "linestyle": ("--", ":")[(index - 1) % 2]}
        # Matplotlib leaves a label that starts with _ out of the legend.
        axes.plot(
            x, values, label=f"\u200b{short(label, 32)}", lw=1.2, ms=3.5, clip_on=False, **style
        )
    if block.band:
        axes.fill_between(x, *block.band[1:], color=LIGHT, alpha=0.45, lw=0, label=block.band[0])
    if block.level is not None:
        axes.axhline(block.level, color=GREY, lw=0.6, linestyle=":")
    every = [v for values in (*block.series.values(), *(block.band or ())[1:]) for v in values]
    every = [*filter(math.isfinite, every)] or [0]
    if block.level is None and not block.linear and 0 < min(every) < max(every) / 100:
        axes.set_yscale("log")
        axes.yaxis.set_minor_formatter(NullFormatter())
    elif min(every) >= 0:
        axes.set_ylim(0, max(every) * 1.1 or 1)
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:.3g}")
    if block.x is None or (block.linear and not any(tick % 1 for tick in x)):
        axes.xaxis.set_major_locator(MaxNLocator(nbins=12, integer=True))
    elif not block.linear and 0 < min(x) * 50 <= max(x):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:.3g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(short(block.y_label, 36))
    _legend_above(axes, 3 if sum(sorted(map(breadth, block.series))[-3:]) <= 60 else 2)


def _intervals(axes: Axes, block: Intervals) -> None:
    labels, lows, means, highs = zip(*block.rows, strict=True)
    rows = range(len(labels))
    axes.hlines(rows, lows, highs, color=LIGHT, lw=3, label="5th to 95th percentile")
    axes.plot(means, rows, "o", color=INK, ms=4.5, label="mean", clip_on=False)
    axes.set_xscale("log")
    axes.set_xlim(max(min(lows), min(means) * 1e-4) / 2, 1)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:.0e}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(rows, [short(label) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x", color="#dddddd", lw=0.5)
    _legend_above(axes)


def _timelines(axes: Axes, block: Timelines) -> None:
    labels, cues, decided, done, closes = zip(*block.rows, strict=True)
    rows = range(len(labels))
    axes.hlines(rows, cues, closes, color=GREY, lw=0.8)
    axes.hlines(rows, cues, decided, color=LIGHT, lw=9, label="deciding, from the cue")
    axes.hlines(rows, decided, done, color=INK, lw=9, label="acting")
    axes.plot(closes, rows, "|", color=WARM, ms=13, mew=2, label="the window closes")
    axes.set_xlim(0, 1.03 * max(*done, *closes) or 1)
    axes.set_yticks(rows, [short(label) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    _legend_above(axes, 3)


def _bar_label(label: str) -> str:
    """A finding in words is long. Wide letters leave the axis's own label less room."""
    return short(label, 52 if breadth(label) == len(label) else 40)


def _spans(axes: Axes, block: Spans) -> None:
    for row, (_, start, end) in enumerate(block.spans):
        if block.plain:
            axes.barh(row, end - start, 0.62, start, color=LIGHT)
        elif block.baseline is None:
            axes.plot([start, end], [row, row], color=LIGHT, lw=3, solid_capstyle="butt")
            axes.plot(
                start, row, "o", mfc="white", mec=INK, ms=5, label="without" if row == 0 else None
            )
            axes.plot(end, row, "o", color=INK, ms=5, label="with" if row == 0 else None)
        else:
            middle = min(max(block.baseline, start), end)
            axes.barh(row, middle - start, 0.62, start, color=LIGHT)
            axes.barh(row, end - middle, 0.62, middle, color=WARM)
    if block.baseline is not None:
        axes.axvline(block.baseline, color="black", lw=0.8, label=f"baseline {block.baseline:.3g}")
    axes.set_yticks(range(len(block.spans)), [_bar_label(label) for label, _, _ in block.spans])
    axes.set_ylim(len(block.spans) - 0.4, -0.6)
    top = max(max(start, end) for _, start, end in block.spans)
    axes.set_xlim(0, (1.05 * top if block.plain else min(1.02, 1.05 * top)) or 1)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:.3g}")
    if not block.plain:
        _legend_above(axes)
