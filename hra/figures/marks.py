"""A chart as marks on two axes. It is described once, and drawn as SVG or by Matplotlib.

Places are in the axes' units, and widths and sizes in points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hra.figures.node_positions import Point

# On and off, in widths of the line.
Dashes = tuple[float, ...]
DASHED, DOTTED = (3.7, 1.6), (1.0, 1.65)
# Its start, and then one point for each straight line and three for each cubic curve.
Outline = Sequence[Sequence[Point]]
BAR_HEIGHT, BAND_OPACITY, ARROW_WIDTH, SHAPE_WIDTH, GRID_WIDTH = 0.62, 0.45, 0.7, 1.0, 0.5
GRID, SLANT = "#dddddd", 40


@dataclass(frozen=True)
class Marker:
    """`shape` is one of Matplotlib's letters."""

    shape: str
    size: float
    is_hollow: bool = False
    edge: float = 1.0


@dataclass(frozen=True)
class Line:
    """Without a `width`, it is its markers alone."""

    x: Sequence[float]
    y: Sequence[float]
    colour: str
    width: float = 0
    dashes: Dashes = ()
    marker: Marker | None = None
    label: str = ""


@dataclass(frozen=True)
class Stretches:
    """A level line in each row, from row 0."""

    starts: Sequence[float]
    ends: Sequence[float]
    colour: str
    width: float
    label: str = ""


@dataclass(frozen=True)
class Rule:
    """Across the whole chart, where the `axis` has this value."""

    axis: Literal["x", "y"]
    value: float
    colour: str
    width: float
    dashes: Dashes = ()
    label: str = ""


@dataclass(frozen=True)
class Band:
    x: Sequence[float]
    low: Sequence[float]
    high: Sequence[float]
    colour: str
    label: str


@dataclass(frozen=True)
class Bar:
    row: int
    start: float
    end: float
    colour: str


@dataclass(frozen=True)
class Cells:
    """Values from −1 to 1 as colours, each about its column and its row, with a key beside them."""

    values: Sequence[Sequence[float]]
    quantity: str


@dataclass(frozen=True)
class Text:
    centre: Point
    text: str
    size: float
    colour: str


@dataclass(frozen=True)
class Shape:
    outline: Outline
    fill: str


@dataclass(frozen=True)
class Arrow:
    way: Outline
    dashes: Dashes = ()


Labelled = Line | Stretches | Rule | Band
Mark = Labelled | Bar | Cells | Text | Shape | Arrow


@dataclass(frozen=True)
class Axis:
    """Without `limits` it holds the marks. Its ticks are `names` at 0, 1 and so on, or else round
    numbers in the `format`, which may have to be whole."""

    label: str = ""
    limits: tuple[float, float] | None = None
    is_log: bool = False
    names: Sequence[str] | None = None
    format: str = ""
    is_whole: bool = False
    has_grid: bool = False


@dataclass(frozen=True)
class Plot:
    """`size` is in inches. Later marks cover earlier ones. A bare plot shows no axes."""

    size: tuple[float, float]
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend_columns: int = 2
    is_bare: bool = False

    @property
    def legend(self) -> list[Labelled]:
        """A band lies under its lines, and is named after them."""
        named = (mark for mark in self.marks if isinstance(mark, Labelled) and mark.label)
        return sorted(named, key=lambda mark: isinstance(mark, Band))

    @property
    def cells(self) -> Cells | None:
        return next((mark for mark in self.marks if isinstance(mark, Cells)), None)
