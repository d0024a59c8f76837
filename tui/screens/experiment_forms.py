"""The Evidence tab's menus for the simulator, and for the analysis of experiments."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import hra.experiments
import hra.support
from hra.base import Ask, Parameters
from hra.experiments import NOT_FOR_A_CHECK, KeepLabels, TablePath
from tui.screens.fields import Field, Values, fields_of
from tui.screens.step_tab import Actions, StepTab

_ROWS = Field("output", "Write rows to", "", "A .csv or .xlsx file. It may stay empty.", "output")
_LOG = Ask(help="Such as simulated-run-1.csv, beside the study.")
_ONE_RECORDING = ("sheet", "where")
# By their readers.
EXPERIMENT_LABELS = {
    "groups": "Experiment: compare groups",
    "scores": "Experiment: score SART, NASA-TLX, SPAM or SAGAT",
    "gaze": "Experiment: draw a gaze heat map",
}


class ExperimentForms:
    """Results are recorded for the report, and `recorded` gets the name."""

    def __init__(self, tab: StepTab, recorded: Callable[[str], object]) -> None:
        self._tab, self._experiments, self._recorded = tab, tab.study.experiments, recorded

    def actions(self) -> Actions:
        simulating = {
            "Simulator: operate the console": self._console,
            "Simulator: replay a logged run": self._replay,
            "Simulator: evaluate the decision support": self._evaluate,
            "Simulator: run crews, with and without support": self._crews,
        }
        return {
            **{label: partial(self._with_simulator, then) for label, then in simulating.items()},
            "Simulator: add its diagram to the study, to edit it": self._add,
            EXPERIMENT_LABELS["groups"]: self._compare,
            EXPERIMENT_LABELS["scores"]: self._score,
            "Experiment: join and normalise a workbook's sheets": self._join,
            "Experiment: take the times of a run from its log": self._times,
            EXPERIMENT_LABELS["gaze"]: self._gaze,
            "Experiment: check the network against measured awareness": self._validate,
        }

    def _ask(
        self,
        title: str,
        function: Callable[..., Any],
        without: Collection[str] = (),
        *,
        filled: object = None,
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

        first, *rest = fields_of(parameters, filled)
        self._tab.ask(title, [first, *more, *rest], submit, show, slow=True, reader=reader)

    def _with_simulator(self, then: Callable[["hra.Simulator"], object]) -> None:
        name = self._tab.workspace.network
        chosen = name if name and "diagnosis" in self._tab.study.networks.spec(name).nodes else None
        start = partial(self._experiments.simulator, chosen)
        self._tab.wait("Starting the simulator", lambda _: start(), then)

    def _add(self) -> None:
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
        self._tab.call("Operate the console", start, partial(self._open, simulator), options=faults)

    def _replay(self, simulator: "hra.Simulator") -> None:
        def read(log: Annotated[Path, _LOG]) -> object:
            return hra.read_log(log, simulator.process)

        self._tab.call("Replay a run", read, partial(self._open, simulator))

    def _evaluate(self, simulator: "hra.Simulator") -> None:
        self._ask("Evaluate the support", partial(hra.evaluate_support, simulator))

    def _crews(self, simulator: "hra.Simulator") -> None:
        self._ask("Simulate crews", partial(hra.simulate_crews, simulator))

    def _compare(self) -> None:
        def compare(
            table: TablePath, design: hra.experiments.GroupedDesign, keep_labels: KeepLabels = False
        ) -> object:
            return hra.compare_groups(table, **vars(design))

        self._ask("Compare groups", compare, filled={"group": "Group"}, reader="groups")

    def _score(self) -> None:
        def work(values: Values, parameters: Parameters) -> object:
            scores = values.call(parameters)
            if values["output"]:
                hra.experiments.write_scores(values.path("output"), scores, values.path("table"))
            return scores

        score = hra.score_questionnaires
        self._ask("Score questionnaires", score, more=[_ROWS], work=work, reader="scores")

    def _join(self) -> None:
        self._tab.call(
            "Join sheets",
            hra.experiments.write_joined,
            lambda lines: self._tab.tell(*lines),
            without=["groups", "unit"],
            values={"output": "joined.csv"},
            slow=True,
        )

    def _times(self) -> None:
        self._ask("Times of a run", hra.run_times, _ONE_RECORDING)

    def _gaze(self) -> None:
        self._ask("Gaze heat map", hra.gaze_map, reader="gaze")

    def _validate(self) -> None:
        def work(values: Values, parameters: Parameters) -> object:
            if values["predicted"] and values["target"]:
                raise hra.HraError("Give a target or a column of predictions, not both.")
            source = values["predicted"] or self._tab.network.assuming("saved")
            return parameters.call(values.read(parameters) | {"predicted": source})

        without = ["group", "scale", *NOT_FOR_A_CHECK]
        self._ask("Check against measurements", hra.experiments.validity_of, without, work=work)
