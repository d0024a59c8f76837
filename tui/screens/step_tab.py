"""What every tab shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, TypeVar

from textual.binding import Binding
from textual.containers import Container
from textual.widget import Widget

import hra
from hra.base import INPUT_ERRORS, Ask, ReasonNeededError
from hra.blocks import Block, Note, Paragraph
from hra.network import TEMPLATES, NetworkAdded
from hra.study import StepStatus
from tui.background import Background
from tui.guard import Guarded, explained
from tui.keys import key
from tui.notices import clear_news, complain, tell
from tui.screens.busy import SHOW_AFTER_SECONDS, Busy, Progress
from tui.screens.exporting import ask_export
from tui.screens.fields import Field, Values
from tui.screens.form import REASON, Form, Live
from tui.screens.page import Page
from tui.screens.picker import Picker
from tui.screens.table_form import TableForm
from tui.widgets.chart import Chart
from tui.widgets.reader import Reader

Result = TypeVar("Result")
Actions = dict[str, Callable[[], object]]

MARKS = {"done": "✓", "to do": "", "optional": "", "needs input": "?", "out of date": "!"}
URGENT = ("needs input", "out of date")
_MOST_NOTES = 5
_ANY_FILE = "Any other kind of file is offered to its own reader."
_Template = Annotated[
    str, Ask("Template", "Its numbers are illustrations, until you replace them.", choose=TEMPLATES)
]
_NetworkName = Annotated[str | None, Ask("Name", "Its name in the study.", empty="the template's")]


def summary_of(step: StepStatus) -> str:
    return f"{step.state.upper()}. {step.summary}" if step.state in URGENT else step.summary


def action_of(node: Widget, binding: Binding) -> Actions:
    """What a key does there, under its meaning and the key."""
    label = f"{binding.tooltip or binding.description} ({node.app.get_key_display(binding)})"
    return {label: partial(node.call_later, node.run_action, binding.action)}


class Handed(NamedTuple):
    """A file on its way to that reader's form, with the texts of its other fields."""

    reader: str
    file: str
    texts: Mapping[str, str]


class TabHost(Protocol):
    """What a tab needs of the workspace around it."""

    network: str | None
    # Where the report was last written.
    written: str
    handed: Handed | None

    def route(self, form: TableForm, paths: list[Path]) -> None: ...

    def changed(self) -> None: ...

    def complain(self, message: str) -> None: ...

    def show_work(self, text: str) -> None: ...

    def show_steps(self, steps: list[StepStatus]) -> None: ...

    async def go_to(self, step: str, then: "Callable[[StepTab], object] | None" = None) -> None: ...


class StepTab(Guarded, Container):
    STEP: ClassVar[str]
    METHOD: ClassVar[str]
    BINDINGS = [
        key("export", "export", "Export it, or any table or figure of it"),
        key("read in full", "full", "Read it on the whole screen"),
        key("more", "more", "List all that this tab does", "more"),
    ]

    def __init__(self, study: "hra.Study", workspace: TabHost) -> None:
        super().__init__(id=self.STEP.lower())
        self.study, self.workspace = study, workspace
        self._computation: Background | None = None
        self._waiting: Callable[[], object] | None = None
        self.prepare()

    def prepare(self) -> None:
        """Sets up its own state, before it is shown."""

    def more(self) -> Actions:
        """What it does besides that which has a key."""
        return {}

    def exports(self) -> Actions:
        """What it writes besides that which it shows."""
        return {}

    def select(self, name: str) -> None:
        """Puts the cursor on that report, node, judgment or event."""

    def own_keys(self) -> Iterator[tuple[Widget, Binding]]:
        """The workbench's own keys on this tab, and what each acts on."""
        taken = set()
        for node in (self, *self.query("*")):
            classes = (cls for cls in type(node).__mro__ if cls.__module__.startswith("tui."))
            for binding in chain.from_iterable(vars(cls).get("BINDINGS", ()) for cls in classes):
                if binding.description and binding.key not in taken:
                    taken.add(binding.key)
                    yield node, binding

    def actions(self) -> Actions:
        """All of them, each with its key if it has one."""
        actions = self.more() | self.exports()
        for node, binding in self.own_keys():
            if binding.action != "more" and not binding.tooltip.startswith("While rating"):
                actions |= action_of(node, binding)
        return actions

    def do(self, label: str) -> None:
        self.actions().get(label, bool)()

    def action_more(self) -> None:
        self.menu(self.STEP, self.actions())

    def shown(self) -> tuple[str, list[Block]]:
        readers = [reader for reader in self.query(Reader) if reader.display]
        figures = [chart.figure for chart in self.query(Chart) if chart.figure]
        title = next((reader.title for reader in readers if reader.title), self.STEP)
        return title, [*(block for reader in readers for block in reader.blocks), *figures]

    def action_full(self) -> None:
        self.when_ready(lambda: self.page(*self.shown()))

    def action_export(self) -> None:
        self.when_ready(lambda: ask_export(self.app, *self.shown(), self.exports()))

    def when_ready(self, then: Callable[[], object]) -> None:
        """Now, or once what is being computed has been shown."""
        if self._computation:
            self._waiting = then
        else:
            then()

    def reload(self) -> None:
        """Shows the study as it is now."""
        raise NotImplementedError

    def fail(self, message: str) -> None:
        """The study cannot be shown as it is now, so what was shown before must go."""
        for reader in self.query(Reader):
            reader.show([Note(message)])
            reader.border_subtitle = ""
        for chart in self.query(Chart):
            chart.show(None)
        complain(self, message)

    def enter(self) -> None:
        """Takes the focus when the tab is opened."""
        next((part for part in self.query("*") if part.focusable and part.display), self).focus()

    def tell(self, *messages: object) -> None:
        tell(self, *messages)

    def copy(self, text: str) -> None:
        """It is shown too, since not every terminal lets a program use the clipboard."""
        self.app.copy_to_clipboard(text)
        self.app.push_screen(Page("Copied", [Paragraph(text)]))

    def attempt(self, change: Callable[[], object]) -> bool:
        """A quick change. Bad input is a notice, and leaves the study as it was."""
        clear_news(self)
        try:
            change()
        except ReasonNeededError as refusal:
            self._ask_reason(refusal, lambda _: change(), bool)
            return False
        except INPUT_ERRORS as error:
            complain(self, str(error))
            return False
        finally:
            self.workspace.changed()
        return True

    def _ask_reason(
        self, refusal: Exception, change: Callable[[Any], object], then: Callable[[], object]
    ) -> None:
        finished = self._after(lambda _: then())
        form = Form("Why?", [REASON], lambda values: change(values.progress), finished, slow=True)
        form.question = str(refusal).replace("`", "")
        self.app.push_screen(form)

    def take_back(self, undo: Callable[[], object]) -> None:
        self.attempt(undo)

    def ask(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Result],
        then: Callable[[Result], object] = bool,
        slow: bool = False,
        preview: Callable[[Values], str] | None = None,
        reader: str = "table",
        live: Live = True,
        question: str = "",
    ) -> None:
        form = TableForm(title, fields, submit, self._after(then), slow, preview, live)
        form.question = question
        self._open(form, reader)

    def call(
        self,
        title: str,
        function: Callable[..., Result],
        then: Callable[[Result], object] = bool,
        reader: str = "table",
        routes: bool = False,
        question: str = "",
        **how: Any,
    ) -> None:
        """Asks for the parameters of a function or a model, as `Form.calling` does.

        Its file is for that `reader`. If it `routes`, another kind of file goes to its own.
        """
        form = TableForm.calling(title, function, self._after(then), at=self, **how)
        form.question = question
        if routes:
            form.route, form.question = self.workspace.route, _ANY_FILE * (reader != "table")
        self._open(form, reader)

    def _open(self, form: TableForm, reader: str) -> None:
        form.reader, handed = reader, self.workspace.handed
        self.app.push_screen(form)
        if handed and handed.reader == reader:
            self.workspace.handed, form.question = None, ""
            form.call_after_refresh(form.take, handed.texts, handed.file)

    def _after(self, then: Callable[[Result], object]) -> Callable[[Result], None]:
        def finished(result: Result) -> None:
            self.workspace.changed()
            then(result)

        return finished

    @property
    def network(self) -> "hra.Network":
        """The one that is being worked on."""
        return self.study.networks.get(self.workspace.network)

    def pick(
        self, title: str, options: Sequence[str], then: Callable[[str], object], typed: str = ""
    ) -> None:
        if options or typed:
            self.app.push_screen(Picker(title, options, then, typed))
        else:
            self.tell(f"{title}: there is nothing to choose from.")

    def menu(self, title: str, actions: Mapping[str, Callable[[], object]]) -> None:
        self.pick(title, list(actions), lambda chosen: actions[chosen]())

    def page(self, title: str, blocks: Iterable[Block]) -> None:
        self.app.push_screen(Page(title, blocks))

    def wait(
        self, title: str, work: Callable[[Progress], Result], then: Callable[[Result], object]
    ) -> None:
        """Work that may take long."""
        self.app.push_screen(Busy(title, work, then, self.workspace.complain))

    def perform(
        self, title: str, change: Callable[[Progress], object], then: Callable[[], object] = bool
    ) -> None:
        def work(progress: Progress) -> ReasonNeededError | None:
            try:
                change(progress)
            except ReasonNeededError as refusal:
                return refusal
            return None

        def finished(refusal: ReasonNeededError | None) -> None:
            if refusal:
                self._ask_reason(refusal, change, then)
            else:
                self.workspace.changed()
                then()

        self.wait(title, work, finished)

    def read(self, title: str, work: Callable[[Progress], Iterable[Block]]) -> None:
        self.wait(title, lambda progress: list(work(progress)), partial(self.page, title))

    def compute(
        self,
        work: Callable[[Progress], Result],
        show: Callable[[Result], object],
        failed: Callable[[str], object],
    ) -> None:
        """Reads in the background. Starting another cancels it, so a late result is never shown."""
        if self._computation:
            self._computation.stop()

        def deliver(then: Callable[[Any], object], value: object) -> None:
            if computation is self._computation:
                self._computation, waiting, self._waiting = None, self._waiting, None
                self.workspace.show_work("")
                then(value)
                if waiting and self.screen.is_active:
                    self.when_ready(waiting)

        def run(progress: Progress) -> None:
            try:
                self.call_later(deliver, show, work(progress))
            except Exception as error:
                self.call_later(deliver, failed, explained(error))

        def show_progress() -> None:
            if computation is self._computation:
                share = computation.step.share
                self.workspace.show_work("Working…" if share is None else f"Working… {share:.0%}")
                self.set_timer(SHOW_AFTER_SECONDS, show_progress)

        self._computation = computation = Background(self, run)
        self.set_timer(2 * SHOW_AFTER_SECONDS, show_progress)

    @property
    def is_computing(self) -> bool:
        return self._computation is not None

    def cancel_computing(self) -> None:
        if self._computation:
            self._computation.stop()
        self._computation = self._waiting = None

    def on_unmount(self) -> None:
        self.cancel_computing()

    def action_switch_network(self) -> None:
        def switch(name: str) -> None:
            self.workspace.network = name
            self.workspace.changed()

        if names := self.study.networks.names():
            self.pick("Work on which network?", names, switch)
        else:
            self.tell("There is no network yet. Add one on tab 4.")

    def work_on(self, added: NetworkAdded) -> None:
        self.workspace.network = added.name
        self.workspace.changed()
        notes = list(added.notes)
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES} more."]
        self.tell(*notes)

    def action_template(self) -> None:
        def start(template: _Template, name: _NetworkName = None) -> NetworkAdded:
            return self.study.networks.import_template(template, name)

        self.call("Start from a template", start, self.work_on)
