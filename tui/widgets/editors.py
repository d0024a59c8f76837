"""The editors of a form's fields."""

from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding
from textual.events import Key, Paste
from textual.message import Message
from textual.widget import Widget
from textual.widgets import TextArea

from tui.labels import Labels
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
        if len(row) <= self.size.width:
            return one_line(row)
        value = Labels(self._options).cut(self.value, self.size.width - len(f"‹  ›  {position}"))
        return one_line(f"‹ {value} ›  {position}")

    def action_turn(self, step: int) -> None:
        self.value = self._options[(self._options.index(self.value) + step) % len(self._options)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_turn(1)


class Rows(TextArea):
    """A table's labelled rows. Enter goes to the next, and a spreadsheet's cells replace all."""

    async def _on_key(self, event: Key) -> None:
        # As bindings these would be overtaken by the characters typed after them.
        row, last = self.cursor_location[0], self.document.line_count - 1
        if event.key not in ("enter", "down", "up", "ctrl+a"):
            return
        event.stop()
        event.prevent_default()
        if event.key == "ctrl+a":
            self.select_all()
        elif event.key == "enter" and ":" not in self.document[row]:
            self.insert("\n")
        elif event.key == "enter" and row == last:
            await self.run_action("screen.submit")
        else:
            row = max(0, min(row + (-1 if event.key == "up" else 1), last))
            self.move_cursor((row, len(self.document[row])))

    async def _on_paste(self, event: Paste) -> None:
        if len(event.text.strip().splitlines()) > 1 or "\t" in event.text:
            self.select_all()


class LongLine(TextArea):
    """One line of text, wrapped so that all of it shows."""

    def on_focus(self) -> None:
        self.select_all()

    async def _on_key(self, event: Key) -> None:
        actions = {"enter": "screen.submit", "down": "app.focus_next", "up": "app.focus_previous"}
        if event.key in actions:
            event.stop()
            event.prevent_default()
            await self.run_action(actions[event.key])
