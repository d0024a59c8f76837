"""Draws a chart on Matplotlib's axes."""

import io
import warnings
from typing import Any, cast

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection as Filled
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, NullFormatter

from hra.blocks.document import Chart, Density, Radar, Web
from hra.blocks.wording import writable
from hra.figures import marks
from hra.figures.charts import plot_of
from hra.figures.maps import Canvas, draw_density, draw_radar, draw_web
from hra.figures.style import INK, RED_TO_BLUE, TEXT_SIZE

STYLE: dict[Any, Any] = {"text.parse_math": False, "font.size": TEXT_SIZE}


def draw(block: Chart, canvas: Canvas) -> Axes:
    match block:
        case Radar():
            return draw_radar(block, canvas)
        case Web():
            return draw_web(block, canvas)
        case Density():
            return draw_density(block, canvas)
    return _draw_plot(plot_of(block), canvas)


def matplotlib_svg(block: Chart) -> str:
    style = STYLE | {"svg.fonttype": "none", "svg.hashsalt": "hra"}
    stream = io.StringIO()
    # The user's own settings could send the labels through TeX.
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = cast(Figure, draw(block, _own_canvas).figure)
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return writable(stream.getvalue())


def _own_canvas(size: tuple[float, float], is_bare: bool) -> Axes:
    if is_bare:
        return Figure(figsize=size).add_axes((0, 0, 1, 1))
    return Figure(figsize=size, layout="constrained").add_subplot()


def _draw_plot(plot: marks.Plot, canvas: Canvas) -> Axes:
    axes = canvas(plot.size, plot.is_bare)
    for mark in plot.marks:
        _draw_mark(axes, mark)
    _set_axis(axes, "x", plot.x)
    _set_axis(axes, "y", plot.y)
    if plot.is_bare:
        axes.set_axis_off()
    elif not plot.cells:
        axes.spines[["top", "right"]].set_visible(False)
    if plot.legend:
        # The axes may be the user's, with labels of their own.
        keys = sorted(axes.get_legend_handles_labels()[0], key=lambda key: isinstance(key, Filled))
        above: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
        axes.legend(handles=keys, frameon=False, ncols=plot.legend_columns, **above)
    return axes


def _set_axis(axes: Axes, name: str, axis: marks.Axis) -> None:
    own = axes.xaxis if name == "x" else axes.yaxis
    own.set_label_text(axis.label)
    if axis.is_log:
        axes.set(**{f"{name}scale": "log"})
        own.set_minor_formatter(NullFormatter())
    if axis.names is not None:
        slant: dict[str, Any] = {"rotation": marks.SLANT, "ha": "right"} if name == "x" else {}
        own.set_ticks(range(len(axis.names)), axis.names, **slant)
    elif axis.is_whole:
        own.set_major_locator(MaxNLocator(nbins=12, integer=True))
    if axis.format:
        own.set_major_formatter(lambda value, _: format(value, axis.format))
    if axis.limits:
        axes.set(**{f"{name}lim": axis.limits})
    if axis.has_grid:
        own.grid(color=marks.GRID, lw=marks.GRID_WIDTH)


def _labelled(mark: marks.Labelled) -> dict[str, Any]:
    # Matplotlib leaves a label that starts with _ out of the legend.
    label = f"\u200b{mark.label}" if mark.label.startswith("_") else mark.label
    return {"color": mark.colour, "label": label or None}


def _dashed(dashes: marks.Dashes) -> Any:
    return (0, dashes) if dashes else "-"


def _draw_mark(axes: Axes, mark: marks.Mark) -> None:
    match mark:
        case marks.Line():
            style = _labelled(mark)
            style["ls"] = _dashed(mark.dashes) if mark.width else ""
            if marker := mark.marker:
                fill = "white" if marker.is_hollow else mark.colour
                style |= {
                    "marker": marker.shape,
                    "ms": marker.size,
                    "mew": marker.edge,
                    "mfc": fill,
                }
            axes.plot(mark.x, mark.y, lw=mark.width, clip_on=False, solid_capstyle="butt", **style)
        case marks.Stretches():
            rows = range(len(mark.starts))
            axes.hlines(rows, mark.starts, mark.ends, lw=mark.width, **_labelled(mark))
        case marks.Rule():
            rule = axes.axvline if mark.axis == "x" else axes.axhline
            rule(mark.value, lw=mark.width, ls=_dashed(mark.dashes), **_labelled(mark))
        case marks.Band():
            alpha = marks.BAND_OPACITY
            axes.fill_between(mark.x, mark.low, mark.high, alpha=alpha, lw=0, **_labelled(mark))
        case marks.Bar():
            length = mark.end - mark.start
            axes.barh(mark.row, length, marks.BAR_HEIGHT, mark.start, color=mark.colour)
        case marks.Cells():
            down, across = (np.arange(count + 1) - 0.5 for count in np.shape(mark.values))
            colours = LinearSegmentedColormap.from_list("red to blue", RED_TO_BLUE)
            mesh = axes.pcolormesh(across, down, mark.values, cmap=colours, vmin=-1, vmax=1)
            axes.figure.colorbar(mesh, aspect=30, label=mark.quantity)
        case marks.Text():
            centred: dict[str, Any] = {"ha": "center", "va": "center_baseline"}
            axes.text(*mark.centre, mark.text, size=mark.size, color=mark.colour, **centred)
        case marks.Shape():
            axes.add_patch(
                PathPatch(_path(mark.outline), fc=mark.fill, ec=INK, lw=marks.SHAPE_WIDTH)
            )
        case marks.Arrow():
            line = {"color": INK, "lw": marks.ARROW_WIDTH, "ls": _dashed(mark.dashes)}
            way = _path(mark.way)
            axes.add_patch(FancyArrowPatch(path=way, arrowstyle="-|>", mutation_scale=8, **line))


def _path(outline: marks.Outline) -> Path:
    codes = [Path.LINETO if len(step) == 1 else Path.CURVE4 for step in outline for _ in step]
    return Path([point for step in outline for point in step], [Path.MOVETO, *codes[1:]])
