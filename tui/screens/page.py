from collections.abc import Callable, Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen

from hra.blocks import Block
from tui.guard import Guarded
from tui.screens.exporting import ask_export
from tui.widgets.reader import Reader


class Page(Guarded, ModalScreen[None]):
    """Something to read: help, history, or a result in full."""

    BINDINGS = [
        Binding("escape,enter,q,question_mark", "dismiss", "Close"),
        Binding("y", "copy", "Copy as a command or a plan"),
        Binding("x", "export", "Export it, or a table or figure of it"),
    ]

    def __init__(
        self, title: str, blocks: Iterable[Block], copy: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self._title, self._blocks, self._copy = title, list(blocks), copy

    def action_copy(self) -> None:
        if self._copy:
            self._copy()

    def action_export(self) -> None:
        ask_export(self.app, self._title, self._blocks)

    def compose(self) -> ComposeResult:
        reader = Reader(classes="dialog -large")
        keys = "x export · y copy" if self._copy else "x export"
        reader.border_subtitle = f"↑↓ scroll · {keys} · esc close"
        yield reader

    def on_mount(self) -> None:
        self.query_one(Reader).show(self._blocks, self._title)
