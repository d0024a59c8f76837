"""The dialogs that add a node and change one."""

from collections.abc import Callable
from typing import cast, get_args

import hra
from hra.base import split_names, split_pairs
from tui.cli.options import Kind, Timing
from tui.screens.form import Field, Values
from tui.screens.step_tab import StepTab

_USUAL_STATES = "poor, nominal, good"
_TIMING = "A dynamic node repeats in every slice; a terminal one follows the last."
_LABEL = "What questions call it. Optional."


def ask_new_node(tab: StepTab, network: "hra.Network | None", then: Callable[[str], None]) -> None:
    base = network or hra.Network({"nodes": {}})
    states = "From worst to best, or a decision's options. A utility has none."
    parents = "With commas between. fatigue@-1 is fatigue in the slice before."
    fields = [
        Field("name", "Name", hint="As findings will name it, such as fatigue."),
        Field("states", "States", _USUAL_STATES, states),
        Field("timing", "Timing", "", _TIMING, "choice", get_args(Timing)),
        Field("kind", "Kind", "", "A sum weighs other utilities.", "choice", get_args(Kind)),
        Field("parents", "Parents", "", parents, options=list(base.nodes)),
        Field("label", "Label", hint=_LABEL),
    ]

    def submit(values: Values) -> str:
        timing, kind = cast(Timing, values["timing"]), cast(Kind, values["kind"])
        untouched = kind in ("utility", "sum") and values["states"] == _USUAL_STATES
        listed = [] if untouched else split_names(values["states"])
        edited = base.add_node(
            values["name"], listed, timing, values["label"], kind, split_names(values["parents"])
        )
        if network:
            tab.study.networks.save(edited)
        else:
            with tab.study.action(f"Start the network {tab.study.path.stem}: {edited.edits[0]}"):
                tab.study.networks.add(edited, tab.study.path.stem)
        return values["name"]

    tab.ask("Add a node", fields, submit, then)


def ask_node_changes(
    tab: StepTab, network: "hra.Network", name: str, then: Callable[[str], None]
) -> None:
    node, states = network.nodes[name], ", ".join(network.nodes[name].states)
    renamed = "As low=poor. Needed only if you rename and reorder, add or remove states at once."
    stated = [
        Field("states", "States", states, "Rename, reorder, add or remove them."),
        Field("renamed", "Old=new state", hint=renamed),
    ]
    fields = [
        Field("name", "Name", name, "Its weights, judgments, cases and evidence follow."),
        *(stated if states else ()),
        Field("timing", "Timing", node.timing, _TIMING, "choice", get_args(Timing)),
        Field("label", "Label", node.label, _LABEL),
        Field("comment", "Comment", node.comment, kind="lines"),
    ]

    def submit(values: Values) -> tuple[str, "hra.Network"]:
        edited = network
        if values.get("states", "") != states or values.get("renamed"):
            pairs = split_pairs(values["renamed"], "low=poor") or None
            edited = edited.set_states(name, split_names(values["states"]), pairs)
        if values["timing"] != node.timing:
            edited = edited.set_timing(name, cast(Timing, values["timing"]))
        if (values["label"], values["comment"]) != (node.label, node.comment):
            edited = edited.annotate(name, values["label"], values["comment"])
        if values["name"] != name:
            edited = edited.rename_node(name, values["name"])
        if edited.edits:
            tab.study.networks.save(edited)
        return values["name"], edited

    def finished(result: tuple[str, "hra.Network"]) -> None:
        then(result[0])
        tab.tell(*result[1].consequences(network))

    tab.ask(f"Change {name}", fields, submit, finished)
