"""The editors of a form's texts."""

from textual.events import Key, Paste
from textual.widgets import TextArea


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
