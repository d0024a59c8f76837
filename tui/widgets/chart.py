from rich.text import Text
from textual.widget import Widget

from hra.report.document import Lines, Spans
from tui.plots import bars, curves, legend
from tui.text import one_line


class Chart(Widget):
    """A figure that fills its pane. One with an `explanation`, for the help, takes the focus."""

    def __init__(
        self, id: str, explanation: tuple[str, str] | None = None, from_zero: bool = True
    ) -> None:
        super().__init__(id=id, classes="pane")
        self.explanation, self.can_focus, self._from_zero = (
            explanation,
            bool(explanation),
            from_zero,
        )
        self.figure: Lines | Spans | None = None
        self._empty = ""

    def show(self, figure: Lines | Spans | None, title: str = "", empty: str = "") -> None:
        is_empty = isinstance(figure, Spans) and not figure.spans
        self.figure, self._empty = None if is_empty else figure, empty
        self.border_title = one_line(title or (figure.caption if figure else ""))
        self.border_subtitle = legend(figure) if isinstance(figure, Lines) else ""
        self.refresh()

    def render(self) -> Text:
        width, height = self.size
        if self.figure is None:
            return Text(self._empty, "dim")
        if isinstance(self.figure, Lines):
            lines = curves(self.figure, width, height, self._from_zero)
        else:
            lines = bars(self.figure, width, max(1, height - 1))
        return Text("\n", no_wrap=True, overflow="crop").join(lines)
