"""Decision support and experiments: what can be done, and the results that are recorded."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from hra.base import INPUT_ERRORS
from hra.blocks import Block, Note, Paragraph, Table
from hra.experiments import experiment_blocks
from tui.keys import KEYS, key
from tui.screens.experiment_forms import ExperimentForms
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader


class _Job(NamedTuple):
    """`purpose` fits its line at 80 columns. One that has a key has a `verb` of `KEYS`."""

    purpose: str
    start: Callable[[ExperimentForms], object]
    verb: str = ""


_SUPPORT = {
    "console": _Job("Operate the process yourself, with advice.", ExperimentForms.console, "new"),
    "replay": _Job("Step through a logged run again.", ExperimentForms.replay),
    "evaluate": _Job(
        "Measure how well the support names and corrects faults.",
        ExperimentForms.evaluate,
        "evaluate",
    ),
    "crews": _Job("Count simulated crews' failures, with and without it.", ExperimentForms.crews),
    "diagram": _Job("Add its influence diagram to the study, to edit it.", ExperimentForms.diagram),
}
_EXPERIMENTS = {
    "compare": _Job(
        "Compare groups of people: tests, effect sizes and plots.",
        ExperimentForms.compare,
        "compare",
    ),
    "score": _Job("Score SART, NASA-TLX, SPAM or SAGAT answers.", ExperimentForms.score, "score"),
    "join": _Job("Join and normalise a workbook's sheets as one table.", ExperimentForms.join),
    "times": _Job("Take reaction and recovery times from a run's log.", ExperimentForms.times),
    "gaze": _Job("Draw a heat map of where people looked.", ExperimentForms.gaze),
    "validate": _Job(
        "Check the network against measured awareness.", ExperimentForms.validate, "check"
    ),
}
_JOBS = _SUPPORT | _EXPERIMENTS
_GROUPS = {"Decision support, on a simulated process": _SUPPORT, "Experiments": _EXPERIMENTS}
_RESULT, _RESULTS = "result:", "Recorded results"


def _label(name: str) -> str:
    """The palette finds a job by its group, its name or its purpose."""
    group = "Decision support" if name in _SUPPORT else "Experiment"
    return f"{group}, {name}: {_JOBS[name].purpose.removesuffix('.')}"


def _job_key(name: str, is_in_footer: bool = True) -> Binding:
    return key(_JOBS[name].verb, f"start({name!r})", _label(name), name if is_in_footer else "")


class LabTab(StepTab):
    STEP = "Lab"
    METHOD = (
        "Decision support advises an operator of a simulated process, and never controls a plant. "
        "Experiments analyse what was measured on people. "
        "Put the cursor on a job and press enter. "
        "▣ is a recorded result: it is in the report, without people's names, and changes no HEP."
    )
    BINDINGS = [
        key("open", "open", "Start the job, or read the result on the whole screen", priority=True),
        *map(_job_key, ("console", "evaluate", "compare", "score")),
        _job_key("validate", is_in_footer=False),
        key("import", "screen.nothing('import')", "Take any file to its job", "import"),
        key("delete", "remove", "Remove the recorded result", "remove"),
        key("find", "find", "Find a recorded result"),
        key("switch", "switch_network", "Work on another network"),
    ]

    def prepare(self) -> None:
        self._list = NameList("Jobs and results")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def select(self, name: str) -> None:
        self.reload(_RESULT + name)

    def reload(self, select: str | None = None) -> None:
        lines, names = {}, self.study.experiments.names()
        for heading, jobs in _GROUPS.items():
            lines[heading] = heading
            for name, job in jobs.items():
                lines[name] = f"{KEYS.get(job.verb, ' ')} {name.capitalize():<9} {job.purpose}"
        lines[_RESULTS] = _RESULTS if names else f"{_RESULTS}: none yet"
        lines |= {_RESULT + name: f"▣ {name}" for name in names}
        self._list.fill(lines, select)
        headings = [*_GROUPS, _RESULTS]
        for heading in headings:
            self._list.disable_option_at_index(self._list.names.index(heading))
        if self._list.current in headings:
            self._list.select(next(iter(_JOBS)))
        self.on_option_list_option_highlighted()

    @property
    def _result(self) -> str | None:
        line = self._list.current or ""
        return line.removeprefix(_RESULT) if line.startswith(_RESULT) else None

    def on_option_list_option_highlighted(self) -> None:
        """The jobs' sentences take the whole width, until a result needs it."""
        name, reader = self._result, self.query_one(Reader)
        self._list.set_class(bool(name), "side")
        reader.display = bool(name)
        if not name:
            self.cancel_computing()
            return

        def read(_: object) -> list[Block]:
            try:
                return list(experiment_blocks(self.study.experiments.get(name)))
            except INPUT_ERRORS as error:
                return [Note(f"It gives no result. {error}")]

        def show(blocks: list[Block]) -> None:
            reader.show(blocks, name)
            reader.border_subtitle = "enter: whole screen · x: export"

        reader.border_subtitle = "working…"
        self.compute(read, show, self.fail)

    def shown(self) -> tuple[str, list[Block]]:
        if self._result:
            return super().shown()
        tables = (
            Table(heading, ("Job", "Purpose"), [(n, j.purpose) for n, j in jobs.items()], labels=2)
            for heading, jobs in _GROUPS.items()
        )
        return self.STEP, [Paragraph(self.METHOD), *tables]

    def more(self) -> Actions:
        keyless = (name for name, job in _JOBS.items() if not job.verb)
        return {_label(name): partial(self.action_start, name) for name in keyless}

    def on_option_list_option_selected(self) -> None:
        """A click on a result only shows it."""
        if not self._result:
            self.action_open()

    def action_open(self) -> None:
        if self._result:
            self.action_full()
        elif self._list.current in _JOBS:
            self.action_start(self._list.current)

    def action_start(self, name: str) -> None:
        self.attempt(partial(_JOBS[name].start, ExperimentForms(self, self.select)))

    def action_find(self) -> None:
        self.pick("Go to which result?", self.study.experiments.names(), self.select)

    def action_remove(self) -> None:
        notes: list[str] = []
        if not (name := self._result):
            self.tell("Put the cursor on a recorded result, to remove it.")
        elif self.attempt(lambda: notes.extend(self.study.experiments.remove(name))):
            self.tell(*notes or [f"Removed {name}. Press u to undo that."])
