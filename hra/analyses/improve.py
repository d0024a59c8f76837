"""What to fix first: the factors, by the failure probability that they remove."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from hra.analyses.protocol import (
    AnalysisParameters,
    AnyTarget,
    NodeName,
    QueryAnalysis,
    Row,
)
from hra.analyses.results import MOST_RANKED, Result, assumed, on_footing, quantity
from hra.analyses.signed import AFRESH, differs
from hra.analyses.variation.signed import SignedNumber
from hra.base.parameters import Ask
from hra.base.results import Plotted
from hra.blocks.document import Block, Note, Paragraph, Spans, Table
from hra.blocks.wording import formatted
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.improvement import Improvement, rank_improvements


@dataclass(frozen=True, eq=False)
class Improvements(Result, Plotted):
    """`factors` go by the probability that each removes at its best.

    >>> improvements = network.improvements("sa@0=lost", slices=1)
    >>> first = improvements.frame().iloc[0][["node", "removed"]]
    """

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
    factors: str | Iterable[str] | None = None,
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


def signed_improvements(
    number: SignedNumber,
    factors: str | Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Improvements:
    """What to fix first: each node and each factor of a worksheet, by what it removes."""
    levers = number.levers([factors] if isinstance(factors, str) else list(factors or ()), progress)
    ranked = sorted((lever.improvement for lever in levers), key=lambda factor: -factor.removed)
    return Improvements(*number.asked, number.text, tuple(ranked), footing=number.footing)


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
        target: AnyTarget = ""

    def run_signed(
        self, number: SignedNumber, parameters: Parameters, progress: Progress | None
    ) -> Improvements:
        return signed_improvements(number, parameters.nodes, progress)

    def blocks(self, result: Improvements, top: int | None = None) -> Iterator[Block]:
        return on_footing(result.footing, self._blocks(result, top))

    def _blocks(self, result: Improvements, top: int | None) -> Iterator[Block]:
        (label, text), footing = quantity(result.target, result.footing), result.footing
        if not (factors := result.factors[: top or MOST_RANKED]):
            yield Paragraph(f"{label if footing else result.target} has no cause to improve.")
            return
        title = f"{label} that each factor removes at its best"
        if footing:
            title = f"{label}: what each factor removes at its best"
        else:
            yield Paragraph(
                f"{result.target} counts as the failure, so the best state makes it least likely."
            )
        yield from assumed(result.policy)
        yield Paragraph(
            "A factor is made one state better, or held at its best; a dynamic one in every slice. "
            "The effects of several improvements do not add up, and their cost is not counted.",
            method=True,
        )
        if footing and any(differs(f.unchanged, footing.baseline) for f in factors):
            yield Note(AFRESH)
        elif result.findings and not footing:
            yield Paragraph(
                f"Given {result.given}. What follows from a factor happens afresh, "
                "with what the findings tell of the rest, "
                "so each factor has its own unchanged value."
            )
        bars = [(factor.node, 0, max(factor.removed, 0)) for factor in factors]
        yield Spans(title, "Removed" if footing else "Probability removed", bars, plain=True)
        yield Table(
            f"{title} ({len(factors)} of {len(result.factors):,})",
            ("Factor", "Best", "Unchanged", "One better", "At best", "Removed", "Share"),
            [
                (
                    f.node,
                    f.best_state,
                    *map(text, (f.unchanged, f.one_better, f.at_best)),
                    formatted(f.removed, ".4g") if abs(f.removed) > 1e-12 * f.unchanged else "0",
                    formatted(f.removed / (f.unchanged or 1), "z.2%" if footing else "z.0%"),
                )
                for f in factors
            ],
            labels=2,
        )

    def rows(self, result: Improvements) -> Iterator[Row]:
        yield from result.to_dict()["factors"]
