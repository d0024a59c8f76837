"""Factor analysis of ratings or of a table."""

from functools import partial
from typing import Any, Literal, cast

from textual.app import ComposeResult

import hra
from hra.base import split_names
from hra.blocks import Paragraph, Table, counted
from hra.network import NetworkAdded
from hra.plans import factor_command
from hra.ratings import FactorSettings, Proposal, data_name, factor_blocks, method_of, trend_blocks
from tui.keys import key
from tui.screens.form import ENCODING, SHEET, Field, Values
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.proposal import ProposalScreen
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.reader import Reader

_BY_RULE = "by rule"
_METHODS = {
    "correlation": (
        "Polychoric suits a few ordered grades.",
        ("pearson", "spearman", "polychoric"),
    ),
    "extraction": (
        "Principal components, principal axes, or maximum likelihood.",
        ("components", "axis", "likelihood"),
    ),
    "rotation": (
        "Promax and oblimin let the factors correlate.",
        ("varimax", "promax", "oblimin", "none"),
    ),
}


class FactorsTab(StepTab):
    STEP = "Factors"
    METHOD = (
        "Factor analysis shows which factors are rated alike. KMO below 0.6 "
        "means little common structure, and eigenvalues that do not beat random data may be "
        "chance: the scree plot's dotted line is what random data of this size reaches one time in "
        "twenty. The screen is always computed from the present ratings; recording puts its "
        "settings in the report."
    )
    BINDINGS = [
        key("record", "record", "Record this analysis for the report", "record"),
        key("set", "settings", "Choose the coding, the method and the columns", "settings"),
        key("change", "name", "Name the factors", "name"),
        key("new", "propose", "Propose the arcs of a new model, and build it", "new model"),
        key("import", "table", "Analyse a table file"),
        key("switch", "switch", "Switch to another rater or table"),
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
        message += " Here, s has those settings." * (" --" in message)
        reader = self.query_one(Reader)
        reader.show([Paragraph(message)], "Factor analysis")
        reader.border_subtitle = ""

    def _show(self, result: "hra.FactorAnalysis") -> None:
        """The loadings come first, and the border says how far they can be trusted."""
        self._result, reader, blocks = result, self.query_one(Reader), list(factor_blocks(result))
        loadings = blocks.pop(next(n for n, each in enumerate(blocks) if isinstance(each, Table)))
        reader.show([loadings, *blocks], f"Factors of {result.source}")
        notes = f"{counted(len(result.notes), 'note')}, " * bool(result.notes)
        reader.border_subtitle = (
            f"{counted(result.cases, 'case')} · KMO {result.kmo:.3f} · ↓ {notes}tests, scree plot"
        )

    def action_record(self) -> None:
        if settings := self._settings():
            self.perform(
                "Recording the analysis", lambda _: self.study.analyses.record_factors(settings)
            )

    def action_copy(self) -> None:
        if settings := self._settings():
            self.copy(factor_command(settings, str(self.study.path)))

    def action_name(self) -> None:
        if found := self._result:
            fields = [
                Field(str(k), f"F{k}", name * (name != f"F{k}"), ", ".join(scale.variables))
                for k, (name, scale) in enumerate(zip(found.names, found.scales, strict=True), 1)
            ]
            name = self.study.structure.name_factors
            self.ask(
                "Name the factors", fields, lambda v: name([*v.values()], found.source), slow=True
            )

    def action_propose(self) -> None:
        def closed(added: NetworkAdded | None) -> None:
            self.workspace.changed()
            if added:
                self.work_on(added)
                self.tell(
                    f"{added.name} is on tab 4, where its nodes need recipes. Tab 3 weighs their "
                    "parents."
                )

        def show(proposal: Proposal) -> None:
            self.app.push_screen(ProposalScreen(self.study, proposal), closed)

        if found := self._result:
            self.wait("Proposing", lambda _: self.study.structure.propose(found.source), show)

    def action_trends(self) -> None:
        if (settings := self._settings()) and settings.rater:
            self.read(
                "Trends by year", lambda _: trend_blocks(self.study.analyses.trends(settings.rater))
            )
        else:
            self.workspace.complain("Trends need the ratings of dated reports.")

    def more(self) -> Actions:
        return {"Show the trends by year": self.action_trends}

    def exports(self) -> Actions:
        return (
            {"The whole analysis with each case's scores, as a workbook": self._export}
            if self._result
            else {}
        )

    def _export(self) -> None:
        from hra.report import export_factors, export_figures

        def submit(result: "hra.FactorAnalysis", values: Values) -> str:
            written = [export_factors(result, values.path("file"))]
            written += export_figures(result, values.path("figures")) if values["figures"] else []
            return f"Wrote {', '.join(map(str, written))}."

        fields = [
            Field(
                "file", "Workbook", str(self.study.path.with_suffix(".factors.xlsx")), kind="output"
            ),
            Field(
                "figures", "Figures", hint="A folder for three SVG files, if wanted.", kind="path"
            ),
        ]
        if self._result:
            self.ask(
                "Export the analysis", fields, partial(submit, self._result), self.tell, slow=True
            )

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
        if settings := self._settings():

            def submit(values: Values) -> object:
                columns, factors, coding, seed = _choices(values)
                chosen = {
                    "columns": tuple(columns) or None,
                    "factors": factors,
                    "coding": coding,
                    "seed": seed,
                    "method": method_of(**_method(values)),
                }
                return self.study.analyses.record_factors(settings.model_copy(update=chosen))

            self.ask(f"Factors of {data_name(settings)}", _fields(settings), submit, slow=True)

    def action_table(self) -> None:
        def submit(values: Values) -> "hra.FactorAnalysis":
            file = (values.path("file"), values.optional("encoding"), values.optional("sheet"))
            return self.study.analyses.factor(
                None,
                *_choices(values),
                *file,
                record=True,
                layout=layout_of(values),
                **_method(values),
            )

        file = Field(
            "file",
            "Table",
            kind="path",
            hint="CSV, TSV, a workbook or an SPSS file. The study keeps a copy.",
        )
        fields = [file, *_fields(FactorSettings()), SHEET, ENCODING, *LAYOUT]
        self.ask(
            "Analyse a table", fields, submit, lambda result: self._switch(result.source), slow=True
        )


def _method(values: Values) -> dict[str, Any]:
    return {key: values[key] for key in _METHODS}


def _fields(settings: FactorSettings) -> list[Field]:
    codings = (_BY_RULE, "grades", "adverse", "zero")
    coding = (
        "Not mentioned is missing (grades), not adverse (adverse) or 0 (zero). The rule takes "
        "grades only where they are dense."
    )
    return [
        Field("coding", "Coding", settings.coding or _BY_RULE, coding, "choice", codings),
        *(
            Field(key, key.capitalize(), getattr(settings.method, key), hint, "choice", options)
            for key, (hint, options) in _METHODS.items()
        ),
        Field(
            "factors",
            "Factors",
            str(settings.factors or ""),
            "Empty keeps the eigenvalues above 1.",
        ),
        Field(
            "columns",
            "Columns",
            ", ".join(settings.columns or ()),
            "Separated by commas. Empty takes all.",
        ),
        Field("seed", "Seed", str(settings.seed), "For the random data of parallel analysis."),
    ]


def _choices(
    values: Values,
) -> tuple[list[str], int | None, Literal["grades", "adverse", "zero"] | None, int]:
    coding = (
        None
        if values["coding"] == _BY_RULE
        else cast(Literal["grades", "adverse", "zero"], values["coding"])
    )
    seed = values.whole("seed")
    return (
        split_names(values["columns"]),
        values.whole("factors"),
        coding,
        1 if seed is None else seed,
    )
