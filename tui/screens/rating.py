"""Reading and rating one report, with suggestions if they are asked for."""

import re
from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.binding import Binding
from textual.widgets import Input, Static

import hra
from hra.base import INPUT_ERRORS
from hra.ratings import Suggestion, quality_blocks
from tui.keys import key
from tui.screens.busy import Progress
from tui.screens.picker import Picker
from tui.screens.step_tab import StepTab
from tui.text import one_line, plain, printable
from tui.widgets.rating_pane import RatingPane
from tui.widgets.reader import Reader
from tui.widgets.report_list import ReportList

_EMPTY = (
    "Press i to import reports: NASA ASRS and NRC exports, any table with a text column, "
    "or PDF, Word and text files.\n\nThe same key takes a table of ratings."
)
_NO_QUOTATION = "(no quotation)"
_SCROLL = "While rating: scroll the report"
_TAGS = {
    "perception: a cue was missed": "perception",
    "comprehension: it was seen, but not understood": "comprehension",
    "projection: what would follow was not foreseen": "projection",
    "unspecified: it failed, at some level": "unspecified",
    "none: awareness did not fail": "none",
    "(no tag)": None,
}


class RatingTab(StepTab):
    BINDINGS = [
        key("quote", "quote", "While rating: choose the words that support the grade", "quote"),
        key(
            "finish", "finish", "While rating: mark the remaining factors as not mentioned", "rest"
        ),
        key("accept", "accept", "While rating: accept the suggestion"),
        Binding("pagedown", "scroll_text(1)", _SCROLL, show=False, tooltip=_SCROLL),
        Binding("pageup", "scroll_text(-1)", show=False),
        key("change", "tag", "Tag the level at which awareness failed"),
        key("delete", "scope", "Mark the report as out of scope, or back in"),
        key("learn", "suggest", "Learn to suggest ratings, or hide the suggestions", "suggest"),
        key("switch", "rater", "Change the rater", "rater"),
    ]

    def prepare(self) -> None:
        study = self.study
        self.taxonomy = study.ratings.taxonomy
        raters, self.rater = list(study.ratings.raters()), study.about.rater or study.author
        # Someone else's ratings are shown at once, but never added to without asking.
        is_guest = raters and self.rater not in raters and not study.about.rater
        self.viewing = raters[0] if is_guest else None
        self.list, self.pane = ReportList(self._describe, by_id=True), RatingPane()
        self.pane.set_factors({factor.id: factor.name for factor in self.taxonomy.factors})
        self.suggester: hra.Suggester | None = None
        self._suggested: dict[str, Suggestion] = {}
        self._shown: str | None = None
        self._learnt_at = 0

    @property
    def whose(self) -> str:
        return self.viewing or self.rater

    def nothing_listed(self) -> str:
        return "No report matches. Press esc to list all." if len(self.study.reports) else _EMPTY

    def follow_study(self) -> None:
        """Takes up a change of the factors, and learns from any new rating or report."""
        if (taxonomy := self.study.ratings.taxonomy) != self.taxonomy:
            self.taxonomy = taxonomy
            self.pane.set_factors({factor.id: factor.name for factor in taxonomy.factors})
            self._use(None)
        if self._is_behind:
            self.compute(self._learn, lambda learnt: self._use(*learnt), self.workspace.complain)

    @property
    def _is_behind(self) -> bool:
        """What is shown for a report stays meanwhile, but no other gets the old suggestions."""
        return self.suggester is not None and self._learnt_at != self.study.revision

    def _learn(self, progress: Progress) -> "tuple[hra.Suggester, int]":
        revision = self.study.revision
        return self.study.suggestions.learn(progress=progress), revision

    def _describe(self, id_: str) -> str:
        try:
            count = len(self.study.ratings.get(id_, self.whose).marks)
            mark = "✓" if count == len(self.taxonomy.factors) else "◐" if count else " "
            mark = "✗" if self.study.reports.exclusion(id_) else mark
            return f"{mark} {id_} {self.study.reports.get(id_).heading}"
        except INPUT_ERRORS:
            return f"? {id_}"

    def on_report_list_moved(self) -> None:
        if self.list.current != self._shown:
            self._shown, self._suggested = self.list.current, {}
            self.pane.move_to(0)
        self.on_rating_pane_moved()

    def on_rating_pane_moved(self) -> None:
        reader, id_ = self.query_one(Reader), self.list.current
        try:
            report = self.study.reports.get(id_) if id_ else None
            rating = hra.Rating(rater=self.whose, report="")
            if id_:
                rating = self.study.ratings.get(id_, self.whose)
            if report and self.suggester and not (self._suggested or self._is_behind):
                self._suggested = self.suggester.suggest(report)
            self.pane.show(rating, {f: s.probability for f, s in self._suggested.items()})
            self._show_levels(rating)
            if report is None:
                reader.show_text(plain(self.nothing_listed()))
                return
            reader.show_text(self._marked_up(report, rating), _title(report))
        except INPUT_ERRORS as error:
            reader.show_text(plain(str(error)))

    def _marked_up(self, report: "hra.Report", rating: "hra.Rating") -> Text:
        text = plain(report.shown or "(no text)")
        text.stylize("bold", 0, len(printable(report.title)))
        if exclusion := self.study.reports.exclusion(report.id):
            text = plain(f"Out of scope: {exclusion.reason}\n\n", "italic") + text
        if self.pane.has_focus and (suggestion := self._suggested.get(self.pane.factor)):
            text.highlight_words(map(printable, suggestion.sentences), "bold italic deep_sky_blue3")
        for factor, mark in rating.marks.items():
            if mark.quote:
                chosen = factor == self.pane.quotable and self.pane.has_focus
                text.highlight_words([printable(mark.quote)], "reverse" if chosen else "underline")
        for word in re.findall(r"\w+", self.query_one(Input).value):
            text.highlight_regex(rf"(?i)\b{word}", "bold dark_orange")
        return text

    def _show_levels(self, rating: "hra.Rating") -> None:
        factor, levels = self.taxonomy.require(self.pane.factor), self.query_one("#levels", Static)
        mark = rating.marks.get(factor.id)
        lines = [one_line(factor.question, "italic")]
        for grade, level in enumerate(factor.levels, 1):
            style = "reverse" if mark and mark.grade == grade else ""
            lines.append(one_line(f"{grade} {level}", style))
        levels.update(Text("\n").join(lines))
        levels.border_title = one_line(factor.name)
        quotable = rating.marks.get(self.pane.quotable)
        label = self.taxonomy.require(self.pane.quotable).name
        can_quote = quotable and quotable.grade
        keys = f"q quotes for {label}" if can_quote else ". the rest are not mentioned"
        levels.border_subtitle = one_line(keys)
        why, suggestion = self.query_one("#why", Static), self._suggested.get(factor.id)
        why.set_class(suggestion is not None, "-shown")
        if suggestion:
            why.border_title = f"Suggestion: adverse with probability {suggestion.probability:.2f}"
            why.border_subtitle = "a accepts"
            why.update(plain(next(iter(suggestion.sentences), "No sentence speaks for it.")))

    def action_scroll_text(self, direction: int) -> None:
        self.query_one(Reader).turn_page(direction)

    def _may_rate(self) -> str | None:
        """The report to rate, once it is settled in whose name."""
        if self.viewing and self.list.current:
            self.action_rater("That key stored nothing, so press it again.")
            return None
        return self.list.current

    def on_rating_pane_graded(self, event: RatingPane.Graded) -> None:
        def rate(id_: str) -> None:
            now = self.study.ratings.get(id_, self.rater).marks
            if now.get(event.factor) != event.replaces:
                raise hra.HraError(
                    f"Another program has just changed {event.factor} of {id_}, "
                    "so your grade for it was not stored. Look at it, and grade it again."
                )
            self.study.ratings.rate(id_, event.factor, event.grade, rater=self.rater)

        if self.viewing:
            # The grade is not stored, so the same key must find the same factor.
            self.pane.move_to(self.taxonomy.ids.index(event.factor))
        if self.screen.is_active and (id_ := self._may_rate()):
            self.attempt(partial(rate, id_))

    def take_back(self, undo: Callable[[], object]) -> None:
        """The cursor goes back too, so that the next grade is the correction."""
        before, id_ = self.pane.marks, self.list.current
        if self.attempt(undo) and id_ and self.pane.has_focus and id_ == self.list.current:
            now = self.study.ratings.get(id_, self.whose).marks
            changed = (i for i, f in enumerate(self.taxonomy.ids) if now.get(f) != before.get(f))
            if (index := next(changed, None)) is not None:
                self.pane.move_to(index)

    def action_finish(self) -> None:
        if id_ := self._may_rate():
            self.attempt(lambda: self.study.ratings.finish(id_, self.rater))

    def action_quote(self) -> None:
        if not (id_ := self._may_rate()):
            return
        factor = self.taxonomy.require(self.pane.quotable)
        mark = self.study.ratings.get(id_, self.rater).marks.get(factor.id)
        if not (mark and mark.grade):
            self.workspace.complain(f"Grade {factor.name} from 1 to 5 first, then quote.")
            return
        rate = partial(self.study.ratings.rate, id_, factor.id, mark.grade, rater=self.rater)

        def quote(words: str) -> None:
            self.attempt(partial(rate, "" if words == _NO_QUOTATION else words))

        sentences = self.study.reports.get(id_).sentences()
        if mark.quote:
            sentences.append(_NO_QUOTATION)
        title = f"Which words support {factor.name} = {mark.grade}?"
        self.app.push_screen(Picker(title, sentences, quote, typed="Only these words", large=True))

    def action_tag(self) -> None:
        if id_ := self._may_rate():
            tag = partial(self.study.ratings.tag, id_, rater=self.rater)
            title = "Where did awareness fail?"
            self.pick(title, list(_TAGS), lambda text: self.attempt(partial(tag, _TAGS[text])))

    def action_scope(self) -> None:
        reports, id_ = self.study.reports, self.list.current
        if id_ and reports.exclusion(id_):
            self.attempt(lambda: reports.include(id_))
        elif id_:
            reasons = {"reason": dict.fromkeys(why.reason for why in reports.excluded().values())}
            self.call(f"Put {id_} out of scope", partial(reports.exclude, id_), options=reasons)

    def action_rater(self, afterword: str = "") -> None:
        def switch(name: str) -> None:
            self.rater, self.viewing = name, None
            self.workspace.changed()
            if afterword:
                self.tell(f"{name} rates from now on. {afterword}")

        usual = self.study.about.rater or self.study.author
        names = list(dict.fromkeys([usual, *self.study.ratings.raters()]))
        self.pick("Rate as whom? Choose, or type a new name", names, switch, typed="New rater")

    def _use(self, suggester: "hra.Suggester | None", revision: int = 0) -> None:
        self.suggester, self._suggested, self._learnt_at = suggester, {}, revision
        self.refresh_bindings()
        self.pane.post_message(RatingPane.Moved())

    def learn(self, then: "Callable[[hra.Suggester], object]") -> None:
        def learnt(result: "tuple[hra.Suggester, int]") -> None:
            self._use(*result)
            then(result[0])

        self.wait("Learning from the ratings", self._learn, learnt)

    def action_suggest(self) -> None:
        def announce(suggester: "hra.Suggester") -> None:
            count = len(suggester.learnt_from)
            self.tell(f"Learnt from {count:,} rated report(s). Under m you can see how well.")

        if self.suggester:
            self.cancel_computing()
            self._use(None)
        else:
            self.learn(announce)

    def action_quality(self) -> None:
        self.learn(lambda suggester: self.page("Suggestions", quality_blocks(suggester)))

    def action_accept(self) -> None:
        id_, factor = self._may_rate(), self.taxonomy.require(self.pane.factor)
        if not (id_ and self.suggester):
            return
        if self._is_behind and not self._suggested:
            self.tell(
                "The suggestions are learning from the last change. Try again when they show."
            )
            return
        grades = {f"{grade} {factor.levels[grade - 1]}": str(grade) for grade in (2, 1)}
        grades["adverse, without a grade"] = "adverse"
        accept = partial(self.study.suggestions.accept, self.suggester, id_, factor.id)

        def accept_as(text: str) -> None:
            if self.attempt(partial(accept, grades[text], self.rater)):
                self.pane.action_step(1)

        self.pick(f"Accept {factor.name} as adverse. How bad?", list(grades), accept_as)


def _title(report: "hra.Report") -> str:
    parts = [report.id, report.date, report.details.get("Plant Name") or report.details.get("Site")]
    if report.revises:
        parts.append(f"revises {report.revises}")
    if report.synthetic:
        parts.append("synthetic")
    return " · ".join(filter(None, parts))
