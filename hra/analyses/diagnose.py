"""Rank the causes of the evidence by their rise in probability."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hra.analyses.protocol import QueryAnalysis, Row
from hra.analyses.results import MOST_RANKED, Result, assumed
from hra.blocks.document import Block, Paragraph, Spans, Table
from hra.blocks.wording import fixed, given, probability
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.diagnosis import Cause, rank_causes
from networks.engine.execute import Progress


@dataclass(frozen=True, eq=False)
class Diagnosis(Result):
    causes: tuple[Cause, ...]

    def to_dict(self) -> dict[str, Any]:
        causes = [vars(c) | {"points": c.points, "ratio": c.ratio} for c in self.causes]
        return super().to_dict() | {"causes": causes}


def diagnose(
    network: StatedNetwork,
    evidence: Evidence,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Every state of each ancestor of a finding, unless its state is known, by its rise."""
    with network.query(evidence, slices, progress) as query:
        causes = rank_causes(query.engine, query.observed, query.slices, progress)
    return Diagnosis(*query.asked, causes)


class DiagnoseAnalysis(QueryAnalysis):
    name = "diagnose"
    title = "Diagnosis"
    query = diagnose
    example = "model.xdsl -e sa@2=lost"
    top = 15
    in_menu = False

    def blocks(self, result: Diagnosis, top: int | None = None) -> Iterator[Block]:
        causes = result.causes[: top or MOST_RANKED]
        yield from assumed(result.policy)
        if not causes:
            yield Paragraph("The findings have no unobserved cause to rank.")
            return
        title = f"Causes of {given(result.findings)}"
        yield Spans(
            title,
            "Probability, from prior to posterior",
            [(f"{c.node} = {c.state}", c.prior, c.posterior) for c in causes],
        )
        yield Table(
            f"{title}, by their rise ({len(causes)} of {len(result.causes):,} states)",
            ("Node", "State", "Prior", "Posterior", "Points", "Ratio"),
            [
                (
                    c.node,
                    c.state,
                    probability(c.prior),
                    probability(c.posterior),
                    fixed(c.points, 2, "+"),
                    fixed(c.ratio, 2),
                )
                for c in causes
            ],
            labels=2,
        )

    def rows(self, result: Diagnosis) -> Iterator[Row]:
        yield from result.to_dict()["causes"]
