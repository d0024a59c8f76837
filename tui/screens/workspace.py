"""An open study: the tabs, and the line that says how the step stands."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Static

import hra
from hra.base import INPUT_ERRORS
from hra.blocks import Block, Heading, Paragraph, Table
from hra.study import StepStatus
from tui.background import Background
from tui.guard import Guarded, explained
from tui.keys import KEYS
from tui.notices import clear_news, complain
from tui.screens import importing
from tui.screens.analysis import AnalysisTab
from tui.screens.evidence import EvidenceTab
from tui.screens.factors import FactorsTab
from tui.screens.failures import FailuresTab
from tui.screens.history import HistoryScreen, show_moves
from tui.screens.judgments import JudgmentsTab
from tui.screens.lab import LabTab
from tui.screens.model import ModelTab
from tui.screens.overview import OverviewTab
from tui.screens.page import Page
from tui.screens.palette import palette
from tui.screens.report import ReportTab, ask_report
from tui.screens.reports import ReportsTab
from tui.screens.step_tab import MARKS, URGENT, Handed, StepTab, summary_of
from tui.screens.table_form import TableForm
from tui.text import one_line, plain
from tui.widgets.key_line import KeyLine

TABS = (
    OverviewTab,
    ReportsTab,
    FactorsTab,
    JudgmentsTab,
    ModelTab,
    EvidenceTab,
    AnalysisTab,
    FailuresTab,
    ReportTab,
    LabTab,
)
# Below the first the tabs fit only if a mark stands in for the space between two, below the second
# only with no space after their numbers, and below the third only without the overview's.
_PARTED_FROM, _SPACED_FROM, _ALL_FROM = 86, 98, 116
_STATUS_DELAY_SECONDS, _LOOK_EVERY_SECONDS = 0.3, 1.0


class _TabName(Static):
    def __init__(self, index: int) -> None:
        super().__init__(classes="tab-name")
        self.index = index

    async def on_click(self) -> None:
        await self.run_action(f"screen.open({self.index})")


class Workspace(Guarded, Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[Binding]] = [  # type: ignore[assignment]
        *(
            Binding(str(i), f"open({i})", f"Go to {tab.STEP}", show=False)
            for i, tab in enumerate(TABS)
        ),
        Binding("right_square_bracket", "turn(1)", "Next tab", show=False),
        Binding("left_square_bracket", "turn(-1)", "Previous tab", show=False),
        Binding("u", "undo", "Undo the latest action", show=False),
        Binding("U", "redo", "Redo what was undone", show=False),
        Binding("h", "history", "Show the history, with what each action changed", show=False),
        Binding(
            "equals_sign", "moved", "Show every result that has moved since you began", show=False
        ),
        Binding("p", "print", "Write the report as PDF, Word or HTML", show=False),
        Binding(
            "ctrl+p",
            "palette",
            "find",
            tooltip="Find any action, report, node or event",
            priority=True,
        ),
        Binding(
            "question_mark,f1", "help", "help", tooltip="Explain what has the focus, and the keys"
        ),
        Binding("ctrl+q", "app.quit", "Quit; everything is already saved", show=False),
        *(Binding(key, f"nothing({verb!r})", show=False) for verb, key in KEYS.items()),
    ]

    def __init__(self, study: "hra.Study", first: str) -> None:
        super().__init__()
        self.study, self.opened_at = study, study.revision
        self.written = ""
        self.handed: Handed | None = None
        self._network: str | None = None
        self.tabs: list[StepTab] = [tab(study, self) for tab in TABS]
        self._index = [tab.STEP for tab in TABS].index(first)
        self._steps: dict[str, StepStatus] = {}
        self._status_timer: Timer | None = None
        self._status_reading: Background | None = None
        self._work = ""
        self._shown_stamp = self._stamp()

    @property
    def tab(self) -> StepTab:
        return self.tabs[self._index]

    @property
    def network(self) -> str | None:
        """The one being worked on."""
        names = self.study.networks.names()
        return self._network if self._network in names else next(iter(names), None)

    @network.setter
    def network(self, name: str | None) -> None:
        self._network = name

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield from map(_TabName, range(len(TABS)))
            yield Static(one_line(self.study.path.name), id="study-name")
        yield Static(" ", id="status")
        yield Container(id="tabs")
        yield KeyLine()

    async def on_mount(self) -> None:
        await self.action_open(self._index)
        self.set_interval(_LOOK_EVERY_SECONDS, self._follow_others)

    def _stamp(self) -> tuple[int, int] | None:
        # Asking the study itself would wait for any change that is under way.
        with suppress(OSError):
            file = self.study.path.stat()
            return file.st_mtime_ns, file.st_size
        return None

    def _follow_others(self) -> None:
        # A tab that is being built, or taken down at the end, lacks its panes.
        is_whole = self.tab.is_mounted and self.app.is_running
        if is_whole and self.is_active and self._stamp() != self._shown_stamp:
            self.changed()

    async def action_open(self, index: int) -> None:
        """A tab is built when it is first opened."""
        self.tab.cancel_computing()
        self._index = index
        for tab in self.tabs:
            tab.display = tab is self.tab
        if not self.tab.is_attached:
            await self.query_one("#tabs").mount(self.tab)
        self.changed()
        self._show_status()
        self.tab.enter()

    async def go_to(self, step: str, then: Callable[[StepTab], object] | None = None) -> None:
        if step != self.tab.STEP or not then:
            await self.action_open([tab.STEP for tab in TABS].index(step))
        if then:
            self.tab.when_ready(partial(then, self.tab))

    def on_resize(self) -> None:
        self._show_status()

    async def action_turn(self, step: int) -> None:
        await self.action_open((self._index + step) % len(TABS))

    def changed(self) -> None:
        """Shows the study again. Another program may have changed it too."""
        self._shown_stamp = self._stamp()
        try:
            self.tab.reload()
        except INPUT_ERRORS as error:
            self.tab.cancel_computing()
            self.tab.fail(str(error))
        if not self.tab.is_computing:
            self.show_work("")
        if self._status_timer:
            self._status_timer.stop()
        if self._status_reading:
            self._status_reading.stop()
        self._status_timer = self.set_timer(_STATUS_DELAY_SECONDS, self._read_status)

    def _read_status(self) -> None:
        """The tab's own work goes first, since the two would only slow each other down."""
        if self.tab.is_computing:
            self._status_timer = self.set_timer(_STATUS_DELAY_SECONDS / 3, self._read_status)
            return

        def show(steps: list[StepStatus]) -> None:
            if not reading.is_stopped:
                self.show_steps(steps)

        def read(_: object) -> None:
            # The tab has said already why a study cannot be read.
            try:
                with suppress(*INPUT_ERRORS):
                    self.call_later(show, self.study.status())
            except Exception as error:
                self.call_later(self.complain, explained(error))

        self._status_reading = reading = Background(self, read)

    def show_steps(self, steps: list[StepStatus]) -> None:
        self._steps = {step.name: step for step in steps}
        self._show_status()

    def show_work(self, text: str) -> None:
        if text != self._work:
            self._work = text
            self._show_status()

    def _show_status(self) -> None:
        width = self.app.size.width
        gap = " " if width >= _SPACED_FROM else ""
        for name in self.query(_TabName):
            title = TABS[name.index].STEP
            mark = MARKS[self._steps[title].state] if title in self._steps else ""
            name.update(Text.assemble((str(name.index), "bold"), f"{gap}{title}{mark}"))
            name.set_class(bool(mark) and width < _PARTED_FROM, "-tight")
            name.set_class(name.index == self._index, "-active")
            name.display = bool(name.index) or width >= _ALL_FROM
        self.query("#study-name").set(display=width >= _PARTED_FROM)
        step = self._steps.get(self.tab.STEP)
        urgent = step is not None and step.state in URGENT
        text = f"{summary_of(step)}. {step.next}" if step else ""
        if not self._index:
            text = f"Overview of {self.study.path.name}. 1 to 9 go to the tabs, and 0 comes back."
        elif isinstance(self.tab, LabTab):
            text = "Decision support and experiments. Enter starts a job, or opens a result."
        for status in self.query("#status").results(Static):
            status.update(plain(f"{self._work} {text}".strip() or " "))
            status.set_class(urgent, "-attention")

    def complain(self, message: str) -> None:
        complain(self, message)

    def route(self, form: TableForm, paths: list[Path]) -> None:
        importing.route(self.tab, form, paths)

    def action_nothing(self, verb: str) -> None:
        if verb == "import":
            importing.ask_for_file(self.tab)
        elif verb != "open":
            clear_news(self)
            self.notify(f"There is nothing to {verb} here. Press m for all that this tab does.")

    def action_undo(self) -> None:
        def undo() -> None:
            undone = self.study.undo()
            whose = "" if undone.author == self.study.author else f", by {undone.author}"
            self.tab.tell(f"Undone: {undone.summary}{whose}. U redoes it.")

        self.tab.take_back(undo)

    def action_redo(self) -> None:
        self.tab.attempt(lambda: self.tab.tell(f"Redone: {self.study.redo().summary}"))

    def action_history(self) -> None:
        self.app.push_screen(HistoryScreen(self.study))

    def action_moved(self) -> None:
        if self.study.revision == self.opened_at:
            other_way = "In the history (h), = compares with any earlier action."
            self.tab.tell(f"Nothing has changed since you began. {other_way}")
        else:
            show_moves(self, self.study, self.opened_at)

    def action_print(self) -> None:
        ask_report(self.tab)

    def action_palette(self) -> None:
        tabs = sorted(self.tabs, key=lambda tab: tab is not self.tab)
        self.app.push_screen(palette(self, tabs, self.BINDINGS))

    def action_help(self) -> None:
        def rows(bindings: list[Binding]) -> list[tuple[str, str]]:
            return [
                (self.app.get_key_display(b), b.tooltip or b.description)
                for b in bindings
                if b.description
            ]

        around = self.focused.ancestors_with_self if self.focused else []
        explanations = (getattr(node, "explanation", None) for node in around)
        title, text = next(filter(None, explanations), ("", ""))
        marks = ", ".join(f"{mark} {state}" for state, mark in MARKS.items() if mark)
        everywhere = [
            ("0–9", "Go to a tab; 0 is the overview"),
            ("tab", "Move between panes"),
            *rows(self.BINDINGS[len(TABS) :]),
        ]
        here = rows([binding for _, binding in self.tab.own_keys()])
        blocks: list[Block] = (
            [Heading(title), Paragraph(text), Heading(self.tab.STEP)] if text else []
        )
        blocks += [
            Paragraph(self.tab.METHOD),
            Table("Keys here", ("Key", "Action"), here, labels=2),
            Table("Keys on every tab", ("Key", "Action"), everywhere, labels=2),
            Paragraph(f"Marks on the tabs: {marks}."),
        ]
        self.app.push_screen(Page(f"Help: {title or self.tab.STEP}", blocks))
