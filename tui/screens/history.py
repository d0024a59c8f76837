"""The actions, newest first, each with what it changed."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

import hra
from hra.blocks import Block, Paragraph
from hra.study import difference_table, move_blocks
from tui.guard import Guarded
from tui.notices import complain
from tui.screens.busy import Busy, Progress
from tui.screens.page import Page
from tui.widgets.reader import Reader
from tui.widgets.report_list import ReportList

_MOST_ACTIONS = 2000
_KEYS = "enter what it moved · = all that moved from here on · esc close"


class HistoryScreen(Guarded, ModalScreen[None]):
    BINDINGS = [
        Binding("escape,q,h", "dismiss", "Close"),
        Binding("enter", "moved(True)", "What it moved"),
        Binding("equals_sign", "moved(False)", "What has moved since"),
    ]

    def __init__(self, study: "hra.Study") -> None:
        super().__init__()
        self._study = study
        self._actions = {str(entry.number): entry for entry in study.history(_MOST_ACTIONS)[::-1]}
        self._list = ReportList(self._describe)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            count, total = len(self._actions), self._study.revision
            dialog.border_title = f"History: {count:,} of {total:,} actions"
            dialog.border_subtitle = _KEYS
            yield self._list
            yield Reader(classes="pane")

    def on_mount(self) -> None:
        self._list.fill(list(self._actions))

    def _describe(self, number: str) -> str:
        action = self._actions[number]
        undone = "(undone) " if action.undone else ""
        return f"{number:>3} {action.author}: {undone}{action.summary}"

    def on_report_list_moved(self) -> None:
        action = self._actions[self._list.current or "1"]
        when = f"{action.time[:16].replace('T', ' ')} UTC, by {action.author}"
        summary = f"{action.summary}. Reason: {action.reason}" if action.reason else action.summary
        changes = difference_table(self._study.differences(action.number), action.changes)
        self.query_one(Reader).show([Paragraph(summary), changes], when)

    def action_moved(self, alone: bool) -> None:
        number = int(self._list.current or 1)
        show_moves(self, self._study, max(1, number - 1), number if alone else None)


def show_moves(screen: Guarded, study: "hra.Study", since: int, until: int | None = None) -> None:
    def compare(_: Progress) -> list[Block]:
        actions = study.history(study.revision - since)[: (until or study.revision) - since]
        return list(move_blocks(study.moved(since, until), actions))

    def show(blocks: list[Block]) -> None:
        title = f"Moved by action {until}" if until else f"Moved since action {since}"
        screen.app.push_screen(Page(title, blocks))

    screen.app.push_screen(Busy("Comparing", compare, show, partial(complain, screen)))
