"""What a what-if adds to the events of a target: findings, interventions and worksheets' levels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hra.analyses.requests import Stated
from hra.base.errors import HraError
from hra.base.names import choices
from hra.failures.events import FailureEvent
from hra.failures.kinds import EVERY
from hra.failures.variations import variable_in
from hra.model.findings import Finding, Forced
from hra.model.network import StatedNetwork
from hra.targets.inputs import Networks

# A likelihood keeps its labels until its node, and so the order of its states, is known.
Changes = dict[str, object]


@dataclass(frozen=True)
class WhatIf:
    """`observed` and `forced` go by network, and `levels` by event. A dynamic node that is forced
    without a slice is so in every slice. `findings` are all of them, as a result names them."""

    scenario: str = ""
    observed: dict[str, Stated] = field(default_factory=dict)
    forced: dict[str, dict[str, str]] = field(default_factory=dict)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    @property
    def stated(self) -> Stated:
        return {finding.node: finding.exact for finding in self.findings}

    @property
    def texts(self) -> tuple[str, ...]:
        under = [f"the scenario {self.scenario}"] if self.scenario else []
        return (*under, *map(str, self.findings))


def stated_changes(changes: Any) -> Changes:
    """From any form that evidence takes."""
    stated: Changes = {}
    for name, value in _pairs(changes):
        if isinstance(value, Forced):
            value = f"do({value.state})"
        elif hasattr(value, "items"):
            value = dict(value.items())
        elif not isinstance(value, str):
            value = tuple(map(float, value))
        if stated.setdefault(name, value) != value:
            raise HraError(f"{name} is set twice. Keep one.")
    return stated


def _pairs(changes: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(changes, Mapping):
        yield from changes.items()
        return
    for change in [changes] if isinstance(changes, str) else changes or ():
        if isinstance(change, Finding):
            yield change.node, change.likelihood or change.exact
            continue
        text = _inside_do(change)
        name, _, value = map(str.strip, text.partition("="))
        if not value:
            raise HraError(f"{text} names no state. Write NODE=STATE, as in training=good.")
        yield name, value if text == change.strip() else Forced(value)


def _inside_do(text: str) -> str:
    text = text.strip()
    return text[3:-1] if text.startswith("do(") and text.endswith(")") else text


def read_what_if(
    stated: Changes, scenario: str, networks: Networks, events: Sequence[FailureEvent]
) -> WhatIf:
    """A node's name alone stands for it in every network that has it."""
    what_if = WhatIf(scenario)
    if scenario and not any(scenario in network.spec.cases for network in networks.values()):
        saved = [name for network in networks.values() for name in network.spec.cases]
        known = choices(scenario, saved) if saved else "Save one first."
        raise HraError(f"No network of this target has the scenario {scenario}. {known}")
    for name, value in stated.items():
        places = [(net, node) for net, node in networks.meant(name) if _has(networks[net], node)]
        for network, node in places:
            finding = _finding(networks[network], node, value)
            if finding.forced:
                what_if.forced.setdefault(network, {})[finding.node] = str(finding.state)
            else:
                what_if.observed.setdefault(network, {})[finding.node] = finding.exact
            named = {"node": networks.named(network, finding.node)}
            what_if.findings.append(finding.model_copy(update=named))
        if not places:
            event, factor = _worksheet_factor(name, networks, events)
            level = what_if.levels.setdefault(event, {})[factor] = _inside_do(str(value))
            what_if.findings.append(Finding(node=name, state=level, forced=True))
    return what_if


def _has(network: StatedNetwork, name: str) -> bool:
    return name in network.nodes or name.rpartition("@")[0] in network.nodes


def _finding(network: StatedNetwork, name: str, value: object) -> Finding:
    names = network.names()
    first = str(names.instances(name)[0])
    (finding,) = names.findings(f"{first}={value}" if isinstance(value, str) else {first: value})
    if finding.forced and name in network.nodes:
        return finding.model_copy(update={"node": name})
    names.instance(name)
    return finding


def _worksheet_factor(
    name: str, networks: Networks, events: Sequence[FailureEvent]
) -> tuple[str, str]:
    ids = [event.id for event in events]
    event, _, factor = name.rpartition(".")
    if event == EVERY and EVERY in ids:
        raise HraError(f"{EVERY} stands for every event, and is an id too. Rename that event.")
    if event not in (EVERY, *ids):
        nodes = [node for network in networks.values() for node in network.nodes]
        hint = choices(name, nodes) if nodes else "No network gives this target."
        raise HraError(
            f"There is no node {name}. {hint} "
            "A worksheet's factor is EVENT.FACTOR, as in all.experience=high."
        )
    known = variable_in(events)
    if factor not in known:
        raise HraError(f"No worksheet has a factor {factor}. {choices(factor, known)}")
    return event, factor
