from collections.abc import Mapping

from textual.widgets import OptionList

from tui.labels import Labels
from tui.text import one_line


class NameList(OptionList):
    """Lines that stand for names. The cursor stays with its name when the list is filled again."""

    explanation: tuple[str, str] | None = None

    def __init__(self, title: str) -> None:
        super().__init__(classes="pane side")
        self.border_title = title
        self.names: list[str] = []
        self._whole: list[str] = []
        self._cut: list[str] = []

    @property
    def current(self) -> str | None:
        return None if self.highlighted is None else self.names[self.highlighted]

    def select(self, name: str) -> None:
        if name in self.names:
            self.highlighted = self.names.index(name)

    def fill(self, lines: Mapping[str, str], select: str | None = None) -> None:
        wanted, position = select or self.current or "", self.highlighted or 0
        self.names, self._whole = list(lines), list(lines.values())
        self._cut = self._cut_lines()
        with self.prevent(OptionList.OptionHighlighted):
            self.set_options(map(one_line, self._cut))
            if lines:
                self.highlighted = (
                    self.names.index(wanted) if wanted in lines else min(position, len(lines) - 1)
                )

    def _cut_lines(self) -> list[str]:
        if not (size := self.content_size).width:
            return self._whole
        has_scroll_bar, labels = len(self._whole) > size.height, Labels(self._whole)
        return [labels.cut(line, size.width - has_scroll_bar) for line in self._whole]

    def on_resize(self) -> None:
        before, self._cut = self._cut, self._cut_lines()
        for index, (old, new) in enumerate(zip(before, self._cut, strict=True)):
            if old != new:
                self.replace_option_prompt_at_index(index, one_line(new))
