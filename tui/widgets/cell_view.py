"""A table's cells, under the letters and the roles of their columns."""

import re
from itertools import product

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.events import Click
from textual.message import Message
from textual.widget import Widget

from hra.looking import HEADINGS, LEFT_OUT, Look
from tui.text import fitted

_HEAD_LINES, _NARROWEST, _WIDEST, _MEASURED_ROWS = 2, 4, 18, 60
_LONG_DECIMALS = re.compile(r"^(-?\d+[.,]\d{3})\d{3,}$")
# Colour is never the only sign.
_MARKS = {HEADINGS: "head", LEFT_OUT: "out"}


class CellView(Widget, can_focus=True):
    """Only what is in view is drawn, so a file's length does not matter."""

    BINDINGS = [
        Binding("up", "move(-1, 0)"),
        Binding("down", "move(1, 0)"),
        Binding("left", "move(0, -1)"),
        Binding("right", "move(0, 1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", "move(-100_000_000, 0)"),
        Binding("end", "move(100_000_000, 0)"),
        Binding("shift+tab", "move(0, -5)", priority=True),
        Binding("tab", "move(0, 5)", priority=True),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.look: Look | None = None
        self.row = self.column = self._top = self._left = 0
        self._widths: list[int] = []

    @property
    def cell(self) -> str:
        cells = self.look.rows[self.row].cells if self.look and self.look.rows else ()
        return cells[self.column] if self.column < len(cells) else ""

    def show(self, look: Look) -> None:
        if look.areas and (not self.look or look.areas != self.look.areas):
            cells = product(range(len(look.rows)), range(len(look.columns)))
            read = [(row, column) for row, column in cells if look.is_read(look.rows[row], column)]
            (self._top, self._left) = (self.row, self.column) = next(iter(read), (0, 0))
        self.look = look
        self._widths = [max(_NARROWEST, len(column.role)) for column in look.columns]
        for row in look.rows[:_MEASURED_ROWS]:
            for column, cell in enumerate(row.cells):
                self._widths[column] = max(self._widths[column], cell_len(_short(cell)[:_WIDEST]))
        self.action_move(0, 0)

    def action_move(self, down: int, right: int) -> None:
        if self.look and self.look.rows:
            self.row = max(0, min(self.row + down, len(self.look.rows) - 1))
            self.column = max(0, min(self.column + right, len(self._widths) - 1))
        self.refresh()
        self.post_message(self.Moved())

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self._rows_in_view, 0)

    def on_click(self, event: Click) -> None:
        column, edge = self._left, self._gutter
        while column < len(self._widths) and (edge := edge + self._widths[column] + 1) <= event.x:
            column += 1
        self.action_move(self._top + max(event.y - _HEAD_LINES, 0) - self.row, column - self.column)

    @property
    def _rows_in_view(self) -> int:
        return max(self.size.height - _HEAD_LINES, 1)

    @property
    def _gutter(self) -> int:
        return len(f"head {self.look.rows[-1].line if self.look and self.look.rows else 0} ")

    def _columns_in_view(self) -> range:
        room = self.size.width - self._gutter

        def width(first: int, last: int) -> int:
            return sum(self._widths[first : last + 1]) + last - first

        self._left = max(min(self._left, self.column), self.column - room // _NARROWEST)
        while self._left < self.column and width(self._left, self.column) > room:
            self._left += 1
        return range(self._left, min(len(self._widths), self._left + room // _NARROWEST + 1))

    def render(self) -> Text:
        if not (look := self.look) or not look.rows:
            return Text("")
        self._top = max(min(self._top, self.row), self.row - self._rows_in_view + 1)
        columns, gutter = self._columns_in_view(), self._gutter
        letters, roles = Text(" " * gutter), Text(" " * gutter)
        for column in columns:
            own, width = look.columns[column], self._widths[column]
            # The headings stay in view.
            title = f"{own.letter} {own.own}" if self._top and not look.areas else own.letter
            letters.append(f"{fitted(title, width).plain} ", "dim")
            roles.append(
                f"{fitted(own.role, width).plain} ", "dim" if own.role == LEFT_OUT else "bold"
            )
        lines = [letters, roles]
        for index in range(self._top, min(len(look.rows), self._top + self._rows_in_view)):
            row = look.rows[index]
            role = look.role_of(row)
            line = Text(f"{_MARKS.get(role, ''):<4} {row.line:>{gutter - 6}} ", "")
            line.stylize("dim")
            for column in columns:
                cell = _short(row.cells[column]) if column < len(row.cells) else ""
                style = "bold underline" if role == HEADINGS else "bold" if look.areas else ""
                style = style if look.is_read(row, column) else "dim italic"
                is_current = (index, column) == (self.row, self.column)
                line.append(
                    fitted(cell, self._widths[column]).plain, "reverse" if is_current else style
                )
                line.append(" ")
            lines.append(line)
        for line in lines:
            line.truncate(self.size.width)
        return Text("\n", no_wrap=True).join(lines)


def _short(cell: str) -> str:
    """The line below the cells has the whole of the one under the cursor."""
    return _LONG_DECIMALS.sub(r"\1…", cell[: 2 * _WIDEST])
