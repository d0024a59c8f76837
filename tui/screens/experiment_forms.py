"""The Lab tab's forms for the simulator, and for the analysis of experiments."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hra.experiments
import hra.support
from hra.base import Ask, Parameters
from hra.experiments import NOT_FOR_A_CHECK, KeepLabels, TablePath
from tui.screens.fields import Field, Values, fields_of
from tui.screens.step_tab import StepTab

_ROWS = Field("output", "Write rows to", "", "A .csv or .xlsx file. It may stay empty.", "output")
_LOG = Ask(help="Such as simulated-run-1.csv, beside the study.")
_ONE_RECORDING = ("sheet", "where")


class ExperimentForms:
    """Results are recorded for the report, and `recorded` gets the name."""

    def __init__(self, tab: StepTab, recorded: Callable[[str], object]) -> None:
        self._tab, self._experiments, self._recorded = tab, tab.study.experiments, recorded

    def _ask(
        self,
        title: str,
        function: Callable[..., Any],
        without: Collection[str] = (),
        *,
        more: Sequence[Field] = (),
        work: Callable[[Values, Parameters], Any] = Values.call,
        reader: str = "table",
    ) -> None:
        """The function gives a result, or a list of them."""
        parameters = Parameters(function, without)

        def submit(values: Values) -> tuple[str, list[str]]:
            result, keep = work(values, parameters), values.get("keep_labels") == "yes"
            results = result if isinstance(result, list) else [result]
            names = self._experiments.record_all(title, results, keep)
            return names[0], hra.experiments.code_key(results, keep)

        def show(recorded: tuple[str, list[str]]) -> None:
            self._recorded(recorded[0])
            if recorded[1]:
                self._tab.tell(*recorded[1])

        first, *rest = fields_of(parameters)
        self._tab.ask(
            title, [first, *more, *rest], submit, show, slow=True, reader=reader, live=False
        )

    def console(self) -> None:
        self._with_simulator(self._console)

    def replay(self) -> None:
        self._with_simulator(self._replay)

    def evaluate(self) -> None:
        self._with_simulator(partial(self._trial, "Evaluate the support", hra.evaluate_support))

    def crews(self) -> None:
        self._with_simulator(partial(self._trial, "Simulate crews", hra.simulate_crews))

    def _with_simulator(self, then: Callable[["hra.Simulator"], object]) -> None:
        name = self._tab.workspace.network
        chosen = name if name and "diagnosis" in self._tab.study.networks.spec(name).nodes else None
        start = partial(self._experiments.simulator, chosen)
        self._tab.wait("Starting the simulator", lambda _: start(), then)

    def diagram(self) -> None:
        tab = self._tab
        if tab.attempt(lambda: tab.work_on(tab.study.networks.import_template("decision-support"))):
            tab.tell("Edit it on the Model tab. The simulator uses it from now on.")

    def _open(self, simulator: "hra.Simulator", source: Any) -> None:
        from tui.screens.console import Console

        self._tab.app.push_screen(Console(simulator.process, source, self._tab.study.path.parent))

    def _console(self, simulator: "hra.Simulator") -> None:
        def start(drill: hra.support.Drill) -> object:
            return simulator.start(*drill.on(simulator))

        faults = {"fault": [*simulator.process.faults, "none"]}
        self._tab.call(
            "Operate the console", start, partial(self._open, simulator), options=faults, live=False
        )

    def _replay(self, simulator: "hra.Simulator") -> None:
        def read(log: Annotated[Path, _LOG]) -> object:
            return hra.read_log(log, simulator.process)

        self._tab.call("Replay a run", read, partial(self._open, simulator), live=False)

    def _trial(self, title: str, trial: Callable[..., Any], simulator: "hra.Simulator") -> None:
        self._ask(title, partial(trial, simulator))

    def compare(self) -> None:
        def compare(
            table: TablePath, design: hra.experiments.GroupedDesign, keep_labels: KeepLabels = False
        ) -> object:
            return hra.compare_groups(table, **vars(design))

        self._ask("Compare groups", compare, reader="groups")

    def score(self) -> None:
        def work(values: Values, parameters: Parameters) -> object:
            scores = values.call(parameters)
            if values["output"]:
                hra.experiments.write_scores(values.path("output"), scores, values.path("table"))
            return scores

        score = hra.score_questionnaires
        self._ask("Score questionnaires", score, more=[_ROWS], work=work, reader="scores")

    def join(self) -> None:
        self._tab.call(
            "Join sheets",
            hra.experiments.write_joined,
            lambda lines: self._tab.tell(*lines),
            without=["groups", "unit"],
            values={"output": "joined.csv"},
            slow=True,
        )

    def times(self) -> None:
        self._ask("Times of a run", hra.run_times, _ONE_RECORDING)

    def gaze(self) -> None:
        self._ask("Gaze heat map", hra.gaze_map, reader="gaze")

    def validate(self) -> None:
        def work(values: Values, parameters: Parameters) -> object:
            if values["predicted"] and values["target"]:
                raise hra.HraError("Give a target or a column of predictions, not both.")
            source = values["predicted"] or self._tab.network.assuming("saved")
            return parameters.call(values.read(parameters) | {"predicted": source})

        without = ["group", "scale", *NOT_FOR_A_CHECK]
        self._ask("Check against measurements", hra.experiments.validity_of, without, work=work)
