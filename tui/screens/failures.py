"""The register of failure events, and the combinations in which they fail together."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container
from textual.events import Resize
from textual.widgets import Static

import hra
from hra.analyses import ANALYSES
from hra.blocks import Block, Note, Paragraph, scientific
from hra.failures import register_table
from hra.psa import occurrence_blocks, timeline_blocks
from tui.keys import key
from tui.screens.busy import Progress
from tui.screens.combination_dialogs import CombinationDialogs
from tui.screens.failure_forms import EventForms
from tui.screens.failure_lines import (
    COMBINATION_COLUMNS,
    EVENT_COLUMNS,
    Board,
    Entry,
    key_of,
    read_board,
)
from tui.screens.failure_reviews import ask_review, show_comments, show_consistency
from tui.screens.line_dialogs import ask_filter, ask_sort
from tui.screens.method_lists import show_methods, show_values
from tui.screens.notebook import show_activities, show_assumptions, show_sources
from tui.screens.psa_dialogs import PsaDialogs
from tui.screens.queries import ask_signed, signed_actions
from tui.screens.step_tab import Actions, StepTab
from tui.screens.total_news import TotalNews
from tui.screens.why import WhyScreen
from tui.text import plain
from tui.widgets.line_table import LineTable
from tui.widgets.reader import Reader

_NO_EVENTS = (
    "Press n to add a failure event. Its HEP can come from SPAR-H, IDHEAS-ECA, HEART, SLIM, a "
    "network, a tree of steps, counts of drills or a cited value.\n\n"
    "Press N for interviews, assumptions, activities before an initiator, and your own methods.\n\n"
    "Press i to import events as YAML, SAPHIRE's MAR-D files or a spreadsheet."
)
_NO_COMBINATIONS = (
    "Press i to import the PSA's cut sets, which show the actions that fail together. "
    "Press n to assess any events of the register."
)
_SIDE_BY_SIDE, _MOST_CUT_SETS = 130, 5


class FailuresTab(StepTab):
    STEP = "Failures"
    METHOD = (
        "An event's HEP of record is a mean: its method's figure, with time, the floor and its own "
        "dependence. It always follows the present inputs. FV is its share of the total, "
        "and RAW the factor on the total if it always failed. A review is lapsed when a change has "
        "cleared it. The combinations are ranked by what complete dependence could add to the "
        "total. ZD, LD, MD, HD and CD are the levels from zero to complete, and ? marks a proposal."
    )
    BINDINGS = [
        key("open", "edit", "Change the event, or assess the combination", "edit", priority=True),
        key("new", "add", "Add a failure event, or a combination", "new"),
        key("view", "view", "Change between the events and the combinations", "view"),
        key("trace", "why", "Why this number? Trace it to answers, reports and minutes", "why?"),
        key("trace the total", "why_total", "Why this total? Trace it to each HEP", "why total?"),
        key("aim at", "what_if", "What would a change do to the total, or an HEP?", "what if?"),
        key("record", "review", "Record a review: mark it as checked or approved", "review"),
        key("analyse", "analyses", "Analyse an HEP or the total", "analyses"),
        key("vary", "sweep", "Draw an HEP or the total as one input varies, or two", "sweep"),
        key("ask of the PSA", "psa", "Rank the events, vary them, or set the floors", "PSA"),
        key("export", "export", "Export the register, or what is shown", "export"),
        key("open the notebook", "notebook", "Sources, assumptions, activities, methods, values"),
        key("check", "consistency", "Set all HEPs in order, and flag those out of line"),
        key("accept", "accept", "Accept the combination's proposal, and move on"),
        key("answer questions", "rule", "Assess many combinations by one rule"),
        key("set", "set", "Use the recordings in an HEP or not; or screen the combinations"),
        key("import", "import_files", "Import YAML, a PSA's files or a spreadsheet", "import"),
        key("toggle", "select", "Select the line, for a review or a rule"),
        key("filter", "filter", "Filter the table"),
        key("sort", "sort", "Sort the table"),
        key("copy", "copy", "Copy the event, or derive a variant of it"),
        key("change", "edit", "Change the event or the combination"),
        key("find", "find", "Find an event"),
        key("delete", "remove", "Delete the event, or the combination's assessment"),
    ]

    def prepare(self) -> None:
        self._events = LineTable(EVENT_COLUMNS, "events")
        self._combinations = LineTable(COMBINATION_COLUMNS, "combinations")
        self._events.border_subtitle = (
            "N notebook · k consistency · space · F filter · S sort · y copy"
        )
        self._combinations.border_subtitle = "a accept · e rule · s screen · space · F · S"
        self._table, self._combinations.display = self._events, False
        self._board, self._is_reading = Board(), False
        # The line that the cursor goes to, once the study has been read.
        self._wanted: str | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="headline")
        tables = self._events, self._combinations
        yield Container(*tables, Reader(classes="pane"), id="panes", classes="-events")

    def on_resize(self, event: Resize) -> None:
        self.set_class(event.size.width >= _SIDE_BY_SIDE, "-wide")

    def enter(self) -> None:
        self._table.list.focus()

    @property
    def _has_events(self) -> bool:
        return self._table is self._events

    def reload(self, select: str | None = None) -> None:
        has_entries, psa = not self._has_events, self.study.psa

        def read(check: Progress) -> Board:
            if self._board.risk and psa.has_cut_sets:
                self._tell_total(check)
            return read_board(self.study, has_entries)

        self._is_reading, self._wanted = True, select or self._wanted
        if self._board.risk and self._board.revision != self.study.revision:
            self._show_headline("Total: working…")
        self.compute(read, self._show, self.fail)

    def _tell_total(self, check: Progress) -> None:
        """It is ready well before the tables of a large study are."""
        try:
            with self.study.snapshot():
                total, revision = self.study.psa.total(), self.study.revision
        except hra.HraError:
            return

        def show() -> None:
            if self._is_reading and revision == self.study.revision:
                self._show_headline(f"Total {scientific(total)} · working…")

        check(0, 1)
        self.call_later(show)

    def _show_headline(self, text: str) -> None:
        headline = self.query_one("#headline", Static)
        headline.update(plain(text))
        headline.display = bool(text)

    def fail(self, message: str) -> None:
        self._show(Board(problem=message))
        super().fail(message)

    def _show(self, board: Board) -> None:
        self._board, self._is_reading = board, False
        events, combinations = f"{len(board.events):,}", f"{board.combinations:,}"
        self._events.border_title = f"Events {events} · v combinations {combinations}"
        self._combinations.border_title = f"Combinations {combinations} · v events {events}"
        lines = board.event_lines() if self._has_events else board.combination_lines()
        self._table.fill(lines, self._wanted)
        self._wanted = None
        self._show_headline(board.headline())
        self._show_detail()

    def on_report_list_moved(self) -> None:
        name = self._entry.title if self._entry else self._table.current
        if not self._is_reading and name != self.query_one(Reader).title:
            self._show_detail()

    def _show_detail(self) -> None:
        """The cut sets follow, once they have been found."""
        reader, board, entry = self.query_one(Reader), self._board, self._entry
        if entry:
            title, events, blocks = entry.title, entry.events, [*entry.blocks(board.joint_floor)]
        elif id_ := self._event:
            title, events, blocks = id_, (id_,), [*board.sheet(self.study, id_)]
        else:
            empty = _NO_EVENTS if self._has_events else _NO_COMBINATIONS
            text = "No line passes the filter. Press F." if self._table.lines else empty
            reader.show([Paragraph(board.problem or text)])
            return

        def read(_: object) -> list[Block]:
            if board.risk:
                found = self.study.psa.cut_sets(*events, most=_MOST_CUT_SETS)
                return [*blocks, *occurrence_blocks(found, has_timelines=bool(entry))]
            spans = self.study.failures.dependences(events).times.spans
            return [*blocks, *timeline_blocks(events, spans)]

        show = partial(reader.show, title=title)
        show(blocks)
        if board.risk or entry:
            self.compute(read, show, lambda message: show([*blocks, Note(message)]))

    @property
    def _event(self) -> str | None:
        current = self._events.current
        return current if self._has_events and current in self._board.events else None

    @property
    def _entry(self) -> Entry | None:
        return None if self._has_events else self._board.entries.get(self._table.current or "")

    def _current(self) -> str | None:
        return self._event if self._event in self.study.failures.ids() else None

    def _switch_to(self, table: LineTable, select: str | None = None) -> None:
        self._table.display, table.display, self._table = False, True, table
        self.query_one("#panes").set_class(self._has_events, "-events")
        self.enter()
        self.reload(select)

    def action_view(self) -> None:
        self._switch_to(self._combinations if self._has_events else self._events)

    def select(self, name: str) -> None:
        self._switch_to(self._events, name)

    def action_select(self) -> None:
        self._table.toggle()

    def action_filter(self) -> None:
        ask_filter(self, self._table)

    def action_sort(self) -> None:
        ask_sort(self, self._table)

    def action_find(self) -> None:
        named = {f"{id_} {e.event.description}": id_ for id_, (e, _) in self._board.events.items()}
        self.pick("Go to which event?", list(named), lambda text: self.select(named[text]))

    def _dialogs(self) -> CombinationDialogs:
        def assessed(events: Sequence[str]) -> None:
            self._wanted = following or key_of(self.study.failures.rules().errors_in(events))

        following = self._next_open() if self._entry and self._entry.is_open else None
        return CombinationDialogs(self, assessed, moves_on=bool(following))

    def _next_open(self) -> str | None:
        shown, cursor, entries = self._table.shown, self._table.list.cursor, self._board.entries
        others = (*shown[cursor + 1 :], *shown[:cursor])
        return next((key for key in others if entries[key].is_open), None)

    def _with_event(self, act: Callable[[EventForms], object]) -> None:
        if id_ := self._current():
            act(EventForms(self, id_, self.reload))

    def action_add(self) -> None:
        if self._has_events:
            EventForms(self, "", self.reload).general()
        else:
            self._dialogs().typed()

    def action_edit(self) -> None:
        if (entry := self._entry) is None:
            self._with_event(EventForms.menu)
        elif stated := entry.assessed or entry.proposed:
            self._dialogs().edit(stated[0])
        elif {*entry.events} <= self._board.events.keys():
            self._dialogs().typed(" > ".join(entry.events))
        else:
            self._dialogs().confirm(entry.events)

    def action_accept(self) -> None:
        if self._has_events:
            self.action_view()
        else:
            self.when_ready(self._accept)

    def _accept(self) -> None:
        """Just what is on the screen is stored."""
        entry = self._entry
        if entry and entry.proposed:
            self._dialogs().accept(entry.proposed.combination)
        elif entry and entry.is_open:
            self._dialogs().confirm(entry.events)
        elif entry and (following := self._next_open()):
            self._table.go_to(following)
        else:
            self.tell("Nothing that is shown is left to assess.")

    def action_rule(self) -> None:
        def ready(keys: Sequence[str]) -> list[tuple[str, ...]]:
            entries = (self._board.entries[key] for key in keys if key in self._board.entries)
            return [entry.events for entry in entries if entry.proposed]

        table = self._combinations
        groups = {
            "Those that are selected": ready(table.selected),
            "This one": ready([table.current or ""]),
            "All that are shown": ready(table.shown),
        }
        self._dialogs().by_rule(groups)

    def action_set(self) -> None:
        if self._has_events:
            self.attempt(partial(self._with_event, EventForms.recordings))
        else:
            self._dialogs().screen()

    def action_copy(self) -> None:
        self._with_event(EventForms.copy)

    def action_why(self) -> None:
        if id_ := self._current():
            self.wait("Following the number", lambda _: hra.why(self.study, id_), self._explain)
        elif not self._has_events:
            self.action_why_total()

    def action_why_total(self) -> None:
        self.wait("Following the total", lambda _: hra.why(self.study), self._explain)

    def action_review(self) -> None:
        ask_review(self, self._table, self._board)

    def _notebook(self) -> Actions:
        event = self._current()
        return {
            "Interviews, walk-downs and observations": partial(show_sources, self, event),
            "Assumptions": partial(show_assumptions, self, event),
            "Activities before an initiator, and their screening": partial(show_activities, self),
            "The study's own methods": partial(show_methods, self),
            "Values from second-hand tables": partial(show_values, self),
            "Review comments": partial(show_comments, self),
        }

    def action_notebook(self) -> None:
        self.menu("The notebook", self._notebook())

    def action_consistency(self) -> None:
        show_consistency(self)

    def action_remove(self) -> None:
        def remove(id_: str) -> None:
            gone = "".join(f" and {name}" for name in self.study.failures.remove(id_))
            self.tell(f"Deleted {id_}{gone}. Press u to undo that.")

        def separate(events: Sequence[str]) -> None:
            news = TotalNews(self)
            self.study.failures.separate(events)
            news.tell("The assessment is taken away. Press u to undo that.")

        if id_ := self._current():
            self.attempt(partial(remove, id_))
        elif (entry := self._entry) and entry.assessed:
            self.attempt(partial(separate, entry.assessed[0].events))

    def action_overview(self) -> None:
        if events := self._board.events:
            self.page("The register", [register_table(*zip(*events.values(), strict=True))])

    def more(self) -> Actions:
        return {
            "Show the whole register": self.action_overview,
            **self._notebook(),
            **PsaDialogs(self).actions(),
            **signed_actions(self, self._current()),
        }

    def action_analyses(self) -> None:
        self.menu("Which analysis?", signed_actions(self, self._current()))

    def action_sweep(self) -> None:
        ask_signed(self, self._current(), ANALYSES.load("sweep"))

    def action_psa(self) -> None:
        self.menu("The PSA's cut sets", PsaDialogs(self).actions())

    def action_what_if(self) -> None:
        ask_signed(self, self._current())

    def exports(self) -> Actions:
        return {"The register, as YAML, Open-PSA XML, MAR-D or a workbook": PsaDialogs(self).export}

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
            "events",
            routes=True,
            slow=True,
        )
