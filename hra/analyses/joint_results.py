"""Results about several nodes at once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from hra.analyses.results import Result, from_log
from hra.base.files import PathLike
from hra.tables.csv_writing import csv_text, write_csv
from networks.joint import States
from networks.model import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Joint(Result):
    """`joint["poor", "lost"]` is one probability; `values` has an axis for each of `nodes`."""

    nodes: dict[str, tuple[str, ...]]
    values: Array = field(repr=False)

    def __getitem__(self, states: str | tuple[str, ...]) -> float:
        named = (states,) if isinstance(states, str) else states
        index = (own.index(state) for own, state in zip(self.nodes.values(), named, strict=True))
        return float(self.values[tuple(index)])

    def rows(self) -> Iterator[tuple[tuple[str, ...], float]]:
        """Each combination of states with its probability, the last node changing fastest."""
        return zip(product(*self.nodes.values()), self.values.ravel().tolist(), strict=True)

    def likeliest(self, count: int) -> Iterator[tuple[tuple[str, ...], float]]:
        for flat in np.argsort(-self.values, axis=None, kind="stable")[:count]:
            index = np.unravel_index(flat, self.values.shape)
            states = tuple(own[i] for own, i in zip(self.nodes.values(), index, strict=True))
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


@dataclass(frozen=True, eq=False)
class Explanation(Result):
    """The likeliest state of every node together, and their probability given the evidence."""

    states: dict[str, str]
    log_probability: float

    @property
    def probability(self) -> float | None:
        return from_log(self.log_probability)

    def to_dict(self) -> dict[str, Any]:
        fields = ("states", "probability", "log_probability")
        return super().to_dict() | {name: getattr(self, name) for name in fields}


@dataclass(frozen=True, eq=False)
class Samples(Result):
    seed: int
    count: int
    _columns: Mapping[str, tuple[tuple[str, ...], States]] = field(repr=False)

    def frame(self) -> "pd.DataFrame":
        """Samples × nodes."""
        import pandas as pd

        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(drawn, pd.Index(states))
                for name, (states, drawn) in self._columns.items()
            }
        )

    def columns(self) -> dict[str, list[str]]:
        return {
            name: np.array(states, object)[drawn].tolist()
            for name, (states, drawn) in self._columns.items()
        }

    def csv(self) -> str:
        columns = self.columns()
        return csv_text([list(columns), *zip(*columns.values(), strict=True)])

    def write(self, path: PathLike, *inputs: PathLike, replace: bool = False) -> None:
        write_csv(path, self.csv(), inputs, replace)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"seed": self.seed, "samples": self.columns()}
