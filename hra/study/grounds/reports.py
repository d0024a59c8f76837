"""What the event reports say of a factor: their counts, and their words."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from event_reports.consensus import CONSENSUS
from event_reports.records import Mark, Rating
from hra.blocks.wording import percent, probability
from hra.methods.leanings import Entry
from hra.model.amendments import given_text
from hra.ratings.learnt_tables import RowReports
from hra.study.features import Features
from hra.study.grounds.statement import Why

_QUOTATIONS = 5


class ReportGrounds:
    """It reads the ratings only once, and only if they are asked for."""

    def __init__(self, study: Features) -> None:
        self._study = study
        self._by_event, self._behind = cache(study.ratings.by_event), cache(study.priors.behind)
        self._check, self._quoted = cache(study.priors.check), cache(self._quotations_of)
        self._spec, self._in_force = cache(study.networks.spec), cache(study.priors.in_force)

    def _quotations_of(self, factor: str) -> list[tuple[str, str, Mark]]:
        raters = list(self._study.ratings.raters())
        return [
            (rating.report, factor, mark)
            for rater in ([CONSENSUS] if CONSENSUS in raters else raters)
            for rating in self._by_event(rater).values()
            if (mark := rating.marks.get(factor)) and mark.quote
        ]

    def quotations(self, factors: Sequence[str], linked: Sequence[str]) -> Iterator[Why]:
        """Those of the event's own reports first, and then the most adverse."""
        marks = [quoted for factor in factors for quoted in self._quoted(factor)]
        marks.sort(key=lambda m: (m[0] not in linked, not m[2].is_adverse, str(m[2].grade)))
        if quoted := tuple(self._quotation(*mark, linked) for mark in marks[:_QUOTATIONS]):
            yield Why(f"What the reports say ({len(quoted)} of {len(marks):,} quotations)", quoted)

    def _quotation(self, report: str, factor: str, mark: Mark, linked: Sequence[str]) -> Why:
        name = f"{report} (linked)" if report in linked else report
        words = f"“{mark.quote}”"
        if not mark.quote:
            title = self._study.reports.get(report).title
            words = f"not quoted. Its title: {title}" if title else "not quoted"
        return Why(f"{name}, {factor} {mark.grade}: {words}", report=report)

    def behind(self, network: str, entry: Entry, linked: Sequence[str]) -> Iterator[Why]:
        """The counts that the entry was learnt from, or that its prior was set by."""
        is_learnt = self._spec(network).from_reports is not None
        for counted in self._behind(entry.node, network, entry.is_transition) if is_learnt else ():
            if all(entry.given[parent] in states for parent, states in counted.row.given.items()):
                yield self._learnt(entry.node, counted, linked)
        if entry.node in self._in_force(network):
            check = self._check(network)
            share = check.factors[entry.node].of_all
            how = "fitted to" if check.use == "fit" else "taken directly from"
            yield Why(
                f"It was {how} the reports. {check.rater} now rates it adverse in {share} "
                f"failures ({percent(share.share)}).",
                value=share.share,
            )

    def _learnt(self, node: str, counted: RowReports, linked: Sequence[str]) -> Why:
        row, adverse = counted.row, counted.adverse
        where = given_text({parent: " or ".join(states) for parent, states in row.given.items()})
        corrected = Why(
            f"Allowing for their being failures only, P(poor) is {probability(row.poor.value)} "
            f"(95% {probability(row.poor.low)} to {probability(row.poor.high)}). "
            f"The prior of {probability(row.before)} gives {row.prior_share:.1%} of its precision.",
            value=row.poor.value,
        )
        reports = f"reports of failures with {where}" if row.given else "reports of failures"
        if counted.factor is None:
            text = f"No report rates {node}. It is expected to be poor in {row.adverse:,.1f}"
            share = row.adverse / row.reports if row.reports else None
            return Why(f"{text} of {row.reports:,.1f} {reports}", (corrected,), value=share)
        total, ratings = len(adverse) + len(counted.others), self._by_event(counted.rater)
        share = len(adverse) / total if total else None
        shared = []
        if not math.isclose(total, row.reports, abs_tol=0.05):
            text = "A report that leaves a parent's state open is listed in each row it fits."
            shared = [Why(f"{text} Shared out, this row has {row.reports:,.1f} reports.")]
        examples = self._examples([ratings[event] for event in adverse], counted.factor, linked)
        return Why(
            f"{counted.rater}: {counted.factor} is adverse in {len(adverse):,} of {total:,} "
            f"{reports} ({percent(share)})",
            (corrected, *shared, *examples),
            value=share,
        )

    def _examples(self, ratings: list[Rating], factor: str, linked: Sequence[str]) -> Iterator[Why]:
        """The event's own reports first, and then those that are quoted."""
        ratings.sort(key=lambda r: (r.report not in linked, not r.marks[factor].quote))
        for rating in ratings[:_QUOTATIONS]:
            yield self._quotation(rating.report, factor, rating.marks[factor], linked)
        if more := len(ratings[_QUOTATIONS:]):
            yield Why(f"And {more:,} more")
