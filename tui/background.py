"""Work in a thread, which never keeps the workbench from answering or from closing."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from textual.dom import DOMNode

from hra.base import Stopped, reporting_to, stop_if_asked, stopped_by
from tui.step import Step

Progress = Callable[[int, int], None]


class Background:
    """It starts at once."""

    def __init__(self, node: DOMNode, work: Callable[[Progress], object]) -> None:
        self._work, self._request = work, threading.Event()
        self.step = Step()
        waiting: Any = self._wait
        node.run_worker(waiting)

    @property
    def is_stopped(self) -> bool:
        return self._request.is_set()

    def stop(self) -> None:
        """From now on it stores nothing and writes no file, even if it cannot end at once."""
        self._request.set()

    def _report(self, done: int, total: int) -> None:
        stop_if_asked()
        self.step.report(done, total)

    async def _wait(self) -> None:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def run() -> None:
            try:
                with suppress(Stopped), stopped_by(self._request), reporting_to(self._report):
                    self._work(self._report)
            finally:
                # The workbench may have closed meanwhile.
                with suppress(RuntimeError):
                    loop.call_soon_threadsafe(ended.set)

        # Textual's own threads are waited for at the end, however long a library takes.
        threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
        try:
            await ended.wait()
        except asyncio.CancelledError:
            self.stop()
            raise
