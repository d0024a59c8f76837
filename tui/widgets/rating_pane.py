from rich.text import Text
from textual.binding import Binding
from textual.events import Click
from textual.message import Message
from textual.widget import Widget

import hra
from tui.labels import Labels
from tui.notices import complain
from tui.text import one_line

_GRADES: dict[object, str] = {0: "0", "adverse": "adverse"} | {
    g: f"{g} {'■' * g}" for g in range(1, 6)
}


class RatingPane(Widget, can_focus=True):
    """The factors of one report. Grading one moves on to the next."""

    explanation = (
        "Rating",
        "Grade each factor from 1 (very poor) to 5 (excellent), by the levels under the text; "
        "stress and complexity too. "
        "0 says that you looked and the report does not mention it, and a dot is not yet rated. "
        "?.71 is a suggestion's probability that the factor is adverse, "
        "and ~ marks one that you accepted.",
    )
    BINDINGS = [
        Binding("down", "step(1)", show=False),
        Binding("up", "step(-1)", show=False),
        Binding(
            "1",
            "grade(1)",
            "rate",
            key_display="1-5",
            tooltip="While rating: grade from 1 (very poor) to 5",
        ),
        # 6 to 9 are taken too, so that a slip gets a message and does not change the tab.
        *(Binding(str(grade), f"grade({grade})", show=False) for grade in range(2, 10)),
        Binding("0", "grade(0)", "not said", tooltip="While rating: the factor is not mentioned"),
        Binding(
            "backspace,delete",
            "grade(None)",
            "While rating: clear the grade",
            show=False,
            key_display="del",
            tooltip="While rating: clear the grade",
        ),
    ]

    class Moved(Message):
        pass

    class Graded(Message):
        def __init__(self, factor: str, grade: int | None, replaces: "hra.Mark | None") -> None:
            super().__init__()
            self.factor, self.grade, self.replaces = factor, grade, replaces

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._labels: dict[str, str] = {}
        self._suggested: dict[str, float] = {}
        self.marks: dict[str, hra.Mark] = {}
        self._cursor = 0
        self._just_graded: str | None = None
        self._is_through = False

    @property
    def factor(self) -> str:
        return list(self._labels)[self._cursor]

    @property
    def quotable(self) -> str:
        """Grading moves the cursor on, and a quotation typed next is still for that grade."""
        return self._just_graded or self.factor

    @property
    def _top(self) -> int:
        """The first factor in view."""
        return max(0, self._cursor + 1 - max(1, self.size.height))

    def set_factors(self, labels: dict[str, str]) -> None:
        self._labels, self._cursor, self._just_graded, self._is_through = labels, 0, None, False

    def show(self, rating: "hra.Rating", suggested: dict[str, float]) -> None:
        self.marks, self._suggested = rating.marks, suggested
        self.border_subtitle = f"failure: {rating.failure}" if rating.failure else "c failure: ·"
        self.border_title = one_line(f"Rater: {rating.rater}")
        self.refresh()

    def move_to(self, index: int, just_graded: str | None = None) -> None:
        self._cursor, self._just_graded = max(0, min(index, len(self._labels) - 1)), just_graded
        self._is_through = False
        self.refresh()
        self.post_message(self.Moved())

    def action_step(self, by: int) -> None:
        self.move_to(self._cursor + by)

    def action_grade(self, grade: int | None) -> None:
        # Otherwise one key too many, or the next report's grades, would replace the last grade.
        if self._is_through and grade is not None:
            complain(self, "The last factor has its grade. Press n to go on, or ↓ to change it.")
            return
        self.post_message(self.Graded(self.factor, grade, self.marks.get(self.factor)))
        is_last = self._cursor == len(self._labels) - 1
        if grade in range(6):
            self.move_to(self._cursor + 1, just_graded=self.factor if grade else None)
        self._is_through = is_last and grade in range(6)

    def on_click(self, event: Click) -> None:
        self.move_to(self._top + event.y - self.gutter.top)

    def render(self) -> Text:
        lines, labels = [], Labels(self._labels.values())
        for factor, label in list(self._labels.items())[self._top :]:
            mark, chosen = self.marks.get(factor), factor == self.factor and self.has_focus
            grade = _GRADES[mark.grade] if mark else "·"
            if not mark and factor in self._suggested:
                grade = "· ?" + f"{min(self._suggested[factor], 0.99):.2f}"[1:]
            quoted = "❝" if mark and mark.quote else " "
            quoted += "~" if mark and mark.suggested is not None else " "
            line = f"{'▸' if chosen else ' '}{labels.fitted(label, 14).plain} {quoted}{grade:7}"
            lines.append(one_line(line, "reverse" if chosen else ""))
        return Text("\n").join(lines)
