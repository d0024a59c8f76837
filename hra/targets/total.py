"""The PSA's total for many cases, from only those terms that hold an HEP that moves."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from hra.psa.cut_sets import HumanActions, Quantifier


class Total:
    def __init__(self, quantifier: Quantifier) -> None:
        self._quantifier = quantifier
        self._parts = {actions: quantifier.part(actions) for actions in quantifier.gathered.weights}
        self.value = math.fsum(self._parts.values())

    def __call__(self, heps: Mapping[str, Any]) -> Any:
        """With these HEPs, each a number or an array of cases."""
        still = (part for actions, part in self._parts.items() if not _holds(actions, heps))
        return math.fsum(still) + self.moving(heps)

    def moving(self, heps: Mapping[str, Any]) -> Any:
        """The part that holds these events."""
        varied = self._quantifier.with_heps(heps)
        return sum(varied.part(actions) for actions in self._parts if _holds(actions, heps))

    def share(self, events: Collection[str]) -> float:
        """Of the cut sets in which any of them fails."""
        parts = (p for actions, p in self._parts.items() if not actions.failing.isdisjoint(events))
        return math.fsum(parts) / (self.value or 1)


class Alone:
    """An HEP, as a total of itself."""

    def __init__(self, hep: float) -> None:
        self.value = hep

    def __call__(self, heps: Mapping[str, Any]) -> Any:
        return next(iter(heps.values()), self.value)

    moving = __call__

    def share(self, events: Collection[str]) -> float:
        return 1.0 if events else 0.0


def _holds(actions: HumanActions, events: Collection[str]) -> bool:
    return not (actions.failing.isdisjoint(events) and actions.succeeding.isdisjoint(events))
