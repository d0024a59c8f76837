"""What a change did to the total, for the notice that says it is stored."""

from contextlib import suppress

import hra
from hra.base import INPUT_ERRORS
from hra.study import before_and_after


class TotalNews:
    """It is made before the change, and asked after it."""

    def __init__(self, study: "hra.Study") -> None:
        self._psa = study.psa
        self._before = self._total()

    def _total(self) -> float | None:
        # The tab says why there is none.
        with suppress(*INPUT_ERRORS):
            return self._psa.total() if self._psa.has_cut_sets else None
        return None

    def lines(self) -> list[str]:
        after = self._total()
        return [] if after is None else [before_and_after("Total", self._before, after)]
