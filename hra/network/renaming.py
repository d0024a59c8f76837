"""A renamed node or state of a study's network, as the documents that name it take it up."""

from dataclasses import dataclass
from typing import Any

from hra.analyses.requests import Request, Stated
from hra.model.findings import Finding
from hra.model.renaming import Renaming
from hra.model.spec import Value
from hra.network.standard_analysis import Question

Arcs = dict[str, list[str]]


@dataclass(frozen=True)
class NodeRenaming:
    """`arcs` are those into each node of the network before it."""

    network: str
    renaming: Renaming
    arcs: Arcs


def _finding(finding: Finding, renaming: Renaming) -> Finding:
    node, likelihood = finding.node, finding.likelihood
    if likelihood:
        likelihood = {renaming.state(node, state): value for state, value in likelihood.items()}
    state = finding.state and renaming.state(node, finding.state)
    renamed = {"node": renaming.name(node), "state": state, "likelihood": likelihood}
    return finding.model_copy(update=renamed)


def renamed_evidence(evidence: Stated, renaming: Renaming) -> Stated:
    """What no longer fits stays as text, which is then refused by name."""
    return {
        renaming.name(node): renaming.value(node, value) or _misfit(value)
        for node, value in evidence.items()
    }


def _misfit(value: Value) -> str:
    return value if isinstance(value, str) else f"was {' '.join(f'{odds:g}' for odds in value)}"


def _input(name: str, renaming: Renaming, arcs: Arcs) -> str:
    """Such as sa.weight.training, or stress.p.poor.given.good."""
    owner, *rest = name.split(".")
    node, colon, which = owner.partition(":")
    moved = renaming.name(node)
    if rest[:1] == ["p"] and node in arcs:
        owners = ["", node, "", *arcs[node]]
        rest = [renaming.state(*pair) for pair in zip(owners, rest, strict=False)]
    else:
        rest[1:] = map(renaming.name, rest[1:])
    return ".".join([moved + colon + which, *rest])


def _nodes(value: Any, renaming: Renaming) -> Any:
    """NODE or NODE=STATE, or a list of those."""
    if isinstance(value, list | tuple):
        return type(value)(_nodes(item, renaming) for item in value)
    return renaming.target(value) if isinstance(value, str) else value


def renamed_request(request: Request, renaming: Renaming, arcs: Arcs) -> Request:
    naming_nodes = request.settings.keys() & {"target", "nodes", "before", *request.node_parameters}
    changes = {name: _nodes(request.settings[name], renaming) for name in naming_nodes}
    if request.evidence:
        changes["evidence"] = renamed_evidence(request.evidence, renaming)
    if scenarios := request.scenarios:
        changes["scenarios"] = {
            name: stated if isinstance(stated, str) else renamed_evidence(stated, renaming)
            for name, stated in scenarios.items()
        }
    if request.vary:
        changes["vary"] = {_input(n, renaming, arcs): span for n, span in request.vary.items()}
    return request.model_copy(update=changes)


def renamed_question(question: Question, renaming: Renaming, arcs: Arcs) -> Question:
    renamed = {
        "findings": tuple(_finding(finding, renaming) for finding in question.findings),
        "target": question.target and renaming.target(question.target),
        "extras": tuple(renamed_request(request, renaming, arcs) for request in question.extras),
    }
    return question.model_copy(update=renamed)
