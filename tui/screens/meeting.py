"""The consensus meeting: each disagreement beside its report, and the decision on it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

import hra
from hra.ratings import grade_text
from hra.study import FAILURE, FAILURES, Disagreement
from tui.guard import Guarded
from tui.screens.form import Field, Form, Values
from tui.text import one_line, plain, printable
from tui.widgets.reader import Reader
from tui.widgets.report_list import ReportList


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

    def __init__(self, study: "hra.Study") -> None:
        super().__init__()
        self._study, self._taxonomy = study, study.ratings.taxonomy
        self._list = ReportList(self._describe)
        self._every: dict[str, Disagreement] = {}

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._list.add_class("pane", "side")
            yield Reader(classes="pane")
        yield Static(id="positions", classes="pane")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._reload()
        self._next_open()

    @property
    def _current(self) -> Disagreement | None:
        return self._every.get(self._list.current or "")

    def _reload(self) -> None:
        self._every = {f"{d.report}\0{d.item}": d for d in self._study.team.disagreements()}
        self._list.fill(list(self._every))
        waiting = sum(each.is_open for each in self._every.values())
        self._list.border_title = f"{waiting:,} open of {len(self._every):,}"

    def _next_open(self) -> None:
        every, at = list(self._every.values()), self._list.cursor
        order = (*range(at, len(every)), *range(at))
        self._list.move_to(next((i for i in order if every[i].is_open), at))

    def _describe(self, key: str) -> str:
        each = self._every[key]
        return f"{' ' if each.is_open else '✓'} {each.report} {each.item}"

    def on_report_list_moved(self) -> None:
        reader, positions = self.query_one(Reader), self.query_one("#positions", Static)
        if not (each := self._current):
            reader.show_text(plain("The raters agree on everything. Press esc."), "Consensus")
            return
        report = self._study.reports.latest(each.report)
        text = plain(report.shown)
        text.highlight_words([printable(quote) for quote in each.quotes.values()], "reverse")
        reader.show_text(text, report.id + " · synthetic" * report.synthetic)
        lines = [
            one_line(
                f"{rater}: "
                f"{grade_text(value)}{f'  ❝ {each.quotes[rater]}' if rater in each.quotes else ''}",
                "bold",
            )
            for rater, value in each.values.items()
        ]
        if made := each.decision:
            state = "Decided before a rating changed" if each.is_open else "Decided"
            lines.append(one_line(f"{state}: {grade_text(made.value)}. {made.reason}", "italic"))
        factor = None if each.item == FAILURE else self._taxonomy.require(each.item)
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
        if not (each := self._current):
            return
        options = FAILURES if each.item == FAILURE else (*"012345", "adverse")
        reasons = [d.decision.reason for d in self._every.values() if d.decision]
        fields = [
            Field("reason", "Reason", hint="Why this, and not the other.", options=reasons),
            Field(
                "value",
                "Decision",
                value or str(next(iter(each.values.values()))),
                "",
                "choice",
                options,
            ),
        ]

        fields = fields if value else fields[::-1]

        def submit(values: Values) -> object:
            return self._study.team.settle(
                each.report, each.item, values["value"], values["reason"]
            )

        def then(_: object) -> None:
            self._reload()
            self._next_open()

        self.app.push_screen(Form(f"Settle {each.item} of {each.report}", fields, submit, then))

    def action_reopen(self) -> None:
        if (each := self._current) and each.decision:
            self._study.team.reopen(each.report, each.item)
            self._reload()
