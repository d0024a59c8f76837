"""A figure in a user's own axes, or in a new figure of pyplot's."""

import textwrap

import matplotlib
from matplotlib.axes import Axes

from hra.blocks.document import Chart
from hra.figures.matplotlib_axes import STYLE, draw
from hra.figures.style import GREY

_TITLE_WIDTH, _WARNING_WIDTH = 64, 96
# In inches, for the title and the warning.
_ROOM = 0.8


def plotted(block: Chart, ax: Axes | None, warning: str) -> Axes:
    def canvas(size: tuple[float, float], is_bare: bool) -> Axes:
        if ax is not None:
            return ax
        from matplotlib import pyplot

        return pyplot.figure(figsize=(size[0], size[1] + _ROOM), layout="constrained").add_subplot()

    # A user's text is no formula, and the user's settings could send it through TeX.
    with matplotlib.rc_context(STYLE | {"text.usetex": False}):
        axes = draw(block, canvas)
        if not axes.axison:
            axes.set_aspect("equal")
        axes.set_title(textwrap.fill(block.caption, _TITLE_WIDTH), pad=_above(axes) + 6)
        if warning:
            below = axes.xaxis.label if axes.axison else "axes fraction"
            text = textwrap.fill(warning, _WARNING_WIDTH, max_lines=3)
            axes.annotate(
                text,
                (0.5, 0),
                (0, -4),
                below,
                "offset points",
                ha="center",
                va="top",
                c=GREY,
                size=7,
            )
    return axes


def _above(axes: Axes) -> float:
    """How far the legend reaches over the axes, in points."""
    if (legend := axes.get_legend()) is None:
        return 0
    pixels = legend.get_window_extent().y1 - axes.get_window_extent().y1
    return float(max(pixels, 0) * 72 / axes.figure.dpi)
