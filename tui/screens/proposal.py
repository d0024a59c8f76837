"""Proposed arcs, to accept or reject."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import Static

import hra
from hra.network import NetworkAdded
from hra.ratings import Judged, Proposal, arc_text, evidence_text, verdict_text
from tui.guard import Guarded
from tui.notices import complain
from tui.screens.busy import Busy
from tui.screens.fields import Field, Values
from tui.screens.form import Form
from tui.text import plain
from tui.widgets.key_line import KeyLine
from tui.widgets.report_list import ReportList


class ProposalScreen(Guarded, ModalScreen[NetworkAdded | None]):
    BINDINGS = [
        Binding("a", "judge('accept')", "accept"),
        Binding("r", "reject", "reject"),
        Binding("v", "judge('reverse')", "reverse"),
        Binding("o", "judge('reopen')", "reopen"),
        Binding("A", "judge('accept', True)", "accept the rest"),
        Binding("b", "build", "build"),
        Binding("escape", "dismiss(None)", "close"),
    ]

    def __init__(self, study: "hra.Study", proposal: Proposal) -> None:
        super().__init__()
        self._structure, self._proposal = study.structure, proposal
        self._list = ReportList(self._describe)

    def compose(self) -> ComposeResult:
        yield self._list.add_class("pane")
        yield Static(id="positions", classes="pane")
        yield KeyLine()

    def on_mount(self) -> None:
        self._show(0, self._proposal)

    def _show(self, step: int, proposal: Proposal) -> None:
        self._proposal = proposal
        self._list.fill([str(i) for i in range(len(proposal.arcs))])
        self._list.action_step(step)
        waiting = len(proposal.waiting)
        self._list.border_title = plain(f"Arcs from {proposal.source}: {waiting} open")

    def _describe(self, key: str) -> str:
        arc, verdict = self._proposal.arcs[int(key)]
        mark = " " if verdict is None else "✓" if verdict.accepted else "✗"
        return f"{mark} {arc_text(arc, verdict):36} {arc.evidence}"

    def on_report_list_moved(self) -> None:
        positions = self.query_one("#positions", Static)
        lines = [plain(f"Note: {note}", "italic") for note in self._proposal.notes]
        if self._proposal.arcs:
            arc, verdict = self._proposal.arcs[self._list.cursor]
            positions.border_title = plain(f"{arc_text(arc, verdict)}: {verdict_text(verdict)}")
            lines.insert(0, plain(evidence_text(arc, verdict)))
        positions.update(Text("\n").join(lines))

    def _judge(self, numbers: list[int] | None, how: Judged, reason: str = "") -> Proposal:
        now = self._structure.propose(self._proposal.source)
        if [arc for arc, _ in now.arcs] != [arc for arc, _ in self._proposal.arcs]:
            raise hra.HraError("Another program has changed the arcs. Press esc, and then n.")
        return self._structure.judge(numbers, how, self._proposal.source, reason)

    def action_judge(self, how: Judged, the_rest: bool = False) -> None:
        judge = partial(self._judge, None if the_rest else [self._list.cursor + 1], how)
        then, failed = partial(self._show, 1), partial(complain, self)
        self.app.push_screen(Busy("Recording", lambda _: judge(), then, failed))

    def action_reject(self) -> None:
        def submit(values: Values) -> Proposal:
            return self._judge([self._list.cursor + 1], "reject", values["reason"])

        fields, then = [Field("reason", "Reason")], partial(self._show, 1)
        self.app.push_screen(Form("Reject the arc", fields, submit, then, slow=True, live=False))

    def action_build(self) -> None:
        def close(added: NetworkAdded) -> None:
            self.dismiss(added)

        title = "Build a model from the factors"
        build = partial(self._structure.build, data=self._proposal.source)
        self.app.push_screen(Form.calling(title, build, close, slow=True))
