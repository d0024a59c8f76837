"""Factor analysis of ratings or of a table."""

from functools import partial
from pathlib import Path
from typing import Annotated

from textual.app import ComposeResult

import hra
from hra import ratings, report
from hra.base import Ask
from hra.blocks import Note, Paragraph, Table, counted
from hra.network import NetworkAdded
from hra.plans import factor_command
from hra.ratings import FactorOptions, FactorSettings, Proposal, data_name
from tui.keys import key
from tui.screens.fields import Field
from tui.screens.page import Page
from tui.screens.proposal import ProposalScreen
from tui.screens.questions import ask_open_questions
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.reader import Reader

_TABLE = Ask("Table", "CSV, TSV, a workbook or an SPSS file. The study keeps a copy.")
_WORKBOOK = Ask("Workbook", output=True)
_FIGURES = Ask("Figures", "A folder for three SVG files, if wanted.")


class FactorsTab(StepTab):
    STEP = "Factors"
    METHOD = (
        "Factor analysis shows which factors are rated alike. "
        "KMO below 0.6 means little common structure, "
        "and eigenvalues that do not beat random data may be chance: "
        "the scree plot's dotted line is what random data of this size reaches one time in twenty. "
        "The screen is always computed from the present ratings; "
        "recording puts its settings in the report."
    )
    BINDINGS = [
        key("record", "record", "Record this analysis for the report", "record"),
        key("set", "settings", "Choose the coding, the method and the columns", "settings"),
        key("change", "name", "Name the factors", "name"),
        key("learn", "build", "Build a whole model, learnt from the ratings", "build model"),
        key("new", "propose", "Judge the proposed arcs of a new model, and build it", "arcs"),
        key(
            "answer questions",
            "questions",
            "Answer the network's open questions, in order",
            "questions",
        ),
        key("import", "table", "Analyse a table file", "table"),
        key("switch", "switch", "Switch to another rater or table", "data"),
        key("delete", "forget", "Take this analysis out of the report"),
        key("copy", "copy", "Copy this analysis as a command"),
    ]
    _data: str | None = None
    _result: "hra.FactorAnalysis | None" = None

    def compose(self) -> ComposeResult:
        yield Reader(classes="pane")

    def _settings(self) -> FactorSettings | None:
        every = self.study.analyses.factor_settings()
        return every.get(self._data or "") or next(iter(every.values()), None)

    def reload(self) -> None:
        settings = self._settings()
        if settings is None:
            self.cancel_computing()
            self._say(
                "There are no ratings yet. Rate reports on tab 1, or press i to analyse any table."
            )
            return
        self._say("Computing…")
        self.compute(lambda _: self.study.analyses.run_factors(settings), self._show, self._say)

    def _say(self, message: str) -> None:
        self._result = None
        if " --" in message:
            message += " Here, s has those settings."
        reader = self.query_one(Reader)
        reader.show([Paragraph(message)], "Factor analysis")
        reader.border_subtitle = ""

    def _show(self, result: "hra.FactorAnalysis") -> None:
        """The loadings come first, and the border says how far they can be trusted."""
        self._result = result
        reader, blocks = self.query_one(Reader), list(ratings.factor_blocks(result))
        loadings = blocks.pop(next(n for n, block in enumerate(blocks) if isinstance(block, Table)))
        reader.show([loadings, *blocks], f"Factors of {result.source}")
        notes = f"{counted(len(result.notes), 'note')}, " if result.notes else ""
        facts = [counted(result.cases, "case")]
        if result.cells_filled:
            facts.append(f"{counted(result.cells_filled, 'cell')} filled")
        if result.cases_dropped:
            facts.append(f"{result.cases_dropped:,} dropped")
        facts.append("singular" if result.kmo is None else f"KMO {result.kmo:.3f}")
        reader.border_subtitle = " · ".join([*facts, f"↓ {notes}tests, scree plot"])

    def action_record(self) -> None:
        if settings := self._settings():
            record = self.study.analyses.record_factors
            self.perform("Recording the analysis", lambda _: record(settings))

    def action_copy(self) -> None:
        if settings := self._settings():
            self.copy(factor_command(settings, str(self.study.path)))

    def action_name(self) -> None:
        if not (result := self._result):
            return
        fields = [
            Field(str(k), f"F{k}", "" if name == f"F{k}" else name, ", ".join(scale.variables))
            for k, (name, scale) in enumerate(zip(result.names, result.scales, strict=True), 1)
        ]
        name = partial(self.study.structure.name_factors, data=result.source)
        self.ask(
            "Name the factors",
            fields,
            lambda values: name([*values.values()]),
            slow=True,
            live=False,
        )

    def action_build(self) -> None:
        if settings := self._settings():
            build = partial(self.study.structure.build, data=data_name(settings))
            self.call("Build a model from the factors", build, self._built, slow=True)

    def _built(self, added: NetworkAdded) -> None:
        """What was built is shown, and its questions follow."""
        if not (spec := self.study.networks.spec(added.name)).slices:
            self.work_on(added)
            self.tell(
                f"{added.name} is on tab 4, where its nodes need recipes. "
                "Tab 3 weighs their parents."
            )
            return
        self.work_on(NetworkAdded(added.name, ()))
        progress = self.study.elicitation.open(added.name).progress
        blocks = [
            Paragraph(f"{progress} Press enter to begin."),
            *map(Note, added.notes),
            *ratings.built_blocks(spec),
        ]
        self.app.push_screen(Page(f"Built {added.name}", blocks), lambda _: self.action_questions())

    def action_questions(self) -> None:
        ask_open_questions(self)

    def action_propose(self) -> None:
        def closed(added: NetworkAdded | None) -> None:
            self.workspace.changed()
            if added:
                self._built(added)

        def show(proposal: Proposal) -> None:
            self.app.push_screen(ProposalScreen(self.study, proposal), closed)

        if result := self._result:
            self.wait("Proposing", lambda _: self.study.structure.propose(result.source), show)

    def action_trends(self) -> None:
        if (settings := self._settings()) and settings.rater:
            trends = partial(self.study.analyses.trends, settings.rater)
            self.read("Trends by year", lambda _: ratings.trend_blocks(trends()))
        else:
            self.workspace.complain("Trends need the ratings of dated reports.")

    def more(self) -> Actions:
        return {"Show the trends by year": self.action_trends}

    def exports(self) -> Actions:
        label = "The whole analysis with each case's scores, as a workbook"
        return {label: partial(self._export, self._result)} if self._result else {}

    def _export(self, result: "hra.FactorAnalysis") -> None:
        def write(
            file: Annotated[Path, _WORKBOOK], figures: Annotated[Path | None, _FIGURES] = None
        ) -> str:
            written = [report.export_factors(result, file)]
            written += report.export_figures(result, figures) if figures else []
            return f"Wrote {', '.join(map(str, written))}."

        usual = {"file": self.study.path.with_suffix(".factors.xlsx")}
        self.call("Export the analysis", write, self.tell, values=usual, slow=True)

    def action_forget(self) -> None:
        if settings := self._settings():
            self.attempt(lambda: self.study.analyses.forget_factors(data_name(settings)))

    def action_switch(self) -> None:
        if names := list(self.study.analyses.factor_settings()):
            self.pick("Analyse which data?", names, self._switch)

    def _switch(self, name: str) -> None:
        self._data = name
        self.workspace.changed()

    def action_settings(self) -> None:
        if not (settings := self._settings()):
            return

        def record(options: FactorOptions) -> None:
            self.study.analyses.record_factors(ratings.with_options(settings, options))

        values = vars(settings) | vars(settings.method)
        self.call(f"Factors of {data_name(settings)}", record, values=values, slow=True, live=False)

    def action_table(self) -> None:
        def analyse(
            table: Annotated[Path, _TABLE],
            options: FactorOptions,
            sheet: str | None = None,
            encoding: str | None = None,
            layout: "hra.Layout | None" = None,
        ) -> str:
            factor = partial(self.study.analyses.factor, record=True, **vars(options))
            return factor(table=table, sheet=sheet, encoding=encoding, layout=layout).source

        self.call(
            "Analyse a table",
            analyse,
            self._switch,
            "variables",
            routes=True,
            slow=True,
            live=False,
        )
