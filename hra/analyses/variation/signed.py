"""What an analysis needs of an HEP, or of the PSA's total, to take it as its target."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from hra.analyses.signed import Footing
from hra.analyses.variation.inputs import Inputs
from hra.analyses.variation.measured import Measured
from networks.diagnosis import Cause, Factor
from networks.engine.execute import Progress
from networks.improvement import Improvement
from networks.model import Array, TableKey
from networks.sensitivity import Parameter


@dataclass(frozen=True)
class Lever:
    """A node or a worksheet's factor: the target at each of its `states`, and if it were better."""

    improvement: Improvement
    states: Mapping[str, float]


class SignedNumber(Measured):
    """An HEP or the total through all its stages, as a function of the tables of its `inputs`."""

    @property
    @abstractmethod
    def inputs(self) -> Inputs: ...

    @property
    @abstractmethod
    def footing(self) -> Footing: ...

    @abstractmethod
    def changed(self, changes: Any = None, scenario: str | None = None) -> Self:
        """With these findings and interventions added to the scenario of every event.

        A saved `scenario` stands in for each event's own.
        """

    @abstractmethod
    def scenarios(self) -> list[str]:
        """The saved ones of its networks."""

    @abstractmethod
    def heps(self) -> dict[str, tuple[float, float]]:
        """Of each event, unchanged and changed."""

    @abstractmethod
    def slopes(self) -> dict[TableKey, Array]:
        """Its derivative for each entry of a table, with all other entries held."""

    @abstractmethod
    def entries(self) -> tuple[Parameter, ...]:
        """The entries of its networks' tables, by the size of their derivatives."""

    @abstractmethod
    def causes(self) -> tuple[tuple[Cause, ...], tuple[Factor, ...]]:
        """Of an event's failure: the states of its nodes, and their adverse ones, by their rise."""

    @abstractmethod
    def levers(
        self, names: Collection[str] = (), progress: Progress | None = None, each: bool = True
    ) -> Iterable[Lever]:
        """Those named, or all. Without `each`, worksheets change only all together."""
