"""The statistics of ratings that serve other data too."""

from event_reports import correlation
from event_reports.correlation import Array, ChiSquare
from event_reports.shares import holm as holm


def factorability(matrix: Array, cases: int) -> tuple[float, ChiSquare] | None:
    """KMO and Bartlett's test, or None where the correlations are singular."""
    if len(matrix) < 2 or not correlation.is_positive_definite(matrix):
        return None
    return correlation.kaiser_meyer_olkin(matrix)[0], correlation.bartlett(matrix, cases)
