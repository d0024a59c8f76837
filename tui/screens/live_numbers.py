"""What a form would do to the study's numbers, shown while it is filled in."""

from collections.abc import Callable
from functools import partial

from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

import hra
import hra.study
from hra.base import INPUT_ERRORS
from tui.background import Background, Progress
from tui.guard import explained
from tui.text import plain

_PAUSE_SECONDS = 0.3
_WORKING = "Working out what this changes…"


class LiveNumbers(Static):
    """Of the numbers that move alike, it shows those that `subject` names."""

    class Shown(Message):
        pass

    def __init__(self, study: "hra.Study", subject: str) -> None:
        super().__init__(id="live")
        self._study, self._subject = study, subject
        self._trials: hra.study.Trials | None = None
        self._timer: Timer | None = None
        self._trial: Background | None = None
        self._turn, self._text, self.display = 0, "", False

    def follow(self, change: Callable[[Progress], object]) -> None:
        """It is tried once the keys have paused. The numbers of earlier values go at once."""
        self.stop()
        self._timer = self.set_timer(_PAUSE_SECONDS, partial(self._start, change, self._turn))
        if self._text:
            # As many lines as before, so that the form does not jump.
            self._show(_WORKING + "\n" * self._text.count("\n"), self._turn)

    def _start(self, change: Callable[[Progress], object], turn: int) -> None:
        if turn == self._turn:
            self._trial = Background(self, partial(self._try, change, turn))

    def say(self, text: str) -> None:
        self.stop()
        self._show(text, self._turn)

    def stop(self) -> None:
        self._turn += 1
        if self._timer:
            self._timer.stop()
        if self._trial:
            self._trial.stop()

    def on_unmount(self) -> None:
        self.stop()

    def _try(self, change: Callable[[Progress], object], turn: int, check: Progress) -> None:
        self._trials = self._trials or hra.study.Trials(self._study)
        try:
            moves = self._trials.moves(partial(change, check), check)
            text = "" if moves is None else "\n".join(hra.study.trial_lines(moves, self._subject))
        except INPUT_ERRORS:
            # Confirming the form says what is wrong with it.
            text = ""
        except Exception as error:
            text = explained(error)
        self.call_later(self._show, text, turn)

    def _show(self, text: str, turn: int) -> None:
        if turn == self._turn and text != self._text:
            self._text, self.display = text, bool(text)
            self.update(plain(text))
            self.post_message(self.Shown())
