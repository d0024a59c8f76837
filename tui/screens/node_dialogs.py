"""The dialogs that add a node and change one."""

from collections.abc import Callable
from functools import partial

import hra
from hra.base import Parameters
from hra.model import USUAL_STATES
from tui.screens.fields import Values, fields_of
from tui.screens.step_tab import StepTab


def ask_new_node(tab: StepTab, network: "hra.Network | None", then: Callable[[str], None]) -> None:
    base, study = network or hra.Network({"nodes": {}}), tab.study
    parameters = Parameters(base.add_node)

    def submit(typed: Values) -> str:
        values = typed.read(parameters)
        if values["kind"] in ("utility", "sum") and values.get("states") == list(USUAL_STATES):
            del values["states"]
        edited = parameters.call(values)
        if network:
            study.networks.save(edited)
        else:
            with study.action(f"Start the network {study.path.stem}: {edited.edits[0]}"):
                study.networks.add(edited, study.path.stem)
        return typed["name"]

    fields = fields_of(parameters, {"states": USUAL_STATES}, {"parents": base.nodes})
    # The label is the least needed, and so comes last.
    tab.ask("Add a node", sorted(fields, key=lambda field: field.key == "label"), submit, then)


def ask_node_changes(
    tab: StepTab, network: "hra.Network", name: str, then: Callable[[str], None]
) -> None:
    """One form for four edits, of which those are made whose fields were changed."""
    node = network.nodes[name]
    edits: list[Callable[..., hra.Network]]
    edits = [hra.Network.set_timing, hra.Network.annotate, hra.Network.rename_node]
    if node.states:
        edits.insert(0, hra.Network.set_states)
    present = {**dict(node), "timing": node.timing, "new": name}
    fields = {edit: fields_of(Parameters(partial(edit, network, name)), present) for edit in edits}

    def submit(typed: Values) -> tuple[str, "hra.Network"]:
        edited = network
        for edit in edits:
            if any(typed[field.key] != field.value for field in fields[edit]):
                parameters = Parameters(partial(edit, edited, name))
                # A label or a comment that is left empty is taken away.
                edited = parameters.call({"label": "", "comment": ""} | typed.read(parameters))
        if edited.edits:
            tab.study.networks.save(edited)
        return typed["new"], edited

    def finished(result: tuple[str, "hra.Network"]) -> None:
        then(result[0])
        tab.tell(*result[1].consequences(network))

    # The name is shown first, and changed last.
    shown = [field for edit in (edits[-1], *edits[:-1]) for field in fields[edit]]
    tab.ask(f"Change {name}", shown, submit, finished)
