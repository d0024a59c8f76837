"""Writing the report, checking it, and signing it off."""

from functools import partial
from pathlib import Path

from textual.app import ComposeResult

import hra
from hra.blocks import Block, Heading, Paragraph
from hra.study import (
    check_blocks,
    freeze_table,
    headings,
    printed,
    read_named,
    read_sections,
    signed_move_blocks,
    status_table,
)
from tui.keys import key
from tui.screens.fields import Field, Values
from tui.screens.freezing import ask_freeze
from tui.screens.step_tab import Actions, StepTab
from tui.widgets.reader import Reader


class ReportTab(StepTab):
    STEP = "Report"
    METHOD = (
        "The report is a PDF, a Word file or one HTML page, "
        "and every number in it follows the present inputs. "
        "It is a draft unless the study is frozen. "
        "A frozen revision can be printed again at any time, "
        "and a later report says which HEPs have moved since, and why."
    )
    BINDINGS = [
        key("open", "write", "Write the report as PDF, Word or HTML", "write"),
        key("check", "check", "List what a reviewer would", "check"),
        key("record", "freeze", "Record a sign-off: freeze the study under a name", "freeze"),
        key("set", "describe", "Set the title, title block and sections", "title"),
        key("change", "text", "Write your own text under a heading", "text"),
    ]

    def compose(self) -> ComposeResult:
        yield Reader(classes="pane")

    def reload(self) -> None:
        reader = self.query_one(Reader)
        self.compute(self._blocks, lambda blocks: reader.show(blocks, "Report"), self.fail)

    def _blocks(self, _: object) -> list[Block]:
        with self.study.snapshot():
            about, freezes = self.study.about, self.study.freezes
            state = f"Frozen as {name}." if (name := freezes.current()) else "A draft."
            written = self.workspace.written
            prompt = f"Last written to {written}." if written else "Press p to write it."
            blocks: list[Block] = [Heading(about.title), Paragraph(f"{state} {prompt}")]
            for latest in list(freezes.all())[-1:]:
                blocks.append(freeze_table(freezes.all()))
                blocks += signed_move_blocks(latest, freezes.moves(latest))
            return [*blocks, status_table(self.study.status()), Paragraph(about.summary)]

    def action_write(self) -> None:
        ask_report(self)

    def action_check(self) -> None:
        self.read("Checks", lambda _: check_blocks(hra.check_study(self.study)))

    def action_freeze(self) -> None:
        ask_freeze(self)

    def exports(self) -> Actions:
        return {
            "The ratings, quotations and every table, as a workbook": partial(ask_workbook, self)
        }

    def action_describe(self) -> None:
        about = self.study.about
        block = "\n".join(f"{name}={text}" for name, text in about.block.items())
        sections = "; ".join(printed(about)) if about.sections else "all"
        every = f"With ; between, in their order. Or all: {'; '.join(headings(about))}."
        fields = [
            Field("title", "Title", about.title),
            Field("summary", "Summary", about.summary, "The opening paragraph.", "lines"),
            Field("block", "Title block", block, "A line for each, as Plant=Unit 2.", "lines"),
            Field("sections", "Sections", sections, every, options=headings(about), separator=";"),
        ]

        def submit(values: Values) -> None:
            lines = dict.fromkeys(about.block, "") | read_named(values["block"].splitlines())
            chosen = read_sections(values["sections"])
            self.study.describe(values["title"], values["summary"], block=lines, sections=chosen)

        self.ask("Title and sections", fields, submit)

    def action_text(self) -> None:
        offered = headings(self.study.about)[1:]
        self.pick("Write under which heading?", offered, self._write_under, "A new section")

    def _write_under(self, heading: str) -> None:
        old = self.study.about.texts.get(heading, "")
        hint = "An empty line begins a paragraph. Markdown's lists, tables and pictures work."
        field = Field("text", "Text", old, hint, "lines")
        self.ask(
            heading, [field], lambda values: self.study.describe(texts={heading: values["text"]})
        )


def ask_report(tab: StepTab) -> None:
    notes: list[str] = []

    def written(file: Path) -> None:
        tab.workspace.written = str(file)
        tab.tell("\n".join([f"Wrote {file}.", *dict.fromkeys(notes)]))

    tab.call(
        "Write the report",
        partial(hra.write_report, tell=notes.append),
        written,
        without=() if tab.study.freezes.all() else ("frozen",),
        values={"path": tab.workspace.written or tab.study.path.with_suffix(".pdf")},
    )


def ask_workbook(tab: StepTab) -> None:
    tab.call(
        "Export to a workbook",
        hra.export_study,
        lambda file: tab.tell(f"Wrote {file}."),
        values={"path": tab.study.path.with_suffix(".export.xlsx")},
    )
