"""Independent draws of all nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from hra.analyses.results import Result
from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.model.findings import Evidence
from hra.model.network import StatedNetwork
from hra.tables.writing import csv_text, write_csv
from networks import joint
from networks.engine.execute import Progress

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Samples(Result):
    """Independent draws. Its frame has a row for each, and a column for each node.

    >>> samples = spar_h.sample(100, seed=1)
    >>> samples.frame().shape
    (100, 9)
    """

    seed: int
    count: int
    _columns: Mapping[str, tuple[tuple[str, ...], joint.States]] = field(repr=False)

    def drawn(self) -> "pd.DataFrame":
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


def sample(
    network: StatedNetwork,
    count: int,
    evidence: Evidence | None = None,
    seed: int = 1,
    slices: int | None = None,
    progress: Progress | None = None,
) -> Samples:
    """Independent draws of all nodes from the exact posterior."""
    if count < 1 or seed < 0:
        raise HraError("Sampling needs a count of 1 or more, and a seed of 0 or more.")
    with network.query(evidence, slices, progress) as query:
        drawn = joint.sample(query.engine, query.observed, query.slices, count, seed, progress)
    columns = {str(node): (query.names.states(node), states) for node, states in drawn.items()}
    return Samples(*query.asked, seed, count, columns)
