"""An open study: the tabs, and the line that says how the step stands."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.dom import DOMNode
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import ContentSwitcher, Footer, Static

import hra
from hra.errors import INPUT_ERRORS
from hra.report.document import Block, Paragraph, Table
from hra.report.sections.record import history_table
from hra.study.status import Step
from tui.screens.analysis import AnalysisTab
from tui.screens.evidence import EvidenceTab
from tui.screens.factors import FactorsTab
from tui.screens.failures import FailuresTab
from tui.screens.judgments import JudgmentsTab
from tui.screens.model import ModelTab
from tui.screens.page import Page
from tui.screens.report import ReportTab
from tui.screens.reports import ReportsTab
from tui.screens.step_tab import StepTab
from tui.text import one_line, plain, printable

TABS = (
    ReportsTab,
    FactorsTab,
    JudgmentsTab,
    ModelTab,
    EvidenceTab,
    AnalysisTab,
    FailuresTab,
    ReportTab,
)
MARKS = {"done": "✓", "to do": "", "optional": "", "needs input": "?", "out of date": "!"}
# Below this the tabs fit only with no space after their numbers.
_WIDE = 92
_HISTORY_SHOWN = 500
_STATUS_DELAY_SECONDS = 0.1


class _TabName(Static):
    def __init__(self, index: int) -> None:
        super().__init__(f"{index + 1} {TABS[index].STEP}", classes="tab-name")
        self.index = index

    async def on_click(self) -> None:
        await self.run_action(f"screen.open({self.index})")


class Workspace(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS = [
        *(
            Binding(str(i + 1), f"open({i})", f"Go to {tab.STEP}", show=False)
            for i, tab in enumerate(TABS)
        ),
        Binding("right_square_bracket", "turn(1)", "Next tab", show=False),
        Binding("left_square_bracket", "turn(-1)", "Previous tab", show=False),
        Binding("u", "undo", "undo", tooltip="Undo the latest action"),
        Binding("h", "history", "Show the history", show=False),
        Binding("question_mark", "help", "help", tooltip="Explain this tab and its keys"),
        Binding("ctrl+q", "app.quit", "Quit; everything is already saved", show=False),
    ]

    def __init__(self, study: "hra.Study") -> None:
        super().__init__()
        self.study = study
        self._network: str | None = None
        self._tabs: list[StepTab] = [tab(study) for tab in TABS]
        self._index = 0
        self._steps: dict[str, Step] = {}
        self._status_timer: Timer | None = None

    @property
    def tab(self) -> StepTab:
        return self._tabs[self._index]

    @property
    def network(self) -> str | None:
        """The one being worked on."""
        names = self.study.networks.names()
        return self._network if self._network in names else next(iter(names), None)

    @network.setter
    def network(self, name: str) -> None:
        self._network = name

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield from map(_TabName, range(len(TABS)))
            yield Static(one_line(self.study.path.name), id="study-name")
        yield Static(" ", id="status")
        yield ContentSwitcher(*self._tabs, initial=self.tab.id)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.action_open(0)

    def action_open(self, index: int) -> None:
        self._index = index
        self.query_one(ContentSwitcher).current = self.tab.id
        self.changed()
        self._show_status()
        self.tab.enter()

    def on_resize(self) -> None:
        self._show_status()

    def action_turn(self, step: int) -> None:
        self.action_open((self._index + step) % len(TABS))

    def changed(self) -> None:
        """Shows the study again. Another program may have changed it too."""
        try:
            self.tab.reload()
        except INPUT_ERRORS as error:
            self.complain(str(error))
        if self._status_timer:
            self._status_timer.stop()
        self._status_timer = self.set_timer(
            _STATUS_DELAY_SECONDS, lambda: self.run_worker(self._read_status, thread=True)
        )

    def _read_status(self) -> None:
        # The tab has said already why a study cannot be read. The snapshot keeps readings in order.
        with suppress(*INPUT_ERRORS), self.study.snapshot():
            self._steps = {step.name: step for step in self.study.status()}
            self.call_later(self._show_status)

    def _show_status(self) -> None:
        for name in self.query(_TabName):
            step = self._steps.get(TABS[name.index].STEP)
            gap = " " * (self.size.width >= _WIDE)
            name.update(
                f"{name.index + 1}{gap}{TABS[name.index].STEP}{MARKS[step.state] if step else ''}"
            )
            name.set_class(name.index == self._index, "-active")
        step = self._steps.get(self.tab.STEP)
        urgent = step is not None and step.state in ("needs input", "out of date")
        text = f"{f'{step.state.upper()}. ' * urgent}{step.summary}. {step.next}" if step else ""
        for status in self.query("#status").results(Static):
            status.update(plain(text or " "))
            status.set_class(urgent, "-attention")

    def complain(self, message: str) -> None:
        self.notify(printable(message), title="Not done", severity="error", timeout=8, markup=False)

    def attempt(self, change: Callable[[], object]) -> bool:
        """A quick change. Bad input is a notice, and leaves the study as it was."""
        self.app.clear_notifications()
        try:
            change()
        except INPUT_ERRORS as error:
            self.complain(str(error))
            return False
        finally:
            self.changed()
        return True

    def action_undo(self) -> None:
        self.attempt(lambda: self.tab.tell(f"Undone: {self.study.undo().summary}"))

    def action_history(self) -> None:
        actions = self.study.history(_HISTORY_SHOWN)[::-1]
        caption = f"The latest {len(actions)} of {self.study.revision:,} actions, newest first"
        self.app.push_screen(Page("History", [history_table(actions, caption)]))

    def keys(self) -> Iterator[tuple[DOMNode, Binding]]:
        """The workbench's own keys on this tab, and what each acts on."""
        for node in (*self.tab.query("*"), self.tab, self):
            own = (kind for kind in type(node).__mro__ if kind.__module__.startswith("tui."))
            for binding in (each for kind in own for each in vars(kind).get("BINDINGS", ())):
                if binding.description:
                    yield node, binding

    def action_help(self) -> None:
        rows = [(self.app.get_key_display(b), b.tooltip or b.description) for _, b in self.keys()]
        rows += [("tab", "Move between panes"), ("^p", "Find any command")]
        marks = ", ".join(f"{mark} {state}" for state, mark in MARKS.items() if mark)
        blocks: list[Block] = [
            Paragraph(self.tab.METHOD),
            Table("Keys", ("Key", "Action"), rows, labels=2),
        ]
        self.app.push_screen(
            Page(f"Help: {self.tab.STEP}", [*blocks, Paragraph(f"Marks on the tabs: {marks}.")])
        )
