"""The line on a terminal that says that a command is still at work."""

import sys
import threading
import time

from tui.step import Step

AFTER_SECONDS, _EVERY_SECONDS = 1.0, 0.2


class _WorkingLine:
    """A thread keeps it going, since a library's long call reports nothing."""

    def __init__(self) -> None:
        self._lock, self._step = threading.Lock(), Step()
        self._what, self._shown, self._started = "", "", 0.0
        self._thread: threading.Thread | None = None

    def tell(self, what: str, done: int, total: int) -> None:
        self._step.report(done, total)
        if not self._what:
            self._started = time.monotonic()
        self._what = what
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep_going, daemon=True)
            self._thread.start()

    def clear(self) -> None:
        """Before anything else is printed. It stays away until it is told of more work."""
        with self._lock:
            self._what = ""
            self._show("")

    def _keep_going(self) -> None:
        while True:
            time.sleep(_EVERY_SECONDS)
            self.refresh()

    def refresh(self) -> None:
        with self._lock:
            if self._what and (seconds := time.monotonic() - self._started) > AFTER_SECONDS:
                share = self._step.share
                step = "" if share is None else f", this step {share:.0%}"
                self._show(f"{self._what}: {seconds:.0f} s{step}")

    def _show(self, text: str) -> None:
        if text != self._shown:
            print(f"\r{text:<{len(self._shown)}}\r", end="", file=sys.stderr, flush=True)
            self._shown = text


WORKING = _WorkingLine()
