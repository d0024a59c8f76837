"""The actions, newest first, each with what it changed."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

import hra
from hra.blocks import Paragraph
from hra.study import difference_table, move_blocks
from tui.guard import Guarded
from tui.notices import complain
from tui.screens.busy import Busy
from tui.screens.page import Page
from tui.widgets.reader import Reader
from tui.widgets.report_list import ReportList

_MOST_ACTIONS = 2000


class HistoryScreen(Guarded, ModalScreen[None]):
    BINDINGS = [
        Binding("escape,q,h", "dismiss", "Close"),
        Binding("enter", "moved(True)", "What it moved"),
        Binding("equals_sign", "moved(False)", "What has moved since"),
    ]

    def __init__(self, study: "hra.Study") -> None:
        super().__init__()
        self._study = study
        self._actions = {str(each.number): each for each in study.history(_MOST_ACTIONS)[::-1]}
        self._list = ReportList(self._describe)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            dialog.border_title = (
                f"History: {len(self._actions):,} of {self._study.revision:,} actions"
            )
            dialog.border_subtitle = (
                "enter what it moved · = all that moved from here on · esc close"
            )
            yield self._list
            yield Reader(classes="pane")

    def on_mount(self) -> None:
        self._list.fill(list(self._actions))

    def _describe(self, number: str) -> str:
        own = self._actions[number]
        return f"{number:>3} {own.author}: {'(undone) ' * own.undone}{own.summary}"

    def on_report_list_moved(self) -> None:
        own = self._actions[self._list.current or "1"]
        when = f"{own.time[:16].replace('T', ' ')} UTC, by {own.author}"
        said = Paragraph(own.summary + f". Reason: {own.reason}" * bool(own.reason))
        self.query_one(Reader).show(
            [said, difference_table(self._study.differences(own.number), own.changes)], when
        )

    def action_moved(self, alone: bool) -> None:
        number = int(self._list.current or 1)
        show_moves(self, self._study, max(1, number - 1), number if alone else None)


def show_moves(screen: Guarded, study: "hra.Study", since: int, until: int | None = None) -> None:
    title = f"Moved by action {until}" if until else f"Moved since action {since}"
    screen.app.push_screen(
        Busy(
            "Comparing",
            lambda _: list(
                move_blocks(
                    study.moved(since, until),
                    study.history(study.revision - since)[: (until or study.revision) - since],
                )
            ),
            lambda blocks: screen.app.push_screen(Page(title, blocks)),
            partial(complain, screen),
        )
    )
