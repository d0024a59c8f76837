"""Arcs that a factor analysis speaks for, each with its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from event_reports.correlation import partial_correlations, two_sided_p
from event_reports.errors import ReportsError
from event_reports.factor_analysis import SALIENT_LOADING, WEAK_KMO, FactorAnalysis
from event_reports.records import Rating
from event_reports.shares import adverse_share, holm

_RELATED_FACTORS, _LEFT_OVER, _SIGNIFICANT = 0.3, 0.2, 0.05


@dataclass(frozen=True)
class Arc:
    """Correlation has no direction, so a `link` may as well run the other way."""

    parent: str
    child: str
    kind: Literal["loading", "link", "outcome"]
    evidence: str
    is_reverse: bool = False


def propose(analysis: FactorAnalysis, ratings: Sequence[Rating], outcome: str) -> list[Arc]:
    """A factor is the common cause of its variables, which are the causes of the outcome."""
    if analysis.kmo is None:
        raise ReportsError(
            f"The matrix of {analysis.source} is singular, so no arcs are proposed from it. "
            "Add cases, or analyse fewer variables."
        )
    if analysis.kmo < WEAK_KMO:
        raise ReportsError(
            f"KMO is {analysis.kmo:.3f}, below {WEAK_KMO}: "
            f"{analysis.source} has little common structure, so no arcs are proposed from it. "
            "Rate more reports, or build on the published structure: "
            "hra structure build, or l on the Factors tab."
        )
    salient = np.abs(analysis.loadings) >= SALIENT_LOADING
    # A factor with one variable is that variable, and no common cause.
    shared = np.flatnonzero(salient.sum(axis=0) > 1)
    salient[:, salient.sum(axis=0) < 2] = False
    arcs = [
        Arc(
            analysis.names[k],
            analysis.variables[i],
            "loading",
            f"loading {analysis.loadings[i, k]:.2f}{_reverse(analysis.loadings[i, k])}; "
            f"communality {analysis.communalities[i]:.2f}; N {analysis.pair_counts[i].min():,}",
            bool(analysis.loadings[i, k] < 0),
        )
        for k in shared
        for i in np.argsort(-np.abs(analysis.loadings[:, k]), kind="stable")
        if salient[i, k]
    ]
    for a, b in combinations(shared, 2):
        if abs(r := analysis.factor_correlations[a, b]) >= _RELATED_FACTORS:
            evidence = f"the factors correlate at {r:.2f}{_reverse(r)}"
            arcs.append(Arc(analysis.names[a], analysis.names[b], "link", evidence, bool(r < 0)))
    return [*arcs, *_links(analysis, salient), *_outcomes(analysis.variables, ratings, outcome)]


def _reverse(value: float) -> str:
    return ", so it acts in reverse" if value < 0 else ""


def _p(value: float) -> str:
    return "p <0.001" if value < 0.001 else f"p {value:.3f}"


def _links(analysis: FactorAnalysis, salient: NDArray[np.bool_]) -> Iterator[Arc]:
    """Between variables that share no factor, and go together with all the others held."""
    # Their p-values hold for Pearson's correlations, whichever were factored.
    names, partial = analysis.variables, partial_correlations(analysis.pearson)
    cases = np.maximum(analysis.pair_counts.min() - len(names) + 2, 3)
    p_values = two_sided_p(partial, np.full(partial.shape, cases))
    adjusted = holm({pair: float(p_values[pair]) for pair in combinations(range(len(names)), 2)})
    for (a, b), p in adjusted.items():
        r = partial[a, b]
        if p < _SIGNIFICANT and abs(r) >= _LEFT_OVER and not (salient[a] & salient[b]).any():
            evidence = f"partial correlation {r:.2f}{_reverse(r)}; Holm's {_p(p)}"
            yield Arc(names[a], names[b], "link", evidence, bool(r < 0))


def _outcomes(factors: Sequence[str], ratings: Sequence[Rating], outcome: str) -> Iterator[Arc]:
    from scipy.stats import fisher_exact

    failed = [rating for rating in ratings if rating.is_failure]
    others = [rating for rating in ratings if not rating.is_failure]
    blank = sum(rating.failure is None for rating in others)
    untagged = f", {blank:,} of them untagged" if blank else ""
    shares = {f: (adverse_share(failed, f), adverse_share(others, f)) for f in factors}
    tables = {
        factor: np.array([[side.adverse, side.total - side.adverse] for side in sides])
        for factor, sides in shares.items()
        if all(side.total for side in sides)
    }
    adjusted = holm({factor: float(fisher_exact(table)[1]) for factor, table in tables.items()})
    for factor, (tagged, rest) in shares.items():
        evidence = f"adverse in {tagged} events tagged as failures"
        if factor in adjusted:
            evidence += f" ({tagged.share:.0%}) and {rest} others{untagged} ({rest.share:.0%})"
            evidence += f"; Holm's {_p(adjusted[factor])}"
        elif tagged.total:
            evidence += "; there are no others to compare"
        else:
            evidence = f"adverse in {rest} events; none is tagged as a failure"
        if tagged.adverse or rest.adverse:
            yield Arc(factor, outcome, "outcome", evidence)
