"""The first screen: recent studies, a new one, the demo, an example, or any model file."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.events import ScreenResume
from textual.screen import Screen
from textual.widgets import OptionList, Static

import hra
from hra.base import Ask
from tui.guard import Guarded
from tui.notices import complain
from tui.preferences import Preferences
from tui.screens.busy import Busy, Progress
from tui.screens.form import Form
from tui.text import one_line

_EMPTY, _DEMO = "nothing", Path("hra-demo")
_MOST_LISTED = 10
_WELCOME = (
    "From event reports and judgments to a network, HEPs and a safety case.\n"
    "A study is one file, and every change is stored in it at once.\n"
)


class StartScreen(Guarded, Screen[None]):
    BINDINGS = [Binding("n", "new"), Binding("o", "open"), Binding("escape,q", "app.quit")]

    def __init__(self, author: str | None, enter: Callable[..., None]) -> None:
        """`enter` gets the study, and may get the tab to open."""
        super().__init__()
        self._author, self._enter = author, enter
        self._actions: list[Callable[[], object]] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "hra, a human-reliability workbench"
            dialog.border_subtitle = "↑↓ choose · enter OK · n new · o open · q quit"
            yield Static(_WELCOME)
            yield OptionList()

    def on_screen_resume(self, _: ScreenResume) -> None:
        here = sorted(str(path.resolve()) for path in Path().glob("*.hra"))
        known = dict.fromkeys([*Preferences.read().recent, *here])
        # Path.is_file would raise if the folder is out of reach.
        recent = [Path(path) for path in filter(os.path.isfile, known)][:_MOST_LISTED]
        open_ = partial(self._wait, "Opening", hra.open_study)
        demo = partial(self._wait, "Building the demo", hra.build_demo, _DEMO)
        ways: dict[str, Callable[[], object]] = {
            "New study, empty or from a template": self.action_new,
            "Open a study, or a GeNIe, Hugin, Netica, BIF or YAML model": self.action_open,
            f"The demo: a worked study with synthetic inputs, kept in {_DEMO}": demo,
        }
        for example in hra.list_examples():
            ways[f"Example {example.name}: {example.description}"] = partial(
                self._build_example, example.name
            )
        self._actions = [*(partial(open_, path) for path in recent), *ways.values()]
        studies = [one_line(f"{path.name}  (in {_place(path)})") for path in recent]
        lines = [*studies, None, *map(one_line, ways)] if studies else [*map(one_line, ways)]
        self.query_one(OptionList).set_options(lines).highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self._actions[event.option_index]()

    def _wait(self, title: str, open_: Callable[..., "hra.Study"], path: Path) -> None:
        failed = partial(complain, self)
        self.app.push_screen(Busy(title, lambda _: open_(path, self._author), self._enter, failed))

    def _build_example(self, name: str) -> None:
        folder, failed = Path(f"hra-{name}"), partial(complain, self)

        def build(progress: Progress) -> "hra.Study":
            return hra.build_example(name, folder, self._author, progress=progress)

        self.app.push_screen(Busy(f"Building {folder}", build, self._enter, failed))

    def action_new(self) -> None:
        from hra.network import TEMPLATES

        hint = "A template is a network with illustrative numbers."
        templates = Ask("Start from", hint, choose=(_EMPTY, *TEMPLATES))

        def create(
            file: Annotated[Path, Ask("File", "Its name, such as plant. It gets the ending .hra.")],
            template: Annotated[str, templates] = _EMPTY,
            factors: Annotated[
                Literal["eleven", "spar-h", "hfacs"], Ask("Factors", "On which reports are rated.")
            ] = "eleven",
            title: Annotated[str | None, Ask("Title", "Of the report.", empty="its name")] = None,
        ) -> "hra.Study":
            file = file if file.suffix.lower() == ".hra" else Path(f"{file}.hra")
            study = hra.create_study(file, self._author, title, factors)
            if template != _EMPTY:
                study.networks.import_template(template)
            return study

        self.app.push_screen(Form.calling("A new study", create, self._enter, slow=True))

    def action_open(self) -> None:
        def open_(
            file: Annotated[Path, Ask("File", "A model gets a study of its own, in this folder.")],
        ) -> tuple["hra.Study", str]:
            return open_any(file, self._author)

        title = "Open a study or a model"
        form = Form.calling(title, open_, lambda opened: self._enter(*opened), slow=True)
        self.app.push_screen(form)


def _place(path: Path) -> object:
    return "this folder" if path.parent == Path.cwd() else path.parent


def open_any(path: Path, author: str | None) -> tuple["hra.Study", str]:
    """A study, or a new one for a model file; and the tab to show."""
    if hra.is_study(path):
        return hra.open_study(path, author), "Overview"
    return hra.study_of_model(path, author=author), "Analysis"
