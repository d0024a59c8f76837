"""How far the present step of some long work has got."""

import time

_STALE_AFTER_SECONDS = 2.0


class Step:
    def __init__(self) -> None:
        self._latest = 0, 0, 0.0

    def report(self, done: int, total: int) -> None:
        self._latest = done, total, time.monotonic()

    @property
    def share(self) -> float | None:
        """None once it has ended or fallen silent, as the work may have gone on to another."""
        done, total, told_at = self._latest
        is_current = done < total and time.monotonic() - told_at < _STALE_AFTER_SECONDS
        return done / total if is_current else None
