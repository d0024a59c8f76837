"""The statistics of ratings that serve other data too."""

from event_reports.correlation import (
    Array,
    ChiSquare,
    bartlett,
    is_positive_definite,
    kaiser_meyer_olkin,
)
from event_reports.shares import holm as holm


def factorability(correlations: Array, cases: int) -> tuple[float, ChiSquare] | None:
    """KMO and Bartlett's test, or None where the correlations are singular."""
    if len(correlations) < 2 or not is_positive_definite(correlations):
        return None
    return kaiser_meyer_olkin(correlations)[0], bartlett(correlations, cases)
