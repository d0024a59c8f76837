"""Writes a plot straight as SVG, with its axes and its legend."""

import math
from collections.abc import Iterator, Sequence

from hra.figures import svg
from hra.figures.fonts import ems
from hra.figures.marks import GRID, GRID_WIDTH, SLANT, Axis, Band, Labelled, Line, Plot, Rule
from hra.figures.scales import Scale
from hra.figures.style import RED_TO_BLUE, TEXT_SIZE
from hra.figures.svg_marks import TO_BASELINE, Frame, band, drawn, marker

# In points.
_EDGE, _TICK, _SMALL_TICK, _TO_LABEL, _LINE, _AXIS_WIDTH = 3.5, 3.5, 2, 7, 12.5, 0.8
_SAMPLE, _TO_ENTRY, _TO_COLUMN, _UNDER_LEGEND, _TO_KEY = 17, 7, 17, 7, 12
_MIDDLE = TO_BASELINE * TEXT_SIZE
_CENTRED, _ENDING = 'text-anchor="middle"', 'text-anchor="end"'
_KEY_TICKS = [(n / 4, f"{n / 4:.2f}".replace("-", "−")) for n in range(-4, 5)]
_SINE, _COSINE = math.sin(math.radians(SLANT)), math.cos(math.radians(SLANT))


def plot_svg(plot: Plot) -> str:
    width, height = (72 * inches for inches in plot.size)
    legend = _Legend(plot.legend, plot.legend_columns, width)
    frame = _frame(plot, width, height, legend.height)
    content = [svg.area(svg.box(0, 0, width, height), "white")]
    for tick, _ in frame.x.ticks if plot.x.has_grid else ():
        content += drawn(Rule("x", tick, GRID, GRID_WIDTH), frame)
    content += (element for mark in plot.marks for element in drawn(mark, frame))
    if not plot.is_bare:
        content += _axes(frame, is_boxed=bool(plot.cells))
        content += _titles(frame, width, height)
        content += legend.drawn(_inside((frame.left + frame.right) / 2, legend.width, width))
    if plot.cells:
        content += _colour_key(frame, plot.cells.quantity, width, height)
    return svg.sheet(width, height, TEXT_SIZE, f'<g stroke-linejoin="round">{"".join(content)}</g>')


def _width(text: str) -> float:
    return TEXT_SIZE * ems(text)


def _inside(middle: float, length: float, room: float) -> float:
    """The nearest place to `middle` for the middle of something that must stay on the sheet."""
    half = min(length / 2 + _EDGE, room / 2)
    return min(max(middle, half), room - half)


def _values(plot: Plot, axis: str) -> Iterator[float]:
    for mark in plot.marks:
        if isinstance(mark, Line):
            yield from mark.x if axis == "x" else mark.y
        elif isinstance(mark, Band):
            yield from mark.x if axis == "x" else (*mark.low, *mark.high)
        elif isinstance(mark, Rule) and mark.axis == axis:
            yield mark.value


def _steps(axis: Axis, length: float, least_step: float) -> int:
    return max(1, min(int(length / least_step), 12 if axis.is_whole else 9))


def _frame(plot: Plot, width: float, height: float, legend_height: float) -> Frame:
    """What the labels leave of the sheet."""
    if plot.is_bare:
        return Frame(Scale(plot.x, (), 1), Scale(plot.y, (), 1), 0, 0, width, height)
    slanted = [*map(_width, plot.x.names or ())]
    top = _EDGE + (legend_height or TEXT_SIZE / 2)
    under = _SINE * max(slanted, default=0) + TEXT_SIZE + (_LINE if plot.x.label else 0)
    bottom = height - _EDGE - under - _TO_LABEL
    y = Scale(plot.y, _values(plot, "y"), _steps(plot.y, bottom - top, 2 * TEXT_SIZE))
    left = max((_width(label) for _, label in y.ticks), default=0) + _TO_LABEL
    left += _LINE if plot.y.label else 0
    left = _EDGE + max(left, _COSINE * max(slanted, default=0) if slanted else 0)
    right = width - _EDGE - (_key_width(bottom - top) + _TO_KEY + 46 if plot.cells else 0)
    for most in range(_steps(plot.x, right - left, 3 * TEXT_SIZE), 0, -1):
        x = Scale(plot.x, _values(plot, "x"), most)
        widest = max((_width(label) for _, label in x.ticks), default=0)
        if slanted or len(x.ticks) * (widest + TEXT_SIZE) <= right - left:
            break
    for tick, label in () if slanted else x.ticks[-1:]:
        beyond = _width(label) / 2 - (1 - x.share(tick)) * (right - left)
        right -= max(beyond, 0)
    return Frame(x, y, left, top, right, bottom)


def _axes(frame: Frame, is_boxed: bool) -> Iterator[str]:
    left, top, right, bottom = frame.left, frame.top, frame.right, frame.bottom
    corner = svg.through((left, top), (left, bottom), (right, bottom))
    ways = [svg.box(left, top, right, bottom) + "Z" if is_boxed else corner]
    for tick, label in frame.x.ticks:
        x, y = frame.across(tick), bottom + _TO_LABEL + 2 * _MIDDLE
        ways.append(svg.through((x, bottom), (x, bottom + _TICK)))
        turned = f'{_ENDING} transform="rotate({-SLANT} {x:.1f} {y:.1f})"'
        yield svg.text(x, y, label, turned if frame.x.axis.names else _CENTRED)
    for tick, label in frame.y.ticks:
        y = frame.up(tick)
        ways.append(svg.through((left, y), (left - _TICK, y)))
        yield svg.text(left - _TO_LABEL, y + _MIDDLE, label, _ENDING)
    for x in map(frame.across, frame.x.small_ticks):
        ways.append(svg.through((x, bottom), (x, bottom + _SMALL_TICK)))
    for y in map(frame.up, frame.y.small_ticks):
        ways.append(svg.through((left, y), (left - _SMALL_TICK, y)))
    yield svg.stroke("".join(ways), "black", _AXIS_WIDTH)


def _titles(frame: Frame, width: float, height: float) -> Iterator[str]:
    if label := frame.x.axis.label:
        middle = _inside((frame.left + frame.right) / 2, _width(label), width)
        yield svg.text(middle, height - _EDGE - 2, label, _CENTRED)
    if label := frame.y.axis.label:
        yield _upright(_EDGE + 7, label, frame, height)


def _upright(x: float, label: str, frame: Frame, height: float) -> str:
    y = _inside((frame.top + frame.bottom) / 2, _width(label), height)
    return svg.text(x, y, label, f'{_CENTRED} transform="rotate(-90 {x:.1f} {y:.1f})"')


def _key_width(height: float) -> float:
    return max(height / 30, 4)


def _colour_key(frame: Frame, quantity: str, width: float, height: float) -> Iterator[str]:
    length, left = frame.bottom - frame.top, frame.right + _TO_KEY
    right, last = left + _key_width(length), len(RED_TO_BLUE) - 1
    stops = (f'<stop offset="{n / last:g}" stop-color="{c}"/>' for n, c in enumerate(RED_TO_BLUE))
    yield f'<linearGradient id="key" x2="0" y1="1" y2="0">{"".join(stops)}</linearGradient>'
    edge = f'stroke="black" stroke-width="{_AXIS_WIDTH}"'
    yield svg.area(svg.box(left, frame.top, right, frame.bottom), "url(#key)", edge)
    stride = next((n for n in (1, 2) if n * length / 8 >= _LINE), 4)
    for value, label in _KEY_TICKS[::stride]:
        y = frame.bottom - (value + 1) / 2 * length
        yield svg.stroke(svg.through((right, y), (right + _TICK, y)), "black", _AXIS_WIDTH)
        yield svg.text(right + _TO_LABEL, y + _MIDDLE, label)
    yield _upright(width - _EDGE - 2, quantity, frame, height)


class _Legend:
    """Above the axes, column by column. It has fewer columns where the sheet is too narrow."""

    def __init__(self, entries: Sequence[Labelled], most_columns: int, room: float) -> None:
        for count in range(most_columns, 0, -1):
            rows = math.ceil(len(entries) / count) or 1
            self._columns = [entries[n : n + rows] for n in range(0, len(entries), rows)]
            self.width = sum(map(self._width_of, self._columns)) - _TO_COLUMN
            if self.width <= room - 2 * _EDGE:
                break
        self.height = rows * _LINE + _UNDER_LEGEND if entries else 0

    @staticmethod
    def _width_of(column: Sequence[Labelled]) -> float:
        return _SAMPLE + _TO_ENTRY + max(_width(entry.label) for entry in column) + _TO_COLUMN

    def drawn(self, middle: float) -> Iterator[str]:
        x = middle - self.width / 2
        for column in self._columns:
            for row, entry in enumerate(column):
                y = _EDGE + (row + 0.5) * _LINE
                yield from _sample(entry, x, y)
                yield svg.text(x + _SAMPLE + _TO_ENTRY, y + _MIDDLE, entry.label)
            x += self._width_of(column)


def _sample(mark: Labelled, x: float, y: float) -> Iterator[str]:
    if isinstance(mark, Band):
        yield band(svg.box(x, y - 3, x + _SAMPLE, y + 3), mark.colour)
    elif mark.width:
        dashes = mark.dashes if isinstance(mark, Line | Rule) else ()
        yield svg.stroke(svg.through((x, y), (x + _SAMPLE, y)), mark.colour, mark.width, dashes)
    if isinstance(mark, Line) and mark.marker:
        yield marker(mark.marker, (x + _SAMPLE / 2, y), mark.colour)
