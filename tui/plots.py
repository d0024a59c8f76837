"""Curves and bars in characters. Small probabilities get a logarithmic axis."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

from rich.cells import cell_len
from rich.text import Text

from hra.blocks import Intervals, Lines, Spans, Timelines, brief
from tui.canvas import COLOURS, MARKS, Canvas, Point
from tui.labels import Labels
from tui.text import one_line

_MOST_DECADES, _SMALL, _WIDE = 12, 0.01, 100


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[float]
    is_log: bool = False

    def share(self, value: float) -> float:
        if self.is_log:
            return math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def label(self, tick: float) -> str:
        return (
            f"{tick:.0e}".replace("e-0", "e-") if self.is_log and tick < _SMALL else f"{tick:.6g}"
        )


def axis_for(values: Sequence[float], steps: int, may_be_log: bool, from_zero: bool = True) -> Axis:
    """With about so many `steps` between round ticks."""
    known = [value for value in values if math.isfinite(value)] or [0.0]
    low, high, steps = min(known), max(known), max(1, steps)
    least = min((value for value in known if value > 1e-300), default=1)
    if may_be_log and low >= 0 and least < _SMALL and least < high / (10 if high < _SMALL else 100):
        last = math.ceil(math.log10(high))
        first = max(math.ceil(math.log10(least)) - 1, last - _MOST_DECADES)
        stride = -(-(last - first) // steps)
        return Axis(
            10.0**first, 10.0**last, [10.0**n for n in range(last, first - 1, -stride)], True
        )
    low = min(low, 0) if from_zero else low
    span = high - low if high - low > 1e-9 * abs(high) and high - low > 1e-300 else abs(high) or 1
    power = 10.0 ** math.floor(math.log10(span / steps))
    step = next(k * power for k in (1, 2, 2.5, 5, 10) if k * power >= span / steps * 0.999)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    ticks = [n * step for n in range(first, max(last, first + 1) + 1)]
    return Axis(ticks[0], ticks[-1], ticks)


def _ruler(axis: Axis, start: int, cells: int) -> Text:
    """Each label begins at its tick, unless it would then run off the end."""
    line = ""
    for tick in sorted(axis.ticks):
        label = axis.label(tick)
        at = start + min(round(axis.share(tick) * (cells - 1)), cells - len(label))
        if at > len(line) or not line:
            line = line.ljust(at) + label
    return Text(line, "dim", no_wrap=True)


def _between(points: Sequence[Point], x: float) -> float:
    (a, low), (b, high) = next(
        (pair for pair in pairwise(points) if pair[1][0] >= x), (points[-1], points[-1])
    )
    return low + (high - low) * min(max((x - a) / (b - a), 0), 1) if b > a else high


def curves(figure: Lines, width: int, height: int, from_zero: bool = True) -> Iterator[Text]:
    """The first series is a line and references are dotted, so that colour is not needed."""
    rows, edges = max(2, height - 1), figure.band[1:] if figure.band else ()
    all_values = [v for values in (*figure.series.values(), *edges) for v in values]
    # A sweep is about its stated value, and may move little or by orders of magnitude.
    is_sweep = figure.level is not None and figure.x is not None
    is_wide = is_sweep and min(all_values) * _WIDE < max(all_values)
    may_be_log = (is_wide or figure.level is None) and not figure.linear
    up = axis_for(all_values, min(5, rows - 1), may_be_log, from_zero and not is_sweep)
    # Rows that would put the ticks unevenly apart stay empty, if they are few.
    spare = (rows - 1) % max(1, len(up.ticks) - 1)
    if up.is_log or spare > rows // 4:
        spare = 0
    rows -= spare
    yield from (Text() for _ in range(spare))
    margin = max(len(up.label(tick)) for tick in up.ticks) + 1
    cells, count = max(2, width - margin), len(next(iter(figure.series.values())))
    x = list(figure.x or range(figure.start, figure.start + count))
    across = axis_for(
        x, min(cells // 7, count - 1), figure.x is not None and not figure.linear, False
    )
    if not across.is_log and max(x) > min(x):
        whole = not any(position % 1 for position in x)
        ticks = [t for t in across.ticks if min(x) <= t <= max(x) and not (whole and t % 1)]
        across = Axis(min(x), max(x), ticks)
    canvas = Canvas(margin + cells, rows)

    def placed(values: Sequence[float]) -> list[Point]:
        pairs = ((a, b) for a, b in zip(x, values, strict=True) if math.isfinite(b))
        return [
            (margin + 0.5 + across.share(a) * (cells - 1), 0.5 + (1 - up.share(b)) * (rows - 1))
            for a, b in pairs
        ]

    for row in range(rows):
        canvas.write(margin - 1, row, "│", "dim")
    for tick in up.ticks:
        canvas.write(
            0, 0.5 + (1 - up.share(tick)) * (rows - 1), f"{up.label(tick):>{margin - 1}}┤", "dim"
        )
    if edges:
        lower, upper = map(placed, edges)
        for column in range(margin, margin + cells):
            for row in range(
                int(_between(upper, column + 0.5)), int(_between(lower, column + 0.5)) + 1
            ):
                canvas.write(column, row, "░", "grey50")
    styled = list(enumerate(zip(figure.series.values(), cycle(COLOURS), cycle(MARKS))))
    for index, (values, colour, mark) in reversed(styled):
        canvas.line(points := placed(values), colour, 3 if index and not figure.peers else 1)
        for point in points[:: -(-count // 10)] if figure.peers or count == 1 else ():
            canvas.write(*point, mark, colour)
    yield from canvas.lines()
    yield _ruler(across, margin, cells)


def legend(figure: Lines, width: int) -> list[Text]:
    keys, labels = list[Text](), Labels(figure.series)
    for name, colour, mark in zip(figure.series, cycle(COLOURS), cycle(MARKS)):
        stroke = "⠂⠐" if keys else "⠒⠒"
        keys.append(
            one_line(f"{mark if figure.peers else stroke} {labels.cut(name, width - 3)}", colour)
        )
    if figure.band:
        keys.append(one_line(f"░ {figure.band[0]}"))
    if figure.x_label:
        keys.append(one_line(f"→ {figure.x_label}"))
    return keys


def packed(keys: Sequence[Text], width: int) -> list[Text]:
    """On as few lines as keep each key whole."""
    lines: list[Text] = []
    for key in keys:
        if lines and lines[-1].cell_len + 2 + key.cell_len <= width:
            lines[-1] = Text("  ").join([lines[-1], key])
        else:
            lines.append(key)
    return lines


def _bar(figure: Spans | Intervals, at: Sequence[int], baseline: int | None) -> str:
    first, last = min(at), max(at)
    if isinstance(figure, Spans) and figure.plain:
        return "█" * last or "▏"
    if isinstance(figure, Spans) and baseline is not None:
        return " " * first + "".join(
            "▒" if cell < baseline else "█" for cell in range(first, last + 1)
        )
    cells = [" "] * first + ["─"] * (last - first + 1)
    cells[at[0]] = "○" if isinstance(figure, Spans) else "─"
    cells[at[1]] = "●"
    return "".join(cells)


def bars(figure: Spans | Intervals, width: int, most: int | None = None) -> Iterator[Text]:
    """A line for each label, with its values in figures too; then the axis."""
    rows = (figure.spans if isinstance(figure, Spans) else figure.rows)[:most]
    baseline = figure.baseline if isinstance(figure, Spans) else None
    is_plain = isinstance(figure, Spans) and figure.plain
    values = [[0.0, row[2]] if is_plain else list(row[1:]) for row in rows]
    link = "–" if baseline is not None else "→"
    texts = [
        brief(marks[1]) if is_plain or marks[2:] else link.join(map(brief, marks))
        for marks in values
    ]
    free = width - max(map(len, texts), default=0) - 2
    all_values = [v for marks in values for v in marks]
    scale = "log scale" if axis_for(all_values, 1, True).is_log else ""
    widest = max(map(cell_len, [scale, *(row[0] for row in rows)]))
    room = max(1, min(widest, free - max(6, free // 3)))
    cells = max(2, free - room)
    axis = axis_for(all_values, max(1, cells // 8), True)

    def cell(value: float) -> int:
        return round(axis.share(value) * (cells - 1))

    labels = Labels((str(row[0]) for row in rows), keep_ends=True)
    for row, marks, text in zip(rows, values, texts, strict=True):
        bar = _bar(figure, list(map(cell, marks)), None if baseline is None else cell(baseline))
        yield Text.assemble(
            labels.fitted(str(row[0]), room),
            " ",
            (bar.ljust(cells), COLOURS[0]),
            " ",
            text,
            no_wrap=True,
        )
    scale = scale if len(scale) <= room else scale[: min(room, 3)]
    yield Text(scale, "dim") + _ruler(axis, room + 1, cells)[len(scale) :]


def timelines(figure: Timelines, width: int) -> Iterator[Text]:
    """A line for each label, on one axis of minutes."""
    room = max(1, min(max(cell_len(row[0]) for row in figure.rows), width // 2 - 1))
    cells = max(2, width - room - 1)
    axis = axis_for([minute for row in figure.rows for minute in row[1:]], cells // 7, False)
    labels = Labels((str(row[0]) for row in figure.rows), keep_ends=True)
    for label, *minutes in figure.rows:
        cue, decided, done, closes = (round(axis.share(float(m)) * (cells - 1)) for m in minutes)
        marks = [" "] * cells
        for start, end, mark in ((cue, closes, "─"), (cue, decided, "▒"), (decided, done, "█")):
            marks[start:end] = mark * (end - start)
        # The shortest time still shows where it is.
        marks[cue] = "▒" if cue == done else marks[cue]
        marks[closes] = "┤"
        bar = "".join(marks), COLOURS[0]
        yield Text.assemble(labels.fitted(str(label), room), " ", bar, no_wrap=True)
    yield _ruler(axis, room + 1, cells)
    keys = ("▒ deciding", "█ acting", "┤ window closes", "→ minutes")
    yield from packed([one_line(key, "dim") for key in keys], width)
