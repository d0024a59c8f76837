from rich.text import Text
from textual.widget import Widget

from hra.blocks import Lines, Spans
from tui.plots import bars, curves, legend, packed
from tui.text import one_line

_RISE, _BASELINE = "○ without ● with it", "▒ below █ above the present value"


class Chart(Widget):
    """A figure that fills its pane. One with an `explanation`, for the help, takes the focus."""

    def __init__(
        self, id: str, explanation: tuple[str, str] | None = None, from_zero: bool = True
    ) -> None:
        super().__init__(id=id, classes="pane")
        self.explanation, self.can_focus = explanation, bool(explanation)
        self._from_zero = from_zero
        self.figure: Lines | Spans | None = None
        self._empty = self._hint = ""
        self._overflow: list[Text] = []

    def show(self, figure: Lines | Spans | None, title: str = "", empty: str = "") -> None:
        is_empty = isinstance(figure, Spans) and not figure.spans
        self.figure, self._empty = None if is_empty else figure, empty
        self.border_title = one_line(title or (figure.caption if figure else ""))
        self.on_resize()

    def hint(self, text: str) -> None:
        self._hint = text
        self.on_resize()

    def on_resize(self) -> None:
        """The legend lies in the border, and what does not fit there just above it."""
        keys = legend(self.figure, self.size.width - 4) if isinstance(self.figure, Lines) else []
        if isinstance(self.figure, Spans):
            hidden = len(self.figure.spans) - max(1, self.size.height - 1)
            if not self.figure.plain:
                keys.append(Text(_RISE if self.figure.baseline is None else _BASELINE))
            elif hidden > 0:
                keys.append(Text(f"f {hidden} more"))
        if self._hint:
            keys.append(Text(self._hint))
        lines = packed(keys, self.size.width - 4)
        *self._overflow, self.border_subtitle = lines or [Text()]
        self.refresh()

    def render(self) -> Text:
        width, height = self.size.width, self.size.height - len(self._overflow)
        if self.figure is None:
            return Text(self._empty, "dim")
        if isinstance(self.figure, Lines):
            lines = curves(self.figure, width, height, self._from_zero)
        else:
            lines = bars(self.figure, width, max(1, height - 1))
        return Text("\n", no_wrap=True, overflow="crop").join([*lines, *self._overflow])
