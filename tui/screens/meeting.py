"""The consensus meeting: each disagreement beside its report, and the decision on it."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.ratings import grade_text
from hra.study import FAILURE, FAILURES, Disagreement
from tui.guard import Guarded
from tui.screens.fields import Field, Values
from tui.screens.form import Form
from tui.text import one_line, plain, printable
from tui.widgets.key_line import KeyLine
from tui.widgets.reader import Reader
from tui.widgets.report_list import ReportList


def _by_key(cases: Iterable[Disagreement]) -> dict[str, Disagreement]:
    return {f"{case.report}\0{case.item}": case for case in cases}


class Meeting(Guarded, ModalScreen[None]):
    BINDINGS = [
        Binding("0", "settle('0')", "decide", key_display="0-5"),
        *(Binding(str(grade), f"settle('{grade}')", show=False) for grade in range(1, 6)),
        Binding("enter", "settle('')", show=False),
        Binding("r", "reopen", "reopen"),
        Binding("space", "scroll_text(1)", "scroll the text"),
        Binding("b", "scroll_text(-1)", "back"),
        Binding("escape", "dismiss", "close"),
    ]

    def __init__(self, study: "hra.Study", cases: Iterable[Disagreement]) -> None:
        super().__init__()
        self._study, self._taxonomy = study, study.ratings.taxonomy
        self._list = ReportList(self._describe)
        self._cases = _by_key(cases)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._list.add_class("pane", "side")
            yield Reader(classes="pane")
        yield Static(id="positions", classes="pane")
        yield KeyLine()

    def on_mount(self) -> None:
        self._fill()
        self._next_open()

    @property
    def _current(self) -> Disagreement | None:
        return self._cases.get(self._list.current or "")

    def _reload(self, report: str) -> None:
        """A decision changes only its own event, and reading all of a large study takes seconds."""
        own = _by_key(self._study.team.disagreements(report))
        self._cases = {k: d for k, d in self._cases.items() if d.report != report or k in own} | own
        self._fill()

    def _fill(self) -> None:
        self._list.fill(list(self._cases))
        waiting = sum(case.is_open for case in self._cases.values())
        self._list.border_title = f"{waiting:,} open of {len(self._cases):,}"

    def _next_open(self) -> None:
        cases, at = list(self._cases.values()), self._list.cursor
        order = (*range(at, len(cases)), *range(at))
        self._list.move_to(next((i for i in order if cases[i].is_open), at))

    def _describe(self, key: str) -> str:
        case = self._cases[key]
        return f"{' ' if case.is_open else '✓'} {case.report} {case.item}"

    def on_report_list_moved(self) -> None:
        reader, positions = self.query_one(Reader), self.query_one("#positions", Static)
        if not (case := self._current):
            reader.show_text(plain("The raters agree on everything. Press esc."), "Consensus")
            return
        report = self._study.reports.latest(case.report)
        text = plain(report.shown)
        text.highlight_words([printable(quote) for quote in case.quotes.values()], "reverse")
        reader.show_text(text, f"{report.id} · synthetic" if report.synthetic else report.id)
        lines = []
        for rater, value in case.values.items():
            quote = f"  ❝ {case.quotes[rater]}" if rater in case.quotes else ""
            lines.append(one_line(f"{rater}: {grade_text(value)}{quote}", "bold"))
        if decision := case.decision:
            state = "Decided before a rating changed" if case.is_open else "Decided"
            lines.append(
                one_line(f"{state}: {grade_text(decision.value)}. {decision.reason}", "italic")
            )
        factor = None if case.item == FAILURE else self._taxonomy.require(case.item)
        lines += [
            one_line(f"{n} {level}") for n, level in enumerate(factor.levels if factor else (), 1)
        ]
        positions.update(Text("\n").join(lines))
        positions.border_title = one_line(
            f"{factor.name}: {factor.question}" if factor else "Where did awareness fail?"
        )

    def action_scroll_text(self, direction: int) -> None:
        self.query_one(Reader).turn_page(direction)

    def action_settle(self, value: str) -> None:
        if not (case := self._current):
            return
        options = FAILURES if case.item == FAILURE else (*"012345", "adverse")
        reasons = [d.decision.reason for d in self._cases.values() if d.decision]
        proposed = value or str(next(iter(case.values.values())))
        reason = Field("reason", "Reason", hint="Why this, and not the other.", options=reasons)
        decision = Field(
            "value", "Decision", proposed, "What the meeting agreed.", "choice", options
        )
        fields = [reason, decision] if value else [decision, reason]

        def submit(values: Values) -> object:
            return self._study.team.settle(
                case.report, case.item, values["value"], values["reason"]
            )

        def then(_: object) -> None:
            self._reload(case.report)
            self._next_open()

        self.app.push_screen(Form(f"Settle {case.item} of {case.report}", fields, submit, then))

    def action_reopen(self) -> None:
        if (case := self._current) and case.decision:
            self._study.team.reopen(case.report, case.item)
            self._reload(case.report)
