"""How often factors are adverse: by year, and beside a network's priors."""

from collections.abc import Iterator

from event_reports.shares import Trends
from hra.blocks.document import Block, Lines, Note, Paragraph, Table
from hra.blocks.wording import counted, fixed, interval, p_value, percent, probability
from hra.ratings.blocks.learnt import learnt_blocks
from hra.ratings.prior_check import PriorCheck

_FACTORS_DRAWN, _YEARS_AT_ONCE, _FEWEST_TO_DRAW = 6, 10, 10
_USES = {
    "check": "The priors are not set from these shares.",
    "learn": "The factors' tables are learnt from these events, and follow their ratings.",
    "fit": "The root priors are fitted so that the model gives these shares among failures.",
    "direct": "The shares are used directly as the root priors, which overstates them.",
}


def trend_blocks(trends: Trends) -> Iterator[Block]:
    yield from map(Note, trends.notes)
    shares = {factor: trend.years.values() for factor, trend in trends.factors.items()}
    every_year = [factor for factor in shares if all(s.total for s in shares[factor])]
    drawn = sorted(every_year, key=lambda f: -sum(s.adverse for s in shares[f]))[:_FACTORS_DRAWN]
    years = list(trends.events)
    if len(years) > 1 and drawn and max(trends.events.values()) >= _FEWEST_TO_DRAW:
        series = {factor: [s.share or 0.0 for s in shares[factor]] for factor in drawn}
        caption = "The factors that are most often adverse, by year"
        yield Lines(caption, "Year", "Share adverse", series, x=years, peers=True, linear=True)
    rows = [("Events", *(f"{count:,}" for count in trends.events.values()))]
    rows += [(factor, *(percent(s.share, 0) for s in shares[factor])) for factor in shares]
    caption = f"Share of events in which each factor is adverse, {trends.source}"
    yield Table(caption, ("Year", *map(str, years)), rows, at_once=_YEARS_AT_ONCE)
    rows = [
        (f, fixed(t.slope and 100 * t.slope, 2, "+"), p_value(t.p), p_value(t.p_adjusted))
        for f, t in trends.factors.items()
    ]
    header = ("Factor", "Points a year", "p", "Holm's p")
    yield Table("Linear trends (Cochran–Armitage)", header, rows)
    yield Paragraph("A share among reports also moves with what is reported, and how it is coded.")


def prior_blocks(check: PriorCheck) -> Iterator[Block]:
    yield Paragraph(
        f"{counted(check.events, 'event')} tagged by {check.rater} "
        f"with a failure of {check.failure or 'awareness'}. "
        "Their shares estimate P(factor is poor, given the failure), and are no priors. "
        f"{_USES[check.use]}"
    )
    before = check.probability_before
    headline = f"P({check.target}) is {probability(check.probability)}"
    if before is not None:
        earlier = "elicited tables" if check.learnt else "earlier priors"
        headline += f", and was {probability(before)} with the {earlier}"
    yield Paragraph(f"{headline}.")
    yield from map(Note, check.notes)
    shares, beliefs = [], []
    for name, factor in check.factors.items():
        of_all, of_mentions = factor.of_all, factor.of_mentions
        share, band = fixed(of_all.share), interval(of_all.low, of_all.high)
        shares.append((name, str(of_all), share, band, str(of_mentions), fixed(of_mentions.share)))
        priors = [probability(factor.prior)]
        if before is not None:
            priors.insert(0, "–" if factor.before is None else probability(factor.before))
        misfit = fixed(factor.misfit, 3, "+")
        beliefs.append((name, *priors, probability(factor.given_failure), share, misfit))
    caption = "Adverse among all those events, and among those that mention the factor"
    yield Table(caption, ("Factor", "Of all", "Share", "95%", "Of mentions", "Share"), shares)
    priors = ["Prior"] if before is None else ["Earlier prior", "Prior"]
    header = ("Factor", *priors, "Given it", "Share of all", "Misfit")
    yield Table(f"P(poor) in the model: before, and given {check.target}", header, beliefs)
    if check.learnt:
        yield from learnt_blocks(check.learnt, check.target)
