"""Whether correlations can be factored, and which stated choices would make them so."""

import numpy as np

from event_reports import correlation
from event_reports.correlation import Array, Counts
from event_reports.errors import ReportsError
from event_reports.extraction import Extraction
from event_reports.gaps import FEWEST_CASES, complete_cases, with_means
from event_reports.names import listing
from event_reports.variables import Variables


def require_factorable(
    data: Variables, matrix: Array, counts: Counts, singular: bool, extraction: Extraction
) -> None:
    """With `singular`, components are also taken of a matrix that has no inverse."""
    has_gaps = bool(np.isnan(data.values).any())
    fewest = len(data.names) + 1 if has_gaps else FEWEST_CASES
    has_components = counts.min() >= fewest and correlation.is_possible(matrix)
    if singular and extraction == "components" and has_components:
        return
    if not (obstacle := _obstacle(data, matrix, counts)):
        return
    as_singular = "--singular" + ("" if extraction == "components" else " --extraction components")
    if has_components:
        obstacle += (
            " A singular matrix has principal components, but no common factors, KMO or "
            f"Bartlett's test. To take those components, give {as_singular}."
        )
    elif has_gaps:
        obstacle += _treatments(data.values, as_singular)
    raise ReportsError(obstacle)


def _obstacle(data: Variables, matrix: Array, counts: Counts) -> str:
    names = data.names
    other = ", or use --coding adverse" if data.coding == "grades" else ""
    if np.isnan(matrix).any():
        a, b = np.argwhere(np.isnan(matrix))[0]
        return (
            f"{names[a]} and {names[b]} have no correlation: they share {counts[a, b]} cases, "
            f"in which one never varies. Leave one out with --columns{other}."
        )
    if counts.min() <= len(names):
        return (
            f"{len(names)} variables need more than {len(names)} cases for every pair, "
            f"and some have {counts.min()}. "
            f"Add cases, or choose fewer variables with --columns{other}."
        )
    if dropped := correlation.variables_to_drop(matrix):
        return (
            "The correlation matrix is not positive definite. "
            f"Leave out {listing(names[i] for i in dropped)} with --columns{other}."
        )
    return ""


def _treatments(values: Array, as_singular: str) -> str:
    """Only those that lead to a result are proposed."""
    complete = complete_cases(values)
    text = (
        f" {np.isnan(values).sum():,} of {values.size:,} cells are missing, "
        f"and {len(complete):,} of {len(values):,} cases are complete."
    )
    if _has_inverse(complete):
        text += " To drop the other cases, give --gaps listwise."
    filling = " To fill each missing cell with its variable's mean"
    if _has_inverse(with_means(values)):
        text += f"{filling}, give --gaps mean."
    elif len(values) >= FEWEST_CASES:
        text += (
            f"{filling}, and take the components of a matrix that is then still singular, "
            f"give --gaps mean {as_singular}."
        )
    return text


def _has_inverse(values: Array) -> bool:
    cases, variables = values.shape
    return cases > variables and correlation.is_positive_definite(correlation.correlate(values)[0])
