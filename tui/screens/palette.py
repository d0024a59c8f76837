"""The palette: every action of every tab, and any report, node, judgment or event."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from tui.screens.picker import Picker
from tui.screens.step_tab import StepTab

if TYPE_CHECKING:
    from tui.screens.workspace import Workspace

_MOST_REPORTS = 30
Entries = Iterator[tuple[str, Callable[[], object]]]


def open_palette(workspace: "Workspace") -> None:
    entries = dict(_actions(workspace)) | dict(_things(workspace))

    def search(text: str) -> list[str]:
        found = dict(_reports(workspace, text))
        entries.update(found)
        return list(found)

    title = "Do anything, or find a report, node or event"
    workspace.app.push_screen(
        Picker(title, list(entries), lambda chosen: entries[chosen](), search=search)
    )


def _on(
    workspace: "Workspace", step: str, then: Callable[[StepTab], object]
) -> Callable[[], object]:
    return partial(workspace.call_later, workspace.go_to, step, then)


def _actions(workspace: "Workspace") -> Entries:
    for tab in sorted(workspace.tabs, key=lambda each: each is not workspace.tab):
        for label in tab.actions():
            yield f"{tab.STEP}: {label}", _on(workspace, tab.STEP, lambda own, n=label: own.do(n))  # type: ignore[misc]
    for binding in workspace.BINDINGS:
        if binding.description:
            shown = workspace.app.get_key_display(binding)
            yield (
                f"{binding.tooltip or binding.description} ({shown})",
                partial(workspace.call_later, workspace.run_action, binding.action),
            )
    for label, action in (
        ("Switch between light and dark", "light_or_dark"),
        ("Open another study", "leave_study"),
    ):
        yield label, partial(workspace.app.call_later, workspace.app.run_action, action)


def _shows(
    workspace: "Workspace", step: str, name: str, network: str | None = None
) -> Callable[[], object]:
    def go() -> None:
        workspace.network = network or workspace.network
        _on(workspace, step, lambda tab: tab.select(name))()

    return go


def _things(workspace: "Workspace") -> Entries:
    study = workspace.study
    for network in (names := study.networks.names()):
        where = f" in {network}" * (len(names) > 1)
        for name, node in study.networks.spec(network).nodes.items():
            label = f" ({node.label})" * bool(node.label)
            yield f"Node {name}{label}{where}", _shows(workspace, "Model", name, network)
    for name in study.judgments.names():
        yield f"Judgment {name}", _shows(workspace, "Judgments", name)
    for event in study.failures.events():
        yield f"Event {event.id} {event.description}", _shows(workspace, "Failures", event.id)


def _reports(workspace: "Workspace", text: str) -> Entries:
    reports = workspace.study.reports
    if len(text) > 2:
        for id_ in list(
            dict.fromkeys([*reports.named(text), *reports.search(text)[:_MOST_REPORTS]])
        ):
            yield f"Report {id_} {reports.get(id_).heading}", _shows(workspace, "Reports", id_)
