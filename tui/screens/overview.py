"""The study at a glance: how each step stands, the results, and what to do next."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult

import hra.failures
import hra.study
from hra.blocks import Block, Note, Paragraph, Table, counted
from hra.study import StepStatus, figure_table, headline_figures, next_step
from tui.background import Background
from tui.keys import key
from tui.screens.importing import ask_for_file
from tui.screens.step_tab import MARKS, StepTab, summary_of
from tui.widgets.chain import ChainView
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_LEADS = {"PSA": "In the PSA, ", "Result": "", "HEP": "The HEP of "}
_FIRST_ROWS = 100
_REPORT = StepStatus("Report", "optional", "Write it as PDF, Word or HTML with p, on any tab")


class OverviewTab(StepTab):
    STEP = "Overview"
    METHOD = (
        "The steps of a study, in order; take only those that you need. "
        "A result is out of date once one of its inputs has changed. "
        "The results here always follow the present inputs. "
        "A link of the chain is in use if an HEP of record, a joint HEP or the total reads it."
    )
    BINDINGS = [
        key("open", "go", "Go to the step", "go there", priority=True),
        key("import", "import_file", "Import any file, or a PSA's folder", "import"),
    ]

    def prepare(self) -> None:
        self._list, self._steps = NameList("Steps").remove_class("side"), list[StepStatus]()
        self._revision = 0

    def compose(self) -> ComposeResult:
        yield self._list
        yield ChainView()
        yield Reader(classes="pane")

    def reload(self) -> None:
        self.query_one(ChainView).wait()
        if self._revision != (revision := self.study.revision):
            # Its results are old ones now.
            self._revision, reader = revision, self.query_one(Reader)
            reader.show([], reader.title or "")
        self.compute(lambda _: self.study.status(), self._show, self.fail)

    def fail(self, message: str) -> None:
        self.query_one(ChainView).wait("not known")
        super().fail(message)

    def _lab(self) -> StepStatus:
        """It is no step towards an HEP, so the study's status does not list it."""
        count = len(self.study.experiments.names())
        recorded = f"{counted(count, 'result')} recorded" if count else "nothing recorded"
        return StepStatus("Lab", "optional", f"Decision support and experiments: {recorded}")

    def _show(self, steps: list[StepStatus]) -> None:
        self.workspace.show_steps(steps)
        is_first, due = not self._steps, next_step(steps)
        self._steps = [*steps, _REPORT, self._lab()]
        lines = {
            step.name: f"{number} {MARKS[step.state] or ' '} {step.name:<9} {summary_of(step)}"
            for number, step in enumerate(self._steps, 1)
        }
        self._list.fill(lines, (due or _REPORT).name if is_first else None)
        advice = "write the report, with p."
        if due:
            advice = f"{due.name} (tab {steps.index(due) + 1}). {due.next}"
        if due is steps[0] and due.state == "to do" and not len(self.study.reports):
            advice += " Or press i for a PSA's files or a network."
        blocks: list[Block] = [Paragraph(f"Next: {advice}")]
        reader, title = self.query_one(Reader), self.study.about.title
        reader.show(blocks, title)
        reader.border_subtitle = "f shows the results and the links"

        def read_figures(_: object) -> tuple[list[str], Table]:
            return self.study.synthetic_inputs(), figure_table(headline_figures(self.study))

        def add(figures: tuple[list[str], Table]) -> None:
            (synthetic, table), tables = figures, []
            if synthetic:
                blocks.append(Note(f"Synthetic {', '.join(synthetic)}."))
            if table.rows:
                # A low screen has room for this line only.
                ranks = {"PSA": 0, "HEP": 1}
                kind, name, value = min(table.rows, key=lambda row: ranks.get(row[0], 2))
                blocks.append(Paragraph(f"{_LEADS[kind]}{name} is {value}."))
                tables.append(table)
            # Laying out thousands of rows would hold up the links, which bring the rest.
            reader.show([*blocks, *(replace(t, rows=t.rows[:_FIRST_ROWS]) for t in tables)], title)
            blocks.extend(tables)
            # It needs every HEP, and so comes last.
            self.compute(partial(hra.study.chain_of, self.study), add_chain, self.fail)

        def add_chain(links: "list[hra.study.Link]") -> None:
            self.query_one(ChainView).show(links)
            reader.show([*blocks, hra.study.chain_table(links)], title)
            self.call_after_refresh(Background, self, self._look_ahead)

        self.compute(read_figures, add, self.fail)

    def _look_ahead(self, _: object) -> None:
        """While this is being read, what the Failures tab would be slowest to open with."""
        # That tab says what is wrong.
        with suppress(Exception):
            if self.study.psa.has_cut_sets:
                self.study.psa.risk()
                hra.failures.spellings()

    def action_import_file(self) -> None:
        ask_for_file(self)

    def on_option_list_option_selected(self) -> None:
        self.call_later(self.action_go)

    async def action_go(self) -> None:
        if name := self._list.current:
            await self.workspace.go_to(name)
