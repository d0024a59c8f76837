"""What every tab shares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from textual.containers import Container

import hra
from hra.errors import INPUT_ERRORS
from hra.model.network_files import TEMPLATES
from hra.report.document import Block, Paragraph
from hra.study.networks import NetworkAdded
from tui.screens.busy import Busy, CancelledError, Progress
from tui.screens.form import Field, Form, Values
from tui.screens.page import Page
from tui.screens.picker import Picker
from tui.text import printable

if TYPE_CHECKING:
    from tui.screens.workspace import Workspace

Result = TypeVar("Result")


class StepTab(Container):
    STEP: ClassVar[str]
    METHOD: ClassVar[str]

    def __init__(self, study: "hra.Study") -> None:
        super().__init__(id=self.STEP.lower())
        self.study = study
        self._computation = 0

    @property
    def workspace(self) -> "Workspace":
        return cast("Workspace", self.screen)

    def reload(self) -> None:
        """Shows the study as it is now."""
        raise NotImplementedError

    def enter(self) -> None:
        """Takes the focus when the tab is opened."""
        next((each for each in self.query("*") if each.focusable and each.display), self).focus()

    def tell(self, *messages: object) -> None:
        if messages:
            self.notify(
                printable("\n".join(map(str, messages))),
                markup=False,
                timeout=4 + 3 * len(messages),
            )

    def copy(self, text: str) -> None:
        """It is shown too, since not every terminal lets a program use the clipboard."""
        self.app.copy_to_clipboard(text)
        self.app.push_screen(Page("Copied", [Paragraph(text)]))

    def attempt(self, change: Callable[[], object]) -> bool:
        return self.workspace.attempt(change)

    def ask(
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Result],
        then: Callable[[Result], object] = bool,
        slow: bool = False,
        preview: Callable[[Values], str] | None = None,
    ) -> None:
        def finished(result: Result) -> None:
            self.workspace.changed()
            then(result)

        self.app.push_screen(Form(title, fields, submit, finished, slow, preview))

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

    def perform(self, title: str, change: Callable[[Progress], object]) -> None:
        workspace = self.workspace
        self.wait(title, change, lambda _: workspace.changed())

    def read(self, title: str, work: Callable[[Progress], Iterable[Block]]) -> None:
        self.wait(title, lambda progress: list(work(progress)), partial(self.page, title))

    def compute(
        self,
        work: Callable[[Progress], Result],
        show: Callable[[Result], object],
        failed: Callable[[str], object],
    ) -> None:
        """Reads in the background. Starting another cancels it, so a late result is never shown."""
        self._computation = own = self._computation + 1

        def check(done: int, total: int) -> None:
            if own != self._computation:
                raise CancelledError

        def deliver(then: Callable[[Any], object], value: object) -> None:
            if own == self._computation:
                then(value)

        def run() -> None:
            try:
                self.call_later(deliver, show, work(check))
            except INPUT_ERRORS as error:
                self.call_later(deliver, failed, str(error))
            except CancelledError:
                pass

        self.run_worker(run, thread=True)

    def cancel_computing(self) -> None:
        self._computation += 1

    def on_unmount(self) -> None:
        self.cancel_computing()

    def action_switch_network(self) -> None:
        def switch(name: str) -> None:
            self.workspace.network = name
            self.workspace.changed()

        if names := self.study.networks.names():
            self.pick("Work on which network?", names, switch)

    def work_on(self, added: NetworkAdded) -> None:
        self.workspace.network = added.name
        self.workspace.changed()
        self.tell(*added.notes[:5], *[f"{len(added.notes) - 5} more."] * (len(added.notes) > 5))

    def action_template(self) -> None:
        def submit(values: Values) -> NetworkAdded:
            return self.study.networks.import_template(values["template"], values.optional("name"))

        hint = "Its numbers are illustrations, until you replace them."
        fields = [
            Field("template", "Template", "", hint, "choice", TEMPLATES),
            Field("name", "Name", hint="Its name in the study. Empty takes the template's."),
        ]
        self.ask("Start from a template", fields, submit, self.work_on)
