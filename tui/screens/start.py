"""The first screen: recent studies, a new one, the demo, or any model file."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.events import ScreenResume
from textual.screen import Screen
from textual.widgets import OptionList, Static

import hra
from tui.guard import Guarded
from tui.notices import complain
from tui.preferences import Preferences
from tui.screens.busy import Busy
from tui.screens.form import Field, Form, Values
from tui.text import one_line

if TYPE_CHECKING:
    from tui.app import Workbench

_EMPTY, _DEMO = "nothing", Path("hra-demo")
_WELCOME = (
    "From event reports and judgments to a network, HEPs and a safety case.\n"
    "A study is one file, and every change is stored in it at once.\n"
)


class StartScreen(Guarded, Screen[None]):
    BINDINGS = [Binding("n", "new"), Binding("o", "open"), Binding("escape,q", "app.quit")]

    def __init__(self, workbench: "Workbench") -> None:
        super().__init__()
        self._workbench = workbench
        self._actions: list[Callable[[], object]] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "hra, a human-reliability workbench"
            dialog.border_subtitle = "↑↓ choose · enter OK · n new · o open · q quit"
            yield Static(_WELCOME)
            yield OptionList()

    def on_screen_resume(self, _: ScreenResume) -> None:
        here = sorted(str(each.resolve()) for each in Path().glob("*.hra"))
        recent = (Path(each) for each in dict.fromkeys([*Preferences.read().recent, *here]))
        actions: dict[str, Callable[[], object]] = {
            f"{path.name}  (in {_place(path)})": partial(self._open, path)
            for path in recent
            if os.path.isfile(path)  # noqa: PTH113 - Path's raises if the folder is out of reach
        }
        own = {
            "New study, empty or from a template": self.action_new,
            "Open a study, or a GeNIe, Hugin, Netica, BIF or YAML model": self.action_open,
            f"The demo: a worked study with synthetic inputs, kept in {_DEMO}": self._demo,
        }
        listed = list(actions)[:10]
        self._actions = [*map(actions.__getitem__, listed), *own.values()]
        lines = [*map(one_line, listed), *[None] * bool(listed), *map(one_line, own)]
        self.query_one(OptionList).set_options(lines).highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self._actions[event.option_index]()

    def _wait(self, title: str, work: Callable[[], "hra.Study"]) -> None:
        failed = partial(complain, self)
        self.app.push_screen(Busy(title, lambda _: work(), self._workbench.enter, failed))

    def _open(self, path: Path) -> None:
        self._wait("Opening", lambda: hra.open_study(path, self._workbench.author))

    def _demo(self) -> None:
        self._wait("Building the demo", lambda: hra.build_demo(_DEMO, self._workbench.author))

    def action_new(self) -> None:
        from hra.network import TEMPLATES

        def submit(values: Values) -> "hra.Study":
            path = values.path("path")
            path = path if path.suffix.lower() == ".hra" else Path(f"{path}.hra")
            study = hra.create_study(
                path, self._workbench.author, values.optional("title"), values["factors"]
            )
            if values["template"] != _EMPTY:
                study.networks.import_template(values["template"])
            return study

        fields = [
            Field("path", "File", "", "Its name, such as plant. It gets the ending .hra.", "path"),
            Field(
                "template",
                "Start from",
                "",
                "A template is a network with illustrative numbers.",
                "choice",
                (_EMPTY, *TEMPLATES),
            ),
            Field(
                "factors",
                "Factors",
                "",
                "On which reports are rated.",
                "choice",
                ("eleven", "spar-h"),
            ),
            Field("title", "Title", hint="Of the report. It may stay empty."),
        ]
        self.app.push_screen(Form("A new study", fields, submit, self._workbench.enter, slow=True))

    def action_open(self) -> None:
        def submit(values: Values) -> tuple["hra.Study", str]:
            return open_any(values.path("path"), self._workbench.author)

        field = Field(
            "path", "File", "", "A model gets a study of its own, in this folder.", "path"
        )
        self.app.push_screen(
            Form(
                "Open a study or a model",
                [field],
                submit,
                lambda found: self._workbench.enter(*found),
                slow=True,
            )
        )


def _place(path: Path) -> object:
    return "this folder" if path.parent == Path.cwd() else path.parent


def open_any(path: Path, author: str | None) -> tuple["hra.Study", str]:
    """A study, or a new one for a model file; and the tab to show."""
    if hra.is_study(path):
        return hra.open_study(path, author), "Overview"
    return hra.study_of_model(path, author=author), "Analysis"
