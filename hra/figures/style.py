"""What all figures share."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hra.blocks.wording import breadth

WIDTH = 6.2
INK, GREY, LIGHT, WARM = "#1f3a5f", "#666666", "#8fb0d6", "#b5482a"
COLOURS = (INK, WARM, "#2a7f62", "#b8860b", "#7b4f9d", "#3f8fc4", GREY, "#c2578a")
MARKERS = "os^Dv<>p"
STYLE: dict[Any, Any] = {"text.parse_math": False, "font.size": 8.5}

# It gives the axes for a figure of this size in inches, which may be bare of ticks and margins.
Canvas = Callable[[tuple[float, float], bool], Axes]


def own_canvas(size: tuple[float, float], is_bare: bool) -> Axes:
    if is_bare:
        return Figure(figsize=size).add_axes((0, 0, 1, 1))
    return Figure(figsize=size, layout="constrained").add_subplot()


def short(text: str, most: int = 40) -> str:
    """Its two ends, if it is broader than `most`."""
    ends = (f"{text[:n]}…{text[1 - n :]}" for n in range(most // 2, 1, -1))
    return next(candidate for candidate in (text, *ends) if breadth(candidate) <= most)
