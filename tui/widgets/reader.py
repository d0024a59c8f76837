from collections.abc import Iterable

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from hra.blocks import Block
from tui.blocks import renderables
from tui.text import one_line


class Reader(VerticalScroll):
    """A scrolling pane of text or of document blocks."""

    blocks: tuple[Block, ...] = ()
    title: str | None = None

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, blocks: Iterable[Block], title: str = "") -> None:
        shown = tuple(blocks)
        self.show_text(Group(*renderables(shown, all_figures=True)), title)
        self.blocks = shown

    def show_text(self, content: RenderableType, title: str = "") -> None:
        if title != self.title:
            self.scroll_home(animate=False, immediate=True)
        self.blocks, self.title, self.border_title = (), title, one_line(title)
        self.query_one(Static).update(content)

    def turn_page(self, direction: int) -> None:
        self.scroll_relative(y=direction * (self.size.height - 1), animate=False)
