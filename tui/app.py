"""The workbench."""

import time

from textual.events import Event, Key

import hra
from tui.guard import Guarded
from tui.key_order import KeysInOrder
from tui.preferences import Preferences

_NOTICE_STAYS_SECONDS = 1.5


class Workbench(Guarded, KeysInOrder):
    """Without a study it begins at the start screen. `tab` is the one that a study opens on."""

    TITLE = "hra"
    CSS_PATH = "workbench.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, study: "hra.Study | None" = None, author: str | None = None, tab: str = "Overview"
    ) -> None:
        super().__init__()
        self.study, self.author, self._tab = study, author, tab
        self.animation_level = "none"
        self.theme = "textual-light" if Preferences.read().is_light else "textual-dark"

    def on_mount(self) -> None:
        if self.study:
            self.enter(self.study, self._tab)
        else:
            self.start()

    def start(self) -> None:
        from tui.screens.start import StartScreen

        self.push_screen(StartScreen(self.author, self.enter))

    def enter(self, study: "hra.Study", tab: str = "Overview") -> None:
        from tui.screens.workspace import Workspace

        self.study = study
        Preferences.read().remember(study.path)
        self.push_screen(Workspace(study, tab))

    async def action_leave_study(self) -> None:
        await self.pop_screen()
        if self.study:
            self.study.close()
            self.study = None
        if len(self.screen_stack) == 1:
            self.start()

    def action_light_or_dark(self) -> None:
        # It is read afresh, since another workbench may have written it.
        preferences = Preferences.read()
        preferences.is_light = self.current_theme.dark
        self.theme = "textual-light" if preferences.is_light else "textual-dark"
        preferences.write()

    async def on_event(self, event: Event) -> None:
        # A notice covers the work, so the next key takes it away once it can have been read.
        if isinstance(event, Key) and not event.is_forwarded:
            raised = [notice.raised_at for notice in self._notifications]
            if raised and time.time() - max(raised) > _NOTICE_STAYS_SECONDS:
                self.clear_notifications()
        await super().on_event(event)
