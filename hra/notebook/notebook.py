"""An event's whole sheet, and the register seen as a reviewer sees it."""

from collections.abc import Iterator

from hra.base.public import public
from hra.blocks.document import Block, Table
from hra.failures.assessment import Assessment
from hra.failures.blocks import event_blocks
from hra.failures.comments import thread_blocks
from hra.failures.corrections import Standing
from hra.failures.kinds import ASSUMED, FIELD_NOTES
from hra.notebook.consistency import Compared, compared
from hra.notebook.sources import described
from hra.psa.register import Failures
from hra.psa.risk import Importance
from hra.store.store import Store

# From these on, PSAs usually call an event significant.
_SHARE, _WORTH = 0.005, 2


def screening_flag(assessment: Assessment, importance: Importance | None) -> str:
    """What to say of a screening value whose event has become important."""
    if not (assessment.event.screening_value and importance):
        return ""
    share, worth = importance.fussell_vesely, importance.risk_achievement_worth
    if share <= _SHARE and worth <= _WORTH:
        return ""
    return (
        f"Its HEP is a screening value, and it is important: FV {share:.2g}, RAW {worth:.3g}. "
        "Analyse it in detail."
    )


@public
class Notebook:
    def __init__(self, store: Store, failures: Failures) -> None:
        self._store, self._failures = store, failures

    def sheet(self, assessment: Assessment, review: Standing) -> list[Block]:
        """With its quotations, its assumptions and its review comments."""
        id_ = assessment.id
        with self._store.snapshot():
            comments = thread_blocks(f"{id_}: review comments", self._failures.threads(id_))
            return [*event_blocks(assessment, review, self._grounds(assessment)), *comments]

    def _grounds(self, assessment: Assessment) -> Iterator[Block]:
        quoted = []
        for quotation in assessment.event.quotations:
            notes, words = self._store.get(FIELD_NOTES, quotation.source), f"“{quotation.words}”"
            if notes and not notes.holds(quotation.words):
                words += " These words are not in it."
            quoted.append((described(quotation.source, notes), quotation.about, words))
        if quoted:
            yield Table(
                f"{assessment.id}: what was said and seen", ("Source", "About", "Words"), quoted, 3
            )
        assumed = self._store.read(ASSUMED, assessment.id).items()
        if rows := [(name, a.text, a.basis, a.variation or "none") for name, a in assumed]:
            header = ("Name", "Assumption", "Basis", "Tested by")
            yield Table(f"{assessment.id}: its assumptions", header, rows, labels=4)

    def consistency(self) -> list[Compared]:
        """All HEPs from the highest to the lowest, with a flag on each that may be out of line."""
        return compared(self._failures.all())
