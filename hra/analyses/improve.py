"""What to fix first: the factors, by the failure probability that they remove."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from hra.analyses.protocol import AnalysisParameters, NodeName, QueryAnalysis, Row, Target
from hra.analyses.results import MOST_RANKED, Result, assumed
from hra.base.parameters import Ask
from hra.blocks.document import Block, Paragraph, Spans, Table
from hra.blocks.wording import formatted, given, probability
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.improvement import Improvement, rank_improvements


@dataclass(frozen=True, eq=False)
class Improvements(Result):
    """`factors` go by the probability that each removes at its best."""

    target: str
    factors: tuple[Improvement, ...]

    def __getitem__(self, node: str) -> Improvement:
        return {factor.node: factor for factor in self.factors}[node]

    def to_dict(self) -> dict[str, Any]:
        factors = [vars(factor) | {"removed": factor.removed} for factor in self.factors]
        return super().to_dict() | {"target": self.target, "factors": factors}


def improvements(
    network: StatedNetwork,
    target: str,
    evidence: Evidence | None = None,
    factors: Iterable[str] | None = None,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Improvements:
    """What to fix first: each cause of the failure `target`, by the probability it removes."""
    with network.query(evidence, slices, progress) as query:
        instance, state, target = query.names.target(target)
        nodes = list(dict.fromkeys(factor.node for factor in query.names.targets(factors or ())))
        ranked = rank_improvements(
            query.engine, query.observed, instance, state, query.slices, nodes, progress
        )
    return Improvements(*query.asked, target, ranked)


class ImproveAnalysis(QueryAnalysis):
    name = "improve"
    title = "Ranking of what to fix first"
    query = improvements
    nodes_as = "factors"
    example = "plant.hra --target sa@9=lost"
    top = 15

    class Parameters(AnalysisParameters):
        nodes: Annotated[
            tuple[NodeName, ...],
            Ask("Factors", "Only this one.", flag="--factor", metavar="NODE", empty="every cause"),
        ] = ()
        target: Target = ""

    def blocks(self, result: Improvements, top: int | None = None) -> Iterator[Block]:
        if not (factors := result.factors[: top or MOST_RANKED]):
            yield Paragraph(f"{result.target} has no cause to improve.")
            return
        title = f"P({result.target}) that each factor removes at its best"
        yield Paragraph(
            f"{result.target} counts as the failure, so the best state makes it least likely."
        )
        yield from assumed(result.policy)
        yield Paragraph(
            "A factor is made one state better, or held at its best; a dynamic one in every slice. "
            "The effects of several improvements do not add up, and their cost is not counted.",
            method=True,
        )
        if result.findings:
            yield Paragraph(
                f"Given {given(result.findings)}. What follows from a factor happens afresh, "
                "with what the findings tell of the rest, "
                "so each factor has its own unchanged value."
            )
        bars = [(factor.node, 0, max(factor.removed, 0)) for factor in factors]
        yield Spans(title, "Probability removed", bars, plain=True)
        yield Table(
            f"{title} ({len(factors)} of {len(result.factors):,})",
            ("Factor", "Best", "Unchanged", "One better", "At best", "Removed", "Share"),
            [
                (
                    f.node,
                    f.best_state,
                    *map(probability, (f.unchanged, f.one_better, f.at_best)),
                    formatted(f.removed, ".4g") if abs(f.removed) > 1e-12 * f.unchanged else "0",
                    formatted(f.removed / (f.unchanged or 1), "z.0%"),
                )
                for f in factors
            ],
            labels=2,
        )

    def rows(self, result: Improvements) -> Iterator[Row]:
        yield from result.to_dict()["factors"]
