"""Finding reports, and the ways in to importing, the factors and the team."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.events import DescendantFocus, Resize
from textual.widgets import Input, Static

import hra
from hra.base import Parameters
from hra.blocks import Block, Paragraph
from hra.ratings import (
    RatingsImported,
    ReportPaths,
    ReportReading,
    ReportsImported,
    imported_rating_blocks,
    imported_report_blocks,
)
from hra.study import STATUSES
from tui.keys import key
from tui.screens import taxonomy, team
from tui.screens.busy import Progress
from tui.screens.fields import Values, fields_of
from tui.screens.rating import RatingTab
from tui.screens.report import ask_workbook
from tui.screens.step_tab import Actions
from tui.screens.why import rated_report
from tui.text import one_line
from tui.widgets.reader import Reader

_THREE_PANES_FROM_WIDTH = 110
_WHILE_RATING = ("quote", "finish", "scroll_text")
_WHILE_BROWSING = ("rate", "search", "filter", "import_reports", "team")
_ANY = "any"


class ReportsTab(RatingTab):
    STEP = "Reports"
    METHOD = (
        "Rate each event report on the performance-shaping factors, "
        "and quote the words behind each grade. "
        "In the list, ✓ is fully rated by the present rater, ◐ partly, and ✗ out of scope. "
        "Factor analysis needs about a hundred rated reports to be stable."
    )
    BINDINGS = [
        key("open", "rate", "Rate the report", "rate"),
        key("new", "next_unrated", "Go to the next unrated report", "next"),
        key("find", "search", 'Search for words and "phrases"', "search"),
        key("filter", "filter", "Filter by date, source, rating and status", "filter"),
        Binding(
            "escape", "leave", "list", tooltip="Back to the list, or clear the search and filter"
        ),
        key("import", "import_reports", "Import reports", "import"),
        key("set", "taxonomy", "Show or change the factors", "factors"),
        key("do with other raters", "team", "Work with other raters", "team"),
    ]

    def prepare(self) -> None:
        super().prepare()
        self._filter = self._listed = hra.Filter()
        self._first: list[str] = []
        self._total = 0

    def compose(self) -> ComposeResult:
        with Horizontal():
            with Vertical(id="report-column", classes="pane"):
                yield Input(placeholder="/ search", compact=True)
                yield Static(id="filter")
                yield self.list
            with Vertical(id="text-column"):
                yield Reader(classes="pane")
                yield Static(id="why", classes="pane")
                yield Static(id="levels", classes="pane")
            yield self.pane

    def on_resize(self, event: Resize) -> None:
        self.set_class(event.size.width < _THREE_PANES_FROM_WIDTH, "-narrow")

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if not isinstance(event.widget, Reader):
            self.set_class(event.widget is self.pane, "-rating")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        rating = self.pane.has_focus
        if action == "leave":
            return not self.list.has_focus or bool(self._listed.words or str(self._filter))
        if action == "accept":
            return rating and self.suggester is not None
        return rating if action in _WHILE_RATING else not (rating and action in _WHILE_BROWSING)

    def enter(self) -> None:
        self.remove_class("-rating")
        self.list.focus()

    def reload(self) -> None:
        wanted = replace(self._filter, words=self.query_one(Input).value, rater=self.whose)
        total, rated = len(self.study.reports), self.study.ratings.raters().get(self.whose, 0)
        self.follow_study()
        # A report that stops passing the filter must not leave while it is being rated.
        is_held = self.has_class("-rating") and total and self.list.ids
        ids = self.list.ids if is_held else self.study.select(wanted)
        if is_held and total != self._total:
            ids = self._held_among_others(wanted)
        self._total = total
        if self._first and not is_held:
            listed = set(ids)
            ids = list(dict.fromkeys([*(id_ for id_ in self._first if id_ in listed), *ids]))
        self.list.fill(ids, stay=wanted == self._listed)
        self._listed, column = wanted, self.query_one("#report-column")
        listed_of = "" if len(ids) == total else f"{len(ids):,} of "
        column.border_title = f"{listed_of}{total:,} reports"
        column.border_subtitle = one_line(f"{rated:,} rated by {self.whose}")
        order = "by what would teach most" if self._first else ""
        description = ", ".join(filter(None, [str(wanted), order]))
        self.query_one("#filter", Static).update(one_line(description))
        self.query_one("#filter").display = bool(description)

    def _held_among_others(self, wanted: "hra.Filter") -> list[str]:
        """The listed reports that still exist, and then any others that pass the filter."""
        every = set(self.study.reports.search())
        # Rating stops if its report has gone, or the next grade would go to another.
        if self.list.current not in every:
            self.enter()
        held = (id_ for id_ in self.list.ids if id_ in every)
        return list(dict.fromkeys([*held, *self.study.select(wanted)]))

    def on_input_changed(self) -> None:
        self.workspace.changed()

    def on_input_submitted(self) -> None:
        self.list.focus()

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_leave(self) -> None:
        if not self.has_class("-rating"):
            self.query_one(Input).value, self._filter = "", hra.Filter()
            self.workspace.changed()
        self.enter()

    def action_rate(self) -> None:
        if self.list.current:
            self.add_class("-rating")
            self.pane.focus()
            self.pane.move_to(0)

    def action_next_unrated(self) -> None:
        index = self.study.ratings.next_unrated(self.whose, self.list.ids, self.list.cursor)
        if index is None:
            self.tell(f"{self.whose} has no unrated report in this list.")
        else:
            self.list.move_to(index)

    def action_filter(self) -> None:
        parameters = Parameters(hra.Filter, without=("words", "rater"))
        sources, statuses = self.study.reports.sources(), (_ANY, *STATUSES)
        options = {"source": sources, "ratings": self.taxonomy.ids, "status": statuses}
        # The status is what is most often wanted.
        *others, status = fields_of(parameters, self._filter, options)

        def submit(values: Values) -> None:
            if values["status"] == _ANY:
                del values["status"]
            wanted = values.call(parameters)
            self.study.select(replace(wanted, rater=self.whose))
            self._filter = wanted

        self.ask(
            f"Filter the reports for {self.whose}", [status, *others], submit, slow=True, live=False
        )

    def action_order(self) -> None:
        def ordered(ids: list[str]) -> None:
            self._first = ids
            self.enter()
            self.workspace.changed()
            self.list.move_to(0)

        def order(suggester: "hra.Suggester") -> None:
            unrated = set(self.study.select(hra.Filter(status="unrated", rater=self.whose)))
            ids = [id_ for id_ in self.list.ids if id_ in unrated]
            self.wait("Ordering", lambda _: self.study.suggestions.queue(suggester, ids), ordered)

        if self._first:
            ordered([])
        else:
            self.learn(order)

    def action_import_reports(self) -> None:
        def submit(files: ReportPaths, how: ReportReading, progress: Progress) -> ReportsImported:
            return self.study.reports.import_as(files, how, progress=progress)

        def show(result: ReportsImported) -> None:
            if result.notes:
                self.page("Reports imported", imported_report_blocks(result))
            else:
                self.tell(result)

        self.call("Import reports", submit, show, "reports", routes=True)

    def action_import_ratings(self) -> None:
        def show(result: RatingsImported) -> None:
            self.viewing = None if result.raters[0] == self.rater else result.raters[0]
            self.workspace.changed()
            self.page("Ratings imported", imported_rating_blocks(result))

        self.call("Import ratings", self.study.ratings.import_table, show, "ratings", slow=True)

    def action_taxonomy(self) -> None:
        taxonomy.taxonomy_menu(self)

    def action_team(self) -> None:
        self.menu("Work with other raters", team.team_actions(self, lambda: self.list.ids))

    def more(self) -> Actions:
        return {
            "Import a table of ratings": self.action_import_ratings,
            **team.team_actions(self, lambda: self.list.ids),
            "Put first the reports that would teach most, or stop": self.action_order,
            "Show the quality of the suggestions": self.action_quality,
            "Change how ASRS and NRC codes enter as ratings": partial(taxonomy.map_codes, self),
        }

    def exports(self) -> Actions:
        label = "The ratings, quotations and every table, as a workbook"
        return {label: partial(ask_workbook, self)}

    def shown(self) -> tuple[str, list[Block]]:
        if not (id_ := self.list.current):
            return self.STEP, [Paragraph(self.nothing_listed())]
        return id_, list(rated_report(self.study, id_))

    def select(self, name: str) -> None:
        self.enter()
        if name not in self.list.ids:
            self.action_leave()
        self.list.move_to(self.list.ids.index(name))
