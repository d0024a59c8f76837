"""What queries return: numbers with their labels and settings."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from hra.base.names import choices
from hra.model.findings import Finding
from networks.diagnosis import Cause
from networks.improvement import Improvement
from networks.model import Array, Instance
from networks.query import Mode
from networks.sensitivity import Parameter, Swing

if TYPE_CHECKING:
    import pandas as pd

Labelled = TypeVar("Labelled")


def asked_as_dict(findings: tuple[Finding, ...], slices: int) -> dict[str, Any]:
    return {"slices": slices, "evidence": [f.model_dump(exclude_defaults=True) for f in findings]}


def from_log(logarithm: float) -> float | None:
    """None where a float cannot hold the number."""
    return math.exp(logarithm) if abs(logarithm) < 700 else None


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What was asked. `policy` says, of a diagram, how its decisions were taken to be made."""

    findings: tuple[Finding, ...]
    slices: int
    policy: str | None

    def to_dict(self) -> dict[str, Any]:
        assumed = {"assumed_policy": self.policy} if self.policy else {}
        return asked_as_dict(self.findings, self.slices) | assumed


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
class Beliefs(_Posteriors["pd.Series[float]"]):
    """`beliefs["sa@2"]` is a Series in state order."""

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
            name: dict(zip(self._states[each.node], self._values[each][0].tolist(), strict=True))
            for name, each in self._instances.items()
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
        return super().to_dict() | {
            "mode": self.mode,
            "log_evidence": self.log_evidence,
            "evidence_probability": self.evidence_probability,
            "marginals": self.marginals,
        }


@dataclass(frozen=True, eq=False, repr=False)
class ManyBeliefs(_Posteriors["pd.DataFrame"]):
    """`many["sa@9"]` is a DataFrame, cases × states."""

    log_evidence: "pd.Series[float]"

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        states, values = self._lookup(name)
        return pd.DataFrame(values, index=self.log_evidence.index, columns=list(states), copy=True)


@dataclass(frozen=True, eq=False)
class Diagnosis(Result):
    causes: tuple[Cause, ...]

    def to_dict(self) -> dict[str, Any]:
        causes = [vars(c) | {"points": c.points, "ratio": c.ratio} for c in self.causes]
        return super().to_dict() | {"causes": causes}


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    """`nodes` is the tornado. `parameters` and `information` are worked out when first read."""

    target: str
    intervene: bool
    baseline: float
    nodes: tuple[Swing, ...]
    _parameters: Callable[[], tuple[Parameter, ...]] = field(repr=False, compare=False)
    _information: Callable[[], dict[str, float]] = field(repr=False, compare=False)

    @cached_property
    def information(self) -> dict[str, float]:
        """Each unobserved node's mutual information with the target's node, in bits, the largest
        first. That node's own is its entropy."""
        return self._information()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return self._parameters()

    @property
    def causes(self) -> tuple[Swing, ...]:
        """The tornado of the target's ancestors alone."""
        return tuple(swing for swing in self.nodes if swing.is_cause)

    def to_dict(self, parameters: bool = True) -> dict[str, Any]:
        return (
            super().to_dict()
            | {
                "target": self.target,
                "intervene": self.intervene,
                "baseline": self.baseline,
                "nodes": [asdict(swing) for swing in self.nodes],
            }
            | (
                {
                    "parameters": [vars(each) for each in self.parameters],
                    "mutual_information": self.information,
                }
                if parameters
                else {}
            )
        )


@dataclass(frozen=True, eq=False)
class Improvements(Result):
    """`factors` go by the probability that each removes at its best."""

    target: str
    factors: tuple[Improvement, ...]

    def __getitem__(self, node: str) -> Improvement:
        return {each.node: each for each in self.factors}[node]

    def to_dict(self) -> dict[str, Any]:
        factors = [vars(each) | {"removed": each.removed} for each in self.factors]
        return super().to_dict() | {"target": self.target, "factors": factors}
