"""The PSA's total for many cases, from only those parts that hold an HEP that moves."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from hra.psa.quantifier import Quantifier


class Total:
    def __init__(self, quantifier: Quantifier) -> None:
        self._quantifier, self._parts = quantifier, quantifier.parts
        self.value = quantifier.total()

    def __call__(self, heps: Mapping[str, Any]) -> Any:
        """With these HEPs, each a number or an array of cases."""
        moved = self._quantifier.moved_by(heps)
        still = math.fsum(np.delete(self._parts, moved).tolist())
        return still + self._quantifier.sum_of(moved, heps)

    def moving(self, heps: Mapping[str, Any]) -> Any:
        """The part that follows these events."""
        return self._quantifier.sum_of(self._quantifier.moved_by(heps), heps)

    def share(self, events: Collection[str]) -> float:
        """Of the cut sets in which any of them fails."""
        groups = {group for id_ in events for group in self._quantifier.failing_in.get(id_, ())}
        return math.fsum(self._parts[sorted(groups)].tolist()) / (self.value or 1)


class Alone:
    """An HEP, as a total of itself."""

    def __init__(self, hep: float) -> None:
        self.value = hep

    def __call__(self, heps: Mapping[str, Any]) -> Any:
        return next(iter(heps.values()), self.value)

    moving = __call__

    def share(self, events: Collection[str]) -> float:
        return 1.0 if events else 0.0
