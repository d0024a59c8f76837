"""The palette: every action of every tab, and any report, node, judgment, event or result."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.screen import Screen

from tui.screens.picker import Picker
from tui.screens.step_tab import Actions, StepTab, action_of

_MOST_REPORTS = 30
_OF_THE_APP = {
    "Switch between light and dark": "light_or_dark",
    "Open another study": "leave_study",
}


def palette(screen: Screen[Any], tabs: Sequence[StepTab], bindings: Sequence[Binding]) -> Picker:
    """The first of the `tabs` is the one in view. `bindings` are the screen's."""
    app, study, workspace = screen.app, tabs[0].study, tabs[0].workspace
    entries: Actions = {}

    def go_to(step: str, then: Callable[[StepTab], object]) -> None:
        screen.call_later(workspace.go_to, step, then)

    def show(step: str, name: str, network: str | None = None) -> None:
        workspace.network = network or workspace.network
        go_to(step, lambda tab: tab.select(name))

    def search(text: str) -> list[str]:
        if len(text) <= 2:
            return []
        ids = [*study.reports.named(text), *study.reports.search(text)[:_MOST_REPORTS]]
        lines = {f"Report {id_} {study.reports.get(id_).heading}": id_ for id_ in ids}
        entries.update({line: partial(show, "Reports", id_) for line, id_ in lines.items()})
        return list(lines)

    def contents() -> list[str]:
        found: Actions = {}
        networks = study.networks.names()
        for network in networks:
            where = f" in {network}" if len(networks) > 1 else ""
            for name, node in study.networks.spec(network).nodes.items():
                label = f"{name} ({node.label})" if node.label else name
                found[f"Node {label}{where}"] = partial(show, "Model", name, network)
        for name in study.judgments.names():
            found[f"Judgment {name}"] = partial(show, "Judgments", name)
        for event in study.failures.events():
            found[f"Event {event.id} {event.description}"] = partial(show, "Failures", event.id)
        for name in study.experiments.names():
            found[f"Result {name}"] = partial(show, "Lab", name)
        entries.update(found)
        return list(found)

    for tab in tabs:
        for label in tab.actions():
            do = partial(StepTab.do, label=label)
            entries[f"{tab.STEP}: {label}"] = partial(go_to, tab.STEP, do)
    for binding in bindings:
        if binding.description:
            entries |= action_of(screen, binding)
    for label, action in _OF_THE_APP.items():
        entries[label] = partial(app.call_later, app.run_action, action)
    title = "Do anything, or find a report, node or event"
    return Picker(title, list(entries), lambda line: entries[line](), search=search, later=contents)
