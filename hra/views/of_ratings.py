"""The views of what comes from reports, ratings and experts."""

from collections.abc import Iterator, Sequence

import pandas as pd

from event_reports.agreement import Agreement
from event_reports.factor_analysis import FactorAnalysis
from event_reports.records import Rating
from event_reports.shares import Trends
from event_reports.suggestions import Suggester
from event_reports.taxonomy import Taxonomy
from hra.blocks.document import Block, Spans
from hra.judgments.judgments import JudgmentsImported, imported_blocks
from hra.judgments.open_questions import OpenQuestions
from hra.ratings.blocks import factors, ratings, shares, structure, suggestions, team
from hra.ratings.importing.ratings import RatingsImported
from hra.ratings.importing.reports import ReportsImported
from hra.ratings.prior_check import PriorCheck
from hra.ratings.sources.reading import Preview
from hra.ratings.structure import Proposal
from hra.views.rows import Row, row_of, rows_of
from hra.views.view import View, alone, listed
from hra.weights.blocks import judgment_blocks, weight_blocks
from hra.weights.judgment import Judgment
from hra.weights.panel import Weights
from networks.model import Array


def _matrix(values: Array, unit: str, rows: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(values, pd.Index(rows, name=unit), list(columns), copy=True)


def _variables(result: FactorAnalysis) -> Iterator[Row]:
    for index, name in enumerate(result.variables):
        kmo = None if result.kmo_by_variable is None else result.kmo_by_variable[index]
        figures = {"variable": name, "communality": result.communalities[index], "kmo": kmo}
        yield figures | row_of(result.descriptives.get(name))


def _scores(result: FactorAnalysis) -> pd.DataFrame:
    header, *rows = result.score_rows()
    return pd.DataFrame(rows, columns=list(header)).set_index("id").astype(float)


def _eigenvalues(result: FactorAnalysis) -> Iterator[Row]:
    for number, (own, random) in enumerate(zip(result.eigenvalues, result.parallel, strict=False)):
        yield {"component": number + 1, "eigenvalue": own, "random_95th": random}


def _concords(result: Agreement) -> Iterator[Row]:
    for factor, views in result.factors.items():
        for row in rows_of(views, "view"):
            yield {"factor": factor} | {k.removesuffix("_value"): v for k, v in row.items()}


def _shares(trends: Trends) -> Iterator[Row]:
    for factor, trend in trends.factors.items():
        for year, share in trend.years.items():
            yield {"factor": factor, "year": year} | row_of(share)


def _marks(rating: Rating) -> Iterator[Row]:
    whose = {"report": rating.report, "rater": rating.rater}
    return (whose | row for row in rows_of(rating.marks, "factor"))


def _arcs(proposal: Proposal) -> Iterator[Row]:
    for number, (arc, verdict) in enumerate(proposal.arcs, 1):
        yield {"number": number, **row_of(arc), "accepted": verdict and verdict.accepted}


def _pairs(result: Judgment | Weights) -> Iterator[Row]:
    for answers in result.panel:
        yield from ({"expert": answers.expert} | row for row in rows_of(answers.pairs))


def _experts(result: Weights) -> Iterator[Row]:
    for expert, own in result.experts.items():
        for item, weight in own.weights.items() if own else ():
            ratio = own and own.consistency_ratio
            yield {"expert": expert, "item": item, "weight": weight, "consistency_ratio": ratio}


def _weight_bars(result: Weights) -> Iterator[Block]:
    bars = [(item, 0.0, weight) for item, weight in result.weights.items()]
    yield Spans("Weights", "Weight", sorted(bars, key=lambda bar: -bar[2]), plain=True)


VIEWS: dict[type, View] = {
    FactorAnalysis: View(
        factors.factor_blocks,
        {
            "loadings": lambda r: _matrix(r.loadings, "variable", r.variables, r.names),
            "correlations": lambda r: _matrix(r.correlations, "variable", r.variables, r.variables),
            "factor_correlations": lambda r: _matrix(
                r.factor_correlations, "factor", r.names, r.names
            ),
            "variables": _variables,
            "eigenvalues": _eigenvalues,
            "scores": _scores,
            "scales": lambda r: rows_of((*r.scales, r.overall)),
        },
        lambda result: [factors.figures(result)["loadings"]],
    ),
    Agreement: View(team.agreement_blocks, {"factors": _concords} | listed("pairs", "raters")),
    Trends: View(shares.trend_blocks, {"shares": _shares} | listed("factors", "factor")),
    PriorCheck: View(shares.prior_blocks, listed("factors", "factor")),
    Proposal: View(structure.proposal_blocks, {"arcs": _arcs}),
    Rating: View(tables={"marks": _marks}),
    Taxonomy: View(lambda taxonomy: [ratings.scale_table(taxonomy)], listed("factors")),
    Suggester: View(suggestions.quality_blocks, listed("quality", "factor")),
    Preview: View(ratings.preview_blocks, listed("reports")),
    ReportsImported: View(ratings.imported_report_blocks),
    RatingsImported: View(ratings.imported_rating_blocks),
    Weights: View(
        weight_blocks,
        {
            "weights": lambda r: ({"item": item, "weight": w} for item, w in r.weights.items()),
            "experts": _experts,
            "pairs": _pairs,
        },
        _weight_bars,
    ),
    Judgment: View(judgment_blocks, {"pairs": _pairs}),
    JudgmentsImported: View(alone(imported_blocks)),
    OpenQuestions: View(tables=listed("questions")),
}
