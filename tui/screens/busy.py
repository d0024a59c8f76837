"""Long work, in a thread, with progress and cancel."""

import time
from collections.abc import Callable
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import ProgressBar

from hra.base import Stopped, described, watching
from tui.background import Background
from tui.background import Progress as Progress
from tui.guard import Guarded, explained
from tui.text import plain

SHOW_AFTER_SECONDS, _LEAVE_AFTER_SECONDS = 0.25, 0.5


class Busy(Guarded, ModalScreen[None]):
    """Holds the keys while the work runs. `failed` gets the message of bad input or a cancel."""

    BINDINGS = [Binding("escape", "cancel", "Cancel")]

    def __init__(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._title, self._work, self._done, self._failed = title, work, done, failed
        self._has_left, self._started = False, time.monotonic()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = plain(self._title), "esc cancel"
            yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self._workbench: App[Any] = self.app
        self._background = Background(self, self._run)
        self.set_interval(SHOW_AFTER_SECONDS, self._show_progress)

    def _show_progress(self) -> None:
        self.query(".dialog").set(display=True)
        seconds = time.monotonic() - self._started
        if not self._background.is_stopped:
            self.query_one(".dialog").border_subtitle = f"{seconds:.0f} s · esc cancel"
        share = self._background.step.share
        for bar in self.query(ProgressBar):
            bar.update(progress=share or 0, total=None if share is None else 1)

    def _run(self, progress: Progress) -> None:
        then: Callable[[Any], object]
        with watching() as effects:
            try:
                then, value = self._done, self._work(progress)
            except Stopped:
                then = self._failed
                value = f"Cancelled. {described(effects) or 'Nothing was changed.'}"
            except Exception as error:
                then, value = self._failed, f"{explained(error)} {described(effects)}".rstrip()
        if self._has_left:
            # What began it may be gone. It is told of only if it got further than was said.
            if done := described(effects):
                self._workbench.notify(f"Before it was cancelled: {done}", markup=False)
        else:
            self.call_later(self._finish, then, value)

    def _finish(self, then: Callable[[Any], object], value: object) -> None:
        if not self._has_left:
            self._has_left = True
            self.dismiss()
            # A screen that this one opened could not report back, once this one is gone.
            self.app.call_later(then, value)

    def action_cancel(self) -> None:
        """Work that is inside a library's long call is left to end by itself."""
        self._background.stop()
        self.query_one(".dialog").border_subtitle = "stopping"
        self.set_timer(_LEAVE_AFTER_SECONDS, lambda: self._finish(self._failed, "Cancelled."))
