"""Exact beliefs, given the evidence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np

from hra.analyses.protocol import (
    AnalysisParameters,
    QueryAnalysis,
    Row,
    Smoothing,
    SomeNodes,
)
from hra.analyses.results import MODES, Result, assumed, attributes, from_log
from hra.base.errors import HraError
from hra.base.frames import DataFrame, is_frame
from hra.base.names import choices
from hra.base.parameters import Ask
from hra.base.results import Plotted, Shown
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import given, probability
from hra.model.findings import Evidence, Targets, combine
from hra.model.network import StatedNetwork
from networks.decisions.solving import expected_utilities
from networks.engine import budget
from networks.engine.budget import OverBudgetError
from networks.engine.execute import Progress
from networks.model import Array, Instance
from networks.query import Mode

if TYPE_CHECKING:
    import pandas as pd

Labelled = TypeVar("Labelled")


@dataclass(frozen=True, eq=False, repr=False)
class _Posteriors(Result, Mapping[str, Labelled]):
    mode: Mode
    _states: Mapping[str, tuple[str, ...]]
    _values: Mapping[Instance, Array]

    @cached_property
    def _instances(self) -> dict[str, Instance]:
        return {str(instance): instance for instance in self._values}

    def _lookup(self, name: str) -> tuple[tuple[str, ...], Array]:
        if name not in self._instances:
            raise KeyError(f"There is no result for {name}. {choices(name, self._instances)}")
        instance = self._instances[name]
        return self._states[instance.node], self._values[instance]

    def __iter__(self) -> Iterator[str]:
        return iter(self._instances)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} nodes, mode {self.mode}>"


@dataclass(frozen=True, eq=False, repr=False)
class Beliefs(_Posteriors["pd.Series[float]"], Plotted):
    """`beliefs["sa@2"]` is a Series in state order.

    >>> beliefs = network.infer({"training": "poor"}, targets=["sa"])
    >>> beliefs["sa@2"].index.tolist()
    ['lost', 'kept']
    >>> beliefs.frame().columns.tolist()
    ['node', 'slice', 'state', 'probability']
    """

    log_evidence: float

    @property
    def evidence_probability(self) -> float | None:
        return from_log(self.log_evidence)

    def __getitem__(self, name: str) -> "pd.Series[float]":
        import pandas as pd

        states, values = self._lookup(name)
        return pd.Series(values[0], index=list(states), name=name, copy=True)

    @cached_property
    def marginals(self) -> dict[str, dict[str, float]]:
        return {
            name: dict(
                zip(self._states[instance.node], self._values[instance][0].tolist(), strict=True)
            )
            for name, instance in self._instances.items()
        }

    def by_node(self) -> dict[str, dict[int | None, dict[str, float]]]:
        """node → slice (None unless dynamic) → state → probability."""
        nodes: dict[str, dict[int | None, dict[str, float]]] = {}
        for name, (node, slice_) in self._instances.items():
            nodes.setdefault(node, {})[slice_] = self.marginals[name]
        return nodes

    def curve(self, node: str) -> "pd.DataFrame":
        """A dynamic node's beliefs, slices × states."""
        import pandas as pd

        return pd.DataFrame.from_dict(self.by_node()[node], orient="index").rename_axis("slice")

    def to_dict(self) -> dict[str, Any]:
        names = ("mode", "log_evidence", "evidence_probability", "marginals")
        return super().to_dict() | attributes(self, *names)


@dataclass(frozen=True, eq=False, repr=False)
class ManyBeliefs(_Posteriors["pd.DataFrame"]):
    """`many["sa@9"]` is a DataFrame, cases × states.

    >>> many = network.infer_many({"training": ["poor", "good"]}, targets=["sa@9"])
    >>> many["sa@9"].shape
    (2, 2)
    """

    log_evidence: "pd.Series[float]"

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        states, values = self._lookup(name)
        return pd.DataFrame(values, index=self.log_evidence.index, columns=list(states), copy=True)


def infer(
    network: StatedNetwork,
    evidence: Evidence | None = None,
    targets: Targets = None,
    slices: int | None = None,
    mode: Mode = "smooth",
    progress: Progress | None = None,
) -> Beliefs:
    """Exact posteriors, and the probability of the evidence."""
    with network.query(evidence, slices, progress) as query:
        answer = query.engine.posteriors(
            query.observed, query.names.targets(targets), query.slices, mode, progress=progress
        )
    return Beliefs(*query.asked, mode, network.states, answer.values, float(answer.log_evidence[0]))


def infer_many(
    network: StatedNetwork,
    evidence: Mapping[str, Any] | DataFrame,
    targets: Targets = None,
    slices: int | None = None,
    mode: Mode = "smooth",
    progress: Progress | None = None,
) -> ManyBeliefs:
    """Each node's evidence is cases × states, or one state (or None) for each case.

    A DataFrame has a column of states for each node.
    """
    import pandas as pd

    from hra.analyses.many_cases import read_cases

    if is_frame(evidence):
        if evidence.columns.has_duplicates:
            raise HraError("`evidence` has two columns for one node. Keep one.")
        evidence = {str(node): states for node, states in evidence.items()}
    arrays, shared, index = read_cases(network.names(slices), evidence)
    with network.query(shared, slices, progress) as query:
        for instance, likelihood in query.observed.items():
            combine(arrays, instance, likelihood)
        answer = query.engine.posteriors(
            arrays, query.names.targets(targets), query.slices, mode, progress=progress
        )
    log_evidence = pd.Series(np.asarray(answer.log_evidence), index=index, name="log_evidence")
    return ManyBeliefs(*query.asked, mode, network.states, answer.values, log_evidence)


class Cost(Shown, budget.Cost):
    _headline = ("bytes", "largest", "nodes")


def cost(
    network: StatedNetwork,
    evidence: Evidence | None = None,
    targets: Targets = None,
    slices: int | None = None,
    mode: Mode = "smooth",
) -> Cost:
    """The memory that `infer` would need, without running it."""
    try:
        with network.query(evidence, slices) as query:
            wanted = query.names.targets(targets)
            needed = query.engine.cost(query.observed, wanted, query.slices, mode)
    except OverBudgetError as error:
        needed = error.cost
    return Cost(**vars(needed))


def expected_utility(
    network: StatedNetwork, evidence: Evidence | None = None, slices: int | None = None
) -> float:
    """Under the policy that `infer` assumes."""
    with network.query(evidence, slices) as query:
        query.engine.require_possible(query.observed, query.slices)
        return float(expected_utilities(query.engine, query.observed, query.slices, {})[0])


class InferAnalysis(QueryAnalysis):
    name = "infer"
    title = "Beliefs"
    query = infer
    nodes_as = "targets"
    in_menu = False

    class Parameters(AnalysisParameters):
        nodes: Annotated[
            SomeNodes, Ask("Nodes", "Only this node.", flag="--target -t", metavar="NODE")
        ] = None
        mode: Smoothing = "smooth"

    def blocks(self, result: Beliefs, top: int | None = None) -> Iterator[Block]:
        nodes = result.by_node()
        dynamic = {node: slices for node, slices in nodes.items() if None not in slices}
        mode = f", {MODES[result.mode]}" if dynamic else ""
        chance = result.evidence_probability
        size = f"{chance:.6g}" if chance else "beyond the range of a float"
        yield Paragraph(
            f"Given {given(result.findings)}{mode}. "
            f"The probability of the evidence is {size} (logarithm {result.log_evidence:.6g})."
        )
        yield from assumed(result.policy)
        yield from _static_tables(
            {n: slices[None] for n, slices in nodes.items() if None in slices}
        )
        for node, slices in dynamic.items():
            rows = [(str(t), *map(probability, belief.values())) for t, belief in slices.items()]
            yield Table(node, ("Slice", *next(iter(slices.values()))), rows)

    def rows(self, result: Beliefs) -> Iterator[Row]:
        for node, slices in result.by_node().items():
            for slice_, belief in slices.items():
                for state, chance in belief.items():
                    yield {"node": node, "slice": slice_, "state": state, "probability": chance}


def _static_tables(beliefs: Mapping[str, Mapping[str, float]]) -> list[Table]:
    """Nodes with the same states share a table, unless that makes many tables, or wide ones."""
    by_states: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for node, belief in beliefs.items():
        by_states.setdefault(tuple(belief), []).append((node, *map(probability, belief.values())))
    if len(by_states) <= 2 and all(len(states) <= 6 for states in by_states):
        return [Table("Beliefs", ("Node", *states), rows) for states, rows in by_states.items()]
    rows = [
        (node if i == 0 else "", state, probability(chance))
        for node, belief in beliefs.items()
        for i, (state, chance) in enumerate(belief.items())
    ]
    return [Table("Beliefs", ("Node", "State", "Probability"), rows, labels=2)]
