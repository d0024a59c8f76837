"""The Evidence tab's menus for the simulator, and for the analysis of experiments."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import hra
from hra.base import split_names, validated
from tui.screens.form import ENCODING, Field, Values
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.step_tab import Actions, StepTab

_TABLE = Field("table", "Table", "", "A table, or a workbook whose sheets are joined.", "path")
_SHEETS = Field("sheets", "Sheets", hint="With commas between. Empty takes all.")
_SEED = Field("seed", "Seed", "1", "The same seed gives the same runs.")
_PERSON = Field("person", "Participant", hint="The column. Empty finds it by its heading.")
_UNSTATED = "as the table shows"
_IDS = Field(
    *("ids", "Ids", "", "Exact: P4 and p04 are two people. Loose: they are one."),
    *("choice", (_UNSTATED, "exact", "loose")),
)
_JOINING = (
    _PERSON,
    Field("scenario", "Scenario", hint="The column. Empty finds it by its heading."),
    Field(
        *("paired", "People", "", "Paired: an id in two groups is one person."),
        *("choice", (_UNSTATED, "paired", "independent")),
    ),
    _IDS,
    _SHEETS,
    Field("skip_sheets", "Skip sheets", hint="With commas between."),
    Field("same_group", "Same group", hint="One sheet's name for another's, as Group_3=G3."),
    Field("groups_from", "Groups from", hint="The sheet whose groups stand where they disagree."),
    Field(
        *("repeats", "Repeats", "", "For a sheet's rows with one key and different values."),
        *("choice", ("ask", "mean", "empty")),
    ),
    *LAYOUT,
    ENCODING,
)
_DESIGN = (
    Field("columns", "Measures", hint="Columns, with commas between. Empty takes all numbers."),
    Field("skip_columns", "Skip columns", hint="Numbers that are no measures."),
    Field(
        "baseline", "Baseline", hint="Divide by this scenario, or by columns that end in this word."
    ),
    Field("normalise", "Normalise", "", "From 0 to 1.", "choice", ("no", "within each scenario")),
    *_JOINING,
)
_READING = (
    Field("time", "Time", hint="The column. Empty finds it by its heading."),
    *LAYOUT,
    ENCODING,
)
_CREW_HINTS = {
    "delay": "The median time to act, in seconds.",
    "scatter": "Of a setting, as a share of the control's range.",
    "workload": "From 0 to 1. It slows them in a flood of alarms.",
    "trust": "The probability of taking advice.",
}


def _ids(values: Values) -> Any:
    return None if values["ids"] == _UNSTATED else values["ids"]


def _joining(values: Values) -> dict[str, Any]:
    from hra.experiments import same_groups

    texts = ("person", "scenario", "sheets", "groups_from", "encoding")
    return {key: values.optional(key) for key in texts} | {
        "paired": {"paired": True, "independent": False}.get(values["paired"]),
        "ids": _ids(values),
        "skip_sheets": split_names(values["skip_sheets"]),
        "same_group": same_groups([values["same_group"]]),
        "repeats": None if values["repeats"] == "ask" else values["repeats"],
        "layout": layout_of(values),
    }


def _design(values: Values) -> dict[str, Any]:
    return _joining(values) | {
        "columns": split_names(values["columns"]),
        "skip_columns": split_names(values["skip_columns"]),
        "baseline": values.optional("baseline"),
        "normalise": values["normalise"] != "no",
    }


def _reading(values: Values) -> "hra.Reading":
    return hra.Reading(
        encoding=values.optional("encoding"), time=values.optional("time"), layout=layout_of(values)
    )


class ExperimentForms:
    """Results are recorded for the report, and `recorded` gets the name."""

    def __init__(self, tab: StepTab, recorded: Callable[[str], object]) -> None:
        self._tab, self._own, self._recorded = tab, tab.study.experiments, recorded

    def _ask(
        self, title: str, fields: Sequence[Field], work: Callable[[Values], Sequence[object]]
    ) -> None:
        def submit(values: Values) -> tuple[str, list[str]]:
            from hra.experiments import code_key

            results, keep = work(values), values.get("keep_labels") == "yes"
            with self._tab.study.action(f"Record for the report: {title}"):
                names = [self._own.record(each, keep_labels=keep) for each in results]
            return names[0], code_key(results, keep)

        def show(recorded: tuple[str, list[str]]) -> None:
            self._recorded(recorded[0])
            if recorded[1]:
                self._tab.tell(*recorded[1])

        self._tab.ask(title, fields, submit, show, slow=True)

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
            chosen = {"groups": split_names(values["groups"]), "unit": values.optional("unit")}
            table = values.path("table")
            return [hra.compare_groups(table, values["group"], **chosen, **_design(values))]

        fields = [
            _TABLE,
            Field("group", "Group", "Group", "The column."),
            Field("groups", "Only groups", hint="With commas between. Empty takes all."),
            Field("unit", "Unit", hint="The column of what counts once: crews, or participants."),
            Field(
                *("keep_labels", "Keep labels", "", "Yes, if no group is named after a person."),
                *("choice", ("if surely no names", "yes")),
            ),
            *_DESIGN,
        ]
        self._ask("Compare groups", fields, work)

    def _score(self) -> None:
        def work(values: Values) -> Sequence[object]:
            from hra.experiments import write_scores

            table, rest = values.path("table"), map(values.optional, ("sheets", "encoding"))
            found = hra.score_questionnaires(
                table,
                values.number("reverse"),
                *rest,
                items=split_names(values["items"]),
                tallies=split_names(values["tallies"]),
                person=values.optional("person"),
                ids=_ids(values),
                layout=layout_of(values),
            )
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
            Field("items", "Items", hint="One questionnaire's columns, in its order. Or empty."),
            Field("tallies", "Tallies", hint="TLX's six, in the order of its items. Or empty."),
            _PERSON,
            _IDS,
            _SHEETS,
            *LAYOUT,
            ENCODING,
        ]
        self._ask("Score questionnaires", fields, work)

    def _join(self) -> None:
        def submit(values: Values) -> list[str]:
            design = validated(hra.Design, _design(values) | {"group": values.optional("group")})
            found = hra.read_measures(values.path("table"), design)
            found = found if values["rows"] == "scenario" else found.by_person()
            return [
                f"Wrote {found.write(values.path('output'), values.path('table'))}.",
                *found.notes,
            ]

        rows = Field("rows", "A row for each", "", "", "choice", ("scenario", "participant"))
        output = Field("output", "Write to", "joined.csv", kind="output")
        group = Field("group", "Group", hint="The column. Empty takes the one headed group.")
        fields = [_TABLE, output, rows, group, *_DESIGN]
        self._tab.ask(
            "Join sheets", fields, submit, lambda notes: self._tab.tell(*notes), slow=True
        )

    def _times(self) -> None:
        fields = [
            Field("log", "Log", "", "With the columns time, alarms and action.", "path"),
            Field(
                "expected", "Expected", hint="The control that should be used. It may stay empty."
            ),
            Field("controls", "Controls", hint="Only actions that name one count. Or empty."),
            *_READING,
        ]

        def work(values: Values) -> Sequence[object]:
            log, controls = values.path("log"), split_names(values["controls"])
            return hra.run_times(log, values.optional("expected"), _reading(values), controls)

        self._ask("Times of a run", fields, work)

    def _gaze(self) -> None:
        def work(values: Values) -> list[object]:
            width, height = values.number("width"), values.number("height")
            size = (width or 0, height or 0) if width or height else None
            start, end = values.optional("start"), values.optional("end")
            return [hra.gaze_map(values.path("export"), start, end, size, _reading(values))]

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
            *_READING,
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
            table, measured = values.path("table"), values["measured"]
            return [hra.check_predictions(table, measured, by, *asked, **_joining(values))]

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
            *_JOINING,
        ]
        self._ask("Check against measurements", fields, work)
