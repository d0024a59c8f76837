"""Asks whether a factor has one level, follows a node, or is a distribution over its levels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import hra
from hra.base import split_pairs
from tui.screens.fields import Field, Values
from tui.screens.grounds import grounded
from tui.screens.step_tab import Actions, StepTab
from tui.screens.worksheet_fields import UNSET

Result = TypeVar("Result")
_EXAMPLE = "0.2=0.7; 0.8=0.3"


class Varying(NamedTuple):
    """As a `hra.Factor` has them. Without `levels` it has one level."""

    node: str
    levels: Mapping[str, str]
    reason: str


def ask_varying(
    tab: StepTab,
    id_: str,
    factor: str,
    offers: Mapping[str, str],
    present: Varying,
    submit: Callable[[Varying], Result],
    then: Callable[[Result], object],
    preview: Callable[[Varying], str],
    store: Callable[[Result], object] = bool,
) -> None:
    """`offers` are its levels, with their meanings. Without any, a level is a number.

    Where `submit` only drafts the change, it is tried out with `store`.
    """

    def ask(
        title: str, fields: list[Field], read: Callable[[Values], tuple[str, dict[str, str]]]
    ) -> None:
        def stated(values: Values) -> Varying:
            return Varying(*read(values), values["reason"])

        reason = Field("reason", "Reason", present.reason, "What shows that it is so.")
        tab.ask(
            f"{factor} {title}",
            grounded([*fields, reason]),
            lambda values: submit(stated(values)),
            then,
            slow=True,
            preview=lambda values: preview(stated(values)),
            live=lambda values: store(submit(stated(values))),
        )

    def follow(network: "hra.Network", name: str) -> None:
        node, (old, _, slice_) = network.spec.nodes[name], present.node.partition("@")
        known, fields = present.levels if old == name else {}, []
        if node.dynamic:
            hint = f"When the action is due, from 0 to {(network.spec.slices or 1) - 1}."
            fields.append(Field("slice", "Slice", slice_ if old == name else "", hint))
        for state in node.states:
            field = Field(
                f"if {state}",
                f"If {state}",
                known.get(state, ""),
                f"Its level if {name} is {state}.",
            )
            options = list(dict.fromkeys([UNSET, *offers, field.value or UNSET]))
            fields.append(replace(field, kind="choice", options=options) if offers else field)

        def read(values: Values) -> tuple[str, dict[str, str]]:
            for field in fields:
                if values[field.key] in ("", UNSET):
                    raise hra.HraError(f"{field.label} is missing. Fill it in.")
            instance = f"{name}@{values['slice']}" if node.dynamic else name
            return instance, {state: values[f"if {state}"] for state in node.states}

        ask(f"follows {name}", fields, read)

    def spread() -> None:
        known = {} if present.node else present.levels
        fields = [
            Field(f"p {level}", level, known.get(level, ""), f"Its probability. {meaning}")
            for level, meaning in (dict.fromkeys(known, "") | dict(offers)).items()
        ]
        if not offers:
            text = "; ".join(f"{level}={chance}" for level, chance in known.items())
            fields = [Field("levels", "Levels", text, f"Each with its probability, as {_EXAMPLE}.")]

        def read(values: Values) -> tuple[str, dict[str, str]]:
            chances = {f.label: values[f.key] for f in fields if values[f.key]}
            if not chances:
                raise hra.HraError("Give its levels their probabilities.")
            return "", chances if offers else split_pairs(values["levels"], _EXAMPLE)

        ask("is a distribution", fields, read)

    actions: Actions = {"It is a distribution over its levels": spread}
    use, networks = tab.study.failures.event(id_).network, tab.study.networks
    if use or len(networks.names()) == 1:
        network = networks.get(use.network if use else None)
        chance = (name for name, node in network.spec.nodes.items() if node.kind == "chance")
        actions |= {f"It follows {name}": partial(follow, network, name) for name in chance}
    else:
        need = (
            "Choose the event's network first, in its menu."
            if networks.names()
            else "Add a network on tab 4."
        )
        actions["It follows a node"] = partial(tab.tell, need)
    if present.levels:
        one = partial(submit, Varying("", {}, present.reason))
        actions["It has one level"] = lambda: then(one())
    tab.menu(factor, actions)
