"""A table whose lines can be sorted, filtered and selected."""

from collections.abc import Iterable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from tui.labels import Labels
from tui.lines import Column, Line, filtered, in_order
from tui.text import fitted, one_line
from tui.widgets.report_list import ReportList

# The cursor, the mark of a selected line, and the scroll bar.
_MARGINS = 3


class LineTable(Vertical):
    """`shown` are the keys of the lines that pass the filter, in their order."""

    def __init__(self, columns: Sequence[Column], name: str) -> None:
        super().__init__(classes="pane", id=name)
        self.columns, self.filter = columns, ""
        self.lines: dict[str, Line] = {}
        self._labels = Labels(())
        self._selected: set[str] = set()
        self._sorted_by: tuple[Column, bool] | None = None
        self._head, self.list = Static(classes="head"), ReportList(self._describe)

    def compose(self) -> ComposeResult:
        yield self._head
        yield self.list

    @property
    def shown(self) -> Sequence[str]:
        return self.list.ids

    @property
    def current(self) -> str | None:
        return self.list.current

    @property
    def selected(self) -> list[str]:
        """What the filter hides is not acted on."""
        return [key for key in self.shown if key in self._selected]

    def fill(self, lines: Iterable[Line], select: str | None = None) -> None:
        self.lines = {line.key: line for line in lines}
        self._labels = Labels(line.cells[0].text for line in self.lines.values())
        self._selected &= self.lines.keys()
        self._arrange()
        if select:
            self.go_to(select)

    def go_to(self, key: str) -> None:
        if key in self.lines and key not in self.shown:
            self.narrow("")
        if key in self.lines:
            self.list.move_to(self.shown.index(key))

    def narrow(self, text: str) -> None:
        filtered((), self.columns, text)
        self.filter = text
        self._arrange()

    def sort_by(self, column: Column | None) -> None:
        """The same column again turns the order round."""
        self._sorted_by = (column, self._sorted_by == (column, False)) if column else None
        self._arrange()
        self.list.move_to(0)

    def toggle(self) -> None:
        if key := self.current:
            self._selected ^= {key}
            self._arrange()
            self.list.action_step(1)

    def clear_selection(self) -> None:
        self._selected.clear()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        lines = filtered(self.lines.values(), self.columns, self.filter)
        titles = [column.title for column in self.columns]
        if self._sorted_by:
            column, is_reversed = self._sorted_by
            place = self.columns.index(column)
            lines = in_order(lines, place, column, is_reversed)
            titles[place] += "↓" if bool(column.word) != is_reversed else "↑"
        self.list.fill([line.key for line in lines])
        if self.filter:
            titles[0] += f" {len(lines):,} of {len(self.lines):,}: {self.filter}"
        if count := len(self.selected):
            titles[0] += f" ● {count:,}"
        self._head.update(one_line(f"  {self._row(titles)}"))

    def _describe(self, key: str) -> str:
        mark = "●" if key in self._selected else " "
        return mark + self._row([cell.text for cell in self.lines[key].cells], self._labels)

    def _row(self, texts: Sequence[str], labels: Labels | None = None) -> str:
        """The `labels` are those of the first column, which names the line."""
        width = self.content_size.width
        pairs = [
            pair for pair in zip(self.columns, texts, strict=True) if pair[0].shown_from <= width
        ]
        rest = max(8, width - _MARGINS - sum(column.width + 1 for column, _ in pairs) + 1)
        if labels:
            pairs[0] = pairs[0][0], labels.cut(texts[0], self.columns[0].width or rest)
        return " ".join(
            text.rjust(column.width) if column.word else fitted(text, column.width or rest).plain
            for column, text in pairs
        )
