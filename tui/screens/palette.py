"""The palette: every action of every tab, and any report, node, judgment or event."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.screen import Screen

from tui.screens.picker import Picker
from tui.screens.step_tab import StepTab

_MOST_REPORTS = 30
_OF_THE_APP = {
    "Switch between light and dark": "light_or_dark",
    "Open another study": "leave_study",
}
Entries = Iterator[tuple[str, Callable[[], object]]]


class Palette:
    """The first of the `tabs` is the one in view. `bindings` are the screen's."""

    def __init__(
        self, screen: Screen[Any], tabs: Sequence[StepTab], bindings: Sequence[Binding]
    ) -> None:
        self._screen, self._study, self._workspace = screen, tabs[0].study, tabs[0].workspace
        self._entries = dict(self._actions(tabs, bindings)) | dict(self._things())

    def open(self) -> None:
        title, entries = "Do anything, or find a report, node or event", self._entries
        picker = Picker(title, list(entries), lambda line: entries[line](), search=self._search)
        self._screen.app.push_screen(picker)

    def _actions(self, tabs: Sequence[StepTab], bindings: Sequence[Binding]) -> Entries:
        screen, app = self._screen, self._screen.app
        for tab in tabs:
            for label in tab.actions():
                do = partial(StepTab.do, label=label)
                yield f"{tab.STEP}: {label}", partial(self._go_to, tab.STEP, do)
        for binding in bindings:
            if binding.description:
                label = f"{binding.tooltip or binding.description} ({app.get_key_display(binding)})"
                yield label, partial(screen.call_later, screen.run_action, binding.action)
        for label, action in _OF_THE_APP.items():
            yield label, partial(app.call_later, app.run_action, action)

    def _things(self) -> Entries:
        study = self._study
        networks = study.networks.names()
        for network in networks:
            where = f" in {network}" if len(networks) > 1 else ""
            for name, node in study.networks.spec(network).nodes.items():
                label = f"{name} ({node.label})" if node.label else name
                yield f"Node {label}{where}", partial(self._show, "Model", name, network)
        for name in study.judgments.names():
            yield f"Judgment {name}", partial(self._show, "Judgments", name)
        for event in study.failures.events():
            yield f"Event {event.id} {event.description}", partial(self._show, "Failures", event.id)

    def _search(self, text: str) -> list[str]:
        if len(text) <= 2:
            return []
        reports = self._study.reports
        ids = [*reports.named(text), *reports.search(text)[:_MOST_REPORTS]]
        entries = {
            f"Report {id_} {reports.get(id_).heading}": partial(self._show, "Reports", id_)
            for id_ in ids
        }
        self._entries.update(entries)
        return list(entries)

    def _show(self, step: str, name: str, network: str | None = None) -> None:
        self._workspace.network = network or self._workspace.network
        self._go_to(step, lambda tab: tab.select(name))

    def _go_to(self, step: str, then: Callable[[StepTab], object]) -> None:
        self._screen.call_later(self._workspace.go_to, step, then)
