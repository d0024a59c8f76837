"""The document's figures, drawn with characters."""

from collections.abc import Sequence
from itertools import cycle, pairwise

from rich.text import Text
from textual.widget import Widget
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from hra.report.document import Lines
from hra.report.wording import brief, round_step
from tui.text import one_line

_MOST_TICKS = 12
_FRAME_ROWS = 3
_MARKERS = "·+x*o"


class _ShortLabels(NumericAxisFormatter):
    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [f"{tick:.4g}" if tick % 1 else f"{tick:.0f}" for tick in ticks]


def _dots(x: Sequence[float], values: Sequence[float], count: int) -> list[tuple[float, float]]:
    """The points, and enough between them to make about `count`."""
    steps = -(-count // len(x))
    between = [
        (start + step / steps, a + (b - a) * step / steps)
        for start, (a, b) in zip(x, pairwise(values), strict=False)
        for step in range(steps)
    ]
    return [*between, (x[-1], values[-1])]


class LineChart(PlotWidget, can_focus=False):
    """The first series is a line. References are dots, so that colour is not needed."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane", allow_pan_and_zoom=False)
        self._bottom, self._top = 0.0, 1.0

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 8
        self.set_y_formatter(_ShortLabels())
        self.set_x_formatter(_ShortLabels())

    def on_resize(self) -> None:
        self._label_rows()

    def _label_rows(self) -> None:
        """Puts a round value at the centre of each row, so that a label is true of its row."""
        rows = max(2, self.size.height - _FRAME_ROWS)
        step = round_step(
            ((self._top - self._bottom) or 1) / max(rows - 0.6 - bool(self._bottom), 0.4)
        )
        below = -int(self._bottom // step)
        self.set_ylimits((-below - 0.5) * step, (rows - below - 0.5) * step)
        self.set_yticks([step * (row - below) for row in range(0, rows, -(-rows // 8))])

    def show(self, lines: Lines | None, title: str = "", from_zero: bool = True) -> None:
        self.clear()
        self.border_title, self.border_subtitle = one_line(title), ""
        if lines is None:
            return
        (label, values), *references = lines.series.items()
        x = list(lines.x or range(lines.start, lines.start + len(values)))
        for marker, (_, reference) in zip(cycle(_MARKERS), references):
            self.scatter(x, list(reference), marker=marker, marker_style="bold")
        edges = lines.band[1:] if lines.band else ()
        self.plot(x, list(values), "dark_orange", HiResMode.BRAILLE)
        if edges:
            # A cell shows only the last thing drawn in it, so the line and its band are one.
            dots = _dots(x, values, 1000) + [d for edge in edges for d in _dots(x, edge, 30)]
            across, up = zip(*dots, strict=True)
            self.scatter(across, up, marker_style="dark_orange", hires_mode=HiResMode.BRAILLE)
        # A point on the upper limit falls outside the plot.
        self.set_xlimits(x[0], x[-1] + 0.02 * (x[-1] - x[0]))
        self.set_xticks(x[:: -(-len(x) // _MOST_TICKS)])
        self._bottom = min([0.0] * from_zero + list(map(min, lines.series.values())))
        self._top = max(0.0, *map(max, (*lines.series.values(), *edges))) or float(not self._bottom)
        self._label_rows()
        band = ["⠅⠅ 5–95%"] if edges else []
        self.border_subtitle = one_line(
            "  ".join(
                [
                    f"⠒⠒ {label}",
                    *band,
                    *(f"{m * 2} {name}" for m, (name, _) in zip(cycle(_MARKERS), references)),
                ]
            )
        )


class SpanChart(Widget):
    """A line for each label: a bar between two values, and both in figures."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._spans: Sequence[tuple[str, float, float]] = ()
        self._link = self._empty = ""

    def show(
        self, spans: Sequence[tuple[str, float, float]], title: str, link: str = "", empty: str = ""
    ) -> None:
        self._spans, self._link, self._empty = spans, link, empty
        self.border_title = one_line(title)
        self.refresh()

    def render(self) -> Text:
        spans = self._spans[: self.size.height]
        if not spans:
            return Text(self._empty, "dim")
        figures = [
            f"{brief(a)}{self._link}{brief(b)}" if self._link else brief(b) for _, a, b in spans
        ]
        labels = [one_line(label) for label, _, _ in spans]
        free = self.size.width - max(map(len, figures)) - 2
        label_width = max(1, min(max(label.cell_len for label in labels), free - 5))
        cells, top = free - label_width, max(max(a, b) for _, a, b in spans) or 1
        lines = []
        for label, figure, (_, a, b) in zip(labels, figures, spans, strict=True):
            label.truncate(label_width, overflow="ellipsis", pad=True)
            start = min(round(min(a, b) / top * cells), cells - 1)
            bar = " " * start + ("█" * (round(max(a, b) / top * cells) - start) or "▏")
            lines.append(Text.assemble(label, " ", (bar.ljust(cells), "dark_orange"), " ", figure))
        return Text("\n", no_wrap=True).join(lines)
