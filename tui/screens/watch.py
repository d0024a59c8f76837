"""A recording as it runs: the filtered probability, its forecast, and the alert."""

from collections.abc import Callable, Iterator
from threading import Event

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from hra import Watch
from hra.base import Stopped
from hra.blocks import Lines, Note, Table, probability
from hra.evidence import Tick, tick_cells
from tui.background import Background
from tui.guard import Guarded, explained
from tui.text import one_line, plain
from tui.widgets.chart import Chart
from tui.widgets.reader import Reader

_SHOWN, _REDRAW_SECONDS = 120, 0.2


class WatchScreen(Guarded, ModalScreen[None]):
    BINDINGS = [Binding("escape,q", "dismiss", "Stop")]

    def __init__(self, watch: Watch, run: Callable[..., Iterator[Tick]]) -> None:
        super().__init__()
        self._watch, self._run, self._left = watch, run, Event()
        self._state, self._drawn = "Running", (-1, "")
        self._was_alert = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large") as dialog:
            dialog.border_title = one_line(f"Watch P({self._watch.target})")
            dialog.border_subtitle = "esc stop"
            yield Static(plain(self._watch.under))
            yield Static(id="watch-status")
            yield Chart("watch-plot")
            yield Reader()

    def on_mount(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._draw)
        Background(self, lambda _: self._follow())

    def on_unmount(self) -> None:
        self._left.set()

    def _pause(self, seconds: float) -> None:
        if self._left.wait(seconds):
            raise Stopped

    def _follow(self) -> None:
        try:
            for _ in self._run(pause=self._pause):
                self._pause(0)
            self._state = "Ended"
        except Exception as error:
            self._state = f"STOPPED. {explained(error)}"

    def _draw(self) -> None:
        watch, ticks = self._watch, self._watch.ticks[-_SHOWN:]
        if self._drawn == (now := (ticks[-1].slice + 1 if ticks else 0, self._state)):
            return
        self._drawn, status = now, self.query_one("#watch-status", Static)
        if not ticks:
            status.update(plain(f"{self._state.rstrip('.')}. No slice has ended yet."))
            return
        last = ticks[-1]
        risk = f"Slice {last.slice}: {probability(last.probability)}"
        parts = (last.message, f"{risk}; the threshold is {watch.threshold:g}", self._state)
        status.update(plain(" ".join(f"{part.rstrip('.')}." for part in parts if part)))
        status.set_class(last.alert or self._state.startswith("STOPPED"), "-alert")
        if last.alert and not self._was_alert:
            self.app.bell()
        self._was_alert = last.alert
        if len(curve := [*(tick.probability for tick in ticks), *last.forecast]) > 1:
            series = {
                f"filtered; forecast after {last.slice}": curve,
                "threshold": [watch.threshold] * len(curve),
            }
            self.query_one(Chart).show(Lines("", "Slice", "", series, ticks[0].slice))
        header = ("Slice", "Verdict", "Probability", "Forecast", "")
        table = Table("The latest first", header, [tick_cells(tick) for tick in reversed(ticks)], 5)
        self.query_one(Reader).show([table, *map(Note, watch.notes)])
