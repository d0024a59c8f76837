"""The Evidence tab's menus for the simulator, and for the analysis of experiments."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import hra
from hra.model.recipe_text import split_names
from hra.validation import validated
from tui.screens.form import ENCODING, Field, Values
from tui.screens.step_tab import Actions, StepTab

_TABLE = Field("table", "Table", "", "A table, or a workbook whose sheets are joined.", "path")
_SHEETS = Field("sheets", "Sheets", hint="With commas between. Empty takes all.")
_SEED = Field("seed", "Seed", "1", "The same seed gives the same runs.")
_DESIGN = (
    Field("columns", "Measures", hint="Columns, with commas between. Empty takes all numbers."),
    Field("person", "Participant", hint="The column. Empty finds it by its heading."),
    Field("scenario", "Scenario", hint="The column. Empty finds it by its heading."),
    Field(
        "baseline", "Baseline", hint="Divide by this scenario, or by columns that end in this word."
    ),
    Field("normalise", "Normalise", "", "From 0 to 1.", "choice", ("no", "within each scenario")),
    _SHEETS,
    ENCODING,
)
_CREW_HINTS = {
    "delay": "The median time to act, in seconds.",
    "scatter": "Of a setting, as a share of the control's range.",
    "workload": "From 0 to 1. It slows them in a flood of alarms.",
    "trust": "The probability of taking advice.",
}


def _design(values: Values) -> dict[str, Any]:
    named = {
        key: values.optional(key)
        for key in ("person", "scenario", "baseline", "sheets", "encoding")
    }
    return named | {
        "columns": split_names(values["columns"]),
        "normalise": values["normalise"] != "no",
    }


class ExperimentForms:
    """Results are recorded for the report, and `recorded` gets the name."""

    def __init__(self, tab: StepTab, recorded: Callable[[str], object]) -> None:
        self._tab, self._own, self._recorded = tab, tab.study.experiments, recorded

    def _ask(
        self, title: str, fields: Sequence[Field], work: Callable[[Values], Sequence[object]]
    ) -> None:
        def submit(values: Values) -> str:
            results = work(values)
            with self._tab.study.action(f"Record for the report: {title}"):
                return [self._own.record(each) for each in results][0]  # noqa: RUF015

        self._tab.ask(title, fields, submit, self._recorded, slow=True)

    def actions(self) -> Actions:
        return {
            "Simulator: operate the console": partial(self._with_simulator, self._console),
            "Simulator: replay a logged run": partial(self._with_simulator, self._replay),
            "Simulator: evaluate the decision support": partial(
                self._with_simulator, self._evaluate
            ),
            "Simulator: run crews, with and without support": partial(
                self._with_simulator, self._crews
            ),
            "Simulator: add its diagram to the study, to edit it": self._add,
            "Experiment: compare groups": self._compare,
            "Experiment: score SART, NASA-TLX, SPAM or SAGAT": self._score,
            "Experiment: join and normalise a workbook's sheets": self._join,
            "Experiment: take the times of a run from its log": self._times,
            "Experiment: draw a gaze heat map": self._gaze,
            "Experiment: check the network against measured awareness": self._validate,
        }

    def _with_simulator(self, then: Callable[["hra.Simulator"], object]) -> None:
        name = self._tab.workspace.network
        chosen = name if name and "diagnosis" in self._tab.study.networks.spec(name).nodes else None
        self._tab.wait("Starting the simulator", lambda _: self._own.simulator(chosen), then)

    def _add(self) -> None:
        tab = self._tab
        if tab.attempt(lambda: tab.work_on(tab.study.networks.import_template("decision-support"))):
            tab.tell("Edit it on the Model tab. The simulator uses it from now on.")

    def _open(self, simulator: "hra.Simulator", source: Any) -> None:
        from tui.screens.console import Console

        self._tab.app.push_screen(Console(simulator.process, source, self._tab.study.path.parent))

    def _console(self, simulator: "hra.Simulator") -> None:
        def submit(values: Values) -> object:
            seed = values.integer("seed")
            fault = (
                simulator.fault_for(seed) if values["fault"] == "a surprise" else values["fault"]
            )
            return simulator.start(fault, seed, values["support"] == "on")

        fields = [
            Field(
                "fault",
                "Fault",
                "",
                "",
                "choice",
                ("a surprise", *simulator.process.faults, "none"),
            ),
            Field("support", "Support", "", "", "choice", ("on", "off")),
            _SEED,
        ]
        self._tab.ask("Operate the console", fields, submit, partial(self._open, simulator))

    def _replay(self, simulator: "hra.Simulator") -> None:
        self._tab.ask(
            "Replay a run",
            [Field("log", "Log", "", "Such as simulated-run-1.csv, beside the study.", "path")],
            lambda values: hra.read_log(values.path("log"), simulator.process),
            partial(self._open, simulator),
        )

    def _evaluate(self, simulator: "hra.Simulator") -> None:
        def work(values: Values) -> list[object]:
            runs, seed = values.integer("runs"), values.integer("seed")
            agent: Any = values["agent"]
            return [hra.evaluate_support(simulator, runs, seed, agent, values.progress)]

        agent = Field(
            "agent", "Agent", "", "A random one tests the guard.", "choice", ("trained", "random")
        )
        self._ask(
            "Evaluate the support",
            [Field("runs", "Runs", "20", "Of each fault."), _SEED, agent],
            work,
        )

    def _crews(self, simulator: "hra.Simulator") -> None:
        def work(values: Values) -> list[object]:
            crew = validated(hra.Crew, {name: values.number(name) for name in _CREW_HINTS})
            runs, seed = values.integer("runs"), values.integer("seed")
            return [hra.simulate_crews(simulator, runs, seed, crew, values.progress)]

        crew = [
            Field(n, n.capitalize(), f"{v:g}", _CREW_HINTS[n]) for n, v in vars(hra.Crew()).items()
        ]
        self._ask(
            "Simulate crews", [Field("runs", "Crews", "50", "For each fault."), *crew, _SEED], work
        )

    def _compare(self) -> None:
        def work(values: Values) -> list[object]:
            groups = split_names(values["groups"])
            return [
                hra.compare_groups(
                    values.path("table"), values["group"], groups=groups, **_design(values)
                )
            ]

        groups = Field("groups", "Only groups", hint="With commas between. Empty takes all.")
        self._ask(
            "Compare groups",
            [_TABLE, Field("group", "Group", "Group", "The column."), groups, *_DESIGN],
            work,
        )

    def _score(self) -> None:
        def work(values: Values) -> Sequence[object]:
            from hra.experiments.questionnaires import write_scores

            table, rest = values.path("table"), map(values.optional, ("sheets", "encoding"))
            found = hra.score_questionnaires(table, values.number("reverse"), *rest)
            if values["output"]:
                write_scores(values.path("output"), found, table)
            return found

        fields = [
            _TABLE,
            Field(
                "output", "Write rows to", "", "A .csv or .xlsx file. It may stay empty.", "output"
            ),
            Field(
                "reverse",
                "Reverse TLX",
                hint="To turn performance round: the sum of the scale's ends.",
            ),
            _SHEETS,
            ENCODING,
        ]
        self._ask("Score questionnaires", fields, work)

    def _join(self) -> None:
        def submit(values: Values) -> list[str]:
            found = hra.read_measures(values.path("table"), validated(hra.Design, _design(values)))
            found = found if values["rows"] == "scenario" else found.by_person()
            return [
                f"Wrote {found.write(values.path('output'), values.path('table'))}.",
                *found.notes,
            ]

        rows = Field("rows", "A row for each", "", "", "choice", ("scenario", "participant"))
        fields = [_TABLE, Field("output", "Write to", "joined.csv", kind="output"), rows, *_DESIGN]
        self._tab.ask(
            "Join sheets", fields, submit, lambda notes: self._tab.tell(*notes), slow=True
        )

    def _times(self) -> None:
        fields = [
            Field("log", "Log", "", "With the columns time, alarms and action.", "path"),
            Field(
                "expected", "Expected", hint="The control that should be used. It may stay empty."
            ),
        ]
        self._ask(
            "Times of a run", fields, lambda v: hra.run_times(v.path("log"), v.optional("expected"))
        )

    def _gaze(self) -> None:
        def work(values: Values) -> list[object]:
            width, height = values.number("width"), values.number("height")
            size = (width or 0, height or 0) if width or height else None
            return [
                hra.gaze_map(
                    values.path("export"), values.optional("start"), values.optional("end"), size
                )
            ]

        fields = [
            Field("export", "Export", "", "Of an eye tracker, or a folder of them.", "path"),
            *(
                Field(key, key.capitalize(), hint="A marker, or seconds. It may stay empty.")
                for key in ("start", "end")
            ),
            *(
                Field(key, key.capitalize(), hint="Of the screen. Empty takes the export's.")
                for key in ("width", "height")
            ),
        ]
        self._ask("Gaze heat map", fields, work)

    def _validate(self) -> None:
        def work(values: Values) -> list[object]:
            if values["predicted"] and values["target"]:
                raise hra.HraError("Give a target or a column of predictions, not both.")
            by = values["predicted"] or self._tab.study.networks.get(
                self._tab.workspace.network
            ).assuming("saved")
            scale = [values.real(key) for key in ("low", "high")]
            asked = (values.optional("target"), values.real("margin"), scale)
            rest = map(values.optional, ("sheets", "encoding"))
            return [
                hra.check_predictions(values.path("table"), values["measured"], by, *asked, *rest)
            ]

        fields = [
            Field(
                "table", "Table", "", "Columns named after nodes are each row's findings.", "path"
            ),
            Field("measured", "Measured", hint="The column of scores."),
            Field("target", "Target", hint="What stands for the score, as sa=kept."),
            Field(
                "predicted",
                "Or predicted",
                hint="A column of predictions, in place of the network.",
            ),
            Field("margin", "Margin", "0.05", "A mean difference that would not matter."),
            Field("low", "Scale from", "0", "The score that stands for 0: -14 on the SART."),
            Field("high", "  to", "1", "The score that stands for 1: 46 on the SART."),
            _SHEETS,
            ENCODING,
        ]
        self._ask("Check against measurements", fields, work)
