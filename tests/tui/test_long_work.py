"""Long work shows that it is going on, and never holds the workbench."""

import asyncio
import re
import threading

from rich.console import Console
from textual.events import Key

import hra
from hra.blocks import Table
from tests.tui.analyst import workbench
from tui.blocks import renderables
from tui.cli.working import WORKING
from tui.screens.busy import Busy


class Library:
    """A long call that no request can stop. After it the work would store something."""

    def __init__(self, study):
        self.entered, self.released, self.ended = (threading.Event() for _ in range(3))
        self._study = study

    def __call__(self, *_):
        self.entered.set()
        try:
            self.released.wait(20)
            self._study.describe("Too late")
        finally:
            self.ended.set()

    async def is_entered(self, analyst, key):
        analyst.app.post_message(Key(key, key))
        assert await asyncio.to_thread(self.entered.wait, 10)

    def ends_without_storing(self):
        assert not self.ended.is_set()
        self.released.set()
        assert self.ended.wait(10)
        assert self._study.about.title == "plant"


def test_escape_leaves_work_that_cannot_stop_and_it_stores_nothing(study, monkeypatch):
    monkeypatch.setattr(hra, "check_study", library := Library(study))

    async def work():
        async with workbench(study, tab="Report") as analyst:
            await library.is_entered(analyst, "k")
            await analyst.press("escape")
            assert not isinstance(analyst.app.screen, Busy)
            await analyst.press("7")
            await analyst.sees("Press n to add a failure event")

    asyncio.run(work())
    library.ends_without_storing()


def test_a_tab_says_that_it_is_working_and_quitting_does_not_wait_for_it(study, monkeypatch):
    monkeypatch.setattr("tui.screens.failures.read_board", library := Library(study))

    async def work():
        async with workbench(study) as analyst:
            await library.is_entered(analyst, "7")
            await analyst.sees("Working…")
            analyst.app.exit()

    asyncio.run(work())
    library.ends_without_storing()


def test_a_narrow_table_folds_its_cells_and_loses_no_sign():
    rows = [("ポンプ A", "The crew fails to isolate\nthe generator", "1.234e-05")]
    console = Console(width=34)
    with console.capture() as captured:
        console.print(*renderables([Table("T", ("Event", "What fails", "Mean HEP"), rows, 2)]))
    assert [line.rstrip() for line in captured.get().splitlines()] == [
        "T",
        "Event     What fails      Mean HEP",
        "─" * 34,
        "ポンプ A  The crew       1.234e-05",
        "          fails to",
        "          isolate",
        "          the generator",
    ]


def test_a_slow_command_shows_its_progress_and_clears_the_line(study, run, monkeypatch):
    for name in "ABCD":
        study.failures.set(name, value=0.01, source="s")
    tell = WORKING.tell
    monkeypatch.setattr(WORKING, "tell", lambda *told: (tell(*told), WORKING.refresh()))
    monkeypatch.setattr(WORKING, "_thread", "none is to be started")
    monkeypatch.setattr("tui.cli.working.AFTER_SECONDS", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    *shown, last = filter(None, run("failures", "list", study.path).err.split("\r"))
    assert re.findall(r"Working: \d+ s, this step (\d+)%", " ".join(shown))[-2:] == ["50", "75"]
    assert last.isspace()
