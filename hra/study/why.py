"""Why this number? The total or an HEP, followed down to answers, quotations and minutes."""

from hra.analyses.signed import TOTAL
from hra.base.public import public
from hra.study.grounds.event import EventGrounds
from hra.study.grounds.reports import ReportGrounds
from hra.study.grounds.statement import Why
from hra.study.grounds.total import total_grounds
from hra.study.study import Study


@public
def why(study: Study, id_: str = TOTAL) -> Why:
    """Of an event, or else of the PSA's total, which `total` names too.

    >>> hra.why(study, "RWS-XHE-REFILL").value == study.failures.get("RWS-XHE-REFILL").hep
    True
    """
    with study.snapshot():
        if id_ in (TOTAL, "total") and id_ not in study.failures.ids():
            return total_grounds(study)
        return EventGrounds(study, ReportGrounds(study), id_).why()
