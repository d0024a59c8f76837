"""What a change did to the total. It follows the notice that says the change is stored."""

import time

from hra.base import INPUT_ERRORS
from hra.study import before_and_after
from tui.background import Background, Progress
from tui.guard import explained
from tui.screens.step_tab import StepTab

_LOOK_SECONDS = 0.02


class TotalNews:
    """It is made before the change, and tells after it. Both totals come from the background."""

    def __init__(self, tab: StepTab) -> None:
        self._tab, self._study = tab, tab.study
        self._as_before, self._revision = tab.study.snapshot_for_later(), 0

    def tell(self, *lines: str) -> None:
        self._tab.tell(*lines)
        if self._study.psa.has_cut_sets:
            self._revision = self._study.revision
            Background(self._tab, self._read)

    def _total(self) -> float | None:
        try:
            return self._study.psa.total() if self._study.psa.has_cut_sets else None
        except INPUT_ERRORS:
            # The tab says why there is none.
            return None

    def _read(self, check: Progress) -> None:
        try:
            with self._as_before:
                before = self._total()
            # The tab is working the new one out too.
            while self._tab.is_computing:
                check(0, 1)
                time.sleep(_LOOK_SECONDS)
            if self._is_latest and (after := self._total()) is not None:
                self._tab.call_later(self._show, before_and_after("Total", before, after))
        except Exception as error:
            self._tab.call_later(self._tab.workspace.complain, explained(error))

    @property
    def _is_latest(self) -> bool:
        """After a further change its total would be an old one."""
        return self._study.revision == self._revision

    def _show(self, line: str) -> None:
        if self._is_latest:
            self._tab.tell(line)
