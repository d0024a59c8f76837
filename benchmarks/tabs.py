"""The workbench in tmux: its first screen, each tab, and keys. It needs Linux, for /proc."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.scenes import STUDY
from benchmarks.workbench import HRA, Terminal
from tui.screens.workspace import TABS

# It is longer than any pause that the workbench makes before it starts on something.
_IDLE_SECONDS, _LOOK_SECONDS = 0.7, 0.01
# The lines of tabs and of the step's state follow in the background.
_HEAD_LINES = 2
# On a tab, the keys that lead up to it, and then the ones that are timed.
_KEYS = {
    "move among reports": ("Reports", [], ["Down"] * 5),
    "grade a report": ("Reports", ["w", "Enter", "Enter"], ["2", "3", "2", "3", "2"]),
    "move among events": ("Failures", [], ["Down"] * 4),
    "undo a grade": ("Reports", [], ["u"] * 3),
    "move among nodes": ("Model", [], ["Down"] * 5),
}


def settled(terminal: Terminal, started: float, before: list[str]) -> tuple[float, float]:
    """The seconds to the first change on the screen, and to the last before all work has ended."""
    changes, work, worked_at = [], terminal.work_done(), time.perf_counter()
    while time.perf_counter() - worked_at < _IDLE_SECONDS:
        if (shown := terminal.lines()[_HEAD_LINES:]) != before:
            before = shown
            changes.append(time.perf_counter() - started)
        if (now := terminal.work_done()) > work + 1:
            work, worked_at = now, time.perf_counter()
        time.sleep(_LOOK_SECONDS)
    return (changes[0], changes[-1]) if changes else (0.0, 0.0)


def pressed(terminal: Terminal, key: str) -> tuple[float, float]:
    before, started = terminal.lines()[_HEAD_LINES:], time.perf_counter()
    terminal.send(key)
    return settled(terminal, started, before)


def tab_times(folder: Path) -> Iterator[tuple[str, float]]:
    steps = [tab.STEP for tab in TABS]
    with Terminal(folder, [*HRA, "open", STUDY]) as terminal:
        yield "the first screen", terminal.until("Steps")
        yield "the overview, filled", settled(terminal, terminal.started, [])[1]
        for number, step in [*enumerate(steps)][1:]:
            first, last = pressed(terminal, str(number))
            yield f"tab {step}", first
            yield f"the tab {step}, filled", last
        for what, (step, leading, keys) in _KEYS.items():
            for key in ("Escape", str(steps.index(step)), *leading):
                pressed(terminal, key)
            yield f"key to {what}", median(pressed(terminal, key)[0] for key in keys)
