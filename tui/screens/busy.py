"""Long work, in a thread, with progress and cancel."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import ProgressBar

from hra.base import described, watching
from tui.guard import Guarded, explained
from tui.text import plain

Progress = Callable[[int, int], None]
_SHOW_AFTER_SECONDS = 0.25


class CancelledError(Exception):
    pass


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
        self._cancelled = False
        self._progress: tuple[int, int | None] = (0, None)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = plain(self._title), "esc cancel"
            yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self.set_interval(_SHOW_AFTER_SECONDS, self._show_progress)
        self.run_worker(self._run, thread=True)

    def on_unmount(self) -> None:
        self._cancelled = True

    def _show_progress(self) -> None:
        self.query(".dialog").set(display=True)
        for bar in self.query(ProgressBar):
            bar.update(progress=self._progress[0], total=self._progress[1])

    def _report(self, done: int, total: int) -> None:
        # The work may hold the study's lock, so it must never wait for the screen.
        if self._cancelled:
            raise CancelledError
        self._progress = (done, total)

    def _run(self) -> None:
        with watching() as effects:
            try:
                then, value = self._done, self._work(self._report)
            except CancelledError:
                then = self._failed
                value = f"Cancelled. {described(effects) or 'Nothing was changed.'}"
            except Exception as error:
                then, value = self._failed, f"{explained(error)} {described(effects)}".rstrip()
        self.call_later(self._finish, then, value)

    def _finish(self, then: Callable[[Any], object], value: object) -> None:
        self.dismiss()
        # A screen that this one opened could not report back, once this one is gone.
        self.app.call_later(then, value)

    def action_cancel(self) -> None:
        self._cancelled = True
        self.query_one(".dialog").border_subtitle = "stopping at the next safe point"
