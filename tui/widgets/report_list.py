from collections.abc import Callable, Sequence

from textual.binding import Binding
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tui.labels import Labels
from tui.text import fitted


class ReportList(ScrollView, can_focus=True):
    """Asks only for the lines in view, so that its length costs nothing.

    Where each line begins with its id, `by_id` says so, and no other line is read to cut it.
    """

    COMPONENT_CLASSES = {"report-list--cursor"}
    DEFAULT_CSS = """
    ReportList > .report-list--cursor {
        background: $block-cursor-background;
        color: $block-cursor-foreground;
        text-style: bold;
    }
    """
    BINDINGS = [
        Binding("down", "step(1)", show=False),
        Binding("up", "step(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("end", "end(1)", show=False),
        Binding("home", "end(-1)", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self, describe: Callable[[str], str], by_id: bool = False) -> None:
        super().__init__()
        self._describe, self._by_id, self._labels = describe, by_id, Labels(())
        self._lines: dict[str, str] = {}
        self.ids: Sequence[str] = ()
        self.cursor = 0

    @property
    def current(self) -> str | None:
        return self.ids[self.cursor] if self.ids else None

    def fill(self, ids: Sequence[str], stay: bool = True) -> None:
        """If the current line has gone, the cursor stays where it was, or else goes to the top."""
        current, self.ids = self.current, ids
        self._lines.clear()
        self._labels = Labels(ids if self._by_id else map(self._describe, ids))
        self.virtual_size = Size(0, len(ids))
        fallback = self.cursor if stay else 0
        self.move_to(ids.index(current) if current in ids else fallback)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.ids) - 1))
        self.reveal()
        self.refresh()
        self.post_message(self.Moved())

    def reveal(self) -> None:
        self.scroll_to_region(
            Region(0, self.cursor, 1, 1), animate=False, force=True, immediate=True
        )

    def on_resize(self) -> None:
        self.call_after_refresh(self.reveal)

    def action_step(self, by: int) -> None:
        self.move_to(self.cursor + by)

    def action_page(self, direction: int) -> None:
        self.action_step(direction * self.size.height)

    def action_end(self, direction: int) -> None:
        self.action_step(direction * len(self.ids))

    def on_click(self, event: Click) -> None:
        self.move_to(self.scroll_offset.y + event.y)

    def _cut(self, id_: str, width: int) -> str:
        line = self._lines[id_]
        if not self._by_id:
            return self._labels.cut(line, width)
        # The last cell is for the sign that the line goes on.
        return line.replace(id_, self._labels.cut(id_, width - max(0, line.find(id_)) - 1), 1)

    def render_line(self, y: int) -> Strip:
        index, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        if index >= len(self.ids):
            return Strip.blank(width, self.rich_style)
        id_, chosen = self.ids[index], index == self.cursor
        if id_ not in self._lines:
            self._lines[id_] = self._describe(id_)
        line = fitted(f"{'▸' if chosen else ' '}{self._cut(id_, width - 1)}", width)
        style = self.get_component_rich_style("report-list--cursor") if chosen else self.rich_style
        return Strip(line.render(self.app.console)).apply_style(style)
