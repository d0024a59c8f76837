"""Whether an event's review still holds."""

import math
from dataclasses import dataclass
from typing import Literal

from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.failures.corrections import UNNAMED, corrections
from hra.failures.kinds import Review

CALCULATION = "the calculation"


@dataclass(frozen=True)
class Standing:
    """`changed` are the inputs whose change has cleared the `last` review. If that is the
    calculation, `corrections` say how."""

    status: Literal["draft", "checked", "approved"]
    last: Review | None
    changed: tuple[str, ...]
    corrections: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.last is None:
            return self.status
        signed = f"{self.last.status} by {self.last.by} on {self.last.time[:10]}"
        return f"draft (was {signed}, but {self.cause.rstrip('.')})" if self.changed else signed

    @property
    def cause(self) -> str:
        return " ".join([f"{listing(self.changed)} changed.", *self.corrections])


def reassessed(last: Review, assessment: Assessment, floor: float) -> Standing:
    """Of a review whose HEP may have moved although none of its inputs has."""
    causes = corrections(assessment, last.edition, floor)
    if assessment.of_record is None:
        causes = (UNNAMED,)
    elif last.hep is not None:
        is_same = math.isclose(last.hep, assessment.hep, rel_tol=1e-9)
        causes = () if is_same else causes or (UNNAMED,)
    if causes:
        return Standing("draft", last, (CALCULATION,), causes)
    return Standing(last.status, last, ())
