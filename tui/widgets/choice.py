from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from tui.text import one_line


class Choice(Widget, can_focus=True):
    """One of a few options, on one line of a form."""

    DEFAULT_CSS = "Choice { height: 1; }"
    BINDINGS = [
        Binding("right,space", "turn(1)", "Next option"),
        Binding("left", "turn(-1)", "Previous option"),
        Binding("enter", "screen.submit", "OK"),
    ]

    class Changed(Message):
        pass

    def __init__(self, options: Sequence[str], value: str) -> None:
        super().__init__()
        self._options = list(options)
        self.value = value if value in options else options[0]

    def render(self) -> Text:
        row = "  ".join(f"{'●' if o == self.value else '○'} {o}" for o in self._options)
        position = f"{self._options.index(self.value) + 1} of {len(self._options)}"
        return one_line(row if len(row) <= self.size.width else f"‹ {self.value} ›  {position}")

    def action_turn(self, step: int) -> None:
        self.value = self._options[(self._options.index(self.value) + step) % len(self._options)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_turn(1)
