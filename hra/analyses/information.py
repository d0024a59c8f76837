"""What learning each node before a decision would add to the expected utility."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from hra.analyses.decide import LOCAL_OPTIMUM, MOST_RULES, DecisionParameters, decision_query
from hra.analyses.protocol import NodeName, QueryAnalysis, Row, SomeNodes
from hra.analyses.results import Result
from hra.base.parameters import Ask
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, given
from hra.model.findings import Evidence, Targets
from hra.model.network import StatedNetwork
from hra.model.query import bound_text
from networks.decisions.information import Information, values_of_information
from networks.engine.execute import Progress


@dataclass(frozen=True, eq=False)
class InformationValues(Result):
    """`values["test"]` is that node's value. Iterating gives all, the largest first.

    >>> values = relief.value_of_information(slices=2)
    >>> worth = values.frame()
    """

    limited_memory: bool
    nodes: tuple[Information, ...]

    def __iter__(self) -> Iterator[Information]:
        return iter(self.nodes)

    def __getitem__(self, node: str) -> float:
        return {known.node: known.value for known in self.nodes}[node]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"information": [vars(known) for known in self.nodes]}


def value_of_information(
    network: StatedNetwork,
    nodes: Targets = None,
    evidence: Evidence | None = None,
    before: str | None = None,
    slices: int | None = None,
    limited_memory: bool = False,
    progress: Progress | None = None,
) -> InformationValues:
    """What learning each node adds, `before` a decision or else as early as it can be known."""
    query = decision_query(network, evidence, slices, limited_memory, progress)
    values = values_of_information(
        query.engine,
        query.observed,
        query.slices,
        limited_memory,
        None if nodes is None else query.names.targets(nodes),
        query.names.instance(before) if before else None,
        progress,
    )
    return InformationValues(*query.asked, limited_memory, values)


class InformationAnalysis(QueryAnalysis):
    name = "information"
    title = "Value of information"
    query = value_of_information
    example = "diagram.xdsl --value-of weather"
    top = MOST_RULES

    class Parameters(DecisionParameters):
        nodes: Annotated[
            SomeNodes,
            Ask("Nodes", "Its value of information.", flag="--value-of", metavar="NODE"),
            Ask(empty="every node that can be known in time"),
        ] = None
        before: Annotated[
            NodeName | None,
            Ask(
                "Known before", "When the information comes.", metavar="DECISION", empty="earliest"
            ),
        ] = None

    def blocks(self, result: InformationValues, top: int | None = None) -> Iterator[Block]:
        if not result.nodes:
            yield Paragraph("No chance node can be known before a decision.")
            return
        shown = result.nodes[: top or MOST_RULES]
        yield Table(
            "Value of perfect information, "
            f"given {given(result.findings)} ({len(shown)} of {len(result.nodes):,})",
            ("Knowing", "Before", "Adds", "Expected utility"),
            [
                (known.node, known.before, amount(known.value), amount(known.expected_utility))
                for known in shown
            ],
            labels=2,
        )
        if bound := max(known.bound for known in shown):
            yield Note(
                "The policies are too long to be solved exactly. "
                f"Each figure is right to within {bound_text(bound)}."
            )
        if result.limited_memory:
            yield Note(LOCAL_OPTIMUM)

    def rows(self, result: InformationValues) -> Iterator[Row]:
        return map(vars, result.nodes)
