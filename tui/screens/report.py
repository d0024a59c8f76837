"""Writing the report, checking it, and signing it off."""

from textual.app import ComposeResult
from textual.binding import Binding

import hra
from hra.report.document import Block, Heading, Paragraph
from hra.report.sections.record import status_table
from hra.report.sections.verification import check_blocks, freeze_table, move_blocks
from hra.study.outline import headings, printed, read_named, read_sections
from tui.screens.form import Field, Values
from tui.screens.step_tab import StepTab
from tui.widgets.reader import Reader

_AS_IT_IS = "as it is now"


class ReportTab(StepTab):
    STEP = "Report"
    METHOD = (
        "The report is a PDF, a Word file or one HTML page, and every number in it is computed "
        "afresh. It is a draft unless the study is frozen. A frozen revision can be printed again "
        "at any time, and a later report says which HEPs have moved since, and why."
    )
    BINDINGS = [
        Binding("p,enter", "write", "print", tooltip="Write the report", key_display="p"),
        Binding("k", "check", "check", tooltip="List what a reviewer would"),
        Binding("F", "freeze", "freeze", tooltip="Sign the study off under a name"),
        Binding("t", "describe", "title", tooltip="Set the title, title block and sections"),
        Binding("e", "text", "text", tooltip="Write your own text under a heading"),
        Binding("x", "export", "workbook", tooltip="Export the ratings and every table"),
    ]
    _written = ""

    def compose(self) -> ComposeResult:
        yield Reader(classes="pane")

    def reload(self) -> None:
        reader = self.query_one(Reader)
        self.compute(
            lambda _: self._blocks(),
            lambda own: reader.show(own, "Report"),
            self.workspace.complain,
        )

    def _blocks(self) -> list[Block]:
        with self.study.snapshot():
            about, freezes = self.study.about, self.study.freezes
            state = f"Frozen as {name}." if (name := freezes.current()) else "A draft."
            prompt = (
                f"Last written to {self._written}." if self._written else "Press p to write it."
            )
            blocks: list[Block] = [Heading(about.title), Paragraph(f"{state} {prompt}")]
            for latest in list(freezes.all())[-1:]:
                blocks += [freeze_table(freezes.all()), *move_blocks(latest, freezes.moves(latest))]
            return [*blocks, status_table(self.study.status()), Paragraph(about.summary)]

    def action_write(self) -> None:
        def submit(values: Values) -> str:
            frozen = name if (name := values.get("revision")) in self.study.freezes.all() else None
            self._written = str(
                hra.write_report(self.study, values.path("file"), values.progress, frozen)
            )
            return f"Wrote {self._written}."

        usual = self._written or str(self.study.path.with_suffix(".pdf"))
        fields = [Field("file", "File", usual, "It ends in .pdf, .docx or .html.", "path")]
        if names := list(self.study.freezes.all()):
            fields.append(Field("revision", "The study", "", "", "choice", (_AS_IT_IS, *names)))
        self.ask("Write the report", fields, submit, self.tell, slow=True)

    def action_check(self) -> None:
        self.read("Checks", lambda _: check_blocks(hra.check_study(self.study)))

    def action_freeze(self) -> None:
        fields = [
            Field(
                "name", "Name", f"Issue {len(self.study.freezes.all()) + 1}", "Of this revision."
            ),
            Field("preparer", "Prepared by", self.study.author),
            Field("checker", "Checked by"),
            Field("approver", "Approved by"),
        ]

        def submit(values: Values) -> str:
            self.study.freezes.freeze(**values)
            count = len(hra.check_study(self.study).findings)
            return f"Its report lists {count} point(s) for a reviewer. Press u to undo the freeze."

        self.ask("Freeze the study", fields, submit, self.tell, slow=True)

    def action_export(self) -> None:
        def submit(values: Values) -> str:
            return f"Wrote {hra.export_study(self.study, values.path('file'), values.progress)}."

        field = Field(
            "file", "Workbook", str(self.study.path.with_suffix(".export.xlsx")), kind="path"
        )
        self.ask("Export to a workbook", [field], submit, self.tell, slow=True)

    def action_describe(self) -> None:
        about = self.study.about
        block = "\n".join(f"{name}={text}" for name, text in about.block.items())
        every = f"With ; between, in their order. Or all: {'; '.join(headings(about))}."
        fields = [
            Field("title", "Title", about.title),
            Field("summary", "Summary", about.summary, "The opening paragraph.", "lines"),
            Field("block", "Title block", block, "A line for each, as Plant=Unit 2.", "lines"),
            Field(
                "sections",
                "Sections",
                "; ".join(printed(about)) if about.sections else "all",
                every,
            ),
        ]

        def submit(values: Values) -> None:
            lines = dict.fromkeys(about.block, "") | read_named(values["block"].splitlines())
            chosen = read_sections(values["sections"])
            self.study.describe(values["title"], values["summary"], block=lines, sections=chosen)

        self.ask("Title and sections", fields, submit)

    def action_text(self) -> None:
        self.pick(
            "Write under which heading?",
            headings(self.study.about)[1:],
            self._write_under,
            "A new section",
        )

    def _write_under(self, heading: str) -> None:
        old = self.study.about.texts.get(heading, "")
        field = Field("text", "Text", old, "An empty line begins a paragraph.", "lines")
        self.ask(
            heading, [field], lambda values: self.study.describe(texts={heading: values["text"]})
        )
