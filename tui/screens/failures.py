"""The register of failure events."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

import hra
from hra.blocks import Paragraph, scientific
from hra.failures import Standing, event_blocks, register_table
from hra.psa import WRITABLE
from tui.keys import key
from tui.screens.failure_forms import EventForms
from tui.screens.fields import Field, Values
from tui.screens.psa_dialogs import PsaDialogs
from tui.screens.queries import ask_signed, signed_actions
from tui.screens.step_tab import Actions, StepTab
from tui.screens.why import WhyScreen
from tui.widgets.name_list import NameList
from tui.widgets.reader import Reader

_EMPTY = (
    "Press n to add a failure event. Its HEP can come from a SPAR-H worksheet, a network, "
    "a sum of steps or a cited value.\n\n"
    "Press i to import events as YAML, SAPHIRE's MAR-D files or a spreadsheet."
)
_MARKS = {"draft": " ", "checked": "✓", "approved": "★"}

Register = dict[str, tuple["hra.Assessment", Standing]]


class FailuresTab(StepTab):
    STEP = "Failures"
    METHOD = (
        "An event's HEP of record is a mean: its method's figure, with time, the floor and its own "
        "dependence. It is worked out afresh whenever it is shown. ✓ is checked and ★ approved; ! "
        "marks a review that a change has cleared, and ? an event with no HEP."
    )
    BINDINGS = [
        key("open", "edit", "Change a part of the event", "edit", priority=True),
        key("new", "add", "Add a failure event", "new"),
        key("trace", "why", "Why this number? Trace it to answers, reports and minutes", "why?"),
        key("trace the total", "why_total", "Why this total? Trace it to each HEP"),
        key("aim at", "what_if", "What would a change do to the total, or an HEP?", "what if?"),
        key("record", "review", "Record a review: mark the event as checked or approved", "review"),
        key("import", "import_files", "Import YAML, MAR-D files or a spreadsheet"),
        key("toggle", "recordings", "Use the recordings in its HEP, or not", "recordings"),
        key("change", "edit", "Change the event"),
        key("find", "find", "Find an event"),
        key("delete", "remove", "Delete the event"),
    ]

    def prepare(self) -> None:
        self._list = NameList("Failure events")
        self._register: Register = {}

    def compose(self) -> ComposeResult:
        yield Horizontal(self._list, Reader(classes="pane"))

    def reload(self, select: str | None = None) -> None:
        def read(_: object) -> Register:
            with self.study.snapshot():
                register = self.study.failures
                return {a.id: (a, register.review_of(a.id)) for a in register.all()}

        self._list.border_subtitle = "working…"
        self.compute(read, partial(self._show, select), self.fail)

    def fail(self, message: str) -> None:
        self._show(None, {})
        super().fail(message)

    def _show(self, select: str | None, register: Register) -> None:
        self._register, self._list.border_subtitle, lines = register, "", {}
        for id_, (assessment, review) in register.items():
            hep = assessment.hep if assessment.of_record else None
            mark = "?" if hep is None else _MARKS[review.status]
            lines[id_] = f"{'!' if review.changed else mark}{scientific(hep):<8} {id_}"
        self._list.fill(lines, select)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        id_ = self._list.current
        blocks = event_blocks(*self._register[id_]) if id_ else [Paragraph(_EMPTY)]
        self.query_one(Reader).show(blocks, id_ or "")

    def on_option_list_option_selected(self) -> None:
        self.action_edit()

    def _current(self) -> str | None:
        return self._list.current if self._list.current in self.study.failures.ids() else None

    def action_add(self) -> None:
        EventForms(self, "", self.reload).general()

    def action_edit(self) -> None:
        if id_ := self._current():
            EventForms(self, id_, self.reload).menu()

    def action_recordings(self) -> None:
        if id_ := self._current():
            self.attempt(EventForms(self, id_, self.reload).recordings)

    def action_find(self) -> None:
        named = {f"{id_} {e.event.description}": id_ for id_, (e, _) in self._register.items()}
        self.pick(
            "Go to which event?", list(named), lambda text: self._show(named[text], self._register)
        )

    def action_why(self) -> None:
        if id_ := self._current():
            self.wait("Following the number", lambda _: hra.why(self.study, id_), self._explain)

    def action_why_total(self) -> None:
        self.wait("Following the total", lambda _: hra.why(self.study), self._explain)

    def action_review(self) -> None:
        """Only what is on the screen can be signed."""
        if not (id_ := self._current()):
            return
        seen, register = self._register[id_][0].to_dict(), self.study.failures

        def review(status: str, _: object) -> None:
            with self.study.action(f"Mark {id_} as {status}"):
                if register.get(id_).to_dict() != seen:
                    raise hra.HraError(f"{id_} has changed since it was shown. Look at it again.")
                register.review(id_, status)

        actions: Actions = {
            status: partial(self.perform, "Reviewing", partial(review, status))
            for status in ("checked", "approved", "draft")
        }
        self.menu(f"Mark {id_}, as {self.study.author}", actions)

    def action_remove(self) -> None:
        def remove(id_: str) -> None:
            gone = "".join(f" and {name}" for name in self.study.failures.remove(id_))
            self.tell(f"Deleted {id_}{gone}. Press u to undo that.")

        if id_ := self._current():
            self.attempt(partial(remove, id_))

    def action_overview(self) -> None:
        if self._register:
            self.page("The register", [register_table(*zip(*self._register.values(), strict=True))])

    def more(self) -> Actions:
        return {
            "Show the whole register": self.action_overview,
            **PsaDialogs(self).actions(),
            **signed_actions(self, self._current()),
        }

    def action_what_if(self) -> None:
        ask_signed(self, self._current())

    def exports(self) -> Actions:
        return {"The register, as YAML, Open-PSA XML, MAR-D or a workbook": self._export}

    def select(self, name: str) -> None:
        self._list.select(name)

    def _explain(self, grounds: "hra.Why") -> None:
        async def closed(chosen: "hra.Why | None") -> None:
            if chosen and (name := chosen.judgment or chosen.recording):
                step = "Judgments" if chosen.judgment else "Evidence"
                await self.workspace.go_to(step, lambda tab: tab.select(name))

        self.app.push_screen(WhyScreen(self.study, grounds), closed)

    def action_import_files(self) -> None:
        self.call(
            "Import failure events",
            self.study.failures.import_files,
            lambda imported: self.page("Imported", imported.blocks()),
            slow=True,
        )

    def _export(self) -> None:
        hint = f"The extension gives the format: {' '.join(WRITABLE)}. .xml is Open-PSA."
        fields = [
            Field("file", "File", str(self.study.path.with_suffix(".xml")), hint, "output"),
            Field(
                "project",
                "Project",
                hint="For MAR-D: its name in SAPHIRE. Empty takes the study's.",
            ),
        ]

        def submit(values: Values) -> list[str]:
            notes = self.study.failures.export(values.path("file"), values.optional("project"))
            return [f"Wrote {values.path('file')}.", *notes]

        self.ask("Export the register", fields, submit, lambda notes: self.tell(*notes), slow=True)
