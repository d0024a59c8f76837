"""The keys of a screen's main jobs. They take a second line rather than fall off the first."""

from rich.style import Style
from rich.text import Text
from textual.binding import ActiveBinding
from textual.widgets import Static

from tui.plots import packed

_LAST = ("more", "palette", "help")


def _place(active: ActiveBinding) -> tuple[bool, int]:
    """A widget's own keys come in the order of their declaration, before those that it inherits."""
    classes = type(active.node).__mro__
    declared = [getattr(b, "action", "") for cls in classes for b in vars(cls).get("BINDINGS", ())]
    action = active.binding.action
    return action in _LAST, _LAST.index(action) if action in _LAST else [*declared, action].index(
        action
    )


class KeyLine(Static):
    COMPONENT_CLASSES = {"key-line--key"}
    DEFAULT_CSS = """
    KeyLine {
        height: auto; background: $footer-background; link-style: none; link-color: $foreground;
    }
    KeyLine > .key-line--key { color: $footer-key-foreground; text-style: bold; }
    """
    _lines: list[Text] | None = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        style = self.get_component_rich_style("key-line--key", partial=True)
        keys: dict[str, Text] = {}
        shown = (active for active in self.screen.active_bindings.values() if active.binding.show)
        for _, binding, *_ in sorted(shown, key=_place):
            if binding.action not in keys:
                click = Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"})
                key = self.app.get_key_display(binding), style
                keys[binding.action] = Text.assemble(key, " ", (binding.description, click))
        lines = packed(list(keys.values()), self.app.size.width)
        if lines != self._lines:
            self._lines = lines
            self.update(Text("\n", no_wrap=True).join(lines))
