"""The probability of each combination of some nodes' states."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from hra.analyses.protocol import AnalysisParameters, NodeName, QueryAnalysis, Row
from hra.analyses.results import Result, assumed
from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.blocks.document import Block, Table
from hra.blocks.wording import given, probability
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from networks.engine.execute import Progress
from networks.joint import joint_posterior
from networks.model import Array

if TYPE_CHECKING:
    import pandas as pd

_MOST_COMBINATIONS = 100


@dataclass(frozen=True, eq=False)
class Joint(Result):
    """`joint["poor", "lost"]` is one probability; `values` has an axis for each of `nodes`.

    >>> joint = spar_h.joint(["stress", "action"])
    >>> round(float(joint.frame()["joint probability"].sum()), 9)
    1.0
    """

    nodes: dict[str, tuple[str, ...]]
    values: Array = field(repr=False)

    def __getitem__(self, states: str | tuple[str, ...]) -> float:
        named = (states,) if isinstance(states, str) else states
        index = (axis.index(state) for axis, state in zip(self.nodes.values(), named, strict=True))
        return float(self.values[tuple(index)])

    def rows(self) -> Iterator[tuple[tuple[str, ...], float]]:
        """Each combination of states with its probability, the last node changing fastest."""
        return zip(product(*self.nodes.values()), self.values.ravel().tolist(), strict=True)

    def likeliest(self, count: int) -> Iterator[tuple[tuple[str, ...], float]]:
        for flat in np.argsort(-self.values, axis=None, kind="stable")[:count]:
            index = np.unravel_index(flat, self.values.shape)
            states = tuple(axis[i] for axis, i in zip(self.nodes.values(), index, strict=True))
            yield states, float(self.values[index])

    def series(self) -> "pd.Series[float]":
        import pandas as pd

        index = pd.MultiIndex.from_product(list(self.nodes.values()), names=list(self.nodes))
        return pd.Series(self.values.ravel(), index=index, name="probability", copy=True)

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {"states": dict(zip(self.nodes, states, strict=True)), "probability": p}
            for states, p in self.rows()
        ]
        return super().to_dict() | {"joint": rows}


def joint(
    network: StatedNetwork,
    targets: str | Iterable[str],
    evidence: Evidence | None = None,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Joint:
    """The posterior of every combination of the targets' states."""
    with network.query(evidence, slices, progress) as query:
        if not (instances := query.names.targets(targets)):
            raise HraError("A joint posterior needs nodes. Name some.")
        values = joint_posterior(query.engine, query.observed, instances, query.slices, progress)
    return Joint(*query.asked, {str(node): query.names.states(node) for node in instances}, values)


class JointAnalysis(QueryAnalysis):
    name = "joint"
    title = "Joint posterior"
    query = joint
    nodes_as = "targets"
    example = "model.xdsl training sa@9"
    top = _MOST_COMBINATIONS

    class Parameters(AnalysisParameters):
        nodes: Annotated[
            tuple[NodeName, ...],
            Ask("Nodes", "Such as training and sa@9.", argument=True, metavar="NODE..."),
        ]

    def blocks(self, result: Joint, top: int | None = None) -> Iterator[Block]:
        yield from assumed(result.policy)
        most = top or _MOST_COMBINATIONS
        caption = f"Joint posterior, given {given(result.findings)}"
        if result.values.size > most:
            caption += f": the likeliest {most} of {result.values.size:,} combinations"
        rows = result.rows() if result.values.size <= most else result.likeliest(most)
        cells = [(*states, probability(p)) for states, p in rows]
        yield Table(caption, (*result.nodes, "Probability"), cells, labels=len(result.nodes))

    def rows(self, result: Joint) -> Iterator[Row]:
        for states, chance in result.rows():
            yield {**dict(zip(result.nodes, states, strict=True)), "joint probability": chance}
