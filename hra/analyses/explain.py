"""The most probable explanation: the likeliest states of all nodes together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hra.analyses.protocol import QueryAnalysis, Row
from hra.analyses.results import Result, assumed, attributes, from_log
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import given, probability
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.joint import most_probable


@dataclass(frozen=True, eq=False)
class Explanation(Result):
    """The likeliest state of every node together, and their probability given the evidence.

    >>> explanation = spar_h.explain({"action": "fails"})
    >>> explanation.frame().columns.tolist()
    ['node', 'state']
    """

    states: dict[str, str]
    log_probability: float

    @property
    def probability(self) -> float | None:
        return from_log(self.log_probability)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | attributes(self, "states", "probability", "log_probability")


def explain(
    network: StatedNetwork,
    evidence: Evidence | None = None,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """The most probable explanation: the likeliest states of all nodes together."""
    with network.in_full().query(evidence, slices, progress) as query:
        likeliest, logarithm = most_probable(query.engine, query.observed, query.slices, progress)
    states = {str(node): query.names.states(node)[i] for node, i in likeliest.items()}
    return Explanation(*query.asked, states, logarithm)


class ExplainAnalysis(QueryAnalysis):
    name = "explain"
    title = "Most probable explanation"
    query = explain
    example = "model.xdsl -e sa@2=lost"

    def blocks(self, result: Explanation, top: int | None = None) -> Iterator[Block]:
        yield from assumed(result.policy)
        chance = result.probability
        size = probability(chance) if chance else f"exp({result.log_probability:.6g})"
        yield Paragraph(
            f"Given {given(result.findings)}, these states together are the likeliest, "
            f"with a probability of {size}. A node's likeliest state alone may differ."
        )
        stated = {finding.node for finding in result.findings if finding.state}
        rows = [
            (node, state, "given" if node in stated else "")
            for node, state in result.states.items()
        ]
        yield Table("The most probable explanation", ("Node", "State", ""), rows, labels=3)

    def rows(self, result: Explanation) -> Iterator[Row]:
        return ({"node": node, "state": state} for node, state in result.states.items())
