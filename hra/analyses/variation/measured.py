"""A target as a function of tables."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hra.analyses.signed import Footing
from hra.model.findings import Finding
from networks.engine.budget import Budget
from networks.model import Array, TableKey
from networks.query import Mode


@dataclass(frozen=True)
class Cases:
    """Other tables, with the cases on their first axis, and for each whether anchors `crossed`.

    Where several targets use the same cases, they leave what may serve the next in `known`.
    """

    tables: Mapping[TableKey, Array]
    crossed: Array
    known: dict[Hashable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.crossed)

    @property
    def entries(self) -> int:
        """How many numbers it holds."""
        return sum(map(np.size, [*self.tables.values(), *self.known.values()]))


class Measured(ABC):
    """It has a value at each of its `slices`, and the target's own is at `position`.

    `asked` are the fields that every result starts with.
    """

    text: str
    mode: Mode
    asked: tuple[tuple[Finding, ...], int, str | None]
    budget: Budget
    limits: tuple[float, float]
    slices: list[int | None]
    position = 0

    @property
    def footing(self) -> Footing | None:
        return None

    @property
    def width(self) -> int:
        return len(self.slices)

    @property
    @abstractmethod
    def reach(self) -> set[str]:
        """The nodes whose tables can bear on it."""

    @property
    @abstractmethod
    def curved(self) -> set[str]:
        """The nodes in whose tables it may not be linear."""

    @abstractmethod
    def __call__(self, tables: Mapping[TableKey, Array], cases: int = 1) -> Array:
        """Cases × slices."""

    def of(self, cases: Cases) -> Array:
        """Cases × slices."""
        return self(cases.tables, len(cases))
