"""A list of things that a study holds, each with its details, and keys that change them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.events import Key
from textual.screen import ModalScreen

from hra.blocks import Block, Paragraph
from tui.guard import Guarded
from tui.keys import KEYS, key
from tui.lines import Cell, Column, Line
from tui.screens.line_dialogs import ask_filter, ask_sort
from tui.screens.step_tab import StepTab
from tui.text import plain
from tui.widgets.line_table import LineTable
from tui.widgets.reader import Reader


def line_of(key: str, *texts: str) -> Line:
    return Line(key, [Cell(text) for text in (key, *texts)])


class Deed(NamedTuple):
    """`verb` gives its key. `act` gets the selected lines, or else the current one."""

    verb: str
    word: str
    act: Callable[[Sequence[str]], object]
    needs_line: bool = True


@dataclass
class Listed:
    """`whole` is what the report says of them all."""

    lines: list[Line] = field(default_factory=list)
    details: Callable[[str], Iterable[Block]] = lambda _: ()
    whole: Callable[[], Iterable[Block]] = tuple
    summary: str = ""


class ListingScreen(Guarded, ModalScreen[None]):
    BINDINGS = [
        Binding("escape", "dismiss", "Close"),
        key("toggle", "select", "Select the line"),
        key("filter", "filter", "Filter the table"),
        key("sort", "sort", "Sort the table"),
        key("read in full", "full", "Read it all, or export it"),
        Binding("tab", "app.focus_next", "The other pane"),
    ]

    def __init__(
        self,
        tab: StepTab,
        title: str,
        columns: Sequence[Column],
        read: Callable[[], Listed],
        deeds: Sequence[Deed],
        empty: str,
    ) -> None:
        super().__init__()
        self._tab, self._title, self._read, self._empty = tab, title, read, empty
        self._deeds = {KEYS[deed.verb]: deed for deed in deeds}
        self._table, self._listed = LineTable(columns, "listed"), Listed()
        self._revision: int | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            keys = [f"{key} {deed.word}" for key, deed in self._deeds.items()]
            dialog.border_title = plain(self._title)
            dialog.border_subtitle = " · ".join([*keys, "f in full", "esc close"])
            yield self._table
            yield Reader(classes="pane")

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.reload)

    def reload(self) -> None:
        study = self._tab.study
        if self.is_active and self._revision != study.revision:
            self._revision = study.revision
            self._tab.wait(self._title, lambda _: self._read(), self._show)

    def _show(self, listed: Listed) -> None:
        self._listed, self._table.border_title = listed, plain(listed.summary)
        self._table.clear_selection()
        self._table.fill(listed.lines)

    def on_report_list_moved(self) -> None:
        current = self._table.current
        blocks = self._listed.details(current) if current else [Paragraph(self._empty)]
        self.query_one(Reader).show(blocks, current or "")

    def on_key(self, event: Key) -> None:
        if deed := self._deeds.get(event.key):
            event.stop()
            chosen = self._table.selected or list(filter(None, [self._table.current]))
            if chosen or not deed.needs_line:
                deed.act(chosen)
                self.reload()

    def action_select(self) -> None:
        self._table.toggle()

    def action_filter(self) -> None:
        ask_filter(self._tab, self._table)

    def action_sort(self) -> None:
        ask_sort(self._tab, self._table)

    def action_full(self) -> None:
        self._tab.page(self._title, self._listed.whole())
