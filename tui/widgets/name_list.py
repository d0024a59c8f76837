from collections.abc import Mapping

from textual.widgets import OptionList

from tui.text import one_line


class NameList(OptionList):
    """Lines that stand for names. The cursor stays with its name when the list is filled again."""

    explanation: tuple[str, str] | None = None

    def __init__(self, title: str) -> None:
        super().__init__(classes="pane side")
        self.border_title = title
        self.names: list[str] = []

    @property
    def current(self) -> str | None:
        return None if self.highlighted is None else self.names[self.highlighted]

    def select(self, name: str) -> None:
        if name in self.names:
            self.highlighted = self.names.index(name)

    def fill(self, lines: Mapping[str, str], select: str | None = None) -> None:
        wanted, position = select or self.current or "", self.highlighted or 0
        self.names = list(lines)
        with self.prevent(OptionList.OptionHighlighted):
            self.set_options(map(one_line, lines.values()))
            if lines:
                self.highlighted = (
                    self.names.index(wanted) if wanted in lines else min(position, len(lines) - 1)
                )
