"""Chooses one line of a list, narrowed by typing."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from tui.guard import Guarded
from tui.keys import CONFIRM
from tui.labels import Labels
from tui.text import plain

_MOST_SHOWN = 500
# The dialog's, and its border, padding and scroll bar.
_WIDTH, _MARGINS = 78, 5


class Picker(Guarded, ModalScreen[None]):
    """`then` gets the choice. With `typed`, what was typed is offered too, under that label.

    `search` finds further lines for what was typed. `later` gives options that are slow to list,
    which follow the others once it is on the screen.
    """

    BINDINGS = [
        Binding("escape", "dismiss", "Cancel"),
        Binding(CONFIRM, "choose", "OK"),
        Binding("down", "move('cursor_down')", "Down"),
        Binding("up", "move('cursor_up')", "Up"),
        Binding("pagedown", "move('page_down')", "Page down"),
        Binding("pageup", "move('page_up')", "Page up"),
    ]

    def __init__(
        self,
        title: str,
        options: Sequence[str],
        then: Callable[[str], object],
        typed: str = "",
        large: bool = False,
        search: Callable[[str], Sequence[str]] = lambda _: (),
        later: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        super().__init__()
        self._title, self._options, self._then = title, options, then
        self._typed, self._large, self._search = typed, large, search
        self._shown: list[str] = []
        self._later = later

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog -large" if self._large else "dialog") as dialog:
            dialog.border_title = plain(self._title)
            dialog.border_subtitle = "↑↓ choose · enter OK · esc cancel"
            yield Input(placeholder="Type to narrow the list", compact=True)
            yield OptionList()

    def on_mount(self) -> None:
        self.query_one(OptionList).can_focus = False
        self._narrow("")
        self.call_after_refresh(self._complete)

    def _complete(self) -> None:
        if later := self._later:
            self._later, options = None, self.query_one(OptionList)
            self._options, highlighted = [*self._options, *later()], options.highlighted
            self._narrow("")
            options.highlighted = highlighted

    def on_input_changed(self, event: Input.Changed) -> None:
        self._complete()
        self._narrow(event.value.strip())

    def _narrow(self, text: str) -> None:
        def rank(line: str) -> tuple[bool, ...]:
            return line != text, not line.startswith(text), text.casefold() not in line.casefold()

        words = text.casefold().split()
        matching = (line for line in self._options if all(w in line.casefold() for w in words))
        self._shown = sorted(matching, key=rank)[:_MOST_SHOWN]
        self._shown += self._search(text)
        # The large one wraps its lines.
        labels, width = Labels(self._options), min(self.app.size.width, _WIDTH) - _MARGINS
        lines = (f"• {line}" if self._large else labels.cut(line, width) for line in self._shown)
        prompts = list(map(plain, lines))
        if self._typed and text and text not in self._shown:
            self._shown.append(text)
            prompts.append(plain(f"{self._typed}: {text}", "italic"))
        options = self.query_one(OptionList).set_options(prompts)
        options.highlighted = 0 if prompts else None

    async def action_move(self, action: str) -> None:
        await self.query_one(OptionList).run_action(action)

    def on_input_submitted(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        self._choose(self.query_one(OptionList).highlighted)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def _choose(self, index: int | None) -> None:
        if index is not None and self.is_active:
            self.dismiss()
            self.app.call_later(self._then, self._shown[index])
